/* A recorded duration includes contention. This sweeps over the recorded overlaps and takes it out again. */
#include "model/recover/stages.h"

#include "model/base/parallel.h"
#include "model/base/rounding.h"

#include <assert.h>
#include <stdlib.h>

/* Among more kernels than this, one more or less changes little, so their slowdowns are worked out less often. */
enum { CROWD = 128 };

struct running {
    uint32_t task;
    double alone_ns; /* so far; of a copy, less its engine's clock */
    /* Of a kernel: the share of the SMs that it is on, its load on each of those, and its loads on the DRAM and
     * on the L2 cache. */
    double coverage, load, memory, cache;
    double slowdown;
    int64_t synced_ns;
    double idled; /* the share of the SMs that it holds whole without using them, as a collective does */
};

struct engine_sweep {
    struct running *running;
    size_t count, capacity;
    double clock_ns; /* of copies: the time alone that one has got through */
    struct loads {
        double coverage, load, memory, cache, idled;
        double in_layers; /* the load on an SM if the kernels lie in even layers */
    } loads;              /* of kernels: their sums */
    size_t stale_steps;   /* since those were last added up */
    /* Of copies: the present spell without a pause on the engine, which began at this place in by_start. */
    size_t spell_begin;
    int64_t spell_shared_ns, spell_ns;
};

struct sweep {
    struct recovery *recovery;
    struct engine_sweep engines[ENGINE_COUNT];
    int64_t now_ns;
    uint32_t *places; /* by task: its place among the running */
    bool of_kernels;
};

static void run_copies(struct sweep *sweep, enum engine_id id, int64_t elapsed_ns)
{
    const struct device *device = sweep->recovery->device;
    struct engine_sweep *engine = &sweep->engines[id];
    double slowdown = (double)engine->count;
    if (id <= ENGINE_DOWN && sweep->engines[ENGINE_UP].count && sweep->engines[ENGINE_DOWN].count)
        slowdown *= id == ENGINE_UP ? device->duplex_slowdown : device->d2h_duplex_slowdown;
    if (id <= ENGINE_DOWN && engine->count > 1 && device->slice_us > 0)
        slowdown /= 1 - MIN(device->slice_switch_us / device->slice_us, 0.5);
    engine->clock_ns += (double)elapsed_ns / slowdown;
    engine->spell_ns += elapsed_ns;
    if (engine->count > 1) engine->spell_shared_ns += elapsed_ns;
}

/* Kernels spread out, so they share SMs only once they cover more than all of them. Each then meets the others' load
 * in proportion to their coverage, though no more than when they lie in even layers. One that saturates its SMs loses
 * those that others hold idle. */
static inline double slowdown_among(const struct running *kernel, struct loads all, size_t count)
{
    if (kernel->load == 0 && kernel->memory == 0 && kernel->cache == 0) return 1;
    double others = all.coverage > 1 && count > 1 ? all.load - kernel->coverage * kernel->load : 0;
    double on_sm = larger(smaller(kernel->load + others, all.in_layers), kernel->load);
    double slowdown = block_slowdown(on_sm, MAX(all.memory, all.cache)) / block_slowdown(kernel->load, 0);
    if (all.idled < 1 && kernel->coverage > 1 - all.idled && kernel->load >= 1)
        slowdown *= kernel->coverage / (1 - all.idled);
    return slowdown;
}

static void catch_up(struct running *kernel, int64_t now_ns)
{
    kernel->alone_ns += (double)(now_ns - kernel->synced_ns) / kernel->slowdown;
    kernel->synced_ns = now_ns;
}

