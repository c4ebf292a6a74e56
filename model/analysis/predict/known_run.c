#include "model/analysis/predict/known_run.h"

#include "model/base/array.h"
#include "model/engine/stretches.h"

#include <stdlib.h>

bool known_run_init(struct known_run *run, const struct workload *workload, const struct schedule *schedule,
                    struct error *error)
{
    *run = (struct known_run){workload, schedule, array_new(workload->count + 1, sizeof *run->cuts), 1,
                              schedule->copies_tied ? NO_TIME : stretch_rest_ns(workload)};
    if (!run->cuts) return fail_memory(error);
    int64_t quiet_ns = NO_TIME;
    for (uint32_t i = 0; run->rest_ns != NO_TIME && i < workload->count; i++) {
        const struct task *task = &workload->tasks[i];
        if (kind_is_gpu(task->kind) && quiet_ns != NO_TIME && schedule->outcomes[i].issue_ns >= quiet_ns)
            run->cuts[run->stretch_count++] = i;
        quiet_ns = MAX(quiet_ns, task_forgotten_ns(task, &schedule->outcomes[i], run->rest_ns));
    }
    run->cuts[run->stretch_count] = (uint32_t)workload->count;
    return true;
}

/* Stretches in a row that are simulated together. */
struct part {
    uint32_t first, end;
    uint32_t first_task; /* in the excerpt */
    bool is_settled;
    int64_t longer_ns;
};

struct rerun {
    const struct known_run *run;
    const struct workload *changed;
    struct part *parts;
    size_t count;
    struct workload excerpt; /* the parts that are not settled, one after another */
    uint32_t *last_in_stream;
};

/* A part that reaches the one before it is joined to that. */
static void add_part(struct rerun *rerun, struct part part)
{
    struct part *last = rerun->count ? &rerun->parts[rerun->count - 1] : NULL;
    if (last && (last->end > part.first || (last->end == part.first && !last->is_settled && !part.is_settled)))
        *last = (struct part){last->first, MAX(last->end, part.end), .is_settled = false};
    else
        rerun->parts[rerun->count++] = part;
}

/* A task that differs in any other way is found by task_differs(). */
static bool has_same_order(const struct workload *a, const struct workload *b)
{
    bool same = a->count == b->count && a->edge_count == b->edge_count && a->shape_count == b->shape_count &&
                a->stream_count == b->stream_count && a->lane_count == b->lane_count;
    for (size_t i = 0; same && i < a->edge_count; i++)
        same = a->edges[i].task == b->edges[i].task && a->edges[i].after == b->edges[i].after &&
               a->edges[i].reason == b->edges[i].reason;
    for (size_t i = 0; same && i < a->stream_count; i++) same = a->streams[i].queue == b->streams[i].queue;
    return same;
}

static bool task_differs(const struct workload *a, const struct workload *b, size_t index)
{
    const struct task *task = &a->tasks[index];
    return memcmp((const char *)task, (const char *)&b->tasks[index], sizeof *task) != 0 ||
           (task->kind == CALL_KERNEL && a->shapes[task->shape].block_ns != b->shapes[task->shape].block_ns);
}

/* A stretch lasts until the next one's first call is issued, so that call belongs to both. */
static void find_changed_parts(struct rerun *rerun)
{
    const struct known_run *run = rerun->run;
    for (uint32_t stretch = 0; stretch < run->stretch_count; stretch++) {
        size_t task = run->cuts[stretch], end = MIN(run->cuts[stretch + 1] + 1, run->workload->count);
        while (task < end && !task_differs(run->workload, rerun->changed, task)) task++;
        if (task < end) add_part(rerun, (struct part){stretch, stretch + 1, .is_settled = false});
    }
}

/* The wait that closes a part is one for all its calls, which keeps the next part apart. */
static bool wait_for_part(struct rerun *rerun, const struct part *part, struct error *error)
{
    struct workload *excerpt = &rerun->excerpt;
    uint32_t wait = (uint32_t)excerpt->count - 1;
    for (uint32_t i = part->first_task; i < wait; i++)
        if (kind_is_gpu(excerpt->tasks[i].kind)) rerun->last_in_stream[excerpt->tasks[i].stream] = i;
    for (uint32_t i = part->first_task; i < wait; i++)
        if (kind_is_gpu(excerpt->tasks[i].kind) && rerun->last_in_stream[excerpt->tasks[i].stream] == i &&
            !workload_add_edge(excerpt, (struct edge){wait, i, WAIT_DEPENDENCY, ORIGIN_RECORDED}, error))
            return false;
    return true;
}

