/* Hands each PyTorch operator's class, type and counts to the kernels that do its work. */
#ifndef MODEL_TRACE_NAMES_OPERATOR_LAUNCHES_H
#define MODEL_TRACE_NAMES_OPERATOR_LAUNCHES_H

#include "model/trace/ranges/host_map.h"

/* The kernels must have the classes of their names already. `map` is as for host_map_need(). */
bool classify_by_operators(struct trace *trace, struct host_map *map, struct error *error);

#endif
