#include "model/whatif/hardware/retarget_kernels.h"

#include "model/base/rounding.h"
#include "model/whatif/hardware/sharing.h"
#include "model/workload/kernels/kernel_twins.h"

/* How many block lengths its blocks would take if they divided evenly over the SMs that they reach. */
static double even_lengths(const struct kernel_shape *shape, const struct device *device)
{
    double on_each = (double)shape->blocks / shape_sms(shape, device);
    return larger(block_slowdown(on_each * shape->compute, 0), on_each / shape->blocks_per_sm);
}

/* On the same GPU the blocks are the same, so their waves give the ratio, and a limit on occupancy has its effect. A
 * library picks a matrix kernel's tiles to suit the SMs that it has, and so avoids a small last wave. On another GPU,
 * waves predicted measured kernels no better than the number of SMs reached. */
static struct grid_spread spread_of(const struct device_move *move, enum kernel_class class, struct kernel_shape before,
                                    struct kernel_shape after, const struct utilisation *utilisation)
{
    const struct device *from = move->from.device, *to = move->to.device;
    struct grid_spread spread = {.from_sms = shape_sms(&before, from), .to_sms = shape_sms(&after, to)};
    double by_sms = spread.slowness = spread.other_slowness = spread.from_sms / spread.to_sms;
    if (before.form != FORM_GRID) return spread;

    /* A measured demand stays with each block. */
    before.compute = shape_block_demand(&before, from, utilisation);
    double saturating = (double)(after.warps * from->saturating_warps) / (before.warps * to->saturating_warps);
    after.compute = before.compute * (isnan(utilisation->sm) ? saturating : 1);
    double same_work = (double)before.blocks / (double)after.blocks;
    double evenly = same_work * even_lengths(&after, to) / even_lengths(&before, from);
    double in_waves = same_work * shape_sm_lengths(after, to) / shape_sm_lengths(before, from);
    spread.slowness = !move->same_model ? by_sms : class == CLASS_MATRIX ? evenly : in_waves;
    spread.other_slowness = !move->same_model ? evenly : class == CLASS_MATRIX ? in_waves : by_sms;
    return spread;
}

/* Blocks of fewer threads must be more, to do the same work. */
static bool retile(const struct editor *editor, struct task *task)
{
    struct call_spec spec = *task_spec(editor->workload, task);
    double threads = (double)volume(spec.block);
    if (!spec_retile(&spec, editor->device)) return true;
    shape_resize(&editor->workload->shapes[task->shape], threads / (double)volume(spec.block));
    return task_set_spec(editor->workload, task, &spec, editor->error);
}

/* A library that gave a matrix kernel a block for every SM would do so on a larger GPU too. */
static void widen_grid(const struct device_move *move, const struct kernel_demand *demand, struct kernel_shape *shape)
{
    if (demand->class == CLASS_MATRIX && shape->form == FORM_GRID && shape->blocks >= move->from.device->sm_count)
        shape->blocks = MAX(shape->blocks, move->to.device->sm_count);
}

static bool reshape(const struct editor *editor, const struct device_move *move, const struct work_change *change,
                    const struct kernel_demand *demand, struct task *task)
{
    const struct workload *workload = editor->workload;
    struct kernel_shape *shape = &workload->shapes[task->shape];
    if (change) shape_resize(shape, change->size);
    bool fits = shape->form == FORM_GRID && shape_refit_as_is(shape, move->to.device, task_spec(workload, task));
    if (!fits && !move->same_model && shape->form == FORM_GRID && !retile(editor, task)) return false;
    widen_grid(move, demand, shape);
    return fits || shape_refit(shape, move->to.device, task_spec(workload, task), editor->error) ||
           task_locate(workload, task, editor->error);
}

/* The spec has the new work, and metrics that suit it, so that a further change can start from there. */
static bool respecify(const struct editor *editor, const struct work_change *change, const struct kernel_demand *demand,
                      struct task *task)
{
    const struct call_spec *before = task_spec(editor->workload, task);
    bool measured = !isnan(before->sm_percent) || !isnan(before->dram_percent) || !isnan(before->l2_percent);
    if (!change && !measured) return true;
    struct call_spec spec = *before;
    if (change) spec.work = change->after;
    if (!isnan(spec.sm_percent)) spec.sm_percent = (float)(100 * smaller(demand->sm, 1));
    if (!isnan(spec.dram_percent)) spec.dram_percent = (float)(100 * smaller(demand->memory, 1));
    if (!isnan(spec.l2_percent)) spec.l2_percent = (float)(100 * smaller(demand->cache, 1));
    if (measured) spec.memory_percent = NAN;
    return task_set_spec(editor->workload, task, &spec, editor->error);
}

bool retarget_kernel(const struct editor *editor, const struct device_move *move, const struct work_change *change,
                     struct task *task)
{
    const struct workload *workload = editor->workload;
    const struct device *to = move->to.device;
    struct kernel_shape *shape = &workload->shapes[task->shape], before = *shape;
    struct kernel_demand demand = kernel_demand_of(task_spec(workload, task), &move->from, task->work_ns, shape);
    struct utilisation utilisation = utilisation_of(&demand, task_spec(workload, task), &move->from);
    if (!reshape(editor, move, change, &demand, task)) return false;
    if (demands_nothing(&demand)) {
        if (!move->same_model) shape_set_time(shape, to, task->work_ns);
        task->work_ns = planned_ns(shape_time_ns(shape, to));
        return true;
    }

    /* kernel_time() reads the values, since it tries both ends of each. */
    assume(editor, demand.memory_assumption);
    assume(editor, move->unlikeness);
    if (change) assume(editor, ASSUMED_OTHER_WORK);
    struct moved_kernel moved =
        kernel_time(move, change, &demand, (double)task->work_ns,
                    spread_of(move, demand.class, before, *shape, &utilisation), editor->estimate);
    bool changed = change || planned_ns(moved.alone_ns) != task->work_ns || !move->same_model;
    task->work_ns = planned_ns(moved.alone_ns);
    shape_set_demand(shape, to, utilisation_of(&moved.demand, task_spec(workload, task), &move->to));
    if (shape->memory > 0 && on_own_sms(editor)) shape_keep_bytes(shape, to, smaller(moved.demand.memory, 1));
    shape_set_time(shape, to, task->work_ns);
    return !changed || respecify(editor, change, &moved.demand, task);
}

static void raise_peaks(const struct editor *editor, struct device_move *move, const struct task *task)
{
    if (device_move_raise_peaks(move, task_spec(editor->workload, task), task->work_ns))
        notes_add(editor->notes,
                  "Kernels in the trace outran a peak that sim had only assumed for %s, so that peak is raised to "
                  "suit them.",
                  move->from.device->id);
}

bool retarget_kernels(struct editor *editor, const struct device *from)
{
    struct workload *workload = editor->workload;
    struct device_move move = device_move_of(from, editor->device);
    struct kernel_twins twins;
    bool ok = kernel_twins_find(&twins, workload) || fail_memory(editor->error);
    for (size_t i = 0; i < twins.first_count; i++) raise_peaks(editor, &move, &workload->tasks[twins.firsts[i]]);
    for (size_t i = 0; ok && i < twins.first_count; i++)
        ok = retarget_kernel(editor, &move, NULL, &workload->tasks[twins.firsts[i]]);
    if (ok) kernel_twins_copy(&twins, workload);
    kernel_twins_free(&twins);
    return ok;
}
