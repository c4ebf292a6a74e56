/* The host's side of each call. Its own time between calls is kept; its waits are taken out, to follow from the
 * simulation instead. */
#include "model/base/samples.h"
#include "model/recover/host/host_lanes.h"
#include "model/recover/host/pauses.h"

#include <stdlib.h>

struct lane_walk {
    struct task *last;
    int64_t entered_ns, left_ns;
};

struct host_walk {
    struct recovery *recovery;
    struct lane_walk *lanes;
    size_t issued, ended; /* GPU calls, by the time that the walk has reached */
    int64_t launch_ns;
};

static bool blocks_host(const struct recovery *recovery, uint32_t index)
{
    const struct call *call = &recovery->trace->calls[index];
    if (!kind_is_gpu(call->kind)) return false;
    bool by_rule = copy_blocks_host(recovery->device, task_spec(recovery->workload, &recovery->workload->tasks[index]));
    if (!recovery->measured || call->issue_ns == NO_TIME || call->api_ns == 0) return by_rule;

    /* A pageable upload returns once its last piece is staged, which can be before the copy ends. A small one may
     * return before the copy even starts, but not before its stream has drained. */
    const struct recorded *ran = &recovery->recorded[index];
    int64_t returned_ns = call->issue_ns + call->api_ns;
    bool drained = call->synchronous && ran->free_ns > call->issue_ns && returned_ns >= ran->free_ns;
    if (by_rule) return drained || returned_ns >= ran->start_ns - recovery->late_ns;
    return kind_is_transfer(call->kind) && returned_ns >= ran->end_ns &&
           ran->end_ns - call->issue_ns > HIDDEN_WAIT_GAPS * recovery->late_ns;
}

/* From this many unfinished calls on, the launch queue may have been full. */
static size_t nearly_full(const struct device *device)
{
    return MAX((size_t)(device->launch_queue * QUEUE_NEARLY_FULL), 1);
}

/* A sample of the asynchronous calls that had room in the launch queue. */
static struct quick_sample sample_api_costs(const struct recovery *recovery, bool first_launches)
{
    const struct trace *trace = recovery->trace;
    struct quick_sample costs = {.count = 0};
    size_t depth = nearly_full(recovery->device);
    for (size_t i = 0; i < trace->count; i = quick_sample_next(i, trace->count)) {
        const struct call *call = &trace->calls[i];
        if (recovery->measured && i >= depth && recovery->recorded[i - depth].end_ns > call->issue_ns) continue;

        if (kind_is_gpu(call->kind) && call->api_ns && !call_is_in_graph(trace, i) &&
            !recovery->workload->tasks[i].blocks_host && recovery->workload->tasks[i].pause != PAUSE_BLOCKED_LAUNCH &&
            call->first_launch == first_launches)
            quick_sample_add(&costs, call->api_ns);
    }
    return costs;
}

/* First launches load modules, and any one launch may be slow. So those show the steady cost only where they are about
 * as quick as the device expects.
 */
static void find_usual_api_cost(const struct recovery *recovery)
{
    struct quick_sample costs = sample_api_costs(recovery, false);
    bool only_first = costs.count == 0;
    if (only_first) costs = sample_api_costs(recovery, true);
    int64_t device_ns = us_to_ns(recovery->device->launch_us), usual_ns = quick_sample_median(&costs),
            of_file_ns = recovery->trace->file.launch_ns;
    bool few = only_first || costs.count < ENOUGH_LAUNCHES;
    if (few && of_file_ns)
        usual_ns = of_file_ns;
    else if (recovery->measured && usual_ns > COLD_LAUNCH_FACTOR * device_ns && (only_first || costs.count == 1))
        usual_ns = 0;
    recovery->workload->usual.api_ns = usual_ns ? usual_ns : device_ns;
    recovery->workload->usual.api_origin = usual_ns ? ORIGIN_RECORDED : ORIGIN_ASSUMED;
}

