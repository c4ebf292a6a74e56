#include "model/recover/recover_job.h"

#include "model/base/array.h"
#include "model/base/parallel.h"
#include "model/device/device_match.h"
#include "model/recover/call_sites.h"
#include "model/recover/clocks/clocks.h"
#include "model/recover/framework/framework.h"
#include "model/recover/host/pauses.h"
#include "model/recover/ranks/numbering.h"
#include "model/recover/ranks/rank_stages.h"
#include "model/recover/recover_program.h"
#include "model/recover/step_sample.h"
#include "model/recover/traits.h"
#include "model/trace/metrics.h"
#include "model/trace/names/short_names.h"
#include "model/trace/order/dependency_order.h"
#include "model/trace/order/presumed_order.h"
#include "model/trace/selection.h"
#include "model/workload/thresholds.h"

#include <ctype.h>
#include <stdlib.h>

struct job_builder {
    struct job *job;
    struct trace *traces; /* by program */
    const struct recording_facts *facts;
};

static bool place_on_one_gpu(struct job_builder *builder, struct trace *traces, size_t count, struct error *error)
{
    struct job *job = builder->job;
    job->programs = array_new(count, sizeof *job->programs);
    builder->traces = array_new(count, sizeof *builder->traces);
    if (!job->programs || !builder->traces) return fail_memory(error);
    job->gpu_count = 1;
    for (size_t i = 0; i < count; i++) {
        builder->traces[job->program_count++] = traces[i];
        traces[i] = (struct trace){0};
        if (!trace_keep_busiest_gpu(&builder->traces[i], error)) return false;
    }
    return true;
}

static bool prepare_program(void *context, size_t index, struct error *error)
{
    const struct job_builder *builder = context;
    struct program *program = &builder->job->programs[index];
    struct trace *trace = &builder->traces[index];
    if (!describe_recording_machine(trace, builder->facts->named, &program->recorded_on, &trace->notes, error))
        return false;
    if (builder->facts->late_us > 0)
        device_set_number(&program->recorded_on, "late_us", builder->facts->late_us, SOURCE_USER);
    int64_t late_ns = longest_launch_gap_ns(&program->recorded_on);
    for (struct call *call = trace->calls; trace->api_is_assumed && call < trace->calls + trace->count; call++)
        call->issue_ns = NO_TIME, call->api_ns = 0;
    bool has_both_clocks = trace_has_starts(trace) && trace_has_issues(trace);
    if (has_both_clocks && !(mend_misdated_calls(trace, late_ns, error) && align_host_clock(trace, late_ns, error) &&
                             presume_early_launches(trace, error)))
        return false;
    if (!presume_collective_order(trace, error)) return false;
    program->world_size = trace->world_size;
    if (trace_gpu_record(trace)) program->memory = trace_gpu_record(trace)->memory;
    program->origin_ns = trace_restart_clock(trace);
    return order_dependencies(trace, error) &&
           (!has_both_clocks || add_spin_waits(trace, builder->job, (uint32_t)index, error)) &&
           trace_add_short_names(trace, error) && collective_calls_find(&program->collectives, trace, error);
}

static bool check_sharing(const struct job_builder *builder, struct error *error)
{
    struct job *job = builder->job;
    const struct trace *traces = builder->traces;
    size_t with_collectives = 0;
    for (size_t i = 0; i < job->program_count; i++) {
        const struct device *first = &job->programs->recorded_on, *other = &job->programs[i].recorded_on;
        if (!builder->facts->named.target && !device_same_model(first, other))
            return fail(error, "%s is from %s and %s from %s; say with --device which GPU they are to share",
                        trace_text(traces, traces->path), first->id, trace_text(&traces[i], traces[i].path), other->id);
        with_collectives += job->programs[i].collectives.count > 0;
    }
    if (with_collectives > 1)
        notes_add(&job->notes, "These traces have collectives, and here they share one GPU. If they are the ranks of "
                               "one job, give --ranks.");
    return true;
}

