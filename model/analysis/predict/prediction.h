/* One prediction: plan, simulate, and add up. Predictions only read their job, so many can run at once. */
#ifndef MODEL_ANALYSIS_PREDICT_PREDICTION_H
#define MODEL_ANALYSIS_PREDICT_PREDICTION_H

#include "model/analysis/hardware/memory_fit.h"
#include "model/analysis/hardware/serving.h"
#include "model/engine/engine.h"
#include "model/whatif/plan.h"

struct runtimes {
    int64_t predicted_ns, before_ns, low_ns, high_ns;
};

struct totals {
    size_t streams, calls;
    int64_t predicted_ns, baseline_ns;
    int64_t before_ns;       /* the predicted amount of work with no what-if, and with one-time costs paid once */
    int64_t low_ns, high_ns; /* the prediction itself until estimate_range() has run */
    int64_t recorded_ns;     /* NO_TIME when a trace has no start times */
    int64_t serial_ns, lower_bound_ns;
    int64_t unexplained_ns; /* the recorded waits that no rule explains, over all streams */
    int64_t copied_gaps_ns; /* the launch gaps that are taken from the recording */
    int64_t staging_ns;     /* and likewise the host's time in pageable copies before and after the transfer */
    int64_t gpu_idle_ns, communication_ns, exposed_communication_ns;
    int64_t chunk_bytes; /* of the largest copy, where the work is cut into chunks; else 0 */
    int64_t busy_ns[BUSY_CLASSES];
    enum busy_class bottleneck;
    double work_factor, speedup;
    double replay_error_percent;     /* of the trace that replays worst; NAN when none has start times */
    double steps;                    /* 0 when the trace shows none */
    int64_t step_ns, before_step_ns; /* of the steady part, where there is one */
    struct runtimes steady;          /* without one-time costs; all 0 unless those dominate the recording */
    struct memory_fit memory;
    struct serving serving; /* of the steady part too */
    double cost;            /* NAN without a price */
};

/* The times to compare and to rank by: those of the steady part, where start-up dominates. */
static inline struct runtimes totals_compared(const struct totals *totals)
{
    return totals->steady.predicted_ns
               ? totals->steady
               : (struct runtimes){totals->predicted_ns, totals->before_ns, totals->low_ns, totals->high_ns};
}

static inline int64_t compared_lower_bound_ns(const struct totals *totals)
{
    return MAX(totals->lower_bound_ns - (totals->predicted_ns - totals_compared(totals).predicted_ns), 0);
}

static inline double compared_speedup(const struct totals *totals)
{
    return totals->steady.predicted_ns ? (double)totals->steady.before_ns / (double)totals->steady.predicted_ns
                                       : totals->speedup;
}

/* It points into itself, so it must stay where it is. */
struct prediction {
    struct question question;
    const struct workload *workload; /* `planned`, or in a plain replay the program's own */
    struct workload planned;
    struct schedule schedule;
    struct totals totals;
    int64_t recorded_duplex_ns, recorded_overlap_ns; /* of the baselines of the runs that have start times */
    struct assumption_set assumptions;               /* those that its range covers */
};

/* Whether the question is one trace or job, as it was recorded.   */
bool question_is_replay(const struct question *question);

/* `sm_usage` and `notes` may be NULL. The prediction must be freed whatever the result. */
bool predict(const struct question *question, struct prediction *prediction, struct sm_usage *sm_usage,
             struct notes *notes, struct error *error);
void prediction_free(struct prediction *prediction);

struct runtime {
    int64_t ns;
    struct gpu_usage mean;
};

/* For a caller that wants only the runtime. */
bool predict_runtime(const struct question *question, struct plan_variant variant, struct runtime *runtime,
                     struct error *error);

/* Goes on from there, for the likely variant of a change, without simulating it again. The prediction has only the
 * times before and after, and no outcomes, which is enough for estimate_range(). Free it whatever the result. */
bool predict_from_runtime(const struct question *question, const struct runtime *runtime, struct prediction *prediction,
                          struct error *error);

const char *busy_class_name(enum busy_class class);

#endif
