/* The runtime after a change to some of a run's calls, found without simulating the rest again.
 *
 * Only the stretches that differ (model/engine/stretches.h) are simulated, each for as long as it takes until the GPU
 * has caught up again, so the result is that of the whole simulation. */
#ifndef MODEL_ANALYSIS_PREDICT_KNOWN_RUN_H
#define MODEL_ANALYSIS_PREDICT_KNOWN_RUN_H

#include "model/engine/engine.h"

struct known_run {
    const struct workload *workload;
    const struct schedule *schedule;
    uint32_t *cuts; /* the first task of each stretch, and then the number of tasks */
    size_t stretch_count;
    int64_t rest_ns; /* from stretch_rest_ns() */
};

/* The workload and its schedule must outlive the result. Release that with free(run->cuts). */
bool known_run_init(struct known_run *run, const struct workload *workload, const struct schedule *schedule,
                    struct error *error);

/* `changed` is the same job on the same GPU, with some calls or some of the host's time made quicker or slower. Any
 * number of threads may ask at once. */
bool known_run_changed_ns(const struct known_run *run, const struct workload *changed, int64_t *ns,
                          struct error *error);

#endif
