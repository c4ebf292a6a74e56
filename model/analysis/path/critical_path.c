/* Walks back from the call that ends last, from each task to what it last waited for. */
#include "model/analysis/path/critical_path.h"

#include "model/workload/thresholds.h"

#include <stdlib.h>

/* A copy is small beside one that takes this many times as long. */
enum { FAR_LARGER = 10 };

/* Some of the host's time. Its cause is settled only once the walk reaches the call that last blocked the host. */
struct delay {
    uint32_t task, before; /* the host spent it before `task`, or with `in_call` inside it */
    int64_t ns;
    uint8_t cause;
    bool in_call;
    int64_t from_ns;
};

struct walk {
    const struct prediction *prediction;
    const struct task *tasks;
    const struct outcome *outcomes;
    struct critical_path *path;
    int64_t now_ns; /* the path is accounted for from here on */

    /* Where an ordering held `held` up, the calls that it had to follow are charged to that ordering. */
    enum cause ordering;
    uint32_t held, blocking; /* `blocking` is the host's call behind the ordering, or NO_INDEX */
    bool waited_for_engine;  /* the task that the walk comes from needed this one's engine or SMs */
    bool waited_across;      /* some copy waited for an engine that was copying the other way */
    int64_t copied_ns[2];    /* up and down */
    /* By kind: the stream, from 1, of the path's later calls that fill their engine; NO_INDEX if they are on several.
     */
    uint32_t met_on[CALL_KERNEL + 1];
    struct delay *delays; /* the latest first */
    size_t delay_count, delay_capacity;
    int64_t longest_stuck_ns;
    bool itemising;
};

static enum cause engine_cause(unsigned kind)
{
    return kind_is_transfer(kind) || kind == CALL_P2P ? CAUSE_LINK_SATURATED : CAUSE_GPU_FULL;
}

/* Moves the walk back to `until_ns`, and returns the time that this accounts for. */
static int64_t go_back_to(struct walk *walk, int64_t until_ns)
{
    until_ns = MIN(MAX(until_ns, walk->prediction->schedule.first_ns), walk->now_ns);
    int64_t elapsed_ns = walk->now_ns - until_ns;
    walk->now_ns = until_ns;
    return elapsed_ns;
}

static bool fills_engine(const struct walk *walk, const struct task *task)
{
    const struct prediction *prediction = walk->prediction;
    if (task->kind != CALL_KERNEL) return kind_is_transfer(task->kind);
    return shape_fills_gpu(&prediction->workload->shapes[task->shape], task_device(prediction->workload, task));
}

/* One engine for both directions is as busy as the two together. */
static bool on_busiest_engine(const struct prediction *prediction, const struct task *task)
{
    const struct totals *totals = &prediction->totals;
    int64_t copying_ns = totals->busy_ns[BUSY_H2D] + totals->busy_ns[BUSY_D2H];
    if (prediction->question.device->copy_engines > 1 || copying_ns <= totals->busy_ns[totals->bottleneck])
        return busy_class_of(task->kind) == totals->bottleneck;
    return task->kind == (totals->busy_ns[BUSY_H2D] >= totals->busy_ns[BUSY_D2H] ? CALL_H2D : CALL_D2H);
}

/* The task before this one on its host thread, or on its stream. */
static uint32_t task_before(const struct walk *walk, uint32_t index, bool on_stream)
{
    const struct task *task = &walk->tasks[index];
    for (uint32_t i = index; i-- > 0 && walk->tasks[i].program == task->program;)
        if (on_stream ? walk->tasks[i].stream == task->stream : walk->tasks[i].lane == task->lane) return i;
    return NO_INDEX;
}

static void itemise(struct walk *walk, struct path_charge item)
{
    struct critical_path *path = walk->path;
    if (!walk->itemising || item.ns == 0) return;
    if (ARRAY_RESERVE(path->charges, path->charge_capacity, path->charge_count + 1))
        path->charges[path->charge_count++] = item;
    else
        path->places.out_of_memory = true;
}

static void charge(struct walk *walk, uint32_t task, enum cause cause, int64_t ns)
{
    itemise(walk, (struct path_charge){walk->now_ns, ns, task, 0, (uint8_t)cause, false});
    walk->path->parts_ns[cause] += ns;
    places_add_call(&walk->path->places, walk->prediction, task, cause, ns);
}