static void pace_kernels(struct engine_sweep *engine, int64_t now_ns)
{
    if (engine->count == 0 || ++engine->stale_steps * CROWD < engine->count) return;
    engine->stale_steps = 0;
    struct loads all = {0};
    for (struct running *kernel = engine->running; kernel < engine->running + engine->count; kernel++) {
        catch_up(kernel, now_ns);
        all.coverage += kernel->coverage;
        all.load += kernel->coverage * kernel->load;
        all.memory += kernel->memory;
        all.cache += kernel->cache;
        all.idled += kernel->idled;
    }
    all.in_layers = all.coverage > 1 ? ceil(all.coverage) * all.load / all.coverage : 0;
    for (size_t i = 0; i < engine->count; i++)
        engine->running[i].slowdown = slowdown_among(&engine->running[i], all, engine->count);
    engine->loads = all;
}

static void run_until(struct sweep *sweep, int64_t until_ns)
{
    int64_t elapsed_ns = until_ns - sweep->now_ns;
    sweep->now_ns = until_ns;
    if (elapsed_ns == 0) return;
    pace_kernels(&sweep->engines[ENGINE_SMS], until_ns - elapsed_ns);
    for (enum engine_id id = 0; id < ENGINE_SMS; id++)
        if (sweep->engines[id].count) run_copies(sweep, id, elapsed_ns);
}

static struct running running_kernel(const struct recovery *recovery, uint32_t task)
{
    const struct kernel_shape *shape = &recovery->workload->shapes[recovery->workload->tasks[task].shape];
    double sm_count = shape_sm_count(shape, recovery->device);
    double resident = MIN((double)shape->blocks, shape->blocks_per_sm * sm_count);
    double coverage = MIN(resident, sm_count) / recovery->device->sm_count;
    return (struct running){.task = task,
                            .coverage = coverage,
                            .load = MAX(resident / sm_count, 1) * shape->compute,
                            .memory = resident * shape->memory,
                            .cache = resident * shape->cache,
                            .idled = !shape_demands(shape) && shape->blocks_per_sm == 1 ? coverage : 0};
}

/* Time slices are not even shares: the first stream gets more. Copies on one engine move bytes at one rate, though,
 * so where they overlapped in earnest their time together is divided by size. */
static void divide_spell_by_size(const struct sweep *sweep, enum engine_id id, size_t spell_end)
{
    const struct recovery *recovery = sweep->recovery;
    const struct engine_sweep *engine = &sweep->engines[id];
    if ((double)engine->spell_shared_ns <= SLICED_SHARE * (double)engine->spell_ns) return;

    double latency_bytes = recovery->device->copy_latency_us * 1e3 * recovery->device->h2d_gbps;
    double total_ns = 0, total_bytes = 0;
    for (int dividing = 0; dividing < 2; dividing++) {
        for (size_t n = engine->spell_begin; n < spell_end; n++) {
            struct task *task = &recovery->workload->tasks[recovery->by_start[n].index];
            if (engine_of(task->kind, recovery->device) != id) continue;
            const struct call *call = &recovery->trace->calls[task->call];
            if (call->bytes == 0 || task->pageable) return;
            double bytes = (double)call->bytes + latency_bytes;
            if (dividing) {
                task->work_ns = MIN(call->duration_ns, llround(total_ns * bytes / total_bytes));
            } else {
                total_ns += (double)task->work_ns;
                total_bytes += bytes;
            }
        }
    }
}

static bool begin_call(struct sweep *sweep, size_t place)
{
    const struct recovery *recovery = sweep->recovery;
    uint32_t task = recovery->by_start[place].index;
    enum engine_id id = engine_of(recovery->workload->tasks[task].kind, recovery->device);
    struct engine_sweep *engine = &sweep->engines[id];
    if (!ARRAY_RESERVE(engine->running, engine->capacity, engine->count + 1)) return false;
    if (engine->count == 0) {
        engine->spell_begin = place;
        engine->spell_ns = engine->spell_shared_ns = 0;
    }
    struct running *running = &engine->running[sweep->places[task] = (uint32_t)engine->count++];
    *running = id == ENGINE_SMS ? running_kernel(recovery, task)
                                : (struct running){.task = task, .alone_ns = -engine->clock_ns};
    running->synced_ns = sweep->now_ns;
    running->slowdown = engine->count > CROWD ? slowdown_among(running, engine->loads, engine->count) : 1;
    return true;
}

