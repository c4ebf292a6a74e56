/* The SMs and the blocks on them: where blocks go (sm_placement.c), how fast they advance (sm_progress.c), and how
 * whole waves are skipped (sm_waves.c).
 *
 * Cost follows calls, not blocks. SMs in the same state form one bank, the blocks that start together on a bank form
 * one group, and a kernel's steady waves are skipped in one step. Blocks can be shorter than a nanosecond, so time
 * here is a double, counted from the start of the busy period.
 *
 * An event costs only as much as the banks that it changes. Each bank has a work clock, which runs at its blocks'
 * speed, so a group's end is fixed on that clock however the speed changes. All the banks that memory limits follow one
 * shared memory clock, so a change in the load on memory does not have to visit them. */
#ifndef MODEL_ENGINE_SM_ARRAY_H
#define MODEL_ENGINE_SM_ARRAY_H

#include "model/engine/due_times.h"
#include "model/engine/notices.h"
#include "model/workload/kernels/sm_usage.h"

#include <wchar.h>

/* Groups that end within this of each other end together. */
#define TIE_NS 1e-3

/* The first whole nanosecond by which something that is due at this time has happened. */
static inline int64_t whole_ns(double ns)
{
    int64_t whole = (int64_t)(ns - TIE_NS);
    return whole + ((double)whole < ns - TIE_NS);
}

/* A kernel without a grid has one block for each SM. If it finds room on only some, it is cut into this many waves, so
 * that its work spreads over those, and over others as they become free. */
enum { GRIDLESS_WAVES = 16 };

/* What blocks take of an SM. */
enum holding { HELD_WARPS, HELD_REGISTERS, HELD_SHARED, HELD_SLOTS, HELD_BARRIERS, HOLDINGS };

/* What is free on each SM of some banks. They lie side by side, so that vector instructions can find their room. */
enum { TILE_BANKS = 8 };
struct tile {
    int free[HOLDINGS][TILE_BANKS];
};

/* A kernel from when it is ready until it has ended. */
struct kernel {
    const struct kernel_shape *shape;
    uint32_t task;
    int priority;
    int64_t ready_ns;
    double block_ns;           /* INFINITY for a collective until its peers have come */
    int64_t unplaced, running; /* blocks */
    uint32_t limits_seen;      /* block_scheduler.limits_hit when it last had its chance */
    bool started, waited_for_turn;
    /* Set when room is first sought for it. */
    bool demands;
    bool capped; /* an SM takes fewer of its blocks than their holdings alone would allow */
    int holds[HOLDINGS];
};

struct group {
    struct kernel *kernel;
    double end_ns; /* on the bank's work clock; in real time if its blocks demand nothing */
    double since_ns;
    int blocks; /* on each SM of the bank */
    bool demands;
};

struct bank {
    double work_ns, synced_ns; /* the work clock, and the time or the memory clock's reading at which it showed that */
    double load, slowdown;     /* on each SM; the slowdown is that of the load alone */
    double first_idle_end_ns;  /* of the groups that demand nothing */
    struct group *groups;      /* those come first, and then the others, from the last to end to the next */
    uint64_t *members;         /* a bit for each of its SMs */
    int *free;                 /* its column of a tile, for bank_free() */
    int sm_count, group_count;
    unsigned number; /* its place in sm_array.pool */
    int place;       /* and in sm_array.banks */
    bool by_memory;  /* memory slows it more than its own load does */
    bool changed;
    /* For the log: since `cut_ns` this has been its most-taken resource, and its groups last changed at `steady_ns`. */
    uint8_t resource;
    double cut_ns, steady_ns;
};

/* Banks and their room for the kernel that is being placed. */
struct roomy {
    uint16_t *numbers;
    int16_t *rooms, *sizes; /* the blocks that fit on each of a bank's SMs, and how many SMs it has */
    int count, most_room;
    int total_room;
};

