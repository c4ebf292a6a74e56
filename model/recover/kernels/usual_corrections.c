#include "model/recover/kernels/usual_corrections.h"

#include <stdlib.h>

/* A kernel's correction is used once it rests on this many launches. */
enum { LEAST_FITTED_LAUNCHES = 16 };

/* Sums over a kernel's fitted launches. They are halved now and then, so that they follow a change in the program. */
struct usual_correction {
    double recorded_ns, estimated_ns, fitted_ns;
    int launches;
};

struct kernel_key {
    int64_t name, blocks, crowding;
};

static double recorded_ns(const struct recovery *recovery, uint32_t task)
{
    return (double)(recovery->recorded[task].end_ns - recovery->recorded[task].start_ns);
}

/* How much the window's kernels are estimated to slow each other, in steps of 9%. */
static int64_t crowding_of(const struct recovery *recovery, struct window window, const int64_t *estimates_ns)
{
    const double steps_per_doubling = 8;
    double together_ns = 1, alone_ns = 1;
    for (size_t i = 0; i < window_count(window); i++) {
        together_ns += recorded_ns(recovery, window_kernels(window)[i].index);
        alone_ns += (double)estimates_ns[i];
    }
    return llround(steps_per_doubling * log2(together_ns / alone_ns));
}

static struct kernel_key key_of(const struct recovery *recovery, uint32_t task, int64_t crowding)
{
    const struct workload *workload = recovery->workload;
    return (struct kernel_key){recovery->trace->calls[task].name, workload->shapes[workload->tasks[task].shape].blocks,
                               crowding};
}

bool usual_corrections_learn(struct usual_corrections *usual, const struct recovery *recovery, struct window window,
                             const int64_t *estimates_ns)
{
    int64_t crowding = crowding_of(recovery, window, estimates_ns);
    for (size_t i = 0; i < window_count(window); i++) {
        struct kernel_key key = key_of(recovery, window_kernels(window)[i].index, crowding);
        size_t known = usual->kernels.count;
        text_id id;
        if (!texts_add(&usual->kernels, (const char *)&key, sizeof key, &id) ||
            !ARRAY_RESERVE(usual->items, usual->capacity, id + 1))
            return false;
        struct usual_correction *sums = &usual->items[id];
        if (id > known) *sums = (struct usual_correction){0};
        if (sums->launches == 4 * LEAST_FITTED_LAUNCHES)
            *sums = (struct usual_correction){sums->recorded_ns / 2, sums->estimated_ns / 2, sums->fitted_ns / 2,
                                              sums->launches / 2};
        sums->recorded_ns += recorded_ns(recovery, window_kernels(window)[i].index);
        sums->estimated_ns += (double)estimates_ns[i];
        sums->fitted_ns += (double)recovery->workload->tasks[window_kernels(window)[i].index].work_ns;
        sums->launches++;
    }
    return true;
}

/* An estimate moves by a share of the way to 0 or to the recorded duration, and so never passes either. */
static double corrected_ns(struct usual_correction sums, double estimate_ns, double together_ns)
{
    double added_ns = sums.fitted_ns - sums.estimated_ns;
    if (added_ns == 0) return estimate_ns;
    if (added_ns < 0) return estimate_ns * sums.fitted_ns / sums.estimated_ns;
    return estimate_ns + (together_ns - estimate_ns) * added_ns / fmax(sums.recorded_ns - sums.estimated_ns, added_ns);
}

bool usual_corrections_apply(const struct usual_corrections *usual, const struct recovery *recovery,
                             struct window window, const int64_t *estimates_ns)
{
    int64_t crowding = crowding_of(recovery, window, estimates_ns);
    double alone_ns[FIT_WINDOW];
    for (size_t i = 0; i < window_count(window); i++) {
        struct kernel_key key = key_of(recovery, window_kernels(window)[i].index, crowding);
        text_id id = texts_find_bytes(&usual->kernels, (const char *)&key, sizeof key);
        if (!id || usual->items[id].launches < LEAST_FITTED_LAUNCHES) return false;
        alone_ns[i] = corrected_ns(usual->items[id], (double)estimates_ns[i],
                                   recorded_ns(recovery, window_kernels(window)[i].index));
    }
    for (size_t i = 0; i < window_count(window); i++) {
        struct task *task = &recovery->workload->tasks[window_kernels(window)[i].index];
        task->work_ns = planned_ns(alone_ns[i]);
        shape_set_time(&recovery->workload->shapes[task->shape], recovery->device, task->work_ns);
    }
    return true;
}

void usual_corrections_free(struct usual_corrections *usual)
{
    texts_free(&usual->kernels);
    free(usual->items);
}
