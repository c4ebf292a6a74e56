/* The banks' storage. */
#include "model/engine/bank.h"

#include <stdlib.h>
#include <string.h>

/* The groups of one bank take an odd number of cache lines, or all banks' first groups would compete for a few sets. */
static size_t groups_per_bank(const struct device *device)
{
    const size_t per_line = 64 / sizeof(struct group);
    return (((size_t)device->blocks_per_sm + per_line - 1) / per_line | 1) * per_line;
}

/* A bank gets its part of the pools once. It keeps that part when it is merged into another, for its next use. */
static struct bank *new_bank(struct sm_array *sms)
{
    if (sms->bank_count == sms->banks_made) {
        size_t number = (size_t)sms->banks_made++;
        struct tile *tile = &sms->tiles[number / TILE_BANKS];
        if (number % TILE_BANKS == 0) *tile = (struct tile){0};
        sms->banks[number] = &sms->pool[number];
        sms->pool[number] = (struct bank){.groups = sms->group_pool + number * groups_per_bank(sms->device),
                                          .members = sms->member_pool + number * (size_t)sms->words,
                                          .free = &tile->free[0][number % TILE_BANKS],
                                          .number = (unsigned)number};
        if (number == sms->by_time.leaves) due_times_grow(&sms->by_time), due_times_grow(&sms->by_memory_clock);
    }
    struct bank *bank = sms->banks[sms->bank_count];
    bank->place = sms->bank_count++;
    return bank;
}

static void set_size(struct sm_array *sms, struct bank *bank, int sm_count)
{
    bank->sm_count = sm_count;
    sms->sizes[bank->number] = (int16_t)sm_count;
}

/* Nothing is zeroed: a run touches only the banks that it splits off. */
static bool allocate(struct sm_array *sms)
{
    size_t tiles = ((size_t)sms->device->sm_count + TILE_BANKS - 1) / TILE_BANKS, most = tiles * TILE_BANKS;
    sms->pool = malloc(most * sizeof *sms->pool);
    sms->banks = malloc(2 * most * sizeof(struct bank *));
    sms->tiles = malloc(tiles * sizeof *sms->tiles);
    sms->sizes = malloc(4 * most * sizeof *sms->sizes);
    sms->lone_marks = malloc(most * sizeof *sms->lone_marks);
    sms->group_pool = malloc(most * groups_per_bank(sms->device) * sizeof *sms->group_pool);
    sms->member_pool = malloc((most + 1) * (size_t)sms->words * sizeof *sms->member_pool);
    sms->due = malloc(2 * most * sizeof *sms->due);
    if (!sms->pool || !sms->banks || !sms->tiles || !sms->sizes || !sms->lone_marks || !sms->group_pool ||
        !sms->member_pool || !sms->due || !due_times_init(&sms->by_time, most) ||
        !due_times_init(&sms->by_memory_clock, most))
        return false;
    sms->changed = sms->banks + most;
    sms->roomy =
        (struct roomy){(uint16_t *)sms->sizes + most, sms->sizes + 2 * most, sms->sizes + 3 * most, .count = 0};
    sms->chosen = sms->member_pool + most * (size_t)sms->words;
    return true;
}

static void list_totals(const struct device *device, int totals[HOLDINGS])
{
    totals[HELD_WARPS] = warps_per_sm(device);
    totals[HELD_REGISTERS] = device->registers_per_sm;
    totals[HELD_SHARED] = device->shared_per_sm;
    totals[HELD_SLOTS] = device->blocks_per_sm;
    totals[HELD_BARRIERS] = device->barriers_per_sm;
}

bool sm_array_init(struct sm_array *sms, const struct device *device, struct sm_usage *log, struct notices *notices)
{
    size_t sm_count = (size_t)device->sm_count, words = (sm_count + 63) / 64;
    *sms = (struct sm_array){.device = device,
                             .words = (int)words,
                             .full_for = NO_INDEX,
                             .memory_slowdown = 1,
                             .memory_to = INFINITY,
                             .exact_until_ns = NEVER,
                             .last_freed = NO_INDEX,
                             .log = log,
                             .notices = notices};
    if (!allocate(sms)) return false;
    list_totals(device, sms->totals);
    struct bank *all = new_bank(sms);
    all->slowdown = 1;
    bank_sort_groups(all);
    bank_mark_if_lone(sms, all);
    set_size(sms, all, device->sm_count);
    for (enum holding holding = 0; holding < HOLDINGS; holding++) *bank_free(all, holding) = sms->totals[holding];
    for (size_t word = 0; word < words; word++) all->members[word] = UINT64_MAX >> (64 - MIN(sm_count - 64 * word, 64));
    return true;
}

struct bank *bank_split(struct sm_array *sms, struct bank *bank, int chosen_count)
{
    struct bank *part = new_bank(sms), own = *part;
    bank_touch(sms, bank);
    if (!own.changed) sms->changed[sms->changed_count++] = part;
    *part = *bank;
    part->groups = memcpy(own.groups, bank->groups, (size_t)bank->group_count * sizeof *own.groups);
    part->members = own.members;
    part->free = own.free;
    part->number = own.number;
    part->place = own.place;
    for (enum holding holding = 0; holding < HOLDINGS; holding++) *bank_free(part, holding) = *bank_free(bank, holding);
    sms->lone_marks[part->number] = sms->lone_marks[bank->number];
    for (int word = 0; word < sms->words; word++) {
        part->members[word] = bank->members[word] & sms->chosen[word];
        bank->members[word] &= ~sms->chosen[word];
    }
    set_size(sms, part, chosen_count);
    set_size(sms, bank, bank->sm_count - chosen_count);
    return part;
}

void bank_merge(struct sm_array *sms, struct bank *into, struct bank *bank)
{
    if (sms->log) bank_cut_log(sms, into), bank_cut_log(sms, bank);
    bank_touch(sms, into);
    bank_touch(sms, bank);
    for (int word = 0; word < sms->words; word++) into->members[word] |= bank->members[word];
    set_size(sms, into, into->sm_count + bank->sm_count);
    set_size(sms, bank, 0);
    *bank_free(bank, HELD_SLOTS) = bank->group_count = 0;
    sms->lone_marks[bank->number] = WCHAR_MAX;
    bank_sort_groups(bank);
    struct bank *last = sms->banks[--sms->bank_count];
    last->place = bank->place;
    sms->banks[last->place] = last;
    sms->banks[sms->bank_count] = bank;
}

void sm_array_free(struct sm_array *sms)
{
    free(sms->pool);
    free(sms->banks);
    free(sms->tiles);
    free(sms->sizes);
    free(sms->lone_marks);
    free(sms->due);
    due_times_free(&sms->by_time);
    due_times_free(&sms->by_memory_clock);
    free(sms->group_pool);
    free(sms->member_pool);
}
