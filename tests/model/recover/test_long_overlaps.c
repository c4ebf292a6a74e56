/* Runs whose kernels overlap without a pause, for longer than the overlap fit simulates in full. */
#include "tests/support/predicting.h"
#include "tests/support/random_numbers.h"

enum { KERNELS = 40000, STREAMS = 32 };

/* Small kernels of 20 kinds, which slow each other but never wait for room. With `changes`, the last quarter has 20
 * other kinds, which no sample before them has. Returns their time alone. */
static double write_program(const char *path, bool changes)
{
    FILE *out = fopen(path, "w");
    double total_ns = 0;
    uint64_t random = 1;
    fputs("kind,name,stream,duration_ns,grid,block,registers,device\n", out);
    for (int i = 0; i < KERNELS; i++) {
        int kind = (int)random_below(&random, 20) + (changes && i >= KERNELS / 4 * 3 ? 20 : 0),
            ns = 8000 + 2000 * kind + (int)(random >> 54);
        fprintf(out, "kernel,k%d,%d,%d,%d,%d,32,a100\n", kind, i % STREAMS, ns, 1 + kind * 7 % 60, 128 << kind % 3);
        total_ns += ns;
    }
    ck_assert_int_eq(fclose(out), 0);
    return total_ns;
}

START_TEST(windows_that_take_the_usual_corrections_keep_the_kernels_time_alone)
{
    const char *program = scratch_path("program.csv"), *recorded = scratch_path("recorded.csv");
    double alone_ns = write_program(program, _i);
    const char *replay = replay_of_timeline(program, recorded);
    assert_near(time_alone_ns(replay), alone_ns, 0.5);
    assert_near(json_number(replay, "predicted_ns"), json_number(replay, "recorded_ns"), 0.1);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, windows_that_take_the_usual_corrections_keep_the_kernels_time_alone, 0, 2);
}
