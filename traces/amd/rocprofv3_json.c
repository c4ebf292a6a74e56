/* rocprofv3's JSON: an object for each process, with lists of records. A value is known by its path of keys, in which
 * arrays leave no mark. The metadata holds the process's environment, which is never kept. */
#include "model/base/array.h"
#include "model/base/limits.h"
#include "traces/amd/rocprofv3_records.h"
#include "traces/format.h"
#include "traces/json/json_in.h"

#include <inttypes.h>

#define ROOT_KEY "rocprofiler-sdk-tool"

/* A value's place in its record, and the most that it may be. Lists of these end with an empty one. */
enum { TEXT = -1 };
struct member {
    const char *path;
    int place;
    int64_t most;
};

static const struct member AGENT_MEMBERS[] = {{"id.handle", RECORD_ID, INT64_MAX},
                                              {"product_name", RECORD_NAME, TEXT},
                                              {"name", AGENT_ARCHITECTURE, TEXT},
                                              {"type", AGENT_TYPE, INT64_MAX},
                                              {"node_id", AGENT_NODE, INT16_MAX},
                                              {"logical_node_id", AGENT_LOGICAL_NODE, INT16_MAX},
                                              {0}};
static const struct member KERNEL_MEMBERS[] = {{"kernel_id", RECORD_ID, INT64_MAX},
                                               {"formatted_kernel_name", RECORD_NAME, TEXT},
                                               {"kernel_name", KERNEL_SYMBOL, TEXT},
                                               {"arch_vgpr_count", KERNEL_VGPRS, UINT16_MAX},
                                               {"accum_vgpr_count", KERNEL_ACCUM_VGPRS, UINT16_MAX},
                                               {"sgpr_count", KERNEL_SGPRS, UINT16_MAX},
                                               {0}};
static const struct member COUNTER_MEMBERS[] = {{"id.handle", RECORD_ID, INT64_MAX}, {"name", RECORD_NAME, TEXT}, {0}};
static const struct member MESSAGE_MEMBERS[] = {{"key", RECORD_ID, INT64_MAX}, {"value", RECORD_NAME, TEXT}, {0}};
static const struct member KIND_MEMBERS[] = {{"kind", RECORD_NAME, TEXT}, {0}};
static const struct member DISPATCH_MEMBERS[] = {{"start_timestamp", LAUNCH_START, MAX_TIMESTAMP_NS},
                                                 {"end_timestamp", LAUNCH_END, MAX_TIMESTAMP_NS},
                                                 {"correlation_id.internal", LAUNCH_CORRELATION, INT64_MAX},
                                                 {"thread_id", LAUNCH_THREAD, UINT32_MAX},
                                                 {"dispatch_id", LAUNCH_ID, INT64_MAX},
                                                 {"kernel_id", LAUNCH_KERNEL_ID, INT64_MAX},
                                                 {"agent_id.handle", LAUNCH_GPU, INT64_MAX},
                                                 {"queue_id.handle", LAUNCH_QUEUE, INT64_MAX},
                                                 {"stream_id.handle", LAUNCH_STREAM, INT64_MAX},
                                                 {"grid_size.x", LAUNCH_GRID, UINT32_MAX},
                                                 {"grid_size.y", LAUNCH_GRID + 1, UINT32_MAX},
                                                 {"grid_size.z", LAUNCH_GRID + 2, UINT32_MAX},
                                                 {"workgroup_size.x", LAUNCH_WORKGROUP, UINT16_MAX},
                                                 {"workgroup_size.y", LAUNCH_WORKGROUP + 1, UINT16_MAX},
                                                 {"workgroup_size.z", LAUNCH_WORKGROUP + 2, UINT16_MAX},
                                                 {"group_segment_size", LAUNCH_LDS, UINT32_MAX},
                                                 {"private_segment_size", LAUNCH_SCRATCH, INT64_MAX},
                                                 {0}};
/* An API call has only the first six. */
static const struct member TIMED_MEMBERS[] = {{"start_timestamp", TIMED_START, MAX_TIMESTAMP_NS},
                                              {"end_timestamp", TIMED_END, MAX_TIMESTAMP_NS},
                                              {"correlation_id.internal", TIMED_CORRELATION, INT64_MAX},
                                              {"thread_id", TIMED_THREAD, UINT32_MAX},
                                              {"kind", TIMED_KIND, INT64_MAX},
                                              {"operation", TIMED_OPERATION, INT64_MAX},
                                              {"src_agent_id.handle", COPY_FROM, INT64_MAX},
                                              {"dst_agent_id.handle", COPY_TO, INT64_MAX},
                                              {"stream_id.handle", COPY_STREAM, INT64_MAX},
                                              {"bytes", COPY_BYTES, MAX_COPY_BYTES},
                                              {0}};

