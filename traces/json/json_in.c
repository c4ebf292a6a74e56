#include "traces/json/json_in.h"

#include "model/base/array.h"
#include "model/base/limits.h"
#include "model/base/parallel.h"
#include "traces/json/json_batches.h"
#include "traces/json/json_mend.h"

#include <inttypes.h>
#include <stdlib.h>
#include <yajl/yajl_parse.h>

/* A longer record is not kept for mending. */
enum { MAX_RECORD_BYTES = 2 * MAX_FIELD_BYTES };
enum { PIECE_BYTES = 1 << 18 };

static void count_lines(struct json_in *json, size_t up_to)
{
    if (up_to <= json->counted) return;
    const char *text = input_head(json->input).text + json->counted;
    size_t length = up_to - json->counted;
    const char *last = memrchr(text, '\n', length);
    /* Lines are short, and the compiler turns a sum of bytes into vector instructions. */
    for (size_t at = 0; last && at < length;) {
        uint8_t lines = 0;
        for (size_t end = MIN(at + UINT8_MAX / 16 * 16, length); at < end; at++)
            lines = (uint8_t)(lines + (text[at] == '\n'));
        json->line += lines;
    }
    json->column = last ? (uint64_t)(text + length - last - 1) : json->column + length;
    json->counted = up_to;
}

/* Where in the input's head the token at hand is. All of a mended text lies where its source begins. */
static size_t position(const struct json_in *json)
{
    size_t at = json->fed + (json->is_at_fed ? 0 : yajl_get_bytes_consumed(json->parser));
    return MIN(at, input_head(json->input).length);
}

static uint32_t line_at(struct json_in *json, size_t at)
{
    count_lines(json, at);
    return (uint32_t)MIN(json->line + 1, UINT32_MAX);
}

uint32_t json_line(struct json_in *json)
{
    return line_at(json, position(json));
}

/* Lets go of the head's first bytes. */
static void release(struct json_in *json, size_t count)
{
    count_lines(json, count);
    input_skip(json->input, count);
    json->counted -= count;
    json->fed -= count;
    json->restart_at -= MIN(count, json->restart_at);
    json->record_end -= MIN(count, json->record_end);
    json->batches_from -= MIN(count, json->batches_from);
}

static bool refuse_long_value(const struct json_in *json)
{
    return fail(json->input->error, "a JSON value is past the limit of 1 MiB");
}

static inline int on_number(void *context, const char *text, size_t length)
{
    struct json_in *json = context;
    json->bytes_since_token = 0;
    if (length > MAX_FIELD_BYTES) return refuse_long_value(json);
    return json->handlers->value(json->context, (struct span){text, length});
}

static int on_string(void *context, const unsigned char *text, size_t length)
{
    return on_number(context, (const char *)text, length);
}

static int on_null(void *context)
{
    return on_number(context, "", 0);
}

static int on_boolean(void *context, int value)
{
    struct span text = span_of(value ? "true" : "false");
    return on_number(context, text.text, text.length);
}

static inline int on_key(void *context, const unsigned char *text, size_t length)
{
    struct json_in *json = context;
    json->bytes_since_token = 0;
    if (json->muted) return true;
    if (json->depth == 1) {
        json->restart = RESTART_AT_MEMBER;
        json->restart_at = position(json);
    }
    json->handlers->key(json->context, (struct span){(const char *)text, length});
    return true;
}

static int on_open(struct json_in *json, bool is_object)
{
    json->bytes_since_token = 0;
    if (++json->depth > MAX_JSON_DEPTH)
        return fail(json->input->error, "the JSON nests past the limit of %d levels", MAX_JSON_DEPTH);
    if (json->muted) return true;
    if (!is_object && json->depth <= 2 && !json->record_depth) json->record_depth = json->depth + 1;
    if (is_object && json->depth == json->record_depth) {
        json->restart = RESTART_AT_RECORD;
        json->restart_at = position(json) - 1;
    }
    return json->handlers->open(json->context, is_object);
}

static int on_open_object(void *context)
{
    return on_open(context, true);
}

static int on_open_array(void *context)
{
    return on_open(context, false);
}

static int on_close(void *context)
{
    struct json_in *json = context;
    bool ok = json->handlers->close(json->context);
    /* A record that has been handed over cannot be taken back. */
    if (json->restart == RESTART_AT_RECORD && json->depth == json->record_depth) json->restart = RESTART_NONE;
    if (json->depth == json->record_depth && !json->is_at_fed) {
        json->has_records = true;
        json->record_end = position(json);
    }
    if (--json->depth < json->record_depth - 1) json->record_depth = 0, json->has_records = false;
    return ok;
}

