#include "model/trace/ranges/host_map.h"

#include "model/base/array.h"
#include "model/trace/ranges/range_names.h"

#include <stdlib.h>

static bool add_span(struct host_map *map, struct host_span span, int64_t end_ns)
{
    if (end_ns <= span.start_ns) return true;
    if (!ARRAY_RESERVE(map->spans, map->span_capacity, map->span_count + 1) ||
        !ARRAY_RESERVE(map->threads, map->thread_capacity, map->thread_count + 1))
        return false;
    uint32_t thread = map->ranges[span.range].thread;
    if (!map->thread_count || map->threads[map->thread_count - 1].id != thread)
        map->threads[map->thread_count++] = (struct mapped_thread){thread, .first_span = (uint32_t)map->span_count};
    map->threads[map->thread_count - 1].end_span = (uint32_t)map->span_count + 1;
    map->first_ns = map->span_count ? MIN(map->first_ns, span.start_ns) : span.start_ns;
    map->last_ns = map->span_count ? MAX(map->last_ns, end_ns) : end_ns;
    map->spans[map->span_count++] = span;
    return true;
}

/* The open ranges are the chain of parents from `open`. A range that outlives its parent keeps the parent open too. */
static bool cut_into_spans(struct host_map *map, const struct trace *trace, const struct keyed *sorted)
{
    uint32_t open = NO_INDEX;
    int64_t now_ns = NO_TIME;
    for (size_t n = 0; n <= trace->range_count; n++) {
        const struct range *next = n < trace->range_count ? &trace->ranges[sorted[n].index] : NULL;
        if (next && (!next->text || next->end_ns <= next->start_ns)) continue;
        for (; open != NO_INDEX; open = map->nodes[open].parent) {
            const struct range *range = &trace->ranges[open];
            bool stays = next && next->thread == range->thread && next->start_ns < range->end_ns;
            int64_t until_ns = stays ? next->start_ns : range->end_ns;
            if (!add_span(map, (struct host_span){now_ns, open}, until_ns)) return false;
            now_ns = MAX(now_ns, until_ns);
            if (stays) break;
        }
        if (!next) break;
        map->nodes[sorted[n].index].parent = open;
        open = map->order[map->range_count++] = sorted[n].index;
        now_ns = next->start_ns;
    }
    return true;
}

static bool cut_into_slices(struct host_map *map)
{
    const uint32_t spans_per_slice = 8;
    map->slices = array_new_unset(map->span_count / spans_per_slice + 2 * map->thread_count, sizeof *map->slices);
    uint32_t count = 0;
    for (struct mapped_thread *thread = map->threads; map->slices && thread < map->threads + map->thread_count;
         thread++) {
        int64_t first_ns = map->spans[thread->first_span].start_ns;
        thread->first_slice = count;
        thread->slice_count = (thread->end_span - thread->first_span) / spans_per_slice + 1;
        thread->slice_ns = (map->spans[thread->end_span - 1].start_ns - first_ns) / thread->slice_count + 1;
        for (uint32_t slice = 0, span = thread->first_span; slice <= thread->slice_count; slice++) {
            while (span < thread->end_span && map->spans[span].start_ns - first_ns < slice * thread->slice_ns) span++;
            map->slices[count++] = span;
        }
    }
    return map->slices != NULL;
}

static bool takes_inner_time(const struct range_node *node)
{
    return node->is_operator || (!node->launches && !node->is_step);
}

void host_map_mark_launch(struct host_map *map, uint32_t range)
{
    for (; range != NO_INDEX && !map->nodes[range].launches; range = map->nodes[range].parent)
        map->nodes[range].launches = true;
}

void host_map_label(struct host_map *map, const struct trace *trace)
{
    for (const uint32_t *range = map->order; range < map->order + map->range_count; range++) {
        struct range_node *node = &map->nodes[*range];
        node->is_operator = range_is_operator(trace, &trace->ranges[*range]);
        node->is_step = range_is_profiler_step(trace, &trace->ranges[*range]);
        node->label = node->parent == NO_INDEX ? NO_INDEX : map->nodes[node->parent].label;
        node->source = node->parent == NO_INDEX ? NO_INDEX : map->nodes[node->parent].source;
        if (trace->ranges[*range].kind == RANGE_SOURCE)
            node->source = *range;
        else if (node->label == NO_INDEX || trace->ranges[*range].kind > RANGE_SOURCE ||
                 !takes_inner_time(&map->nodes[node->label]))
            node->label = *range;
    }
}

