/* Collectives: the kernels through which the GPUs of one job exchange data. */
#ifndef MODEL_TRACE_COLLECTIVES_H
#define MODEL_TRACE_COLLECTIVES_H

#include "model/trace/names/collective_names.h"
#include "model/trace/ranges/host_map.h"

/* Whether each of the trace's texts names one of its collectives, by id. The caller frees it; NULL when memory has run
 * out. */
bool *trace_find_collectives(const struct trace *trace);

/* Whether a range's name, which need not end in NUL, is that of a framework's call of a collective, such as
 * "nccl:all_to_all". The first input of such a call is its data. */
bool range_calls_collective(const char *name, size_t length);

/* Whether each rank has only a part of the data on one side. The size of such a collective is that of all the parts. */
static inline bool collective_has_parts(enum collective_kind kind)
{
    return (kind >= COLLECTIVE_ALL_GATHER && kind <= COLLECTIVE_ALL_TO_ALL) || kind == COLLECTIVE_GATHER ||
           kind == COLLECTIVE_SCATTER;
}

/* Completes each collective's facts and size from the ranges around its launch, its name and its stream. Where a file
 * gives only one rank's part of the data, and not the number of ranks, that part is left in `moved_bytes`. `map` is as
 * for host_map_need(). */
bool collectives_complete(struct trace *trace, struct host_map *map, struct error *error);

#endif