static const yajl_callbacks CALLBACKS = {
    .yajl_null = on_null,
    .yajl_boolean = on_boolean,
    .yajl_number = on_number,
    .yajl_string = on_string,
    .yajl_start_map = on_open_object,
    .yajl_map_key = on_key,
    .yajl_end_map = on_close,
    .yajl_start_array = on_open_array,
    .yajl_end_array = on_close,
};

static bool start_parser(struct json_in *json)
{
    json->parser = yajl_alloc(&CALLBACKS, NULL, json);
    if (!json->parser) return fail_memory(json->input->error);
    /* Profilers copy names into their JSON without checking that they are UTF-8. */
    yajl_config(json->parser, yajl_dont_validate_strings, 1);
    return true;
}

static bool feed(struct json_in *json, const char *bytes, size_t length)
{
    return yajl_parse(json->parser, (const unsigned char *)bytes, length) == yajl_status_ok;
}

/* `parser` met the fault at this place in the head, unless a handler has set the error. */
static bool refuse(struct json_in *json, yajl_handle parser, size_t at)
{
    json->input->line = line_at(json, at);
    if (input_failed(json->input)) return false;
    /* "parse error: CAUSE.\n", which quotes nothing from the file. */
    char *report = (char *)yajl_get_error(parser, false, NULL, 0);
    if (!report) return fail_memory(json->input->error);
    const char *cause = strstr(report, ": ") ? strstr(report, ": ") + 2 : report;
    size_t length = strcspn(cause, "\n");
    length -= length > 0 && cause[length - 1] == '.';
    error_set(json->input->error, false, "invalid JSON at column %" PRIu64 ": %.*s; mend it or export the trace again",
              MAX(json->column, 1), (int)length, cause);
    yajl_free_error(parser, (unsigned char *)report);
    return false;
}

static bool mend_from_restart(struct json_in *json, struct mended_json *mended)
{
    bool ok;
    do {
        struct span head = input_head(json->input);
        ok = json_mend(span_between(head.text + json->restart_at, span_end(head)), json->handlers->landmarks, mended);
    } while (mended->needs_more && input_extend_head(json->input));
    return ok && !input_failed(json->input);
}

/* YAJL cannot go on after a fault. So a new parser is led, unheard, to the depth of the mended text, and gets that. */
static bool parse_mended(struct json_in *json, const struct mended_json *mended)
{
    const char *lead = json->restart == RESTART_AT_MEMBER ? "{\"\"" : json->record_depth == 2 ? "[" : "{\"\":[";
    if (json->restart == RESTART_AT_MEMBER) json->record_depth = 0;
    json->fed = json->restart_at;
    json->record_end = 0;
    json->depth = 0;
    json->is_at_fed = json->muted = true;
    bool ok = feed(json, lead, strlen(lead));
    json->muted = false;
    ok = ok && feed(json, mended->text, mended->length);
    json->is_at_fed = false;
    json->restart = RESTART_NONE;
    if (!ok) return false;
    if (json->mended_count++ == 0) json->first_mended_line = line_at(json, json->fed);
    json->fed += mended->source_length;
    return true;
}

static bool refuse_cut(struct json_in *json, size_t at)
{
    json->input->line = line_at(json, at);
    return fail(json->input->error, "the JSON is cut short; copy or export the trace again");
}

/* Called when YAJL has stopped at a fault, or the input has ended inside the JSON, as it seems to when the last text
 * ends in a backslash. What cannot be mended is refused with the original fault. */
static bool recover(struct json_in *json, bool at_end)
{
    yajl_handle stopped = json->parser;
    size_t fault_at = position(json);
    struct mended_json mended = {0};
    bool ok = !input_failed(json->input) && json->handlers->landmarks && json->restart != RESTART_NONE &&
              mend_from_restart(json, &mended) && start_parser(json) && parse_mended(json, &mended);
    if (!ok) ok = at_end ? refuse_cut(json, fault_at) : refuse(json, stopped, fault_at);
    if (json->parser != stopped) yajl_free(stopped);
    free(mended.text);
    return ok;
}

/* False at the end, and on failure. */
static bool read_more(struct json_in *json)
{
    if (!json->handlers->landmarks || json->fed - json->restart_at > MAX_RECORD_BYTES) json->restart = RESTART_NONE;
    release(json, json->restart == RESTART_NONE ? json->fed : json->restart_at);
    return input_extend_head(json->input);
}

