/* Finds the groups of overlapping kernels, and fits each with an effort that depends on that group alone, so that a
 * long trace is recovered as a short one is. */
#include "model/recover/kernels/overlap_windows.h"

#include <stdlib.h>

/* Lists the kernels that hold SMs, by when they can first have been ready. At equal priority kernels start in the order
 * in which they became ready, so one that was passed by a later one cannot have been ready itself. */
static size_t list_kernels(const struct recovery *recovery, struct keyed *kernels)
{
    const struct workload *workload = recovery->workload;
    int64_t latest_ready_ns = NO_TIME, latest_prompt_ns = NO_TIME, uploads_until_ns = NO_TIME;
    int best_priority = INT16_MAX;
    size_t count = 0;
    for (size_t n = 0; n < recovery->gpu_calls; n++) {
        uint32_t index = recovery->by_start[n].index;
        const struct task *task = &workload->tasks[index];
        if (task->kind == CALL_H2D) uploads_until_ns = MAX(uploads_until_ns, recovery->recorded[index].end_ns);
        if (task->kind != CALL_KERNEL || workload->shapes[task->shape].form == FORM_FLOATS) continue;
        int64_t start_ns = recovery->by_start[n].key, ready_ns = recovery_ready_ns(recovery, index);
        int64_t queued_ns = MAX(ready_ns, recovery_queue_freed_ns(recovery, index));
        bool passed = latest_ready_ns > queued_ns + recovery->late_ns && task->priority <= best_priority;
        ready_ns += ready_ns + task->gap_ns < uploads_until_ns ? us_to_ns(recovery->device->busy_link_us) : 0;
        bool waited = start_ns - ready_ns > recovery->late_ns && !passed;
        /* Of two kernels that became ready together, the one that started came due first. */
        int64_t due_ns = ready_ns + task->gap_ns;
        if (latest_prompt_ns >= due_ns && latest_prompt_ns <= ready_ns + recovery->late_ns)
            due_ns = latest_prompt_ns + 1;
        kernels[count++] = (struct keyed){waited ? MIN(due_ns, start_ns) : start_ns, index};
        if (!waited) latest_prompt_ns = start_ns;
        if (!waited && !passed) latest_ready_ns = MAX(latest_ready_ns, ready_ns);
        best_priority = MIN(best_priority, task->priority);
    }
    return count;
}

static size_t group_end(const struct recovery *recovery, const struct keyed *kernels, size_t begin, size_t count)
{
    int64_t end_ns = recovery->recorded[kernels[begin].index].end_ns;
    size_t end = begin + 1;
    for (; end < count && kernels[end].key < end_ns; end++)
        end_ns = MAX(end_ns, recovery->recorded[kernels[end].index].end_ns);
    return end;
}

/* The time for which kernels overlap or wait bounds what a fit could change. */
static bool is_worth_fitting(const struct recovery *recovery, const struct keyed *kernels, size_t count)
{
    int64_t all_ns = 0, end_ns = NO_TIME;
    for (size_t i = 0; i < count; i++) {
        const struct recorded *ran = &recovery->recorded[kernels[i].index];
        if (kernels[i].key < ran->start_ns) return count > 1;
        all_ns += ran->end_ns - ran->start_ns;
        end_ns = MAX(end_ns, ran->end_ns);
    }
    return (double)(all_ns - (end_ns - kernels->key)) > LEAST_FITTED_OVERLAP * (double)all_ns;
}

static bool fit_groups(struct recovery *recovery, const struct keyed *kernels, size_t count)
{
    struct windows windows;
    bool ok = windows_begin(&windows, recovery);
    for (size_t begin = 0, end; ok && begin < count; begin = end) {
        end = group_end(recovery, kernels, begin, count);
        if (!is_worth_fitting(recovery, kernels + begin, end - begin)) continue;
        recovery->has_fitted = true;
        ok = windows_add(&windows, kernels + begin, end - begin);
    }
    ok = ok && windows_fit(&windows);
    windows_free(&windows);
    return ok;
}

bool recover_by_simulation(struct recovery *recovery)
{
    if (recovery->workload->stream_count == 1 || recovery->workload->sharing == SHARE_TIME) return true;
    struct keyed *kernels = array_new(recovery->workload->shape_count, sizeof *kernels);
    size_t count = kernels ? list_kernels(recovery, kernels) : 0;
    bool ok = ((kernels && sort_keyed(kernels, count)) || fail_memory(recovery->error)) &&
              fit_groups(recovery, kernels, count);
    free(kernels);
    return ok;
}
