/* What placement and progress both do to a bank of SMs. */
#ifndef MODEL_ENGINE_BANK_H
#define MODEL_ENGINE_BANK_H

#include "model/engine/sm_array.h"

/* Moves the SMs of `bank` that are in sms->chosen to a new bank in the same state, and returns that. */
struct bank *bank_split(struct sm_array *sms, struct bank *bank, int chosen_count);
/* Moves all SMs of `bank` to `into`. The last bank takes its place in sms->banks. */
void bank_merge(struct sm_array *sms, struct bank *into, struct bank *bank);
/* With a log, this comes before any of the bank's groups starts or ends. `ending` is that group, or NULL. */
void bank_log(struct sm_array *sms, struct bank *bank, const struct group *ending);
/* Logs all its groups up to now. */
void bank_cut_log(struct sm_array *sms, struct bank *bank);

/* On each of its SMs. */
static inline int *bank_free(const struct bank *bank, enum holding holding)
{
    return bank->free + (size_t)holding * TILE_BANKS;
}

/* A kernel without a grid is here, and has taken whatever else is free. */
static inline bool bank_is_closed(const struct bank *bank)
{
    return *bank_free(bank, HELD_SLOTS) < 0;
}

/* Banks with at most one group can be alike only if they have the same mark. It is a wchar_t for wmemchr(). */
static inline wchar_t lone_mark(const struct bank *bank)
{
    return bank->group_count ? (wchar_t)bank->groups->kernel->task + 1 : 0;
}

static inline void bank_mark_if_lone(struct sm_array *sms, const struct bank *bank)
{
    if (bank->group_count <= 1) sms->lone_marks[bank->number] = lone_mark(bank);
}

static inline double bank_slowdown(const struct sm_array *sms, const struct bank *bank)
{
    return bank->by_memory ? sms->memory_slowdown : bank->slowdown;
}

/* What the work clock of a settled bank shows now. */
static inline double bank_work_ns(const struct sm_array *sms, const struct bank *bank)
{
    return bank->work_ns + (bank->by_memory ? sms->memory_clock_ns - bank->synced_ns
                                            : (sms->now_ns - bank->synced_ns) / bank->slowdown);
}

/* Brings its work clock up to now, and lists it for sm_array_settle(). This must come before any change to the bank. */
static inline void bank_touch(struct sm_array *sms, struct bank *bank)
{
    if (bank->changed) return;
    bank->changed = true;
    sms->changed[sms->changed_count++] = bank;
    bank->work_ns = bank->group_count ? bank_work_ns(sms, bank) : 0;
}

/* Of a block's unloaded length. The bank must have been touched. */
static inline double group_left_ns(const struct sm_array *sms, const struct bank *bank, const struct group *group)
{
    return group->end_ns - (group->demands ? bank->work_ns : sms->now_ns);
}

/* Of its groups that demand something, on its work clock. */
static inline double bank_first_work_end_ns(const struct bank *bank)
{
    const struct group *next = bank->groups + bank->group_count;
    return bank->group_count && next[-1].demands ? next[-1].end_ns : INFINITY;
}

static inline void bank_add_group(struct bank *bank, struct group group)
{
    struct group *at = bank->groups + bank->group_count++;
    double end_ns = group.demands ? group.end_ns : INFINITY;
    for (; at > bank->groups && at[-1].demands && at[-1].end_ns <= end_ns; at--) at[0] = at[-1];
    *at = group;
    if (!group.demands) bank->first_idle_end_ns = MIN(bank->first_idle_end_ns, group.end_ns);
}

/* Call after a change to the ends of its groups. */
static inline void bank_sort_groups(struct bank *bank)
{
    int count = bank->group_count;
    bank->first_idle_end_ns = INFINITY;
    for (bank->group_count = 0; bank->group_count < count;) bank_add_group(bank, bank->groups[bank->group_count]);
}

/* Takes the resources for this many blocks on each SM; a negative count gives them back. */
static inline void bank_occupy(struct sm_array *sms, struct bank *bank, struct kernel *kernel, int blocks)
{
    const struct kernel_shape *shape = kernel->shape;
    for (enum holding holding = 0; holding < HOLDINGS; holding++)
        *bank_free(bank, holding) -= blocks * kernel->holds[holding];
    bank->load += blocks * shape->compute;

    int64_t in_all = (int64_t)blocks * bank->sm_count;
    kernel->running += in_all;
    sms->running += in_all;
    sms->memory_load += (double)in_all * shape->memory;
    sms->cache_load += (double)in_all * shape->cache;
}

#endif