static bool is_cold(const struct workload *workload, const struct task *task, const struct call *call, int64_t api_ns)
{
    if (!kind_is_gpu(task->kind) || task->blocks_host || task_cost_is_assumed(task)) return false;
    return api_is_outlier(workload, api_ns) ||
           ((call->first_launch || task == workload->tasks || task[-1].blocks_host) &&
            api_ns > COLD_LAUNCH_FACTOR * workload->usual.api_ns);
}

/* A trace without start times: calls go out at their issue times, or else as fast as the host can. */
static void take_listed(struct host_walk *walk, struct task *task, const struct call *call)
{
    struct lane_walk *lane = &walk->lanes[task->lane];
    bool asynchronous = kind_is_gpu(task->kind) && !task->blocks_host;
    int64_t cost_ns = call->api_ns;
    if (call->issue_ns == NO_TIME) {
        if (cost_ns == 0 && kind_is_gpu(task->kind)) task->api_origin = ORIGIN_ASSUMED;
        if (task_cost_is_assumed(task)) cost_ns = walk->launch_ns;
        task->submit_ns = kind_is_gpu(task->kind) && !walk->recovery->has_api ? cost_ns : 0;
    } else {
        /* Where the file does not say how long the host was blocked, the issue time is the earliest. */
        task->from_entry = lane->left_ns == lane->entered_ns;
        task->host_ns = MAX(call->issue_ns - lane->left_ns, 0);
        lane->entered_ns = MAX(call->issue_ns, lane->left_ns);
        lane->left_ns = lane->entered_ns + cost_ns;
    }
    task->api_ns = asynchronous ? cost_ns : 0;
}

/* The next call on the lane began before this one returned: on another thread, in one graph launch, or, where the
 * cost is only assumed, because the host was quicker than that. */
static void cut_short(const struct host_walk *walk, struct lane_walk *lane, int64_t left_ns)
{
    struct task *last = lane->last;
    if (task_cost_is_assumed(last) && last->blocks_host) {
        last->blocks_host = false;
        last->api_ns = MIN(walk->launch_ns, left_ns - lane->entered_ns);
    } else {
        last->api_ns -= lane->left_ns - left_ns;
        if (kind_is_gpu(last->kind) && !last->blocks_host) last->api_ns = MAX(last->api_ns, 0);
    }
    lane->left_ns = left_ns;
}

static int64_t enter_measured(struct host_walk *walk, struct task *task, const struct call *call)
{
    const struct recovery *recovery = walk->recovery;
    struct lane_walk *lane = &walk->lanes[task->lane];
    bool on_gpu = kind_is_gpu(task->kind);
    int64_t entered_ns = call->issue_ns != NO_TIME ? call->issue_ns : lane->left_ns;
    int64_t room_ns = NO_TIME; /* when the launch queue had room */
    if (!recovery->has_api && on_gpu && walk->issued >= recovery->workload->launch_queue)
        room_ns = recovery->by_end[walk->issued - recovery->workload->launch_queue].key;
    entered_ns = MAX(entered_ns, room_ns);
    if (on_gpu) entered_ns = MIN(entered_ns, recovery->recorded[task->call].start_ns);

    if (lane->last) entered_ns = MAX(entered_ns, lane->entered_ns);
    if (lane->last && entered_ns < lane->left_ns) cut_short(walk, lane, entered_ns);
    task->host_ns = room_ns == NO_TIME ? entered_ns - lane->left_ns : 0;
    return entered_ns;
}

/* Counts the calls in flight, and tells whether this one's time in the API was a wait for room in the launch queue. */
static bool waited_for_room(struct host_walk *walk, int64_t entered_ns, int64_t api_ns)
{
    const struct recovery *recovery = walk->recovery;
    struct workload *workload = recovery->workload;
    while (walk->ended < walk->issued && recovery->by_end[walk->ended].key <= entered_ns) walk->ended++;
    size_t in_flight = ++walk->issued - walk->ended;
    bool waited = in_flight > nearly_full(recovery->device) && api_ns > QUEUE_STALL_FACTOR * workload->usual.api_ns;
    /* A call that waited for room was not in the queue until another had left it. */
    bool made_room = walk->ended < recovery->gpu_calls && recovery->by_end[walk->ended].key <= entered_ns + api_ns;
    if (in_flight > workload->launch_queue && made_room) in_flight--, waited = true;
    if (recovery->has_api && !recovery->launches_block) workload->launch_queue = MAX(workload->launch_queue, in_flight);
    return waited;
}

