/* Sets a simulation up, and keeps the GPUs of a job in order of time. */
#include "model/engine/state.h"
#include "model/workload/program.h"

#include <assert.h>
#include <stdlib.h>

/* Walks backward, so that each list's head ends up as its first task. */
static void link_tasks(struct engine *engine)
{
    const struct workload *workload = engine->workload;
    for (size_t i = 0; i < workload->stream_count + workload->lane_count; i++)
        engine->waiters[i] = (struct waiter){.task = NO_INDEX, .previous = NO_INDEX};
    for (size_t i = 0; i < workload->lane_count; i++) engine->lanes[i].blocker = engine->lanes[i].freed_by = NO_INDEX;
    for (size_t i = 0; i < workload->queue_count * ENGINE_COUNT; i++) engine->fifo_heads[i] = NO_INDEX;

    for (uint32_t i = (uint32_t)workload->count; i-- > 0;) {
        const struct task *task = &workload->tasks[i];
        engine->outcomes[i] = (struct outcome){NO_TIME,  NO_TIME,  NO_TIME,   NO_TIME, NO_TIME, NO_INDEX,
                                               NO_INDEX, NO_INDEX, WAIT_HOST, false,   false};
        uint32_t *lane_head = &engine->waiters[workload->stream_count + task->lane].task;
        engine->links[i] = (struct links){.next_in_lane = *lane_head, .first_waiter = NO_INDEX};
        *lane_head = i;
        if (task->awaited) engine->meetings[task->meeting - 1].still_awaited++;
        if (!kind_is_gpu(task->kind)) continue;
        uint32_t *stream_head = &engine->waiters[task->stream].task;
        uint32_t *fifo_head = &engine->fifo_heads[task_fifo(workload, task, task_device(workload, task))];
        engine->links[i].next_in_stream = *stream_head;
        engine->links[i].next_in_fifo = *fifo_head;
        *stream_head = *fifo_head = i;
    }
}

static bool set_up_gpu(struct engine *gpu, size_t index, struct sm_usage *sm_usage)
{
    const struct workload *workload = gpu->workload;
    struct extent own = gpu_extent(workload, index);
    int64_t clock_ns = workload->programs[workload->gpus[index].first_program].source->clock_ns;
    for (size_t lane = own.first_lane; lane < own.end_lane; lane++)
        gpu->lanes[lane].clock_ns = gpu->lanes[lane].entered_ns = gpu->lanes[lane].paced_ns = clock_ns;
    gpu->device = &workload->gpus[index].device;
    gpu->usage += index;
    gpu->usage->first_ns = NEVER;
    gpu->serial_queues = device_is_amd(gpu->device);
    gpu->events.heap = array_new(own.end_stream - own.first_stream, sizeof *gpu->events.heap);
    copies_init(&gpu->copies, gpu->device, &gpu->notices);
    return sharing_init(&gpu->sharing, workload, gpu->device, own.first_stream, own.end_stream, sm_usage,
                        &gpu->notices) &&
           gpu->events.heap;
}

/* `shared` holds what all the GPUs have in common. */
static bool set_up(struct engine *shared, struct schedule *schedule, struct sm_usage *sm_usage)
{
    const struct workload *workload = shared->workload;
    size_t gpu_count = workload->gpu_count;
    shared->outcomes = schedule->outcomes = array_new_unset(workload->count, sizeof *shared->outcomes);
    shared->links = array_new_unset(workload->count, sizeof *shared->links);
    shared->waiters = array_new(workload->stream_count + workload->lane_count, sizeof *shared->waiters);
    shared->lanes = array_new(workload->lane_count, sizeof *shared->lanes);
    shared->fifo_heads = array_new(workload->queue_count * ENGINE_COUNT, sizeof *shared->fifo_heads);
    shared->kernels = array_new(workload->stream_count, sizeof *shared->kernels);
    shared->gpus = array_new(gpu_count, sizeof *shared->gpus);
    shared->meetings = array_new(workload->meeting_count, sizeof *shared->meetings);
    shared->usage = schedule->gpus = array_new(gpu_count, sizeof *schedule->gpus);
    if (!shared->outcomes || !shared->links || !shared->waiters || !shared->lanes || !shared->fifo_heads ||
        !shared->kernels || !shared->gpus || !shared->meetings || !shared->usage ||
        !due_times_init(shared->due, gpu_count))
        return false;

    schedule->gpu_count = gpu_count;
    while (shared->due->leaves < gpu_count) due_times_grow(shared->due);
    for (size_t i = 0; i < gpu_count; i++) {
        shared->gpus[i] = *shared;
        if (!set_up_gpu(&shared->gpus[i], i, sm_usage)) return false;
    }
    link_tasks(shared);
    return true;
}

