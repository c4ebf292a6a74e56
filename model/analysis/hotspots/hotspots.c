#include "model/analysis/hotspots/hotspots.h"

#include "model/analysis/hotspots/range_families.h"
#include "model/analysis/predict/known_run.h"
#include "model/analysis/predict/uncertainty.h"
#include "model/whatif/host/faster_host.h"

#include <stdatomic.h>
#include <stdlib.h>

const double CURVE_FACTORS[CURVE_POINTS] = {1.25, 1.5, 2, 4, 8, 1e6};

/* A long trace gets fewer rows, so that about this many calls are simulated at each speed-up. */
enum { CALLS_SIMULATED = 4000000, FEWEST_ROWS = 10, MOST_ROWS = 400, ROWS_WITH_RANGES = 10 };
/* A range that mostly holds other ranges, as a whole step does, is no place to look. */
static const double LEAST_OWN_SHARE = 0.5;

const char *place_kind_name(enum place_kind kind)
{
    static const char *const NAMES[] = {"kernel", "copy", "communication", "host", "other"};
    return NAMES[kind];
}

struct edit hotspot_edit(const struct hotspot *hotspot, double factor)
{
    return (struct edit){hotspot->kind == PLACE_HOST ? &FASTER_HOST : &FASTER, selector_of(hotspot->selector),
                         .factor = factor};
}

/* The list's own places use two of their tallies: for all of a place's time, and for its time on the critical path. */
static const enum cause IN_ALL = PATH_WORK, ON_PATH = CAUSE_GPU_FULL;

static void add_up_places(struct places *places, const struct prediction *prediction)
{
    const struct workload *workload = prediction->workload;
    for (uint32_t i = 0; i < workload->count; i++) {
        const struct task *task = &workload->tasks[i];
        const struct outcome *outcome = &prediction->schedule.outcomes[i];
        if (kind_is_gpu(task->kind))
            places_add_call(places, prediction, i, IN_ALL, outcome->end_ns - outcome->start_ns);
        bool in_runtime =
            outcome->issue_ns > prediction->schedule.first_ns && outcome->issue_ns <= prediction->schedule.last_ns;
        if (in_runtime && i > 0 && task[-1].program == task->program)
            places_add_host(places, prediction, i, task[-1].lane == task->lane ? i - 1 : NO_INDEX, IN_ALL,
                            task->host_ns);
    }
}

/* The host's time before a call that is on the path, and the calls on it, whatever cause they were charged to. */
static void add_up_critical(struct places *places, const struct prediction *prediction,
                            const struct critical_path *path)
{
    const struct outcome *outcomes = prediction->schedule.outcomes;
    for (uint32_t i = 0; i < prediction->workload->count; i++)
        if (path->on_path[i])
            places_add_call(places, prediction, i, ON_PATH, outcomes[i].end_ns - outcomes[i].start_ns);
    for (size_t i = 0; i < path->places.count; i++) {
        const struct place *critical = &path->places.items[i];
        text_id id =
            critical->kind == PLACE_HOST ? texts_find(&places->keys, texts_get(&path->places.keys, (text_id)i + 1)) : 0;
        for (size_t cause = 0; id && cause < PATH_PARTS; cause++)
            places->items[id - 1].ns[ON_PATH] += critical->ns[cause];
    }
}

static int by_promise(const void *left, const void *right)
{
    const struct hotspot *a = left, *b = right;
    const int64_t keys[][2] = {{a->gains_ns[CURVE_TWICE], b->gains_ns[CURVE_TWICE]},
                               {a->gains_ns[CURVE_FREE], b->gains_ns[CURVE_FREE]},
                               {a->critical_ns, b->critical_ns},
                               {a->total_ns, b->total_ns}};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1]) return keys[i][0] > keys[i][1] ? -1 : 1;
    return strcmp(a->name, b->name);
}

static bool selects_same_calls(const struct job *job, struct selector a, struct selector b)
{
    bool same = true;
    for (const struct program *program = job->programs; same && program < job->programs + job->program_count;
         program++) {
        bool *by_a = selector_match_calls(a, program, false), *by_b = selector_match_calls(b, program, false);
        same = by_a && by_b && memcmp(by_a, by_b, program->recovered.count) == 0;
        free(by_a);
        free(by_b);
    }
    return same;
}

static bool selects_same_ranges(const struct texts *names, struct selector a, struct selector b)
{
    for (text_id id = 1; id < texts_count(names); id++)
        if (selector_matches_range(a, texts_get(names, id)) != selector_matches_range(b, texts_get(names, id)))
            return false;
    return true;
}

/* The plain name where that selects nothing else, and otherwise the exact form. */
static bool choose_selector(struct hotspot *row, const struct job *job, const struct texts *range_names)
{
    if (asprintf(&row->selector, "^%s$", row->name) < 0) row->selector = NULL;
    if (!row->selector) return false;
    struct selector plain = selector_of(row->name), exact = selector_of(row->selector);
    if (plain.kind == SELECT_NAME_PART && (row->kind == PLACE_HOST ? selects_same_ranges(range_names, plain, exact)
                                                                   : selects_same_calls(job, plain, exact)))
        memcpy(row->selector, row->name, plain.typed.length + 1);
    return true;
}

