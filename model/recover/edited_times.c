/* A file in sim's own format is often edited. With its start times left in, a changed duration only changes the gap
 * behind it, which recovery then keeps. */
#include "model/base/units.h"
#include "model/recover/stages.h"

void note_edited_times(const struct recovery *recovery)
{
    const struct workload *workload = recovery->workload;
    if (!recovery->trace->rows_in_issue_order) return;
    int64_t odd_ns = 0;
    for (const struct task *task = workload->tasks; task < workload->tasks + workload->count; task++) {
        const struct call *call = &recovery->trace->calls[task->call];
        if (kind_is_gpu(task->kind))
            odd_ns += task->latency_ns + recovery->recorded[task->call].start_ns - call->start_ns;
        else if (task->api_ns > HIDDEN_WAIT_GAPS * recovery->late_ns)
            odd_ns += task->api_ns;
    }
    if ((double)odd_ns > EDITED_SHARE * (double)recovery_span_ns(recovery))
        notes_add(
            recovery->notes,
            "The start times leave %s of gaps or overlaps between calls that no rule explains, and sim keeps those. A "
            "duration that is edited in this file therefore changes little; use --faster, or edit what `sim calls "
            "--program` lists.",
            format_time(odd_ns).text);
}
