#include "model/analysis/path/places.h"

#include "model/trace/ranges/range_names.h"
#include "model/whatif/host/faster_host.h"
#include "model/whatif/ranks/ranks.h"

#include <stdlib.h>

/* From 1; 0 when memory has run out. */
static uint32_t find_place(struct places *places, enum place_kind kind, const char *name)
{
    char *key;
    text_id id = 0;
    int length = asprintf(&key, "%d%s", kind, name);
    bool ok = length >= 0 && ARRAY_RESERVE(places->items, places->capacity, places->count + 1) &&
              texts_add(&places->keys, key, (size_t)length, &id);
    if (length >= 0) free(key);
    if (ok && id > places->count)
        places->items[places->count++] = (struct place){.name = texts_get(&places->keys, id) + 1, .kind = kind};
    places->out_of_memory |= !ok;
    return id;
}

static bool turn_to_program(struct places *places, const struct prediction *prediction, uint32_t task)
{
    const struct question *question = &prediction->question;
    size_t number = prediction->workload->tasks[task].program;
    const struct program *program = &question->job->programs[number];
    if (places->program == program || places->out_of_memory) return !places->out_of_memory;
    if (!places->indexes && (places->indexes = array_new(question->job->program_count, sizeof *places->indexes)))
        places->index_count = question->job->program_count;
    struct place_index *index = places->indexes ? &places->indexes[number] : NULL;
    bool is_faster = program_is_edited(question, number) && what_if_find(question->what_if, &FASTER_HOST);
    if (index && !index->of_call_name)
        *index = (struct place_index){
            array_new(texts_count(&program->texts), sizeof *index->of_call_name),
            array_new(texts_count(&program->texts), sizeof *index->of_range_name),
            is_faster ? host_time_left(question->what_if->edits, question->what_if->count, program) : NULL};
    places->program = program;
    places->index = index;
    places->out_of_memory =
        !index || !index->of_call_name || !index->of_range_name || (is_faster && !index->host_time_left);
    return !places->out_of_memory;
}

static bool is_wanted(const struct places *places, enum cause cause, int64_t ns)
{
    return ns && (!places->only_link || cause == CAUSE_LINK_SATURATED);
}

static void add_time(struct places *places, uint32_t id, uint32_t range, enum cause cause, int64_t ns)
{
    if (!id) return;
    struct place *place = &places->items[id - 1];
    place->ns[cause] += ns;
    places->latest = id;
    const struct program *program = places->program;
    uint32_t source = range == NO_INDEX ? NO_INDEX : program->host.nodes[range].source;
    if (source == NO_INDEX || ns <= place->source_ns) return;
    place->source = range_name(program, source);
    place->source_ns = ns;
}

void places_add_call(struct places *places, const struct prediction *prediction, uint32_t index, enum cause cause,
                     int64_t ns)
{
    const struct task *task = &prediction->workload->tasks[index];
    if (!is_wanted(places, cause, ns) || !turn_to_program(places, prediction, index)) return;
    const struct call_spec *call = task_spec(prediction->workload, task);
    uint32_t *id = call->name ? &places->index->of_call_name[call->name] : &places->of_unnamed_kind[task->kind];
    if (!*id) {
        enum place_kind kind = task->kind < CALL_HOST_FUNCTION ? PLACE_COPY : PLACE_OTHER;
        if (task->kind == CALL_KERNEL)
            kind = prediction->workload->shapes[task->shape].collective ? PLACE_COMMUNICATION : PLACE_KERNEL;
        *id = find_place(places, kind, spec_short_name(places->program, call));
        if (*id) places->items[*id - 1].call_kind = task->kind;
    }
    add_time(places, *id, task_site(prediction->workload, task)->range, cause, ns);
}

void places_add_block(struct places *places, const struct prediction *prediction, uint32_t index, enum cause cause,
                      int64_t ns)
{
    if (!is_wanted(places, cause, ns) || !turn_to_program(places, prediction, index)) return;
    const struct program *program = places->program;
    const struct task *task = &prediction->workload->tasks[index];
    uint32_t range = task_site(prediction->workload, task)->range,
             label = range == NO_INDEX ? NO_INDEX : program->host.nodes[range].label;
    if (label == NO_INDEX || program->host.nodes[label].is_step) {
        places_add_call(places, prediction, index, cause, ns);
        return;
    }
    char family[FAMILY_NAME_SIZE], name[2 * FAMILY_NAME_SIZE];
    range_family(range_name(program, label), family);
    if (program->host.nodes[label].is_operator)
        snprintf(name, sizeof name, "%s (%.200s)", family, task_short_name(prediction->workload, task));
    else
        snprintf(name, sizeof name, "%.200s in %s", task_short_name(prediction->workload, task), family);
    add_time(places, find_place(places, PLACE_OTHER, name), range, cause, ns);
}

