#include "model/trace/names/kernel_classes.h"

#include "model/base/array.h"
#include "model/trace/names/kernel_patterns.h"
#include "model/trace/names/operator_launches.h"
#include "model/trace/names/operators.h"
#include "model/trace/names/server_steps.h"

#include <stdlib.h>

/* Nsight Compute calls a kernel bound by a unit that it keeps this busy. */
static const float BOUND_PERCENT = 60;
/* FLOPs for each byte. Every built-in GPU is bound by its memory below this, in FP32. */
static const double STREAMING_INTENSITY = 4;

/* What is remembered of each text, so that none is searched twice. The indices are as in call.work. */
struct text_facts {
    uint32_t as_name, as_operator;
    uint32_t as_doubted_name; /* the type alone */
    bool name_known, operator_known, hand_written;
};

struct classifier {
    struct trace *trace;
    struct text_facts *facts; /* by text id */
    struct error *error;
};

static bool learn_name(const struct classifier *classifier, text_id name)
{
    struct text_facts *facts = &classifier->facts[name];
    if (facts->name_known) return true;
    facts->name_known = true;
    struct kernel_work work = work_of_name(trace_text(classifier->trace, name), &facts->hand_written);
    return trace_add_work(classifier->trace, &work, &facts->as_name, classifier->error) &&
           (!facts->hand_written || trace_add_work(classifier->trace, &(struct kernel_work){.type = work.type},
                                                   &facts->as_doubted_name, classifier->error));
}

/* At 12 bytes a thread, a vector add on even a 100 GB/s GPU gets through 8 threads a nanosecond. One that does less
 * than one has a loop in it, and may be doing anything. */
static bool belies_name(const struct call *call)
{
    return call->grid[0] && (double)volume(call->grid) * (double)volume(call->block) < (double)call->duration_ns;
}

/* The `op` column holds the outermost operator, which launches helpers too, so it counts only where the name is silent.
 */
static bool find_listed_operator(const struct classifier *classifier, const struct call *call, uint32_t *work)
{
    struct trace *trace = classifier->trace;
    *work = 0;
    if (call->markers == NO_INDEX) return true;
    text_id op = trace->markers[call->markers].op;
    struct text_facts *facts = &classifier->facts[op];
    const struct known_operator *known = facts->operator_known ? NULL : operator_named(trace_text(trace, op));
    facts->operator_known = true;
    if (known &&
        !trace_add_work(trace, &(struct kernel_work){.class = (uint8_t)known->class, .evidence = EVIDENCE_OPERATOR},
                        &facts->as_operator, classifier->error))
        return false;
    *work = facts->as_operator;
    return true;
}

/* Counts cannot tell which units do the arithmetic, so they leave a matrix kernel one. */
static void apply_counts(struct kernel_work *work)
{
    if (work->evidence > EVIDENCE_COUNTS || work->class == CLASS_MATRIX || work->class == CLASS_COLLECTIVE ||
        work->flops == 0 || work->moved_bytes == 0)
        return;
    work->class = work->flops < STREAMING_INTENSITY * work->moved_bytes ? CLASS_STREAMING : CLASS_UNKNOWN;
    work->evidence = EVIDENCE_COUNTS;
}

/* Sizes make it a matrix kernel, and give the counts that the file leaves out. */
static void apply_mnk(struct kernel_work *work)
{
    if (!work->mnk[0] || work->class == CLASS_COLLECTIVE) return;
    if (work->class == CLASS_UNKNOWN) work->class = CLASS_MATRIX, work->evidence = EVIDENCE_COUNTS;
    if (!work->mnk[1]) return;
    double m = work->mnk[0], n = work->mnk[1], k = work->mnk[2];
    if (work->flops == 0) work->flops = fmin(2 * m * n * k, MAX_WORK_COUNT);
    /* Without a type, the size of an element is not known. */
    if (work->moved_bytes == 0 && work->type)
        work->moved_bytes = fmin(product_bytes(m, n, k, work->type), MAX_WORK_COUNT);
}

/* `own` is what the file says of this launch, and `general` what its name or operator says. */
static struct kernel_work combine(struct kernel_work own, struct kernel_work general)
{
    /* A profiler's count of FP32 instructions misses the work of the tensor cores. */
    if (own.evidence == EVIDENCE_COUNTS && own.type == TYPE_FP32 && general.class == CLASS_MATRIX &&
        type_is_tensor(general.type))
        own = (struct kernel_work){.moved_bytes = own.moved_bytes};
    if (own.class == CLASS_UNKNOWN && (general.class != CLASS_UNKNOWN || !own.evidence)) {
        own.class = general.class;
        own.evidence = general.evidence;
    }
    bool on_tensor_cores = own.class == CLASS_MATRIX && own.evidence == EVIDENCE_METRICS;
    if (own.type == TYPE_UNKNOWN && !(on_tensor_cores && general.type == TYPE_FP32)) own.type = general.type;
    apply_mnk(&own);
    apply_counts(&own);
    return own;
}

static bool classify(const struct classifier *classifier, struct call *call)
{
    struct trace *trace = classifier->trace;
    const struct text_facts *facts = &classifier->facts[call->name];
    uint32_t by_name = facts->hand_written && belies_name(call) ? facts->as_doubted_name : facts->as_name;
    uint32_t by_operator = 0;
    struct kernel_work general = trace_work(trace, by_name);
    if (general.class == CLASS_UNKNOWN && !find_listed_operator(classifier, call, &by_operator)) return false;
    if (!call->work && (!by_operator || !by_name)) {
        call->work = by_operator ? by_operator : by_name;
        return true;
    }
    struct kernel_work work = combine(trace_work(trace, call->work), combine(general, trace_work(trace, by_operator)));
    if (!call->work) return trace_add_work(trace, &work, &call->work, classifier->error);
    trace->works[call->work - 1] = work;
    return true;
}

bool classify_kernels(struct trace *trace, struct host_map *map, struct error *error)
{
    struct classifier classifier = {trace, array_new(texts_count(&trace->texts), sizeof *classifier.facts), error};
    bool ok = classifier.facts || fail_memory(error);
    for (struct call *call = trace->calls; ok && call < trace->calls + trace->count; call++)
        if (call->kind == CALL_KERNEL) ok = learn_name(&classifier, call->name) && classify(&classifier, call);
    free(classifier.facts);
    return ok && classify_by_operators(trace, map, error) && classify_by_server_steps(trace, error);
}

struct kernel_work work_with_metrics(struct kernel_work work, float sm_percent, float dram_percent)
{
    if (isnan(dram_percent) || work.evidence == EVIDENCE_STATED || work.class == CLASS_MATRIX ||
        work.class == CLASS_COLLECTIVE)
        return work;
    bool on_memory = dram_percent >= BOUND_PERCENT && !(sm_percent > dram_percent);
    work.class = on_memory ? CLASS_STREAMING : CLASS_UNKNOWN;
    work.evidence = EVIDENCE_METRICS;
    return work;
}
