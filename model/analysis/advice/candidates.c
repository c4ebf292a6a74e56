#include "model/analysis/advice/candidates.h"

#include "model/analysis/advice/bucket_candidates.h"
#include "model/base/printable.h"

#include <stdlib.h>

/* CUDA_DEVICE_MAX_CONNECTIONS and GPU_MAX_HW_QUEUES go up to MOST_QUEUES. */
enum { MOST_QUEUES = 32, MOST_STREAMS_TRIED = 16, MOST_CALLS_TRIED = 400000, HOTSPOTS_LISTED = 24 };

static const char *const BUFFERS_STAY = "the host must not touch a buffer until its copy has ended";
static const char *const DOWNLOADS_NOT_NEEDED =
    "the host must not need the downloaded data, or reuse a buffer, until the end";
static const char *const WAITS_NOT_NEEDED =
    "no wait may be what keeps two streams in order, or a buffer from being reused";

#define IF_KERNELS_GAIN                                                                                                \
    "; kernels gain from running together only if they use different units, which --metrics can show"

/* What the workload has that a change could remove. */
struct obstacles {
    bool pageable, waits, downloads, default_stream, lazy_loading, eager_launches, graphs, host_returns_data;
};

/* What the changes to the host's code are called. */
struct host_words {
    const char *pinned, *no_sync, *both, *graph;
};

static const struct host_words CUDA_WORDS = {"use pinned memory", "wait only at the end",
                                             "use pinned memory, and wait only at the end", "launch through graphs"};
static const struct host_words PYTORCH_WORDS = {
    "copy both ways through tensors with pin_memory=True, and with non_blocking=True",
    "wait only at the end, with no .item(), .cpu() or torch.cuda.synchronize() before",
    "copy with pin_memory=True and non_blocking=True, and wait only at the end",
    "launch through graphs, with torch.cuda.graph or torch.compile(mode=\"reduce-overhead\")"};
static const char EAGER_SERVER[] = "launch through graphs, with enforce_eager=False (SGLang: disable_cuda_graph=False)";

struct lister {
    struct candidates *candidates;
    const struct prediction *prediction;
    const struct critical_path *path;
    struct obstacles has;
};

static struct obstacles find_obstacles(const struct prediction *prediction)
{
    const struct workload *workload = prediction->workload;
    struct obstacles has = {0};
    for (const struct task *task = workload->tasks; task < workload->tasks + workload->count; task++) {
        has.pageable |= task->pageable;
        has.waits |= !kind_is_gpu(task->kind) || (task->blocks_host && !task->pageable);
        has.downloads |= task->kind == CALL_D2H || (task->blocks_host && task->kind != CALL_H2D);
        has.graphs |= task->in_graph;
        has.lazy_loading |= task_loads_module(workload, task);
        has.eager_launches |= task > workload->tasks && kind_is_gpu(task->kind) && !task->in_graph;
    }
    for (size_t i = 0; i < workload->edge_count; i++)
        has.default_stream |= workload->edges[i].reason == WAIT_DEFAULT_STREAM;
    for (size_t i = 0; i < prediction->question.job->program_count; i++)
        has.host_returns_data |= prediction->question.job->programs[i].traits.host_returns_data;
    return has;
}

static void add_flag(const struct lister *lister, bool applies, const struct operation *operation,
                     enum candidate_family family, const char *action, const char *condition)
{
    if (applies && !what_if_find(lister->prediction->question.what_if, operation))
        candidate_add_edit(candidate_add(lister->candidates, family, action, condition),
                           (struct edit){.operation = operation});
}

/* Whether the critical path has enough of these causes for removing them to be worth a simulation. */
static bool shows(const struct lister *lister, const enum cause *causes, size_t count)
{
    int64_t ns = 0;
    for (size_t i = 0; i < count; i++) ns += lister->path->parts_ns[causes[i]];
    return lister->prediction->workload->count < LONG_TRACE_CALLS ||
           ns >= lister->prediction->totals.predicted_ns / 100;
}

