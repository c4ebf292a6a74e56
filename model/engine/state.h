/* The state of one simulation. Calls go one way: engine.c keeps the GPUs in order of time, each GPU's event loop
 * (gpu_loop.c) drives its host (host.c) and its collectives (collectives.c), the loop and the host drive the streams
 * (streams.c), and the host and the streams wait through edge_waits.c. */
#ifndef MODEL_ENGINE_STATE_H
#define MODEL_ENGINE_STATE_H

#include "model/engine/copy_engines.h"
#include "model/engine/engine.h"
#include "model/engine/events.h"
#include "model/engine/sm_sharing.h"
#include "model/engine/usage_meter.h"

/* By task. */
struct links {
    uint32_t next_in_stream, next_in_fifo, next_in_lane;
    uint32_t first_waiter;
};

/* A stream or a host thread: either works through its tasks in order, and waits for one other task at a time. Streams
 * are numbered first. */
struct waiter {
    uint32_t task; /* the one that it is at, or NO_INDEX at the end */
    uint32_t previous;
    uint32_t edges_met; /* of `task` */
    uint32_t next_waiter, next_in_meeting;
    bool fetched; /* a stream's task has waited for the busy link */
};

struct lane {
    int64_t entered_ns, clock_ns;
    int64_t paced_ns; /* when it entered its last paced task */
    size_t unfinished;
    uint32_t blocker;  /* what last released it, until the next task takes note */
    uint32_t freed_by; /* the task that made room in a full launch queue */
    bool inside_call;
    bool queue_full;
};

/* A collective that joins several ranks. */
struct meeting {
    uint32_t still_awaited;
    uint32_t first_waiting; /* from 1: a list of streams, through waiter.next_in_meeting */
    uint32_t latest;        /* of the awaited tasks so far, the last to start, from 1 */
    int64_t placed_ns;      /* when they all had their blocks on the SMs */
};

/* One GPU, with the host threads that drive it. */
struct engine {
    /* All GPUs have the same values here. */
    const struct workload *workload;
    struct outcome *outcomes;
    struct links *links;
    struct waiter *waiters;
    struct lane *lanes;
    uint32_t *fifo_heads;
    struct kernel *kernels; /* by stream, since a stream runs one at a time */
    struct meeting *meetings;
    struct engine *gpus;
    struct due_times *due; /* by GPU */

    const struct device *device;
    struct gpu_usage *usage;
    int64_t now_ns;
    struct events events;
    struct notices notices;
    struct copy_engines copies;
    struct sm_sharing sharing;
    struct usage_meter meter;
    size_t unreleased;  /* its collectives that are waiting for other ranks */
    bool woken;         /* by another GPU, at this instant */
    bool serial_queues; /* on AMD, a kernel keeps its hardware queue until it ends */
};

/* Handles the GPU's next instant, if that is no later than `limit_ns`. False when it is not, or there is none. */
bool gpu_step(struct engine *engine, int64_t limit_ns);

static inline int64_t next_off_sms_ns(const struct engine *engine)
{
    return MIN(events_next_ns(&engine->events), engine->copies.due_ns);
}

static inline int64_t gpu_next_ns(const struct engine *engine)
{
    int64_t next_ns = next_off_sms_ns(engine), sms_ns = sharing_next_ns(&engine->sharing);
    return engine->woken ? engine->now_ns : MIN(next_ns, sms_ns);
}

/* From when on another GPU may act on the one that is running. While nothing on it waits for another rank, none can. */
static inline int64_t gpu_reachable_ns(const struct engine *engine)
{
    if (!engine->unreleased && !engine->workload->has_peer_edges) return NEVER;
    double ns = due_times_first(engine->due);
    return isinf(ns) ? NEVER : (int64_t)ns;
}

/* Call after a change to another GPU than the one that is running. */
static inline void gpu_reschedule(const struct engine *engine)
{
    int64_t next_ns = gpu_next_ns(engine);
    due_times_set(engine->due, (size_t)(engine - engine->gpus), next_ns == NEVER ? INFINITY : (double)next_ns);
}

/* A collective has all its blocks on the SMs. */
void meeting_arrive(struct engine *engine, uint32_t index);
/* Says which collective can never meet. Always false. */
bool meeting_refuse_stall(const struct engine *engine, struct error *error);

/* The host needs no events: it runs ahead until it meets a wait whose end is not known yet. */
void host_run(struct engine *engine, size_t lane);
void host_task_ended(struct engine *engine, uint32_t task);

/* When the stream's first task will have waited for all but its queue and its engine. NEVER while that is not known;
 * the stream is then tried again once it may be. */
int64_t stream_due_ns(struct engine *engine, uint32_t stream);
/* That time has come for the task. */
void task_arm(struct engine *engine, uint32_t task);
/* Sees to it that the task is armed at that time, which may be past, or NEVER. */
void task_arm_at(struct engine *engine, uint32_t task, int64_t due_ns);
/* Both steps for the stream's first task. */
void stream_try(struct engine *engine, uint32_t stream);
void fifo_release(struct engine *engine, uint32_t task);

/* A kernel's commands come over the link, and take longer while an upload fills it. */
static inline bool waits_for_link(const struct engine *engine, const struct task *task)
{
    const struct copy_engine *uploads = &engine->copies.engines[ENGINE_UP];
    return (uploads->state != COPY_IDLE || uploads->waiting_count) && task->kind == CALL_KERNEL &&
           engine->device->busy_link_us != 0 && !engine->waiters[task->stream].fetched;
}

/* True once every edge of the waiter's task is met; if one is not, the waiter is woken when that may have changed. */
bool edges_met(struct engine *engine, uint32_t waiter);
void wait_for_task(struct engine *engine, uint32_t waiter, uint32_t task);
/* The latest of `since_ns` and the times at which the task's edges were met; notes that edge as its blocker. */
int64_t latest_edge_ns(struct engine *engine, uint32_t task, int64_t since_ns);

static inline void outcome_blame(struct outcome *outcome, uint32_t blocker, enum wait_reason reason)
{
    outcome->blocker = blocker;
    outcome->reason = (uint8_t)reason;
}

#endif
