#include "model/engine/stretches.h"

#include "model/base/array.h"

#include <stdlib.h>

/* Processes that take turns, and calls that keep a pace, carry something over every pause. And the host must issue its
 * calls in the order of time. */
int64_t stretch_rest_ns(const struct workload *workload)
{
    if (workload->program_count != 1 || workload->lane_count != 1 || workload->sharing == SHARE_TIME) return NO_TIME;
    int64_t rest_ns = 0;
    for (const struct task *task = workload->tasks; task < workload->tasks + workload->count; task++) {
        if (task_is_paced(task) || (task->host_ns < 0 && task != workload->tasks)) return NO_TIME;
        if (task->kind != CALL_KERNEL) rest_ns = MAX(rest_ns, task->engine_gap_ns);
    }
    return rest_ns;
}

bool excerpt_begin(struct workload *excerpt, const struct workload *whole, size_t capacity, struct error *error)
{
    *excerpt = *whole;
    excerpt->tasks = array_new_unset(excerpt->capacity = capacity, sizeof *excerpt->tasks);
    excerpt->edges = NULL;
    excerpt->count = excerpt->edge_count = excerpt->edge_capacity = 0;
    return excerpt->tasks || fail_memory(error);
}

void excerpt_free(struct workload *excerpt)
{
    free(excerpt->tasks);
    free(excerpt->edges);
}

bool excerpt_add(struct workload *excerpt, const struct workload *whole, uint32_t first, uint32_t end,
                 struct error *error)
{
    for (uint32_t i = first; i < end; i++) {
        uint32_t index = (uint32_t)excerpt->count++;
        excerpt->tasks[index] = whole->tasks[i];
        excerpt->tasks[index].first_edge = (uint32_t)excerpt->edge_count;
        for (size_t n = whole->tasks[i].first_edge; n < task_edges_end(whole, i); n++) {
            struct edge edge = whole->edges[n];
            if (edge.after >= first &&
                !workload_add_edge(excerpt, (struct edge){index, index - (i - edge.after), edge.reason, edge.origin},
                                   error))
                return false;
        }
    }
    if (end < whole->count)
        excerpt->tasks[excerpt->count++] = (struct task){.host_ns = whole->tasks[end].host_ns,
                                                         .from_entry = whole->tasks[end].from_entry,
                                                         .stream = NO_INDEX,
                                                         .first_edge = (uint32_t)excerpt->edge_count,
                                                         .kind = CALL_DEVICE_SYNC};
    return true;
}