static void end_call(struct sweep *sweep, uint32_t index, size_t begun)
{
    struct task *task = &sweep->recovery->workload->tasks[index];
    enum engine_id id = engine_of(task->kind, sweep->recovery->device);
    struct engine_sweep *engine = &sweep->engines[id];
    assert(engine->running); /* the call has begun */
    struct running *running = &engine->running[sweep->places[index]];
    if (id == ENGINE_SMS) catch_up(running, sweep->now_ns);
    if (id != ENGINE_SMS || sweep->recovery->workload->sharing != SHARE_TIME)
        task->work_ns = planned_ns(running->alone_ns + engine->clock_ns);
    *running = engine->running[--engine->count];
    sweep->places[running->task] = (uint32_t)(running - engine->running);
    if (engine->count == 0) engine->clock_ns = 0;
    if (engine->count == 0 && id <= ENGINE_DOWN) divide_spell_by_size(sweep, id, begun);
}

static bool is_swept(const struct sweep *sweep, struct keyed entry)
{
    return (sweep->recovery->workload->tasks[entry.index].kind == CALL_KERNEL) == sweep->of_kernels;
}

enum { SWEEP_PARTS = 16 };

/* A part begins where all the calls before it have ended, so many of them may be empty. */
struct sweep_parts {
    struct recovery *recovery;
    uint32_t *places;
    size_t begins[SWEEP_PARTS + 1]; /* in by_start, and so in by_end too */
};

static void cut_into_parts(struct sweep_parts *parts)
{
    const struct recovery *recovery = parts->recovery;
    for (size_t part = 1, at = 1; part <= SWEEP_PARTS; part++) {
        at = MAX(at, recovery->gpu_calls * part / SWEEP_PARTS);
        while (at < recovery->gpu_calls && recovery->by_end[at - 1].key >= recovery->by_start[at].key) at++;
        parts->begins[part] = at;
    }
}

/* Kernels and copies do not slow each other, so each has a sweep of its own. */
static bool run_sweep(void *context, size_t index, struct error *error)
{
    const struct sweep_parts *parts = context;
    const struct recovery *recovery = parts->recovery;
    size_t first = parts->begins[index / 2], last = parts->begins[index / 2 + 1];
    struct sweep sweep = {parts->recovery, .now_ns = recovery->by_start[0].key, .places = parts->places,
                          .of_kernels = index % 2};
    bool ok = true;
    for (size_t begun = first, ended = first; ok && ended < last;) {
        struct keyed end = recovery->by_end[ended];
        if (!is_swept(&sweep, end)) {
            ended++;
            continue;
        }
        while (begun < last && !is_swept(&sweep, recovery->by_start[begun])) begun++;
        /* At one instant, ends come before starts, except for a call of no duration. */
        bool instant = recovery->recorded[end.index].start_ns == end.key;
        if (begun < last && recovery->by_start[begun].key < end.key + instant) {
            run_until(&sweep, recovery->by_start[begun].key);
            ok = begin_call(&sweep, begun++) || fail_memory(error);
        } else {
            run_until(&sweep, end.key);
            end_call(&sweep, end.index, begun);
            ended++;
        }
    }
    for (size_t i = 0; i < ENGINE_COUNT; i++) free(sweep.engines[i].running);
    return ok;
}

bool recover_times_alone(struct recovery *recovery)
{
    struct sweep_parts parts = {recovery, array_new(recovery->workload->count, sizeof *parts.places), {0}};
    if (!parts.places) return fail_memory(recovery->error);
    cut_into_parts(&parts);
    bool ok = parallel_passes(2 * (size_t)SWEEP_PARTS, run_sweep, &parts, recovery->gpu_calls, recovery->error);
    free(parts.places);
    return ok;
}
