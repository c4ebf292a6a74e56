/* A long run is cut behind device-wide waits, and the parts are simulated on all cores and joined in order. The cuts
 * depend on the workload alone, so the result does not depend on the number of threads. */
#include "model/engine/engine.h"

#include "model/base/array.h"
#include "model/base/parallel.h"
#include "model/engine/stretches.h"

#include <stdlib.h>

struct part {
    uint32_t first, end;
    struct schedule schedule; /* by its own clock and task numbers; {0} if it failed, and once it has been joined */
};

struct long_run {
    const struct workload *workload;
    int64_t rest_ns;
    struct part *parts;
    size_t part_count, joined_count;
    struct schedule *schedule;
    struct outcome next; /* has the issue of the first task that has not been joined yet */
};

static bool may_cut_before(const struct long_run *run, const struct task *task)
{
    const struct task *wait = task - 1;
    return wait->kind == CALL_DEVICE_SYNC && kind_is_gpu(task->kind) &&
           wait->api_ns + (task->from_entry ? 0 : task->host_ns) > run->rest_ns;
}

/* Each thread holds a copy of its part, so a run with a very long one stays whole. */
static void find_parts(struct long_run *run, size_t least_tasks)
{
    const struct workload *workload = run->workload;
    const size_t most_tasks = 8 * least_tasks;
    for (size_t first = 0, end; first < workload->count; first = end) {
        end = MIN(first + least_tasks, workload->count);
        while (end < workload->count && end - first <= most_tasks && !may_cut_before(run, &workload->tasks[end])) end++;
        if (end - first > most_tasks) {
            run->part_count = 0;
            return;
        }
        run->parts[run->part_count++] = (struct part){(uint32_t)first, (uint32_t)end, .schedule = {0}};
    }
}

static void simulate_part(void *context, size_t index)
{
    const struct long_run *run = context;
    struct part *part = &run->parts[index];
    struct workload excerpt;
    struct error error = {0};
    if (excerpt_begin(&excerpt, run->workload, part->end - part->first + 1, &error) &&
        excerpt_add(&excerpt, run->workload, part->first, part->end, &error))
        simulate_uncut(&excerpt, &part->schedule, NULL, &error);
    excerpt_free(&excerpt);
}

static struct outcome moved(struct outcome outcome, uint32_t first, int64_t later_ns)
{
    outcome.issue_ns += later_ns;
    outcome.return_ns += later_ns;
    if (outcome.ready_ns != NO_TIME) outcome.ready_ns += later_ns;
    outcome.start_ns += later_ns;
    outcome.end_ns += later_ns;
    if (outcome.blocker != NO_INDEX) outcome.blocker += first;
    if (outcome.host_blocker != NO_INDEX) outcome.host_blocker += first;
    return outcome;
}

/* False where the part has failed, or turns out not to be independent of its neighbours. */
static bool join_part(void *context, size_t index)
{
    struct long_run *run = context;
    struct part *part = &run->parts[index];
    struct schedule *whole = run->schedule, *own = &part->schedule;
    if (!own->outcomes || own->copies_tied) return false;
    int64_t later_ns = index ? run->next.issue_ns - own->outcomes->issue_ns : 0, quiet_ns = NO_TIME;
    for (uint32_t i = part->first; i < part->end; i++) {
        whole->outcomes[i] = moved(own->outcomes[i - part->first], part->first, later_ns);
        quiet_ns = MAX(quiet_ns, task_forgotten_ns(&run->workload->tasks[i], &whole->outcomes[i], run->rest_ns));
    }
    if (index) whole->outcomes[part->first].host_blocker = run->next.host_blocker;
    if (part->end < run->workload->count) {
        run->next = moved(own->outcomes[part->end - part->first], part->first, later_ns);
        if (run->next.issue_ns < quiet_ns) return false;
    }
    if (!gpu_usage_append(whole->gpus, own->gpus, later_ns)) return false;
    if (own->exact_until_ns != INT64_MAX)
        whole->exact_until_ns = MIN(whole->exact_until_ns, own->exact_until_ns + later_ns);
    schedule_free(own);
    run->joined_count++;
    return true;
}

bool simulate_in_parts(const struct workload *workload, size_t least_tasks, struct schedule *schedule)
{
    if (workload->count < 2 * least_tasks || workload->context_count > 1) return false;
    struct long_run run = {workload, stretch_rest_ns(workload), .schedule = schedule};
    if (run.rest_ns != NO_TIME) run.parts = array_new(workload->count / least_tasks + 1, sizeof *run.parts);
    if (run.parts) find_parts(&run, least_tasks);
    *schedule = (struct schedule){.exact_until_ns = INT64_MAX};
    if (run.part_count > 1 && (schedule->outcomes = array_new_unset(workload->count, sizeof *schedule->outcomes)) &&
        (schedule->gpus = array_new(1, sizeof *schedule->gpus))) {
        schedule->gpu_count = 1;
        schedule->gpus->first_ns = INT64_MAX;
        parallel_in_order(run.part_count, simulate_part, join_part, &run, NULL, (struct progress_hook){0});
    }
    bool joined = run.joined_count && run.joined_count == run.part_count;
    for (size_t i = 0; i < run.part_count; i++) schedule_free(&run.parts[i].schedule);
    free(run.parts);
    if (joined)
        schedule_add_up(schedule);
    else
        schedule_free(schedule);
    return joined;
}

bool simulate(const struct workload *workload, struct schedule *schedule, struct sm_usage *sm_usage,
              struct error *error)
{
    /* A part this long takes a few milliseconds, against which setting it up costs little. */
    enum { LEAST_PART_TASKS = 8192 };
    return (!sm_usage && simulate_in_parts(workload, LEAST_PART_TASKS, schedule)) ||
           simulate_uncut(workload, schedule, sm_usage, error);
}
