#include "model/recover/kernels/fit_queue.h"

#include "model/base/parallel.h"

#include <stdlib.h>

enum { MOST_MEMBERS = 3 * FIT_WINDOW, KERNELS_LOOKED_BACK = FIT_WINDOW * WINDOWS_LOOKED_BACK };

struct queued_window {
    struct window window;
    struct occurrence occurrence;
};

bool fit_queue_begin(struct fit_queue *queue, const struct recovery *recovery)
{
    *queue = (struct fit_queue){.recovery = recovery};
    return fit_begin(&queue->scratch, recovery, MOST_MEMBERS, recovery->error);
}

/* The kernels that run into a window from before it, or start while it runs, are simulated with it. */
static void fill_fit(struct fit *fit, struct window window)
{
    const struct recorded *recorded = fit->recovery->recorded;
    const struct keyed *kernels = window.group;
    size_t begin = window.begin, end = begin + window_count(window),
           context_end = MIN(end + FIT_WINDOW, window.group_count);
    int64_t end_ns = NO_TIME, covered_ns = context_end < window.group_count ? kernels[context_end].key : INT64_MAX;
    fit->trial.count = 0;
    for (size_t i = begin - MIN(begin, KERNELS_LOOKED_BACK); i < begin; i++)
        if (recorded[kernels[i].index].end_ns > kernels[begin].key && fit->trial.count < FIT_WINDOW)
            fit_add(fit, kernels[i], true);
    for (size_t i = begin; i < end; i++) {
        fit_add(fit, kernels[i], recorded[kernels[i].index].end_ns > covered_ns);
        end_ns = MAX(end_ns, recorded[kernels[i].index].end_ns);
    }
    for (size_t i = end; i < context_end && kernels[i].key < end_ns; i++) fit_add(fit, kernels[i], true);
}

static bool continues_chain(const struct fit_queue *queue, size_t index)
{
    if (index == 0 || index == queue->count) return false;
    struct window before = queue->windows[index - 1].window, own = queue->windows[index].window;
    return own.group == before.group && own.begin - before.begin <= KERNELS_LOOKED_BACK;
}

bool fit_queue_add(struct fit_queue *queue, struct window window)
{
    struct occurrence occurrence;
    fill_fit(&queue->scratch, window);
    if (!known_groups_meet(&queue->known, &queue->scratch, &occurrence)) return false;
    if (!ARRAY_RESERVE(queue->windows, queue->capacity, queue->count + 1) ||
        !ARRAY_RESERVE(queue->chains, queue->chain_capacity, queue->chain_count + 1) ||
        !ARRAY_RESERVE(queue->first_chains, queue->first_capacity, occurrence.group + 1))
        return fail_memory(queue->recovery->error);
    size_t index = queue->count++;
    queue->windows[index] = (struct queued_window){window, occurrence};
    if (!continues_chain(queue, index)) queue->chains[queue->chain_count++] = (struct keyed){0, (uint32_t)index};

    struct keyed *chain = &queue->chains[queue->chain_count - 1];
    uint32_t *first = &queue->first_chains[occurrence.group];
    if (occurrence.is_first) *first = (uint32_t)(queue->chains_run + queue->chain_count - 1);
    const struct keyed *awaited = *first >= queue->chains_run ? &queue->chains[*first - queue->chains_run] : chain;
    if (awaited != chain) chain->key = MAX(chain->key, awaited->key + 1);
    return true;
}

struct turn {
    const struct fit_queue *queue;
    const struct keyed *chains;
};

static bool fit_chain(void *context, size_t chain, struct error *error)
{
    const struct turn *turn = context;
    const struct fit_queue *queue = turn->queue;
    size_t index = turn->chains[chain].index;
    struct fit fit;
    bool ok = fit_begin(&fit, queue->recovery, MIN(queue->windows[index].window.group_count, MOST_MEMBERS), error);
    for (bool goes_on = ok; goes_on; goes_on = ok && continues_chain(queue, ++index)) {
        fill_fit(&fit, queue->windows[index].window);
        ok = known_groups_fit(&queue->known, &fit, queue->windows[index].occurrence);
    }
    fit_free(&fit);
    return ok;
}

bool fit_queue_run(struct fit_queue *queue)
{
    const struct recovery *recovery = queue->recovery;
    bool ok = sort_keyed(queue->chains, queue->chain_count) || fail_memory(recovery->error);
    for (size_t begin = 0, end = 0; ok && begin < queue->chain_count; begin = end) {
        while (end < queue->chain_count && queue->chains[end].key == queue->chains[begin].key) end++;
        ok = parallel_passes(end - begin, fit_chain, &(struct turn){queue, queue->chains + begin},
                             recovery->workload->count, recovery->error);
    }
    queue->chains_run += queue->chain_count;
    queue->count = queue->chain_count = 0;
    return ok;
}

void fit_queue_free(struct fit_queue *queue)
{
    fit_free(&queue->scratch);
    known_groups_free(&queue->known);
    free(queue->first_chains);
    free(queue->windows);
    free(queue->chains);
}
