/* Where the host issues a call after all earlier ones have ended, what follows does not depend on what came before.
 * Such calls cut a run into stretches, which can be simulated apart. */
#ifndef MODEL_ENGINE_STRETCHES_H
#define MODEL_ENGINE_STRETCHES_H

#include "model/workload/schedule.h"

/* How long the GPU must rest between two stretches, which is as long as a copy engine remembers its last copy. NO_TIME
 * if the workload cannot be cut at all. Nor can one whose schedule has `copies_tied`. */
int64_t stretch_rest_ns(const struct workload *workload);

/* From when on the task leaves no trace in the GPU. */
static inline int64_t task_forgotten_ns(const struct task *task, const struct outcome *outcome, int64_t rest_ns)
{
    return !kind_is_gpu(task->kind) ? NO_TIME : outcome->end_ns + 1 + (task->kind == CALL_KERNEL ? 0 : rest_ns);
}

/* A workload with room for that many tasks, and none yet. It owns its tasks and edges, and borrows the rest from
 * `whole`. Free it whatever the result. */
bool excerpt_begin(struct workload *excerpt, const struct workload *whole, size_t capacity, struct error *error);
void excerpt_free(struct workload *excerpt);

/* Adds the tasks from `first` up to `end`, with the edges among them. If a task follows, a host wait without edges is
 * added in its place, whose issue time is that at which the next stretch begins. */
bool excerpt_add(struct workload *excerpt, const struct workload *whole, uint32_t first, uint32_t end,
                 struct error *error);

#endif
