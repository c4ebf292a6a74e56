/* Puts a freshly read trace in shape: one clock, issue order, and events resolved into dependencies. */
#include "model/trace/trace.h"

#include "model/base/array.h"
#include "model/base/limits.h"
#include "model/base/sort.h"
#include "model/trace/collectives.h"
#include "model/trace/names/kernel_classes.h"
#include "model/trace/order/trace_events.h"

#include <stdlib.h>

/* What one pass over the calls finds out. */
struct survey {
    size_t gpu_calls, migrations, started, issued, event_rows;
    int64_t first_start_ns, first_issue_ns;
};

/* Also fills `keys`, for sorting by start, or failing that by issue. A row with neither stays behind the row before. */
static struct survey survey_calls(const struct trace *trace, struct keyed *keys)
{
    struct survey survey = {.first_start_ns = INT64_MAX, .first_issue_ns = INT64_MAX};
    int64_t latest_ns = NO_TIME;
    for (uint32_t i = 0; i < trace->count; i++) {
        const struct call *call = &trace->calls[i];
        int64_t ns = call->start_ns != NO_TIME ? call->start_ns : call->issue_ns;
        latest_ns = MAX(latest_ns, ns);
        keys[i] = (struct keyed){ns == NO_TIME ? latest_ns : ns, i};

        if (call->issue_ns != NO_TIME) survey.first_issue_ns = MIN(survey.first_issue_ns, call->issue_ns);
        survey.event_rows += call->kind >= CALL_EVENT_SYNC;
        if (!kind_is_gpu(call->kind)) continue;
        survey.gpu_calls++;
        survey.migrations += call->host_memory == MEMORY_MANAGED;
        survey.issued += call->issue_ns != NO_TIME;
        survey.started += call->start_ns != NO_TIME;
        if (call->start_ns != NO_TIME) survey.first_start_ns = MIN(survey.first_start_ns, call->start_ns);
    }
    return survey;
}

static bool shift(int64_t *ns, int64_t origin_ns)
{
    if (*ns == NO_TIME) return true;
    *ns -= origin_ns;
    return *ns >= -MAX_SPAN_NS && *ns <= MAX_SPAN_NS;
}

/* Counts times from `origin_ns`, and marks first launches in the same pass. */
static bool settle_calls(struct trace *trace, int64_t origin_ns, struct error *error)
{
    bool *seen = array_new(texts_count(&trace->texts), sizeof *seen), in_range = true;
    if (!seen) return fail_memory(error);
    for (struct call *call = trace->calls; in_range && call < trace->calls + trace->count; call++) {
        in_range = shift(&call->start_ns, origin_ns) && shift(&call->issue_ns, origin_ns);
        if (!seen[call->name] && kind_is_gpu(call->kind)) call->first_launch = seen[call->name] = true;
    }
    free(seen);
    trace->file.origin_ns = origin_ns;
    if (!in_range) return fail(error, "its timestamps lie more than 115 days apart; are they all from one clock?");
    for (size_t i = 0; i < trace->range_count; i++) {
        trace->ranges[i].start_ns -= origin_ns;
        trace->ranges[i].end_ns -= origin_ns;
    }
    return true;
}

/* Rekeys calls that are in start order by their issue times. A call with no API record follows all that started before
 * it. A stream runs in the order issued, so one that lost a race between threads follows the call that ran before it.
 */
static bool rekey_by_issue(const struct trace *trace, struct keyed *keys)
{
    int64_t *stream_keys = array_new(trace->stream_count, sizeof *stream_keys), latest_key = NO_TIME;
    if (!stream_keys) return false;
    for (size_t i = 0; i < trace->stream_count; i++) stream_keys[i] = NO_TIME;
    for (size_t i = 0; i < trace->count; i++) {
        const struct call *call = &trace->calls[keys[i].index];
        if (!kind_is_gpu(call->kind)) continue;
        keys[i].key = MAX(call->issue_ns == NO_TIME ? latest_key : call->issue_ns, stream_keys[call->stream]);
        /* A start that is dated before its launch says nothing about the order. */
        if (call->start_ns < call->issue_ns) continue;
        stream_keys[call->stream] = keys[i].key;
        latest_key = MAX(latest_key, keys[i].key);
    }
    free(stream_keys);
    return true;
}

