/* How sure a prediction is. */
#ifndef MODEL_ANALYSIS_PREDICT_UNCERTAINTY_H
#define MODEL_ANALYSIS_PREDICT_UNCERTAINTY_H

#include "model/analysis/predict/shared_traces.h"

/* Sets low_ns and high_ns, by predicting again with every assumption at its fast end and at its slow end. An assumption
 * that the prediction does not depend on therefore adds nothing. Nor does one that moves the run before the change just
 * as far: a slower host slows both. A plain replay changes nothing, and gets no range. `shared` may be NULL. */
bool estimate_range(struct prediction *prediction, struct shared_traces *shared, struct error *error);

/* All ranges of one job need the same variants of the run before, and the job keeps them. Threads that are about to
 * estimate several ranges share these parts out first, or each would simulate them all. */
enum { RANGE_PREPARATIONS = 3 };
bool prepare_ranges(const struct prediction *prediction, size_t part, struct error *error);

/* The range of what a further change saves. `changed` is the prediction's question with that change, which saves
 * `gain_ns` with the likely values. */
bool estimate_gain_range(const struct prediction *prediction, const struct question *changed, int64_t gain_ns,
                         int64_t range_ns[2], struct error *error);

#endif
