/* Why each call started when it did. Most start a few microseconds after the host or another call let them. A longer
 * wait is put down to a queue, a busy engine or full SMs if the engine's rules would make it again; failing that, to a
 * dependency on the call that had just ended; and what is left stays with the call as its latency. */
#include "model/recover/stages.h"

#include <stdlib.h>

/* A copy engine, so far. */
struct copy_history {
    uint32_t last; /* the copy that ends last */
    int64_t busy_since_ns, busy_until_ns;
};

struct start_walk {
    struct recovery *recovery;
    struct copy_history copies[ENGINE_SMS];
    uint32_t *kernels; /* those that may still be running */
    size_t kernel_count, kernel_capacity;
    int64_t latest_ready_ns; /* of the kernels started so far */
    int best_priority;
};

/* This is put off until the list is read or full. */
static void forget_ended_kernels(struct start_walk *walk, int64_t now_ns)
{
    const struct recovery *recovery = walk->recovery;
    int64_t recent_ns = recovery->late_ns * (recovery->workload->sharing == SHARE_TIME ? HIDDEN_WAIT_GAPS : 1);
    size_t kept = 0;
    for (size_t i = 0; i < walk->kernel_count; i++)
        if (recovery->recorded[walk->kernels[i]].end_ns >= now_ns - recent_ns) walk->kernels[kept++] = walk->kernels[i];
    walk->kernel_count = kept;
}

/* Whether the kernels that were running, or had just ended, left this one no room. Had it been passed by a kernel that
 * became ready after it, it cannot have been ready itself. */
static bool held_by_sms(const struct start_walk *walk, const struct task *task, int64_t ready_ns)
{
    struct recovery *recovery = walk->recovery;
    const struct workload *workload = recovery->workload;
    const struct kernel_shape *shape = &workload->shapes[task->shape];
    if (shape->form == FORM_FLOATS) return false;
    if (workload->sharing == SHARE_TIME && walk->kernel_count &&
        process_of(workload, &workload->tasks[walk->kernels[walk->kernel_count - 1]]) != process_of(workload, task))
        return true;
    const struct recorded *ran = &recovery->recorded[task->call];
    if (ran->hold == HOLD_BY_SMS) return true;
    /* Real blocks vary in length, so a simulation can free an SM too early. Where no call had just ended, full SMs are
     * still the best explanation. */
    uint32_t ended = recovery_last_ended(recovery, task->call, ran->start_ns);
    if (ran->hold == HOLD_BY_OTHER && ended != NO_INDEX &&
        ran->start_ns - recovery->recorded[ended].end_ns <= recovery->late_ns)
        return false;
    if (walk->latest_ready_ns > ready_ns + recovery->late_ns && task->priority <= walk->best_priority) return false;

    double taken = 0, blocks = 0;
    for (size_t i = 0; i < walk->kernel_count; i++) {
        const struct kernel_shape *other = &workload->shapes[workload->tasks[walk->kernels[i]].shape];
        taken += shape_slot_share(other, recovery->device);
        blocks += (double)other->blocks;
    }
    return walk->kernel_count >= (size_t)recovery->device->resident_kernels ||
           (blocks >= recovery->device->sm_count &&
            taken + MAX(1.0 / shape->blocks_per_sm,
                        shape->cooperative ? shape_slot_share(shape, recovery->device) : 0) >
                1);
}

static bool held_by_engine(const struct start_walk *walk, const struct task *task, int64_t ready_ns)
{
    const struct recovery *recovery = walk->recovery;
    if (task->kind == CALL_KERNEL) return held_by_sms(walk, task, ready_ns);
    const struct copy_history *engine = &walk->copies[engine_of(task->kind, recovery->device)];
    return engine->last != NO_INDEX && engine->busy_since_ns <= ready_ns + recovery->late_ns &&
           engine->busy_until_ns >= recovery->recorded[task->call].start_ns - recovery->late_ns;
}

