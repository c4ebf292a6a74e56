#include "model/trace/collectives.h"

#include "model/base/array.h"

#include <stdlib.h>
#include <string.h>

bool *trace_find_collectives(const struct trace *trace)
{
    bool *collective = array_new(texts_count(&trace->texts), sizeof *collective);
    bool *seen = array_new(texts_count(&trace->texts), sizeof *seen);
    for (const struct call *call = trace->calls; collective && seen && call < trace->calls + trace->count; call++) {
        if (call->kind != CALL_KERNEL) continue;
        collective[call->name] |= trace_work(trace, call->work).class == CLASS_COLLECTIVE ||
                                  (!seen[call->name] && name_is_collective(trace_text(trace, call->name)));
        seen[call->name] = true;
    }
    if (!seen) free(collective), collective = NULL;
    free(seen);
    return collective;
}

bool range_calls_collective(const char *name, size_t length)
{
    static const char *const STARTS[] = {"nccl:",
                                         "symm_mem::multimem_",
                                         "symm_mem::one_shot_",
                                         "symm_mem::two_shot_",
                                         "vllm::all_reduce",
                                         "sglang::outplace_all_reduce",
                                         "sglang::inplace_all_reduce"};
    for (size_t i = 0; i < COUNT_OF(STARTS); i++)
        if (length >= strlen(STARTS[i]) && memcmp(name, STARTS[i], strlen(STARTS[i])) == 0) return true;
    return false;
}

/* PyTorch puts a range such as "nccl:all_to_all" around each launch, within one that may have the size and the group.
 */
static void take_from_ranges(const struct trace *trace, const struct host_map *host, struct call *call,
                             struct kernel_work *own)
{
    struct collective_facts *facts = &own->collective;
    double input_bytes = 0;
    for (uint32_t at = host_map_range_of(host, call); at != NO_INDEX; at = host->nodes[at].parent) {
        const char *text = trace_text(trace, trace->ranges[at].text);
        struct kernel_work work = trace_work(trace, trace->ranges[at].work);
        if (range_calls_collective(text, strlen(text))) {
            enum collective_kind kind = collective_kind_in(text);
            /* NCCL carries out an all-to-all, a gather and a scatter as sends and receives. */
            bool says_more = kind == COLLECTIVE_ALL_TO_ALL || kind == COLLECTIVE_GATHER || kind == COLLECTIVE_SCATTER;
            if (says_more && facts->kind >= COLLECTIVE_SEND) facts->peer_from_1 = 0;
            if (!facts->kind || says_more) facts->kind = (uint8_t)kind;
            if (input_bytes == 0) input_bytes = work.moved_bytes;
        }
        if (!work.collective.kind || facts->group) continue;
        *facts = work.collective;
        if (!call->bytes) call->bytes = llround(work.moved_bytes);
    }
    if (call->bytes || own->moved_bytes > 0) return;
    if (facts->kind == COLLECTIVE_ALL_GATHER || facts->kind == COLLECTIVE_GATHER)
        own->moved_bytes = input_bytes;
    else
        call->bytes = llround(input_bytes);
}

/* What the collectives that name their group say of one stream. Exchanges are kept apart from the rest, since a stream
 * that serves a tensor-parallel group often carries a pipeline's or the experts' traffic too. */
struct stream_groups {
    struct stream_group {
        text_id group;
        int32_t size;
        bool several;
    } of_exchanges, of_others;
};

static struct stream_group *group_of_stream(struct stream_groups *streams, const struct call *call, unsigned kind)
{
    bool exchanges = kind == COLLECTIVE_ALL_TO_ALL || kind == COLLECTIVE_EXCHANGE || kind >= COLLECTIVE_GATHER;
    return exchanges ? &streams[call->stream].of_exchanges : &streams[call->stream].of_others;
}

/* PyTorch leaves the group out of some records, such as those of coalesced calls. Each collective has a work of its own
 * by now. */
static bool take_groups_from_streams(struct trace *trace)
{
    struct stream_groups *streams = array_new(trace->stream_count, sizeof *streams);
    if (!streams) return false;
    for (int filling = 0; filling < 2; filling++)
        for (const struct call *call = trace->calls; call < trace->calls + trace->count; call++) {
            if (trace_work(trace, call->work).class != CLASS_COLLECTIVE) continue;
            struct collective_facts *facts = &trace->works[call->work - 1].collective;
            struct stream_group *known = group_of_stream(streams, call, facts->kind);
            if (facts->group) {
                bool several = known->several || (known->group && known->group != facts->group);
                *known = (struct stream_group){facts->group, MAX(facts->group_size, known->size), several};
            } else if (filling && known->group && !known->several && facts->kind < COLLECTIVE_SEND &&
                       (!facts->group_size || facts->group_size == known->size)) {
                facts->group = known->group;
                facts->group_size = known->size;
            }
        }
    free(streams);
    return true;
}

bool collectives_complete(struct trace *trace, struct host_map *map, struct error *error)
{
    bool any = false;
    for (size_t i = 0; i < trace->work_count; i++) any |= trace->works[i].class == CLASS_COLLECTIVE;
    if (!any) return true;
    bool ok = host_map_need(map, trace, error);
    for (struct call *call = trace->calls; ok && call < trace->calls + trace->count; call++) {
        struct kernel_work work = trace_work(trace, call->work);
        if (work.class != CLASS_COLLECTIVE) continue;
        trace->has_collectives = true;
        take_from_ranges(trace, map, call, &work);
        if (!work.collective.kind) {
            const char *name = trace_text(trace, call->name);
            struct collective_name named = collective_named(name);
            work.collective.kind = (uint8_t)(named.is_collective ? named.kind : collective_kind_in(name));
        }
        ok = trace_add_work(trace, &work, &call->work, error);
    }
    return ok && (take_groups_from_streams(trace) || fail_memory(error));
}
