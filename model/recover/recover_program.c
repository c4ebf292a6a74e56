#include "model/recover/recover_program.h"

#include "model/base/hash.h"
#include "model/base/parallel.h"
#include "model/recover/stages.h"
#include "model/trace/file_facts.h"

#include <stdlib.h>
#include <string.h>

enum { RECENT_SPECS = 1 << 16 };

struct recent_spec {
    uint32_t number; /* from 1 */
    uint32_t key;    /* spares a look at most specs that differ, which are seldom in the cache */
};

static bool add_contexts(struct recovery *recovery)
{
    const struct trace *trace = recovery->trace;
    struct workload *workload = recovery->workload;
    recovery->context_of = trace_number_contexts(trace, &workload->context_count);
    workload->contexts = array_new(workload->context_count, sizeof *workload->contexts);
    workload->context_capacity = workload->context_count;
    if (!recovery->context_of || !workload->contexts) return fail_memory(recovery->error);
    for (size_t i = 0; i < trace->stream_count; i++)
        workload->contexts[recovery->context_of[i]].process = trace->streams[i].process;
    return true;
}

/* Calls that do the same share a spec, as far as a table of the recent ones finds them. False when memory has run out.
 */
static bool add_specs(const struct recovery *recovery)
{
    const struct trace *trace = recovery->trace;
    struct program *program = recovery->program;
    size_t slots = MIN(2 * trace->count, RECENT_SPECS);
    struct recent_spec *recent = array_new(slots, sizeof *recent);
    bool ok = recent != NULL;
    for (size_t i = 0; ok && i < trace->count &&
                       (ok = ARRAY_RESERVE(program->specs, program->spec_capacity, program->spec_count + 1));
         i++) {
        struct call_spec *spec = &program->specs[program->spec_count];
        spec_of_call(spec, trace, &trace->calls[i]);
        uint64_t key = hash_words(spec->name, (uint64_t)spec->grid[0] << 32 | spec->grid[1] << 16 | spec->block[0]);
        key = hash_words(key, (uint64_t)spec->bytes + (uint64_t)spec->work.moved_bytes);
        struct recent_spec *alike = &recent[hash_slot(key, slots)];
        if (!alike->number || alike->key != (uint32_t)key ||
            memcmp((const char *)&program->specs[alike->number - 1], (const char *)spec, sizeof *spec) != 0)
            *alike = (struct recent_spec){(uint32_t)++program->spec_count, (uint32_t)key};
        recovery->workload->tasks[i].spec = alike->number - 1;
    }
    free(recent);
    return ok;
}

/* Numbers the streams by first use, which is also the order in which they get hardware queues. False when memory has
 * run out. */
static bool add_tasks(struct recovery *recovery)
{
    const struct trace *trace = recovery->trace;
    struct workload *workload = recovery->workload;
    uint32_t *numbers = array_new(trace->stream_count, sizeof *numbers); /* from 1 */
    if (!numbers || !ARRAY_RESERVE(workload->tasks, workload->capacity, trace->count) ||
        !ARRAY_RESERVE(workload->streams, workload->stream_capacity, trace->stream_count)) {
        free(numbers);
        return false;
    }
    for (uint32_t i = 0; i < trace->count; i++) {
        const struct call *call = &trace->calls[i];
        struct task *task = &workload->tasks[workload->count++];
        *task = (struct task){
            .call = i, .kind = call->kind, .stream = NO_INDEX, .shape = NO_INDEX, .api_origin = ORIGIN_RECORDED};
        recovery->several_threads |= call->thread != trace->calls[0].thread;
        if (!kind_is_gpu(call->kind)) continue;
        if (!numbers[call->stream]) {
            workload->streams[workload->stream_count] =
                (struct workload_stream){.source = call->stream,
                                         .context = recovery->context_of[call->stream],
                                         .priority = call->priority,
                                         .sm_count = trace->streams[call->stream].sm_count,
                                         .partition = trace->streams[call->stream].partition,
                                         .recorded_queue = trace->streams[call->stream].queue};
            numbers[call->stream] = (uint32_t)++workload->stream_count;
        }
        task->stream = numbers[call->stream] - 1;
        task->work_ns = call->duration_ns;
        task->priority = call->priority;
        task->pageable = kind_is_transfer(call->kind) && call->host_memory == MEMORY_PAGEABLE;
        task->gap_ns = (int32_t)recovery->handover_ns;
        task->engine_gap_ns = (int32_t)recovery->copy_gap_ns;
        if (call->kind == CALL_KERNEL) task->shape = (uint32_t)workload->shape_count++;
        recovery->gpu_calls++;
        recovery->has_gridless |= call->kind == CALL_KERNEL && !has_grid(call);
        recovery->has_migrations |= call->host_memory == MEMORY_MANAGED;
        recovery->has_pageable |= task->pageable;
        recovery->may_block |= task->pageable || call->synchronous || call->api_ns;
        recovery->has_api |= call->issue_ns != NO_TIME;
        recovery->has_graphs |= call_is_in_graph(trace, i);
    }
    free(numbers);
    return true;
}

