#include "traces/pytorch/execution_trace_json.h"

#include "model/base/array.h"
#include "model/base/limits.h"
#include "traces/io/number.h"
#include "traces/json/json_in.h"

enum field {
    FIELD_OTHER,
    FIELD_PID,
    FIELD_NODES,
    FIELD_EVENTS,
    FIELD_ID,
    FIELD_NAME,
    FIELD_PARENT,
    FIELD_THREAD,
    FIELD_SEQ,
    FIELD_SCOPE,
    FIELD_SCHEMA,
    FIELD_BACKEND,
    FIELD_INPUTS,
    FIELD_OUTPUTS,
    FIELD_TYPES,
    FIELD_VALUES,
    FIELD_ATTRIBUTES,
    FIELD_VALUE,
};

static const struct {
    const char *key;
    enum field field;
} FIELDS[] = {{"name", FIELD_NAME},          {"value", FIELD_VALUE},       {"id", FIELD_ID},
              {"parent", FIELD_PARENT},      {"ctrl_deps", FIELD_PARENT},  {"tid", FIELD_THREAD},
              {"seq_id", FIELD_SEQ},         {"scope", FIELD_SCOPE},       {"op_schema", FIELD_SCHEMA},
              {"inputs", FIELD_INPUTS},      {"outputs", FIELD_OUTPUTS},   {"values", FIELD_VALUES},
              {"types", FIELD_TYPES},        {"input_types", FIELD_TYPES}, {"output_types", FIELD_TYPES},
              {"attrs", FIELD_ATTRIBUTES},   {"pid", FIELD_PID},           {"kernel_backend", FIELD_BACKEND},
              {"traceEvents", FIELD_EVENTS}, {"nodes", FIELD_NODES}};

/* The depths of the file's object, of a node, of a node's inputs or outputs, and of one of its attributes. */
enum { IN_FILE = 1, IN_NODE = 3, IN_OPERANDS = 4, IN_ATTRIBUTE = 5 };
/* A tensor is written as a list of these. */
enum { TENSOR_ID, TENSOR_STORAGE, TENSOR_OFFSET, TENSOR_ELEMENTS, TENSOR_ELEMENT_BYTES, TENSOR_DEVICE, TENSOR_PARTS };
/* at::RecordScope::USER_SCOPE */
enum { USER_SCOPE = 7 };

struct reader {
    struct json_in json;
    struct execution_trace *execution;
    struct error *error;
    enum field keys[IN_ATTRIBUTE + 1]; /* by depth */
    enum field attribute;              /* the one that the attribute at hand is named after */
    bool attribute_is_named;
    text_id attribute_value; /* where that came before the name */
    bool is_profile;

    struct execution_node node;
    int values_depth;  /* of the list of inputs or outputs that is open, or 0 */
    uint32_t argument; /* how many of them have ended */
    int64_t parts[TENSOR_PARTS];
    size_t part_count; /* of the innermost list, or past TENSOR_PARTS once that cannot be a tensor */
    size_t without_storage, undefined;
};

static enum field field_named(struct span key)
{
    for (size_t i = 0; i < COUNT_OF(FIELDS); i++)
        if (strlen(FIELDS[i].key) == key.length && memcmp(FIELDS[i].key, key.text, key.length) == 0)
            return FIELDS[i].field;
    return FIELD_OTHER;
}

static bool in_nodes(const struct reader *reader)
{
    return reader->keys[IN_FILE] == FIELD_NODES && reader->json.depth >= IN_NODE;
}

static bool in_operands(const struct reader *reader)
{
    return reader->keys[IN_NODE] == FIELD_INPUTS || reader->keys[IN_NODE] == FIELD_OUTPUTS;
}

static bool on_key(void *context, struct span key)
{
    struct reader *reader = context;
    if (reader->json.depth <= IN_ATTRIBUTE) reader->keys[reader->json.depth] = field_named(key);
    reader->is_profile |= reader->keys[IN_FILE] == FIELD_EVENTS;
    return true;
}

/* A node whose name had to be mended comes a second time, so this also drops the tensors of the first attempt. */
static void begin_node(struct reader *reader)
{
    struct execution_trace *execution = reader->execution;
    const struct execution_node *last = execution->count ? &execution->nodes[execution->count - 1] : NULL;
    execution->tensor_count = last ? last->first_tensor + last->tensor_count : 0;
    reader->node = (struct execution_node){.id = -1, .seq = -1, .first_tensor = (uint32_t)execution->tensor_count};
    reader->without_storage = reader->undefined = 0;
    reader->values_depth = 0;
}

