/* Each block goes to the SM with the most room for it, and of those to the first (Gilman et al., 2020). */
#include "model/engine/bank.h"

#include <assert.h>

/* A block without a grid takes more slots than there are, which closes its SM. */
static void list_holdings(const struct sm_array *sms, struct kernel *kernel)
{
    const struct kernel_shape *shape = kernel->shape;
    kernel->demands = shape_demands(shape);
    kernel->holds[HELD_WARPS] = shape->warps;
    kernel->holds[HELD_REGISTERS] = shape->registers;
    kernel->holds[HELD_SHARED] = shape->shared_bytes;
    kernel->holds[HELD_SLOTS] = shape->form == FORM_FILLS ? sms->totals[HELD_SLOTS] + 1 : 1;
    kernel->holds[HELD_BARRIERS] = shape->warps > 1;
    kernel->capped = true;
    for (enum holding holding = 0; holding < HOLDINGS; holding++)
        kernel->capped &= (int64_t)(shape->blocks_per_sm + 1) * kernel->holds[holding] <= sms->totals[holding];
}

/* No total is above 2^24, and up to there a quotient of floats has the right whole part. Where a block holds none of
 * something, the quotient is infinite or not a number, and is passed over. */
static inline int fitting_blocks(const int *free, const struct kernel *kernel)
{
    float room = kernel->shape->blocks_per_sm;
    for (size_t holding = HELD_WARPS; holding <= HELD_SHARED; holding++)
        room = MIN((float)free[holding * TILE_BANKS] / (float)kernel->holds[holding], room);
    int slots = free[(size_t)HELD_SLOTS * TILE_BANKS];
    int barriers = free[(size_t)(kernel->holds[HELD_BARRIERS] ? HELD_BARRIERS : HELD_SLOTS) * TILE_BANKS];
    room = MIN(MIN((float)slots, (float)barriers), room);
    return (int)MAX(room, 0);
}

static int room_for(const struct bank *bank, const struct kernel *kernel)
{
    int room = fitting_blocks(bank->free, kernel), allowed = kernel->shape->blocks_per_sm;
    for (int i = 0; kernel->capped && kernel->running && room && i < bank->group_count; i++) {
        allowed -= bank->groups[i].kernel == kernel ? bank->groups[i].blocks : 0;
        room = MIN(room, allowed);
    }
    return room;
}

static inline void find_room_on(struct roomy *roomy, struct bank *const *banks, int count, const struct kernel *kernel)
{
    for (int i = 0; i < count; i++) {
        int room = room_for(banks[i], kernel);
        roomy->numbers[roomy->count] = (uint16_t)banks[i]->number;
        roomy->rooms[roomy->count] = (int16_t)room;
        roomy->sizes[roomy->count] = (int16_t)banks[i]->sm_count;
        roomy->count += room > 0;
        roomy->total_room += room * banks[i]->sm_count;
        roomy->most_room = MAX(roomy->most_room, room);
    }
}

/* How many blocks it takes to bring every SM's room down to `level`. */
static int blocks_above(const struct roomy *roomy, int level)
{
    int blocks = 0;
    for (int i = 0; i < roomy->count; i++) {
        int16_t above = (int16_t)(roomy->rooms[i] - level);
        above = MAX(above, (int16_t)0);
        blocks += above * roomy->sizes[i];
    }
    return blocks;
}

/* Lists the full and the spare banks too. The kernel must have no block running. */
static void find_room_by_tiles(const struct sm_array *sms, struct roomy *roomy, const struct kernel *kernel)
{
    int16_t *rooms = roomy->rooms, most = 0;
    int count = roomy->count = sms->banks_made;
    for (int first = 0; first < count; first += TILE_BANKS) {
        int in_tile[TILE_BANKS];
#pragma GCC unroll 1
        for (int i = 0; i < TILE_BANKS; i++)
            in_tile[i] = fitting_blocks(&sms->tiles[first / TILE_BANKS].free[0][i], kernel);
        for (int i = 0; i < TILE_BANKS; i++) rooms[first + i] = (int16_t)in_tile[i];
    }
    for (int i = 0; i < count; i++) most = MAX(most, rooms[i]);
    for (int i = 0; i < count; i++) roomy->numbers[i] = (uint16_t)i;
    memcpy(roomy->sizes, sms->sizes, (size_t)count * sizeof *sms->sizes);
    roomy->most_room = most;
    roomy->total_room = blocks_above(roomy, 0);
}

