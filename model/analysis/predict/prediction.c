#include "model/analysis/predict/prediction.h"

#include "model/analysis/hardware/prices.h"
#include "model/analysis/predict/baseline.h"
#include "model/analysis/predict/bounds.h"
#include "model/base/array.h"
#include "model/base/parallel.h"
#include "model/workload/thresholds.h"

#include <assert.h>
#include <stdlib.h>

bool question_is_replay(const struct question *question)
{
    return question->job->run_count == 1 && what_if_is_empty(question->what_if) &&
           device_same_figures(&question->job->programs[0].recorded_on, question->device);
}

/* What of a task is taken from the recording as it is, and not modelled. */
static void add_up_copied(const struct workload *workload, const struct schedule *schedule, size_t index,
                          struct totals *totals)
{
    const struct task *task = &workload->tasks[index];
    totals->copied_gaps_ns += task->gap_origin == ORIGIN_RECORDED ? task->gap_ns : 0;
    if (task->pageable && task->blocks_host && !task_cost_is_assumed(task) &&
        schedule->outcomes[index].start_ns > schedule->first_ns)
        totals->staging_ns += MAX(task->submit_ns - workload->usual.api_ns, 0) + MAX(task->api_ns, 0);
}

/* Adds up one GPU's tasks. In a job, the serial time and the host's are those of the rank that has the most. */
static void add_up_gpu(const struct prediction *prediction, size_t gpu, struct totals *totals)
{
    const struct workload *workload = prediction->workload;
    const struct schedule *schedule = &prediction->schedule;
    struct stream_plan plan = what_if_streams(prediction->question.what_if);
    /* With no overlap the calls run one after another, and the GPU's idle time is still there. */
    int64_t idle_ns = totals->predicted_ns - schedule->gpus[gpu].active_ns, serial_ns = idle_ns, host_late_ns = 0;
    struct extent own = gpu_extent(workload, gpu);
    for (size_t i = own.first_task; i < own.end_task; i++) {
        const struct task *task = &workload->tasks[i];
        const struct outcome *outcome = &schedule->outcomes[i];
        if (!kind_is_gpu(task->kind) || task->kind == CALL_HOST_FUNCTION) continue;
        totals->calls++;
        serial_ns += task->waits_for_peers ? outcome->end_ns - outcome->start_ns : task->work_ns;
        add_up_copied(workload, schedule, i, totals);
        if ((plan.split || plan.chunks) && kind_is_transfer(task->kind))
            totals->chunk_bytes = MAX(totals->chunk_bytes, llround((double)task_spec(workload, task)->bytes *
                                                                   workload->programs[task->program].byte_share));
        int64_t latency_ns = MIN(task->latency_ns, outcome->start_ns - schedule->first_ns);
        if (latency_ns && task_spec(workload, task)->host_memory == MEMORY_MANAGED && latency_ns <= FAULT_SERVICE_NS)
            continue;
        totals->unexplained_ns += latency_ns;
        host_late_ns += task_cost_is_assumed(task) ? latency_ns : 0;
    }
    totals->serial_ns = MAX(totals->serial_ns, serial_ns);
    /* Without API records, the host is taken to be at work while a late call keeps the GPU idle. */
    totals->busy_ns[BUSY_HOST] = MAX(totals->busy_ns[BUSY_HOST], MIN(host_late_ns, idle_ns));
}

struct sums {
    struct prediction *prediction;
    int64_t host_ns, gpu_bound_ns, steps_ns;
};

enum { PASS_GPUS, PASS_GPU_BOUND, PASS_HOST, PASS_STEPS, PASS_COUNT };

static bool run_pass(void *context, size_t pass, struct error *error)
{
    (void)error;
    struct sums *sums = context;
    struct prediction *prediction = sums->prediction;
    const struct question *question = &prediction->question;
    for (size_t gpu = 0; pass == PASS_GPUS && gpu < prediction->workload->gpu_count; gpu++)
        add_up_gpu(prediction, gpu, &prediction->totals);
    if (pass == PASS_GPU_BOUND) sums->gpu_bound_ns = gpu_bound_ns(prediction->workload);
    if (pass == PASS_HOST) sums->host_ns = host_busy_ns(prediction->workload, &prediction->schedule);
    if (pass == PASS_STEPS && question->job->run_count == 1)
        sums->steps_ns = steps_span_ns(prediction->workload, 0, &prediction->schedule);
    return true;
}

