#include "model/trace/order/presumed_order.h"

#include "model/base/array.h"
#include "model/base/sort.h"
#include "model/base/units.h"
#include "model/trace/collectives.h"

#include <stdlib.h>
#include <string.h>

/* Only this many of the most recently used streams can be waited for, which keeps the cost linear in the calls. */
enum { RECENT_STREAMS = 64 };

struct stream_history {
    uint32_t *calls; /* its GPU calls so far */
    size_t count;
    uint32_t own_wait;     /* the latest wait that is known to be this stream's; 0 for none */
    uint32_t settled_wait; /* the latest wait that one of its calls has been given dependencies for */
    int64_t settled_ns;    /* and when that call started */
    uint32_t settled_collective;
};

struct presumer {
    struct trace *trace;
    bool *collective; /* by name */
    uint32_t *call_pool;
    struct stream_history *streams;
    uint32_t recent[RECENT_STREAMS]; /* the latest first */
    size_t recent_count;
    struct error *error;
};

static bool begin(struct presumer *presumer, struct trace *trace, struct error *error)
{
    *presumer =
        (struct presumer){trace, trace_find_collectives(trace), array_new(trace->count, sizeof *presumer->call_pool),
                          array_new(trace->stream_count, sizeof *presumer->streams), .error = error};
    if (!presumer->collective || !presumer->call_pool || !presumer->streams) return fail_memory(error);
    for (size_t i = 0; i < trace->count; i++)
        if (kind_is_gpu(trace->calls[i].kind)) presumer->streams[trace->calls[i].stream].count++;
    uint32_t *next = presumer->call_pool;
    for (struct stream_history *stream = presumer->streams; stream < presumer->streams + trace->stream_count;
         stream++) {
        size_t count = stream->count;
        *stream = (struct stream_history){.calls = next};
        next += count;
    }
    return true;
}

static void end(struct presumer *presumer)
{
    free(presumer->collective);
    free(presumer->call_pool);
    free(presumer->streams);
}

static bool is_collective(const struct presumer *presumer, const struct call *call)
{
    return call->kind == CALL_KERNEL && presumer->collective[call->name];
}

static void remember(struct presumer *presumer, uint32_t index)
{
    uint32_t stream = presumer->trace->calls[index].stream;
    presumer->streams[stream].calls[presumer->streams[stream].count++] = index;
    size_t at = 0;
    while (at < presumer->recent_count && presumer->recent[at] != stream) at++;
    if (at == presumer->recent_count && at < RECENT_STREAMS) presumer->recent_count++;
    memmove(presumer->recent + 1, presumer->recent, MIN(at, RECENT_STREAMS - 1) * sizeof *presumer->recent);
    presumer->recent[0] = stream;
}

