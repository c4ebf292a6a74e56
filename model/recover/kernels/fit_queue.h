/* Fits windows of overlapping kernels on all cores, with the same result as fitting them one by one in the order added.
 * A window has to wait only for its near neighbours, whose kernels run into it, and for the first window like it. */
#ifndef MODEL_RECOVER_KERNELS_FIT_QUEUE_H
#define MODEL_RECOVER_KERNELS_FIT_QUEUE_H

#include "model/recover/kernels/known_groups.h"

/* At most FIT_WINDOW kernels of a group, from `begin` on. A short group is a single window. */
struct window {
    const struct keyed *group; /* as fit_add() takes them */
    uint32_t group_count, begin;
};

static inline const struct keyed *window_kernels(struct window window)
{
    return window.group + window.begin;
}

static inline size_t window_count(struct window window)
{
    return MIN(window.group_count - window.begin, FIT_WINDOW);
}

/* The rest is the queue's own. */
struct fit_queue {
    const struct recovery *recovery;
    struct fit scratch;
    struct known_groups known;
    uint32_t *first_chains; /* by known group: the chain that has its first window, counted over all runs */
    struct queued_window *windows;
    struct keyed *chains; /* of neighbours: the turn in which each can be fitted, and its first window */
    size_t count, chain_count, chains_run;
    size_t first_capacity, capacity, chain_capacity;
};

/* Call fit_queue_free() whatever the result. Errors go to the recovery's. */
bool fit_queue_begin(struct fit_queue *queue, const struct recovery *recovery);

/* A group's windows must come in order, and with no other group's between them. */
bool fit_queue_add(struct fit_queue *queue, struct window window);

/* Fits the windows that have been added since the last run. */
bool fit_queue_run(struct fit_queue *queue);

void fit_queue_free(struct fit_queue *queue);

#endif
