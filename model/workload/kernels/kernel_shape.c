#include "model/workload/kernels/kernel_shape.h"

#include "model/base/array.h"
#include "model/base/limits.h"
#include "model/base/rounding.h"

static const double NEARLY_ALL = 0.9;
/* Even a kernel of no duration has blocks of some length, so that its waves can be counted. */
static const double LEAST_NS = 1e-6;
/* A kernel without a grid needs one part in this many of an SM's warps, registers and shared memory to be free. That is
 * the least that a block of a library's GEMM takes. */
enum { LEAST_ROOM_PARTS = 4 };

static int64_t divide_up(int64_t a, int64_t b)
{
    return (a + b - 1) / b;
}

static void set_footprint(struct kernel_shape *shape, const struct occupancy *occupancy)
{
    shape_set_warps(shape, occupancy->warps);
    shape->registers = occupancy->registers;
    shape->shared_bytes = occupancy->shared_bytes;
    shape->blocks_per_sm = (int16_t)occupancy->blocks_per_sm;
}

bool shape_refit_as_is(struct kernel_shape *shape, const struct device *device, const struct call_spec *spec)
{
    struct block_needs launch = spec_block_needs(spec);
    struct occupancy occupancy = occupancy_of(device, &launch);
    if (occupancy.blocks_per_sm) set_footprint(shape, &occupancy);
    return occupancy.blocks_per_sm > 0;
}

bool shape_refit(struct kernel_shape *shape, const struct device *device, const struct call_spec *spec,
                 struct error *error)
{
    if (shape->form != FORM_GRID) {
        shape->blocks = shape->form == FORM_FILLS ? shape_sm_count(shape, device) : 0;
        shape_set_warps(shape, MAX(warps_per_sm(device) / LEAST_ROOM_PARTS, 1));
        shape->registers = device->registers_per_sm / LEAST_ROOM_PARTS;
        shape->shared_bytes = device->shared_per_sm / LEAST_ROOM_PARTS;
        shape->blocks_per_sm = 1;
        return true;
    }
    struct block_needs launch = spec_block_needs(spec);
    struct occupancy occupancy = occupancy_of(device, &launch);
    /* Where the limits are only a relative's, a launch that ran is taken to have needed a whole SM. */
    if (occupancy.blocks_per_sm == 0 && device->from_relative && occupancy.limits[BY_THREADS] > 0)
        occupancy = (struct occupancy){.blocks_per_sm = 1,
                                       .warps = occupancy.warps,
                                       .registers = device->registers_per_sm,
                                       .shared_bytes = device->shared_per_sm};
    if (occupancy.blocks_per_sm == 0) return occupancy_refuse(device, &launch, error);
    set_footprint(shape, &occupancy);
    return true;
}

bool shape_launch(struct kernel_shape *shape, const struct device *device, const struct call_spec *spec,
                  struct error *error)
{
    shape->blocks = volume(spec->grid);
    return shape_refit(shape, device, spec, error);
}

double shape_block_demand(const struct kernel_shape *shape, const struct device *device,
                          const struct utilisation *utilisation)
{
    double resident = (double)shape_resident(shape, device), sm_count = shape_sm_count(shape, device);
    double whole_sm = 1 / ceil(resident / sm_count);
    /* A measured figure is an average over all SMs, and none of them can be more than fully busy. */
    if (!isnan(utilisation->sm)) return smaller(utilisation->sm * sm_count / resident, whole_sm);
    double warps = shape->form == FORM_GRID ? shape->warps : warps_per_sm(device);
    return larger(utilisation->warp_weight * warps / device->saturating_warps,
                  smaller(utilisation->least_sm * device->sm_count / resident, whole_sm));
}

void shape_set_demand(struct kernel_shape *shape, const struct device *device, struct utilisation utilisation)
{
    shape->compute = shape->memory = shape->cache = 0;
    shape->demand_origin = isnan(utilisation.sm) ? ORIGIN_ASSUMED : ORIGIN_MEASURED;
    shape->memory_known = utilisation.memory_known;
    if (shape->form == FORM_FLOATS) return;
    int64_t resident = shape_resident(shape, device);
    shape->compute = shape_block_demand(shape, device, &utilisation);
    shape->memory = utilisation.memory / (double)resident;
    shape->cache = (float)(utilisation.cache / (double)resident);
    /* The share of the bandwidth is that at its real speed. Blocks that slowed each other would not reach it. */
    if (utilisation.memory > 0 || shape->form == FORM_FILLS)
        shape->compute = smaller(shape->compute, 1 / (double)divide_up(resident, shape_sm_count(shape, device)));
}

static double kernel_lengths(const struct kernel_shape *shape, const struct device *device)
{
    if (shape->form == FORM_FLOATS) return 1;
    int sm_count = shape_sm_count(shape, device);
    return grid_lengths(shape->compute, MAX(shape->memory, shape->cache), shape->blocks,
                        shape->blocks_per_sm * sm_count, sm_count);
}

void shape_set_time(struct kernel_shape *shape, const struct device *device, int64_t alone_ns)
{
    int64_t overhead_ns = us_to_ns(device->kernel_overhead_us);
    shape->overhead_ns = shape_demands(shape) ? (int32_t)MIN(overhead_ns, alone_ns / 2) : 0;
    shape->block_ns = MAX((double)(alone_ns - shape->overhead_ns), LEAST_NS) / kernel_lengths(shape, device);
}

double shape_time_ns(const struct kernel_shape *shape, const struct device *device)
{
    return shape->overhead_ns + shape->block_ns * kernel_lengths(shape, device);
}

double shape_sm_lengths(struct kernel_shape shape, const struct device *device)
{
    shape.memory = shape.cache = 0;
    return kernel_lengths(&shape, device);
}

void shape_keep_bytes(struct kernel_shape *shape, const struct device *device, double share)
{
    if (shape->form != FORM_GRID) return;
    double blocks = (double)shape->blocks, tail = (double)(shape->blocks % shape_resident(shape, device));
    if (tail == 0) return;
    /* The demand that is needed if the SMs set the pace of the full waves, and if the memory does. */
    double by_sms = share * shape_sm_lengths(*shape, device) / blocks;
    double by_memory = share / (blocks - share * (blocks - tail));
    shape->memory = larger(shape->memory, smaller(larger(by_sms, by_memory), 1 / tail));
}

void shape_resize(struct kernel_shape *shape, double share)
{
    if (shape->form != FORM_GRID) {
        shape->block_ns *= share;
        return;
    }
    double exact = (double)shape->blocks * share;
    shape->blocks = llround(smaller(larger(exact, 1), (double)MAX_BLOCKS));
    shape->block_ns *= exact / (double)shape->blocks;
}

bool shape_fills_gpu(const struct kernel_shape *shape, const struct device *device)
{
    double resident = (double)shape_resident(shape, device);
    return shape_slot_share(shape, device) >= NEARLY_ALL ||
           resident * shape->compute >= NEARLY_ALL * shape_sm_count(shape, device) ||
           resident * MAX(shape->memory, shape->cache) >= NEARLY_ALL;
}