/* Returns the token that follows the value which begins at this one. */
static const struct json_token *pass_over(const struct json_token *token)
{
    return token + (token->kind == TOKEN_VALUE ? 1 : token->length);
}

/* Returns the next token to take, or NULL on failure. A batch has no value that is too long, and no key of the
 * outermost object. */
static const struct json_token *take_token(struct json_in *json, const struct json_token *token, struct span text)
{
    if (token->kind == TOKEN_KEY) return json->handlers->key(json->context, text) ? token + 1 : pass_over(token + 1);
    bool ok = token->kind == TOKEN_VALUE   ? json->handlers->value(json->context, text)
              : token->kind == TOKEN_CLOSE ? on_close(json)
                                           : on_open(json, token->kind == TOKEN_OPEN_OBJECT);
    return ok ? token + 1 : NULL;
}

/* The main parser does not see these records. It stands between two records before them, and so it does after them. */
static bool take_batch(void *context, const struct json_batch *batch)
{
    struct json_in *json = context;
    const char *head = input_head(json->input).text;
    for (const struct json_token *token = batch->tokens, *end = token + batch->count; token < end;) {
        const struct json_copy *copy = token->is_copied ? &batch->copies[token->at] : NULL;
        json->fed = copy ? copy->end : token->at;
        token =
            take_token(json, token, (struct span){copy ? batch->bytes + copy->at : head + token->at, token->length});
        if (token) continue;
        json->input->line = line_at(json, json->fed);
        return false;
    }
    json->fed = json->record_end = batch->end;
    json->bytes_since_token = 0;
    return true;
}

static bool wants_batches(const struct json_in *json)
{
    return json->has_records && json->fed >= json->batches_from && parallel_has_spare_threads();
}

/* Where the batches stop early, the main parser goes on as far as they were cut, which bounds the work that is lost. */
static bool parse_batches(struct json_in *json, struct json_batches *batches)
{
    release(json, json->fed - 1);
    /* Each round reads the text of the next, so the first makes do with what is at hand. */
    if (input_head(json->input).length < JSON_BATCH_BYTES) input_extend_head(json->input);
    if (input_failed(json->input)) return false;
    json->is_at_fed = true;
    size_t end = json_batches_parse(batches, json->input, json->fed, take_batch, json);
    json->is_at_fed = false;
    json->batches_from = end - json->fed > JSON_BATCH_BYTES || json->fed == 1 ? MAX(end, JSON_BATCH_BYTES) : 0;
    return !input_failed(json->input);
}

/* To get to the end of a record, the parser is fed up to one brace at a time. */
static size_t piece_length(const struct json_in *json)
{
    const size_t longest_rescanned = 4096;
    struct span head = input_head(json->input);
    size_t length = MIN(head.length - json->fed, PIECE_BYTES);
    const char *text = head.text + json->fed;
    const char *brace =
        json->bytes_since_token < longest_rescanned && wants_batches(json) ? memchr(text, '}', length) : NULL;
    return brace ? (size_t)(brace + 1 - text) : length;
}

static bool parse_pieces(struct json_in *json, struct json_batches *batches)
{
    while (json->fed < input_head(json->input).length || read_more(json)) {
        if (json->record_end && json->fed == json->record_end && wants_batches(json)) {
            if (!parse_batches(json, batches)) return false;
            continue;
        }
        /* YAJL gathers an unfinished token across pieces, and scans it again each time. */
        if (json->bytes_since_token > MAX_FIELD_BYTES) {
            json->input->line = line_at(json, json->fed);
            return refuse_long_value(json);
        }
        size_t length = piece_length(json);
        json->bytes_since_token += length;
        if (feed(json, input_head(json->input).text + json->fed, length))
            json->fed += length;
        else if (!recover(json, false))
            return false;
    }
    return !input_failed(json->input);
}

static bool parse_whole(struct json_in *json, struct json_batches *batches)
{
    while (parse_pieces(json, batches)) {
        if (json->depth == 0)
            return yajl_complete_parse(json->parser) == yajl_status_ok || refuse(json, json->parser, json->fed);
        if (!recover(json, true)) break;
    }
    return false;
}

bool json_read(struct json_in *json, struct input *input, const struct json_handlers *handlers, void *context)
{
    *json = (struct json_in){.input = input, .handlers = handlers, .context = context};
    struct json_batches batches = {0};
    bool ok = start_parser(json) && parse_whole(json, &batches);
    json_batches_free(&batches);
    if (json->parser) yajl_free(json->parser);
    return ok;
}
