#include "tests/support/random_programs.h"

#include "model/base/array.h"
#include "model/device/device_files.h"
#include "model/recover/recover_job.h"
#include "model/whatif/edit_options.h"
#include "tests/support/random_numbers.h"

#include <stdlib.h>

uint32_t between(struct experiment *experiment, uint32_t low, uint32_t high)
{
    return low + random_below(&experiment->random, high - low + 1);
}

bool one_in(struct experiment *experiment, uint32_t chances)
{
    return between(experiment, 1, chances) == 1;
}

static void choose_device(struct experiment *experiment)
{
    static const char *const DEVICES[] = {"gtx950", "t4", "a100", "mi100", "c2050", "k20c"};
    struct device *device = &experiment->device;
    *device = device_builtin(device_file_find(DEVICES[between(experiment, 0, COUNT_OF(DEVICES) - 1)]));
    device->sm_count = (int)(one_in(experiment, 15) ? between(experiment, 65, 70) : between(experiment, 1, 7));
    device->blocks_per_sm = device->sm_count > 64 ? 2 : MIN(device->blocks_per_sm, 12);
    device->queues = (int)between(experiment, 1, 8);
    device->copy_engines = (int)between(experiment, 1, 2);
    if (one_in(experiment, 4)) device->resident_kernels = (int)between(experiment, 1, 3);
    if (one_in(experiment, 4)) device->launch_queue = (int)between(experiment, 1, 6);
    if (one_in(experiment, 2)) device->slice_us = between(experiment, 50, 400);
}

static void choose_launch(struct experiment *experiment, struct call *call)
{
    if (one_in(experiment, 12)) return;
    uint32_t blocks = one_in(experiment, 2) ? between(experiment, 1, 12) : between(experiment, 1, 500);
    call->grid[0] = blocks, call->block[0] = between(experiment, 1, 512);
    call->grid[1] = call->grid[2] = call->block[1] = call->block[2] = 1;
    call->registers = (uint16_t)between(experiment, 0, 60);
    call->shared_bytes = one_in(experiment, 2) ? between(experiment, 0, 30000) : 0;
    if (!one_in(experiment, 3)) return;
    bool idle = one_in(experiment, 3);
    call->sm_percent = idle ? 0 : (float)between(experiment, 1, 100);
    call->dram_percent = idle ? 0 : (float)between(experiment, 0, 100);
}

struct call choose_call(struct experiment *experiment, uint32_t streams)
{
    static const enum call_kind KINDS[] = {CALL_KERNEL, CALL_KERNEL, CALL_KERNEL,     CALL_KERNEL,
                                           CALL_KERNEL, CALL_H2D,    CALL_H2D,        CALL_D2H,
                                           CALL_D2D,    CALL_MEMSET, CALL_STREAM_SYNC};
    struct trace *trace = &experiment->trace;
    struct call call = call_new(trace->count ? KINDS[between(experiment, 0, COUNT_OF(KINDS) - 1)] : CALL_KERNEL);
    uint32_t stream = between(experiment, 0, streams - 1);
    const char *label = text_of("s%u", stream);
    text_id id;
    ck_assert(trace_add_text(trace, label, strlen(label), &id, &experiment->error) &&
              trace_stream(trace, 0, 0, id, &call.stream, &experiment->error));
    if (stream == 4) trace->streams[call.stream].type = STREAM_DEFAULT;
    call.name = id;
    call.thread = experiment->two_threads ? stream % 2 : 0;
    if (!kind_is_gpu(call.kind)) return call;
    call.priority = stream == 2 ? -1 : 0;
    call.duration_ns = between(experiment, 1000, 2000000);
    if (call.kind == CALL_KERNEL) choose_launch(experiment, &call);
    if (call.kind != CALL_KERNEL) call.bytes = call.duration_ns * 6;
    if (kind_is_transfer(call.kind) && one_in(experiment, 5)) call.host_memory = MEMORY_PAGEABLE;
    return call;
}

static void choose_what_if(struct experiment *experiment)
{
    if (!one_in(experiment, 3)) return;
    struct what_if *what_if = &experiment->what_if;
    struct stream_plan plan = {.streams = (int)between(experiment, 1, 3)};
    plan.split = one_in(experiment, 2);
    plan.order = one_in(experiment, 2) ? ORDER_BREADTH : ORDER_DEPTH;
    ck_assert(what_if_add(what_if, (struct edit){&RESTREAM, .streams = plan}, &experiment->error));
    if (one_in(experiment, 2)) ck_assert(what_if_set(what_if, "--pinned", NULL, &experiment->error));
    if (one_in(experiment, 4)) ck_assert(what_if_set(what_if, "--graph", NULL, &experiment->error));
}

void predict_program(struct experiment *experiment)
{
    struct trace copy;
    struct recording_facts facts = {.named.recorded_on = &experiment->device};
    bool ok = trace_copy(&copy, &experiment->trace, &experiment->error) &&
              job_recover(&experiment->job, &copy, 1, &facts, &experiment->error);
    struct question question = {&experiment->job, &experiment->device, &experiment->what_if};
    ck_assert_msg(ok && predict(&question, &experiment->prediction, &experiment->sm_usage, NULL, &experiment->error),
                  "%s", experiment->error.message);
}

void begin(struct experiment *experiment, int seed)
{
    *experiment = (struct experiment){.random = (uint64_t)seed * 0x9E3779B97F4A7C15U + 1};
    experiment->trace.rows_in_issue_order = true;
    choose_device(experiment);
}

void add_random_call(struct experiment *experiment, struct call call)
{
    struct trace *trace = &experiment->trace;
    ck_assert(trace_add_call(trace, &call, &experiment->error));
    uint32_t last = (uint32_t)trace->count - 1;
    if (last && one_in(experiment, 8))
        ck_assert(trace_add_dependency(trace, last, between(experiment, 0, last - 1), &experiment->error));
}

void run_random(struct experiment *experiment, int seed)
{
    begin(experiment, seed);
    experiment->two_threads = seed % 3 == 2;
    struct trace *trace = &experiment->trace;
    for (uint32_t count = between(experiment, 1, 24), streams = between(experiment, 1, 6); trace->count < count;) {
        add_random_call(experiment, choose_call(experiment, streams));
    }
    ck_assert(trace_finish(trace, &experiment->error));
    choose_what_if(experiment);
    predict_program(experiment);
}

void finish(struct experiment *experiment)
{
    prediction_free(&experiment->prediction);
    job_free(&experiment->job);
    trace_free(&experiment->trace);
    free(experiment->sm_usage.spans);
}

void for_seeds(int batch, void (*check)(struct experiment *, int seed))
{
    for (int seed = batch * SEEDS_PER_TEST; seed < (batch + 1) * SEEDS_PER_TEST; seed++) {
        struct experiment experiment;
        run_random(&experiment, seed);
        check(&experiment, seed);
        finish(&experiment);
    }
}

int seed_batches(void)
{
    const char *seeds = getenv("SIM_TEST_SEEDS");
    return (seeds ? (int)strtol(seeds, NULL, 10) : 150) / SEEDS_PER_TEST;
}