static const struct {
    const char *path;
    const struct member *members;
    size_t width;
} LISTS[LIST_COUNT] = {
    [LIST_AGENTS] = {"agents", AGENT_MEMBERS, AGENT_WIDTH},
    [LIST_KERNELS] = {"kernel_symbols", KERNEL_MEMBERS, KERNEL_WIDTH},
    [LIST_COUNTERS] = {"counters", COUNTER_MEMBERS, NAMED_WIDTH},
    [LIST_MESSAGES] = {"strings.marker_api", MESSAGE_MEMBERS, NAMED_WIDTH},
    [LIST_KINDS] = {"strings.buffer_records", KIND_MEMBERS, KIND_WIDTH},
    [LIST_DISPATCHES] = {"buffer_records.kernel_dispatch", DISPATCH_MEMBERS, DISPATCH_WIDTH},
    [LIST_COUNTED_DISPATCHES] = {"callback_records.counter_collection", DISPATCH_MEMBERS, DISPATCH_WIDTH},
    [LIST_COPIES] = {"buffer_records.memory_copy", TIMED_MEMBERS, COPY_WIDTH},
    [LIST_HIP_CALLS] = {"buffer_records.hip_api", TIMED_MEMBERS, HIP_WIDTH},
    [LIST_MARKERS] = {"buffer_records.marker_api", TIMED_MEMBERS, TIMED_WIDTH},
};

struct reader {
    struct json_in json;
    struct amd_run run;
    struct process_records records;
    char path[256]; /* from the process, and cut short where it is longer than any that matters */
    size_t path_length, path_at[MAX_JSON_DEPTH + 1]; /* now, and where each open object began */
    int process_depth, record_depth;                 /* 0 outside one */
    enum record_list list;
    int64_t *record;
    int argument_place; /* that the latest argument's name stands for, or NOT_GIVEN */
    struct counter_share share;
};

static bool is_text(struct span span, const char *text)
{
    return span.length == strlen(text) && memcmp(span.text, text, span.length) == 0;
}

/* Versions differ in whether they wrap a dispatch's figures in these keys, so they leave no mark either. */
static bool on_key(void *context, struct span key)
{
    struct reader *reader = context;
    size_t length = reader->path_at[reader->json.depth];
    if (!is_text(key, ROOT_KEY) && !is_text(key, "dispatch_info") && !is_text(key, "dispatch_data")) {
        if (length && length < sizeof reader->path - 1) reader->path[length++] = '.';
        size_t kept = MIN(key.length, sizeof reader->path - 1 - length);
        memcpy(reader->path + length, key.text, kept);
        length += kept;
    }
    reader->path[reader->path_length = length] = '\0';
    return true;
}

static const char *path_in_record(const struct reader *reader)
{
    return reader->path + MIN(reader->path_at[reader->record_depth] + 1, reader->path_length);
}

static bool read_number(const struct reader *reader, struct span text, int64_t most, int64_t *number)
{
    return (number_read(text, 1, number) && *number >= 0 && *number <= most) ||
           fail(reader->run.error, "`%s` is \"%.*s\", which is not a number from 0 to %" PRId64, reader->path,
                SPAN_QUOTED(text), most);
}

static bool take_member(struct reader *reader, struct span text, int place, int64_t most)
{
    if (most != TEXT) return read_number(reader, text, most, &reader->record[place]);
    text_id id;
    if (!texts_add(&reader->records.texts, text.text, text.length, &id)) return fail_memory(reader->run.error);
    reader->record[place] = id;
    return true;
}

static bool take_agent_figure(struct reader *reader, const char *path, struct span text)
{
    for (int i = 0; i < AGENT_FIGURES; i++)
        if (span_is(span_of(path), AGENT_COLUMNS[i].names))
            return take_member(reader, text, AGENT_FIGURE + i, AGENT_COLUMNS[i].most);
    return true;
}

static bool take_operation(struct reader *reader, struct span name)
{
    struct process_records *records = &reader->records;
    return (ARRAY_RESERVE(records->operations, records->operation_capacity, records->operation_count + 1) &&
            texts_add(&records->texts, name.text, name.length, &records->operations[records->operation_count++])) ||
           fail_memory(reader->run.error);
}

static bool take_argument(struct reader *reader, const char *path, struct span text)
{
    if (strcmp(path, "args.name") == 0)
        reader->argument_place = span_is(text, "stream|hStream") ? HIP_STREAM
                                 : span_is(text, "event")        ? HIP_EVENT
                                                                 : NOT_GIVEN;
    return strcmp(path, "args.value") != 0 || reader->argument_place == NOT_GIVEN ||
           take_member(reader, text, reader->argument_place, TEXT);
}

static bool take_share(struct reader *reader, const char *path, struct span text)
{
    if (strcmp(path, "records.counter_id.handle") == 0)
        return read_number(reader, text, INT64_MAX, &reader->share.counter);
    struct number number;
    struct span rest;
    if ((strcmp(path, "records.value") == 0 || strcmp(path, "records.record_counter.counter_value") == 0) &&
        number_parse(text, '.', &number, &rest))
        reader->share.value = number_real(&number);
    return true;
}