static void charge_to_block(struct walk *walk, uint32_t blocking, struct path_charge item)
{
    walk->path->parts_ns[item.cause] += item.ns;
    places_add_block(&walk->path->places, walk->prediction, blocking, item.cause, item.ns);
    item.blocking = walk->path->places.latest;
    itemise(walk, item);
}

static bool is_migration(const struct walk *walk, const struct task *task)
{
    const struct prediction *prediction = walk->prediction;
    return prediction->question.job->programs[task->program].faults_ns &&
           task_spec(prediction->workload, task)->host_memory == MEMORY_MANAGED &&
           !what_if_find(prediction->question.what_if, &PREFETCH);
}

/* The part of a kernel's time that is waiting for Unified Memory pages. */
static int64_t faults_ns(const struct walk *walk, const struct task *task)
{
    const struct prediction *prediction = walk->prediction;
    const int64_t *recorded_ns = prediction->question.job->programs[task->program].faults_ns;
    if (!recorded_ns || what_if_find(prediction->question.what_if, &PREFETCH)) return 0;
    return llround((double)recorded_ns[task->call] * prediction->workload->programs[task->program].byte_share);
}

/* A call on the held task's own stream would have come first in any case, so no ordering is to blame for it. */
static enum cause cause_of_run(const struct walk *walk, const struct task *task)
{
    if (task->kind == CALL_HOST_FUNCTION) return CAUSE_HOST_BOUND;
    if (is_migration(walk, task)) return CAUSE_PAGE_FAULTS;
    if (task->kind == CALL_KERNEL && walk->prediction->workload->shapes[task->shape].collective)
        return CAUSE_COMMUNICATION;
    /* Whatever the order, a later call of another stream on the busiest engine would have had to wait for this one. */
    bool unavoidable = on_busiest_engine(walk->prediction, task) && walk->met_on[task->kind] &&
                       walk->met_on[task->kind] != task->stream + 1 && fills_engine(walk, task);
    if (walk->waited_for_engine || unavoidable) return engine_cause(task->kind);
    if (task->pageable && task->blocks_host) return CAUSE_PAGEABLE;
    return task->stream == walk->tasks[walk->held].stream ? PATH_WORK : walk->ordering;
}

static void charge_run(struct walk *walk, uint32_t index)
{
    const struct task *task = &walk->tasks[index];
    int64_t run_ns = go_back_to(walk, walk->outcomes[index].start_ns), paging_ns = MIN(faults_ns(walk, task), run_ns);
    charge(walk, index, CAUSE_PAGE_FAULTS, paging_ns);
    run_ns -= paging_ns;
    int64_t alone_ns = MIN(run_ns, MAX(task->work_ns - paging_ns, 0));
    enum cause cause = cause_of_run(walk, task);
    struct path_charge alone = {walk->now_ns, alone_ns, index, 0, (uint8_t)cause, false};
    if (cause == CAUSE_PAGEABLE && task->pageable)
        charge_to_block(walk, index, alone);
    else if (cause == walk->ordering && cause != PATH_WORK && walk->blocking != NO_INDEX)
        charge_to_block(walk, walk->blocking, alone);
    else
        charge(walk, index, cause, alone_ns);
    if (task->kind == CALL_KERNEL && walk->prediction->workload->sharing == SHARE_TIME)
        cause = CAUSE_TIME_SLICING;
    else if (cause != CAUSE_COMMUNICATION)
        cause = engine_cause(task->kind);
    charge(walk, index, cause, run_ns - alone_ns);
    if (kind_is_transfer(task->kind)) walk->copied_ns[task->kind == CALL_D2H] += run_ns;
    walk->path->on_path[index] = true;
    uint32_t *met_on = &walk->met_on[task->kind];
    if (fills_engine(walk, task)) *met_on = !*met_on || *met_on == task->stream + 1 ? task->stream + 1 : NO_INDEX;
}

static void keep_delay(struct walk *walk, struct delay delay)
{
    if (delay.ns == 0) return;
    if (ARRAY_RESERVE(walk->delays, walk->delay_capacity, walk->delay_count + 1))
        walk->delays[walk->delay_count++] = delay;
    else
        walk->path->places.out_of_memory = true;
}