static bool run_has_startup(const struct job *job, size_t index)
{
    struct job run = job_of_run(job, index);
    for (size_t i = 0; i < run.program_count; i++)
        if (run.programs[i].has_startup) return true;
    return false;
}

/* Several runs are set against running them one after another. A run's first program speaks for it. */
static bool set_against_baseline(struct prediction *prediction, struct baseline *baseline, struct error *error)
{
    const struct question *question = &prediction->question;
    const struct job *job = question->job;
    const struct workload_program *planned = prediction->workload->programs;
    struct totals *totals = &prediction->totals;
    double work_ns = 0, before_ns = 0, steady_ns = 0, one_time_ns = 0;
    totals->replay_error_percent = NAN;
    for (size_t i = 0; i < job->run_count; i++) {
        double work_factor = planned[i].work_factor;
        bool has_startup = run_has_startup(job, i);
        if (question_is_replay(question)) baseline_from_replay(job, prediction->workload, &prediction->schedule);
        if (!baseline_of(job, i, work_factor != 1 || has_startup, baseline, error)) return false;
        steady_ns += (double)(has_startup ? baseline->repeat_ns : baseline->runtime_ns) * work_factor;
        one_time_ns += has_startup ? (double)(baseline->runtime_ns - baseline->repeat_ns) : 0;
        int64_t baseline_ns = baseline->runtime_ns, recorded_ns = job->runs[i].recorded_ns;
        totals->baseline_ns += baseline_ns;
        work_ns += (double)baseline_ns * work_factor;
        before_ns += (double)baseline_ns + (double)baseline->repeat_ns * (work_factor - 1);
        totals->recorded_ns =
            totals->recorded_ns != NO_TIME && recorded_ns != NO_TIME ? totals->recorded_ns + recorded_ns : NO_TIME;
        if (recorded_ns == NO_TIME) continue;
        prediction->recorded_duplex_ns += baseline->duplex_ns;
        prediction->recorded_overlap_ns += baseline->overlap_ns;
        if (job->programs->unprofiled_step_ns) continue;
        double off_percent = 100 * (double)(baseline_ns - recorded_ns) / (double)MAX(recorded_ns, 1);
        if (!(fabs(off_percent) < fabs(totals->replay_error_percent))) totals->replay_error_percent = off_percent;
    }
    bool one_factor = job->run_count == 1 || totals->baseline_ns == 0;
    totals->work_factor = one_factor ? planned->work_factor : work_ns / (double)totals->baseline_ns;
    totals->before_ns = planned_ns(before_ns);
    if (one_time_ns >= STARTUP_SHARE * (double)totals->baseline_ns) totals->steady.before_ns = planned_ns(steady_ns);
    totals->speedup = totals->predicted_ns ? (double)totals->before_ns / (double)totals->predicted_ns : 1;
    return true;
}

static void add_up_steps(struct prediction *prediction, int64_t span_ns, int64_t before_span_ns)
{
    const struct program *program = prediction->question.job->programs;
    struct totals *totals = &prediction->totals;
    if (span_ns == 0) return;
    totals->steps = (double)program->steps.count * totals->work_factor / prediction->workload->programs->batch_factor;
    totals->step_ns = llround((double)span_ns / totals->steps);
    totals->before_step_ns = llround((double)before_span_ns / (double)program->steps.count);
}

/* With --streams, the copies of a step run side by side. */
static bool counts_tokens(const struct question *question)
{
    return question->job->run_count == 1 && !what_if_restreams(question->what_if) &&
           program_serves_tokens(question->job->programs);
}

/* Sets `steps_ns` to the span of the steady steps. */
static bool add_up_steady(struct prediction *prediction, const struct baseline *baseline, int64_t *steps_ns,
                          struct error *error)
{
    struct runtimes *steady = &prediction->totals.steady;
    struct workload workload = {0};
    struct schedule schedule = {0};
    bool tokens = counts_tokens(&prediction->question), replay = question_is_replay(&prediction->question) && !tokens;
    bool ok = replay || (plan(&prediction->question, STEADY_VARIANT, &workload, NULL, error) &&
                         simulate(&workload, &schedule, NULL, error));
    if (ok)
        steady->predicted_ns =
            replay ? baseline->repeat_ns : MIN(schedule_runtime_ns(&schedule), prediction->totals.predicted_ns);
    if (ok && *steps_ns) *steps_ns = replay ? baseline->repeat_steps_ns : steps_span_ns(&workload, 0, &schedule);
    ok = ok && (!tokens || serving_of(&workload, &schedule, &prediction->totals.serving, error));
    steady->low_ns = steady->high_ns = steady->predicted_ns;
    schedule_free(&schedule);
    workload_free(&workload);
    return ok;
}

