/* A graph is one piece of work on the stream that it is launched into. Profilers show its branches on inner streams,
 * which hides that all of it follows what came before on that stream, and that all of it comes before what follows. */
#include "model/recover/stages.h"

#include <stdlib.h>

/* By stream. */
struct stream_history {
    uint32_t last;                   /* its last task, from 1 */
    uint32_t graph_first, graph_end; /* the tasks of the graph that was its last work; empty for none */
    uint32_t met_in;                 /* the task, from 1, for which the stream was last looked at */
};

/* The last node on each of the graph's streams stands for the rest. */
static bool follow_graph(struct recovery *recovery, struct stream_history *streams, uint32_t task)
{
    const struct task *tasks = recovery->workload->tasks;
    const struct stream_history *own = &streams[tasks[task].stream];
    for (uint32_t node = own->graph_end; node-- > own->graph_first;) {
        struct stream_history *inner = &streams[tasks[node].stream];
        if (inner != own && inner->met_in != task + 1 &&
            !recovery_add_edge(recovery, task, node, WAIT_DEPENDENCY, ORIGIN_RECORDED))
            return false;
        inner->met_in = task + 1;
    }
    return true;
}

/* The launch's stream is taken to be that of its first node. The first node on each other stream follows what that one
 * does, for which the last of those to end stands. */
static bool order_launch(struct recovery *recovery, struct stream_history *streams, uint32_t first, uint32_t end)
{
    const struct task *tasks = recovery->workload->tasks;
    struct stream_history *launched_into = &streams[tasks[first].stream];
    uint32_t before = launched_into->last;
    for (uint32_t node = launched_into->graph_first; end - first > 1 && node < launched_into->graph_end; node++)
        if (recovery->recorded[node].end_ns > recovery->recorded[before - 1].end_ns) before = node + 1;
    if (!follow_graph(recovery, streams, first)) return false;
    for (uint32_t node = first; node < end; node++) {
        struct stream_history *inner = &streams[tasks[node].stream];
        if (before && inner != launched_into && inner->last <= first &&
            !recovery_add_edge(recovery, node, before - 1, WAIT_DEPENDENCY, ORIGIN_RECORDED))
            return false;
        inner->last = node + 1;
    }
    launched_into->graph_first = first;
    launched_into->graph_end = end - first > 1 ? end : first;
    return true;
}

bool recover_graph_order(struct recovery *recovery)
{
    const struct trace *trace = recovery->trace;
    if (!recovery->has_graphs || recovery->workload->stream_count == 1) return true;
    struct stream_history *streams = array_new(recovery->workload->stream_count, sizeof *streams);
    bool ok = streams || fail_memory(recovery->error);
    for (uint32_t first = 0, end; ok && first < trace->count; first = end) {
        const struct call *call = &trace->calls[first];
        end = first + 1;
        if (!kind_is_gpu(call->kind)) continue;
        while (end < trace->count && call->issue_ns != NO_TIME && call->api_ns &&
               trace->calls[end].issue_ns == call->issue_ns && trace->calls[end].thread == call->thread &&
               kind_is_gpu(trace->calls[end].kind))
            end++;
        ok = order_launch(recovery, streams, first, end);
    }
    free(streams);
    return ok;
}
