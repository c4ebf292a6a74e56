/* How the running blocks advance and end. */
#include "model/engine/bank.h"

/* Narrows the range of the memory's slowdown in which this bank stays on its side. */
static inline void bound_memory_range(struct sm_array *sms, const struct bank *bank)
{
    sms->memory_from = MAX(sms->memory_from, bank->by_memory ? bank->slowdown : 0);
    sms->memory_to = MIN(sms->memory_to, bank->by_memory ? INFINITY : bank->slowdown);
}

static inline void set_pace(struct sm_array *sms, struct bank *bank)
{
    if (bank->group_count == 0) bank->load = 0; /* and not the rounding errors of its sum */
    bank->changed = false;
    bank->slowdown = block_slowdown(bank->load, 0);
    bank->by_memory = block_slowdown(bank->load, sms->memory_slowdown) > bank->slowdown;
    bank->synced_ns = bank->by_memory ? sms->memory_clock_ns : sms->now_ns;
    double left_ns = bank_first_work_end_ns(bank) - bank->work_ns;
    due_times_set(&sms->by_time, bank->number,
                  bank->by_memory ? bank->first_idle_end_ns
                                  : MIN(bank->first_idle_end_ns, sms->now_ns + left_ns * bank->slowdown));
    due_times_set(&sms->by_memory_clock, bank->number, bank->by_memory ? sms->memory_clock_ns + left_ns : INFINITY);
    if (bank->group_count) bound_memory_range(sms, bank);
}

static void touch_banks_that_change_sides(struct sm_array *sms)
{
    sms->memory_from = 0;
    sms->memory_to = INFINITY;
    for (int i = 0; i < sms->bank_count; i++) {
        struct bank *bank = sms->banks[i];
        if (bank->changed || bank->group_count == 0) continue;
        if (bank->by_memory == (sms->memory_slowdown > bank->slowdown))
            bound_memory_range(sms, bank);
        else
            bank_touch(sms, bank);
    }
}

void sm_array_settle(struct sm_array *sms)
{
    sms->memory_slowdown = block_slowdown(sms->cache_load, sms->memory_load);
    if (sms->others_memory_use > 0)
        sms->memory_slowdown *= block_slowdown(0, sm_array_memory_use(sms) + sms->others_memory_use);
    if (sms->memory_slowdown <= sms->memory_from || sms->memory_slowdown > sms->memory_to)
        touch_banks_that_change_sides(sms);
    for (int i = 0; i < sms->changed_count; i++) set_pace(sms, sms->changed[i]);
    sms->changed_count = 0;
}

void sm_array_release(struct sm_array *sms, const struct kernel *kernel, double end_ns)
{
    for (int i = 0; i < sms->bank_count; i++) {
        struct bank *bank = sms->banks[i];
        for (struct group *group = bank->groups; group < bank->groups + bank->group_count; group++) {
            if (group->kernel != kernel) continue;
            bank_touch(sms, bank);
            group->end_ns = end_ns;
            bank->first_idle_end_ns = MIN(bank->first_idle_end_ns, end_ns);
        }
    }
    sm_array_settle(sms);
}

static inline void end_group(struct sm_array *sms, struct bank *bank, struct group *group)
{
    struct kernel *kernel = group->kernel;
    if (sms->log) bank_log(sms, bank, group);
    bank_occupy(sms, bank, kernel, -group->blocks);
    if (!sms->running) sms->memory_load = sms->cache_load = 0; /* and not the rounding errors of their sums */
    if (!kernel->running && !kernel->unplaced)
        notices_add(sms->notices, (struct notice){.kind = NOTICE_DRAINED, .task = kernel->task});
    sms->last_freed = kernel->task;
    for (bank->group_count--; group < bank->groups + bank->group_count; group++) group[0] = group[1];
}

/* Where the tree says that the bank is due, its first group ends, whatever rounding has done to the clocks. */
static bool end_due_groups(struct sm_array *sms, struct bank *bank, const struct kernel *expected)
{
    double limit_ns = sms->now_ns + TIE_NS, work_limit_ns = bank->work_ns + TIE_NS / bank_slowdown(sms, bank);
    bool idle_due = bank->first_idle_end_ns <= limit_ns, as_expected = true;
    if (!idle_due) work_limit_ns = MAX(work_limit_ns, bank_first_work_end_ns(bank));
    for (int i = bank->group_count; i-- > 0;) {
        struct group *group = &bank->groups[i];
        if (group->end_ns <= (group->demands ? work_limit_ns : limit_ns)) {
            as_expected &= group->kernel == expected;
            end_group(sms, bank, group);
        } else if (!idle_due) {
            break;
        }
    }
    if (idle_due) bank_sort_groups(bank);
    bank_mark_if_lone(sms, bank);
    return as_expected;
}

/* Banks that differed only by a group that has just ended become one again. Only banks with at most one group are
 * compared: others rarely match, and the search would cost more than it saves. */
static void rejoin(struct sm_array *sms, struct bank *changed)
{
    const double rounding_ns = TIE_NS / 1024;
    const struct group *ours = changed->groups;
    const wchar_t *end = sms->lone_marks + sms->banks_made;
    for (const wchar_t *at = sms->lone_marks; (at = wmemchr(at, lone_mark(changed), (size_t)(end - at))); at++) {
        struct bank *bank = &sms->pool[at - sms->lone_marks];
        const struct group *theirs = bank->groups;
        if (bank == changed || bank->group_count != changed->group_count) continue;
        if (bank->group_count) {
            if (ours->kernel != theirs->kernel || ours->blocks != theirs->blocks || ours->since_ns != theirs->since_ns)
                continue;
            bank_touch(sms, bank);
            if (fabs(group_left_ns(sms, bank, theirs) - group_left_ns(sms, changed, ours)) > rounding_ns) continue;
        }
        bank_merge(sms, bank, changed);
        return;
    }
}

bool sm_array_end_groups(struct sm_array *sms, double due_ns, const struct kernel *kernel)
{
    /* The first on the memory clock is due if its time is, although the way back to that clock may round. */
    double first_on_memory_ns = due_times_first(&sms->by_memory_clock);
    bool memory_due = due_ns < due_times_first(&sms->by_time);
    sm_array_run_until(sms, due_ns);
    int count = due_times_collect(&sms->by_time, sms->now_ns + TIE_NS, sms->due, 0);
    if (!isinf(first_on_memory_ns)) {
        double limit_ns = sms->memory_clock_ns + TIE_NS / sms->memory_slowdown;
        count = due_times_collect(&sms->by_memory_clock, memory_due ? MAX(limit_ns, first_on_memory_ns) : limit_ns,
                                  sms->due, count);
    }
    bool only_its_own = true;
    for (int i = 0; i < count; i++) {
        struct bank *bank = &sms->pool[sms->due[i]];
        if (bank->changed) continue; /* it is due on both clocks */
        bank_touch(sms, bank);
        only_its_own &= end_due_groups(sms, bank, kernel);
    }
    for (int i = 0; i < count && sms->bank_count > 1; i++) {
        struct bank *bank = &sms->pool[sms->due[i]];
        if (bank->sm_count && bank->group_count <= 1) rejoin(sms, bank);
    }
    return only_its_own;
}
