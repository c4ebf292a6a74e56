/* Which kernel places blocks. Of the highest priority's ready kernels only the first to have become ready does, even
 * when a later one would fit, and running blocks are never evicted (Amert et al., RTSS 2017). */
#ifndef MODEL_ENGINE_BLOCK_SCHEDULER_H
#define MODEL_ENGINE_BLOCK_SCHEDULER_H

#include "model/engine/sm_array.h"

struct block_scheduler {
    struct sm_array sms;
    struct kernel **line;      /* those that have blocks to place, first to last */
    struct kernel **line_pool; /* the line moves along it as kernels leave */
    size_t line_length, line_room, started_in_line;
    uint32_t limits_hit;    /* how often a kernel has found too many others resident */
    struct kernel *placing; /* the one that is waiting for room */
    int resident;
    int own_events; /* in a row, at which only its blocks ended */
    uint32_t last_retired;
    double next_ns;   /* when the SMs next need attention */
    double steady_ns; /* the length of the steady waves that are running and will be skipped; 0 for none */
    bool changed;     /* scheduler_dispatch() has work */
};

bool scheduler_init(struct block_scheduler *scheduler, const struct device *device, size_t stream_count,
                    struct sm_usage *log, struct notices *notices);

/* The kernel must stay where it is until it has ended. */
void scheduler_offer(struct block_scheduler *scheduler, struct kernel *kernel);
/* Tells a collective whose blocks are all placed when they end. */
void scheduler_release(struct block_scheduler *scheduler, const struct kernel *kernel, int64_t end_ns);
/* The kernel has ended, and no longer counts as resident. */
void scheduler_retire(struct block_scheduler *scheduler, uint32_t task);

/* Whether any block ends by `limit_ns`, which may be NEVER. */
static inline bool scheduler_is_due(const struct block_scheduler *scheduler, int64_t limit_ns)
{
    const struct sm_array *sms = &scheduler->sms;
    return sms->running && (limit_ns == NEVER ? !isinf(scheduler->next_ns)
                                              : scheduler->next_ns <= (double)(limit_ns - sms->epoch_ns) + TIE_NS);
}

/* Runs the SMs up to `limit_ns`, which may be NEVER, or up to the first notices. Returns the time reached. */
int64_t scheduler_advance(struct block_scheduler *scheduler, int64_t limit_ns);
/* After offering and retiring, places what now can be placed. */
void scheduler_dispatch(struct block_scheduler *scheduler, int64_t now_ns);

static inline bool scheduler_is_at_rest(const struct block_scheduler *scheduler)
{
    return !scheduler->changed && !scheduler->line_length;
}

/* In place of offering it to a scheduler at rest, runs a kernel in one step and with no notices, and returns when its
 * last block ends. NEVER if that is not before `quiet_until_ns`, or if it must be offered after all. */
int64_t scheduler_run_undisturbed(struct block_scheduler *scheduler, const struct kernel_shape *shape, uint32_t task,
                                  int64_t start_ns, int64_t quiet_until_ns);

/* The instant at which scheduler_advance() next has work, or NEVER. */
static inline int64_t scheduler_next_ns(const struct block_scheduler *scheduler)
{
    if (!scheduler->sms.running || isinf(scheduler->next_ns)) return NEVER;
    return scheduler->sms.epoch_ns + whole_ns(scheduler->next_ns);
}

void scheduler_free(struct block_scheduler *scheduler);

#endif
