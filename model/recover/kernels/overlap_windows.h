/* A group of more than FIT_WINDOW overlapping kernels is fitted in windows, from the front. Once many windows have been
 * fitted, those in which no kernel waited mostly take the corrections that the same kernels got in recent ones. */
#ifndef MODEL_RECOVER_KERNELS_OVERLAP_WINDOWS_H
#define MODEL_RECOVER_KERNELS_OVERLAP_WINDOWS_H

#include "model/recover/kernels/fit_queue.h"

struct windows {
    struct fit_queue queue;
    struct plain_window *plain; /* those of long groups in which no kernel waited */
    size_t plain_count, plain_capacity;
};

/* Call windows_free() whatever the result. Errors go to the recovery's. */
bool windows_begin(struct windows *windows, const struct recovery *recovery);

/* The kernels are one group of any length, as fit_add() takes them, and must stay until windows_fit() has returned. */
bool windows_add(struct windows *windows, const struct keyed *kernels, size_t count);

bool windows_fit(struct windows *windows);

void windows_free(struct windows *windows);

#endif
