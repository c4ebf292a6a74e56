#include "model/workload/kernels/kernel_twins.h"

#include "model/base/array.h"
#include "model/base/hash.h"

#include <stdlib.h>

enum { MOST_SLOTS = 1 << 15 };

/* Padding that differs only costs the time of working the kernel out again. */
static bool are_alike(const struct workload *workload, const struct task *a, const struct task *b)
{
    return a->spec == b->spec && a->work_ns == b->work_ns &&
           memcmp((const char *)&workload->shapes[a->shape], (const char *)&workload->shapes[b->shape],
                  sizeof *workload->shapes) == 0;
}

bool kernel_twins_find(struct kernel_twins *twins, const struct workload *workload)
{
    size_t slots = MIN(2 * workload->count + 1, MOST_SLOTS);
    uint32_t *recent = array_new(slots, sizeof *recent); /* tasks, from 1 */
    *twins = (struct kernel_twins){.firsts = array_new_unset(workload->count, sizeof *twins->firsts),
                                   .others = array_new_unset(workload->count, sizeof *twins->others)};
    bool ok = recent && twins->firsts && twins->others;
    for (uint32_t i = 0; ok && i < workload->count; i++) {
        const struct task *task = &workload->tasks[i];
        if (task->kind != CALL_KERNEL) continue;
        uint32_t *earlier = &recent[hash_slot(hash_words((uint64_t)task->spec << 32, (uint64_t)task->work_ns), slots)];
        if (*earlier && are_alike(workload, &workload->tasks[*earlier - 1], task)) {
            twins->others[twins->other_count++] = (struct twin){i, *earlier - 1};
        } else {
            twins->firsts[twins->first_count++] = i;
            *earlier = i + 1;
        }
    }
    free(recent);
    return ok;
}

void kernel_twins_copy(const struct kernel_twins *twins, struct workload *workload)
{
    for (const struct twin *twin = twins->others; twin < twins->others + twins->other_count; twin++) {
        struct task *task = &workload->tasks[twin->task];
        const struct task *first = &workload->tasks[twin->first];
        task->work_ns = first->work_ns;
        task->spec = first->spec;
        workload->shapes[task->shape] = workload->shapes[first->shape];
    }
}

void kernel_twins_free(struct kernel_twins *twins)
{
    free(twins->firsts);
    free(twins->others);
}
