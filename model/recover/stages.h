/* What the stages of program_recover() share. Each stage is one file, and they run in the order declared here. */
#ifndef MODEL_RECOVER_STAGES_H
#define MODEL_RECOVER_STAGES_H

#include "model/base/array.h"
#include "model/base/sort.h"
#include "model/workload/program.h"
#include "model/workload/thresholds.h"
#include "model/workload/workload.h"

/* By task, in a measured trace. It has no padding, since recovery is when sim holds the most. */
struct __attribute__((packed, aligned(4))) recorded {
    int64_t start_ns, end_ns; /* never before the end of the stream's previous call, whatever the timestamps say */
    int64_t entered_ns;       /* when the host entered the call */
    int64_t free_ns;          /* when the last of the calls that it is known to wait for ended; NO_TIME for none */
    enum { HOLD_UNTESTED, HOLD_BY_SMS, HOLD_BY_OTHER } hold; /* of a kernel that waited: what simulating it showed */
};

struct recovery {
    const struct trace *trace;
    struct program *program;
    const struct device *device;
    struct workload *workload;
    struct notes *notes;
    struct error *error;
    bool measured;             /* the calls have start times; only then are the arrays below there */
    bool has_api;              /* they have issue times */
    bool may_block;            /* any call could block the host */
    bool has_graphs;           /* some calls were issued together */
    bool launches_block;       /* at a depth that the trace shows */
    int64_t free_launch_ns[2]; /* then: what the launch of a call, and of a graph, costs when it does not block */
    bool several_threads, has_pageable, has_migrations, has_gridless;
    uint32_t *context_of; /* by the trace's stream */
    struct recorded *recorded;
    struct keyed *by_start, *by_end; /* the GPU tasks */
    uint32_t *ahead_in_queue;        /* by task; NULL when no two streams share a hardware queue */
    size_t gpu_calls;
    size_t ended_hint; /* a place in by_end */
    size_t budget;     /* how many calls may be replayed to correct durations */
    bool has_fitted;   /* some kernels overlapped in earnest */
    size_t inferred;   /* dependencies */
    int64_t late_ns, handover_ns, copy_gap_ns;
};

static inline bool has_grid(const struct call *call)
{
    return call->grid[0] && call->block[0];
}

/* Gives each kernel its shape, but for the length of its blocks. */
bool recover_shapes(struct recovery *recovery);

/* Sets that length from each kernel's time alone. */
void recover_block_lengths(const struct recovery *recovery);

/* Tells whether several processes took turns on the GPU. If so, takes the others' turns out of their kernels' times. */
bool recover_time_slicing(struct recovery *recovery);

static inline uint32_t process_of(const struct workload *workload, const struct task *task)
{
    return workload->contexts[workload->streams[task->stream].context].process;
}

/* Estimates each task's time alone, by running the sharing rules over the recorded overlaps in reverse. */
bool recover_times_alone(struct recovery *recovery);

/* Where the trace gives no priorities, raises those of the streams that are seen to pass others. */
bool recover_priorities(struct recovery *recovery);

/* Adds the edges of recorded dependencies, host waits and the default stream. */
bool recover_edges(struct recovery *recovery);

/* Keeps each launch of a graph behind all of the launch before it. */
bool recover_graph_order(struct recovery *recovery);

/* Assigns the calls to host threads, and sets what each costs the host and whether it blocks. */
bool recover_host(struct recovery *recovery);

/* Works out what is usual for the program: its dispatch time, and the rate of its pinned copies. */
void recover_usual_costs(struct recovery *recovery);

/* In a trace without start times, adds the host's time for the events that its dependencies need. */
bool recover_typed_events(struct recovery *recovery);

/* Assigns the hardware queues, unless the trace shows that the streams did not share them in that way. */
bool recover_queues(struct recovery *recovery);

/* Simulates the kernels that overlapped, and corrects their times alone until the engine gives the recording back. */
bool recover_by_simulation(struct recovery *recovery);

/* Explains each recorded start by a rule or an inferred dependency, and keeps what is left as the task's latency. */
bool recover_starts(struct recovery *recovery);

/* Ties the Unified Memory migrations that ran during a kernel to that kernel, as its page faults. */
bool recover_page_faults(struct recovery *recovery);

/* PyTorch's profiler marks steps only once its warm-up is over, so nothing in one is taken for start-up. */
bool is_in_profiler_step(const struct trace *trace, int64_t at_ns);

/* Marks the delays that are one-time start-up. */
void recover_startup(struct recovery *recovery);

/* Says why edited durations have no effect, where the times look edited. */
void note_edited_times(const struct recovery *recovery);

/* On the finished workload: corrects the times alone once more, if a whole replay strays from the recording. */
bool recover_by_replay(struct recovery *recovery);

static inline int64_t recovery_span_ns(const struct recovery *recovery)
{
    return recovery->by_end[recovery->gpu_calls - 1].key - recovery->by_start[0].key;
}

/* When a call had all that it is known to wait for, apart from its queue and its engine. */
static inline int64_t recovery_ready_ns(const struct recovery *recovery, uint32_t task)
{
    const struct recorded *ran = &recovery->recorded[task];
    return MIN(MAX(ran->free_ns, ran->entered_ns + recovery->workload->tasks[task].submit_ns), ran->start_ns);
}

/* The latest time at which the call ahead in its hardware queue can have made way; NO_TIME if there is none. */
int64_t recovery_queue_freed_ns(const struct recovery *recovery, uint32_t task);

/* False where the trace shows the task going on before `after` had ended. */
bool recovery_edge_held(const struct recovery *recovery, uint32_t task, uint32_t after);

/* Adds an edge, unless the trace shows that it did not hold. */
bool recovery_add_edge(struct recovery *recovery, uint32_t task, uint32_t after, enum wait_reason reason,
                       enum origin origin);

/* Of the calls issued before `task`, the one that ended last by that time. NO_INDEX when there is none close by. */
uint32_t recovery_last_ended(struct recovery *recovery, uint32_t task, int64_t by_ns);

/* For a trace that is a program: takes each call's timing as it is stated. */
bool recover_stated_timing(struct recovery *recovery);

#endif