/* Keeps the first rows that are worth simulating. */
static bool keep_rows(struct hotspots *hotspots, size_t count, size_t most, const struct question *question)
{
    struct range_families families;
    bool ok = range_families_find(&families, question->job);
    size_t next = 0;
    for (; ok && next < count && hotspots->count < most; next++) {
        struct hotspot row = hotspots->rows[next];
        if (row.kind == PLACE_HOST) {
            struct family_times recorded = family_times_of(&families, row.name);
            if ((double)recorded.own_ns < LEAST_OWN_SHARE * (double)recorded.inside_ns) continue;
            if (question->what_if->count == 0) row.total_ns = MAX(row.total_ns, recorded.inside_ns);
        }
        ok = choose_selector(&row, question->job, &families.names);
        hotspots->rows[hotspots->count++] = row;
    }
    hotspots->left_out = count - next;
    range_families_free(&families);
    return ok;
}

bool hotspots_list(struct hotspots *hotspots, const struct prediction *prediction, const struct critical_path *path,
                   size_t most, int64_t least_critical_ns, struct error *error)
{
    *hotspots = (struct hotspots){0};
    struct places *places = &hotspots->places;
    add_up_places(places, prediction);
    add_up_critical(places, prediction, path);
    struct hotspot *rows = hotspots->rows = array_new(places->count, sizeof *rows);
    if (!rows || places->out_of_memory) return fail_memory(error);
    size_t count = 0;
    for (const struct place *place = places->items; place < places->items + places->count; place++) {
        if (place->kind == PLACE_OTHER || place->ns[ON_PATH] < least_critical_ns) continue;
        rows[count] = (struct hotspot){place->name,       place->source,      place->kind,
                                       place->ns[IN_ALL], place->ns[ON_PATH], .selector = NULL};
        for (size_t i = 0; i < CURVE_POINTS; i++) rows[count].gains_ns[i] = NO_TIME;
        rows[count].gain_range_ns[0] = rows[count].gain_range_ns[1] = NO_TIME;
        count++;
    }
    qsort(rows, count, sizeof *rows, by_promise);
    return keep_rows(hotspots, count, most, &prediction->question) || fail_memory(error);
}

struct trials {
    struct hotspot *rows;
    const struct prediction *prediction;
    const size_t *points;
    size_t point_count;
    atomic_bool failed;
    struct error error; /* of the first that failed */
    struct known_run present;
};

static bool predict_changed(const struct trials *trials, const struct question *question, int64_t *ns,
                            struct error *error)
{
    struct workload workload;
    bool ok = plan(question, LIKELY_VARIANT, &workload, NULL, error) &&
              known_run_changed_ns(&trials->present, &workload, ns, error);
    workload_free(&workload);
    return ok;
}

/* A point that has its gain already gets its range. */
static void run_trial(void *context, size_t index)
{
    struct trials *trials = context;
    struct hotspot *row = &trials->rows[index / trials->point_count];
    size_t point = trials->points[index % trials->point_count];
    struct question question = trials->prediction->question;
    struct what_if what_if = *question.what_if;
    question.what_if = &what_if;
    struct error error = {0};
    int64_t ns;
    bool ok = what_if_add(&what_if, hotspot_edit(row, CURVE_FACTORS[point]), &error);
    if (ok && row->gains_ns[point] != NO_TIME)
        ok = estimate_gain_range(trials->prediction, &question, row->gains_ns[point], row->gain_range_ns, &error);
    else if (ok && (ok = predict_changed(trials, &question, &ns, &error)))
        row->gains_ns[point] = trials->prediction->totals.predicted_ns - ns;
    if (!ok && !atomic_exchange(&trials->failed, true)) trials->error = error;
}

bool hotspots_rank(struct hotspots *hotspots, const struct prediction *prediction, const struct critical_path *path,
                   size_t curves, struct progress_hook progress, struct error *error)
{
    static const size_t FOR_ALL[] = {CURVE_TWICE, CURVE_FREE}, FOR_CURVES[] = {0, 1, 3, 4};
    size_t most = MIN(MAX(CALLS_SIMULATED / prediction->workload->count, FEWEST_ROWS), MOST_ROWS);
    if (!hotspots_list(hotspots, prediction, path, most, INT64_MIN, error)) return false;
    struct trials trials = {hotspots->rows, prediction, FOR_ALL, COUNT_OF(FOR_ALL), .failed = false};
    if (!known_run_init(&trials.present, prediction->workload, &prediction->schedule, error)) return false;
    parallel_for(hotspots->count * trials.point_count, run_trial, &trials, progress);
    qsort(hotspots->rows, hotspots->count, sizeof *hotspots->rows, by_promise);
    trials.point_count = 1;
    parallel_for(MIN(ROWS_WITH_RANGES, hotspots->count), run_trial, &trials, progress);
    trials.points = FOR_CURVES;
    trials.point_count = COUNT_OF(FOR_CURVES);
    parallel_for(MIN(curves, hotspots->count) * trials.point_count, run_trial, &trials, progress);
    free(trials.present.cuts);
    if (trials.failed) *error = trials.error;
    return !trials.failed;
}

void hotspots_free(struct hotspots *hotspots)
{
    for (size_t i = 0; i < hotspots->count; i++) free(hotspots->rows[i].selector);
    free(hotspots->rows);
    places_free(&hotspots->places);
    *hotspots = (struct hotspots){0};
}
