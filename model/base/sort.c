#include "model/base/sort.h"

#include "model/base/array.h"

#include <stdlib.h>
#include <string.h>

enum { SHORT_RUN = 16 };

static void insertion_sort(struct keyed *items, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        struct keyed item = items[i];
        size_t at = i;
        for (; at > 0 && items[at - 1].key > item.key; at--) items[at] = items[at - 1];
        items[at] = item;
    }
}

/* Merges items[0, middle) with items[middle, count), moving only the part where they interleave. */
static void merge(struct keyed *items, size_t middle, size_t count, struct keyed *spare)
{
    size_t to = middle;
    while (to > 0 && items[to - 1].key > items[middle].key) to--;
    size_t moved = middle - to;
    memcpy(spare, items + to, moved * sizeof *items);
    for (size_t left = 0, right = middle; left < moved;)
        items[to++] = right < count && items[right].key < spare[left].key ? items[right++] : spare[left++];
}

bool sort_keyed(struct keyed *items, size_t count)
{
    for (size_t at = 0; at < count; at += SHORT_RUN) insertion_sort(items + at, MIN(count - at, SHORT_RUN));
    if (count <= SHORT_RUN) return true;

    struct keyed *spare = array_new_unset(count, sizeof *spare);
    if (!spare) return false;
    for (size_t run = SHORT_RUN; run < count; run *= 2)
        for (size_t at = 0; at + run < count; at += 2 * run) merge(items + at, run, MIN(count - at, 2 * run), spare);
    free(spare);
    return true;
}

size_t count_up_to(const void *items, size_t count, size_t item_bytes, size_t offset, int64_t key)
{
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        int64_t found; /* the items may be packed */
        memcpy(&found, (const char *)items + middle * item_bytes + offset, sizeof found);
        if (found <= key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