static uint32_t place_of_range(struct places *places, uint32_t range)
{
    const struct program *program = places->program;
    uint32_t label = host_map_place_of(&program->host, range);
    text_id text = label == NO_INDEX ? 0 : program->ranges[label].text;
    uint32_t *id = &places->index->of_range_name[text];
    char family[FAMILY_NAME_SIZE];
    if (!*id)
        *id = text ? find_place(places, PLACE_HOST, range_family(program_text(program, text), family))
                   : find_place(places, PLACE_OTHER, OUTSIDE_ANY_RANGE);
    return *id;
}

/* The recorded time is gone through twice: to add it up, and then to share out `scale` times as much. */
struct share_out {
    struct places *places;
    enum cause cause;
    double total_ns, scale;
};

static void share_span(void *context, uint32_t range, int64_t ns)
{
    struct share_out *share = context;
    double left_ns =
        (double)ns * time_left_in(&share->places->program->host, share->places->index->host_time_left, range);
    int64_t given_ns = nearest(share->total_ns * share->scale);
    share->total_ns += left_ns;
    if (share->scale > 0)
        add_time(share->places, place_of_range(share->places, range), range, share->cause,
                 nearest(share->total_ns * share->scale) - given_ns);
}

/* The task has taken over the host's time before the calls that an edit removed. */
static void visit_host_time(struct share_out *share, uint32_t first_call, uint32_t call)
{
    const struct program *program = share->places->program;
    const struct task *recovered = program->recovered.tasks;
    bool only_length = share->scale == 0 && !share->places->index->host_time_left;
    for (uint32_t i = first_call; i <= call; i++) {
        struct host_stretch stretch = host_time_before(program, i);
        if (recovered[i].lane != recovered[call].lane || stretch.end_ns <= stretch.start_ns) continue;
        if (only_length)
            share->total_ns += (double)(stretch.end_ns - stretch.start_ns);
        else
            host_map_visit(&program->host, stretch, share_span, share);
    }
}

void places_add_host(struct places *places, const struct prediction *prediction, uint32_t task, uint32_t before,
                     enum cause cause, int64_t ns)
{
    if (!is_wanted(places, cause, ns) || !turn_to_program(places, prediction, task)) return;
    const struct task *tasks = prediction->workload->tasks;
    if (prediction->question.job->of_ranks && task == prediction->workload->programs[tasks[task].program].first_task) {
        add_time(places, find_place(places, PLACE_OTHER, BEFORE_FIRST_CALL), NO_INDEX, cause, ns);
        return;
    }
    uint32_t call = tasks[task].call,
             first_call = before != NO_INDEX && tasks[before].call < call ? tasks[before].call + 1 : call;
    struct share_out share = {places, cause, 0, 0};
    if (places->program->host.span_count) visit_host_time(&share, first_call, call);
    if (share.total_ns <= 0) {
        add_time(places, place_of_range(places, NO_INDEX), NO_INDEX, cause, ns);
        return;
    }
    share = (struct share_out){places, cause, 0, (double)ns / share.total_ns};
    visit_host_time(&share, first_call, call);
}

size_t places_of_cause(const struct places *places, enum cause cause, const struct place **largest, size_t most)
{
    size_t count = 0;
    for (size_t i = 0; i < places->count; i++) {
        const struct place *place = &places->items[i];
        if (place->ns[cause] <= 0) continue;
        size_t at = count;
        for (; at > 0 && largest[at - 1]->ns[cause] < place->ns[cause]; at--)
            if (at < most) largest[at] = largest[at - 1];
        if (at < most) largest[at] = place;
        count = MIN(count + 1, most);
    }
    return count;
}

void places_free(struct places *places)
{
    for (size_t i = 0; i < places->index_count; i++) {
        free(places->indexes[i].of_call_name);
        free(places->indexes[i].of_range_name);
        free(places->indexes[i].host_time_left);
    }
    free(places->indexes);
    free(places->items);
    texts_free(&places->keys);
    *places = (struct places){0};
}
