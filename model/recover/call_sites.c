#include "model/recover/call_sites.h"

#include "model/base/array.h"
#include "model/trace/ranges/ranges_around.h"

#include <stdlib.h>

enum { CALLS_FREED_AT_ONCE = 1 << 15 };

/* `middles_ns` has, by call, the middle of its time in the API. */
static void find_ranges(struct program *program, const int64_t *middles_ns, const uint32_t *employers)
{
    for (size_t i = 0; i < program->recovered.count; i++) {
        struct call_site *site = &program->sites[i];
        if (site->issue_ns == NO_TIME) continue;
        site->range = host_map_range_at(&program->host, site->thread, middles_ns[i]);
        if (employers[i] != site->thread)
            site->outer_range = host_map_range_at(&program->host, employers[i], middles_ns[i]);
        if (kind_is_gpu(program->recovered.tasks[i].kind)) host_map_mark_launch(&program->host, site->range);
    }
}

bool call_sites_find(struct program *program, struct trace *trace, bool frees_calls, struct error *error)
{
    uint32_t *employers = trace->range_count ? find_employers(trace) : NULL;
    int64_t *middles_ns = employers ? array_new(trace->count, sizeof *middles_ns) : NULL;
    program->sites = array_new(trace->count, sizeof *program->sites);
    bool ok = (program->sites && (middles_ns || !trace->range_count)) || fail_memory(error);
    for (size_t i = trace->count; ok && i-- > 0;) {
        const struct call *call = &trace->calls[i];
        program->sites[i] = (struct call_site){call->issue_ns, call->duration_ns, call->thread, NO_INDEX,
                                               NO_INDEX,       call->markers,     call->line,   call->label};
        if (middles_ns) middles_ns[i] = call->issue_ns + call->api_ns / 2;
        /* The calls go as the sites come, so that both are never held whole. */
        struct call *rest =
            frees_calls && i && i % CALLS_FREED_AT_ONCE == 0 ? realloc(trace->calls, i * sizeof *rest) : NULL;
        if (rest) trace->calls = rest;
    }
    if (frees_calls) {
        free(trace->calls);
        trace->calls = NULL;
        trace->count = trace->capacity = 0;
    }
    ok = ok && host_map_need(&program->host, trace, error);
    if (ok && middles_ns) find_ranges(program, middles_ns, employers);
    if (ok) host_map_label(&program->host, trace);
    free(middles_ns);
    free(employers);
    return ok;
}