static bool on_open(void *context, bool is_object)
{
    struct reader *reader = context;
    int depth = reader->json.depth;
    if (reader->is_profile)
        return fail(reader->error, "this is a profile, and not an execution trace; give it as the TRACE, and give "
                                   "--dependencies the file that torch.profiler.ExecutionTraceObserver wrote");
    if (depth <= IN_ATTRIBUTE) reader->keys[depth] = FIELD_OTHER;
    if (!in_nodes(reader)) return true;
    if (depth == IN_NODE) begin_node(reader);
    bool lists_values = depth == IN_OPERANDS || (depth == IN_OPERANDS + 1 && reader->keys[IN_OPERANDS] == FIELD_VALUES);
    if (!is_object && !reader->values_depth && in_operands(reader) && lists_values) {
        reader->values_depth = depth;
        reader->argument = 0;
    }
    reader->part_count = 0;
    if (depth == IN_ATTRIBUTE) reader->attribute_is_named = false, reader->attribute_value = 0;
    return true;
}

static bool add_tensor(struct reader *reader)
{
    struct execution_trace *execution = reader->execution;
    const int64_t *parts = reader->parts;
    reader->without_storage += parts[TENSOR_STORAGE] == 0;
    /* All empty tensors share the id of the null pointer. */
    if (parts[TENSOR_STORAGE] == 0 || parts[TENSOR_ELEMENTS] == 0) return true;
    if (execution->tensor_count == 4 * (size_t)MAX_CALLS)
        return fail(reader->error, "more than %d tensors", 4 * MAX_CALLS);
    if (!ARRAY_RESERVE(execution->tensors, execution->tensor_capacity, execution->tensor_count + 1))
        return fail_memory(reader->error);
    double bytes = fmin((double)parts[TENSOR_ELEMENTS] * (double)parts[TENSOR_ELEMENT_BYTES], (double)MAX_COPY_BYTES);
    execution->tensors[execution->tensor_count++] = (struct tensor_mention){
        parts[TENSOR_STORAGE], (int64_t)fmax(bytes, 0), reader->argument, reader->keys[IN_NODE] == FIELD_OUTPUTS};
    reader->node.tensor_count++;
    return true;
}

static bool end_node(struct reader *reader)
{
    struct execution_trace *execution = reader->execution;
    struct execution_node *node = &reader->node;
    if (node->id < 0) return fail(reader->error, "a node of the execution trace has no `id`");
    if (execution->count == MAX_CALLS) return fail(reader->error, "more than %d operators", MAX_CALLS);
    if (!ARRAY_RESERVE(execution->nodes, execution->capacity, execution->count + 1)) return fail_memory(reader->error);
    node->has_hidden_tensor = reader->without_storage > reader->undefined;
    node->is_compiled |= span_starts(span_of(execution_text(execution, node->name)), "triton_");
    execution->nodes[execution->count++] = *node;
    return true;
}

static bool on_close(void *context)
{
    struct reader *reader = context;
    int depth = reader->json.depth;
    if (!in_nodes(reader)) return true;
    if (depth == IN_NODE) return end_node(reader);
    if (!reader->values_depth) return true;
    bool ok = depth == reader->values_depth || reader->part_count != TENSOR_PARTS || add_tensor(reader);
    reader->part_count = TENSOR_PARTS + 1;
    reader->argument += depth == reader->values_depth + 1;
    if (depth == reader->values_depth) {
        if (reader->keys[IN_NODE] == FIELD_INPUTS) reader->node.input_count = reader->argument;
        reader->values_depth = 0;
    }
    return ok;
}

/* A tensor is five whole numbers and a device, which no list of another type can be. */
static void take_operand(struct reader *reader, struct span text)
{
    int64_t number = 0;
    bool is_number = number_read(text, 1, &number);
    reader->argument += reader->json.depth == reader->values_depth;
    if (reader->part_count < TENSOR_PARTS && is_number == (reader->part_count != TENSOR_DEVICE))
        reader->parts[reader->part_count++] = number;
    else
        reader->part_count = TENSOR_PARTS + 1;
}

