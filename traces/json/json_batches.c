#include "traces/json/json_batches.h"

#include "model/base/array.h"
#include "model/base/limits.h"
#include "model/base/parallel.h"

#include <stdlib.h>
#include <yajl/yajl_parse.h>

/* How much of the text between two records, up to the second one's first colon, is searched for. */
enum { MOST_SEAM_BYTES = 64 };
/* Records lie at most two levels down. One that may nest too deeply is left to the main parser. */
enum { MOST_RECORD_DEPTH = MAX_JSON_DEPTH - 2 };

_Static_assert(2 * JSON_BATCH_BYTES <= MAX_FIELD_BYTES, "no value in a batch is too long");

struct recorder {
    struct json_batch batch; /* a copy, so that no other thread shares its cache lines */
    struct span head;
    yajl_handle parser;
    int depth;                        /* 0 between records */
    size_t opened[MOST_RECORD_DEPTH]; /* by depth: the token that did */
    size_t whole_count;               /* the tokens of the records that have ended */
};

static bool add_token(struct recorder *recorder, struct json_token token)
{
    struct json_batch *batch = &recorder->batch;
    if (!ARRAY_RESERVE(batch->tokens, batch->capacity, batch->count + 1)) return false;
    batch->tokens[batch->count++] = token;
    return true;
}

static uint32_t position(const struct recorder *recorder)
{
    return (uint32_t)(recorder->batch.begin + yajl_get_bytes_consumed(recorder->parser));
}

__attribute__((noinline)) static bool add_copy(struct recorder *recorder, enum json_token_kind kind, struct span text)
{
    struct json_batch *batch = &recorder->batch;
    if (!ARRAY_RESERVE(batch->copies, batch->copy_capacity, batch->copy_count + 1) ||
        !ARRAY_RESERVE(batch->bytes, batch->byte_capacity, batch->byte_count + text.length + 1))
        return false;
    batch->copies[batch->copy_count] = (struct json_copy){(uint32_t)batch->byte_count, position(recorder)};
    memcpy(batch->bytes + batch->byte_count, text.text, text.length);
    batch->byte_count += text.length;
    return add_token(recorder,
                     (struct json_token){(uint32_t)batch->copy_count++, text.length & 0xFFFFFFF, kind & 7, true});
}

static inline bool add_text(struct recorder *recorder, enum json_token_kind kind, const char *text, size_t length)
{
    size_t at = (uintptr_t)text - (uintptr_t)recorder->head.text;
    if (at >= recorder->head.length) return add_copy(recorder, kind, (struct span){text, length});
    return add_token(recorder, (struct json_token){(uint32_t)at, length & 0xFFFFFFF, kind & 7, false});
}

static int on_number(void *context, const char *text, size_t length)
{
    return add_text(context, TOKEN_VALUE, text, length);
}