/* It reads only the trace. False when memory has run out. */
static bool index_recorded_times(struct recovery *recovery)
{
    const struct trace *trace = recovery->trace;
    struct recorded *all = recovery->recorded = array_new(trace->count, sizeof *all);
    struct keyed *by_start = recovery->by_start = array_new(trace->count, sizeof *by_start);
    struct keyed *by_end = recovery->by_end = array_new(trace->count, sizeof *by_end);
    int64_t *stream_ends = array_new(trace->stream_count, sizeof *stream_ends);
    bool ok = all && by_start && by_end && stream_ends;

    size_t count = 0;
    for (size_t i = 0; ok && i < trace->stream_count; i++) stream_ends[i] = NO_TIME;
    for (uint32_t i = 0; ok && i < trace->count; i++) {
        const struct call *call = &trace->calls[i];
        struct recorded *recorded = &all[i];
        recorded->free_ns = NO_TIME;
        if (!kind_is_gpu(call->kind)) continue;
        int64_t *stream_end = &stream_ends[call->stream];
        recorded->free_ns = *stream_end;
        recorded->start_ns = MAX(call->start_ns, *stream_end);
        recorded->end_ns = *stream_end = MAX(call_end_ns(call), recorded->start_ns);
        by_start[count] = (struct keyed){recorded->start_ns, i};
        by_end[count++] = (struct keyed){recorded->end_ns, i};
    }
    free(stream_ends);
    return ok && sort_keyed(by_start, count) && sort_keyed(by_end, count);
}

static bool run_first_pass(void *recovery, size_t index, struct error *error)
{
    return (index == 0 ? add_tasks(recovery) && add_specs(recovery) : index_recorded_times(recovery)) ||
           fail_memory(error);
}

static bool read_trace(struct recovery *recovery)
{
    recovery->measured = trace_has_starts(recovery->trace);
    return parallel_passes(recovery->measured ? 2 : 1, run_first_pass, recovery, recovery->trace->count,
                           recovery->error);
}

static bool run_steps(struct recovery *recovery)
{
    bool measured = recovery->measured;
    if (!recover_shapes(recovery)) return false;
    if (measured &&
        (!recover_time_slicing(recovery) || !recover_times_alone(recovery) || !recover_priorities(recovery)))
        return false;
    recover_block_lengths(recovery);
    if (!recover_edges(recovery) || (measured && !recover_graph_order(recovery)) || !recover_host(recovery))
        return false;
    if (!measured && !recover_typed_events(recovery)) return false;
    if (recovery->trace->is_program && !recover_stated_timing(recovery)) return false;
    recover_usual_costs(recovery);
    if (measured && !(recover_queues(recovery) && recover_by_simulation(recovery) && recover_starts(recovery)))
        return false;
    if (measured && !recover_page_faults(recovery)) return false;
    if (measured) recover_startup(recovery);
    if (measured) note_edited_times(recovery);
    if (recovery->inferred)
        notes_add(recovery->notes, "The trace does not record all its dependencies: %zu %s inferred from the times.",
                  recovery->inferred, recovery->inferred == 1 ? "was" : "were");
    if (workload_finish(recovery->workload, recovery->error)) return !measured || recover_by_replay(recovery);
    error_locate(recovery->error, "%s", trace_text(recovery->trace, recovery->trace->path));
    return false;
}

bool program_recover(struct program *program, const struct trace *trace, size_t ranks, struct notes *notes,
                     struct error *error)
{
    const struct device *device = &program->recorded_on;
    struct workload *workload = &program->recovered;
    *workload = (struct workload){.launch_queue = (size_t)device->launch_queue};
    struct recovery recovery = {.trace = trace,
                                .program = program,
                                .device = device,
                                .workload = workload,
                                .notes = notes,
                                .error = error,
                                .budget = CORRECTION_BUDGET / ((ranks + BUDGETS_PER_JOB - 1) / BUDGETS_PER_JOB),
                                .late_ns = longest_launch_gap_ns(device),
                                .handover_ns = us_to_ns(device->handover_us),
                                .copy_gap_ns = us_to_ns(device->copy_gap_us)};
    bool ok = workload_begin(workload, program, device, error) && add_contexts(&recovery) && read_trace(&recovery) &&
              run_steps(&recovery);
    free(recovery.context_of);
    free(recovery.ahead_in_queue);
    free(recovery.recorded);
    free(recovery.by_start);
    free(recovery.by_end);
    return ok;
}
