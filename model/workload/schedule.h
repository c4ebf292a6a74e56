/* What a simulation makes of a workload: when each task ran, and how each GPU spent its time. */
#ifndef MODEL_WORKLOAD_SCHEDULE_H
#define MODEL_WORKLOAD_SCHEDULE_H

#include "model/workload/workload.h"

/* What became of one task. */
struct outcome {
    int64_t issue_ns, return_ns; /* the host entered and left the call */
    int64_t ready_ns;            /* only its engine stood in its way */
    int64_t start_ns, end_ns;    /* for a host wait, both are when it was released */
    uint32_t blocker;            /* the last task that it waited for, or NO_INDEX */
    uint32_t host_blocker;       /* the task whose end let the host go on to this call, or NO_INDEX */
    uint32_t peer;               /* of a collective: the task of another rank whose start it waited for, or NO_INDEX */
    uint8_t reason;              /* enum wait_reason */
    bool queue_was_full;         /* `host_blocker` made room in the launch queue */
    bool waited_for_turn;        /* from `ready_ns` on, while another process had the GPU */
};

enum busy_class { BUSY_KERNELS, BUSY_H2D, BUSY_D2H, BUSY_HOST, BUSY_CLASSES };

struct interval {
    int64_t start_ns, end_ns;
};

/* How one GPU spent its time. */
struct gpu_usage {
    int64_t first_ns, last_ns;        /* its first start and its last end */
    int64_t busy_ns[BUSY_HOST];       /* while any call of the class was running */
    int64_t active_ns;                /* while any call was running */
    int64_t overlap_ns;               /* while two or more kernels were running */
    int64_t communication_ns;         /* while a collective was running */
    int64_t exposed_communication_ns; /* and no other kernel was */
    int64_t duplex_ns;                /* while both directions were copying */
    struct interval *idle;            /* the times at which no call ran, in order */
    size_t idle_count, idle_capacity;
};

struct schedule {
    struct outcome *outcomes; /* by task */
    int64_t first_ns, last_ns;
    struct gpu_usage *gpus;
    size_t gpu_count;
    struct gpu_usage mean;  /* of the GPUs' lengths of time */
    int64_t exact_until_ns; /* when a kernel first fell into step (see sm_array.h); INT64_MAX if none did */
    bool copies_tied;       /* copies reached an idle engine together, so its last copy decided their order */
};

static inline int64_t schedule_runtime_ns(const struct schedule *schedule)
{
    return schedule->last_ns - schedule->first_ns;
}

/* How long the GPU of that index was idle within that time. */
int64_t gpu_idle_between_ns(const struct schedule *schedule, size_t index, struct interval time);

/* Adds the time of a run that began after this one had ended, and whose clock is `later_ns` behind. `first_ns` is
 * INT64_MAX in a run without calls. False when memory has run out. */
bool gpu_usage_append(struct gpu_usage *usage, const struct gpu_usage *next, int64_t later_ns);

/* Sets the schedule's own figures from its GPUs'. */
void schedule_add_up(struct schedule *schedule);

void schedule_free(struct schedule *schedule);

/* Copies within the GPU, and to its peers, count with the kernels. */
static inline enum busy_class busy_class_of(unsigned kind)
{
    if (kind == CALL_H2D) return BUSY_H2D;
    return kind == CALL_D2H ? BUSY_D2H : BUSY_KERNELS;
}

#endif
