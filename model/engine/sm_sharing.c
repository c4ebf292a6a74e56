#include "model/engine/sm_sharing.h"

#include <stdlib.h>

/* Very long programs get longer turns, so that their cost does not grow with their length. */
enum { MOST_TURNS = 1 << 20 };
static const int64_t LONG_AGO = INT64_MIN / 2;

/* Streams with the same key have the same scheduler. */
static int64_t user_key(const struct workload *workload, const struct workload_stream *stream)
{
    const struct context *context = &workload->contexts[stream->context];
    if (workload->sharing == SHARE_TIME) return (int64_t)context->program << 32 | context->process;
    if (stream->partition) return -1 - ((int64_t)stream->context << 32 | stream->partition);
    return stream->sm_count ? (int64_t)context->program + 1 : 0;
}

static bool number_users(struct sm_sharing *sharing, const struct workload *workload, uint32_t stream_count)
{
    const struct workload_stream *streams = workload->streams + sharing->first_stream;
    bool several = false;
    for (uint32_t i = 1; i < stream_count; i++)
        several |= user_key(workload, &streams[i]) != user_key(workload, streams);
    if (!several) return true;

    struct keyed *keys = array_new(stream_count, sizeof *keys);
    sharing->user_of = array_new(stream_count, sizeof *sharing->user_of);
    for (uint32_t i = 0; keys && i < stream_count; i++) keys[i] = (struct keyed){user_key(workload, &streams[i]), i};
    bool ok = keys && sharing->user_of && sort_keyed(keys, stream_count);
    for (uint32_t i = 0; ok && i < stream_count; i++) {
        sharing->count += i > 0 && keys[i].key != keys[i - 1].key;
        sharing->user_of[keys[i].index] = (uint32_t)sharing->count - 1;
    }
    free(keys);
    return ok;
}

/* A process keeps the GPU through the launch gap between two of its kernels, and loses it after a longer pause. */
static void begin_turns(struct sm_sharing *sharing, const struct workload *workload, const struct device *device)
{
    double work_ns = 0;
    for (size_t i = 0; i < workload->count; i++) work_ns += (double)workload->tasks[i].work_ns;
    sharing->slice_ns = MAX(us_to_ns(device->context_slice_us), (int64_t)(work_ns / MOST_TURNS) + 1);
    sharing->grace_ns = us_to_ns(device->late_us);
    sharing->idle_since_ns = sharing->turn_ends_ns = LONG_AGO;
}

bool sharing_init(struct sm_sharing *sharing, const struct workload *workload, const struct device *device,
                  uint32_t first_stream, uint32_t end_stream, struct sm_usage *log, struct notices *notices)
{
    *sharing =
        (struct sm_sharing){.count = 1, .first_stream = first_stream, .sharing = workload->sharing, .switch_ns = NEVER};
    if (!number_users(sharing, workload, end_stream - first_stream) ||
        !(sharing->users = array_new(sharing->count, sizeof *sharing->users)))
        return false;
    for (uint32_t i = first_stream; i < end_stream; i++) {
        struct sm_user *user = &sharing->users[sharing->user_of ? sharing->user_of[i - first_stream] : 0];
        if (user->stream_count++) continue;
        int sm_count = workload->sharing == SHARE_TIME ? 0 : workload->streams[i].sm_count;
        user->device = *device;
        if (sm_count) user->device.sm_count = MIN(sm_count, device->sm_count);
    }
    int taken = 0;
    for (struct sm_user *user = sharing->users; user < sharing->users + sharing->count; user++) {
        if (!scheduler_init(&user->scheduler, &user->device, user->stream_count, log, notices)) return false;
        user->scheduler.sms.first_sm = MIN(taken, device->sm_count - user->device.sm_count);
        taken = user->scheduler.sms.first_sm + user->device.sm_count;
    }
    if (log) log->sm_count = device->sm_count;
    if (sharing->sharing == SHARE_TIME && sharing->count > 1) begin_turns(sharing, workload, device);
    return true;
}

/* The user that is due first, and when the first of the others is. */
static size_t first_due(const struct sm_sharing *sharing, int64_t *second_ns)
{
    size_t first = 0;
    *second_ns = sharing->switch_ns;
    if (sharing->sharing == SHARE_TIME) return sharing->active;
    for (size_t i = 1; i < sharing->count; i++) {
        int64_t ns = scheduler_next_ns(&sharing->users[i].scheduler),
                first_ns = scheduler_next_ns(&sharing->users[first].scheduler);
        *second_ns = MIN(*second_ns, MAX(ns, first_ns));
        if (ns < first_ns) first = i;
    }
    return first;
}

