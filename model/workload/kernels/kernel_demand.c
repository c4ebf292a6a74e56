#include "model/workload/kernels/kernel_demand.h"

#include "model/base/array.h"
#include "model/base/rounding.h"
#include "model/trace/names/kernel_classes.h"
#include "model/workload/assumptions.h"

struct rated_device rate_device(const struct device *device)
{
    struct rated_device gpu = {device, sm_peaks_of(device), device->memory_gbps,
                               .sm_gbps = device->clock_mhz / 1e3 * assumed(ASSUMED_SM_BYTES_PER_CYCLE)};
    for (enum data_type type = 0; type < DATA_TYPE_COUNT; type++) {
        /* A GeForce's 8-bit types are not held to half rate, and so draw as much power as on other GPUs. */
        bool full_rate = gpu.peaks.matrix_gflops[type] > 2 * gpu.peaks.matrix_gflops[TYPE_FP16];
        gpu.sustained[type] = !type_is_tensor(gpu.peaks.runs_as[type]) || full_rate
                                  ? assumed(ASSUMED_ARITHMETIC_REACHED)
                                  : device->tensor_sustained;
    }
    return gpu;
}

/* 16-bit attention over a KV cache is a streaming kernel that uses the tensor cores. AMD's packed FP32 instructions
 * reach the rate of its FP32 matrix instructions. */
double peak_gflops(const struct rated_device *gpu, enum kernel_class class, enum data_type type)
{
    bool on_matrix_units = class == CLASS_MATRIX || (class == CLASS_STREAMING && type_is_tensor(type));
    double of_sm = on_matrix_units     ? gpu->peaks.matrix_gflops[type]
                   : type == TYPE_FP64 ? gpu->peaks.fp64_gflops
                                       : gpu->peaks.matrix_gflops[TYPE_FP32];
    return of_sm * gpu->device->sm_count;
}

enum data_type counted_type(struct kernel_work work, const struct rated_device *gpu, int64_t alone_ns)
{
    if (work.type != TYPE_UNKNOWN) return work.type;
    if (work.class != CLASS_MATRIX) return TYPE_FP32;
    bool outruns_fp32 = work.flops > peak_gflops(gpu, work.class, TYPE_FP32) * (double)alone_ns;
    return outruns_fp32 || work.evidence == EVIDENCE_METRICS ? TYPE_FP16 : TYPE_FP32;
}

struct product_counts product_counts_of(const struct kernel_work *work, enum data_type type)
{
    if (!work->mnk[0] && !work->in_decode) return (struct product_counts){0, 0};
    double m = work->mnk[0] ? work->mnk[0] : assumed(ASSUMED_DECODE_TOKENS);
    double n = work->mnk[1] ? work->mnk[1] : assumed(ASSUMED_WEIGHT_SIDE);
    double k = work->mnk[2] ? work->mnk[2] : assumed(ASSUMED_WEIGHT_SIDE);
    return (struct product_counts){2 * m * n * k, product_bytes(m, n, k, type)};
}

/* The share of the memory bandwidth that a kernel is taken to use, if it fills the GPU and nothing counts its bytes. */
static enum assumption_id assumed_share(const struct kernel_demand *demand)
{
    if (demand->class == CLASS_MATRIX)
        return type_is_tensor(demand->type) ? ASSUMED_TENSOR_MEMORY_SHARE : ASSUMED_MATRIX_MEMORY_SHARE;
    return demand->class == CLASS_STREAMING ? ASSUMED_STREAMING_MEMORY_SHARE : ASSUMED_UNKNOWN_MEMORY_SHARE;
}

/* How much of that share its grid can reach. A streaming kernel needs only enough warps to keep the memory busy, and
 * any other is taken to use the memory in proportion to its SMs. */
static double reach_of(const struct kernel_shape *shape, const struct rated_device *gpu, enum kernel_class class)
{
    if (!shape) return 1;
    const struct device *device = gpu->device;
    double sms = shape_sms(shape, device), of_sms = sms / device->sm_count;
    if (class != CLASS_STREAMING) return of_sms;
    double busy_sms =
        shape->form == FORM_GRID
            ? smaller(sms, (double)shape_resident(shape, device) * shape->warps / device->saturating_warps)
            : sms;
    return smaller(larger(busy_sms * gpu->sm_gbps / gpu->memory_gbps, busy_sms / device->sm_count), 1);
}

static void assume_memory(struct kernel_demand *demand, enum assumption_id id, double known, double scale)
{
    demand->memory_assumption = id;
    demand->memory = known + assumed(id) * scale;
    demand->least_memory = larger(known + assumed_at(id, ESTIMATE_FAST) * scale, 0);
    demand->most_memory = larger(smaller(known + assumed_at(id, ESTIMATE_SLOW) * scale, 1), demand->memory);
}