/* An argument that was left out has no storage either, but has this for its type. */
static void count_undefined(struct reader *reader, struct span type)
{
    for (const char *at; (at = span_find(type, "nullptr")); type = span_between(at + 1, span_end(type)))
        reader->undefined++;
}

static bool take_number(const struct reader *reader, struct span text, int64_t *number)
{
    return number_read(text, 1, number) ||
           fail(reader->error, "the execution trace has \"%.*s\" where a number belongs", SPAN_QUOTED(text));
}

static bool take_field(struct reader *reader, enum field field, struct span text)
{
    struct execution_node *node = &reader->node;
    int64_t scope = 0;
    switch (field) {
    case FIELD_ID: return take_number(reader, text, &node->id);
    case FIELD_PARENT: return take_number(reader, text, &node->parent_id);
    case FIELD_THREAD: return take_number(reader, text, &node->thread);
    case FIELD_SEQ: return take_number(reader, text, &node->seq);
    case FIELD_SCOPE: node->is_annotation = number_read(text, 1, &scope) && scope == USER_SCOPE; return true;
    case FIELD_BACKEND: node->is_compiled = span_is(text, "triton"); return true;
    case FIELD_NAME:
    case FIELD_SCHEMA:
        return texts_add(&reader->execution->texts, text.text, text.length,
                         field == FIELD_NAME ? &node->name : &node->schema) ||
               fail_memory(reader->error);
    default: return true;
    }
}

static bool take_attribute(struct reader *reader, struct span text)
{
    if (reader->keys[IN_ATTRIBUTE] == FIELD_NAME) {
        reader->attribute = field_named(text);
        reader->attribute_is_named = true;
        return !reader->attribute_value ||
               take_field(reader, reader->attribute,
                          span_of(execution_text(reader->execution, reader->attribute_value)));
    }
    if (reader->keys[IN_ATTRIBUTE] != FIELD_VALUE) return true;
    if (reader->attribute_is_named) return take_field(reader, reader->attribute, text);
    return texts_add(&reader->execution->texts, text.text, text.length, &reader->attribute_value) ||
           fail_memory(reader->error);
}

static bool on_value(void *context, struct span text)
{
    struct reader *reader = context;
    int depth = reader->json.depth;
    const enum field *keys = reader->keys;
    if (depth == IN_FILE && keys[IN_FILE] == FIELD_PID)
        return take_number(reader, text, &reader->execution->process_id);
    if (!in_nodes(reader)) return true;
    if (depth == IN_NODE) return take_field(reader, keys[IN_NODE], text);
    if (reader->values_depth) take_operand(reader, text);
    if (keys[IN_NODE] == FIELD_TYPES || (in_operands(reader) && keys[IN_OPERANDS] == FIELD_TYPES))
        count_undefined(reader, text);
    return depth != IN_ATTRIBUTE || keys[IN_NODE] != FIELD_ATTRIBUTES || take_attribute(reader, text);
}

static int compare_ids(const void *left, const void *right)
{
    const struct execution_node *a = left, *b = right;
    return (a->id > b->id) - (a->id < b->id);
}

static bool read_nodes(struct input *input, struct execution_trace *execution, struct error *error)
{
    static const char *const LANDMARKS[] = {"id", "inputs", "outputs", "nodes", NULL};
    static const struct json_handlers HANDLERS = {on_open, on_close, on_key, on_value, LANDMARKS};
    struct reader reader = {.execution = execution, .error = error};
    const char *head = input->is_folder ? "" : input_head(input).text;
    if (head[strspn(head, " \t\r\n")] == '{' && !json_read(&reader.json, input, &HANDLERS, &reader)) return false;
    input->line = 0;
    if (!execution->count)
        return fail(error, "this is no PyTorch execution trace, which is JSON with a list of `nodes`; record one with "
                           "torch.profiler.ExecutionTraceObserver");
    qsort(execution->nodes, execution->count, sizeof *execution->nodes, compare_ids);
    return texts_add(&execution->texts, input_name(input), strlen(input_name(input)), &execution->path) ||
           fail_memory(error);
}

bool execution_trace_read(const char *path, struct execution_trace *execution, struct error *error)
{
    static const struct read_options PLAIN = {0};
    struct input input;
    if (input_open(&input, path, &PLAIN, error)) read_nodes(&input, execution, error);
    return input_close(&input);
}
