/* A kernel's time is
 *
 *     overhead + latency + k x sqrt(memory^2 + sms^2)
 *
 * `memory` is the time that its bytes need in the DRAM, in the L2 cache or on their way into the SMs. `sms` is the time
 * that the SMs need for its arithmetic and other work. The two overlap, though not fully: powers from 1.6 to 4 fitted
 * measurements about as well as the square. `latency` is the time in which it starts up and drains, and k is how far it
 * then still is from its bounds.
 *
 * split_time() finds these parts in the time before the change, and time_after() scales each by what bounds it. */
#include "model/workload/kernels/kernel_time.h"

#include "model/base/array.h"
#include "model/base/rounding.h"

/* FP16 sums on a GeForce, and sparse weights, each double a tensor peak. A count further beyond a known peak than this
 * overstates the work. */
static const double MOST_OUTRUN = 2.2;
/* Of a kernel whose work changes, as a share of its time. */
static const double MOST_OVERHEAD = 0.75;

/* The times that would each bound a kernel alone. */
struct bounds {
    double dram_ns, cache_ns, transfer_ns, arithmetic_ns;
    double handling_ns; /* what else the SMs do for each byte, in a kernel that is known to do little arithmetic */
};

/* All that is asked about one kernel. */
struct timed_kernel {
    const struct device_move *move;
    const struct kernel_demand *demand;
    double alone_ns;
    struct grid_spread spread;
    double flops, bytes;     /* after the change, as multiples of those before */
    enum data_type new_type; /* TYPE_UNKNOWN where it stays */
    bool other_work;
    double efficiency; /* as in struct work_change */
    /* These hold for every guess. */
    double from_overhead_ns, to_overhead_ns;
    double by_clock;        /* how many times as long a cycle takes */
    struct bounds slowness; /* the same for each bound, before what the guess adds */
};

/* One reading of what is not known of a kernel. */
struct guess {
    double memory;         /* its share of the bandwidth */
    double fp64_per_cycle; /* where only its name says that it does FP64 */
    double sm_slowness;    /* as in struct grid_spread */
    double sm_gbps_factor; /* on what an SM can move */
    double latency_ns;     /* at most */
    bool rest_is_sm_work;  /* the time that its counts do not explain; if not, it is inefficiency, k */
    enum data_type type;
};

struct parts {
    struct bounds bounds;
    double latency_ns, inefficiency;
};

/* The bytes pass through all three, and the narrowest sets their pace. */
static double memory_ns(struct bounds bounds)
{
    return MAX(MAX(bounds.dram_ns, bounds.cache_ns), bounds.transfer_ns);
}

static double square(double x)
{
    return x * x;
}

/* On one GPU, a library's kernels for other sizes pass more sharply from one bound to the other than a kernel does
 * between GPUs. So where the work changes, the two add as fourth powers. */
static double raised(const struct timed_kernel *kernel, double ns)
{
    return kernel->other_work ? square(square(ns)) : square(ns);
}

static double root(const struct timed_kernel *kernel, double sum)
{
    return kernel->other_work ? sqrt(sqrt(sum)) : sqrt(sum);
}

static double overlapped_ns(const struct timed_kernel *kernel, struct bounds bounds)
{
    return root(kernel,
                raised(kernel, memory_ns(bounds)) + raised(kernel, MAX(bounds.arithmetic_ns, bounds.handling_ns)));
}

/* A library's kernel is bound by what its class says. Any other does work on the SMs that no count shows. */
static bool is_explained(const struct kernel_demand *demand)
{
    return demand->class == CLASS_STREAMING || (demand->class == CLASS_MATRIX && demand->arithmetic > 0);
}

