/* What each host thread was inside of, at any time. A trace without ranges has an empty map, which costs nothing. */
#ifndef MODEL_TRACE_RANGES_HOST_MAP_H
#define MODEL_TRACE_RANGES_HOST_MAP_H

#include "model/trace/trace.h"

/* A stretch of time on one thread in which the innermost range does not change. It lasts until that range ends, or
 * until the thread's next span begins. */
struct __attribute__((packed, aligned(4))) host_span {
    int64_t start_ns;
    uint32_t range; /* index into trace.ranges */
};

/* By range. The indices are those of ranges, or NO_INDEX. */
struct range_node {
    uint32_t parent;
    /* The range that time spent here is put down to. It is the outermost operator, or the outermost range that launches
     * nothing, such as a data loader's; failing both, the innermost. */
    uint32_t label;
    uint32_t source;           /* the innermost frame of the user's stack */
    bool launches;             /* a GPU call is issued inside it */
    bool is_operator, is_step; /* a framework's operator; a step of PyTorch's profiler */
};

/* The time in which a thread's spans begin is cut into equal slices, so that a search need look at only one's spans. */
struct mapped_thread {
    int64_t id;
    int64_t slice_ns;
    uint32_t first_span, end_span;
    uint32_t first_slice, slice_count;
};

struct host_map {
    const struct range *ranges; /* the trace's, which must outlive the map */
    struct host_span *spans;    /* by thread, then by time */
    size_t span_count, span_capacity;
    struct mapped_thread *threads; /* in order */
    size_t thread_count, thread_capacity;
    uint32_t *slices; /* for each of a thread's, and for the end of its last: the first span that begins no earlier */
    struct range_node *nodes;
    uint32_t *order; /* the ranges that are mapped, each after its parent */
    size_t range_count, node_count;
    int64_t first_ns, last_ns; /* of all the spans */
};

/* The map must be freed whatever the result. */
bool host_map_build(struct host_map *map, const struct trace *trace, struct error *error);
void host_map_free(struct host_map *map);

/* The steps of host_map_build(), for a caller that frees the trace's calls first. Between the two it marks the
 * innermost range around each GPU call's launch, which may be NO_INDEX. */
bool host_map_of_ranges(struct host_map *map, const struct trace *trace, struct error *error);
void host_map_mark_launch(struct host_map *map, uint32_t range);
void host_map_label(struct host_map *map, const struct trace *trace);

/* As host_map_of_ranges(), unless that has been done, so that steps which may each need the map can share one. Start
 * from {0}. */
static inline bool host_map_need(struct host_map *map, const struct trace *trace, struct error *error)
{
    return map->nodes || host_map_of_ranges(map, trace, error);
}

/* The innermost range at that time, or NO_INDEX. */
uint32_t host_map_range_at(const struct host_map *map, uint32_t thread, int64_t ns);

/* The innermost range around the middle of a call's time in the API, or NO_INDEX. */
static inline uint32_t host_map_range_of(const struct host_map *map, const struct call *call)
{
    return call->issue_ns == NO_TIME ? NO_INDEX
                                     : host_map_range_at(map, call->thread, call->issue_ns + call->api_ns / 2);
}

/* The range that names the host's own time in this one, which may be NO_INDEX; or NO_INDEX. */
static inline uint32_t host_map_place_of(const struct host_map *map, uint32_t range)
{
    if (range == NO_INDEX) return NO_INDEX;
    /* A frame of the stack says more than a whole step does. */
    const struct range_node *node = &map->nodes[range];
    return node->source != NO_INDEX && (node->label == NO_INDEX || map->nodes[node->label].is_step) ? node->source
                                                                                                    : node->label;
}

/* Reports the innermost ranges of a stretch of host time, piece by piece. The host passes from `thread_before` to
 * `thread` somewhere in it, so where `thread` is inside no range, `thread_before` is looked at. `range` is NO_INDEX
 * where neither is. */
struct host_stretch {
    int64_t start_ns, end_ns;
    uint32_t thread, thread_before;
};
typedef void span_visitor(void *context, uint32_t range, int64_t ns);
void host_map_visit(const struct host_map *map, struct host_stretch stretch, span_visitor *visit, void *context);

#endif