/* M alone gives a product's FLOPs for each byte, and so which of the two bounds it. */
static void assume_product(struct kernel_demand *demand, struct product_counts counts, const struct rated_device *gpu)
{
    double arithmetic_ns = counts.flops / peak_gflops(gpu, demand->class, demand->type);
    double memory_ns = counts.bytes / gpu->memory_gbps;
    double best_ns = larger(arithmetic_ns / gpu->sustained[demand->type], memory_ns / assumed(ASSUMED_MEMORY_REACHED));
    assume_memory(demand, ASSUMED_PRODUCT_EFFICIENCY, 0, memory_ns / best_ns);
    demand->arithmetic = assumed(ASSUMED_PRODUCT_EFFICIENCY) * arithmetic_ns / best_ns;
}

static double share_of_percent(float percent)
{
    return isnan(percent) ? NAN : smaller(larger(percent / 100.0, 0), 1);
}

/* Nsight Compute's figure for the SM is that of its busiest pipe. Its figure for the memory is that of the busiest
 * level, which is the SM's own L1 cache and shared memory where it exceeds those of both the L2 cache and the DRAM. */
static double busiest_in_sm(const struct call_spec *spec)
{
    const float rounding = 1;
    bool in_l1 = spec->memory_percent > spec->l2_percent + rounding &&
                 spec->memory_percent > spec->dram_percent + rounding && spec->memory_percent > spec->sm_percent;
    return share_of_percent(in_l1 ? spec->memory_percent : spec->sm_percent);
}

struct kernel_demand kernel_demand_of(const struct call_spec *spec, const struct rated_device *gpu, int64_t alone_ns,
                                      const struct kernel_shape *shape)
{
    struct kernel_work work = work_with_metrics(spec->work, spec->sm_percent, spec->dram_percent);
    struct kernel_demand demand = {
        .class = work.class, .type = counted_type(work, gpu, alone_ns), .type_assumed = work.type == TYPE_UNKNOWN};
    /* Collectives mostly wait for their peers: they hold their slots and use no throughput. */
    if (work.class == CLASS_COLLECTIVE) {
        demand.memory_origin = ORIGIN_MEASURED;
        return demand;
    }
    double ns = (double)MAX(alone_ns, 1);
    if (work.flops > 0) demand.arithmetic = work.flops / (peak_gflops(gpu, demand.class, demand.type) * ns);
    demand.sm = busiest_in_sm(spec);
    if (!isnan(spec->l2_percent)) demand.cache = share_of_percent(spec->l2_percent);

    struct product_counts product = product_counts_of(&work, demand.type);
    if (!isnan(spec->dram_percent)) {
        demand.memory_origin = ORIGIN_MEASURED;
        assume_memory(&demand, ASSUMED_KNOWN_MEMORY_SHARE, share_of_percent(spec->dram_percent), 1);
    } else if (work.moved_bytes > 0 || work.mnk[1]) {
        demand.memory_origin = ORIGIN_INFERRED;
        double bytes = work.moved_bytes > 0 ? work.moved_bytes : product.bytes;
        assume_memory(&demand, ASSUMED_KNOWN_MEMORY_SHARE, bytes / (gpu->memory_gbps * ns), 1);
    } else if (demand.class == CLASS_MATRIX && product.flops > 0 && work.flops == 0) {
        assume_product(&demand, product, gpu);
    } else {
        assume_memory(&demand, assumed_share(&demand), 0, reach_of(shape, gpu, demand.class));
    }
    return demand;
}

/* How many usual warps one of its own counts as towards saturating an SM. */
static double warp_weight(const struct kernel_demand *demand, const struct call_spec *spec,
                          const struct rated_device *gpu)
{
    const double usual_registers = 32, few_fp64_units = 1 / 32.0, warps_for_few_units = 4;
    bool reads_weights = demand->class == CLASS_MATRIX && demand->arithmetic > 0 &&
                         demand->arithmetic / gpu->sustained[demand->type] < demand->memory / 2;
    if (demand->class == CLASS_STREAMING || reads_weights) return assumed(ASSUMED_STREAMING_WARP);
    /* A matrix kernel hides latency with a tile of registers, where others do so with more warps. */
    if (demand->class == CLASS_MATRIX)
        return spec->registers ? larger((spec->registers + spec->accum_registers) / usual_registers, 1)
                               : assumed(ASSUMED_MATRIX_WARP);
    /* Where an SM has only two FP64 units, a warp on each of its schedulers keeps them busy. */
    bool on_few_units = demand->type == TYPE_FP64 && gpu->device->fp64_ratio <= few_fp64_units;
    return on_few_units ? larger(gpu->device->saturating_warps / warps_for_few_units, 1) : 1;
}

struct utilisation utilisation_of(const struct kernel_demand *demand, const struct call_spec *spec,
                                  const struct rated_device *gpu)
{
    bool guessed_blindly = demand->memory_origin == ORIGIN_ASSUMED && demand->class == CLASS_UNKNOWN;
    double reached = assumed(ASSUMED_MEMORY_REACHED);
    return (struct utilisation){.sm = demand->sm,
                                .memory = guessed_blindly ? 0 : smaller(demand->memory / reached, 1),
                                .cache = smaller(demand->cache / reached, 1),
                                .memory_known = demand->memory_origin != ORIGIN_ASSUMED,
                                .warp_weight = warp_weight(demand, spec, gpu),
                                .least_sm = smaller(demand->arithmetic / gpu->sustained[demand->type], 1)};
}
