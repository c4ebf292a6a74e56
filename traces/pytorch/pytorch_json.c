/* The PyTorch profiler's Trace Event JSON. One event is held at a time, and its keys may come in any order. */
#include "model/base/array.h"
#include "model/base/limits.h"
#include "model/trace/collectives.h"
#include "traces/format.h"
#include "traces/io/number.h"
#include "traces/io/words.h"
#include "traces/json/json_in.h"
#include "traces/look_alikes.h"
#include "traces/pytorch/kineto.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

static const struct word CATEGORIES[] = {
    WORD("cpu_op", CATEGORY_OPERATOR),
    WORD("python_function", CATEGORY_PYTHON),
    WORD("cuda_runtime", CATEGORY_API),
    WORD("kernel", CATEGORY_KERNEL),
    WORD("gpu_memcpy", CATEGORY_COPY),
    WORD("gpu_memset", CATEGORY_MEMSET),
    WORD("cuda_driver", CATEGORY_API),
    WORD("cuda_sync", CATEGORY_SYNC),
    WORD("user_annotation", CATEGORY_ANNOTATION),
    WORD("cpu_instant_event", CATEGORY_INSTANT),
    WORD("overhead", CATEGORY_OVERHEAD),
    /* Older spellings. */
    WORD("Operator", CATEGORY_OPERATOR),
    WORD("Runtime", CATEGORY_API),
    WORD("Kernel", CATEGORY_KERNEL),
    WORD("Memcpy", CATEGORY_COPY),
    WORD("Memset", CATEGORY_MEMSET),
};

/* A key means one of these, an enum event_number, or in a GPU's record the offset of an int. */
enum { KEY_OTHER = -1, KEY_PHASE = -2, KEY_CATEGORY = -3, KEY_NAME = -4, KEY_ARGS = -5, KEY_ARCHITECTURE = -6 };
enum { KEY_COLLECTIVE = -7, KEY_GROUP = -8, KEY_ELEMENT_TYPE = -9, KEY_GROUP_RANKS = -10 };
/* Or this, less an enum operand_list. */
enum { KEY_OPERANDS = -11 };

static const struct word EVENT_KEYS[] = {
    WORD("ph", KEY_PHASE),  WORD("cat", KEY_CATEGORY),  WORD("name", KEY_NAME),         WORD("pid", EVENT_PID),
    WORD("tid", EVENT_TID), WORD("ts", EVENT_START_NS), WORD("dur", EVENT_DURATION_NS), WORD("args", KEY_ARGS),
};

static const struct word ARGUMENT_KEYS[] = {
    WORD("correlation", EVENT_CORRELATION),
    WORD("device", EVENT_DEVICE),
    WORD("stream", EVENT_STREAM),
    WORD("grid", EVENT_GRID),
    WORD("block", EVENT_BLOCK),
    WORD("registers per thread", EVENT_REGISTERS),
    WORD("shared memory", EVENT_SHARED_BYTES),
    WORD("bytes", EVENT_BYTES),
    WORD("priority", EVENT_PRIORITY),
    WORD("Sequence number", EVENT_SEQUENCE),
    WORD("wait_on_stream", EVENT_RECORD_STREAM),
    WORD("wait_on_cuda_event_record_corr_id", EVENT_RECORD_CORRELATION),
    WORD("Collective name", KEY_COLLECTIVE),
    WORD("Process Group Name", KEY_GROUP),
    WORD("Process Group Ranks", KEY_GROUP_RANKS),
    WORD("dtype", KEY_ELEMENT_TYPE),
    WORD("In msg nelems", EVENT_ELEMENTS_IN),
    WORD("Out msg nelems", EVENT_ELEMENTS_OUT),
    WORD("Group size", EVENT_GROUP_SIZE),
    WORD("Src Rank", EVENT_PEER),
    WORD("Dst Rank", EVENT_PEER),
    WORD("Total Allocated", EVENT_ALLOCATED),
    WORD("Bytes", EVENT_ADDED_BYTES),
    WORD("Device Id", EVENT_MEMORY_DEVICE),
    WORD("Input Dims", KEY_OPERANDS - LIST_SIDES),
    WORD("Input dims", KEY_OPERANDS - LIST_SIDES),
    WORD("Input type", KEY_OPERANDS - LIST_TYPES),
    WORD("Concrete Inputs", KEY_OPERANDS - LIST_VALUES),
};