static struct parts split_time(const struct timed_kernel *kernel, struct guess guess, double body_ns)
{
    const struct rated_device *gpu = &kernel->move->from;
    const struct kernel_demand *demand = kernel->demand;
    double reached = assumed(ASSUMED_MEMORY_REACHED);
    double bytes_ns = smaller(guess.memory, 1) * kernel->alone_ns; /* at the peak */
    double on_its_sms = gpu->device->sm_count / kernel->spread.from_sms;
    double arithmetic = larger(demand->arithmetic / gpu->sustained[guess.type], isnan(demand->sm) ? 0 : demand->sm);
    struct bounds bounds = {
        .dram_ns = bytes_ns / reached,
        .cache_ns = larger(demand->cache * kernel->alone_ns, assumed(ASSUMED_CACHE_SHARE) * bytes_ns),
        .transfer_ns = bytes_ns * gpu->memory_gbps / (guess.sm_gbps_factor * gpu->sm_gbps * kernel->spread.from_sms),
        .arithmetic_ns = arithmetic * on_its_sms * kernel->alone_ns};
    /* No bound can be longer than the kernel was. */
    double *each[] = {&bounds.dram_ns, &bounds.cache_ns, &bounds.transfer_ns, &bounds.arithmetic_ns};
    for (size_t i = 0; i < COUNT_OF(each); i++) *each[i] = MIN(*each[i], body_ns);

    struct parts parts = {.latency_ns = smaller(larger(body_ns - overlapped_ns(kernel, bounds), 0), guess.latency_ns)};
    double rest_ns = body_ns - parts.latency_ns;
    bool moves_bytes =
        demand->class == CLASS_STREAMING || (is_explained(demand) && memory_ns(bounds) > bounds.arithmetic_ns);
    if (guess.rest_is_sm_work || overlapped_ns(kernel, bounds) == 0) {
        double on_sms_ns = root(kernel, larger(raised(kernel, rest_ns) - raised(kernel, memory_ns(bounds)), 0));
        if (moves_bytes)
            bounds.handling_ns = larger(bounds.handling_ns, on_sms_ns);
        else
            bounds.arithmetic_ns = larger(bounds.arithmetic_ns, on_sms_ns);
    }
    parts.bounds = bounds;
    parts.inefficiency = rest_ns > 0 ? rest_ns / overlapped_ns(kernel, bounds) : 1;
    return parts;
}

static enum data_type type_after(const struct timed_kernel *kernel, enum data_type before)
{
    return kernel->new_type != TYPE_UNKNOWN ? kernel->new_type : before;
}

/* How many times as long one SM takes for the same arithmetic, at the peak for its type. */
static double peak_slowness(const struct timed_kernel *kernel, enum data_type type)
{
    const struct rated_device *from = &kernel->move->from, *to = &kernel->move->to;
    enum kernel_class class = kernel->demand->class;
    return peak_gflops(from, class, type) / from->device->sm_count /
           (peak_gflops(to, class, type_after(kernel, type)) / to->device->sm_count);
}

/* A matrix kernel follows the rate that the GPU sustains. In FP32 and FP64, another architecture gets less of a peak
 * that has less bandwidth behind it. */
static double matrix_slowness(const struct timed_kernel *kernel, enum data_type type)
{
    const struct device_move *move = kernel->move;
    enum data_type new_type = type_after(kernel, type);
    double slowness = peak_slowness(kernel, type) * move->from.sustained[type] / move->to.sustained[new_type];
    if (move->same_architecture || type_is_tensor(type) || type_is_tensor(new_type)) return slowness;
    double from_balance = peak_gflops(&move->from, CLASS_MATRIX, type) / move->from.memory_gbps,
           to_balance = peak_gflops(&move->to, CLASS_MATRIX, new_type) / move->to.memory_gbps;
    return slowness * pow(to_balance / from_balance, assumed(ASSUMED_BALANCE_EXPONENT));
}

/* Other kernels follow the clock: the number of FP32 lanes in an SM made no difference in measurements. The part of
 * the SM's time that goes on FP64 follows the FP64 peak. */
static double general_slowness(const struct timed_kernel *kernel, struct guess guess)
{
    const struct device_move *move = kernel->move;
    const struct kernel_demand *demand = kernel->demand;
    if (guess.type != TYPE_FP64) return kernel->by_clock;
    double peak_per_cycle = move->from.peaks.fp64_gflops * 1e3 / move->from.device->clock_mhz;
    double on_fp64 = demand->arithmetic > 0
                         ? demand->arithmetic / larger(demand->arithmetic, isnan(demand->sm) ? 1 : demand->sm)
                         : guess.fp64_per_cycle / (guess.fp64_per_cycle + peak_per_cycle);
    return (1 - on_fp64) * kernel->by_clock + on_fp64 * peak_slowness(kernel, TYPE_FP64);
}