/* A call that starts just as another stream's call ends, with nothing else holding it, depends on that call. Without
 * API records a late call is always tied to the last that ended, since the host probably waited for that. */
static bool infer_dependency(struct recovery *recovery, uint32_t index, int64_t *ready_ns)
{
    const struct task *tasks = recovery->workload->tasks;
    int64_t start_ns = recovery->recorded[index].start_ns;
    uint32_t after = recovery_last_ended(recovery, index, start_ns);
    if (after == NO_INDEX) return true;
    if (recovery->workload->streams[tasks[after].stream].context !=
            recovery->workload->streams[tasks[index].stream].context &&
        recovery->has_api)
        return true;
    int64_t end_ns = recovery->recorded[after].end_ns;
    if (end_ns <= *ready_ns || (recovery->has_api && start_ns - end_ns > MAX(recovery->late_ns, end_ns - *ready_ns)))
        return true;

    enum engine_id engine = engine_of(tasks[index].kind, recovery->device);
    bool same_engine = engine != ENGINE_SMS && engine == engine_of(tasks[after].kind, recovery->device);
    recovery->inferred++;
    *ready_ns = end_ns;
    return recovery_add_edge(recovery, index, after, same_engine ? WAIT_ENGINE : WAIT_DEPENDENCY, ORIGIN_INFERRED);
}

static bool follows_host(const struct recovery *recovery, const struct task *task)
{
    const struct recorded *ran = &recovery->recorded[task->call];
    return !task_cost_is_assumed(task) && ran->free_ns < ran->entered_ns + task->submit_ns;
}

/* The host, inside a blocking copy's call, takes its time to get the copy going. */
static bool is_staging(const struct recovery *recovery, const struct task *task)
{
    return task->blocks_host && follows_host(recovery, task);
}

static void record_gap(struct task *task, int64_t gap_ns)
{
    task->gap_ns = (int32_t)gap_ns;
    task->gap_origin = ORIGIN_RECORDED;
}

/* The device's launch gap stays assumed, unless the trace has no room for it. */
static void limit_gap(struct task *task, int64_t most_ns)
{
    if (most_ns < task->gap_ns) record_gap(task, most_ns);
}

/* Divides the time from `ready_ns` to `due_ns` between the host's submission, the gap and the latency. */
static void settle_wait(const struct recovery *recovery, struct task *task, int64_t ready_ns, int64_t due_ns)
{
    const struct recorded *ran = &recovery->recorded[task->call];
    int64_t wait_ns = due_ns - ready_ns;
    if (is_staging(recovery, task) || (follows_host(recovery, task) && wait_ns <= recovery->late_ns)) {
        limit_gap(task, MAX(due_ns - MAX(ran->entered_ns, ran->free_ns), 0));
        task->submit_ns = MAX(due_ns - task->gap_ns - ran->entered_ns, 0);
        return;
    }
    if (wait_ns <= recovery->late_ns) record_gap(task, wait_ns);
    limit_gap(task, wait_ns);
    task->latency_ns = wait_ns - task->gap_ns;
}

/* Of two kernels that became ready together, the one that started took the SMs. So this one came due after it. */
static void come_second(const struct start_walk *walk, struct task *task, int64_t ready_ns)
{
    const struct recovery *recovery = walk->recovery;
    for (size_t i = 0; i < walk->kernel_count; i++) {
        int64_t after_ns = recovery->recorded[walk->kernels[i]].start_ns - ready_ns;
        if (after_ns >= task->gap_ns && after_ns <= recovery->late_ns) record_gap(task, after_ns + 1);
    }
}

