/* The discrete-event engine: replays a workload on its GPUs. It has no global state, and a run repeats exactly. */
#ifndef MODEL_ENGINE_ENGINE_H
#define MODEL_ENGINE_ENGINE_H

#include "model/workload/kernels/sm_usage.h"
#include "model/workload/schedule.h"

/* Fails when ranks wait for each other for ever. `sm_usage` may be NULL, and must be for several GPUs; otherwise its
 * spans are logged with task numbers in `call`, and the caller frees them. */
bool simulate(const struct workload *workload, struct schedule *schedule, struct sm_usage *sm_usage,
              struct error *error);

/* The two ways in which it does so. The second is for a run that can be cut into parts of at least that many tasks; for
 * any other it returns false, and leaves no schedule. */
bool simulate_uncut(const struct workload *workload, struct schedule *schedule, struct sm_usage *sm_usage,
                    struct error *error);
bool simulate_in_parts(const struct workload *workload, size_t least_tasks, struct schedule *schedule);

#endif