static bool add_up(struct prediction *prediction, struct error *error)
{
    struct totals *totals = &prediction->totals;
    totals->predicted_ns = schedule_runtime_ns(&prediction->schedule);
    totals->low_ns = totals->high_ns = totals->predicted_ns;
    totals->gpu_idle_ns = totals->predicted_ns - prediction->schedule.mean.active_ns;
    totals->communication_ns = prediction->schedule.mean.communication_ns;
    totals->exposed_communication_ns = prediction->schedule.mean.exposed_communication_ns;
    totals->streams = prediction->workload->stream_count;
    struct sums sums = {.prediction = prediction};
    parallel_passes(PASS_COUNT, run_pass, &sums, prediction->workload->count, NULL); /* none can fail */
    totals->lower_bound_ns = MAX(sums.gpu_bound_ns, sums.host_ns);
    totals->busy_ns[BUSY_HOST] = MIN(sums.host_ns + totals->busy_ns[BUSY_HOST], totals->predicted_ns);
    for (enum busy_class class = 0; class < BUSY_CLASSES; class ++) {
        if (class != BUSY_HOST) totals->busy_ns[class] = prediction->schedule.mean.busy_ns[class];
        if (totals->busy_ns[class] > totals->busy_ns[totals->bottleneck]) totals->bottleneck = class;
    }

    struct baseline baseline = {0};
    if (!set_against_baseline(prediction, &baseline, error)) return false;
    totals->memory = memory_fit_of(&prediction->question, prediction->workload);
    totals->cost = cost_of(&prediction->question, totals->predicted_ns);
    if (counts_tokens(&prediction->question) &&
        !serving_of(prediction->workload, &prediction->schedule, &totals->serving, error))
        return false;
    if (totals->steady.before_ns && !add_up_steady(prediction, &baseline, &sums.steps_ns, error)) return false;
    add_up_steps(prediction, sums.steps_ns, totals->steady.before_ns ? baseline.repeat_steps_ns : baseline.steps_ns);
    return true;
}

bool predict(const struct question *question, struct prediction *prediction, struct sm_usage *sm_usage,
             struct notes *notes, struct error *error)
{
    *prediction = (struct prediction){.question = *question, .workload = &prediction->planned};
    if (question_is_replay(question))
        prediction->workload = replay_workload(question->job, &prediction->planned, error);
    else if (!plan(question, LIKELY_VARIANT, &prediction->planned, notes, error))
        return false;
    return prediction->workload &&
           simulate_for_job(question->job, prediction->workload, &prediction->schedule, sm_usage, error) &&
           add_up(prediction, error);
}

void prediction_free(struct prediction *prediction)
{
    workload_free(&prediction->planned);
    schedule_free(&prediction->schedule);
}

bool predict_runtime(const struct question *question, struct plan_variant variant, struct runtime *runtime,
                     struct error *error)
{
    struct workload workload;
    struct schedule schedule = {0};
    bool ok = plan(question, variant, &workload, NULL, error) && simulate(&workload, &schedule, NULL, error);
    if (ok) *runtime = (struct runtime){schedule_runtime_ns(&schedule), schedule.mean};
    schedule_free(&schedule);
    workload_free(&workload);
    return ok;
}

bool predict_from_runtime(const struct question *question, const struct runtime *runtime, struct prediction *prediction,
                          struct error *error)
{
    assert(!question_is_replay(question));
    *prediction =
        (struct prediction){*question, &prediction->planned, .schedule.mean = runtime->mean,
                            .totals = {.predicted_ns = runtime->ns, .low_ns = runtime->ns, .high_ns = runtime->ns}};
    struct baseline baseline = {0};
    return plan(question, LIKELY_VARIANT, &prediction->planned, NULL, error) &&
           set_against_baseline(prediction, &baseline, error) &&
           (!prediction->totals.steady.before_ns || add_up_steady(prediction, &baseline, &(int64_t){0}, error));
}

const char *busy_class_name(enum busy_class class)
{
    static const char *const NAMES[BUSY_CLASSES] = {"kernels", "h2d", "d2h", "host"};
    return NAMES[class];
}
