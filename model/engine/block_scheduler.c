#include "model/engine/block_scheduler.h"

#include <stdlib.h>
#include <string.h>

bool scheduler_init(struct block_scheduler *scheduler, const struct device *device, size_t stream_count,
                    struct sm_usage *log, struct notices *notices)
{
    *scheduler = (struct block_scheduler){.last_retired = NO_INDEX, .next_ns = INFINITY};
    scheduler->line_room = 2 * stream_count;
    scheduler->line = scheduler->line_pool = array_new(scheduler->line_room, sizeof(struct kernel *));
    return sm_array_init(&scheduler->sms, device, log, notices) && scheduler->line;
}

static bool goes_before(const struct kernel *a, const struct kernel *b)
{
    if (a->priority != b->priority) return a->priority < b->priority;
    return a->ready_ns != b->ready_ns ? a->ready_ns < b->ready_ns : a->task < b->task;
}

void scheduler_offer(struct block_scheduler *scheduler, struct kernel *kernel)
{
    if (scheduler->line + scheduler->line_length == scheduler->line_pool + scheduler->line_room)
        scheduler->line =
            memmove(scheduler->line_pool, scheduler->line, scheduler->line_length * sizeof(struct kernel *));
    kernel->limits_seen = scheduler->limits_hit;
    size_t at = scheduler->line_length++;
    for (; at > 0 && goes_before(kernel, scheduler->line[at - 1]); at--) scheduler->line[at] = scheduler->line[at - 1];
    scheduler->line[at] = kernel;
    scheduler->changed |= at == 0 || !scheduler->placing || goes_before(kernel, scheduler->placing);
}

void scheduler_release(struct block_scheduler *scheduler, const struct kernel *kernel, int64_t end_ns)
{
    struct sm_array *sms = &scheduler->sms;
    double until_end_ns = MAX((double)(end_ns - sms->epoch_ns) - sms->now_ns, 0);
    sm_array_release(sms, kernel, sms->now_ns + until_end_ns);
    scheduler->steady_ns = MIN(scheduler->steady_ns, until_end_ns);
    scheduler->next_ns = scheduler->steady_ns > 0 ? sms->now_ns + scheduler->steady_ns : sm_array_next_ns(sms);
}

void scheduler_retire(struct block_scheduler *scheduler, uint32_t task)
{
    scheduler->changed |= scheduler->resident-- == scheduler->sms.device->resident_kernels;
    scheduler->last_retired = task;
}

static void announce_start(struct block_scheduler *scheduler, struct kernel *kernel)
{
    const struct sm_array *sms = &scheduler->sms;
    bool held_by_limit = kernel->limits_seen != scheduler->limits_hit;
    struct notice item = {NOTICE_STARTED, kernel->task, NO_INDEX, held_by_limit ? WAIT_RESIDENT : WAIT_SMS,
                          kernel->waited_for_turn};
    if (!kernel->waited_for_turn && sms->now_ns > (double)(kernel->ready_ns - sms->epoch_ns) + TIE_NS)
        item.blocker = held_by_limit ? scheduler->last_retired : sms->last_freed;
    notices_add(sms->notices, item);
    kernel->started = true;
    scheduler->resident++;
    scheduler->started_in_line++;
}

/* With `one_kernel` it pauses after a kernel is fully placed. That frees a hardware queue, whose next kernel is ready
 * at the same instant and may belong ahead of those in line. */
