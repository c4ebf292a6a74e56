#include "model/recover/kernels/overlap_windows.h"

#include "model/recover/kernels/usual_corrections.h"

#include <stdlib.h>

/* Windows in which no kernel waited are fitted until this many have been, and after that one in so many is. That number
 * is a prime, so that the samples do not all fall on the same part of a program's loop. */
enum { WINDOWS_ALWAYS_FITTED = 64, WINDOWS_PER_SAMPLE = 67 };

struct plain_window {
    struct window window;
    int64_t *estimates_ns; /* of a sample, from before its fit; NULL for any other */
};

bool windows_begin(struct windows *windows, const struct recovery *recovery)
{
    *windows = (struct windows){0};
    return fit_queue_begin(&windows->queue, recovery);
}

static bool any_waited(const struct recovery *recovery, struct window window)
{
    const struct keyed *kernels = window_kernels(window);
    for (size_t i = 0; i < window_count(window); i++)
        if (kernels[i].key < recovery->recorded[kernels[i].index].start_ns) return true;
    return false;
}

static void read_estimates(const struct recovery *recovery, struct window window, int64_t *estimates_ns)
{
    for (size_t i = 0; i < window_count(window); i++)
        estimates_ns[i] = recovery->workload->tasks[window_kernels(window)[i].index].work_ns;
}

/* Only a simulation shows why a kernel waited, so a window with such a kernel is always fitted. */
static bool add_window(struct windows *windows, struct window window)
{
    const struct recovery *recovery = windows->queue.recovery;
    if (window.group_count <= FIT_WINDOW || any_waited(recovery, window)) return fit_queue_add(&windows->queue, window);
    if (!ARRAY_RESERVE(windows->plain, windows->plain_capacity, windows->plain_count + 1))
        return fail_memory(recovery->error);
    struct plain_window *plain = &windows->plain[windows->plain_count++];
    *plain = (struct plain_window){window, NULL};
    if (windows->plain_count > WINDOWS_ALWAYS_FITTED && windows->plain_count % WINDOWS_PER_SAMPLE != 0) return true;
    plain->estimates_ns = array_new_unset(FIT_WINDOW, sizeof *plain->estimates_ns);
    if (!plain->estimates_ns) return fail_memory(recovery->error);
    read_estimates(recovery, window, plain->estimates_ns);
    return fit_queue_add(&windows->queue, window);
}

bool windows_add(struct windows *windows, const struct keyed *kernels, size_t count)
{
    for (uint32_t begin = 0; begin < count; begin += FIT_WINDOW)
        if (!add_window(windows, (struct window){kernels, (uint32_t)count, begin})) return false;
    return true;
}

/* A window with kernels that the samples before it do not have is fitted after all. */
static bool learn_or_correct(struct fit_queue *queue, struct usual_corrections *usual, struct plain_window plain)
{
    const struct recovery *recovery = queue->recovery;
    int64_t unsampled_ns[FIT_WINDOW];
    const int64_t *estimates_ns = plain.estimates_ns ? plain.estimates_ns : unsampled_ns;
    if (!plain.estimates_ns) {
        read_estimates(recovery, plain.window, unsampled_ns);
        if (usual_corrections_apply(usual, recovery, plain.window, estimates_ns)) return true;
        if (!fit_queue_add(queue, plain.window) || !fit_queue_run(queue)) return false;
    }
    return usual_corrections_learn(usual, recovery, plain.window, estimates_ns) || fail_memory(recovery->error);
}

bool windows_fit(struct windows *windows)
{
    struct usual_corrections usual = {0};
    bool ok = fit_queue_run(&windows->queue);
    for (size_t i = 0; ok && i < windows->plain_count; i++)
        ok = learn_or_correct(&windows->queue, &usual, windows->plain[i]);
    usual_corrections_free(&usual);
    return ok;
}

void windows_free(struct windows *windows)
{
    fit_queue_free(&windows->queue);
    for (size_t i = 0; i < windows->plain_count; i++) free(windows->plain[i].estimates_ns);
    free(windows->plain);
}