/* A kernel that found every SM full last time can have room only where blocks have ended since. */
static inline struct roomy find_room(const struct sm_array *sms, struct kernel *kernel)
{
    struct roomy roomy = sms->roomy;
    if (!kernel->holds[HELD_SLOTS]) list_holdings(sms, kernel);
    if (sms->full_for == kernel->task)
        find_room_on(&roomy, sms->changed, sms->changed_count, kernel);
    else if (kernel->running || sms->bank_count < TILE_BANKS + sms->banks_made / 4)
        find_room_on(&roomy, sms->banks, sms->bank_count, kernel);
    else
        find_room_by_tiles(sms, &roomy, kernel);
    return roomy;
}

/* Placing one by one would level the SMs' room from the top, and the odd blocks go to the first SMs at that level. The
 * blocks must be fewer than there is room for. Only the banks that reach the level stay on the list. */
static int find_level(struct roomy *roomy, int blocks, int *odd)
{
    int level = roomy->most_room, kept = 0;
    *odd = blocks;
    for (int above; (above = blocks_above(roomy, level - 1)) <= blocks; level--) *odd = blocks - above;
    for (int i = 0; i < roomy->count; i++) {
        int16_t room = roomy->rooms[kept] = roomy->rooms[i];
        roomy->numbers[kept] = roomy->numbers[i];
        kept += room >= level;
    }
    roomy->count = kept;
    return level;
}

/* Sets sms->chosen to the first `count` SMs of these banks. */
static void choose_first(struct sm_array *sms, const struct roomy *roomy, int count)
{
    for (int word = 0; word < sms->words; word++) {
        uint64_t candidates = 0;
        for (int i = 0; count && i < roomy->count; i++)
            candidates |= sms->member_pool[roomy->numbers[i] * sms->words + word];
        int available = count > 8 ? __builtin_popcountll(candidates) : 64;
        uint64_t passed_over = available <= count ? 0 : candidates;
        if (available <= count) count -= available;
        for (; count && passed_over; count--) passed_over &= passed_over - 1;
        sms->chosen[word] = candidates ^ passed_over;
    }
}

static bool any_chosen(const struct sm_array *sms, unsigned number)
{
    const uint64_t *members = &sms->member_pool[number * (size_t)sms->words];
    uint64_t chosen = 0;
    for (int word = 0; word < sms->words; word++) chosen |= members[word] & sms->chosen[word];
    return chosen != 0;
}

static int count_chosen(const struct sm_array *sms, const struct bank *bank)
{
    int count = 0;
    for (int word = 0; word < sms->words; word++)
        if (bank->members[word] & sms->chosen[word])
            count += __builtin_popcountll(bank->members[word] & sms->chosen[word]);
    return count;
}

static inline void start_group(struct sm_array *sms, struct bank *bank, struct kernel *kernel, int blocks)
{
    if (sms->log) bank_log(sms, bank, NULL);
    bank_touch(sms, bank);
    double end_ns = (kernel->demands ? bank->work_ns : sms->now_ns) + kernel->block_ns;
    bank_add_group(bank, (struct group){kernel, end_ns, sms->now_ns, blocks, kernel->demands});
    bank_occupy(sms, bank, kernel, blocks);
    bank_mark_if_lone(sms, bank);
}

