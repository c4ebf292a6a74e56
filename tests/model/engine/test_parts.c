/* A run that is simulated in parts must come out as it does in one piece. */
#include "tests/support/predicting.h"
#include "tests/support/random_programs.h"

#include "model/base/parallel.h"

enum { LEAST_TASKS = 10 };

/* With `timed`, the host's calls have recorded times, and otherwise the device's usual costs. */
static void run_rounds(struct experiment *experiment, int seed, bool timed)
{
    begin(experiment, seed);
    struct trace *trace = &experiment->trace;
    uint32_t streams = between(experiment, 1, 6);
    for (int64_t now_ns = 0; trace->count < 80; now_ns += between(experiment, 20000, 400000)) {
        struct call call = choose_call(experiment, streams);
        if (trace->count && one_in(experiment, 8)) call = call_new(CALL_DEVICE_SYNC);
        if (timed) call.issue_ns = now_ns, call.api_ns = 2000;
        add_random_call(experiment, call);
    }
    ck_assert(trace_finish(trace, &experiment->error));
    predict_program(experiment);
}

static bool outcomes_agree(const struct outcome *a, const struct outcome *b)
{
    return a->issue_ns == b->issue_ns && a->return_ns == b->return_ns && a->ready_ns == b->ready_ns &&
           a->start_ns == b->start_ns && a->end_ns == b->end_ns && a->blocker == b->blocker &&
           a->host_blocker == b->host_blocker && a->reason == b->reason && a->queue_was_full == b->queue_was_full;
}

/* Returns whether the workload could be cut. */
static bool compare_ways(const struct workload *workload, int seed)
{
    struct schedule joined, whole;
    if (!simulate_in_parts(workload, LEAST_TASKS, &joined)) return false;
    ck_assert(simulate_uncut(workload, &whole, NULL, &(struct error){0}));
    for (size_t i = 0; i < workload->count; i++)
        if (!outcomes_agree(&joined.outcomes[i], &whole.outcomes[i])) ck_abort_msg("seed %d: task %zu", seed, i);
    ck_assert(joined.first_ns == whole.first_ns && joined.last_ns == whole.last_ns);
    ck_assert(joined.exact_until_ns == whole.exact_until_ns && joined.copies_tied == whole.copies_tied);
    ck_assert_mem_eq(&joined.mean, &whole.mean, offsetof(struct gpu_usage, idle));
    ck_assert_uint_eq(joined.gpus->idle_count, whole.gpus->idle_count);
    ck_assert_mem_eq(joined.gpus->idle, whole.gpus->idle, whole.gpus->idle_count * sizeof *whole.gpus->idle);
    schedule_free(&joined);
    schedule_free(&whole);
    return true;
}

START_TEST(parts_joined_give_the_schedule_of_the_whole)
{
    struct thread_limit limit;
    int cut = 0;
    thread_limit_begin(&limit, 1 + (size_t)_i % 3);
    for (int seed = _i * SEEDS_PER_TEST; seed < (_i + 1) * SEEDS_PER_TEST; seed++) {
        struct experiment experiment;
        run_rounds(&experiment, seed, seed % 2);
        cut += compare_ways(experiment.prediction.workload, seed);
        finish(&experiment);
    }
    thread_limit_end(&limit);
    ck_assert_int_gt(cut, 0);
}
END_TEST

/* A recording can show that a wait let some calls run on. Those then meet the calls behind the wait. */
START_TEST(waits_that_leave_calls_running_keep_the_run_whole)
{
    int refused = 0;
    for (int seed = 1; seed < SEEDS_PER_TEST; seed += 2) {
        struct experiment experiment;
        struct workload workload;
        run_rounds(&experiment, seed, true);
        ck_assert(plan(&experiment.prediction.question, LIKELY_VARIANT, &workload, NULL, &experiment.error));
        bool could_be_cut = compare_ways(&workload, seed);
        size_t kept = 0;
        for (const struct edge *edge = workload.edges; edge < workload.edges + workload.edge_count; edge++)
            if (workload.tasks[edge->task].kind != CALL_DEVICE_SYNC) workload.edges[kept++] = *edge;
        workload.edge_count = kept;
        ck_assert(workload_finish(&workload, &experiment.error));
        refused += !compare_ways(&workload, seed) && could_be_cut;
        workload_free(&workload);
        finish(&experiment);
    }
    ck_assert_int_gt(refused, 0);
}
END_TEST

/* Each round takes 3 ms, and the host 1 ms before the next. */
START_TEST(long_program_takes_as_long_as_its_rounds)
{
    enum { ROUNDS = 10000 };
    const char *path = scratch_path("rounds.csv");
    FILE *out = fopen(path, "w");
    fputs("kind,stream,issue_ms,api_ms,duration_ms,grid,block\n", out);
    for (int ms = 0; ms < 4 * ROUNDS; ms += 4)
        fprintf(out, "kernel,1,%d,0,3,1,32\nkernel,2,%d,0,2,1,32\ndevice_sync,,%d,3,,,\n", ms, ms, ms);
    ck_assert_int_eq(fclose(out), 0);
    const char *json = RUN_SHELL(text_of("\"$SIM\" --json --no-advise %s %s", plain_device(""), path)).out;
    assert_near(json_number(json, "predicted_ns"), (4 * ROUNDS - 1) * 1e6, 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, parts_joined_give_the_schedule_of_the_whole, 0, seed_batches());
    tcase_add_test(tests, waits_that_leave_calls_running_keep_the_run_whole);
    tcase_add_test(tests, long_program_takes_as_long_as_its_rounds);
}
