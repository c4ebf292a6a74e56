/* A kernel as the block scheduler sees it: so many equal blocks, each with a footprint, a demand and a length. */
#ifndef MODEL_WORKLOAD_KERNELS_KERNEL_SHAPE_H
#define MODEL_WORKLOAD_KERNELS_KERNEL_SHAPE_H

#include "model/base/origin.h"
#include "model/device/occupancy.h"
#include "model/workload/call_spec.h"
#include "model/workload/kernels/kernel_speed.h"

enum kernel_form {
    FORM_GRID,  /* as launched */
    FORM_FILLS, /* no grid is known, so on each SM one block takes all the room that is free */
    FORM_FLOATS /* no grid is known, and it was seen to overlap others, so it holds nothing */
};

enum { WARP_BITS = 17 }; /* enough for the most threads that an SM can have */

struct kernel_shape {
    int64_t blocks;
    double block_ns;     /* a block's length while nothing slows it */
    double compute;      /* the share of its SM's throughput that a block demands */
    double memory;       /* the share of the GPU's memory bandwidth */
    float cache;         /* and of its L2 cache's */
    int32_t overhead_ns; /* the part of the duration in which the kernel holds no SM */
    int32_t registers, shared_bytes;
    int16_t blocks_per_sm;
    int16_t sm_limit; /* the SMs of its green context; 0 for none */
    uint8_t form;     /* enum kernel_form */
    unsigned warps : WARP_BITS;
    bool collective : 1;
    bool cooperative : 1;       /* it starts only when all its blocks fit at once */
    unsigned demand_origin : 2; /* enum origin, of `compute` */
    bool memory_known : 1;      /* `memory` was measured or counted */
};

static inline void shape_set_warps(struct kernel_shape *shape, int warps)
{
    shape->warps = (unsigned)warps & ((1U << WARP_BITS) - 1);
}

/* The SMs that it may use. */
static inline int shape_sm_count(const struct kernel_shape *shape, const struct device *device)
{
    return shape->sm_limit && shape->sm_limit < device->sm_count ? shape->sm_limit : device->sm_count;
}

/* The blocks that run at once when it is alone. */
static inline int64_t shape_resident(const struct kernel_shape *shape, const struct device *device)
{
    int64_t slots = (int64_t)shape->blocks_per_sm * shape_sm_count(shape, device);
    return shape->blocks < slots ? shape->blocks : slots;
}

/* How busy a kernel keeps the GPU when alone, as shares from 0 to 1 of what kernels can reach. */
struct utilisation {
    double sm, memory, cache;
    bool memory_known;
    /* Where `sm` is NAN, each warp counts this many times as much as a usual one, and together they keep the GPU's SMs
     * at least this busy. */
    double warp_weight, least_sm;
};

/* Sets the blocks and their footprint. Fails when a block fits no SM. */
bool shape_launch(struct kernel_shape *shape, const struct device *device, const struct call_spec *spec,
                  struct error *error);

/* Sets the demand, for the blocks that the shape has. */
void shape_set_demand(struct kernel_shape *shape, const struct device *device, struct utilisation utilisation);

/* The share of an SM that a block would use if it had the SM to itself. */
double shape_block_demand(const struct kernel_shape *shape, const struct device *device,
                          const struct utilisation *utilisation);

/* A small last wave moves few bytes. This raises the demand of the full waves until the whole kernel has this share of
 * the memory bandwidth. */
void shape_keep_bytes(struct kernel_shape *shape, const struct device *device, double share);

/* Changes the footprint to that on another device, and nothing else. */
bool shape_refit(struct kernel_shape *shape, const struct device *device, const struct call_spec *spec,
                 struct error *error);

/* The same for a kernel with a grid, if its block fits within the device's limits. Otherwise false, with no change. */
bool shape_refit_as_is(struct kernel_shape *shape, const struct device *device, const struct call_spec *spec);

/* Gives the blocks the length that makes the kernel, alone, take this long. */
void shape_set_time(struct kernel_shape *shape, const struct device *device, int64_t alone_ns);
double shape_time_ns(const struct kernel_shape *shape, const struct device *device);

/* How many block lengths it takes alone, were memory no limit. */
double shape_sm_lengths(struct kernel_shape shape, const struct device *device);

/* The SMs that its blocks reach when it is alone. */
static inline double shape_sms(const struct kernel_shape *shape, const struct device *device)
{
    int sm_count = shape_sm_count(shape, device);
    return shape->form == FORM_GRID && shape->blocks < sm_count ? (double)shape->blocks : sm_count;
}

/* Makes it this share of the work: fewer blocks of the same length, as long as there is one. */
void shape_resize(struct kernel_shape *shape, double share);

static inline bool shape_demands(const struct kernel_shape *shape)
{
    return shape->compute > 0 || shape->memory > 0 || shape->cache > 0;
}

/* The share of the GPU's block slots that it takes when alone, up to 1. */
static inline double shape_slot_share(const struct kernel_shape *shape, const struct device *device)
{
    double slots = (double)shape->blocks_per_sm * shape_sm_count(shape, device);
    return (double)shape->blocks < slots ? (double)shape->blocks / slots : 1;
}

/* A cooperative grid that does not fit the GPU could not be launched, so the program would have made it smaller. It
 * then waits for the whole GPU. */
static inline int64_t shape_blocks_to_start(const struct kernel_shape *shape, const struct device *device)
{
    return shape->cooperative ? shape_resident(shape, device) : 1;
}

/* Whether, alone, it leaves other kernels next to no room or no throughput. */
bool shape_fills_gpu(const struct kernel_shape *shape, const struct device *device);

#endif