/* Which banks get an odd block is as good as random, so those that get nothing are left out without a branch. */
static void place_last_blocks(struct sm_array *sms, struct roomy roomy, struct kernel *kernel)
{
    int odd, level = find_level(&roomy, (int)kernel->unplaced, &odd), count = 0;
    choose_first(sms, &roomy, odd);
    for (int i = 0; i < roomy.count; i++) {
        int16_t room = roomy.rooms[count] = roomy.rooms[i];
        uint16_t number = roomy.numbers[count] = roomy.numbers[i];
        bool chosen = any_chosen(sms, number);
        roomy.sizes[count] = chosen;
        count += (room > level) | chosen;
    }
    for (int i = 0; i < count; i++) {
        struct bank *bank = &sms->pool[roomy.numbers[i]];
        int blocks = roomy.rooms[i] - level, chosen = bank->sm_count == 1 ? roomy.sizes[i] : count_chosen(sms, bank);
        if (chosen && chosen < bank->sm_count) {
            start_group(sms, bank_split(sms, bank, chosen), kernel, blocks + 1);
            chosen = 0;
        }
        blocks += chosen > 0;
        if (blocks) start_group(sms, bank, kernel, blocks);
    }
}

int64_t sm_array_place(struct sm_array *sms, struct kernel *kernel)
{
    struct roomy roomy = find_room(sms, kernel);
    if (kernel->shape->form == FORM_FILLS && !kernel->started && roomy.total_room > 0 &&
        roomy.total_room < kernel->unplaced && !kernel->shape->cooperative) {
        kernel->unplaced *= GRIDLESS_WAVES;
        kernel->block_ns /= GRIDLESS_WAVES;
    }
    int64_t placed = MIN(roomy.total_room, kernel->unplaced);
    sms->full_for = kernel->task; /* true after this call, if the kernel still has blocks to place */
    if (placed == 0) return 0;
    if (!kernel->started && roomy.total_room < shape_blocks_to_start(kernel->shape, sms->device)) {
        sms->full_for = NO_INDEX;
        return 0;
    }
    if (placed < roomy.total_room)
        place_last_blocks(sms, roomy, kernel);
    else
        for (int i = 0; i < roomy.count; i++)
            if (roomy.rooms[i]) start_group(sms, &sms->pool[roomy.numbers[i]], kernel, roomy.rooms[i]);
    kernel->unplaced -= placed;
    return placed;
}

static bool any_block_demands(const struct sm_array *sms)
{
    for (int i = 0; i < sms->bank_count; i++)
        if (!isinf(bank_first_work_end_ns(sms->banks[i]))) return true;
    return false;
}

/* Of blocks that all fit at once. */
static int most_on_one_sm(struct sm_array *sms, struct roomy *roomy, int blocks)
{
    if (blocks == roomy->total_room) return roomy->most_room;
    int odd, level = find_level(roomy, blocks, &odd), most = roomy->most_room - level;
    if (!odd || !most) return most + (odd > 0);
    choose_first(sms, roomy, odd);
    for (int i = 0; i < roomy->count; i++)
        if (roomy->rooms[i] == roomy->most_room && any_chosen(sms, roomy->numbers[i])) return most + 1;
    return most;
}

static double on_even_sms_ns(const struct sm_array *sms, const struct kernel_shape *shape, int room)
{
    if (shape->blocks > room && (shape->form != FORM_GRID || shape->cooperative || room == 0)) return INFINITY;
    return shape->block_ns *
           grid_lengths(shape->compute, MAX(shape->memory, shape->cache), shape->blocks, room, sms->device->sm_count);
}

static double beside_idle_blocks_ns(struct sm_array *sms, const struct kernel_shape *shape)
{
    struct roomy roomy = find_room(sms, &(struct kernel){.shape = shape});
    if (sms->bank_count == 1) return on_even_sms_ns(sms, shape, roomy.total_room);
    /* While the memory slows nothing, the fullest SM is the last to finish. */
    if (shape->blocks > roomy.total_room || (double)shape->blocks * MAX(shape->memory, shape->cache) > 1)
        return INFINITY;
    if (roomy.most_room * shape->compute <= 1) return shape->block_ns;
    return shape->block_ns * block_slowdown(most_on_one_sm(sms, &roomy, (int)shape->blocks) * shape->compute, 0);
}

double sm_array_undisturbed_ns(struct sm_array *sms, const struct kernel_shape *shape)
{
    if (!sms->running) return on_even_sms_ns(sms, shape, shape->blocks_per_sm * sms->device->sm_count);
    return any_block_demands(sms) ? INFINITY : beside_idle_blocks_ns(sms, shape);
}
