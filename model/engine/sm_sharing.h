/* How the streams of one GPU get its SMs. Together they have one block scheduler. A partition has a scheduler of its
 * own, as does each process when they take turns; a scheduler's clock then stands still between its turns. */
#ifndef MODEL_ENGINE_SM_SHARING_H
#define MODEL_ENGINE_SM_SHARING_H

#include "model/engine/block_scheduler.h"

struct sm_user {
    struct block_scheduler scheduler;
    struct device device; /* with the partition's SMs */
    size_t stream_count;
    int64_t paused_ns;
};

struct sm_sharing {
    struct sm_user *users;
    size_t count;
    uint32_t *user_of; /* by stream, from `first_stream`; NULL when there is one user */
    uint32_t first_stream;
    enum sharing sharing;
    /* When they take turns. */
    size_t active;
    int64_t slice_ns, grace_ns, turn_ends_ns, idle_since_ns, switch_ns;
};

/* For the streams from `first_stream` up to `end_stream`. Free it whatever the result. */
bool sharing_init(struct sm_sharing *sharing, const struct workload *workload, const struct device *device,
                  uint32_t first_stream, uint32_t end_stream, struct sm_usage *log, struct notices *notices);

static inline struct block_scheduler *sharing_scheduler(const struct sm_sharing *sharing, uint32_t stream)
{
    return &sharing->users[sharing->user_of ? sharing->user_of[stream - sharing->first_stream] : 0].scheduler;
}

/* These act for all the schedulers as their namesakes do for one. */
int64_t sharing_next_ns(const struct sm_sharing *sharing);
int64_t sharing_advance_several(struct sm_sharing *sharing, int64_t limit_ns);
void sharing_dispatch_several(struct sm_sharing *sharing, int64_t now_ns);

static inline int64_t sharing_advance(struct sm_sharing *sharing, int64_t limit_ns)
{
    if (sharing->count > 1) return sharing_advance_several(sharing, limit_ns);
    struct block_scheduler *only = &sharing->users->scheduler;
    return scheduler_is_due(only, limit_ns) ? scheduler_advance(only, limit_ns) : limit_ns;
}

static inline void sharing_dispatch(struct sm_sharing *sharing, int64_t now_ns)
{
    if (sharing->count > 1)
        sharing_dispatch_several(sharing, now_ns);
    else if (sharing->users->scheduler.changed)
        scheduler_dispatch(&sharing->users->scheduler, now_ns);
}

void sharing_free(struct sm_sharing *sharing);

#endif