#define GPU_KEY(text, member) WORD(text, (int)offsetof(struct gpu_record, member))
static const struct word GPU_KEYS[] = {
    WORD("name", KEY_NAME),
    WORD("gcnArchName", KEY_ARCHITECTURE),
    GPU_KEY("totalGlobalMem", memory.capacity_bytes),
    GPU_KEY("id", id),
    GPU_KEY("computeMajor", compute_major),
    GPU_KEY("major", compute_major),
    GPU_KEY("computeMinor", compute_minor),
    GPU_KEY("minor", compute_minor),
    GPU_KEY("numSms", sm_count),
    GPU_KEY("multiProcessorCount", sm_count),
    GPU_KEY("warpSize", warp_size),
    GPU_KEY("maxThreadsPerMultiprocessor", threads_per_sm),
    GPU_KEY("maxThreadsPerMultiProcessor", threads_per_sm),
    GPU_KEY("regsPerMultiprocessor", registers_per_sm),
    GPU_KEY("sharedMemPerMultiprocessor", shared_per_sm),
    GPU_KEY("maxSharedMemoryPerMultiProcessor", shared_per_sm),
};

enum section { SECTION_OTHER, SECTION_EVENTS, SECTION_GPUS, SECTION_JOB };
static const struct word SECTIONS[] = {WORD("traceEvents", SECTION_EVENTS), WORD("deviceProperties", SECTION_GPUS),
                                       WORD("computeProperties", SECTION_GPUS), WORD("distributedInfo", SECTION_JOB)};

struct reader {
    struct json_in json;
    struct kineto kineto;
    struct error *error;
    enum section section;
    int item_depth; /* of the section's objects */
    bool wanted;    /* inside one of them, which may still prove useful */
    bool in_args, bad_time, is_instant;
    bool has_events, from_pytorch, from_xla;
    const struct word *key; /* the latest */
    int side;               /* the place in its array */
    const char *bad_key;
    struct event event;
    char *name;
    size_t name_capacity;
    struct gpu_record gpu;
    int64_t group_ranks[2]; /* the first two of the event's process group */
    size_t group_rank_count;
    int *file_figure; /* where the value at hand goes, if it is about the whole file */
    struct word_index event_keys, argument_keys;
};

static const struct word UNKNOWN_KEY = WORD("", KEY_OTHER), UNKNOWN_WORD = WORD("", 0);

/* Most operators launch nothing, and their inputs are not worth reading. The name may be still to come. */
static bool wants_operands(struct reader *reader)
{
    const struct event *event = &reader->event;
    return event->operands.given || event->name.length == 0 ||
           range_calls_collective(event->name.text, event->name.length) ||
           kineto_find_operator(&reader->kineto, event->name);
}

/* A key outside the events and the GPUs' records. */
__attribute__((noinline)) static void take_outer_key(struct reader *reader, struct span text)
{
    struct trace *trace = reader->kineto.trace;
    if (reader->json.depth == 1) {
        reader->section = (enum section)LOOK_UP(SECTIONS, text, &UNKNOWN_WORD)->meaning;
        reader->from_pytorch |= reader->section == SECTION_GPUS || span_is(text, "schemaVersion");
        reader->file_figure = span_is(text, "with_stack")      ? &trace->file.with_stack
                              : span_is(text, "record_shapes") ? &trace->file.with_shapes
                                                               : NULL;
    } else if (reader->section == SECTION_JOB) {
        reader->file_figure = span_is(text, "rank")         ? &trace->rank
                              : span_is(text, "world_size") ? &trace->world_size
                                                            : NULL;
    }
}

static const struct word *find_key(struct reader *reader, struct span text)
{
    int level = reader->json.depth - reader->item_depth;
    if (level == 0) {
        const struct word *key = reader->section == SECTION_EVENTS
                                     ? word_index_find(&reader->event_keys, text, &UNKNOWN_KEY)
                                     : LOOK_UP(GPU_KEYS, text, &UNKNOWN_KEY);
        reader->in_args = key->meaning == KEY_ARGS;
        return key;
    }
    const struct word *key =
        level == 1 && reader->in_args ? word_index_find(&reader->argument_keys, text, &UNKNOWN_KEY) : &UNKNOWN_KEY;
    return key->meaning > KEY_OPERANDS || wants_operands(reader) ? key : &UNKNOWN_KEY;
}

