#include "traces/io/source.h"

#include "model/base/array.h"

#include <errno.h>
#include <iconv.h>
#include <limits.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { RAW_BYTES = 1 << 15 };

struct source {
    gzFile file; /* zlib passes a file that is not gzipped straight through */
    off_t size;  /* 0 for a pipe */
    bool is_utf16;
    iconv_t decoder;
    char raw[RAW_BYTES]; /* read, but not yet decoded */
    size_t raw_next, raw_filled;
};

static size_t read_unzipped(struct source *source, char *buffer, size_t size, struct error *error)
{
    int count = gzread(source->file, buffer, (unsigned)MIN(size, INT_MAX));
    if (count > 0) return (size_t)count;

    int status;
    gzerror(source->file, &status);
    if (status == Z_ERRNO) error_set(error, false, "cannot read it: %s", strerror(errno));
    if (status == Z_BUF_ERROR) error_set(error, false, "the gzip data is cut short; copy or download the file again");
    if (status != Z_OK) error_set(error, false, "the gzip data is damaged; copy or download the file again");
    return 0;
}

static bool refill_raw(struct source *source, struct error *error)
{
    size_t left = source->raw_filled - source->raw_next;
    memmove(source->raw, source->raw + source->raw_next, left);
    size_t count = read_unzipped(source, source->raw + left, sizeof source->raw - left, error);
    source->raw_next = 0;
    source->raw_filled = left + count;
    return count > 0;
}

/* Only a byte order mark tells the encoding. iconv reads UTF-16's, and UTF-8's is skipped. */
static bool start_decoding(struct source *source, struct error *error)
{
    if (!refill_raw(source, error)) return !error->message[0];
    if (memcmp(source->raw, "\xEF\xBB\xBF", 3) == 0) source->raw_next = 3;
    if (memcmp(source->raw, "\xFF\xFE", 2) != 0 && memcmp(source->raw, "\xFE\xFF", 2) != 0) return true;
    source->decoder = iconv_open("UTF-8", "UTF-16");
    source->is_utf16 = (intptr_t)source->decoder != -1;
    return source->is_utf16 || fail(error, "this system cannot convert UTF-16; save the file as UTF-8");
}

struct source *source_open(int descriptor, struct error *error)
{
    struct source *source = calloc(1, sizeof *source);
    if (source) source->file = gzdopen(descriptor, "rb");
    if (!source || !source->file) {
        close(descriptor);
        free(source);
        fail_memory(error);
        return NULL;
    }
    gzbuffer(source->file, RAW_BYTES);
    struct stat status;
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode)) source->size = status.st_size;
    if (start_decoding(source, error)) return source;
    source_close(source);
    return NULL;
}

static size_t read_decoded(struct source *source, char *buffer, size_t size, struct error *error)
{
    size_t raw_left, room = size;
    bool invalid;
    do {
        char *raw = source->raw + source->raw_next;
        raw_left = source->raw_filled - source->raw_next;
        invalid = iconv(source->decoder, &raw, &raw_left, &buffer, &room) == (size_t)-1 && errno == EILSEQ;
        source->raw_next = source->raw_filled - raw_left;
        if (room < size) return size - room;
    } while (!invalid && refill_raw(source, error));
    if (raw_left) error_set(error, false, "the UTF-16 text is %s", invalid ? "damaged" : "cut short");
    return 0;
}

size_t source_read(struct source *source, char *buffer, size_t size, struct error *error)
{
    if (source->is_utf16) return read_decoded(source, buffer, size, error);
    size_t count = MIN(size, source->raw_filled - source->raw_next);
    if (count == 0) return read_unzipped(source, buffer, size, error);
    memcpy(buffer, source->raw + source->raw_next, count);
    source->raw_next += count;
    return count;
}

double source_share(const struct source *source)
{
    return source->size ? (double)gzoffset(source->file) / (double)source->size : -1;
}

bool source_is_plain_file(const struct source *source)
{
    return source->size && gzdirect(source->file);
}

void source_close(struct source *source)
{
    if (!source) return;
    if (source->is_utf16) iconv_close(source->decoder);
    gzclose(source->file);
    free(source);
}
