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

/* Returns when the caller must arm the next task of its stream, which may be NEVER. */
static inline int64_t end_task(struct engine *engine, uint32_t index)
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
    engine->waiters[task->stream] = (struct waiter){.task = engine->links[index].next_in_stream, .previous = index};
    int64_t due_ns = stream_due_ns(engine, task->stream);
    if (engine->links[index].first_waiter == NO_INDEX) {
        host_task_ended(engine, index);
        return due_ns;
    }
    /* Those that waited must find the stream's next upload on the link already. */
    task_arm_at(engine, engine->links[index].next_in_stream, due_ns);
    host_task_ended(engine, index);
    wake_waiters(engine, index);
    return NEVER;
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
        case NOTICE_COPIED:
            task_arm_at(engine, engine->links[item.task].next_in_stream, end_task(engine, item.task));
            break;
        case NOTICE_DRAINED: {
            int64_t overhead_ns = workload->shapes[workload->tasks[item.task].shape].overhead_ns;
            events_push(&engine->events, (struct event){engine->now_ns + overhead_ns, item.task});
        }
        }
    }
    engine->notices.count = 0;
}

/* Until when nothing happens on the GPU; or now, if this instant is not over. */
static inline int64_t quiet_until_ns(const struct engine *engine)
{
    const struct block_scheduler *scheduler = &engine->sharing.users->scheduler;
    if (engine->notices.count || engine->copies.changed || engine->sharing.count > 1 ||
        !scheduler_is_at_rest(scheduler))
        return engine->now_ns;
    int64_t own_ns = next_off_sms_ns(engine), sms_ns = scheduler_next_ns(scheduler),
            others_ns = gpu_reachable_ns(engine);
    return MIN(MIN(own_ns, sms_ns), others_ns);
}

/* Starts a kernel that is due at `due_ns`, if its blocks will have ended by `quiet_ns`, and if its start and its
 * leaving the queue set nothing off. Returns its end, or else NEVER. */
static inline int64_t start_undisturbed(struct engine *engine, uint32_t index, int64_t due_ns, int64_t quiet_ns)
{
    const struct task *task = &engine->workload->tasks[index];
    const struct links *links = &engine->links[index];
    if (task->kind != CALL_KERNEL || task->meeting || links->first_waiter != NO_INDEX || waits_for_link(engine, task))
        return NEVER;
    const struct kernel_shape *shape = &engine->workload->shapes[task->shape];
    uint32_t *head = &engine->fifo_heads[task_fifo(engine->workload, task, engine->device)];
    if (shape->form == FORM_FLOATS || *head != index ||
        (links->next_in_fifo != NO_INDEX && engine->outcomes[links->next_in_fifo].ready_ns != NO_TIME))
        return NEVER;
    int64_t drained_ns = scheduler_run_undisturbed(&engine->sharing.users->scheduler, shape, index, due_ns, quiet_ns);
    if (drained_ns == NEVER) return NEVER;
    engine->outcomes[index].ready_ns = engine->now_ns = due_ns;
    start_task(engine, (struct notice){.kind = NOTICE_STARTED, .task = index, .blocker = NO_INDEX});
    if (!engine->serial_queues) *head = links->next_in_fifo;
    return drained_ns + shape->overhead_ns;
}

/* Most kernels run while nothing else changes, and need neither an event nor a block placed. So after a task's event
 * its stream goes on, and the clock with it, for as long as that holds. */
static void handle_event(struct engine *engine, uint32_t task)
{
    for (int64_t due_ns = engine->now_ns;;) {
        if (engine->outcomes[task].start_ns != NO_TIME) {
            due_ns = end_task(engine, task);
            due_ns = MAX(due_ns, engine->now_ns);
            task = engine->links[task].next_in_stream;
        }
        int64_t quiet_ns = quiet_until_ns(engine);
        int64_t end_ns = due_ns < quiet_ns ? start_undisturbed(engine, task, due_ns, quiet_ns) : NEVER;
        if (end_ns == NEVER) {
            task_arm_at(engine, task, due_ns);
            return;
        }
        if (end_ns >= quiet_ns) {
            events_push(&engine->events, (struct event){end_ns, task});
            return;
        }
        engine->now_ns = end_ns;
    }
}

/* All that ends now is dealt with before any engine chooses what to do next. */
static void handle_instant(struct engine *engine)
{
    if (engine->copies.due_ns <= engine->now_ns) copies_advance(&engine->copies, engine->now_ns);
    do {
        take_notices(engine);
        while (!engine->notices.count && events_next_ns(&engine->events) <= engine->now_ns)
            handle_event(engine, events_pop(&engine->events));
        if (!engine->notices.count) sharing_dispatch(&engine->sharing, engine->now_ns);
    } while (engine->notices.count);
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