static bool on_value(void *context, struct span text)
{
    struct reader *reader = context;
    if (!reader->record_depth)
        return strcmp(reader->path, "metadata.pid") != 0 ||
               read_number(reader, text, UINT32_MAX, &reader->records.process);
    const char *path = path_in_record(reader);
    bool is_api_call = reader->list >= LIST_HIP_CALLS;
    for (const struct member *member = LISTS[reader->list].members; text.length && member->path; member++)
        if (member->path[0] == path[0] && strcmp(member->path, path) == 0 &&
            !(is_api_call && member->place >= TIMED_WIDTH))
            return take_member(reader, text, member->place, member->most);
    switch (reader->list) {
    case LIST_AGENTS: return take_agent_figure(reader, path, text);
    case LIST_KINDS: return strcmp(path, "operations") != 0 || take_operation(reader, text);
    case LIST_HIP_CALLS: return take_argument(reader, path, text);
    case LIST_COUNTED_DISPATCHES: return take_share(reader, path, text);
    default: return true;
    }
}

static bool begin_record(struct reader *reader)
{
    enum record_list list = 0;
    while (list < LIST_COUNT && strcmp(LISTS[list].path, reader->path) != 0) list++;
    if (list == LIST_COUNT || (list == LIST_MARKERS && !reader->run.input->options->ranges)) return true;
    struct record_rows *rows = &reader->records.lists[list];
    rows->width = LISTS[list].width;
    if (rows->count == MAX_CALLS) return fail(reader->run.error, "more than %d records in a list", MAX_CALLS);
    if (!ARRAY_RESERVE(rows->numbers, rows->capacity, (rows->count + 1) * rows->width))
        return fail_memory(reader->run.error);
    reader->list = list;
    reader->record = record_at(rows, rows->count++);
    reader->record_depth = reader->json.depth;
    reader->argument_place = NOT_GIVEN;
    for (size_t i = 0; i < rows->width; i++) reader->record[i] = NOT_GIVEN;
    return true;
}

static bool on_open(void *context, bool is_object)
{
    struct reader *reader = context;
    int depth = reader->json.depth;
    reader->path_at[depth] = reader->path_length;
    if (!is_object || depth == 1) return true;
    if (reader->record_depth) {
        if (strcmp(path_in_record(reader), "records") == 0) reader->share = (struct counter_share){NOT_GIVEN, NAN};
        return true;
    }
    if (!reader->process_depth && reader->path_length == 0) reader->process_depth = depth;
    return !reader->process_depth || begin_record(reader);
}

static bool end_share(struct reader *reader)
{
    struct process_records *records = &reader->records;
    if (!reader->run.input->options->counters) return true;
    if (!isfinite(reader->share.value)) {
        input_leave_out(reader->run.input, "counters without a value", 1);
        return true;
    }
    if (!ARRAY_RESERVE(records->shares, records->share_capacity, records->share_count + 1))
        return fail_memory(reader->run.error);
    records->shares[records->share_count++] = reader->share;
    return true;
}

static bool on_close(void *context)
{
    struct reader *reader = context;
    struct process_records *records = &reader->records;
    int depth = reader->json.depth;
    reader->path[reader->path_length = reader->path_at[depth]] = '\0';
    if (reader->record_depth && reader->list == LIST_COUNTED_DISPATCHES && depth == reader->record_depth + 2 &&
        strcmp(path_in_record(reader), "records") == 0)
        return end_share(reader);
    if (depth == reader->record_depth) {
        if (reader->list == LIST_KINDS) reader->record[KIND_OPERATIONS_END] = (int64_t)records->operation_count;
        if (reader->list == LIST_COUNTED_DISPATCHES)
            reader->record[DISPATCH_VALUES_END] = (int64_t)records->share_count;
        reader->record_depth = 0;
    }
    if (depth != reader->process_depth) return true;
    reader->process_depth = 0;
    bool ok = records_add_to_run(records, &reader->run);
    records_free(records);
    return ok;
}

static bool detect(const struct input *input)
{
    const char *head = input_head(input).text;
    head += strspn(head, " \t\r\n");
    return *head == '{' && span_starts(span_of(head + 1 + strspn(head + 1, " \t\r\n")), "\"" ROOT_KEY "\"");
}

static bool read_rocprofv3_json(struct input *input, struct trace *trace, struct error *error)
{
    (void)error;
    static const struct json_handlers HANDLERS = {on_open, on_close, on_key, on_value, NULL};
    struct reader reader = {.run = amd_run_begin(input, trace)};
    json_read(&reader.json, input, &HANDLERS, &reader);
    records_free(&reader.records);
    return amd_run_end(&reader.run);
}

const struct trace_format ROCPROFV3_JSON = {.name = "rocprofv3 JSON", .detect = detect, .read = read_rocprofv3_json};