/* How many times as long its work on one SM takes. */
static double sm_slowness(const struct timed_kernel *kernel, struct guess guess)
{
    return kernel->demand->class == CLASS_MATRIX ? matrix_slowness(kernel, guess.type)
                                                 : general_slowness(kernel, guess);
}

/* The L2 cache runs on the SMs' clock, and does not shrink with their number. It is built to suit the DRAM, so another
 * GPU's, or a larger memory's, is in proportion to that. */
static double cache_slowness(const struct device_move *move)
{
    double by_bandwidth = move->from.memory_gbps / move->to.memory_gbps;
    return move->same_model ? smaller(by_bandwidth, 1) * move->from.device->clock_mhz / move->to.device->clock_mhz
                            : by_bandwidth;
}

/* How many times its GPU's tensor peak the kernel ran at, if it will not be able to do so on the new one. A GPU whose
 * INT8 is four times its FP16 has held the FP16 back, and lets FP16 sums go faster too. */
static double outrun(const struct timed_kernel *kernel)
{
    const struct device_move *move = kernel->move;
    const struct kernel_demand *demand = kernel->demand;
    bool lost = demand->class == CLASS_MATRIX && type_is_tensor(demand->type) && !move->same_model &&
                !(move->from.device->int8_ratio > 2 && move->to.device->int8_ratio > 2);
    return lost ? smaller(larger(demand->arithmetic, 1), MOST_OUTRUN) : 1;
}

static void find_slowness(struct timed_kernel *kernel)
{
    const struct device_move *move = kernel->move;
    const struct device *from = move->from.device, *to = move->to.device;
    kernel->from_overhead_ns = from->kernel_overhead_us * 1e3;
    kernel->to_overhead_ns = to->kernel_overhead_us * 1e3;
    /* However short a kernel is, some of its time grows with its work. */
    if (kernel->other_work)
        kernel->from_overhead_ns = kernel->to_overhead_ns =
            smaller(kernel->from_overhead_ns, MOST_OVERHEAD * kernel->alone_ns);
    kernel->by_clock = from->clock_mhz / to->clock_mhz;
    kernel->slowness = (struct bounds){.dram_ns = kernel->bytes * move->from.memory_gbps / move->to.memory_gbps,
                                       .cache_ns = kernel->bytes * cache_slowness(move),
                                       .transfer_ns = kernel->bytes * move->from.sm_gbps * kernel->spread.from_sms /
                                                      (move->to.sm_gbps * kernel->spread.to_sms),
                                       .arithmetic_ns = kernel->flops * outrun(kernel),
                                       .handling_ns = kernel->bytes};
}

static double time_after(const struct timed_kernel *kernel, struct guess guess)
{
    /* A kernel that is shorter than the overhead is all overhead, and has that share of the new one. */
    if (kernel->alone_ns <= kernel->from_overhead_ns)
        return kernel->alone_ns > 0 ? kernel->alone_ns * kernel->to_overhead_ns / kernel->from_overhead_ns : 0;

    struct parts parts = split_time(kernel, guess, kernel->alone_ns - kernel->from_overhead_ns);
    struct bounds bounds = parts.bounds;
    bounds.dram_ns *= kernel->slowness.dram_ns;
    bounds.cache_ns *= kernel->slowness.cache_ns;
    bounds.transfer_ns *= kernel->slowness.transfer_ns;
    bounds.arithmetic_ns *= kernel->slowness.arithmetic_ns * guess.sm_slowness * sm_slowness(kernel, guess);
    bounds.handling_ns *= kernel->slowness.handling_ns * guess.sm_slowness * kernel->by_clock;
    return kernel->to_overhead_ns + parts.latency_ns * kernel->by_clock +
           parts.inefficiency * overlapped_ns(kernel, bounds) / kernel->efficiency;
}