static bool explain_start(struct start_walk *walk, struct task *task, int64_t *ready_ns)
{
    struct recovery *recovery = walk->recovery;
    const struct recorded *ran = &recovery->recorded[task->call];
    *ready_ns = recovery_ready_ns(recovery, task->call);
    int64_t queued_ns = MAX(*ready_ns, recovery_queue_freed_ns(recovery, task->call));

    bool waited_long = ran->start_ns - *ready_ns > recovery->late_ns, held = false;
    if (waited_long && task->kind == CALL_KERNEL) forget_ended_kernels(walk, ran->start_ns);
    if (waited_long) held = ran->start_ns - queued_ns <= recovery->late_ns || held_by_engine(walk, task, queued_ns);
    if (task->kind != CALL_KERNEL) {
        const struct copy_history *engine = &walk->copies[engine_of(task->kind, recovery->device)];
        int64_t idle_ns = engine->last == NO_INDEX ? -1 : ran->start_ns - engine->busy_until_ns;
        if (!waited_long) held = idle_ns >= 0 && engine->busy_until_ns > *ready_ns;
        if (idle_ns >= 0 && (idle_ns < task->engine_gap_ns || (held && idle_ns <= recovery->late_ns))) {
            task->engine_gap_ns = (int32_t)idle_ns;
            task->engine_gap_origin = ORIGIN_RECORDED;
        }
    }
    if (held) {
        if (task->kind == CALL_KERNEL) come_second(walk, task, *ready_ns);
        limit_gap(task, ran->start_ns - *ready_ns);
        *ready_ns = queued_ns;
        return true;
    }
    if (waited_long && !is_staging(recovery, task) && !infer_dependency(recovery, task->call, ready_ns)) return false;
    bool busy_link = task->kind == CALL_KERNEL && walk->copies[ENGINE_UP].last != NO_INDEX &&
                     walk->copies[ENGINE_UP].busy_until_ns > ran->start_ns;
    int64_t link_ns = busy_link ? MIN(us_to_ns(recovery->device->busy_link_us), ran->start_ns - *ready_ns) : 0;
    settle_wait(recovery, task, *ready_ns, ran->start_ns - link_ns);
    *ready_ns += task->latency_ns;
    return true;
}

static bool remember(struct start_walk *walk, const struct task *task, int64_t ready_ns)
{
    const struct recovery *recovery = walk->recovery;
    const struct recorded *ran = &recovery->recorded[task->call];
    if (task->kind != CALL_KERNEL) {
        struct copy_history *engine = &walk->copies[engine_of(task->kind, recovery->device)];
        if (engine->last == NO_INDEX || ran->start_ns > engine->busy_until_ns + recovery->late_ns)
            engine->busy_since_ns = ran->start_ns;
        if (engine->last == NO_INDEX || ran->end_ns >= engine->busy_until_ns)
            *engine = (struct copy_history){task->call, engine->busy_since_ns, ran->end_ns};
        return true;
    }
    if (recovery->workload->shapes[task->shape].form == FORM_FLOATS) return true;
    walk->latest_ready_ns = MAX(walk->latest_ready_ns, ready_ns);
    walk->best_priority = MIN(walk->best_priority, task->priority);
    size_t most = (size_t)recovery->device->resident_kernels;
    if (walk->kernel_count > most) forget_ended_kernels(walk, ran->start_ns);
    if (walk->kernel_count > most) return true;
    if (!ARRAY_RESERVE(walk->kernels, walk->kernel_capacity, walk->kernel_count + 1))
        return fail_memory(recovery->error);
    walk->kernels[walk->kernel_count++] = task->call;
    return true;
}

bool recover_starts(struct recovery *recovery)
{
    struct start_walk walk = {.recovery = recovery, .latest_ready_ns = NO_TIME, .best_priority = INT16_MAX};
    for (size_t i = 0; i < ENGINE_SMS; i++) walk.copies[i].last = NO_INDEX;
    bool ok = true;
    for (size_t n = 0; ok && n < recovery->gpu_calls; n++) {
        struct task *task = &recovery->workload->tasks[recovery->by_start[n].index];
        int64_t ready_ns;
        ok = explain_start(&walk, task, &ready_ns) && remember(&walk, task, ready_ns);
    }
    free(walk.kernels);
    return ok;
}