static void add_host_changes(const struct lister *lister)
{
    static const enum cause LAUNCHING[] = {CAUSE_LAUNCH_BOUND, CAUSE_HOST_BOUND, PATH_HOST_OVERLAPPED, PATH_UNEXPLAINED,
                                           CAUSE_SYNC};
    const struct obstacles *has = &lister->has;
    const struct framework_facts *framework = framework_advised(&lister->prediction->question);
    const struct host_words *words = framework && !framework->is_server ? &PYTORCH_WORDS : &CUDA_WORDS;
    bool may_drop_waits = has->waits && !has->host_returns_data;
    const char *no_waits = has->downloads ? DOWNLOADS_NOT_NEEDED : WAITS_NOT_NEEDED;
    add_flag(lister, has->pageable, &PINNED, FAMILY_PINNED, words->pinned, BUFFERS_STAY);
    add_flag(lister, lister->path->parts_ns[CAUSE_PAGE_FAULTS] > 0, &PREFETCH, FAMILY_ALONE,
             "prefetch the pages, with cudaMemPrefetchAsync",
             "the program must know which pages each kernel will touch, and they must fit the GPU");
    add_flag(lister, may_drop_waits, &NO_SYNC, FAMILY_NO_SYNC, words->no_sync, no_waits);
    add_flag(lister, has->eager_launches && shows(lister, LAUNCHING, COUNT_OF(LAUNCHING)), &GRAPH, FAMILY_GRAPH,
             framework && framework->is_server && !has->graphs ? EAGER_SERVER : words->graph,
             "the same calls, with the same shapes and addresses, must be launched many times");
    add_flag(lister, has->default_stream, &NO_DEFAULT_STREAM, FAMILY_ALONE, "keep off the legacy default stream",
             "no stream may rely on the default stream for its order");
    add_flag(lister,
             has->lazy_loading && lister->path->parts_ns[CAUSE_STARTUP] &&
                 !device_is_amd(lister->prediction->question.device),
             &EAGER_LOADING, FAMILY_ALONE, "load modules eagerly, with CUDA_MODULE_LOADING=EAGER",
             "the slow first launches must be lazy loading and not JIT compilation; the time moves to the start of the "
             "process");
    if (!has->pageable || !may_drop_waits) return;
    struct candidate *both = candidate_add(lister->candidates, FAMILY_PINNED_NO_SYNC, words->both, no_waits);
    candidate_add_edit(both, (struct edit){.operation = &PINNED});
    candidate_add_edit(both, (struct edit){.operation = &NO_SYNC});
}

static void add_queue_changes(const struct lister *lister)
{
    const struct question *question = &lister->prediction->question;
    const struct workload *workload = lister->prediction->workload;
    if (what_if_restreams(question->what_if)) {
        struct stream_plan plan = what_if_streams(question->what_if);
        plan.order = plan.order == ORDER_BREADTH ? ORDER_DEPTH : ORDER_BREADTH;
        candidate_add_edit(candidate_add(lister->candidates, FAMILY_ALONE,
                                         plan.order == ORDER_BREADTH ? "issue stage by stage" : "issue chunk by chunk",
                                         "each stream must have buffers of its own"),
                           (struct edit){&RESTREAM, .streams = plan});
    }
    const struct device *device = question->device;
    if (workload->queue_count == workload->stream_count || device->queues >= MOST_QUEUES || !device_has_hyper_q(device))
        return;
    candidate_add(lister->candidates, FAMILY_ALONE,
                  device_is_amd(device) ? "set GPU_MAX_HW_QUEUES=32" : "set CUDA_DEVICE_MAX_CONNECTIONS=32",
                  "it must be set before the program starts")
        ->queues = MOST_QUEUES;
}

static void add_mps(const struct lister *lister)
{
    if (lister->prediction->workload->sharing != SHARE_TIME || device_is_amd(lister->prediction->question.device))
        return;
    candidate_add(lister->candidates, FAMILY_ALONE, "run the processes together, under MPS",
                  "they must be one user's, and a fault in one may then stop the others" IF_KERNELS_GAIN)
        ->under_mps = true;
}

/* The same work on more streams: as chunks, or, where `rounds` is not 0, as whole rounds. */
static void add_streams(const struct lister *lister, int rounds, int64_t most_streams)
{
    const struct question *question = &lister->prediction->question;
    struct stream_plan plan = what_if_streams(question->what_if);
    int orders = device_has_hyper_q(question->device) || plan.order ? 1 : 2;
    size_t calls = 0;
    for (size_t i = 0; i < question->job->program_count; i++) calls += question->job->programs[i].recovered.count;
    plan.iterations = rounds;
    if (!plan.chunks) plan.split = !rounds;
    for (plan.streams = 2; plan.streams <= MIN(most_streams, MOST_STREAMS_TRIED); plan.streams *= 2) {
        if (plan.streams > 2 && (rounds ? plan.streams >= 2 * rounds : calls * (size_t)plan.streams > MOST_CALLS_TRIED))
            break;
        for (int order = 0; order < orders; order++) {
            struct candidate *candidate =
                rounds
                    ? candidate_add(lister->candidates, FAMILY_ROUNDS, "run the rounds on several streams",
                                    "no round may need another's result, and the host must not need one until the "
                                    "end" IF_KERNELS_GAIN)
                    : candidate_add(
                          lister->candidates, FAMILY_CHUNKS, "cut the work into chunks",
                          "each chunk must need only its own part of the data, and the host no result until the end");
            candidate_add_edit(candidate, (struct edit){&RESTREAM, .streams = plan});
            if (order == 1) candidate->edits[0].streams.order = ORDER_BREADTH;
            if (lister->has.pageable) candidate_add_edit(candidate, (struct edit){.operation = &PINNED});
        }
    }
}