/* Until the file is known to be PyTorch's, any text may show whose it is. */
static bool on_key(void *context, struct span text)
{
    struct reader *reader = context;
    if (!reader->from_pytorch) reader->from_xla |= is_xla_mark(text);
    reader->file_figure = NULL;
    if (reader->json.depth < reader->item_depth) {
        take_outer_key(reader, text);
        return true;
    }
    reader->key = reader->wanted ? find_key(reader, text) : &UNKNOWN_KEY;
    reader->side = 0;
    return reader->key != &UNKNOWN_KEY || !reader->from_pytorch;
}

/* A process or thread may be given as a label: "stream 7" counts as 7, and any other as a hash of its text. */
static int64_t number_of_label(struct span text)
{
    int64_t number;
    const char *digits = span_end(text);
    while (digits > text.text && isdigit((unsigned char)digits[-1])) digits--;
    if (number_read(span_between(digits, span_end(text)), 1, &number)) return number;
    uint32_t hash = 0;
    for (size_t i = 0; i < text.length; i++) hash = hash * 31 + (unsigned char)text.text[i];
    return hash;
}

static void take_number(struct reader *reader, struct span text)
{
    int number = reader->key->meaning;
    if (number == EVENT_GRID || number == EVENT_BLOCK) {
        if (reader->side == 3) return;
        number += reader->side++;
    }
    if (text.length == 0) return;
    int64_t *value = &reader->event.numbers[number];
    if (!number_read(text, number <= EVENT_DURATION_NS ? 1000 : 1, value)) {
        if (number != EVENT_PID && number != EVENT_TID) {
            if (!reader->bad_key || number <= EVENT_DURATION_NS) reader->bad_key = reader->key->text;
            reader->bad_time |= number <= EVENT_DURATION_NS;
            return;
        }
        *value = number_of_label(text);
    }
    reader->event.given |= 1u << number;
}

static enum operand_list list_at_hand(const struct reader *reader)
{
    return (enum operand_list)(KEY_OPERANDS - reader->key->meaning);
}

/* 0 for an argument's own array, which lies in `args`, in the event. */
static int depth_in_argument(const struct reader *reader)
{
    return reader->json.depth - reader->item_depth - 2;
}

/* PyTorch's scalar types, such as "BFloat16" or "Float8_e4m3fn". */
static int bytes_of_type(struct span type)
{
    if (span_starts(type, "Float8") || span_is(type, "Byte|Char|Bool")) return 1;
    if (span_is(type, "Half|BFloat16|Short")) return 2;
    if (span_is(type, "Float|Int")) return 4;
    return span_is(type, "Double|Long|ComplexFloat") ? 8 : 0;
}

/* The ranks are a text such as "[0, 2, 4]", or an array. */
static void take_group_ranks(struct reader *reader, struct span text)
{
    for (const char *at = text.text; at < span_end(text) && reader->group_rank_count < COUNT_OF(reader->group_ranks);) {
        const char *digits = at;
        while (at < span_end(text) && is_digit(*at)) at++;
        if (at == digits)
            at++;
        else if (number_read(span_between(digits, at), 1, &reader->group_ranks[reader->group_rank_count]))
            reader->group_rank_count++;
    }
}

/* Sibling groups can share a name. They share no rank, so a group that does not begin with ranks 0 and 1 gets its first
 * two behind its name, as in "3 [2, 6]". These also show how far apart its ranks lie. */
static bool name_group(struct reader *reader)
{
    const int64_t *ranks = reader->group_ranks;
    text_id *group = &reader->event.collective.group;
    if (!reader->group_rank_count || (*group && ranks[0] == 0 && (reader->group_rank_count == 1 || ranks[1] == 1)))
        return true;
    char name[256], second[24] = "";
    if (reader->group_rank_count > 1) snprintf(second, sizeof second, ", %" PRId64, ranks[1]);
    snprintf(name, sizeof name, "%.200s%s[%" PRId64 "%s]", trace_text(reader->kineto.trace, *group), *group ? " " : "",
             ranks[0], second);
    return trace_add_text(reader->kineto.trace, name, strlen(name), group, reader->error);
}