static int on_string(void *context, const unsigned char *text, size_t length)
{
    return add_text(context, TOKEN_VALUE, (const char *)text, length);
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

static int on_key(void *context, const unsigned char *text, size_t length)
{
    return add_text(context, TOKEN_KEY, (const char *)text, length);
}

static inline bool add_opening(struct recorder *recorder, enum json_token_kind kind)
{
    if (recorder->depth == MOST_RECORD_DEPTH) return false;
    recorder->opened[recorder->depth++] = recorder->batch.count;
    return add_token(recorder, (struct json_token){position(recorder), .kind = kind & 7});
}

static int on_open_object(void *context)
{
    return add_opening(context, TOKEN_OPEN_OBJECT);
}

static int on_open_array(void *context)
{
    return add_opening(context, TOKEN_OPEN_ARRAY);
}

static int on_close(void *context)
{
    struct recorder *recorder = context;
    struct json_batch *batch = &recorder->batch;
    uint32_t end = position(recorder);
    if (recorder->depth == 0 || !add_token(recorder, (struct json_token){end, .kind = TOKEN_CLOSE})) return false;
    size_t opening = recorder->opened[--recorder->depth];
    batch->tokens[opening].length = (batch->count - opening) & 0xFFFFFFF;
    if (recorder->depth == 0) recorder->whole_count = batch->count, batch->end = end;
    return true;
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

/* At a fault, or when memory runs out, the batch simply ends early. */
static void parse_batch(struct json_batch *batch, struct span head, size_t end)
{
    static const char AFTER_A_RECORD[] = "[{}";
    struct recorder recorder = {*batch, head, .depth = 0};
    recorder.parser = yajl_alloc(&CALLBACKS, NULL, &recorder);
    bool ready =
        recorder.parser && yajl_config(recorder.parser, yajl_dont_validate_strings, 1) &&
        yajl_parse(recorder.parser, (const unsigned char *)AFTER_A_RECORD, strlen(AFTER_A_RECORD)) == yajl_status_ok;
    recorder.whole_count = recorder.batch.count = recorder.batch.copy_count = recorder.batch.byte_count = 0;
    recorder.batch.end = batch->begin;
    recorder.depth = 0;
    if (ready) yajl_parse(recorder.parser, (const unsigned char *)head.text + batch->begin, end - batch->begin);
    if (recorder.parser) yajl_free(recorder.parser);
    recorder.batch.count = recorder.whole_count;
    *batch = recorder.batch;
}

struct round {
    struct json_batch *batches;
    size_t cuts[MOST_JSON_BATCHES + 1], count;
    struct input *input;
    struct span head;
    bool (*take)(void *context, const struct json_batch *batch);
    void *context;
};

/* A writer begins all its records alike, so the text around the known end of one finds the ends of others. */
static void cut(struct round *round, size_t begin)
{
    struct span head = round->head;
    const char *seam = head.text + begin - 1, *colon = memchr(seam, ':', MIN(head.length - begin, MOST_SEAM_BYTES));
    round->cuts[0] = begin;
    for (size_t at = begin; colon && round->count < MOST_JSON_BATCHES && at < head.length;) {
        size_t from = MIN(at + JSON_BATCH_BYTES, head.length), searched = MIN(head.length - from, JSON_BATCH_BYTES);
        const char *found = memmem(head.text + from, searched, seam, (size_t)(colon - seam));
        at = round->cuts[++round->count] = found ? (size_t)(found + 1 - head.text) : from + searched;
        if (!found) return;
    }
}

/* One job reads the text of the next round. It is the first that another thread takes. */
enum { READING_JOB = 1 };

static size_t batch_of(size_t job)
{
    return job - (job > READING_JOB);
}

static void run_job(void *context, size_t job)
{
    struct round *round = context;
    if (job == READING_JOB) {
        input_read_ahead(round->input, (size_t)JSON_BATCH_BYTES * MOST_JSON_BATCHES);
        return;
    }
    size_t index = batch_of(job);
    round->batches[index].begin = round->cuts[index];
    parse_batch(&round->batches[index], round->head, round->cuts[index + 1]);
}

static bool deliver(void *context, size_t job)
{
    const struct round *round = context;
    size_t index = batch_of(job);
    return job == READING_JOB ||
           (round->take(round->context, &round->batches[index]) && round->batches[index].end == round->cuts[index + 1]);
}

size_t json_batches_parse(struct json_batches *batches, struct input *input, size_t begin,
                          bool (*take)(void *context, const struct json_batch *batch), void *context)
{
    struct round round = {batches->items, .input = input, .head = input_head(input), .take = take, .context = context};
    cut(&round, begin);
    if (round.count) parallel_in_order(round.count + 1, run_job, deliver, &round, NULL, (struct progress_hook){0});
    return round.cuts[round.count];
}

void json_batches_free(struct json_batches *batches)
{
    for (size_t i = 0; i < MOST_JSON_BATCHES; i++) {
        free(batches->items[i].tokens);
        free(batches->items[i].copies);
        free(batches->items[i].bytes);
    }
}
