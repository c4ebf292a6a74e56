/* The tournament tree against a plain search of its leaves. */
#include "model/engine/due_times.h"

#include "tests/support/random_numbers.h"
#include "tests/support/support.h"

enum { MOST_LEAVES = 300, CHANGES = 3000 };

/* Few values, so that many are equal. A GPU's clock can be negative. */
static double random_ns(uint64_t *random)
{
    return random_below(random, 8) ? ((double)random_below(random, 200) - 50) * 1234.5 : INFINITY;
}

static void check_due(const struct due_times *tree, const double *times, size_t count, double limit_ns)
{
    unsigned list[2 * MOST_LEAVES] = {0};
    bool listed[MOST_LEAVES] = {false};
    int due = due_times_collect(tree, limit_ns, list, 0), expected = 0;
    for (int i = 0; i < due; i++) listed[list[i]] = true;
    for (size_t i = 0; i < count; i++) {
        if (listed[i] != (times[i] <= limit_ns)) ck_abort_msg("leaf %zu, at %g, by %g", i, times[i], limit_ns);
        expected += listed[i];
    }
    ck_assert_int_eq(due, expected);
}

START_TEST(tree_finds_the_first_leaf_and_all_that_are_due_while_it_grows)
{
    uint64_t random = (uint64_t)_i;
    struct due_times tree;
    double times[MOST_LEAVES];
    size_t count = 0;
    ck_assert(due_times_init(&tree, MOST_LEAVES));
    for (int change = 0; change < CHANGES; change++) {
        size_t leaf = change % (CHANGES / MOST_LEAVES) ? random_below(&random, (uint32_t)count) : count++, first = 0;
        if (count > tree.leaves) due_times_grow(&tree);
        due_times_set(&tree, leaf, times[leaf] = random_ns(&random));
        for (size_t i = 0; i < count; i++) first = times[i] < times[first] ? i : first;
        ck_assert(due_times_first_leaf(&tree) == first && due_times_first(&tree) == times[first]);
        check_due(&tree, times, count, fmin(random_ns(&random), 1e9));
    }
    due_times_free(&tree);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, tree_finds_the_first_leaf_and_all_that_are_due_while_it_grows, 0, 4);
}
