/* Streams JSON through YAJL, in constant memory and within model/base/limits.h. Long arrays of records are parsed
 * on all cores, but the handlers are always called in order, on the calling thread. */
#ifndef TRACES_JSON_JSON_IN_H
#define TRACES_JSON_JSON_IN_H

#include "traces/io/input.h"

/* Spans hold only during the call. A handler that returns false has set the input's error. */
struct json_handlers {
    bool (*open)(void *context, bool is_object);
    bool (*close)(void *context);
    /* False if the reader has no use for the member's value, which it then may or may not get. */
    bool (*key)(void *context, struct span key);
    /* A string's content, or a number or a truth value as written; empty for null. */
    bool (*value)(void *context, struct span text);
    /* With these keys, which are as for json_mend(), strings that were not escaped are mended. The handlers then get
     * the record that holds one a second time, from its `open`: a record is an object in an array at depth 1 or 2. Any
     * other member of the outermost object comes again from its value. */
    const char *const *landmarks;
};

struct json_in {
    int depth; /* of open objects and arrays; in `open` and `close` it counts the one at hand */
    size_t mended_count;
    uint32_t first_mended_line;

    /* The rest is the layer's own. */
    struct input *input;
    const struct json_handlers *handlers;
    void *context;
    struct yajl_handle_t *parser;
    size_t fed;            /* the bytes of the input's head that YAJL had before the present piece */
    size_t counted;        /* the bytes of the head whose line ends are in `line` */
    uint64_t line, column; /* at that point, from 0 */
    int record_depth;      /* that of the records in the array at hand, or 0 outside one */
    enum { RESTART_NONE, RESTART_AT_RECORD, RESTART_AT_MEMBER } restart;
    size_t restart_at;   /* in the head, which keeps all from here on */
    bool has_records;    /* one has ended in that array */
    size_t record_end;   /* in the head: where the latest did, or 0 */
    size_t batches_from; /* no batches are tried before this place */
    bool is_at_fed;      /* the token at hand comes from a mended text or from a batch, and `fed` is its place */
    bool muted;
    size_t bytes_since_token;
};

/* Reads the whole input, which must be one JSON value. On failure `input->line` is the place. */
bool json_read(struct json_in *json, struct input *input, const struct json_handlers *handlers, void *context);

/* For a handler: the line of the token at hand. */
uint32_t json_line(struct json_in *json);

#endif
