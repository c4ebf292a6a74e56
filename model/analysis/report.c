#include "model/analysis/report.h"

#include "model/analysis/advice/sampled_advice.h"
#include "model/analysis/caveats.h"
#include "model/analysis/outline.h"
#include "model/analysis/predict/uncertainty.h"
#include "model/analysis/schedule/quick_try.h"
#include "model/analysis/timeline/call_ids.h"
#include "model/analysis/timeline/timeline.h"
#include "model/trace/selection.h"

#include <stdlib.h>

enum { ADVICE_RANGES_BELOW_CALLS = 50000 };

static bool includes(unsigned parts, unsigned part)
{
    return (parts & part) == part;
}

static bool compare_with_measured(struct report *report, struct error *error)
{
    struct trace *measured = &report->measured;
    if (!trace_keep_busiest_gpu(measured, error)) return false;
    notes_add_all(&report->notes, &measured->notes);
    if (trace_span_ns(measured) <= 0)
        return fail(error, "%s: it has no start times, so it is not a measured run to compare with",
                    trace_text(measured, measured->path));
    trace_restart_clock(measured);
    if (!compare_runs(&report->timeline, measured, &report->comparison, error)) return false;
    if (!report->comparison.pair_count)
        notes_add(&report->notes,
                  "The measured run makes other calls than the prediction (%zu against %zu), so only the runtimes are "
                  "compared.",
                  trace_gpu_calls(measured), report->prediction.totals.calls);
    return true;
}

static bool add_timeline(struct report *report, struct error *error)
{
    return timeline_build(&report->prediction, &report->path, &report->timeline, error) &&
           (!report->measured.count || compare_with_measured(report, error));
}

static bool add_detail(struct report *report, struct error *error)
{
    return detail_of_prediction(&report->detail, &report->prediction, &report->by_rank, error) &&
           (!report->measured.count || detail_of_recording(&report->measured_detail, &report->measured, error));
}

struct advising {
    struct report *report;
    struct progress_hook progress;
};

static bool find_advice(void *context, size_t pass, struct error *error)
{
    const struct advising *advising = context;
    struct report *report = advising->report;
    if (pass == 0)
        return advise(&report->prediction, &report->path, report->parts & REPORT_ADVICE_RANGES, advising->progress,
                      &report->advice, error);
    note_better_plan(&report->prediction, &report->notes);
    return true;
}

bool report_extend(struct report *report, unsigned parts, struct progress_hook progress, struct error *error)
{
    struct prediction *prediction = &report->prediction;
    unsigned had = report->parts, has = report->parts |= parts;
    if (has & ~had & REPORT_RANGE && !estimate_range(prediction, &report->shared, error)) return false;
    if (has & REPORT_ADVICE && has & ~had & (REPORT_ADVICE | REPORT_ADVICE_RANGES)) {
        advice_free(&report->advice);
        if (!parallel_passes(had & REPORT_ADVICE ? 1 : 2, find_advice, &(struct advising){report, progress},
                             prediction->workload->count, error))
            return false;
    }
    if (has & ~had & REPORT_TIMELINE && !add_timeline(report, error)) return false;
    if (includes(has, REPORT_CALL_IDS) && !includes(had, REPORT_CALL_IDS) &&
        !timeline_add_call_ids(&report->timeline, prediction, error))
        return false;
    /* The run before needs a simulation of its own, so it is built while less memory is taken. */
    if (includes(has, REPORT_BEFORE) && !includes(had, REPORT_BEFORE) && !report->measured.count &&
        !question_is_replay(&prediction->question) && !before_run_build(&report->before, prediction, error))
        return false;
    if (has & ~had & REPORT_DETAIL && !add_detail(report, error)) return false;
    outline_choose(report);
    return true;
}

static bool explain(void *context, size_t pass, struct error *error)
{
    struct report *report = context;
    const struct prediction *prediction = &report->prediction;
    if (pass == 0)
        return kernel_breakdown_find(&report->kernels, prediction, &report->path, error) &&
               shared_traces_find(&report->shared, prediction, error) &&
               bus_bandwidth_find(&report->bandwidth, prediction, error) &&
               ranks_figures_find(&report->by_rank, prediction, error);
    note_caveats(prediction, &report->path, &report->notes);
    find_warnings(prediction, &report->outline.warnings);
    return true;
}

bool report_build(struct report *report, const struct question *question, const struct target *target, unsigned parts,
                  struct progress_hook progress, struct error *error)
{
    struct prediction *prediction = &report->prediction;
    report->target = *target;
    notes_add_all(&report->notes, &question->job->notes);
    struct sm_usage *sm_usage = parts & REPORT_SM_USAGE ? &report->sm_usage : NULL;
    if (sm_usage && question->job->of_ranks)
        return fail_usage(error, "--view sms shows one GPU; leave out --ranks, and choose a file or a --gpu");
    if (!what_if_match(question->what_if, question->job, &report->notes, error) ||
        !predict(question, prediction, sm_usage, &report->notes, error) ||
        !critical_path_find(prediction, &report->path, error) ||
        !parallel_passes(2, explain, report, prediction->workload->count, error))
        return false;
    for (size_t i = 0; i < report->sm_usage.count; i++) {
        report->sm_usage.spans[i].start_ns -= prediction->schedule.first_ns;
        report->sm_usage.spans[i].end_ns -= prediction->schedule.first_ns;
    }
    bool is_long = prediction->totals.calls >= LONG_PROGRAM_CALLS, sampled = false;
    if (parts & REPORT_ADVICE_IF_SHORT && !is_long) parts |= REPORT_ADVICE;
    if (parts & REPORT_ADVICE_IF_SHORT && is_long &&
        !advise_by_sample(prediction, &report->advice, &sampled, &report->notes, error))
        return false;
    if (sampled) report->parts |= REPORT_ADVICE | REPORT_ADVICE_RANGES;
    if (prediction->totals.calls < ADVICE_RANGES_BELOW_CALLS) parts |= REPORT_ADVICE_RANGES;
    return report_extend(report, parts | (report->measured.count ? REPORT_CALL_IDS : 0), progress, error);
}

void report_free(struct report *report)
{
    prediction_free(&report->prediction);
    free(report->shared.items);
    ranks_figures_free(&report->by_rank);
    free(report->bandwidth.rows);
    advice_free(&report->advice);
    texts_free(&report->kernels.operators);
    critical_path_free(&report->path);
    trace_free(&report->timeline);
    run_detail_free(&report->detail);
    run_detail_free(&report->before.detail);
    trace_free(&report->measured);
    run_detail_free(&report->measured_detail);
    free(report->sm_usage.spans);
    free(report->comparison.pairs);
    notes_free(&report->notes);
    notes_free(&report->outline.warnings);
}