static bool apply_keys(struct trace *trace, const struct keyed *keys, struct error *error)
{
    size_t in_place = 0;
    while (in_place < trace->count && keys[in_place].index == in_place) in_place++;
    if (in_place == trace->count && trace->dependency_count == 0) return true;

    uint32_t *order = array_new(trace->count, sizeof *order);
    if (!order) return fail_memory(error);
    for (size_t i = 0; i < trace->count; i++) order[i] = keys[i].index;
    bool ok = trace_reorder(trace, order, trace->count, error);
    free(order);
    return ok;
}

/* True when the rows can be taken as listed: issue times never fall, and each stream starts its calls in turn. */
static bool listed_in_issue_order(const struct trace *trace)
{
    int64_t *started = array_new(trace->stream_count, sizeof *started);
    int64_t issued = NO_TIME;
    bool ordered = started != NULL;
    for (size_t i = 0; ordered && i < trace->stream_count; i++) started[i] = NO_TIME;
    for (size_t i = 0; ordered && i < trace->count; i++) {
        const struct call *call = &trace->calls[i];
        ordered = call->issue_ns == NO_TIME || call->issue_ns >= issued;
        issued = MAX(issued, call->issue_ns);
        if (call->start_ns == NO_TIME || !kind_is_gpu(call->kind)) continue;
        ordered = ordered && call->start_ns >= started[call->stream];
        started[call->stream] = call->start_ns;
    }
    free(started);
    return ordered;
}

static bool sort_calls(struct trace *trace, const struct survey *survey, struct keyed *keys, struct error *error)
{
    bool as_listed = trace->rows_in_issue_order && (survey->issued || !survey->started) && listed_in_issue_order(trace);
    bool ok = as_listed || sort_keyed(keys, trace->count);
    if (ok && !as_listed && survey->started && survey->issued)
        ok = rekey_by_issue(trace, keys) && sort_keyed(keys, trace->count);
    return ok ? apply_keys(trace, keys, error) : fail_memory(error);
}

static bool refuse_missing_start(const struct trace *trace, struct error *error)
{
    const struct call *call = trace->calls;
    while (!kind_is_gpu(call->kind) || call->start_ns != NO_TIME) call++;
    return fail(error, "the call on line %u has no start time, but others do; give every call one, or none",
                call->line);
}

static bool check_survey(const struct trace *trace, const struct survey *survey, struct error *error)
{
    if (survey->gpu_calls == 0) return fail(error, "no GPU activity: it holds no kernels, copies or memsets");
    if (survey->migrations == survey->gpu_calls)
        return fail(error, "it holds only Unified Memory migrations, and no kernel or copy that the program issued");
    return !survey->started || survey->started == survey->gpu_calls || refuse_missing_start(trace, error);
}

bool trace_finish(struct trace *trace, struct error *error)
{
    struct keyed *keys = array_new(trace->count, sizeof *keys);
    if (!keys) return fail_memory(error);
    struct survey survey = survey_calls(trace, keys);
    bool ok = check_survey(trace, &survey, error) && sort_calls(trace, &survey, keys, error);
    free(keys);

    int64_t origin_ns = survey.started ? survey.first_start_ns : survey.first_issue_ns;
    struct host_map map = {0};
    ok = ok && settle_calls(trace, origin_ns == INT64_MAX ? 0 : origin_ns, error) &&
         (!survey.event_rows || trace_resolve_events(trace, error)) && classify_kernels(trace, &map, error) &&
         collectives_complete(trace, &map, error);
    host_map_free(&map);
    return ok;
}
