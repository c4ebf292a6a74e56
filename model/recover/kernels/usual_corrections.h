/* By how much the overlap fit has lately corrected the estimates of each kernel, which is a name with a grid. Windows
 * that are about equally crowded share their corrections. */
#ifndef MODEL_RECOVER_KERNELS_USUAL_CORRECTIONS_H
#define MODEL_RECOVER_KERNELS_USUAL_CORRECTIONS_H

#include "model/recover/kernels/fit_queue.h"

/* Start from {0}. */
struct usual_corrections {
    struct texts kernels;
    struct usual_correction *items; /* by id in `kernels` */
    size_t capacity;
};

/* The window has just been fitted. `estimates_ns` are the isolated durations that its kernels' average loads gave.
 * False when memory has run out. */
bool usual_corrections_learn(struct usual_corrections *usual, const struct recovery *recovery, struct window window,
                             const int64_t *estimates_ns);

/* Corrects the window's tasks, if all their kernels are known well enough. Otherwise it changes
 * nothing, and returns false. */
bool usual_corrections_apply(const struct usual_corrections *usual, const struct recovery *recovery,
                             struct window window, const int64_t *estimates_ns);

void usual_corrections_free(struct usual_corrections *usual);

#endif
