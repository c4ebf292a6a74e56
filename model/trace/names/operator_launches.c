#include "model/trace/names/operator_launches.h"

#include "model/base/array.h"
#include "model/trace/names/operators.h"

#include <stdlib.h>

enum { NOT_LOOKED_UP = 0, LOOKED_UP = 1 << 7 };

/* The kernels of one operator's range. */
struct launches {
    double named_ns, unnamed_ns; /* of those whose names say the operator's class, and of those that say none */
    int64_t longest_unnamed_ns;
};

struct joiner {
    struct trace *trace;
    struct host_map *map;
    struct operator_names *names;
    uint8_t *classes;          /* by text id: LOOKED_UP and the operator's class */
    uint32_t *owners;          /* by range: the innermost known operator around it, or NO_INDEX */
    uint32_t *owner_of_call;   /* likewise, of kernels */
    struct launches *launches; /* by range */
};

/* NVTX gives each call of an operator a text of its own, as in "aten::mm, seq = 7", so classes are kept by name too. */
struct operator_names {
    struct texts names;
    uint8_t classes[1024]; /* by id, as in the joiner */
};

static enum kernel_class class_of_operator(struct operator_names *seen, const char *text)
{
    text_id id;
    if (!texts_add(&seen->names, text, strcspn(text, ", "), &id) || id >= COUNT_OF(seen->classes)) id = 0;
    if (!id || seen->classes[id] == NOT_LOOKED_UP) {
        const struct known_operator *known = operator_named(text);
        seen->classes[id] = (uint8_t)(LOOKED_UP | (known ? known->class : CLASS_UNKNOWN));
    }
    return (enum kernel_class)(seen->classes[id] - LOOKED_UP);
}

static enum kernel_class class_of_range(const struct joiner *joiner, uint32_t index)
{
    const struct range *range = &joiner->trace->ranges[index];
    uint8_t *class = &joiner->classes[range->text];
    if (*class == NOT_LOOKED_UP) {
        const char *text = trace_text(joiner->trace, range->text);
        bool is_operator = strncmp(text, "aten::", strlen("aten::")) == 0;
        *class = (uint8_t)(LOOKED_UP | (is_operator ? class_of_operator(joiner->names, text) : CLASS_UNKNOWN));
    }
    return (enum kernel_class)(*class - LOOKED_UP);
}

static bool has_operators(const struct joiner *joiner)
{
    for (uint32_t i = 0; i < joiner->trace->range_count; i++)
        if (class_of_range(joiner, i) != CLASS_UNKNOWN) return true;
    return false;
}

static void find_owners(const struct joiner *joiner)
{
    for (const uint32_t *range = joiner->map->order; range < joiner->map->order + joiner->map->range_count; range++) {
        uint32_t parent = joiner->map->nodes[*range].parent;
        joiner->owners[*range] = class_of_range(joiner, *range) != CLASS_UNKNOWN ? *range
                                 : parent == NO_INDEX                            ? NO_INDEX
                                                                                 : joiner->owners[parent];
    }
}

static uint32_t owner_of(const struct joiner *joiner, const struct call *call)
{
    uint32_t range = call->kind == CALL_KERNEL ? host_map_range_of(joiner->map, call) : NO_INDEX;
    return range == NO_INDEX ? NO_INDEX : joiner->owners[range];
}

static int64_t weight_ns(const struct call *call)
{
    return MAX(call->duration_ns, 1);
}

static void add_up_launches(const struct joiner *joiner)
{
    const struct trace *trace = joiner->trace;
    for (const struct call *call = trace->calls; call < trace->calls + trace->count; call++) {
        uint32_t owner = joiner->owner_of_call[call - trace->calls] = owner_of(joiner, call);
        if (owner == NO_INDEX) continue;
        struct launches *launches = &joiner->launches[owner];
        enum kernel_class class = trace_work(trace, call->work).class;
        if (class == class_of_range(joiner, owner)) launches->named_ns += (double)weight_ns(call);
        if (class != CLASS_UNKNOWN) continue;
        launches->unnamed_ns += (double)weight_ns(call);
        launches->longest_unnamed_ns = MAX(launches->longest_unnamed_ns, weight_ns(call));
    }
}

/* A matrix operator also launches helpers, which transpose, pad or add up. Its work is done by the kernels whose names
 * say so, or failing those by the longest whose name says nothing. Several kernels share the work by their time. */
static double share_of_work(const struct launches *launches, enum kernel_class wanted, enum kernel_class named,
                            int64_t ns)
{
    if (named != wanted && named != CLASS_UNKNOWN) return 0;
    if (wanted == CLASS_STREAMING) return (double)ns / (launches->named_ns + launches->unnamed_ns);
    if (launches->named_ns > 0) return named == wanted ? (double)ns / launches->named_ns : 0;
    return ns == launches->longest_unnamed_ns;
}

static bool hand_over(const struct joiner *joiner, struct call *call, uint32_t owner, struct error *error)
{
    struct trace *trace = joiner->trace;
    struct kernel_work named = trace_work(trace, call->work), work = trace_work(trace, trace->ranges[owner].work);
    enum kernel_class class = class_of_range(joiner, owner);
    double share = share_of_work(&joiner->launches[owner], class, named.class, weight_ns(call));
    if (share == 0) return true;
    /* Only the kernel's name shows that FP32 tensors went through the tensor cores. */
    bool name_decides = work.type == TYPE_UNKNOWN || (work.type == TYPE_FP32 && named.type == TYPE_TF32);
    work.flops = round(work.flops * share);
    work.moved_bytes = round(work.moved_bytes * share);
    work.class = (uint8_t) class;
    work.evidence = EVIDENCE_OPERATOR;
    if (name_decides) work.type = named.type;
    return trace_share_work(trace, &work, &call->work, error);
}

static bool join(struct joiner *joiner, struct error *error)
{
    struct trace *trace = joiner->trace;
    joiner->owners = array_new(trace->range_count, sizeof *joiner->owners);
    joiner->launches = array_new(trace->range_count, sizeof *joiner->launches);
    joiner->owner_of_call = array_new(trace->count, sizeof *joiner->owner_of_call);
    if (!joiner->owners || !joiner->launches || !joiner->owner_of_call) return fail_memory(error);
    if (!host_map_need(joiner->map, trace, error)) return false;
    find_owners(joiner);
    add_up_launches(joiner);
    for (struct call *call = trace->calls; call < trace->calls + trace->count; call++) {
        uint32_t owner = joiner->owner_of_call[call - trace->calls];
        if (owner != NO_INDEX && !hand_over(joiner, call, owner, error)) return false;
    }
    return true;
}

bool classify_by_operators(struct trace *trace, struct host_map *map, struct error *error)
{
    if (trace->range_count == 0) return true;
    struct operator_names names = {0};
    struct joiner joiner = {.trace = trace,
                            .map = map,
                            .names = &names,
                            .classes = array_new(texts_count(&trace->texts), sizeof *joiner.classes)};
    bool ok = joiner.classes ? !has_operators(&joiner) || join(&joiner, error) : fail_memory(error);
    texts_free(&names.names);
    free(joiner.classes);
    free(joiner.owners);
    free(joiner.owner_of_call);
    free(joiner.launches);
    return ok;
}
