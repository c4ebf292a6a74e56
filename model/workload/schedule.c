#include "model/workload/schedule.h"

#include "model/base/array.h"
#include "model/base/sort.h"

#include <stdlib.h>

static void add_lengths(struct gpu_usage *sum, const struct gpu_usage *usage, int64_t divisor)
{
    for (size_t i = 0; i < BUSY_HOST; i++) sum->busy_ns[i] += usage->busy_ns[i] / divisor;
    sum->active_ns += usage->active_ns / divisor;
    sum->overlap_ns += usage->overlap_ns / divisor;
    sum->communication_ns += usage->communication_ns / divisor;
    sum->exposed_communication_ns += usage->exposed_communication_ns / divisor;
    sum->duplex_ns += usage->duplex_ns / divisor;
}

bool gpu_usage_append(struct gpu_usage *usage, const struct gpu_usage *next, int64_t later_ns)
{
    if (next->first_ns == INT64_MAX) return true;
    if (!ARRAY_RESERVE(usage->idle, usage->idle_capacity, usage->idle_count + 1 + next->idle_count)) return false;
    if (usage->first_ns == INT64_MAX)
        usage->first_ns = next->first_ns + later_ns;
    else if (usage->last_ns < next->first_ns + later_ns)
        usage->idle[usage->idle_count++] = (struct interval){usage->last_ns, next->first_ns + later_ns};
    for (size_t i = 0; i < next->idle_count; i++)
        usage->idle[usage->idle_count++] =
            (struct interval){next->idle[i].start_ns + later_ns, next->idle[i].end_ns + later_ns};
    usage->last_ns = next->last_ns + later_ns;
    add_lengths(usage, next, 1);
    return true;
}

void schedule_add_up(struct schedule *schedule)
{
    int64_t count = (int64_t)schedule->gpu_count;
    schedule->first_ns = INT64_MAX;
    schedule->last_ns = INT64_MIN;
    for (const struct gpu_usage *gpu = schedule->gpus; gpu < schedule->gpus + count; gpu++) {
        schedule->first_ns = MIN(schedule->first_ns, gpu->first_ns);
        schedule->last_ns = MAX(schedule->last_ns, gpu->last_ns);
        add_lengths(&schedule->mean, gpu, count);
    }
}

int64_t gpu_idle_between_ns(const struct schedule *schedule, size_t index, struct interval time)
{
    const struct gpu_usage *gpu = &schedule->gpus[index];
    size_t low = COUNT_UP_TO(gpu->idle, gpu->idle_count, end_ns, time.start_ns);
    int64_t idle_ns = MAX(MIN(gpu->first_ns, time.end_ns) - time.start_ns, 0);
    for (; low < gpu->idle_count && gpu->idle[low].start_ns < time.end_ns; low++)
        idle_ns += MIN(gpu->idle[low].end_ns, time.end_ns) - MAX(gpu->idle[low].start_ns, time.start_ns);
    return idle_ns;
}

void schedule_free(struct schedule *schedule)
{
    free(schedule->outcomes);
    for (size_t i = 0; i < schedule->gpu_count; i++) free(schedule->gpus[i].idle);
    free(schedule->gpus);
    *schedule = (struct schedule){0};
}