int64_t sharing_next_ns(const struct sm_sharing *sharing)
{
    int64_t second_ns, first_ns = scheduler_next_ns(&sharing->users[first_due(sharing, &second_ns)].scheduler);
    return MIN(first_ns, second_ns);
}

int64_t sharing_advance_several(struct sm_sharing *sharing, int64_t limit_ns)
{
    int64_t second_ns;
    struct block_scheduler *first = &sharing->users[first_due(sharing, &second_ns)].scheduler;
    limit_ns = scheduler_advance(first, MIN(limit_ns, second_ns));
    for (size_t i = 0; sharing->sharing != SHARE_TIME && i < sharing->count; i++)
        scheduler_advance(&sharing->users[i].scheduler, limit_ns);
    return limit_ns;
}

static void dispatch_anyway(struct block_scheduler *scheduler, int64_t now_ns)
{
    scheduler->changed = true;
    scheduler_dispatch(scheduler, now_ns);
}

/* Partitions learn of each other's load on memory at these instants only. In between, it changes only as a last wave
 * drains. */
static void share_memory(struct sm_sharing *sharing, int64_t now_ns)
{
    const double rounding = 1e-9;
    double use = 0;
    for (size_t i = 0; i < sharing->count; i++) use += sm_array_memory_use(&sharing->users[i].scheduler.sms);
    for (size_t i = 0; i < sharing->count; i++) {
        struct block_scheduler *scheduler = &sharing->users[i].scheduler;
        double others = use - sm_array_memory_use(&scheduler->sms);
        if (fabs(others - scheduler->sms.others_memory_use) < rounding) continue;
        scheduler->sms.others_memory_use = others;
        dispatch_anyway(scheduler, now_ns);
    }
}

static bool has_work(const struct sm_user *user)
{
    return user->scheduler.sms.running || user->scheduler.line_length;
}

static void switch_to(struct sm_sharing *sharing, size_t next, int64_t now_ns)
{
    struct sm_user *last = &sharing->users[sharing->active], *user = &sharing->users[next];
    dispatch_anyway(&last->scheduler, now_ns);
    sm_array_cut_log(&last->scheduler.sms);
    last->paused_ns = now_ns;
    if (user->scheduler.sms.running) user->scheduler.sms.epoch_ns += now_ns - user->paused_ns;
    for (size_t i = 0; i < user->scheduler.line_length; i++) user->scheduler.line[i]->waited_for_turn = true;
    dispatch_anyway(&user->scheduler, now_ns);
    sharing->active = next;
    sharing->turn_ends_ns = now_ns + sharing->slice_ns;
    sharing->idle_since_ns = NEVER;
}

static void take_turns(struct sm_sharing *sharing, int64_t now_ns)
{
    for (bool switched = true; switched;) {
        struct sm_user *active = &sharing->users[sharing->active];
        scheduler_dispatch(&active->scheduler, now_ns);
        sharing->idle_since_ns = has_work(active) ? NEVER : MIN(sharing->idle_since_ns, now_ns);
        size_t next = (sharing->active + 1) % sharing->count;
        while (next != sharing->active && !has_work(&sharing->users[next])) next = (next + 1) % sharing->count;
        sharing->switch_ns = NEVER;
        if (next == sharing->active) return;
        /* Slices that ran out while nobody else wanted the GPU were renewed. */
        if (sharing->turn_ends_ns == LONG_AGO) sharing->turn_ends_ns = now_ns + sharing->slice_ns;
        if (sharing->turn_ends_ns < now_ns)
            sharing->turn_ends_ns +=
                (now_ns - sharing->turn_ends_ns + sharing->slice_ns - 1) / sharing->slice_ns * sharing->slice_ns;
        sharing->switch_ns = has_work(active) ? sharing->turn_ends_ns
                                              : MIN(sharing->turn_ends_ns, sharing->idle_since_ns + sharing->grace_ns);
        switched = sharing->switch_ns <= now_ns;
        if (switched) switch_to(sharing, next, now_ns);
    }
}

void sharing_dispatch_several(struct sm_sharing *sharing, int64_t now_ns)
{
    if (sharing->sharing == SHARE_TIME) {
        take_turns(sharing, now_ns);
        return;
    }
    for (size_t i = 0; i < sharing->count; i++) scheduler_dispatch(&sharing->users[i].scheduler, now_ns);
    if (sharing->sharing == SHARE_TOGETHER) share_memory(sharing, now_ns);
}

void sharing_free(struct sm_sharing *sharing)
{
    for (size_t i = 0; sharing->users && i < sharing->count; i++) scheduler_free(&sharing->users[i].scheduler);
    free(sharing->users);
    free(sharing->user_of);
}