/* Its shares of the new peaks, if it takes this long. */
static struct kernel_demand demand_after(const struct timed_kernel *kernel, struct guess guess, double after_ns)
{
    const struct device_move *move = kernel->move;
    struct kernel_demand demand = *kernel->demand;
    double quicker = after_ns > 0 ? kernel->alone_ns / after_ns : 1;
    double on_sms = quicker * kernel->flops * move->from.device->sm_count / move->to.device->sm_count;
    demand.arithmetic = smaller(demand.arithmetic, 1) * outrun(kernel) * on_sms * peak_slowness(kernel, demand.type);
    demand.sm *=
        on_sms * (demand.class == CLASS_MATRIX ? peak_slowness(kernel, demand.type) : general_slowness(kernel, guess));
    demand.memory = smaller(demand.memory, 1) * quicker * kernel->bytes * move->from.memory_gbps / move->to.memory_gbps;
    demand.cache *= quicker * kernel->bytes * cache_slowness(move);
    demand.type = type_after(kernel, demand.type);
    return demand;
}

/* The time in which what was counted or measured of it would just reach one of the new peaks. */
static double least_time_ns(const struct timed_kernel *kernel, struct guess guess)
{
    struct kernel_demand demand = demand_after(kernel, guess, kernel->alone_ns);
    bool bytes_known = demand.memory_origin != ORIGIN_ASSUMED;
    bool flops_known = demand.memory_assumption != ASSUMED_PRODUCT_EFFICIENCY;
    return kernel->alone_ns *
           larger(larger(bytes_known ? demand.memory : 0, flops_known ? demand.arithmetic : 0), demand.sm);
}

/* The most that a kernel with counts spends on starting up and draining. A small kernel that gets more work has further
 * slack to take it up with. */
static double most_latency_ns(const struct timed_kernel *kernel, enum estimate estimate)
{
    return assumed_at(kernel->flops > 1 ? ASSUMED_GROWING_LATENCY_US : ASSUMED_KERNEL_LATENCY_US, estimate) * 1e3;
}

static struct guess likely_guess(const struct timed_kernel *kernel)
{
    const struct kernel_demand *demand = kernel->demand;
    bool explained = is_explained(demand);
    bool counted = explained && demand->memory_origin != ORIGIN_ASSUMED;
    return (struct guess){.memory = demand->memory,
                          /* A streaming kernel does too little arithmetic for its type to matter. */
                          .fp64_per_cycle = demand->class == CLASS_STREAMING ? 0 : assumed(ASSUMED_FP64_PER_CYCLE),
                          .sm_slowness = kernel->spread.slowness,
                          .sm_gbps_factor = 1,
                          .latency_ns = counted ? most_latency_ns(kernel, ESTIMATE_LIKELY) : 0,
                          .rest_is_sm_work = !explained,
                          .type = demand->type};
}

enum { MOST_GUESSES = 6 };

/* The other readings that could be right. Returns how many there are. */
static size_t list_guesses(const struct timed_kernel *kernel, struct guess likely, struct guess guesses[MOST_GUESSES])
{
    const struct kernel_demand *demand = kernel->demand;
    for (size_t i = 0; i < MOST_GUESSES; i++) guesses[i] = likely;
    struct guess *on_sms = guesses, *on_memory = guesses + 1, *next = guesses + 2;
    double bytes_per_cycle = assumed(ASSUMED_SM_BYTES_PER_CYCLE);
    on_sms->memory = demand->least_memory;
    on_sms->rest_is_sm_work = true;
    on_sms->sm_gbps_factor = assumed_at(ASSUMED_SM_BYTES_PER_CYCLE, ESTIMATE_SLOW) / bytes_per_cycle;
    on_memory->memory = demand->most_memory;
    on_memory->sm_gbps_factor = assumed_at(ASSUMED_SM_BYTES_PER_CYCLE, ESTIMATE_FAST) / bytes_per_cycle;
    on_sms->fp64_per_cycle = on_memory->fp64_per_cycle = 0;

    if (kernel->spread.other_slowness != likely.sm_slowness) next++->sm_slowness = kernel->spread.other_slowness;
    if (likely.latency_ns > 0) next++->latency_ns = most_latency_ns(kernel, ESTIMATE_FAST);
    next++->latency_ns = most_latency_ns(kernel, ESTIMATE_SLOW);
    bool untyped = demand->class == CLASS_MATRIX && demand->type_assumed;
    if (untyped || (likely.type == TYPE_FP64 && likely.fp64_per_cycle > 0)) {
        next->memory = demand->least_memory;
        next->fp64_per_cycle = assumed_at(ASSUMED_FP64_PER_CYCLE, ESTIMATE_SLOW);
        next++->type = untyped ? TYPE_FP16 : likely.type;
    }
    return (size_t)(next - guesses);
}

