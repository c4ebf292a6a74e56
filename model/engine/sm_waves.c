/* Shortcuts for a kernel of many waves, so that its cost does not grow with its grid. */
#include "model/engine/bank.h"

static bool has_waves_to_go(const struct kernel *kernel)
{
    return kernel->running && kernel->unplaced > 2 * kernel->running;
}

void sm_array_fall_into_step(struct sm_array *sms, struct kernel *kernel)
{
    struct bank *first = sms->banks[0];
    bool in_step = sms->bank_count == 1 && first->group_count == 1;
    if (in_step || kernel->running < sms->running || !has_waves_to_go(kernel) || !kernel->demands) return;

    sms->exact_until_ns = MIN(sms->exact_until_ns, sms->epoch_ns + (int64_t)sms->now_ns);
    sm_array_cut_log(sms);
    double left_ns = 0;
    for (int i = 0; i < sms->bank_count; i++) {
        struct bank *bank = sms->banks[i];
        bank_touch(sms, bank);
        for (const struct group *group = bank->groups; group < bank->groups + bank->group_count; group++)
            left_ns += group_left_ns(sms, bank, group) * group->blocks * bank->sm_count;
    }
    /* Every SM is full of this kernel's blocks, so all have the same resources free. */
    while (sms->bank_count > 1) bank_merge(sms, first, sms->banks[sms->bank_count - 1]);
    first->work_ns = 0;
    first->groups[0] =
        (struct group){kernel, left_ns / (double)kernel->running, sms->now_ns, kernel->shape->blocks_per_sm, true};
    first->group_count = 1;
    bank_mark_if_lone(sms, first);
    bank_sort_groups(first);
}

/* The steady state lasts until another kernel's group ends, or this kernel could run out of blocks. */
double sm_array_steady_ns(struct sm_array *sms, const struct kernel *kernel)
{
    if (!has_waves_to_go(kernel)) return 0;
    double steady_ns = INFINITY, first_end_ns = INFINITY, blocks_per_length = 0;
    for (int i = 0; i < sms->bank_count; i++) {
        const struct bank *bank = sms->banks[i];
        double slowdown = bank_slowdown(sms, bank), work_ns = bank_work_ns(sms, bank);
        double rate = kernel->demands ? 1 / slowdown : 1;
        for (const struct group *group = bank->groups; group < bank->groups + bank->group_count; group++) {
            double until_end_ns = group->demands ? (group->end_ns - work_ns) * slowdown : group->end_ns - sms->now_ns;
            if (group->kernel == kernel) {
                if (bank_is_closed(bank) && kernel->shape->form != FORM_FILLS)
                    return 0; /* this one will not be replaced */
                first_end_ns = MIN(first_end_ns, until_end_ns);
                blocks_per_length += group->blocks * bank->sm_count * rate;
            } else {
                steady_ns = MIN(steady_ns, until_end_ns);
            }
        }
    }
    /* In any time, a group ends at most once more than its rate gives. The margin covers rounding. */
    const double margin = 1 - 1e-9;
    double spare_blocks = (double)(kernel->unplaced - kernel->running - 1) * margin;
    steady_ns = MIN(steady_ns, spare_blocks / blocks_per_length * kernel->block_ns);
    return first_end_ns < steady_ns ? steady_ns : 0;
}

/* The work clocks start again from 0, which keeps their precision however late it is. */
void sm_array_skip_waves(struct sm_array *sms, struct kernel *kernel, double elapsed_ns)
{
    double length_ns = kernel->block_ns, then_ns = sms->now_ns;
    for (int i = 0; i < sms->bank_count; i++) bank_touch(sms, sms->banks[i]);
    sm_array_run_until(sms, then_ns + elapsed_ns);
    for (int i = 0; i < sms->bank_count; i++) {
        struct bank *bank = sms->banks[i];
        double done_ns = elapsed_ns / bank_slowdown(sms, bank);
        for (struct group *group = bank->groups; group < bank->groups + bank->group_count; group++) {
            if (!group->demands && group->kernel != kernel) continue;
            double left_ns =
                group->demands ? group->end_ns - bank->work_ns - done_ns : group->end_ns - then_ns - elapsed_ns;
            if (group->kernel == kernel && left_ns < 0) {
                double waves = ceil(-left_ns / length_ns);
                left_ns += waves * length_ns;
                kernel->unplaced -= (int64_t)waves * group->blocks * bank->sm_count;
            }
            group->end_ns = group->demands ? left_ns : sms->now_ns + left_ns;
        }
        bank->work_ns = 0;
        bank_sort_groups(bank);
    }
    kernel->unplaced = MAX(kernel->unplaced, 1);
    sm_array_settle(sms);
}
