#include "model/analysis/predict/uncertainty.h"

#include "model/analysis/predict/baseline.h"
#include "model/base/parallel.h"
#include "model/whatif/range_ends.h"
#include "model/whatif/variants.h"

/* The first two are the ends of the range. */
enum { FAST_END, SLOW_END, UNPROFILED, VARIANTS };

_Static_assert((int)VARIANTS == RANGE_PREPARATIONS, "each variant has a run before");

/* A run that moves by less than this share does not depend on the assumptions. */
static const double UNMOVED = 0.002;

/* The runtimes before and after a change, in each variant. */
struct pairs {
    const struct question *after, *before; /* `before` is NULL for the recording */
    struct plan_variant variants[VARIANTS];
    size_t count;
    int64_t after_ns[VARIANTS], before_ns[VARIANTS];
    struct assumption_set used[VARIANTS];
    struct shared_traces *shared;  /* gets the ends of each trace, unless it is NULL */
    const struct workload *likely; /* the plan of `after` with the likely values, or NULL */
};

static bool predict_after(struct pairs *pairs, size_t which, struct error *error)
{
    struct plan_variant variant = pairs->variants[which];
    struct workload workload;
    struct schedule schedule = {0};
    variant.used = &pairs->used[which];
    bool ok = pairs->likely && variant_follows_likely(pairs->after, variant)
                  ? plan_from_likely(pairs->after, pairs->likely, variant, &workload, error)
                  : plan(pairs->after, variant, &workload, NULL, error);
    ok = ok && simulate(&workload, &schedule, NULL, error);
    if (ok) pairs->after_ns[which] = schedule_runtime_ns(&schedule);
    for (size_t i = 0; ok && pairs->shared && which != UNPROFILED && i < pairs->shared->count; i++)
        *(which == FAST_END ? &pairs->shared->items[i].low_ns : &pairs->shared->items[i].high_ns) =
            shared_trace_ns(&workload, &schedule, i);
    schedule_free(&schedule);
    workload_free(&workload);
    return ok;
}

/* The variants after the change come first, and then those before it. */
static bool predict_one(void *context, size_t index, struct error *error)
{
    struct pairs *pairs = context;
    size_t which = index < pairs->count ? index : index - pairs->count;
    struct plan_variant variant = pairs->variants[which];
    if (index < pairs->count) return predict_after(pairs, which, error);
    if (pairs->before) {
        struct runtime before = {0};
        bool ok = predict_runtime(pairs->before, variant, &before, error);
        pairs->before_ns[which] = before.ns;
        return ok;
    }
    if (variant.varied == VARY_ALL) variant.varied = VARY_RECORDING;
    return baseline_varied(pairs->after->job, variant, &pairs->before_ns[which], error);
}

static double share_not_in(double ns, double other_ns)
{
    return ns > other_ns ? 1 - other_ns / ns : 0;
}

static struct pairs list_variants(const struct prediction *prediction, bool steady)
{
    const struct totals *totals = &prediction->totals;
    const struct gpu_usage *usage = &prediction->schedule.mean;
    const struct job *job = prediction->question.job;
    double recorded_overlap_ns = (double)prediction->recorded_overlap_ns * totals->work_factor;
    struct plan_variant end = {
        .steady = steady,
        .new_overlap = share_not_in((double)usage->overlap_ns, recorded_overlap_ns),
        .new_duplex =
            share_not_in((double)usage->duplex_ns, (double)prediction->recorded_duplex_ns * totals->work_factor),
        /* A run that is quicker throughout has less overlap, and has lost none. */
        .lost_overlap = share_not_in(recorded_overlap_ns / fmax(totals->speedup, 1), (double)usage->overlap_ns)};
    struct pairs pairs = {&prediction->question, NULL, {end, end, end}, .count = UNPROFILED};
    pairs.variants[FAST_END].estimate = pairs.variants[UNPROFILED].estimate = ESTIMATE_FAST;
    pairs.variants[SLOW_END].estimate = ESTIMATE_SLOW;
    pairs.variants[UNPROFILED].varied = VARY_PROFILER;
    for (size_t i = 0; i < job->program_count; i++)
        if (program_is_inflated(&job->programs[i])) pairs.count = VARIANTS;
    return pairs;
}

static double ratio(int64_t ns, double likely_ns)
{
    return likely_ns > 0 && ns > 0 ? (double)ns / likely_ns : 1;
}

/* How far the run before and the run after both move. */
static double shared_movement(double before, double after)
{
    return before > 1 ? fmax(fmin(before, after), 1) : fmin(fmax(before, after), 1);
}

