#include "tests/support/block_oracle.h"

#include "model/engine/sm_array.h"

#include <check.h>
#include <stdlib.h>

struct block {
    size_t kernel;
    int sm;
    double left_ns, slowdown;
};

struct progress {
    enum { COMING, READY, STARTED, DRAINED, ENDED } state;
    int64_t unplaced, running;
    double block_ns;
};

struct oracle {
    const struct workload *workload;
    const struct device *device;
    struct outcome *outcomes;
    struct progress *kernels; /* by task */
    struct block *blocks;
    size_t block_count;
    int resident;
    double now_ns;
};

static const struct kernel_shape *shape_of(const struct oracle *oracle, size_t kernel)
{
    return &oracle->workload->shapes[oracle->workload->tasks[kernel].shape];
}

static int64_t oracle_now_ns(const struct oracle *oracle)
{
    return (int64_t)ceil(oracle->now_ns - TIE_NS);
}

static int room_on(const struct oracle *oracle, int sm, size_t kernel)
{
    const struct device *device = oracle->device;
    const struct kernel_shape *shape = shape_of(oracle, kernel);
    int warps = device->threads_per_sm / device->warp_size, registers = device->registers_per_sm;
    int shared = device->shared_per_sm, slots = device->blocks_per_sm, barriers = device->barriers_per_sm;
    int room = shape->blocks_per_sm;
    for (const struct block *block = oracle->blocks; block < oracle->blocks + oracle->block_count; block++) {
        if (block->sm != sm) continue;
        const struct kernel_shape *other = shape_of(oracle, block->kernel);
        if (other->form == FORM_FILLS) return 0;
        warps -= other->warps;
        registers -= other->registers;
        shared -= other->shared_bytes;
        slots--;
        barriers -= other->warps > 1;
        room -= block->kernel == kernel;
    }
    if (warps < 0 || registers < 0 || shared < 0 || slots < 0 || barriers < 0)
        ck_abort_msg("SM %d is over-committed", sm);
    room = MIN(MIN(room, slots), warps / shape->warps);
    if (shape->warps > 1) room = MIN(room, barriers);
    if (shape->registers) room = MIN(room, registers / shape->registers);
    return shape->shared_bytes ? MIN(room, shared / shape->shared_bytes) : room;
}

/* The highest priority, then the first to have become ready. SIZE_MAX for none. */
static size_t first_in_line(const struct oracle *oracle)
{
    const struct task *tasks = oracle->workload->tasks;
    size_t first = SIZE_MAX;
    for (size_t i = 0; i < oracle->workload->count; i++) {
        const struct progress *kernel = &oracle->kernels[i];
        bool may_start = kernel->state == READY && oracle->resident < oracle->device->resident_kernels;
        if (!may_start && !(kernel->state == STARTED && kernel->unplaced)) continue;
        if (first == SIZE_MAX || tasks[i].priority < tasks[first].priority ||
            (tasks[i].priority == tasks[first].priority &&
             oracle->outcomes[i].ready_ns < oracle->outcomes[first].ready_ns))
            first = i;
    }
    return first;
}

static bool place_one(struct oracle *oracle, size_t index)
{
    int best = 0, most_room = 0, all_room = 0;
    for (int sm = 0; sm < oracle->device->sm_count; sm++) {
        int room = room_on(oracle, sm, index);
        if (room > most_room) best = sm, most_room = room;
        all_room += room;
    }
    struct progress *kernel = &oracle->kernels[index];
    if (all_room < (kernel->state == READY ? shape_blocks_to_start(shape_of(oracle, index), oracle->device) : 1))
        return false;
    if (kernel->state == READY) {
        const struct kernel_shape *shape = shape_of(oracle, index);
        int waves = shape->form == FORM_FILLS && all_room < shape->blocks ? GRIDLESS_WAVES : 1;
        kernel->unplaced *= waves;
        kernel->block_ns = shape->block_ns / waves;
        kernel->state = STARTED;
        oracle->resident++;
        oracle->outcomes[index].start_ns = oracle_now_ns(oracle);
    }
    kernel->unplaced--;
    kernel->running++;
    oracle->blocks[oracle->block_count++] = (struct block){index, best, kernel->block_ns, 1};
    return true;
}

