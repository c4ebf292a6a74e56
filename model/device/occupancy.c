#include "model/device/occupancy.h"

#include "model/base/array.h"

#include <inttypes.h>
#include <limits.h>

/* Units are nearly always powers of two, which need no division. */
static int64_t round_up(int64_t value, int64_t unit)
{
    return unit & (unit - 1) ? (value + unit - 1) / unit * unit : (value + unit - 1) & -unit;
}

/* On gfx908 the accumulation registers have a file of their own, of the same size. */
static int registers_per_thread(const struct device *device, const struct block_needs *launch)
{
    if (device->unified_registers) return launch->registers + launch->accum_registers;
    return MAX(launch->registers, launch->accum_registers);
}

static int limit_by_registers(const struct device *device, const struct block_needs *launch,
                              struct occupancy *occupancy)
{
    int64_t per_thread = registers_per_thread(device, launch);
    if (per_thread == 0) return INT_MAX;
    if (per_thread > device->registers_per_thread) return 0;

    int64_t per_warp = per_thread * device->warp_size;
    if (!device->block_registers) per_warp = round_up(per_warp, device->register_unit);
    int64_t checked = round_up(per_warp * round_up(occupancy->warps, device->launch_partitions), device->register_unit);
    if (checked > device->registers_per_block) return 0;

    occupancy->registers = (int)(device->block_registers ? checked : per_warp * occupancy->warps);
    if (device->block_registers) return device->registers_per_sm / occupancy->registers;
    int64_t warps_per_partition = device->registers_per_sm / device->register_partitions / per_warp;
    return (int)(warps_per_partition * device->register_partitions / occupancy->warps);
}

static int limit_by_shared(const struct device *device, const struct block_needs *launch, struct occupancy *occupancy)
{
    if (launch->shared_bytes > device->shared_per_block) return 0;
    occupancy->shared_bytes = (int)round_up(launch->shared_bytes + device->shared_reserve, device->shared_unit);
    return occupancy->shared_bytes ? device->shared_per_sm / occupancy->shared_bytes : INT_MAX;
}

/* With 800 SGPRs this gives the steps of LLVM's getOccupancyWithNumSGPRs: 80, 88 and 100 registers, then 7 waves. */
static int limit_by_scalars(const struct device *device, const struct block_needs *launch, int warps)
{
    enum { MOST_ALLOCATED = 112 };
    if (!device->scalar_registers || !launch->scalar_registers) return INT_MAX;
    int per_partition = device->scalar_registers / MIN(launch->scalar_registers, MOST_ALLOCATED);
    return per_partition * device->register_partitions / warps;
}

struct occupancy occupancy_of(const struct device *device, const struct block_needs *launch)
{
    struct occupancy occupancy = {.limited_by = BY_THREADS};
    int64_t threads = MIN(MAX(launch->threads, 1), (int64_t)device->threads_per_block + 1);
    occupancy.warps = (int)(round_up(threads, device->warp_size) / device->warp_size);

    int *limits = occupancy.limits;
    limits[BY_THREADS] =
        threads > device->threads_per_block ? 0 : device->threads_per_sm / device->warp_size / occupancy.warps;
    limits[BY_REGISTERS] = limit_by_registers(device, launch, &occupancy);
    limits[BY_SHARED] = limit_by_shared(device, launch, &occupancy);
    limits[BY_BLOCKS] =
        occupancy.warps > 1 ? MIN(device->blocks_per_sm, device->barriers_per_sm) : device->blocks_per_sm;
    limits[BY_SCALAR_REGISTERS] = limit_by_scalars(device, launch, occupancy.warps);

    for (enum resource resource = 0; resource < RESOURCE_COUNT; resource++)
        if (limits[resource] < limits[occupancy.limited_by]) occupancy.limited_by = resource;
    occupancy.blocks_per_sm = limits[occupancy.limited_by];
    return occupancy;
}

const char *resource_name(enum resource resource)
{
    static const char *const NAMES[] = {"threads", "registers", "shared_memory", "blocks", "scalar_registers"};
    return NAMES[resource];
}

bool occupancy_refuse(const struct device *device, const struct block_needs *launch, struct error *error)
{
    switch (occupancy_of(device, launch).limited_by) {
    case BY_THREADS:
        return fail(error, "a block of %" PRId64 " threads fits no SM of %s, which allows %d threads a block",
                    launch->threads, device->id, MIN(device->threads_per_block, device->threads_per_sm));
    case BY_SHARED:
        return fail(error, "a block with %" PRId64 " bytes of shared memory fits no SM of %s, which allows %d",
                    launch->shared_bytes, device->id,
                    MAX(0, MIN(device->shared_per_block, device->shared_per_sm - device->shared_reserve)));
    case BY_REGISTERS:
        return fail(error,
                    "a block of %" PRId64 " threads with %d registers each fits no SM of %s, which allows %d "
                    "registers a thread and %d a block",
                    launch->threads, registers_per_thread(device, launch), device->id, device->registers_per_thread,
                    MIN(device->registers_per_block, device->registers_per_sm));
    default:
        return fail(error, "a block with %d scalar registers a wave fits no SM of %s", launch->scalar_registers,
                    device->id);
    }
}