/* The least and the most that the prediction is multiplied by. */
static bool find_factors(struct prediction *prediction, struct shared_traces *shared, bool steady, double factors[2],
                         struct error *error)
{
    const struct totals *totals = &prediction->totals;
    double after_ns = (double)totals_compared(totals).predicted_ns,
           before_ns = steady ? (double)totals->steady.before_ns / totals->work_factor : (double)totals->baseline_ns;
    struct pairs all = list_variants(prediction, steady);
    all.shared = shared;
    all.likely = prediction->workload;
    if (!parallel_passes(2 * all.count, predict_one, &all, prediction->workload->count, error)) return false;

    /* What the change's own assumptions add must not be taken for something that both runs share. */
    struct pairs common = all;
    common.count = UNPROFILED;
    common.shared = NULL;
    common.variants[FAST_END].varied = common.variants[SLOW_END].varied = VARY_RECORDING;
    if (assumes_of_change(all.used[FAST_END]) &&
        ratio(all.before_ns[SLOW_END], before_ns) - ratio(all.before_ns[FAST_END], before_ns) > UNMOVED &&
        !parallel_passes(common.count, predict_one, &common, prediction->workload->count, error))
        return false;

    factors[0] = factors[1] = 1;
    for (size_t i = 0; i < all.count; i++) {
        double before = ratio(all.before_ns[i], before_ns);
        /* Without the profiler the run before would have been shorter for sure, so the gain counts and not the time. */
        double moved = i == UNPROFILED ? before : shared_movement(before, ratio(common.after_ns[i], after_ns));
        double factor = ratio(all.after_ns[i], after_ns) / moved;
        factors[0] = fmin(factors[0], factor);
        factors[1] = fmax(factors[1], factor);
        for (size_t id = 0; id < ASSUMPTION_COUNT; id++) prediction->assumptions.has[id] |= all.used[i].has[id];
    }
    return true;
}

bool estimate_range(struct prediction *prediction, struct shared_traces *shared, struct error *error)
{
    struct totals *totals = &prediction->totals;
    bool steady = totals->steady.predicted_ns > 0;
    double factors[2];
    if (question_is_replay(&prediction->question)) return true;
    if (!find_factors(prediction, shared, steady, factors, error)) return false;
    prediction->assumptions.has[ASSUMED_RUN_TO_RUN] = true;
    double margin = 1 + assumed(ASSUMED_RUN_TO_RUN) +
                    (isnan(totals->replay_error_percent) ? 0 : fabs(totals->replay_error_percent) / 100);
    double varied_ns = (double)totals_compared(totals).predicted_ns, once_ns = (double)totals->predicted_ns - varied_ns;
    totals->low_ns = planned_ns((once_ns + varied_ns * factors[0]) / margin);
    totals->high_ns = planned_ns((once_ns + varied_ns * factors[1]) * margin);
    totals->steady.low_ns = steady ? planned_ns(varied_ns * factors[0] / margin) : 0;
    totals->steady.high_ns = steady ? planned_ns(varied_ns * factors[1] * margin) : 0;
    for (size_t i = 0; shared && i < shared->count; i++) {
        struct shared_trace *trace = &shared->items[i];
        int64_t low_ns = MIN(MIN(trace->low_ns, trace->high_ns), trace->shared_ns);
        trace->high_ns = planned_ns((double)MAX(MAX(trace->low_ns, trace->high_ns), trace->shared_ns) * margin);
        trace->low_ns = planned_ns((double)low_ns / margin);
    }
    return true;
}

bool prepare_ranges(const struct prediction *prediction, size_t part, struct error *error)
{
    struct pairs pairs = list_variants(prediction, prediction->totals.steady.predicted_ns > 0);
    return part >= pairs.count || predict_one(&pairs, pairs.count + part, error);
}

bool estimate_gain_range(const struct prediction *prediction, const struct question *changed, int64_t gain_ns,
                         int64_t range_ns[2], struct error *error)
{
    struct pairs pairs = list_variants(prediction, false);
    pairs.after = changed;
    pairs.before = question_is_replay(&prediction->question) ? NULL : &prediction->question;
    range_ns[0] = range_ns[1] = gain_ns;
    for (size_t i = 0; i < 2 * pairs.count; i++)
        if (!predict_one(&pairs, i, error)) return false;
    for (size_t i = 0; i < pairs.count; i++) {
        double scale = i == UNPROFILED ? ratio(prediction->totals.predicted_ns, (double)pairs.before_ns[i]) : 1;
        int64_t varied_ns = llround((double)(pairs.before_ns[i] - pairs.after_ns[i]) * scale);
        range_ns[0] = MIN(range_ns[0], varied_ns);
        range_ns[1] = MAX(range_ns[1], varied_ns);
    }
    return true;
}