/* Takes the time that the walk has just gone back over. */
static void add_delay(struct walk *walk, struct delay delay)
{

    delay.from_ns = walk->now_ns;
    struct delay hidden = delay;
    hidden.cause = PATH_HOST_OVERLAPPED;
    hidden.ns = delay.cause == CAUSE_HOST_BOUND && delay.ns
                    ? delay.ns - gpu_idle_between_ns(&walk->prediction->schedule,
                                                     task_gpu(walk->prediction->workload, &walk->tasks[delay.task]),
                                                     (struct interval){walk->now_ns, walk->now_ns + delay.ns})
                    : 0;
    delay.ns -= hidden.ns;
    keep_delay(walk, hidden);
    keep_delay(walk, delay);
}

static void settle_delays(struct walk *walk)
{
    for (size_t i = 0; i < walk->delay_count; i++) {
        const struct delay *delay = &walk->delays[i];
        const struct task *task = &walk->tasks[delay->task];
        struct path_charge item = {delay->from_ns, delay->ns, delay->task, 0, delay->cause, true};
        if (delay->in_call && (task->blocks_host || !kind_is_gpu(task->kind))) {
            charge_to_block(walk, delay->task, item);
            continue;
        }
        itemise(walk, item);
        walk->path->parts_ns[delay->cause] += delay->ns;
        if (delay->in_call)
            places_add_call(&walk->path->places, walk->prediction, delay->task, delay->cause, delay->ns);
        else
            places_add_host(&walk->path->places, walk->prediction, delay->task, delay->before, delay->cause, delay->ns);
    }
    walk->delay_count = 0;
}

/* Time in the API is the launch's doing when the call is too short to hide it. */
static enum cause cause_of_api_time(const struct walk *walk, uint32_t index, int64_t api_ns)
{
    const struct workload *workload = walk->prediction->workload;
    const struct task *task = &walk->tasks[index];
    if (!kind_is_gpu(task->kind) && task->pause == PAUSE_UNRECORDED_WORK) return CAUSE_UNRECORDED_WORK;
    if (!kind_is_gpu(task->kind)) return task->startup ? CAUSE_STARTUP : CAUSE_HOST_BOUND;
    if (task->blocks_host) return task->pageable ? CAUSE_PAGEABLE : CAUSE_SYNC;
    if (task->cold)
        return task_spec(workload, task)->first_launch && api_ns > LEAST_STARTUP_NS ? CAUSE_STARTUP
                                                                                    : CAUSE_LAUNCH_BOUND;
    return task->work_ns < api_ns || walk->prediction->totals.bottleneck == BUSY_HOST ? CAUSE_LAUNCH_BOUND : PATH_WORK;
}

/* A slow API call costs nothing while its stream is still busy with the call before it. */
static void charge_api_time(struct walk *walk, uint32_t index)
{
    int64_t issue_ns = walk->outcomes[index].issue_ns;
    bool slow = kind_is_gpu(walk->tasks[index].kind) &&
                (double)(walk->now_ns - issue_ns) > STARTUP_DELAY_SHARE * (double)walk->prediction->totals.predicted_ns;
    uint32_t before = slow ? task_before(walk, index, true) : NO_INDEX;
    int64_t api_ns = go_back_to(walk, before == NO_INDEX ? issue_ns : MAX(issue_ns, walk->outcomes[before].end_ns));
    add_delay(walk, (struct delay){index, NO_INDEX, api_ns, (uint8_t)cause_of_api_time(walk, index, api_ns),
                                   .in_call = true});
    if (before != NO_INDEX) charge(walk, before, PATH_WORK, go_back_to(walk, issue_ns));
}

/* Whether `held` would have had to wait as long for the GPU if the host had not. */
static bool follows_anyway(const struct walk *walk, uint32_t held, int64_t until_ns)
{
    const struct workload *workload = walk->prediction->workload;
    for (size_t i = walk->tasks[held].first_edge; i < task_edges_end(workload, held); i++)
        if (workload->edges[i].reason == WAIT_DEPENDENCY && walk->outcomes[workload->edges[i].after].end_ns >= until_ns)
            return true;
    return false;
}