static bool apply_metrics(const struct job_builder *builder, const struct trace *metrics, struct error *error)
{
    size_t matched = 0, kernels = 0;
    for (struct trace *trace = builder->traces; trace < builder->traces + builder->job->program_count; trace++) {
        if (!metrics_apply(trace, metrics, &matched, error)) return false;
        for (size_t call = 0; call < trace->count; call++) kernels += trace->calls[call].kind == CALL_KERNEL;
    }
    if (!matched)
        return fail(error,
                    "%s: --metrics matches no kernel: it has no SM or memory utilisation for any name in the trace; "
                    "compare the two files with `sim summary`",
                    trace_text(metrics, metrics->path));
    notes_add(&builder->job->notes, "--metrics gave figures for %zu of %zu kernel launches.", matched, kernels);
    return true;
}

struct program_passes {
    struct program *program;
    struct trace *trace;
    size_t gpu_count; /* of its job */
};

/* The two passes over a program write to different parts of it. */
static bool run_pass(void *context, size_t pass, struct error *error)
{
    const struct program_passes *passes = context;
    struct program *program = passes->program;
    struct trace *trace = passes->trace;
    if (pass == 0) return program_recover(program, trace, passes->gpu_count, &trace->notes, error);
    program->recorded_ns = trace_span_ns(trace);
    program->traits = traits_of(trace);
    /* A long trace's ranges are mapped later, once its calls have made room. */
    return steps_find(&program->steps, trace, error) &&
           (trace->count >= LONG_PROGRAM_CALLS || host_map_need(&program->host, trace, error));
}

static bool recover_calls(struct program_passes passes, bool is_alone, struct error *error)
{
    return parallel_passes(2, run_pass, &passes, is_alone ? passes.trace->count : 0, error) &&
           read_pauses(passes.program, passes.trace, &passes.trace->notes, error);
}

static bool recover_sample(struct program *whole, struct trace *steps, struct error *error)
{
    struct program *sample = whole->sample = malloc(sizeof *sample);
    if (!sample) return fail_memory(error);
    *sample = (struct program){.recorded_on = whole->recorded_on,
                               .texts = steps->texts,
                               .path = steps->path,
                               .streams = steps->streams,
                               .markers = steps->markers,
                               .marker_count = steps->marker_count,
                               .memory = whole->memory,
                               .world_size = whole->world_size};
    if (!collective_calls_find(&sample->collectives, steps, error) ||
        !recover_calls((struct program_passes){sample, steps, 1}, true, error))
        return false;
    /* How to cut the work into chunks or rounds is a matter of all of it. */
    sample->traits = whole->traits;
    sample->traits.most_chunks = 1;
    sample->traits.independent_rounds = 1;
    bool ok = call_sites_find(sample, steps, false, error);
    sample->ranges = steps->ranges;
    steps->ranges = NULL;
    return ok;
}

static bool add_sample(struct program *program, const struct trace *trace, struct error *error)
{
    struct trace steps;
    bool ok = step_sample_take(&steps, trace, &program->steps, error) &&
              (!steps.count || recover_sample(program, &steps, error));
    step_sample_free(&steps);
    return ok;
}

static bool recover_one(void *context, size_t index, struct error *error)
{
    const struct job_builder *builder = context;
    const struct job *job = builder->job;
    struct program *program = &job->programs[index];
    struct trace *trace = &builder->traces[index];
    bool is_alone = job->program_count == 1;
    if (!recover_calls((struct program_passes){program, trace, job->gpu_count}, is_alone, error)) return false;
    if (job->of_ranks) program_forget_replay(program); /* ranks are replayed together */
    return (!is_alone || job->of_ranks || trace->count < LONG_PROGRAM_CALLS || add_sample(program, trace, error)) &&
           call_sites_find(program, trace, !job->of_ranks, error);
}

