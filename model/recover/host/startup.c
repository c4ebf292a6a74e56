/* One-time start-up: a run of long pauses that ends at a first launch, or early, and leaves a good part of the calls.
 */
#include "model/recover/stages.h"

/* The times in which the GPU was idle, up to the last long one and after it. */
struct pauses {
    uint32_t last_long; /* the task that ended it, or NO_INDEX */
    int64_t last_long_ns, up_to_it_ns, longest_after_ns;
};

static struct pauses find_pauses(const struct recovery *recovery, double span_ns)
{
    struct pauses pauses = {.last_long = NO_INDEX};
    int64_t busy_until_ns = recovery->by_start[0].key, idle_ns = 0;
    for (size_t n = 0; n < recovery->gpu_calls; n++) {
        const struct recorded *ran = &recovery->recorded[recovery->by_start[n].index];
        int64_t pause_ns = MAX(ran->start_ns - busy_until_ns, 0);
        idle_ns += pause_ns;
        pauses.longest_after_ns = MAX(pauses.longest_after_ns, pause_ns);
        if ((double)pause_ns > STARTUP_DELAY_SHARE * span_ns && pause_ns > LEAST_STARTUP_NS)
            pauses = (struct pauses){recovery->by_start[n].index, pause_ns, idle_ns, 0};
        busy_until_ns = MAX(busy_until_ns, ran->end_ns);
    }
    return pauses;
}

bool is_in_profiler_step(const struct trace *trace, int64_t at_ns)
{
    for (const struct range *range = trace->ranges; range < trace->ranges + trace->range_count; range++)
        if (range->start_ns <= at_ns && at_ns <= range->end_ns && range_is_profiler_step(trace, range)) return true;
    return false;
}

static bool is_first_kernel(const struct trace *trace, uint32_t call)
{
    uint32_t first = 0;
    while (first < call && trace->calls[first].kind != CALL_KERNEL) first++;
    return first == call && trace->calls[call].kind == CALL_KERNEL;
}

void recover_startup(struct recovery *recovery)
{
    const struct trace *trace = recovery->trace;
    struct workload *workload = recovery->workload;
    double span_ns = (double)recovery_span_ns(recovery);
    struct pauses pauses = find_pauses(recovery, span_ns);
    if (pauses.last_long == NO_INDEX) return;

    const struct call *steady = &trace->calls[pauses.last_long];
    double before = pauses.last_long, calls = (double)trace->count;
    bool early = before <= STARTUP_EARLY_CALLS * calls && trace->calls[recovery->by_start[0].index].first_launch;
    bool leaves_program =
        (before <= STARTUP_MOST_CALLS * calls && before + 2 <= calls) || is_first_kernel(trace, pauses.last_long);
    if ((double)pauses.up_to_it_ns < STARTUP_SHARE * span_ns ||
        (double)pauses.longest_after_ns >= RECURRING_DELAY_SHARE * (double)pauses.last_long_ns || !leaves_program ||
        !(early || steady->first_launch) || is_in_profiler_step(trace, steady->start_ns - pauses.last_long_ns / 2))
        return;
    for (struct task *task = workload->tasks; task <= &workload->tasks[pauses.last_long]; task++) {
        int64_t own_api_ns = kind_is_gpu(task->kind) ? 0 : task->api_ns;
        task->startup = task->host_ns + task->latency_ns + own_api_ns > workload->usual.longest_dispatch_ns;
    }
}