static bool take_collective_text(struct reader *reader, struct span text)
{
    struct event *event = &reader->event;
    char name[64];
    snprintf(name, sizeof name, "%.*s", SPAN_QUOTED(text));
    if (reader->key->meaning == KEY_COLLECTIVE) event->collective.kind = (uint8_t)collective_kind_in(name);
    event->labelled_collective |= reader->key->meaning == KEY_COLLECTIVE && text.length;
    if (reader->key->meaning == KEY_GROUP_RANKS) take_group_ranks(reader, text);
    if (reader->key->meaning == KEY_ELEMENT_TYPE) event->element_bytes = bytes_of_type(text);
    return reader->key->meaning != KEY_GROUP ||
           trace_add_text(reader->kineto.trace, text.text, text.length, &event->collective.group, reader->error);
}

static bool take_event_value(struct reader *reader, struct span text)
{
    struct event *event = &reader->event;
    if (reader->key->meaning >= 0) {
        take_number(reader, text);
        if (reader->key->meaning == EVENT_PID)
            return merged_ranks_label(&reader->kineto.merged, text, &event->rank_label, reader->error);
    } else if (reader->key->meaning <= KEY_OPERANDS) {
        operands_take(&event->operands, list_at_hand(reader), depth_in_argument(reader), text);
    } else if (reader->key->meaning <= KEY_COLLECTIVE) {
        return take_collective_text(reader, text);
    } else if (reader->key->meaning == KEY_PHASE) {
        reader->is_instant = text.length == 1 && text.text[0] == 'i';
        reader->wanted = reader->is_instant || (text.length == 1 && text.text[0] == 'X');
    } else if (reader->key->meaning == KEY_CATEGORY) {
        event->category = (enum category)LOOK_UP(CATEGORIES, text, &UNKNOWN_WORD)->meaning;
        reader->from_pytorch |= event->category != CATEGORY_OTHER;
        reader->wanted = event->category != CATEGORY_OTHER &&
                         (event->category < CATEGORY_OPERATOR || reader->kineto.input->options->ranges);
    } else if (reader->key->meaning == KEY_NAME) {
        if (!ARRAY_RESERVE(reader->name, reader->name_capacity, text.length + 1)) return fail_memory(reader->error);
        event->name = (struct span){memcpy(reader->name, text.text, text.length), text.length};
    }
    return true;
}

static bool take_gpu_value(struct reader *reader, struct span text)
{
    struct gpu_record *gpu = &reader->gpu;
    if (reader->key->meaning == KEY_NAME)
        return trace_add_text(reader->kineto.trace, text.text, text.length, &gpu->name, reader->error);
    if (reader->key->meaning == KEY_ARCHITECTURE) {
        const char *features = span_find(text, ":"); /* as in "gfx90a:sramecc+:xnack-" */
        if (features) text = span_between(text.text, features);
        return trace_add_text(reader->kineto.trace, text.text, text.length, &gpu->amd_architecture, reader->error);
    }
    int64_t value;
    if (!number_read(text, 1, &value) || value < 0) return true;
    if (reader->key->meaning == (int)offsetof(struct gpu_record, memory.capacity_bytes))
        gpu->memory.capacity_bytes = MIN(value, MAX_COPY_BYTES);
    else if (value <= INT_MAX)
        *(int *)((char *)gpu + reader->key->meaning) = (int)value;
    return true;
}

static bool on_value(void *context, struct span text)
{
    struct reader *reader = context;
    int64_t figure;
    if (!reader->from_pytorch) reader->from_xla |= is_xla_mark(text);
    if (reader->file_figure && number_read(text, 1, &figure) && figure >= 0 && figure < INT_MAX)
        *reader->file_figure = (int)figure;
    if (!reader->wanted || reader->key == &UNKNOWN_KEY) return true;
    return reader->section == SECTION_EVENTS ? take_event_value(reader, text) : take_gpu_value(reader, text);
}

static bool on_open(void *context, bool is_object)
{
    struct reader *reader = context;
    if (reader->json.depth == 1) {
        /* The events may be the whole file. */
        reader->section = is_object ? SECTION_OTHER : SECTION_EVENTS;
        reader->item_depth = is_object ? 3 : 2;
    } else if (reader->json.depth == reader->item_depth && is_object && reader->section != SECTION_OTHER &&
               reader->section != SECTION_JOB) {
        reader->wanted = true;
        reader->has_events = true;
        reader->bad_key = NULL;
        reader->bad_time = reader->is_instant = false;
        reader->event.category = CATEGORY_OTHER;
        reader->event.name = span_of("");
        reader->event.given = 0;
        reader->event.collective = (struct collective_facts){0};
        reader->event.element_bytes = 0;
        reader->event.labelled_collective = false;
        reader->event.rank_label = 0;
        reader->group_rank_count = 0;
        reader->key = &UNKNOWN_KEY;
        operands_reset(&reader->event.operands);
        if (reader->section == SECTION_GPUS) reader->gpu = (struct gpu_record){.id = (int)reader->kineto.listed_count};
    } else if (reader->wanted && reader->key->meaning <= KEY_OPERANDS && !is_object) {
        operands_open(&reader->event.operands, list_at_hand(reader), depth_in_argument(reader));
    }
    return true;
}