static void tear_down(struct engine *shared)
{
    for (size_t i = 0; shared->gpus && i < shared->workload->gpu_count; i++) {
        struct engine *gpu = &shared->gpus[i];
        sharing_free(&gpu->sharing);
        copies_free(&gpu->copies);
        free(gpu->notices.items);
        free(gpu->events.heap);
    }
    due_times_free(shared->due);
    free(shared->meetings);
    free(shared->gpus);
    free(shared->kernels);
    free(shared->fifo_heads);
    free(shared->lanes);
    free(shared->waiters);
    free(shared->links);
}

/* The earliest GPU runs, and gets ahead of the others as far as none of them can reach it. */
static bool run(const struct engine *shared)
{
    const struct workload *workload = shared->workload;
    for (size_t lane = 0; lane < workload->lane_count; lane++) {
        uint32_t first = shared->waiters[workload->stream_count + lane].task;
        if (first != NO_INDEX) host_run(&shared->gpus[task_gpu(workload, &workload->tasks[first])], lane);
    }
    for (size_t i = 0; i < workload->gpu_count; i++) gpu_reschedule(&shared->gpus[i]);
    while (!isinf(due_times_first(shared->due))) {
        size_t first = due_times_first_leaf(shared->due);
        struct engine *gpu = &shared->gpus[first];
        int64_t own_ns = gpu_next_ns(gpu);
        due_times_set(shared->due, first, INFINITY);
        while (!gpu->notices.out_of_memory && gpu_step(gpu, MAX(gpu_reachable_ns(gpu), own_ns))) continue;
        if (gpu->notices.out_of_memory) return false;
        gpu_reschedule(gpu);
    }
    return !shared->gpus->notices.out_of_memory;
}

static bool all_done(const struct engine *shared)
{
    for (size_t i = 0; i < shared->workload->stream_count + shared->workload->lane_count; i++)
        if (shared->waiters[i].task != NO_INDEX) return false;
    return true;
}

/* Whatever was taken has been given back. */
static void finish_gpu(const struct engine *gpu, struct schedule *schedule)
{
    assert(gpu->events.count == 0 && gpu->meter.in_all == 0);
    gpu->usage->duplex_ns = gpu->copies.duplex_ns;
    schedule->copies_tied |= gpu->copies.tied;

    for (size_t i = 0; i < gpu->sharing.count; i++) {
        const struct block_scheduler *scheduler = &gpu->sharing.users[i].scheduler;
        assert(scheduler->sms.running == 0 && scheduler->resident == 0 && scheduler->line_length == 0);
        schedule->exact_until_ns = MIN(schedule->exact_until_ns, scheduler->sms.exact_until_ns);
    }
}

bool simulate_uncut(const struct workload *workload, struct schedule *schedule, struct sm_usage *sm_usage,
                    struct error *error)
{
    *schedule = (struct schedule){.exact_until_ns = NEVER};
    struct due_times due = {0};
    struct engine shared = {.workload = workload, .due = &due, .now_ns = NO_TIME};
    bool ok = (set_up(&shared, schedule, sm_usage) && run(&shared)) || fail_memory(error);
    /* Within one program edges point backward, so only ranks can be left waiting. */
    assert(!ok || workload->gpu_count > 1 || all_done(&shared));
    ok = ok && (all_done(&shared) || meeting_refuse_stall(&shared, error));
    for (size_t i = 0; ok && i < workload->gpu_count; i++) finish_gpu(&shared.gpus[i], schedule);
    if (ok) schedule_add_up(schedule);
    tear_down(&shared);
    if (!ok) schedule_free(schedule);
    return ok;
}