/* The stream's last call that was issued before row `before` and had ended by that time, or NO_INDEX. */
static uint32_t last_finished(const struct presumer *presumer, uint32_t stream, uint32_t before, int64_t by_ns)
{
    const struct stream_history *history = &presumer->streams[stream];
    size_t low = 0, high = history->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (history->calls[middle] < before && call_end_ns(&presumer->trace->calls[history->calls[middle]]) <= by_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? history->calls[low - 1] : NO_INDEX;
}

static bool follow(const struct presumer *presumer, uint32_t index, uint32_t after)
{
    const struct trace *trace = presumer->trace;
    const struct call *call = &trace->calls[index], *other = &trace->calls[after];
    const struct stream *ours = &trace->streams[call->stream], *theirs = &trace->streams[other->stream];
    if (ours == theirs || ours->gpu != theirs->gpu || ours->process != theirs->process ||
        call_end_ns(other) > call->start_ns)
        return true;
    return trace_add_dependency_of_kind(presumer->trace, (struct dependency){index, after, DEPENDENCY_PRESUMED},
                                        presumer->error);
}

/* Makes a call follow the other streams' work from before row `wait`, less what its stream has followed already. */
static bool follow_other_streams(struct presumer *presumer, uint32_t index, uint32_t wait)
{
    const struct call *calls = presumer->trace->calls, *call = &calls[index];
    struct stream_history *own = &presumer->streams[call->stream];
    for (size_t i = 0; i < presumer->recent_count; i++) {
        uint32_t after = last_finished(presumer, presumer->recent[i], wait, call->start_ns);
        if (after == NO_INDEX || (after < own->settled_wait && call_end_ns(&calls[after]) <= own->settled_ns)) continue;
        if (!follow(presumer, index, after)) return false;
    }
    own->settled_wait = wait;
    own->settled_ns = call->start_ns;
    return true;
}

/* Around a collective, frameworks and NCCL itself wait in a known way. The wait just before it is its own stream's, as
 * is one a little earlier that directly follows an event record. Returns that stream, or NO_INDEX. */
static uint32_t stream_of_coming_collective(const struct presumer *presumer, uint32_t wait)
{
    enum { ROWS_AHEAD = 8 };
    const struct trace *trace = presumer->trace;
    bool follows_record = wait > 0 && trace->calls[wait - 1].kind == CALL_EVENT_RECORD;
    for (size_t i = (size_t)wait + 1; i < MIN(trace->count, (size_t)wait + ROWS_AHEAD); i++) {
        const struct call *row = &trace->calls[i];
        if (row->thread != trace->calls[wait].thread) continue;
        if (row->kind == CALL_STREAM_WAIT && !follows_record) break;
        if (kind_is_gpu(row->kind)) return is_collective(presumer, row) ? row->stream : NO_INDEX;
    }
    return NO_INDEX;
}

/* Rows are held from 1 here, so that 0 is none. */
struct open_waits {
    uint32_t anywhere;         /* the latest wait that could be any stream's */
    uint32_t fresh_collective; /* the last GPU call, if it is a collective that no wait has followed yet */
    uint32_t awaited_collective;
};

static void take_wait(struct presumer *presumer, struct open_waits *open, uint32_t index)
{
    const struct call *calls = presumer->trace->calls;
    uint32_t stream = calls[index].stream, fresh = open->fresh_collective;
    open->fresh_collective = 0;
    /* The first wait after a collective is for that collective. */
    bool for_collective = stream == NO_INDEX && fresh && calls[fresh - 1].thread == calls[index].thread;
    if (for_collective) open->awaited_collective = fresh;
    if (stream == NO_INDEX) stream = stream_of_coming_collective(presumer, index);
    if (stream != NO_INDEX)
        presumer->streams[stream].own_wait = index + 1;
    else if (!for_collective)
        open->anywhere = index + 1;
}

static bool take_call(struct presumer *presumer, struct open_waits *open, uint32_t index)
{
    const struct call *call = &presumer->trace->calls[index];
    struct stream_history *own = &presumer->streams[call->stream];
    uint32_t wait = MAX(own->own_wait, open->anywhere);
    if (wait > own->settled_wait + 1 && !follow_other_streams(presumer, index, wait - 1)) return false;
    if (open->awaited_collective > own->settled_collective && !follow(presumer, index, open->awaited_collective - 1))
        return false;
    own->settled_collective = open->awaited_collective;
    open->fresh_collective = is_collective(presumer, call) ? index + 1 : 0;
    remember(presumer, index);
    return true;
}

bool presume_incomplete_waits(struct trace *trace, const bool *incomplete, struct error *error)
{
    size_t waits = 0, known = trace->dependency_count;
    for (size_t i = 0; i < trace->count; i++) waits += incomplete[i];
    if (!waits || !trace_has_starts(trace)) return true;

    struct presumer presumer;
    struct open_waits open = {0};
    bool ok = begin(&presumer, trace, error);
    for (uint32_t i = 0; ok && i < trace->count; i++)
        if (incomplete[i])
            take_wait(&presumer, &open, i);
        else if (kind_is_gpu(trace->calls[i].kind))
            ok = take_call(&presumer, &open, i);
    end(&presumer);
    if (trace->dependency_count > known)
        notes_add(
            &trace->notes,
            "The file does not say which event or stream %s stream wait%s for. Each call after one is kept behind the "
            "other streams' work that it followed in the recording, which may hide some gain.",
            format_count((int64_t)waits).text, waits == 1 ? " was" : "s were");
    return ok;
}

static bool shows_waits_between_streams(const struct trace *trace)
{
    bool shown = trace->has_stream_waits;
    for (size_t i = 0; i < trace->dependency_count; i++)
        shown |= kind_is_gpu(trace->calls[trace->dependencies[i].call].kind);
    return shown;
}

/* Makes a call follow the collectives that have ended since its stream's previous call started. */
static bool follow_collectives(const struct presumer *presumer, uint32_t index)
{
    const struct call *calls = presumer->trace->calls;
    const struct stream_history *own = &presumer->streams[calls[index].stream];
    uint32_t previous = own->count ? own->calls[own->count - 1] : NO_INDEX;
    for (size_t i = 0; i < presumer->recent_count; i++) {
        uint32_t after = last_finished(presumer, presumer->recent[i], index, calls[index].start_ns);
        if (after == NO_INDEX || !is_collective(presumer, &calls[after])) continue;
        bool followed =
            previous != NO_INDEX && after < previous && call_end_ns(&calls[after]) <= calls[previous].start_ns;
        if (!followed && !follow(presumer, index, after)) return false;
    }
    return true;
}

bool presume_collective_order(struct trace *trace, struct error *error)
{
    if (trace->stream_count < 2 || shows_waits_between_streams(trace)) return true;
    bool *collective = trace_find_collectives(trace);
    if (!collective) return fail_memory(error);
    bool any = memchr(collective, true, texts_count(&trace->texts));
    free(collective);
    if (!any || !trace_has_starts(trace)) return true;

    struct presumer presumer;
    size_t known = trace->dependency_count;
    bool ok = begin(&presumer, trace, error);
    for (uint32_t i = 0; ok && i < trace->count; i++) {
        if (!kind_is_gpu(trace->calls[i].kind)) continue;
        ok = is_collective(&presumer, &trace->calls[i]) ? follow_other_streams(&presumer, i, i)
                                                        : follow_collectives(&presumer, i);
        remember(&presumer, i);
    }
    end(&presumer);
    if (trace->dependency_count > known)
        notes_add(
            &trace->notes,
            "The file records no waits between streams. Each collective is kept behind the work issued before it, and "
            "ahead of the work that followed its end (dependencies added: %s).",
            format_count((int64_t)(trace->dependency_count - known)).text);
    trace_sort_dependencies(trace);
    return ok;
}

static bool was_launched_early(const struct call *call)
{
    return kind_is_gpu(call->kind) && call->issue_ns == NO_TIME && call->host_memory != MEMORY_MANAGED;
}

bool presume_early_launches(struct trace *trace, struct error *error)
{
    size_t count = 0, known = trace->dependency_count;
    for (size_t i = 0; i < trace->count; i++) count += was_launched_early(&trace->calls[i]);
    if (count == 0) return true;
    struct keyed *by_end = array_new(count, sizeof *by_end);
    count = 0;
    for (uint32_t i = 0; by_end && i < trace->count; i++)
        if (was_launched_early(&trace->calls[i])) by_end[count++] = (struct keyed){call_end_ns(&trace->calls[i]), i};
    bool ok = (by_end && sort_keyed(by_end, count)) || fail_memory(error);
    struct keyed last = {.index = NO_INDEX}, last_elsewhere = last; /* the second is on another stream than the first */
    for (uint32_t i = 0, ended = 0; ok && i < trace->count; i++) {
        const struct call *call = &trace->calls[i];
        if (!was_launched_early(call)) continue;
        for (; ended < count && by_end[ended].key <= call->start_ns; last = by_end[ended++])
            if (last.index != NO_INDEX && trace->calls[last.index].stream != trace->calls[by_end[ended].index].stream)
                last_elsewhere = last;
        uint32_t after = last.index != NO_INDEX && trace->calls[last.index].stream == call->stream
                             ? last_elsewhere.index
                             : last.index;
        if (after < i &&
            streams_share_context(&trace->streams[call->stream], &trace->streams[trace->calls[after].stream]))
            ok = trace_add_dependency_of_kind(trace, (struct dependency){i, after, DEPENDENCY_PRESUMED}, error);
    }
    free(by_end);
    if (trace->dependency_count > known) trace_sort_dependencies(trace);
    return ok;
}