/* Of ranks, notes that differ only in their numbers are given once, for the first rank that has one. */
static void gather_notes(struct job *job, const struct trace *traces)
{
    struct texts patterns = {0};
    bool repeated = false;
    for (size_t index = 0; index < job->program_count; index++) {
        if (!job->of_ranks) notes_add_all(&job->notes, &traces[index].notes);
        for (size_t i = 0; job->of_ranks && i < notes_count(&traces[index].notes); i++) {
            const char *note = notes_get(&traces[index].notes, i);
            char pattern[256];
            size_t length = 0, known = patterns.count;
            for (const char *at = note; *at && length < sizeof pattern; at++)
                if (isalpha((unsigned char)*at)) pattern[length++] = *at;
            text_id id;
            if (!texts_add(&patterns, pattern, length, &id) || id > known)
                notes_add(&job->notes, "On rank %d: %s", job->programs[index].rank, note);
            else
                repeated = true;
        }
    }
    if (repeated) notes_add(&job->notes, "A note that holds for several ranks is given only for the first of them.");
    texts_free(&patterns);
}

static bool list_runs(struct job *job, struct error *error)
{
    size_t count = job->of_ranks ? 1 : job->program_count, together = job->program_count / count;
    job->runs = array_new(count, sizeof *job->runs);
    if (!job->runs) return fail_memory(error);
    for (; job->run_count < count; job->run_count++) {
        struct recorded_run *run = &job->runs[job->run_count];
        *run = (struct recorded_run){job->run_count * together, together, NO_TIME, .lock = PTHREAD_MUTEX_INITIALIZER};
        for (const struct program *program = job->programs + run->first_program;
             program < job->programs + run->first_program + together; program++)
            if (program->recorded_ns != NO_TIME)
                run->recorded_ns = MAX(run->recorded_ns, program->clock_ns + program->recorded_ns);
    }
    return true;
}

/* The program takes the texts, streams, markers and ranges that its tasks refer to, and the rest is freed. */
static void use_up_trace(struct program *program, struct trace *trace)
{
    program->texts = trace->texts;
    program->path = trace->path;
    program->streams = trace->streams;
    program->markers = trace->markers;
    program->marker_count = trace->marker_count;
    program->ranges = trace->ranges;
    trace->texts = (struct texts){0};
    trace->streams = NULL;
    trace->markers = NULL;
    trace->ranges = NULL;
    trace_free(trace);
}

static bool find_framework_facts(void *job, size_t index, struct error *error)
{
    struct program *program = &((struct job *)job)->programs[index];
    return framework_facts_find(program, error) && (!program->sample || framework_facts_find(program->sample, error));
}

bool job_recover(struct job *job, struct trace *traces, size_t count, const struct recording_facts *facts,
                 struct error *error)
{
    struct job_builder builder = {job, NULL, facts};
    const struct progress_hook silent = {0};
    job->of_ranks = facts->of_ranks;
    bool ok = facts->of_ranks ? place_ranks(job, traces, count, &builder.traces, error)
                              : place_on_one_gpu(&builder, traces, count, error);
    ok = ok && parallel_try(job->program_count, prepare_program, &builder, silent, error) &&
         (facts->of_ranks || check_sharing(&builder, error)) &&
         (!facts->metrics || apply_metrics(&builder, facts->metrics, error)) &&
         parallel_try(job->program_count, recover_one, &builder, silent, error) &&
         (!facts->of_ranks || join_ranks(job, builder.traces, count == 1, error)) && list_runs(job, error);
    if (ok) gather_notes(job, builder.traces);
    for (size_t i = 0; i < job->program_count; i++) use_up_trace(&job->programs[i], &builder.traces[i]);
    for (size_t i = 0; i < count; i++) trace_free(&traces[i]);
    free(builder.traces);
    return ok && parallel_try(job->program_count, find_framework_facts, job, silent, error);
}

struct device job_target(const struct job *job, const struct device *named)
{
    struct device device = named ? *named : job->programs->recorded_on;
    inherit_measurements(&device, &job->programs->recorded_on);
    return device;
}