static void place_blocks(struct oracle *oracle)
{
    size_t kernel;
    while ((kernel = first_in_line(oracle)) != SIZE_MAX && place_one(oracle, kernel)) continue;

    for (struct block *block = oracle->blocks; block < oracle->blocks + oracle->block_count; block++) {
        double on_sm = 0, on_memory = 0, on_cache = 0;
        for (const struct block *other = oracle->blocks; other < oracle->blocks + oracle->block_count; other++) {
            if (other->sm == block->sm) on_sm += shape_of(oracle, other->kernel)->compute;
            on_memory += shape_of(oracle, other->kernel)->memory;
            on_cache += shape_of(oracle, other->kernel)->cache;
        }
        on_memory = MAX(on_memory, on_cache);
        block->slowdown = shape_demands(shape_of(oracle, block->kernel)) ? MAX(1, MAX(on_sm, on_memory)) : 1;
    }
}

static void run_until(struct oracle *oracle, double until_ns)
{
    for (size_t i = 0; i < oracle->block_count; i++)
        oracle->blocks[i].left_ns -= (until_ns - oracle->now_ns) / oracle->blocks[i].slowdown;
    oracle->now_ns = until_ns;
}

static void end_blocks(struct oracle *oracle)
{
    size_t kept = 0;
    for (size_t i = 0; i < oracle->block_count; i++) {
        struct block block = oracle->blocks[i];
        struct progress *kernel = &oracle->kernels[block.kernel];
        if (block.left_ns * block.slowdown > TIE_NS) {
            oracle->blocks[kept++] = block;
        } else if (--kernel->running == 0 && kernel->unplaced == 0) {
            kernel->state = DRAINED;
            oracle->outcomes[block.kernel].end_ns = oracle_now_ns(oracle) + shape_of(oracle, block.kernel)->overhead_ns;
        }
    }
    oracle->block_count = kept;
}

/* When a kernel next becomes ready or ends. */
static double kernel_due_ns(const struct oracle *oracle, size_t i)
{
    if (oracle->kernels[i].state == COMING) return (double)oracle->outcomes[i].ready_ns;
    return oracle->kernels[i].state == DRAINED ? (double)oracle->outcomes[i].end_ns : INFINITY;
}

static bool step(struct oracle *oracle)
{
    double block_ns = INFINITY, kernel_ns = INFINITY;
    for (size_t i = 0; i < oracle->block_count; i++)
        block_ns = MIN(block_ns, oracle->now_ns + oracle->blocks[i].left_ns * oracle->blocks[i].slowdown);
    for (size_t i = 0; i < oracle->workload->count; i++) kernel_ns = MIN(kernel_ns, kernel_due_ns(oracle, i));
    if (isinf(block_ns) && isinf(kernel_ns)) return false;

    bool blocks_first = block_ns <= kernel_ns + TIE_NS;
    run_until(oracle, blocks_first ? block_ns : kernel_ns);
    if (blocks_first) end_blocks(oracle);
    for (size_t i = 0; !blocks_first && i < oracle->workload->count; i++) {
        if (kernel_due_ns(oracle, i) > kernel_ns) continue;
        oracle->resident -= oracle->kernels[i].state == DRAINED;
        oracle->kernels[i].state = oracle->kernels[i].state == COMING ? READY : ENDED;
    }
    place_blocks(oracle);
    return true;
}

void run_block_by_block(const struct workload *workload, const struct device *device, struct outcome *outcomes)
{
    struct oracle oracle = {workload,
                            device,
                            outcomes,
                            array_new(workload->count, sizeof *oracle.kernels),
                            array_new((size_t)device->sm_count * (size_t)device->blocks_per_sm, sizeof *oracle.blocks),
                            0,
                            0,
                            0};
    for (size_t i = 0; i < workload->count; i++) {
        bool on_sms = workload->tasks[i].kind == CALL_KERNEL && shape_of(&oracle, i)->form != FORM_FLOATS;
        oracle.kernels[i] = (struct progress){on_sms ? COMING : ENDED, on_sms ? shape_of(&oracle, i)->blocks : 0, 0, 0};
        if (on_sms) outcomes[i].start_ns = outcomes[i].end_ns = NO_TIME;
    }
    while (step(&oracle)) continue;
    free(oracle.kernels);
    free(oracle.blocks);
}
