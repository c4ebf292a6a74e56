/* A task's way from being issued to being ready: its stream's order, its edges, and its hardware queue. */
#include "model/engine/state.h"

#include <assert.h>

int64_t stream_due_ns(struct engine *engine, uint32_t stream)
{
    const struct waiter *waiter = &engine->waiters[stream];
    uint32_t index = waiter->task;
    if (index == NO_INDEX || engine->outcomes[index].issue_ns == NO_TIME) return NEVER;
    const struct task *task = &engine->workload->tasks[index];
    bool has_edges = task->first_edge < task_edges_end(engine->workload, index);
    if (has_edges && !edges_met(engine, stream)) return NEVER;

    struct outcome *outcome = &engine->outcomes[index];
    int64_t due_ns = outcome->issue_ns + task->submit_ns;
    if (waiter->previous != NO_INDEX && engine->outcomes[waiter->previous].end_ns > due_ns) {
        due_ns = engine->outcomes[waiter->previous].end_ns;
        outcome_blame(outcome, waiter->previous, WAIT_STREAM);
    }
    if (has_edges) due_ns = latest_edge_ns(engine, index, due_ns);
    /* A copy's launch gap is not added here but passes on its copy engine. The engine therefore sees a stream's next
     * copy as ready the moment that the previous one ends, and stays with that stream. */
    return due_ns + task->latency_ns + (task->kind == CALL_KERNEL ? task->gap_ns : 0);
}

void task_arm_at(struct engine *engine, uint32_t task, int64_t due_ns)
{
    if (due_ns <= engine->now_ns)
        task_arm(engine, task);
    else if (due_ns != NEVER)
        events_push(&engine->events, (struct event){due_ns, task});
}

void stream_try(struct engine *engine, uint32_t stream)
{
    task_arm_at(engine, engine->waiters[stream].task, stream_due_ns(engine, stream));
}

static void offer(struct engine *engine, uint32_t index)
{
    const struct task *task = &engine->workload->tasks[index];
    struct outcome *outcome = &engine->outcomes[index];
    int64_t armed_ns = outcome->ready_ns;
    outcome->ready_ns = engine->now_ns;
    if (task->kind != CALL_KERNEL) {
        copies_offer(&engine->copies, task, index, MAX(armed_ns + task->gap_ns, engine->now_ns));
        return;
    }
    const struct kernel_shape *shape = &engine->workload->shapes[task->shape];
    bool held = task->waits_for_peers;
    if (shape->form != FORM_FLOATS) {
        struct kernel *kernel = &engine->kernels[task->stream];
        *kernel = (struct kernel){.shape = shape,
                                  .task = index,
                                  .priority = task->priority,
                                  .ready_ns = engine->now_ns,
                                  .block_ns = held ? INFINITY : shape->block_ns,
                                  .unplaced = shape->blocks};
        scheduler_offer(sharing_scheduler(&engine->sharing, task->stream), kernel);
        return;
    }
    notices_add(&engine->notices, (struct notice){.kind = NOTICE_STARTED, .task = index, .blocker = NO_INDEX});
    notices_add(&engine->notices, (struct notice){.kind = NOTICE_PLACED, .task = index});
    if (!held) events_push(&engine->events, (struct event){engine->now_ns + task->work_ns, index});
}

void task_arm(struct engine *engine, uint32_t task)
{
    if (waits_for_link(engine, &engine->workload->tasks[task])) {
        engine->waiters[engine->workload->tasks[task].stream].fetched = true;
        events_push(&engine->events, (struct event){engine->now_ns + us_to_ns(engine->device->busy_link_us), task});
        return;
    }
    engine->outcomes[task].ready_ns = engine->now_ns;
    size_t fifo = task_fifo(engine->workload, &engine->workload->tasks[task], engine->device);
    if (engine->fifo_heads[fifo] == task) offer(engine, task);
}

/* An NVIDIA kernel frees its queue once it is fully dispatched. An AMD kernel, and any copy, keeps it to the end. */
void fifo_release(struct engine *engine, uint32_t task)
{
    uint32_t next = engine->links[task].next_in_fifo;
    uint32_t *head = &engine->fifo_heads[task_fifo(engine->workload, &engine->workload->tasks[task], engine->device)];
    assert(*head == task); /* tasks leave a hardware queue in the order issued */
    *head = next;
    if (next == NO_INDEX || engine->outcomes[next].ready_ns == NO_TIME) return;
    if (engine->outcomes[next].ready_ns < engine->now_ns) outcome_blame(&engine->outcomes[next], task, WAIT_QUEUE);
    offer(engine, next);
}
