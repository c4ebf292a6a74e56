/* The map of the host's ranges against a plain search of them. */
#include "model/trace/ranges/host_map.h"

#include "tests/support/random_numbers.h"
#include "tests/support/support.h"

enum { THREADS = 3 };

/* Ranges come in bursts, so that some of a thread's time has many and most has none. A range may hold another. */
static void add_ranges(struct trace *trace, uint32_t thread, uint64_t *random)
{
    struct error error = {0};
    struct range range = {.end_ns = -1000, .thread = thread};
    ck_assert(trace_add_text(trace, "range", 5, &range.text, &error));
    for (uint32_t count = 1 + random_below(random, 150); count > 0; count--) {
        range.start_ns = range.end_ns + random_below(random, random_below(random, 20) ? 3 : 1000000);
        range.end_ns = range.start_ns + 1 + random_below(random, 30);
        struct range inner = {range.start_ns + 1, range.end_ns - random_below(random, 3), thread, .text = range.text};
        ck_assert(trace_add_range(trace, &range, &error));
        if (inner.start_ns < inner.end_ns && random_below(random, 2)) ck_assert(trace_add_range(trace, &inner, &error));
    }
}

static uint32_t innermost(const struct trace *trace, uint32_t thread, int64_t ns)
{
    for (uint32_t i = (uint32_t)trace->range_count; i-- > 0;)
        if (trace->ranges[i].thread == thread && trace->ranges[i].start_ns <= ns && ns < trace->ranges[i].end_ns)
            return i;
    return NO_INDEX;
}

START_TEST(innermost_range_is_found_on_both_sides_of_every_start_and_end)
{
    uint64_t random = (uint64_t)_i;
    struct trace trace = {0};
    struct host_map map;
    for (uint32_t thread = 0; thread < THREADS; thread++) add_ranges(&trace, 2 * thread + 1, &random);
    ck_assert(host_map_build(&map, &trace, &(struct error){0}));
    for (const struct range *range = trace.ranges; range < trace.ranges + trace.range_count; range++) {
        const int64_t times[] = {range->start_ns - 1, range->start_ns, range->end_ns - 1, range->end_ns};
        for (uint32_t thread = 0; thread <= 2 * THREADS; thread++)
            for (size_t i = 0; i < 4; i++)
                if (host_map_range_at(&map, thread, times[i]) != innermost(&trace, thread, times[i]))
                    ck_abort_msg("thread %u at %ld", thread, (long)times[i]);
    }
    host_map_free(&map);
    trace_free(&trace);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, innermost_range_is_found_on_both_sides_of_every_start_and_end, 0, 10);
}
