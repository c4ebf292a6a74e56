/* The last check of recovery. Groups of kernels are fitted one at a time, and in a whole replay a small difference in
 * one can change where the next one's blocks land. Where the replay strays, the isolated durations are corrected again,
 * from the front, against replays of the whole program. */
#include "model/recover/kernels/correction.h"

#include <stdlib.h>

/* A long trace is not replayed again for corrections that add up to less than this share of its misfit. */
static const double LEAST_MOVEMENT = 0.001;

/* The mean error of a call's end, plus that of the runtime, as a share of the runtime. */
static double replay_misfit(const struct recovery *recovery, const struct schedule *schedule)
{
    int64_t first_ns = recovery->by_start[0].key, span_ns = recovery_span_ns(recovery);
    double off_ns = (double)llabs(schedule->last_ns - schedule->first_ns - span_ns);
    for (const struct keyed *end = recovery->by_end; end < recovery->by_end + recovery->gpu_calls; end++)
        off_ns += (double)llabs(schedule->outcomes[end->index].end_ns - schedule->first_ns - (end->key - first_ns)) /
                  (double)recovery->gpu_calls;
    return off_ns / (double)MAX(span_ns, 1);
}

static void set_work(const struct recovery *recovery, struct task *task, int64_t work_ns)
{
    task->work_ns = work_ns;
    if (task->kind == CALL_KERNEL) shape_set_time(&recovery->workload->shapes[task->shape], recovery->device, work_ns);
}

/* A call that started at the wrong time met other neighbours, so its duration says nothing until those before it fit.
 * In the later rounds every call is corrected. Returns by how much the durations have moved in all. */
static double correct_calls(const struct recovery *recovery, const struct schedule *schedule, bool all, bool damped)
{
    double moved_ns = 0;
    for (const struct keyed *start = recovery->by_start; start < recovery->by_start + recovery->gpu_calls; start++) {
        struct task *task = &recovery->workload->tasks[start->index];
        const struct outcome *outcome = &schedule->outcomes[start->index];
        int64_t late_ns = outcome->start_ns - schedule->first_ns - (start->key - recovery->by_start[0].key);
        if (!all && llabs(late_ns) > recovery->late_ns) continue;
        int64_t work_ns =
            planned_ns(corrected_work_ns((double)task->work_ns, &recovery->recorded[start->index], outcome, damped));
        moved_ns += (double)llabs(work_ns - task->work_ns);
        set_work(recovery, task, work_ns);
    }
    return moved_ns;
}

bool recover_by_replay(struct recovery *recovery)
{
    struct workload *workload = recovery->workload;
    size_t rounds = MIN(recovery->budget / workload->count, MOST_CORRECTION_ROUNDS);
    bool is_past_budget = rounds < LEAST_CORRECTION_ROUNDS;
    if (recovery->has_fitted) rounds = MAX(rounds, LEAST_CORRECTION_ROUNDS);
    if (workload->stream_count == 1 || workload->sharing == SHARE_TIME || rounds < LEAST_CORRECTION_ROUNDS) return true;
    int64_t *best_ns = array_new(workload->count, sizeof *best_ns);
    if (!best_ns) return fail_memory(recovery->error);

    for (struct task *task = workload->tasks; task < workload->tasks + workload->count; task++)
        set_work(recovery, task, task->work_ns);
    bool ok = true, is_best = false;
    double least_misfit = INFINITY;
    struct schedule schedule = {0};
    for (size_t round = 0; round < rounds; round++) {
        schedule_free(&schedule);
        ok = simulate(workload, &schedule, NULL, recovery->error);
        if (!ok) break;
        double misfit = replay_misfit(recovery, &schedule);
        is_best = misfit < least_misfit;
        least_misfit = MIN(least_misfit, misfit);
        for (size_t i = 0; is_best && i < workload->count; i++) best_ns[i] = workload->tasks[i].work_ns;
        if (least_misfit <= REPLAY_TOLERANCE) break;
        double moved_share = correct_calls(recovery, &schedule, round > rounds / 2, round % 2 == 1) /
                             fmax((double)schedule_runtime_ns(&schedule), 1);
        if (is_past_budget && moved_share < LEAST_MOVEMENT * misfit) break;
    }
    for (size_t i = 0; ok && i < workload->count; i++)
        if (workload->tasks[i].work_ns != best_ns[i]) set_work(recovery, &workload->tasks[i], best_ns[i]);
    struct schedule *kept = ok && is_best ? malloc(sizeof *kept) : NULL;
    if (kept)
        *kept = schedule;
    else
        schedule_free(&schedule);
    recovery->program->replay = kept;
    free(best_ns);
    return ok;
}