bool host_map_of_ranges(struct host_map *map, const struct trace *trace, struct error *error)
{
    *map = (struct host_map){trace->ranges, .node_count = trace->range_count};
    if (trace->range_count == 0) return true;
    struct keyed *sorted = array_new(trace->range_count, sizeof *sorted);
    map->nodes = array_new(trace->range_count, sizeof *map->nodes);
    map->order = array_new(trace->range_count, sizeof *map->order);
    bool ok =
        sorted && map->nodes && map->order && trace_sort_ranges(trace, sorted) && cut_into_spans(map, trace, sorted);
    free(sorted);
    return (ok && cut_into_slices(map)) || fail_memory(error);
}

bool host_map_build(struct host_map *map, const struct trace *trace, struct error *error)
{
    if (!host_map_of_ranges(map, trace, error)) return false;
    for (size_t i = 0; map->span_count && i < trace->count; i++)
        if (kind_is_gpu(trace->calls[i].kind)) host_map_mark_launch(map, host_map_range_of(map, &trace->calls[i]));
    host_map_label(map, trace);
    return true;
}

void host_map_free(struct host_map *map)
{
    free(map->spans);
    free(map->threads);
    free(map->slices);
    free(map->nodes);
    free(map->order);
    *map = (struct host_map){0};
}

/* Some spans of one thread, up to its last. */
struct span_list {
    const struct host_span *first, *end;
};

/* Of the first. */
static int64_t span_end_ns(const struct host_map *map, struct span_list spans)
{
    int64_t end_ns = map->ranges[spans.first->range].end_ns;
    return spans.first + 1 < spans.end ? MIN(end_ns, spans.first[1].start_ns) : end_ns;
}

/* The first of the thread's spans to begin after that time. */
static size_t first_span_after(const struct host_map *map, const struct mapped_thread *thread, int64_t ns)
{
    int64_t first_ns = map->spans[thread->first_span].start_ns;
    if (ns < first_ns) return thread->first_span;
    if (ns >= map->spans[thread->end_span - 1].start_ns) return thread->end_span;
    const uint32_t *slice = &map->slices[thread->first_slice + (ns - first_ns) / thread->slice_ns];
    return slice[0] + COUNT_UP_TO(map->spans + slice[0], slice[1] - slice[0], start_ns, ns);
}

/* The thread's spans that end after that time. */
static struct span_list spans_after(const struct host_map *map, uint32_t id, int64_t ns)
{
    size_t at = COUNT_UP_TO(map->threads, map->thread_count, id, id);
    const struct mapped_thread *thread = at ? &map->threads[at - 1] : NULL;
    if (!thread || thread->id != id) return (struct span_list){NULL, NULL};
    const struct host_span *end = map->spans + thread->end_span;
    size_t next = first_span_after(map, thread, ns);
    next -= next > thread->first_span && span_end_ns(map, (struct span_list){map->spans + next - 1, end}) > ns;
    return (struct span_list){map->spans + next, end};
}

uint32_t host_map_range_at(const struct host_map *map, uint32_t thread, int64_t ns)
{
    struct span_list spans = spans_after(map, thread, ns);
    return spans.first != spans.end && spans.first->start_ns <= ns ? spans.first->range : NO_INDEX;
}

static void visit_uncovered(const struct host_map *map, struct host_stretch part, span_visitor *visit, void *context)
{
    if (part.end_ns <= part.start_ns) return;
    if (part.thread == part.thread_before)
        visit(context, NO_INDEX, part.end_ns - part.start_ns);
    else
        host_map_visit(map, (struct host_stretch){part.start_ns, part.end_ns, part.thread_before, part.thread_before},
                       visit, context);
}

void host_map_visit(const struct host_map *map, struct host_stretch stretch, span_visitor *visit, void *context)
{
    for (struct span_list spans = spans_after(map, stretch.thread, stretch.start_ns);
         spans.first != spans.end && spans.first->start_ns < stretch.end_ns; spans.first++) {
        const struct host_span *span = spans.first;
        visit_uncovered(map,
                        (struct host_stretch){stretch.start_ns, span->start_ns, stretch.thread, stretch.thread_before},
                        visit, context);
        int64_t until_ns = MIN(span_end_ns(map, spans), stretch.end_ns);
        visit(context, span->range, until_ns - MAX(span->start_ns, stretch.start_ns));
        stretch.start_ns = until_ns;
    }
    visit_uncovered(map, stretch, visit, context);
}