/* Had the host not been blocked in `call`, as much of its next work would have hidden behind the GPU's. */
static void charge_block(struct walk *walk, uint32_t call, uint32_t held)
{
    enum cause cause = walk->tasks[call].pageable ? CAUSE_PAGEABLE : CAUSE_SYNC;
    int64_t blocked_ns = walk->outcomes[call].end_ns - walk->outcomes[call].issue_ns, moved_ns = 0;
    /* A pageable copy that had no other call to wait for held the host only for its own time, which is charged already.
     */
    if (cause == CAUSE_PAGEABLE && walk->outcomes[call].reason == WAIT_HOST) blocked_ns = 0;
    for (size_t i = walk->delay_count; i-- > 0 && moved_ns < blocked_ns;) {
        struct delay *delay = &walk->delays[i];
        if (delay->cause != CAUSE_LAUNCH_BOUND && delay->cause != CAUSE_HOST_BOUND && delay->cause != PATH_WORK)
            continue;
        int64_t ns = MIN(blocked_ns - moved_ns, delay->ns);
        delay->ns -= ns;
        moved_ns += ns;
        charge_to_block(walk, call, (struct path_charge){delay->from_ns, ns, call, 0, (uint8_t)cause, true});
    }
    walk->ordering = follows_anyway(walk, held, walk->now_ns) ? PATH_WORK : cause;
    walk->held = held;
    walk->blocking = call;
}

/* A step that waited for the outside began a whole period after the one before, whatever ran meanwhile. Returns that
 * one's first task. */
static uint32_t charge_period(struct walk *walk, uint32_t index, uint32_t before)
{
    uint32_t paced = before;
    while (paced != NO_INDEX && !task_is_paced(&walk->tasks[paced])) paced = task_before(walk, paced, false);
    int64_t period_ns = go_back_to(walk, paced == NO_INDEX ? NO_TIME : walk->outcomes[paced].issue_ns);
    add_delay(walk, (struct delay){index, before, period_ns, CAUSE_OUTSIDE, .in_call = false});
    return paced;
}

/* Follows the host back from a task's issue to the GPU task that last let it go on, if any. */
static uint32_t follow_host(struct walk *walk, uint32_t held)
{
    walk->ordering = PATH_WORK;
    for (uint32_t index = held, before; walk->now_ns > walk->prediction->schedule.first_ns; index = before) {
        const struct outcome *outcome = &walk->outcomes[index];
        charge_api_time(walk, index);
        if (outcome->queue_was_full) return outcome->host_blocker;

        before = task_before(walk, index, false);
        const struct task *task = &walk->tasks[index];
        if (task->pause == PAUSE_OUTSIDE && task->pace_ns && before != NO_INDEX &&
            outcome->issue_ns > walk->outcomes[before].return_ns) {
            before = charge_period(walk, index, before);
            if (before == NO_INDEX) break;
            continue;
        }
        int64_t own_ns = go_back_to(walk, before == NO_INDEX ? NO_TIME : walk->outcomes[before].return_ns);
        add_delay(walk, (struct delay){index, before, own_ns,
                                       task->startup                  ? CAUSE_STARTUP
                                       : task->pause == PAUSE_OUTSIDE ? CAUSE_OUTSIDE
                                                                      : CAUSE_HOST_BOUND,
                                       .in_call = false});
        if (before == NO_INDEX) break;
        if (outcome->host_blocker == NO_INDEX) continue;
        int64_t tail_ns = go_back_to(walk, walk->outcomes[outcome->host_blocker].end_ns);
        add_delay(walk, (struct delay){before, NO_INDEX, tail_ns, (uint8_t)cause_of_api_time(walk, before, tail_ns),
                                       .in_call = true});
        charge_block(walk, before, held);
        return outcome->host_blocker;
    }
    return NO_INDEX;
}

static void note_stuck_copy(struct walk *walk, uint32_t index)
{
    const struct outcome *outcome = &walk->outcomes[index];
    const struct task *task = &walk->tasks[index], *ahead = &walk->tasks[outcome->blocker];
    int64_t waited_ns = outcome->start_ns - outcome->ready_ns;
    if (!kind_is_transfer(task->kind) || ahead->work_ns < FAR_LARGER * task->work_ns || waited_ns <= task->work_ns)
        return;
    walk->path->stuck_ns += waited_ns;
    if (waited_ns > walk->longest_stuck_ns) walk->path->stuck_copy = index;
    walk->longest_stuck_ns = MAX(walk->longest_stuck_ns, waited_ns);
}

