/* Runs with many groups of overlapping kernels, which recovery fits on several threads. */
#include "model/base/array.h"
#include "tests/support/predicting.h"
#include "tests/support/random_numbers.h"

enum { KERNELS = 6000, STREAMS = 4, KINDS = 6 };

/* A wait ends each group. With so few kinds, some short groups recur and some do not. The long ones have several
 * windows, and recur when the kinds start again. */
static const struct layout {
    int group_kernels, period;
    double tolerance_percent; /* a window gets fewer rounds of correction than a short group */
} LAYOUTS[] = {{STREAMS, KERNELS, 0.2}, {600, 1200, 1}};

/* The blocks are so large that average loads alone put the short groups' time 6% off. Returns that time. */
static double write_program(const char *path, struct layout layout)
{
    FILE *out = fopen(path, "w");
    double total_ns = 0;
    uint64_t random = 1;
    fputs("kind,name,stream,duration_ns,grid,block,registers,device\n", out);
    for (int i = 0; i < KERNELS; i++) {
        if (i % layout.period == 0) random = 1;
        int kind = (int)random_below(&random, KINDS), ns = 40000 + 9000 * kind + (int)(random >> 54);
        fprintf(out, "kernel,k%d,%d,%d,%d,%d,32,a100\n", kind, i % STREAMS, ns, 20 + 31 * kind, 1024 >> kind % 3);
        if ((i + 1) % layout.group_kernels == 0) fputs("device_sync,,,,,,,\n", out);
        total_ns += ns;
    }
    ck_assert_int_eq(fclose(out), 0);
    return total_ns;
}

static const char *sweep_on_threads(const char *trace, const char *threads)
{
    struct run run = RUN_SIM("sweep", "--json", "--jobs", threads, "--vary", "queues=1,8", trace);
    ck_assert_int_eq(run.status, 0);
    return run.out;
}

START_TEST(the_fit_gives_the_times_alone_and_does_not_depend_on_the_threads)
{
    const char *program = scratch_path("program.csv"), *recorded = scratch_path("recorded.csv");
    double alone_ns = write_program(program, LAYOUTS[_i]);
    assert_near(time_alone_ns(replay_of_timeline(program, recorded)), alone_ns, LAYOUTS[_i].tolerance_percent);
    ck_assert_str_eq(sweep_on_threads(recorded, "1"), sweep_on_threads(recorded, "4"));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_fit_gives_the_times_alone_and_does_not_depend_on_the_threads, 0, COUNT_OF(LAYOUTS));
}
