/* --no-sync, and what other edits need to take the host's waits out of a program. */
#ifndef MODEL_WHATIF_HOST_HOST_WAITS_H
#define MODEL_WHATIF_HOST_HOST_WAITS_H

#include "model/whatif/edit.h"
#include "model/workload/thresholds.h"

/* Gives a copy that blocked the host the costs of one that does not. */
void make_asynchronous(const struct workload *workload, struct task *task);

/* The host's own time before tasks that have gone, on its way to the next task of their lane. */
struct carried_time {
    int64_t ns, pace_ns;
    bool startup, unsure;
    uint8_t paced_by; /* enum pause_reading */
};

static inline void carry_host_time(struct carried_time *carried, const struct task *gone, int64_t ns)
{
    carried->ns += ns;
    carried->startup |= gone->startup;
    if (!task_is_paced(gone)) return;
    carried->pace_ns += gone->pace_ns;
    carried->paced_by = gone->pause;
    carried->unsure = gone->pause_unsure;
}

static inline void take_carried_time(struct carried_time *carried, struct task *task)
{
    if (!carried->ns && !carried->startup && !carried->paced_by) return;
    task->host_ns += carried->ns;
    task->startup |= carried->startup;
    if (carried->paced_by && (task->pause == PAUSE_WORK || task_is_paced(task))) {
        task->pace_ns += carried->pace_ns;
        task->pause = carried->paced_by & 7U;
        task->pause_unsure = carried->unsure;
    }
    *carried = (struct carried_time){0};
}

#endif