struct sm_array {
    const struct device *device;
    int totals[HOLDINGS]; /* of one SM */
    struct bank *pool;
    struct bank **banks;   /* those in use, in no order, and then the spare ones */
    struct bank **changed; /* since the last sm_array_settle() */
    /* By a bank's number: what is free on it; its SMs, or 0 while it is spare; and lone_mark() of when it last had at
     * most one group. */
    struct tile *tiles;
    int16_t *sizes;
    wchar_t *lone_marks;
    struct roomy roomy;
    int bank_count, banks_made, changed_count;
    struct group *group_pool;
    uint64_t *member_pool;
    uint64_t *chosen; /* a set of SMs, while placing */
    int words;        /* in such a set */
    unsigned *due;    /* scratch space */
    struct due_times by_time, by_memory_clock;
    uint32_t full_for; /* a task that has no room but on the changed banks */
    double memory_clock_ns;
    double memory_from, memory_to; /* no bank changes sides while the memory's slowdown is between these */
    double now_ns;
    int64_t epoch_ns;
    int64_t running;                /* blocks */
    double memory_load, cache_load; /* the sums of the running blocks' demands */
    double others_memory_use;       /* the shares of the memory that the other partitions would use alone */
    double memory_slowdown;
    uint32_t last_freed;    /* the task whose blocks ended last */
    int64_t exact_until_ns; /* when a kernel first fell into step, or NEVER */
    struct sm_usage *log;
    int first_sm; /* in the log */
    struct notices *notices;
};

bool sm_array_init(struct sm_array *sms, const struct device *device, struct sm_usage *log, struct notices *notices);

/* Places as many of the kernel's blocks as fit, each on the SM with the most room for it. Returns how many. */
int64_t sm_array_place(struct sm_array *sms, struct kernel *kernel);

/* How long the blocks of a kernel that has not started would take, if no other block started or ended meanwhile.
 * INFINITY where no formula gives that. */
double sm_array_undisturbed_ns(struct sm_array *sms, const struct kernel_shape *shape);

/* Call after placing: applies the kernel-speed rule to the banks that have changed. */
void sm_array_settle(struct sm_array *sms);

/* The share of the memory that the running blocks would use alone. */
static inline double sm_array_memory_use(const struct sm_array *sms)
{
    return MIN(MAX(sms->memory_load, sms->cache_load), 1);
}

/* Moves the clocks on. No group may be due before then. */
static inline void sm_array_run_until(struct sm_array *sms, double until_ns)
{
    if (until_ns <= sms->now_ns) return;
    if (sms->memory_slowdown > 1) sms->memory_clock_ns += (until_ns - sms->now_ns) / sms->memory_slowdown;
    sms->now_ns = until_ns;
}

/* Starts the clocks again from 0. The SMs must be empty. */
static inline void sm_array_restart(struct sm_array *sms, int64_t epoch_ns)
{
    sms->epoch_ns = epoch_ns;
    sms->now_ns = sms->memory_clock_ns = 0;
}

/* When the next group ends; INFINITY when none is running. */
static inline double sm_array_next_ns(const struct sm_array *sms)
{
    double on_memory_ns =
        sms->now_ns + (due_times_first(&sms->by_memory_clock) - sms->memory_clock_ns) * sms->memory_slowdown;
    return MIN(due_times_first(&sms->by_time), on_memory_ns);
}

/* Ends the groups that are due at that time. Returns whether they all belonged to `kernel`. */
bool sm_array_end_groups(struct sm_array *sms, double due_ns, const struct kernel *kernel);

/* Gives an end to the blocks of a kernel that had none. */
void sm_array_release(struct sm_array *sms, const struct kernel *kernel, double end_ns);

/* Logs all running groups up to now, before the clock is stopped. */
void sm_array_cut_log(struct sm_array *sms);

/* The engine's one approximation. A kernel that starts in another's last wave has blocks at many stages of progress,
 * and would pass that stagger on to the next kernel. Once it has the GPU to itself, with more than two waves to go, all
 * its blocks get their mean progress instead. No work is lost or gained; docs/model.md gives the measured effect. */
void sm_array_fall_into_step(struct sm_array *sms, struct kernel *kernel);

/* While `kernel` has no room and only its own blocks end, each is replaced in its place and no speed changes. This is
 * how long that lasts, unless another kernel interferes; 0 when it would end before any wave does. */
double sm_array_steady_ns(struct sm_array *sms, const struct kernel *kernel);

/* Moves on by up to that time, in one step. */
void sm_array_skip_waves(struct sm_array *sms, struct kernel *kernel, double elapsed_ns);

void sm_array_free(struct sm_array *sms);

#endif