static double time_at_end(const struct timed_kernel *kernel, struct guess likely, double likely_ns, bool slow)
{
    struct guess guesses[MOST_GUESSES];
    double end_ns = likely_ns;
    for (size_t i = 0, count = list_guesses(kernel, likely, guesses); i < count; i++) {
        double ns = time_after(kernel, guesses[i]);
        end_ns = slow ? MAX(end_ns, ns) : MIN(end_ns, ns);
    }
    return end_ns;
}

/* The logarithm of the factor by which the rule itself may be off. On the same GPU it grows with the change. */
static double doubt_of_rule(const struct timed_kernel *kernel, double likely_ns)
{
    const struct device_move *move = kernel->move;
    double of_gpus = log(move->doubt);
    if (move->same_model) of_gpus *= sqrt((move->figures_changed + doublings(likely_ns / kernel->alone_ns)) / 2);
    if (is_explained(kernel->demand)) of_gpus *= assumed(ASSUMED_EXPLAINED_DOUBT);
    double changed = type_after(kernel, kernel->demand->type) != kernel->demand->type ? 1 : doublings(kernel->flops);
    return hypot(of_gpus, changed * log(assumed_at(ASSUMED_OTHER_WORK, ESTIMATE_SLOW)));
}

static double multiple(double counted_before, double counted_after, double sized_before, double sized_after,
                       double otherwise)
{
    if (counted_before > 0 && counted_after > 0) return counted_after / counted_before;
    return sized_before > 0 && sized_after > 0 ? sized_after / sized_before : otherwise;
}

static void take_change(struct timed_kernel *kernel, const struct work_change *change)
{
    const struct kernel_work *before = &change->before, *after = &change->after;
    kernel->other_work = true;
    if (change->efficiency > 0) kernel->efficiency = change->efficiency;
    if (after->type != before->type) kernel->new_type = after->type;
    enum data_type type = kernel->demand->type, new_type = type_after(kernel, type);
    struct product_counts old = {0}, new = {0};
    if (before->mnk[0] && after->mnk[0])
        old = product_counts_of(before, type), new = product_counts_of(after, new_type);
    kernel->flops = multiple(before->flops, after->flops, old.flops, new.flops, change->size);
    kernel->bytes = multiple(before->moved_bytes, after->moved_bytes, old.bytes, new.bytes,
                             change->size * data_type_bytes(new_type) / data_type_bytes(type));
}

struct moved_kernel kernel_time(const struct device_move *move, const struct work_change *change,
                                const struct kernel_demand *demand, double alone_ns, struct grid_spread spread,
                                enum estimate estimate)
{
    struct timed_kernel kernel = {move, demand, alone_ns, spread, .flops = 1, .bytes = 1, .efficiency = 1};
    if (change) take_change(&kernel, change);
    find_slowness(&kernel);
    struct guess likely = likely_guess(&kernel);
    double least_ns = least_time_ns(&kernel, likely), ns = larger(time_after(&kernel, likely), least_ns);
    if (estimate != ESTIMATE_LIKELY && ns > 0) {
        /* What is unknown of the kernel and what the rule leaves out are independent, so they add as squares. */
        bool slow = estimate == ESTIMATE_SLOW;
        double of_kernel = log(larger(time_at_end(&kernel, likely, ns, slow), least_ns) / ns);
        ns = larger(ns * exp((slow ? 1 : -1) * hypot(of_kernel, doubt_of_rule(&kernel, ns))), least_ns);
    }
    return (struct moved_kernel){ns, demand_after(&kernel, likely, ns)};
}
