/* Parses the next few megabytes of an array of records on all cores. The text is cut where records seem to end, and
 * each batch gets a YAJL parser of its own, which notes the tokens down. A cut is proved right when the batch before it
 * ends there with a whole record. */
#ifndef TRACES_JSON_JSON_BATCHES_H
#define TRACES_JSON_JSON_BATCHES_H

#include "traces/io/input.h"

enum { JSON_BATCH_BYTES = 1 << 17, MOST_JSON_BATCHES = 16 };

enum json_token_kind { TOKEN_KEY, TOKEN_VALUE, TOKEN_OPEN_OBJECT, TOKEN_OPEN_ARRAY, TOKEN_CLOSE };

struct json_token {
    uint32_t at;          /* in the input's head: where its text begins, or else where the token ends */
    unsigned length : 28; /* of its text; or the tokens of the object or array that it opens, itself included */
    unsigned kind : 3;
    bool is_copied : 1; /* its text differs from the file's, and `at` is its place in the batch's `copies` */
};

struct json_copy {
    uint32_t at;  /* in the batch's `bytes` */
    uint32_t end; /* of its token, in the head */
};

/* The whole records that follow one another from `begin`. */
struct json_batch {
    size_t begin, end; /* in the head; `end` is that of the last of them */
    struct json_token *tokens;
    size_t count, capacity;
    struct json_copy *copies;
    size_t copy_count, copy_capacity;
    char *bytes;
    size_t byte_count, byte_capacity;
};

/* Start from {0}. It keeps its memory from one use to the next. */
struct json_batches {
    struct json_batch items[MOST_JSON_BATCHES];
};

/* A record ends at `begin` in the input's head. `take` gets the batches that follow it, in order and on the calling
 * thread, until it returns false or something other than a whole and valid record comes. Returns the place in the head
 * up to which batches were cut. */
size_t json_batches_parse(struct json_batches *batches, struct input *input, size_t begin,
                          bool (*take)(void *context, const struct json_batch *batch), void *context);

void json_batches_free(struct json_batches *batches);

#endif