static bool on_close(void *context)
{
    struct reader *reader = context;
    if (!reader->wanted || reader->json.depth != reader->item_depth) return true;
    reader->wanted = false;
    if (reader->section == SECTION_GPUS) return kineto_add_gpu(&reader->kineto, &reader->gpu, reader->error);

    struct event *event = &reader->event;
    if (reader->is_instant || event->category == CATEGORY_INSTANT)
        return allocations_add(&reader->kineto.allocations, event) || fail_memory(reader->error);
    if (event->category == CATEGORY_OTHER) return true;
    bool on_gpu = event->category < CATEGORY_API;
    /* The host's events also carry arguments of their own under these keys, such as a stream's address. */
    if (reader->bad_key && (on_gpu || reader->bad_time))
        return fail(reader->error, "`%s` is not a number that fits 64 bits", reader->bad_key);
    if (on_gpu) event->line = json_line(&reader->json);
    return name_group(reader) && kineto_add_event(&reader->kineto, event, reader->error);
}

/* Other tools write this format too, and their GPU work would go unseen. */
static bool check_origin(const struct reader *reader)
{
    if (reader->from_pytorch || !reader->has_events || reader->kineto.trace->count) return true;
    if (reader->from_xla) return fail(reader->error, "%s", XLA_TRACE);
    return fail(reader->error,
                "this Chrome trace has none of the event categories that torch.profiler writes, so sim cannot tell its "
                "GPU work; record with torch.profiler, `nsys profile` or `rocprofv3 --runtime-trace`");
}

/* trace_read() then says what was left out. */
static bool is_all_left_out(const struct reader *reader)
{
    char list[LEFT_OUT_LIST_SIZE];
    return reader->kineto.trace->count == 0 && *input_list_left_out(reader->kineto.input, list);
}

static bool detect(const struct input *input)
{
    static const char *const SIGNS[] = {"\"traceEvents\"", "\"deviceProperties\"", "\"schemaVersion\"", "\"ph\""};
    struct span head = input_head(input);
    const char *first = head.text + strspn(head.text, " \t\r\n");
    /* A comment or a Markdown fence is let through, to be refused as invalid JSON rather than as unknown. */
    if (!*first || !strchr("{[/`", *first)) return false;
    for (size_t i = 0; i < COUNT_OF(SIGNS); i++)
        if (memmem(head.text, head.length, SIGNS[i], strlen(SIGNS[i]))) return true;
    return false;
}

static bool read_pytorch(struct input *input, struct trace *trace, struct error *error)
{
    /* PyTorch writes names as they are, with any quotes, backslashes and control characters in them. */
    static const char *const LANDMARKS[] = {"ph", "cat", "pid", "tid", "ts", "dur", "traceEvents", NULL};
    static const struct json_handlers HANDLERS = {on_open, on_close, on_key, on_value, LANDMARKS};
    struct reader reader = {.kineto = {.input = input, .trace = trace, .join = {.trace = trace}}, .error = error};
    word_index_init(&reader.event_keys, EVENT_KEYS, COUNT_OF(EVENT_KEYS));
    word_index_init(&reader.argument_keys, ARGUMENT_KEYS, COUNT_OF(ARGUMENT_KEYS));
    bool ok = json_read(&reader.json, input, &HANDLERS, &reader) && check_origin(&reader) &&
              (is_all_left_out(&reader) || kineto_finish(&reader.kineto, error));
    if (reader.json.mended_count)
        notes_add(&trace->notes,
                  "%s: mended events whose text has unescaped quotes, backslashes or control characters (%zu), the "
                  "first on line %u.",
                  input_name(input), reader.json.mended_count, reader.json.first_mended_line);
    kineto_free(&reader.kineto);
    free(reader.name);
    return ok;
}

const struct trace_format PYTORCH_JSON = {.name = "PyTorch JSON", .detect = detect, .read = read_pytorch};
