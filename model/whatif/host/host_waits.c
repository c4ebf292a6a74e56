#include "model/whatif/host/host_waits.h"

#include "model/whatif/matches.h"

#include <stdlib.h>

void make_asynchronous(const struct workload *workload, struct task *task)
{
    if (!task->blocks_host) return;
    task->blocks_host = false;
    task->api_ns = workload->usual.api_ns;
    task->usual_cost = true;
    task->submit_ns = MIN(task->submit_ns, task->api_ns);
}

struct wait_remover {
    const bool *selected;
    struct carried_time *carried; /* by lane */
    int64_t *unrecorded_ns;       /* by stream: work that a removed wait had waited for, and that its next call must */
};

/* The stream of the last call that a wait is for, or NO_INDEX. */
static uint32_t awaited_stream(const struct editor *editor, const struct task *wait)
{
    const struct workload *recovered = &editor->program->recovered;
    uint32_t after = 0;
    for (size_t i = recovered->tasks[wait->call].first_edge; i < task_edges_end(recovered, wait->call); i++)
        after = MAX(after, recovered->edges[i].after + 1);
    for (uint32_t i = 0; after && i < editor->workload->stream_count; i++)
        if (editor->workload->streams[i].source == recovered->streams[recovered->tasks[after - 1].stream].source)
            return i;
    return NO_INDEX;
}

/* The host's own time before a wait goes to its next call. So does a long time in it that was not spent waiting for the
 * GPU, as in cudaFree. Unrecorded GPU work stays on its stream. Returns whether the task stays. */
static bool remove_wait(const struct editor *editor, const struct wait_remover *remover, struct task *task)
{
    if (kind_is_gpu(task->kind) || !remover->selected[task->call]) {
        take_carried_time(&remover->carried[task->lane], task);
        if (!kind_is_gpu(task->kind)) return true;
        if (!task->pageable && remover->selected[task->call]) make_asynchronous(editor->workload, task);
        int64_t *unrecorded_ns = &remover->unrecorded_ns[task->stream];
        if (*unrecorded_ns && !task_is_paced(task)) task->pause = PAUSE_UNRECORDED_WORK;
        task->latency_ns += *unrecorded_ns;
        *unrecorded_ns = 0;
        return true;
    }
    uint32_t stream = task->pause == PAUSE_UNRECORDED_WORK ? awaited_stream(editor, task) : NO_INDEX;
    if (stream != NO_INDEX) remover->unrecorded_ns[stream] += task->api_ns;
    bool works = stream == NO_INDEX && api_is_outlier(editor->workload, task->api_ns);
    carry_host_time(&remover->carried[task->lane], task, task->host_ns + (works ? task->api_ns : 0));
    return false;
}

static bool remove_waits(struct editor *editor, const struct edit *edit)
{
    struct workload *workload = editor->workload;
    bool *selected = editor_select(editor, edit, true);
    uint32_t *places = array_new(workload->count, sizeof *places), kept = 0;
    struct wait_remover remover = {selected, array_new(workload->lane_count, sizeof *remover.carried),
                                   array_new(workload->stream_count, sizeof *remover.unrecorded_ns)};
    bool ok = (selected && places && remover.carried && remover.unrecorded_ns) || fail_memory(editor->error);
    for (size_t i = 0; ok && i < workload->count; i++) {
        bool stays = remove_wait(editor, &remover, &workload->tasks[i]);
        places[i] = stays ? kept++ : NO_INDEX;
    }
    for (size_t i = 0; ok && i < workload->count; i++)
        if (places[i] < i) workload->tasks[places[i]] = workload->tasks[i];
    size_t edges = 0;
    for (size_t i = 0; ok && i < workload->edge_count; i++) {
        struct edge edge = workload->edges[i];
        edge.task = places[edge.task];
        edge.after = places[edge.after];
        if (edge.task != NO_INDEX) workload->edges[edges++] = edge;
    }
    if (ok) workload->count = kept, workload->edge_count = edges;
    free(selected);
    free(places);
    free(remover.carried);
    free(remover.unrecorded_ns);
    return ok;
}

static bool match_waits(const struct edit *edit, const struct job *job, struct notes *notes, struct error *error)
{
    return match_optional("--no-sync", edit->selector, true, job, notes, error);
}

const struct operation NO_SYNC = {STAGE_CALLS, remove_waits, .match = match_waits};
