/* The bytes of a file or pipe, unzipped and as UTF-8. The lower half of traces/io/input.h. */
#ifndef TRACES_IO_SOURCE_H
#define TRACES_IO_SOURCE_H

#include "model/base/error.h"

#include <stddef.h>

struct source;

/* Takes over the descriptor, even when it fails and returns NULL. */
struct source *source_open(int descriptor, struct error *error);

/* Gives at least one byte, or none at the end and on failure, which a further read meets again. `size` is at least 4,
 * the longest character. */
size_t source_read(struct source *source, char *buffer, size_t size, struct error *error);

/* The share read so far; negative for a pipe. */
double source_share(const struct source *source);

/* Whether it is an ordinary file that is not gzipped. */
bool source_is_plain_file(const struct source *source);

void source_close(struct source *source);

#endif
