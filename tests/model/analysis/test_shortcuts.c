/* The ways in which sim saves work must give what the plain way does. */
#include "tests/support/random_programs.h"

#include "model/analysis/predict/known_run.h"
#include "model/analysis/predict/uncertainty.h"
#include "model/base/array.h"
#include "model/whatif/edit_options.h"
#include "model/whatif/variants.h"
#include "tests/support/predicting.h"
#include "tests/support/reading.h"

#include <stdlib.h>

/* The engine rounds each end up to a nanosecond, from times that it sums in another order. */
enum { ROUNDING_NS = 2 };

static int64_t runtime_ns(const struct workload *workload)
{
    struct schedule schedule;
    struct error error = {0};
    ck_assert_msg(simulate(workload, &schedule, NULL, &error), "%s", error.message);
    int64_t ns = schedule_runtime_ns(&schedule);
    schedule_free(&schedule);
    return ns;
}

/* The experiment logs the SMs, and for that the engine places every kernel's blocks. */
static void check_undisturbed(struct experiment *experiment, int seed)
{
    const struct prediction *logged = &experiment->prediction;
    struct schedule schedule;
    ck_assert(simulate(logged->workload, &schedule, NULL, &experiment->error));
    for (size_t i = 0; i < logged->workload->count; i++) {
        const struct outcome *ours = &schedule.outcomes[i], *theirs = &logged->schedule.outcomes[i];
        if (llabs(ours->start_ns - theirs->start_ns) > ROUNDING_NS ||
            llabs(ours->end_ns - theirs->end_ns) > ROUNDING_NS)
            ck_abort_msg("seed %d: call %zu ends at %ld, but with its blocks placed at %ld", seed, i,
                         (long)ours->end_ns, (long)theirs->end_ns);
    }
    schedule_free(&schedule);
}

START_TEST(a_kernel_run_in_one_step_ends_when_its_placed_blocks_would)
{
    for_seeds(_i, check_undisturbed);
}
END_TEST

static void check_variants(struct experiment *experiment, int seed)
{
    const struct question *question = &experiment->prediction.question;
    for (int steady = 0; steady < 2; steady++) {
        struct plan_variant variant = {
            .estimate = seed % 2 ? ESTIMATE_SLOW : ESTIMATE_FAST, .varied = VARY_RECORDING, .steady = steady};
        struct workload derived, planned;
        ck_assert(variant_follows_likely(question, variant));
        ck_assert(plan_from_likely(question, experiment->prediction.workload, variant, &derived, &experiment->error));
        ck_assert(plan(question, variant, &planned, NULL, &experiment->error));
        ck_assert_msg(runtime_ns(&derived) == runtime_ns(&planned), "seed %d", seed);
        workload_free(&derived);
        workload_free(&planned);
    }
}

START_TEST(a_variant_of_the_likely_plan_is_the_one_planned_anew)
{
    for_seeds(_i, check_variants);
}
END_TEST

static void check_range_from_runtime(struct experiment *experiment, int seed)
{
    struct prediction *whole = &experiment->prediction, brief;
    struct runtime runtime;
    if (question_is_replay(&whole->question)) return;
    prediction_free(whole);
    struct question question = {&experiment->job, &experiment->device, &experiment->what_if};
    ck_assert(predict(&question, whole, NULL, NULL, &experiment->error));
    ck_assert(predict_runtime(&question, LIKELY_VARIANT, &runtime, &experiment->error));
    ck_assert(predict_from_runtime(&question, &runtime, &brief, &experiment->error));
    ck_assert(estimate_range(whole, NULL, &experiment->error) && estimate_range(&brief, NULL, &experiment->error));
    const struct totals *ours = &brief.totals, *theirs = &whole->totals;
    ck_assert_msg(ours->predicted_ns == theirs->predicted_ns && ours->before_ns == theirs->before_ns &&
                      ours->low_ns == theirs->low_ns && ours->high_ns == theirs->high_ns,
                  "seed %d", seed);
    prediction_free(&brief);
}

START_TEST(a_range_from_the_runtime_alone_is_that_of_the_whole_prediction)
{
    for_seeds(_i, check_range_from_runtime);
}
END_TEST

/* Bursts of calls, with pauses in which the GPU sometimes catches up and sometimes does not. */
static void run_bursts(struct experiment *experiment, int seed)
{
    begin(experiment, seed);
    uint32_t streams = between(experiment, 1, 6);
    for (int64_t now_ns = 0; experiment->trace.count < 200;) {
        struct call call = choose_call(experiment, streams);
        call.issue_ns = now_ns;
        call.api_ns = 2000;
        now_ns += one_in(experiment, 3) ? between(experiment, 1000000, 9000000) : 5000;
        ck_assert(trace_add_call(&experiment->trace, &call, &experiment->error));
    }
    ck_assert(trace_finish(&experiment->trace, &experiment->error));
    predict_program(experiment);
}

