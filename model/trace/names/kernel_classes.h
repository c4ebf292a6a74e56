/* Puts each kernel in a class. docs/other-gpus.md gives the order of the evidence. */
#ifndef MODEL_TRACE_NAMES_KERNEL_CLASSES_H
#define MODEL_TRACE_NAMES_KERNEL_CLASSES_H

#include "model/trace/ranges/host_map.h"

/* Completes what the reader knew of each kernel with what its operator and its name say. trace_finish() does this.
 * `map` is as for host_map_need(). */
bool classify_kernels(struct trace *trace, struct host_map *map, struct error *error);

/* A kernel's work with its utilisation taken into account, which --metrics may have given it since. */
struct kernel_work work_with_metrics(struct kernel_work work, float sm_percent, float dram_percent);

static inline struct kernel_work kernel_work_of(const struct trace *trace, const struct call *call)
{
    return work_with_metrics(trace_work(trace, call->work), call->sm_percent, call->dram_percent);
}

#endif
