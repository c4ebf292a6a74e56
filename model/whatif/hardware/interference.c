/* Kernels slow each other in ways that a trace does not show, above all by evicting each other's data from the caches.
 * At the slow end, therefore, kernels that have not been seen together gain nothing from it, unless metrics show that
 * they use different units. A kernel's time alone stays the same at both ends. */
#include "model/whatif/hardware/interference.h"

#include "model/base/rounding.h"
#include "model/whatif/hardware/sharing.h"

/* A kernel that keeps no unit this busy mostly waits, and is not made to fill one. */
static const double LEAST_BUSY = 0.1;

/* A change that cannot be made by degrees is made once this share of the overlap is new. */
static const double MOSTLY_NEW = 0.5;

static bool is_measured(const struct kernel_shape *shape)
{
    return shape->demand_origin == ORIGIN_MEASURED && shape->memory_known;
}

/* The demands at which a kernel leaves nothing of its units to others. Those of a measured kernel keep their
 * proportions, with the L2 cache and the DRAM as one unit. Any other kernel fills the SMs that it is on, and the memory
 * too, if need be even with the few blocks of its last wave. */
static struct kernel_shape filling(struct kernel_shape shape, const struct editor *editor, bool in_last_wave)
{
    const struct device *device = editor->device, *whole = &editor->workload->gpus->device;
    int64_t resident = shape_resident(&shape, device), tail = in_last_wave ? shape.blocks % resident : 0;
    double on_each_sm = ceil((double)resident / shape_sm_count(&shape, device));
    double on_memory = MAX(shape.memory, shape.cache);
    if (is_measured(&shape)) {
        double busiest = larger(larger(shape.compute * on_each_sm, on_memory * (double)resident), LEAST_BUSY);
        double least_compute = busiest > LEAST_BUSY ? assumed(ASSUMED_ISSUE_SHARE) / on_each_sm : 0;
        shape.compute = larger(shape.compute / smaller(busiest, 1), least_compute);
        shape.memory = on_memory / smaller(busiest, 1);
        return shape;
    }
    shape.compute = 1 / on_each_sm;
    /* On a part of the SMs it was taken to be slower, and then cannot also need all of the memory. */
    bool beside_partitions = on_own_sms(editor) && device->memory_gbps == whole->memory_gbps;
    shape.memory =
        larger(on_memory, beside_partitions ? shape_sms(&shape, device) / shape_sms(&shape, whole) / (double)resident
                                            : 1 / (double)(tail ? tail : resident));
    return shape;
}

static void move_to_slow_end(const struct editor *editor, struct kernel_shape *shape, double share, int64_t alone_ns)
{
    struct kernel_shape full = filling(*shape, editor, share >= MOSTLY_NEW);
    shape->compute += share * (full.compute - shape->compute);
    shape->memory += share * (full.memory - shape->memory);
    /* Nor does its overhead hide behind another kernel. */
    shape_set_time(shape, editor->device, alone_ns);
    int32_t held_ns = (int32_t)(share * shape->overhead_ns);
    if (held_ns == 0) return;
    shape->block_ns *= 1 + held_ns / (double)(alone_ns - shape->overhead_ns);
    shape->overhead_ns -= held_ns;
}

/* What was measured or counted goes down only to its share of the very peak. */
static void move_to_fast_end(const struct editor *editor, struct kernel_shape *shape, double assumed_scale,
                             double known_scale, int64_t alone_ns)
{
    assume(editor, ASSUMED_INTERFERENCE);
    if (shape->form == FORM_GRID)
        shape->compute *= shape->demand_origin == ORIGIN_ASSUMED ? assumed_scale : known_scale;
    /* A kernel that saturates the memory may have been at the very peak already. */
    const double rounding = 1e-6;
    bool saturates = shape->memory * (double)shape_resident(shape, editor->device) > 1 - rounding;
    shape->memory *= !shape->memory_known ? assumed_scale : saturates ? 1 : known_scale;
    shape->cache *= (float)known_scale;
    shape_set_time(shape, editor->device, alone_ns);
}

/* Nothing says that the blocks of a kernel without a grid fit beside others: a GEMM's can need a whole SM. */
static void take_whole_sms(const struct editor *editor, const struct task *task)
{
    struct kernel_shape *shape = &editor->workload->shapes[task->shape];
    if (shape->form == FORM_FLOATS) {
        shape->form = FORM_FILLS;
        shape->compute = 1;
        shape_refit(shape, editor->device, task_spec(editor->workload, task), editor->error); /* cannot fail */
    }
    shape_set_warps(shape, warps_per_sm(editor->device));
}

void move_interference_to_range_end(const struct editor *editor, double new_overlap)
{
    struct workload *workload = editor->workload;
    bool slow = editor->estimate == ESTIMATE_SLOW;
    double assumed_scale = pow(assumed_at(ASSUMED_INTERFERENCE, editor->estimate), new_overlap),
           known_scale = pow(assumed(ASSUMED_MEMORY_REACHED), new_overlap);
    for (struct task *task = workload->tasks; task < workload->tasks + workload->count; task++) {
        struct kernel_shape *shape = task->kind == CALL_KERNEL ? &workload->shapes[task->shape] : NULL;
        if (!shape || shape->collective) continue;
        int64_t alone_ns = planned_ns(shape_time_ns(shape, editor->device));
        if (slow && shape->form != FORM_GRID && new_overlap >= MOSTLY_NEW) take_whole_sms(editor, task);
        if (!shape_demands(shape)) continue;
        if (slow)
            move_to_slow_end(editor, shape, new_overlap, alone_ns);
        else
            move_to_fast_end(editor, shape, assumed_scale, known_scale, alone_ns);
    }
}

void note_interference(struct notes *notes, const struct workload *workload)
{
    double unmeasured_ns = 0, all_ns = 0;
    for (const struct task *task = workload->tasks; task < workload->tasks + workload->count; task++) {
        if (task->kind != CALL_KERNEL || workload->shapes[task->shape].collective) continue;
        all_ns += (double)task->work_ns;
        unmeasured_ns += is_measured(&workload->shapes[task->shape]) ? 0 : (double)task->work_ns;
    }
    if (2 * unmeasured_ns > all_ns)
        notes_add(notes, "Kernels that run together may compete for one unit or evict each other's data, so the range "
                         "allows for no gain from it, and some pairs even lose. --metrics, with a profile of their "
                         "utilisation, shows whether they use different units.");
}