static void change_some_calls(struct experiment *experiment, struct workload *workload)
{
    for (uint32_t count = between(experiment, 1, 8); count > 0; count--) {
        struct task *task = &workload->tasks[between(experiment, 0, (uint32_t)workload->count - 1)];
        int64_t percent = between(experiment, 0, 300);
        if (one_in(experiment, 2)) {
            task->host_ns = task->host_ns * percent / 100;
            continue;
        }
        task->work_ns = task->work_ns * percent / 100;
        if (task->kind == CALL_KERNEL)
            shape_set_time(&workload->shapes[task->shape], &experiment->device, task->work_ns);
    }
}

START_TEST(simulating_only_the_changed_stretches_gives_the_whole_runtime)
{
    size_t stretches = 0;
    for (int seed = _i * SEEDS_PER_TEST; seed < (_i + 1) * SEEDS_PER_TEST; seed++) {
        struct experiment experiment;
        struct known_run run;
        struct workload changed = {0};
        int64_t ns;
        run_bursts(&experiment, seed);
        const struct prediction *present = &experiment.prediction;
        ck_assert(known_run_init(&run, present->workload, &present->schedule, &experiment.error));
        ck_assert(plan(&present->question, LIKELY_VARIANT, &changed, NULL, &experiment.error));
        change_some_calls(&experiment, &changed);
        ck_assert(known_run_changed_ns(&run, &changed, &ns, &experiment.error));
        ck_assert_msg(llabs(ns - runtime_ns(&changed)) <= ROUNDING_NS, "seed %d: %ld ns, and as a whole %ld", seed,
                      (long)ns, (long)runtime_ns(&changed));
        stretches += run.stretch_count;
        free(run.cuts);
        workload_free(&changed);
        finish(&experiment);
    }
    ck_assert_uint_gt(stretches, 5 * (size_t)SEEDS_PER_TEST);
}
END_TEST

/* Each copy on the legacy default stream orders the kernels around it, and once it is removed they inherit that. */
START_TEST(removed_calls_hand_on_only_the_waits_that_no_other_implies)
{
    enum { STREAMS = 200 };
    const char *trace = "kind,name,stream,duration_ms,grid,block\n";
    for (int i = 0; i < STREAMS; i++) trace = text_of("%skernel,work,%d,1,1,32\nd2h,copy,default,1,,\n", trace, i + 1);
    assert_near(predicted_ms(trace, text_of("%s --remove copy", plain_device(""))), STREAMS, 0.01);

    struct experiment experiment;
    begin(&experiment, 0);
    experiment.trace = read_ranges(scratch_file("streams.csv", trace));
    ck_assert(what_if_set(&experiment.what_if, "--remove", "copy", &experiment.error));
    predict_program(&experiment);
    ck_assert_uint_le(experiment.prediction.workload->edge_count, 2 * (size_t)STREAMS);
    finish(&experiment);
}
END_TEST

static const char *add_event(const char *events, const char *category, const char *name, int start, int length, int id)
{
    return text_of("%s, {\"ph\": \"X\", \"cat\": \"%s\", \"name\": \"%s\", \"pid\": 1, \"tid\": 1, \"ts\": %d, "
                   "\"dur\": %d, \"args\": {\"correlation\": %d}}",
                   events, category, name, start, length, id);
}

/* A range begins with each launch and lasts for three more, so every call is in up to four of the family. */
START_TEST(a_call_in_overlapping_ranges_counts_once_for_their_family)
{
    const char *events = "";
    for (int i = 1; i <= 10; i++) {
        events = add_event(events, "user_annotation", text_of("request %d", i), 20 * i, 70, i);
        events = add_event(events, "cuda_runtime", "cudaLaunchKernel", 20 * i + 2, 4, i);
        events = add_event(events, "kernel", "work", 20 * i + 8, 8, i);
    }
    const char *path = scratch_file("ranges.json", text_of("[{}%s]", events));
    assert_contains(RUN_SIM("summary", "--by", "range", "--csv", path).out, "\n10,10,80000,");
    ck_assert(json_number(RUN_SIM("--json", "--device", "a100", "--range", "request 3", path).out, "calls") == 4);
}
END_TEST

void add_tests(TCase *tests)
{
    int batches = seed_batches();
    tcase_add_loop_test(tests, a_kernel_run_in_one_step_ends_when_its_placed_blocks_would, 0, batches);
    tcase_add_loop_test(tests, a_variant_of_the_likely_plan_is_the_one_planned_anew, 0, batches);
    tcase_add_loop_test(tests, a_range_from_the_runtime_alone_is_that_of_the_whole_prediction, 0, batches);
    tcase_add_loop_test(tests, simulating_only_the_changed_stretches_gives_the_whole_runtime, 0, batches);
    tcase_add_test(tests, removed_calls_hand_on_only_the_waits_that_no_other_implies);
    tcase_add_test(tests, a_call_in_overlapping_ranges_counts_once_for_their_family);
}