/* Charges the launch gap and the latency before a task's start, and returns the latency. */
static int64_t charge_wait(struct walk *walk, uint32_t index)
{
    const struct task *task = &walk->tasks[index];
    const struct outcome *outcome = &walk->outcomes[index];
    int64_t let_go_ns = outcome->issue_ns + task->submit_ns;
    if (outcome->reason != WAIT_HOST)
        let_go_ns = waits_for_start(outcome->reason) ? walk->outcomes[outcome->blocker].start_ns
                                                     : walk->outcomes[outcome->blocker].end_ns;
    bool short_kernel = task->kind == CALL_KERNEL &&
                        task->work_ns < MAX(task->gap_ns, MIN(task->api_ns, walk->prediction->workload->usual.api_ns));
    charge(walk, index, short_kernel ? CAUSE_LAUNCH_BOUND : PATH_WORK, go_back_to(walk, let_go_ns + task->latency_ns));

    int64_t latency_ns = go_back_to(walk, let_go_ns);
    enum cause cause = task_cost_is_assumed(task) ? CAUSE_HOST_BOUND : PATH_UNEXPLAINED;
    if (task->pause == PAUSE_UNRECORDED_WORK) cause = CAUSE_UNRECORDED_WORK;
    if (outcome->reason == WAIT_FAULT ||
        (outcome->reason == WAIT_STREAM && latency_ns <= FAULT_SERVICE_NS && is_migration(walk, task)))
        cause = CAUSE_PAGE_FAULTS;
    add_delay(walk, (struct delay){index, NO_INDEX, latency_ns, task->startup ? CAUSE_STARTUP : (uint8_t)cause,
                                   .in_call = !task_cost_is_assumed(task)});
    return latency_ns;
}

/* Accounts for the time before a task's start, and returns the task that the path goes on with. */
static uint32_t step_back(struct walk *walk, uint32_t index)
{
    const struct task *task = &walk->tasks[index];
    const struct outcome *outcome = &walk->outcomes[index];
    enum wait_reason reason = outcome->reason;
    if (outcome->waited_for_turn) charge(walk, index, CAUSE_TIME_SLICING, go_back_to(walk, outcome->ready_ns));
    int64_t latency_ns = charge_wait(walk, index);

    enum cause cause = outcome->waited_for_turn ? PATH_WORK : cause_of_wait(walk->prediction, index);
    bool for_engine = reason == WAIT_ENGINE || reason == WAIT_SMS;
    bool across = (for_engine || reason == WAIT_QUEUE) && kind_is_transfer(task->kind) &&
                  walk->tasks[outcome->blocker].kind != task->kind;
    walk->waited_across |= across;
    if (reason == WAIT_ENGINE) note_stuck_copy(walk, index);
    /* A copy behind one in the other direction that was itself waiting for its kernel could have gone first. */
    bool could_have_passed = reason == WAIT_QUEUE && across && walk->outcomes[outcome->blocker].reason == WAIT_STREAM;
    /* A kernel in the same queue on AMD waits for the other's end although the SMs have room. */
    bool serial_queue = task->kind == CALL_KERNEL && device_is_amd(walk->prediction->question.device);
    walk->waited_for_engine = for_engine || (reason == WAIT_QUEUE && !could_have_passed && !serial_queue);
    /* What came before a long pause held nothing up. */
    if ((double)latency_ns > STARTUP_DELAY_SHARE * (double)walk->prediction->totals.predicted_ns)
        walk->ordering = PATH_WORK;
    if (for_engine || cause != PATH_WORK) {
        walk->ordering = for_engine ? PATH_WORK : cause;
        walk->held = index;
        walk->blocking = NO_INDEX;
    }
    uint32_t next = reason == WAIT_HOST ? follow_host(walk, index) : outcome->blocker;
    settle_delays(walk);
    return next;
}