static void place_blocks(struct block_scheduler *scheduler, bool one_kernel)
{
    struct sm_array *sms = &scheduler->sms;
    scheduler->placing = NULL;
    for (size_t at = 0; at < scheduler->line_length && !scheduler->placing && !scheduler->changed;) {
        struct kernel *kernel = scheduler->line[at];
        if (!kernel->started && scheduler->resident >= sms->device->resident_kernels) {
            scheduler->limits_hit++;
            if (!scheduler->started_in_line) break;
            at++;
            continue;
        }
        if (sm_array_place(sms, kernel) && !kernel->started) announce_start(scheduler, kernel);
        kernel->limits_seen = scheduler->limits_hit;
        if (kernel->unplaced) {
            scheduler->placing = kernel;
            continue;
        }
        notices_add(sms->notices, (struct notice){.kind = NOTICE_PLACED, .task = kernel->task});
        for (size_t i = at; i > 0; i--) scheduler->line[i] = scheduler->line[i - 1];
        scheduler->line++;
        scheduler->line_length--;
        scheduler->started_in_line--;
        scheduler->changed = one_kernel && scheduler->line_length;
    }
    if (!scheduler->placing)
        sms->full_for = NO_INDEX;
    else if (scheduler->placing->running == sms->running)
        sm_array_fall_into_step(sms, scheduler->placing);
    sm_array_settle(sms);
    scheduler->next_ns = sm_array_next_ns(sms);
}

static void look_for_steady_waves(struct block_scheduler *scheduler)
{
    scheduler->own_events = 0;
    scheduler->steady_ns = sm_array_steady_ns(&scheduler->sms, scheduler->placing);
    const struct sm_array *sms = &scheduler->sms;
    scheduler->next_ns = scheduler->steady_ns > 0 ? sms->now_ns + scheduler->steady_ns : sm_array_next_ns(sms);
}

static void skip_steady_waves(struct block_scheduler *scheduler, double elapsed_ns)
{
    sm_array_skip_waves(&scheduler->sms, scheduler->placing, MIN(MAX(elapsed_ns, 0), scheduler->steady_ns));
    scheduler->steady_ns = 0;
    scheduler->next_ns = sm_array_next_ns(&scheduler->sms);
}

int64_t scheduler_advance(struct block_scheduler *scheduler, int64_t limit_ns)
{
    struct sm_array *sms = &scheduler->sms;
    while (scheduler_is_due(scheduler, limit_ns)) {
        if (scheduler->steady_ns > 0) {
            skip_steady_waves(scheduler, INFINITY);
            continue;
        }
        const struct kernel *placing = scheduler->placing;
        bool only_its_own = sm_array_end_groups(sms, scheduler->next_ns, placing);
        place_blocks(scheduler, false);
        /* Looking visits every bank, so it waits until the kernel's own events have cost about as much. */
        scheduler->own_events = only_its_own ? scheduler->own_events + 1 : 0;
        if (placing && placing == scheduler->placing &&
            (2 * scheduler->own_events >= sms->bank_count || placing->running == sms->running))
            look_for_steady_waves(scheduler);
        if (sms->notices->count) limit_ns = MIN(limit_ns, sms->epoch_ns + whole_ns(sms->now_ns));
    }
    return limit_ns;
}

void scheduler_dispatch(struct block_scheduler *scheduler, int64_t now_ns)
{
    if (!scheduler->changed) return;
    scheduler->changed = false;
    struct sm_array *sms = &scheduler->sms;
    if (sms->running == 0) sm_array_restart(sms, now_ns);
    double since_epoch_ns = (double)(now_ns - sms->epoch_ns);
    if (scheduler->steady_ns > 0) skip_steady_waves(scheduler, since_epoch_ns + TIE_NS / 2 - sms->now_ns);
    sm_array_run_until(sms, since_epoch_ns);
    place_blocks(scheduler, true);
    if (scheduler->placing && scheduler->placing->running == sms->running) look_for_steady_waves(scheduler);
}

int64_t scheduler_run_undisturbed(struct block_scheduler *scheduler, const struct kernel_shape *shape, uint32_t task,
                                  int64_t start_ns, int64_t quiet_until_ns)
{
    struct sm_array *sms = &scheduler->sms;
    double quiet_ns = (double)quiet_until_ns - (double)start_ns - 1;
    if (shape->block_ns >= quiet_ns || sms->log || scheduler->resident >= sms->device->resident_kernels) return NEVER;
    double ns = sm_array_undisturbed_ns(sms, shape);
    if (ns >= quiet_ns) return NEVER;
    scheduler->resident++;
    sms->last_freed = task;
    return start_ns + whole_ns(ns);
}

void scheduler_free(struct block_scheduler *scheduler)
{
    sm_array_free(&scheduler->sms);
    free(scheduler->line_pool);
}