static bool add_to_excerpt(struct rerun *rerun, struct part *part, struct error *error)
{
    struct workload *excerpt = &rerun->excerpt;
    uint32_t first = rerun->run->cuts[part->first], end = rerun->run->cuts[part->end];
    part->first_task = (uint32_t)excerpt->count;
    if (!excerpt_add(excerpt, rerun->changed, first, end, error)) return false;
    excerpt->tasks[part->first_task].host_ns = rerun->run->rest_ns + 1;
    excerpt->tasks[part->first_task].from_entry = false;
    return end == rerun->changed->count || wait_for_part(rerun, part, error);
}

/* When a stretch begins, or the run ends. */
static int64_t known_cut_ns(const struct known_run *run, size_t cut)
{
    if (cut == 0) return run->schedule->first_ns;
    return cut == run->stretch_count ? run->schedule->last_ns : run->schedule->outcomes[run->cuts[cut]].issue_ns;
}

/* If the GPU is still busy when the part ends, the part grows by twice that time, and is simulated again. */
static void settle(const struct rerun *rerun, struct part *part, const struct schedule *schedule)
{
    const struct known_run *run = rerun->run;
    size_t closing = part->first_task + run->cuts[part->end] - run->cuts[part->first];
    int64_t begin_ns = part->first ? schedule->outcomes[part->first_task].issue_ns : schedule->first_ns,
            end_ns = part->end < run->stretch_count ? schedule->outcomes[closing].issue_ns : schedule->last_ns,
            quiet_ns = end_ns, known_end_ns = known_cut_ns(run, part->end);
    for (size_t i = part->first_task; part->end < run->stretch_count && i < closing; i++)
        quiet_ns = MAX(quiet_ns, task_forgotten_ns(&rerun->excerpt.tasks[i], &schedule->outcomes[i], run->rest_ns));
    part->is_settled = quiet_ns == end_ns;
    part->longer_ns = end_ns - begin_ns - (known_end_ns - known_cut_ns(run, part->first));
    while (!part->is_settled && part->end < run->stretch_count &&
           known_cut_ns(run, part->end) - known_end_ns < 2 * (quiet_ns - end_ns))
        part->end++;
}

static size_t count_unsettled_tasks(const struct rerun *rerun)
{
    size_t count = 0;
    for (const struct part *part = rerun->parts; part < rerun->parts + rerun->count; part++)
        if (!part->is_settled) count += rerun->run->cuts[part->end] - rerun->run->cuts[part->first];
    return count;
}

static bool simulate_parts(struct rerun *rerun, bool *copies_tied, struct error *error)
{
    struct schedule schedule;
    size_t count = rerun->count;
    rerun->excerpt.count = rerun->excerpt.edge_count = 0;
    for (struct part *part = rerun->parts; part < rerun->parts + count; part++)
        if (!part->is_settled && !add_to_excerpt(rerun, part, error)) return false;
    if (!simulate_uncut(&rerun->excerpt, &schedule, NULL, error)) return false;
    rerun->count = 0;
    for (size_t i = 0; i < count; i++) {
        struct part part = rerun->parts[i];
        if (!part.is_settled) settle(rerun, &part, &schedule);
        add_part(rerun, part);
    }
    *copies_tied = schedule.copies_tied;
    schedule_free(&schedule);
    return true;
}

/* Leaves `ns` as it is where the parts would take about as long as the whole. */
static bool add_up_parts(struct rerun *rerun, int64_t *ns, struct error *error)
{
    size_t allowed = rerun->changed->count * 3 / 4;
    find_changed_parts(rerun);
    for (size_t count; (count = count_unsettled_tasks(rerun)); allowed -= count) {
        bool copies_tied;
        if (count > allowed) return true;
        if (!simulate_parts(rerun, &copies_tied, error)) return false;
        if (copies_tied) return true;
    }
    *ns = schedule_runtime_ns(rerun->run->schedule);
    for (size_t i = 0; i < rerun->count; i++) *ns += rerun->parts[i].longer_ns;
    return true;
}

bool known_run_changed_ns(const struct known_run *run, const struct workload *changed, int64_t *ns, struct error *error)
{
    struct rerun rerun = {run, changed, array_new_unset(run->stretch_count, sizeof *rerun.parts),
                          .last_in_stream = array_new(changed->stream_count, sizeof *rerun.last_in_stream)};
    *ns = NO_TIME;
    /* Each part may get a closing wait. */
    bool ok = excerpt_begin(&rerun.excerpt, changed, changed->count + run->stretch_count, error) &&
              ((rerun.parts && rerun.last_in_stream) || fail_memory(error)) &&
              (run->stretch_count == 1 || !has_same_order(run->workload, changed) || add_up_parts(&rerun, ns, error));
    free(rerun.parts);
    free(rerun.last_in_stream);
    excerpt_free(&rerun.excerpt);
    if (!ok || *ns != NO_TIME) return ok;

    struct schedule schedule;
    if (!simulate(changed, &schedule, NULL, error)) return false;
    *ns = schedule_runtime_ns(&schedule);
    schedule_free(&schedule);
    return true;
}
