/* One GPU's event loop. */
#include "model/engine/state.h"

#include <assert.h>

/* Lets the streams and host threads that were waiting for this task look again. */
static void wake_waiters(struct engine *engine, uint32_t task)
{
    size_t stream_count = engine->workload->stream_count;
    uint32_t waiter = engine->links[task].first_waiter;
    engine->links[task].first_waiter = NO_INDEX;
    while (waiter != NO_INDEX) {
        uint32_t next = engine->waiters[waiter].next_waiter;
        struct engine *gpu =
            &engine->gpus[task_gpu(engine->workload, &engine->workload->tasks[engine->waiters[waiter].task])];
        if (gpu != engine) {
            gpu->now_ns = MAX(gpu->now_ns, engine->now_ns);
            gpu->woken = true;
            gpu_reschedule(gpu);
        }
        if (waiter < stream_count)
            stream_try(gpu, waiter);
        else
            host_run(gpu, waiter - stream_count);
        waiter = next;
    }
}

static inline void start_task(struct engine *engine, struct notice item)
{
    struct gpu_usage *usage = engine->usage;
    struct outcome *outcome = &engine->outcomes[item.task];
    assert(outcome->start_ns == NO_TIME && outcome->issue_ns != NO_TIME && outcome->issue_ns <= engine->now_ns);
    outcome->start_ns = engine->now_ns;
    outcome->waited_for_turn = item.waited_for_turn;
    bool left_its_queue =
        outcome->reason == WAIT_QUEUE && outcome->blocker == item.blocker && item.reason == WAIT_ENGINE;
    if (item.blocker != NO_INDEX && !left_its_queue) {
        outcome->blocker = item.blocker;
        outcome->reason = (uint8_t)item.reason;
    }
    usage->first_ns = MIN(usage->first_ns, engine->now_ns);
    engine->notices.out_of_memory |= !meter_advance(&engine->meter, usage, engine->now_ns);
    meter_count(&engine->meter, usage, engine->workload, &engine->workload->tasks[item.task], 1);
}

static void end_task(struct engine *engine, uint32_t index)
{
    struct gpu_usage *usage = engine->usage;
    const struct task *task = &engine->workload->tasks[index];
    assert(engine->outcomes[index].start_ns != NO_TIME && engine->outcomes[index].end_ns == NO_TIME);
    assert(engine->waiters[task->stream].task == index); /* a stream runs one task at a time, in order */
    usage->last_ns = engine->outcomes[index].end_ns = engine->now_ns;
    engine->notices.out_of_memory |= !meter_advance(&engine->meter, usage, engine->now_ns);
    meter_count(&engine->meter, usage, engine->workload, task, -1);

    if (task->kind != CALL_KERNEL || engine->serial_queues) fifo_release(engine, index);
    if (task->kind == CALL_KERNEL && engine->workload->shapes[task->shape].form != FORM_FLOATS)
        scheduler_retire(sharing_scheduler(&engine->sharing, task->stream), index);
    stream_task_ended(engine, index);
    host_task_ended(engine, index);
    if (engine->links[index].first_waiter != NO_INDEX) wake_waiters(engine, index);
}

/* Acting on one item can add others to the list, and they are handled in the same pass. */
static void take_notices(struct engine *engine)
{
    const struct workload *workload = engine->workload;
    for (size_t i = 0; i < engine->notices.count; i++) {
        struct notice item = engine->notices.items[i];
        switch (item.kind) {
        case NOTICE_STARTED:
            start_task(engine, item);
            wake_waiters(engine, item.task);
            break;
        case NOTICE_PLACED:
            if (!engine->serial_queues) fifo_release(engine, item.task);
            if (workload->tasks[item.task].meeting) meeting_arrive(engine, item.task);
            break;
        case NOTICE_COPIED: end_task(engine, item.task); break;
        case NOTICE_DRAINED: {
            int64_t overhead_ns = workload->shapes[workload->tasks[item.task].shape].overhead_ns;
            events_push(&engine->events, (struct event){engine->now_ns + overhead_ns, item.task});
        }
        }
    }
    engine->notices.count = 0;
}

/* Runs the kernel that has just become ready, if its blocks will have ended before anything else happens. Its start and
 * its leaving the queue must set nothing off. Where the kernel's own end comes
 * first too, the clock moves on to that. */
static bool run_undisturbed(struct engine *engine)
{
    struct block_scheduler *scheduler = &engine->sharing.users->scheduler;
    struct kernel *kernel = scheduler_newcomer(scheduler, engine->now_ns);
    if (!kernel || engine->sharing.count > 1 || engine->copies.changed) return false;
    uint32_t task = kernel->task, next = engine->links[task].next_in_fifo;
    if (engine->links[task].first_waiter != NO_INDEX || engine->workload->tasks[task].meeting ||
        (next != NO_INDEX && engine->outcomes[next].ready_ns != NO_TIME))
        return false;
    int64_t quiet_until_ns = MIN(MIN(next_off_sms_ns(engine), scheduler_next_ns(scheduler)), gpu_reachable_ns(engine)),
            drained_ns = scheduler_run_undisturbed(scheduler, engine->now_ns, quiet_until_ns);
    if (drained_ns == NEVER) return false;
    start_task(engine, (struct notice){.kind = NOTICE_STARTED, .task = task, .blocker = NO_INDEX});
    if (!engine->serial_queues) fifo_release(engine, task);
    int64_t end_ns = drained_ns + kernel->shape->overhead_ns;
    if (end_ns >= quiet_until_ns) {
        events_push(&engine->events, (struct event){end_ns, task});
        return true;
    }
    engine->now_ns = end_ns;
    end_task(engine, task);
    return true;
}

/* All that ends now is dealt with before any engine chooses what to do next. */
static void handle_instant(struct engine *engine)
{
    if (engine->copies.due_ns <= engine->now_ns) copies_advance(&engine->copies, engine->now_ns);
    for (bool dispatched = false; !dispatched || engine->notices.count;) {
        dispatched = false;
        if (engine->notices.count) {
            take_notices(engine);
        } else if (events_next_ns(&engine->events) <= engine->now_ns) {
            uint32_t task = events_pop(&engine->events);
            if (engine->outcomes[task].start_ns == NO_TIME)
                task_arm(engine, task);
            else
                end_task(engine, task);
        } else if (!run_undisturbed(engine)) {
            sharing_dispatch(&engine->sharing, engine->now_ns);
            dispatched = true;
        }
    }
    if (engine->copies.changed) copies_dispatch(&engine->copies, engine->now_ns);
}

bool gpu_step(struct engine *engine, int64_t limit_ns)
{
    int64_t next_ns = engine->woken ? engine->now_ns : next_off_sms_ns(engine);
    int64_t reached_ns = sharing_advance(&engine->sharing, MIN(next_ns, limit_ns));
    if (reached_ns == NEVER || (reached_ns == limit_ns && next_ns > limit_ns && !engine->notices.count &&
                                engine->sharing.switch_ns > limit_ns))
        return false;
    engine->woken = false;
    engine->now_ns = MAX(engine->now_ns, reached_ns);
    handle_instant(engine);
    return true;
}