static void add_stream_changes(const struct lister *lister)
{
    const struct question *question = &lister->prediction->question;
    struct stream_plan plan = what_if_streams(question->what_if);
    if (what_if_restreams(question->what_if)) {
        if (plan.split || plan.chunks || plan.iterations) add_streams(lister, plan.iterations, MOST_STREAMS_TRIED);
        return;
    }
    if (question->job->of_ranks || 2 * lister->path->parts_ns[CAUSE_PAGE_FAULTS] > lister->path->steady_ns) return;
    size_t rounds = question->job->program_count == 1 && lister->prediction->totals.streams == 1
                        ? question->job->programs->traits.independent_rounds
                        : 1;
    if (rounds > 1) add_streams(lister, (int)rounds, MOST_STREAMS_TRIED);
    int64_t chunks = MOST_STREAMS_TRIED;
    for (size_t i = 0; i < question->job->program_count; i++)
        chunks = MIN(chunks, question->job->programs[i].traits.most_chunks);
    add_streams(lister, 0, chunks);
}

/* The streams whose kernels on the critical path waited longest for the SMs. */
static bool add_priorities(const struct lister *lister, size_t most)
{
    const struct prediction *prediction = lister->prediction;
    const struct workload *workload = prediction->workload;
    if (what_if_restreams(prediction->question.what_if)) return true;
    int64_t *waited_ns = array_new(workload->stream_count, sizeof *waited_ns);
    if (!waited_ns) return false;
    for (size_t i = 0; i < workload->count; i++) {
        const struct outcome *outcome = &prediction->schedule.outcomes[i];
        if (lister->path->on_path[i] && outcome->reason == WAIT_SMS)
            waited_ns[workload->tasks[i].stream] += outcome->start_ns - outcome->ready_ns;
    }
    for (; most; most--) {
        uint32_t longest = 0;
        for (uint32_t i = 1; i < workload->stream_count; i++) longest = waited_ns[i] > waited_ns[longest] ? i : longest;
        if (waited_ns[longest] <= lister->path->steady_ns / 100) break;
        waited_ns[longest] = 0;
        const char *label = stream_label(workload, longest);
        char shown[48];
        struct candidate *candidate = candidate_add(
            lister->candidates, FAMILY_PRIORITY, "",
            "the stream must be created with cudaStreamCreateWithPriority, so it cannot be the default stream");
        snprintf(candidate->action, sizeof candidate->action, "give stream %s a high priority",
                 text_printable(label, shown, sizeof shown));
        candidate_add_edit(
            candidate,
            (struct edit){&PRIORITY, {SELECT_STREAM, {label, strlen(label)}, {label, strlen(label)}}, .factor = 0});
    }
    free(waited_ns);
    return true;
}

static void add_hotspots(const struct lister *lister, size_t most_of_each)
{
    static const char *const CONDITIONS[] = {
        [PLACE_KERNEL] = "the kernel must have that much to gain, which sim cannot tell",
        [PLACE_COPY] = "half of the bytes must be enough, or the link twice as fast",
        [PLACE_COMMUNICATION] = "its time must be transfer, and not waiting for other GPUs",
        [PLACE_HOST] = "that code must have that much to gain, or be able to run beside the GPU's work"};
    const struct hotspots *hotspots = &lister->candidates->hotspots;
    size_t taken[2] = {0};
    for (const struct hotspot *row = hotspots->rows; row < hotspots->rows + hotspots->count; row++) {
        bool on_host = row->kind == PLACE_HOST;
        if (taken[on_host]++ >= most_of_each) continue;
        char name[80];
        struct candidate *candidate =
            candidate_add(lister->candidates, on_host ? FAMILY_HOST : FAMILY_CALL, "", CONDITIONS[row->kind]);
        if (row->kind == PLACE_COMMUNICATION && lister->prediction->workload->meeting_count)
            candidate->condition = "half of the bytes must be enough, or the network twice as fast";
        snprintf(candidate->action, sizeof candidate->action, "make %s%s twice as fast",
                 on_host ? "the host's code in " : "", text_printable(row->name, name, sizeof name));
        candidate_add_edit(candidate, hotspot_edit(row, 2));
    }
}

bool list_candidates(struct candidates *candidates, const struct prediction *prediction,
                     const struct critical_path *path, struct error *error)
{
    struct lister lister = {candidates, prediction, path, find_obstacles(prediction)};
    size_t most = prediction->workload->count < LONG_TRACE_CALLS ? 3 : 1;
    candidates->count = 0;
    if (!hotspots_list(&candidates->hotspots, prediction, path, HOTSPOTS_LISTED, path->steady_ns / 50, error))
        return false;
    if (!add_framework_candidates(candidates, prediction)) return fail_memory(error);
    add_host_changes(&lister);
    add_queue_changes(&lister);
    add_mps(&lister);
    add_stream_changes(&lister);
    add_hotspots(&lister, most);
    if (!add_priorities(&lister, most)) return fail_memory(error);
    add_launch_candidates(candidates, prediction, path);
    return add_bucket_candidates(candidates, prediction) || fail_memory(error);
}
