/* A loop launches the same kernels again and again, and a profiler's clock is coarse, so most kernels equal an earlier
 * one in all that decides their time on other hardware. This finds that one, so that the time is worked out once. */
#ifndef MODEL_WORKLOAD_KERNELS_KERNEL_TWINS_H
#define MODEL_WORKLOAD_KERNELS_KERNEL_TWINS_H

#include "model/workload/workload.h"

struct kernel_twins {
    uint32_t *firsts; /* the tasks of the kernels for which no earlier one was found, in order */
    struct twin {
        uint32_t task, first;
    } * others;
    size_t first_count, other_count;
};

/* False when memory has run out. Call kernel_twins_free() whatever the result. */
bool kernel_twins_find(struct kernel_twins *twins, const struct workload *workload);

/* Gives each of the others the spec, shape and time that its first has now. */
void kernel_twins_copy(const struct kernel_twins *twins, struct workload *workload);

void kernel_twins_free(struct kernel_twins *twins);

#endif
