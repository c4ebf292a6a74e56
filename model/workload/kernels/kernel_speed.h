/* The kernel-speed rule, stated once for the engine, kernel shapes, recovery and the lower bound.
 *
 * A running block demands a share of its SM's throughput, and shares of the bandwidths of the GPU's L2 cache and of its
 * DRAM. A resource's load is the sum of the demands on it, and the memory's load is the larger of the last two. While
 * no load exceeds 1, blocks run at full speed; beyond that, all the blocks on an SM are slowed by the larger of that
 * SM's load and the memory's. A block that demands nothing is never slowed. */
#ifndef MODEL_WORKLOAD_KERNELS_KERNEL_SPEED_H
#define MODEL_WORKLOAD_KERNELS_KERNEL_SPEED_H

#include <assert.h>
#include <stdint.h>

/* How many times its unloaded length a block takes under these loads. */
static inline double block_slowdown(double sm_load, double memory_load)
{
    double load = sm_load > memory_load ? sm_load : memory_load;
    return load > 1 ? load : 1;
}

/* How many block lengths one wave takes on SMs that nothing else loads, if each block demands these shares of its SM
 * and of the memory. Where the blocks do not divide evenly, the SMs with one less end first, and those with one more
 * then have the memory to themselves. */
static inline double wave_lengths(double compute, double memory, int blocks, int sm_count)
{
    int fewer = blocks / sm_count, fuller_sms = blocks % sm_count, more = fewer + (fuller_sms > 0);
    double light = block_slowdown(fewer * compute, blocks * memory),
           heavy = block_slowdown(more * compute, blocks * memory);
    return light + (1 - light / heavy) * block_slowdown(more * compute, fuller_sms * more * memory);
}

/* The same for a whole grid, of which `slots` blocks run at once. */
static inline double grid_lengths(double compute, double memory, int64_t blocks, int slots, int sm_count)
{
    assert(slots > 0 && sm_count > 0);
    if (blocks < slots) return blocks ? wave_lengths(compute, memory, (int)blocks, sm_count) : 0;
    int64_t waves = blocks / slots;
    int tail = (int)(blocks % slots);
    return (double)waves * wave_lengths(compute, memory, slots, sm_count) +
           (tail ? wave_lengths(compute, memory, tail, sm_count) : 0);
}

#endif