static void take_measured(struct host_walk *walk, struct task *task, const struct call *call)
{
    const struct recovery *recovery = walk->recovery;
    struct lane_walk *lane = &walk->lanes[task->lane];
    struct recorded *ran = &recovery->recorded[task->call];
    int64_t entered_ns = ran->entered_ns = enter_measured(walk, task, call),
            usual_ns = recovery->workload->usual.api_ns;
    bool recorded_call = call->issue_ns != NO_TIME;
    int64_t left_ns = recorded_call ? MAX(call->issue_ns + call->api_ns, entered_ns) : entered_ns;

    if (!kind_is_gpu(task->kind)) {
        int64_t released_ns = MAX(entered_ns, ran->free_ns);
        if (call->api_ns == 0) left_ns = released_ns;
        task->api_ns = left_ns - released_ns;
    } else {
        if (!recovery->has_api) task->api_origin = ORIGIN_ASSUMED;
        if (task_cost_is_assumed(task)) left_ns += walk->launch_ns;
        if (task->blocks_host && (!recorded_call || call->api_ns == 0)) left_ns = ran->end_ns;
        bool no_room = waited_for_room(walk, entered_ns, left_ns - entered_ns);
        int64_t cost_ns = task->blocks_host || no_room ? usual_ns : left_ns - entered_ns;
        if (task->pause == PAUSE_BLOCKED_LAUNCH)
            cost_ns =
                MIN(recovery->free_launch_ns[call_is_in_graph(recovery->trace, task->call)], left_ns - entered_ns);
        /* The GPU got a blocked launch only as it returned. */
        if (task->pause == PAUSE_BLOCKED_LAUNCH || (no_room && !task->blocks_host))
            ran->entered_ns = MAX(MIN(left_ns - cost_ns, ran->start_ns), entered_ns);
        if (no_room && task->blocks_host && walk->issued - walk->ended > recovery->workload->launch_queue)
            ran->entered_ns = MAX(MIN(recovery->by_end[walk->ended].key, ran->start_ns), entered_ns);
        task->api_ns = task->blocks_host ? left_ns - ran->end_ns : cost_ns;
        /* The GPU sees all the calls of a graph launch together. */
        bool in_graph = lane->last && recorded_call && entered_ns == lane->entered_ns && kind_is_gpu(lane->last->kind);
        task->in_graph = in_graph;
        task->submit_ns = MIN(in_graph ? lane->last->submit_ns : cost_ns, MAX(ran->start_ns - ran->entered_ns, 0));
        if (task_cost_is_assumed(task)) task->submit_ns = 0;
    }
    *lane = (struct lane_walk){task, entered_ns, left_ns};
}

bool recover_host(struct recovery *recovery)
{
    struct workload *workload = recovery->workload;
    for (uint32_t i = 0; recovery->may_block && i < workload->count; i++)
        workload->tasks[i].blocks_host = blocks_host(recovery, i);
    if (recovery->measured && recovery->has_api && recovery->may_block && !find_blocked_launches(recovery))
        return false;
    find_usual_api_cost(recovery);
    workload->lane_count = 1;
    if (recovery->several_threads && !assign_lanes(recovery)) return false;

    struct host_walk walk = {recovery, array_new(workload->lane_count, sizeof *walk.lanes),
                             .launch_ns = us_to_ns(recovery->device->launch_us)};
    if (!walk.lanes) return fail_memory(recovery->error);
    for (size_t i = 0; i < workload->count; i++) {
        struct task *task = &workload->tasks[i];
        const struct call *call = &recovery->trace->calls[i];
        (recovery->measured ? take_measured : take_listed)(&walk, task, call);
        bool launches_graph = task->in_graph || (i + 1 < workload->count && call[1].issue_ns == call->issue_ns);
        task->cold = !launches_graph && is_cold(workload, task, call, task->api_ns);
    }
    free(walk.lanes);
    return true;
}