/* A collective that waited hands the path to the rank that came last. */
static uint32_t cross_to_peer(struct walk *walk, uint32_t index)
{
    uint32_t peer = walk->outcomes[index].peer;
    if (peer == NO_INDEX) return index;
    walk->path->on_path[index] = true;
    walk->ordering = PATH_WORK;
    walk->waited_for_engine = false;
    memset(walk->met_on, 0, sizeof walk->met_on);
    return peer;
}

/* With a second engine, the direction with less to copy would hide behind the other. Its own copies are named first. */
static void decide_one_engine(const struct walk *walk)
{
    struct critical_path *path = walk->path;
    uint8_t lesser = walk->copied_ns[0] < walk->copied_ns[1] ? CALL_H2D : CALL_D2H;
    int64_t left_ns = walk->waited_across ? MIN(walk->copied_ns[0], walk->copied_ns[1]) : 0;
    for (int pass = 0; pass < 2; pass++)
        for (struct place *place = path->places.items; left_ns && place < path->places.items + path->places.count;
             place++) {
            if (pass == 0 && place->call_kind != lesser) continue;
            int64_t ns = MIN(left_ns, place->ns[CAUSE_LINK_SATURATED]);
            place->ns[CAUSE_ONE_COPY_ENGINE] += ns;
            place->ns[CAUSE_LINK_SATURATED] -= ns;
            path->parts_ns[CAUSE_ONE_COPY_ENGINE] += ns;
            path->parts_ns[CAUSE_LINK_SATURATED] -= ns;
            left_ns -= ns;
        }
}

static void rank_causes(struct critical_path *path)
{
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
        if (path->parts_ns[cause] == 0 || path->parts_ns[cause] < path->steady_ns / 100) continue;
        size_t at = path->cause_count++;
        for (; at > 0 && path->parts_ns[path->causes[at - 1]] < path->parts_ns[cause]; at--)
            path->causes[at] = path->causes[at - 1];
        path->causes[at] = cause;
    }
}

enum path_detail { DETAIL_CAUSES, DETAIL_PLACES, DETAIL_CHARGES };

static bool walk_path(const struct prediction *prediction, struct critical_path *path, enum path_detail detail,
                      struct error *error)
{
    const struct workload *workload = prediction->workload;
    const struct schedule *schedule = &prediction->schedule;
    *path =
        (struct critical_path){.stuck_copy = NO_INDEX, .on_path = array_new(workload->count, sizeof *path->on_path)};
    if (!path->on_path) return fail_memory(error);
    bool itemising = detail == DETAIL_CHARGES;
    path->places.only_link = detail == DETAIL_CAUSES;

    struct walk walk = {prediction,        workload->tasks,       schedule->outcomes,   path,
                        schedule->last_ns, .ordering = PATH_WORK, .blocking = NO_INDEX, .itemising = itemising};
    uint32_t task = (uint32_t)workload->count - 1;
    while (!kind_is_gpu(workload->tasks[task].kind) || schedule->outcomes[task].end_ns != schedule->last_ns) task--;

    while (task != NO_INDEX && !path->on_path[task]) {
        task = cross_to_peer(&walk, task);

        charge_run(&walk, task);
        task = step_back(&walk, task);
    }
    path->parts_ns[PATH_WORK] += go_back_to(&walk, NO_TIME);
    decide_one_engine(&walk);
    path->steady_ns = prediction->totals.predicted_ns - path->parts_ns[CAUSE_STARTUP];
    rank_causes(path);
    if (detail != DETAIL_CAUSES) shortages_find(&path->shortages, prediction, &path->places, path->on_path);
    free(walk.delays);
    return !path->places.out_of_memory || fail_memory(error);
}

bool critical_path_causes(const struct prediction *prediction, struct critical_path *path, struct error *error)
{
    return walk_path(prediction, path, DETAIL_CAUSES, error);
}

bool critical_path_find(const struct prediction *prediction, struct critical_path *path, struct error *error)
{
    return walk_path(prediction, path, DETAIL_PLACES, error);
}

bool critical_path_itemise(const struct prediction *prediction, struct critical_path *path, struct error *error)
{
    return walk_path(prediction, path, DETAIL_CHARGES, error);
}

void critical_path_free(struct critical_path *path)
{
    free(path->charges);
    path->charges = NULL;
    free(path->on_path);
    path->on_path = NULL;
    places_free(&path->places);
}
