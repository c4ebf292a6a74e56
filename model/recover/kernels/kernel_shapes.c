/* Gives each kernel its shape: its blocks, and what each of them holds and demands. */
#include "model/recover/stages.h"

#include "model/base/parallel.h"
#include "model/workload/kernels/kernel_demand.h"

/* By more than one kernel's overhead and the next one's start do anyway. */
static bool overlap_in_earnest(const struct recovery *recovery, const struct recorded *first,
                               const struct recorded *second)
{
    int64_t overlap_ns = MIN(first->end_ns, second->end_ns) - second->start_ns;
    if (overlap_ns > 0 && second->end_ns < first->end_ns) return true;
    return overlap_ns > us_to_ns(recovery->device->kernel_overhead_us) &&
           (overlap_ns > recovery->late_ns || 2 * overlap_ns > second->end_ns - second->start_ns);
}

/* Whether a kernel without a grid can have run beside this one by taking the room that it left: in its last wave, or
 * all along if it has fewer blocks than the GPU holds. */
static bool left_room(const struct recovery *recovery, uint32_t first, uint32_t second)
{
    const struct task *task = &recovery->workload->tasks[first];
    struct kernel_shape shape = {.form = FORM_GRID};
    if (!has_grid(&recovery->trace->calls[first]) ||
        !shape_launch(&shape, recovery->device, task_spec(recovery->workload, task), &(struct error){0}))
        return false;
    return recovery->recorded[second].end_ns >= recovery->recorded[first].end_ns ||
           shape_slot_share(&shape, recovery->device) <= 0.5;
}

/* A kernel with no recorded grid takes all the room that is free, unless the trace shows an overlap that this would not
 * give. */
static void find_floating_kernels(struct recovery *recovery)
{
    struct workload *workload = recovery->workload;
    uint32_t longest = NO_INDEX; /* of the kernels so far, the last to end */
    for (size_t n = 0; n < recovery->gpu_calls; n++) {
        uint32_t i = recovery->by_start[n].index;
        if (workload->tasks[i].kind != CALL_KERNEL) continue;
        const struct recorded *ran = &recovery->recorded[i];
        if (longest != NO_INDEX && overlap_in_earnest(recovery, &recovery->recorded[longest], ran) &&
            !(has_grid(&recovery->trace->calls[i]) ? has_grid(&recovery->trace->calls[longest])
                                                   : left_room(recovery, longest, i))) {
            const uint32_t both[] = {i, longest};
            for (size_t k = 0; k < COUNT_OF(both); k++)
                if (!has_grid(&recovery->trace->calls[both[k]]))
                    workload->shapes[workload->tasks[both[k]].shape].form = FORM_FLOATS;
        }
        if (longest == NO_INDEX || ran->end_ns > recovery->recorded[longest].end_ns) longest = i;
    }
}

enum { SHAPE_PARTS = 4 };

static bool shape_kernel(const struct recovery *recovery, const struct task *task, const struct rated_device *gpu,
                         struct error *error)
{
    const struct workload *workload = recovery->workload;
    const struct device *device = recovery->device;
    const struct call *call = &recovery->trace->calls[task->call];
    struct kernel_shape *shape = &workload->shapes[task->shape];
    shape->sm_limit = (int16_t)workload->streams[task->stream].sm_count;
    shape->cooperative = call->cooperative;
    shape->collective = trace_work(recovery->trace, call->work).class == CLASS_COLLECTIVE;
    if (!has_grid(call) && shape->form == FORM_GRID) shape->form = shape->collective ? FORM_FLOATS : FORM_FILLS;
    if (!shape_launch(shape, device, task_spec(workload, task), error)) {
        if (call->name) error_locate(error, "%.100s", call_short_name(recovery->trace, call));
        error_locate(error, call->line ? "%s:%u" : "%s", trace_text(recovery->trace, recovery->trace->path),
                     call->line);
        return false;
    }
    struct kernel_demand demand = kernel_demand_of(task_spec(workload, task), gpu, call->duration_ns, shape);
    shape_set_demand(shape, device, utilisation_of(&demand, task_spec(workload, task), gpu));
    return true;
}

static bool shape_part(void *context, size_t part, struct error *error)
{
    const struct recovery *recovery = context;
    const struct workload *workload = recovery->workload;
    struct rated_device gpu = rate_device(recovery->device);
    for (size_t i = workload->count * part / SHAPE_PARTS; i < workload->count * (part + 1) / SHAPE_PARTS; i++)
        if (workload->tasks[i].kind == CALL_KERNEL && !shape_kernel(recovery, &workload->tasks[i], &gpu, error))
            return false;
    return true;
}

bool recover_shapes(struct recovery *recovery)
{
    struct workload *workload = recovery->workload;
    workload->shapes = array_new(workload->shape_count, sizeof *workload->shapes);
    workload->shape_capacity = workload->shape_count;
    if (!workload->shapes) return fail_memory(recovery->error);
    if (recovery->measured && recovery->has_gridless) find_floating_kernels(recovery);
    return parallel_passes(SHAPE_PARTS, shape_part, recovery, workload->count, recovery->error);
}

void recover_block_lengths(const struct recovery *recovery)
{
    const struct workload *workload = recovery->workload;
    for (const struct task *task = workload->tasks; task < workload->tasks + workload->count; task++)
        if (task->kind == CALL_KERNEL) shape_set_time(&workload->shapes[task->shape], recovery->device, task->work_ns);
}
