/* The one place where bytes come in: a file, a pipe, stdin or a folder. Readers see UTF-8 without a byte order mark,
 * even if the file is gzipped, or is UTF-16 with such a mark. An input reports its failures to the error it was opened
 * with. */
#ifndef TRACES_IO_INPUT_H
#define TRACES_IO_INPUT_H

#include "traces/io/span.h"
#include "traces/read.h"

#define NOT_TEXT                                                                                                       \
    "it has a NUL byte, so it is damaged or is not UTF-8 text; if it is text in another encoding, save it as UTF-8"

enum { MAX_LEFT_OUT_REASONS = 16, LEFT_OUT_LIST_SIZE = 800 };

struct left_out {
    const char *what;
    size_t count;
};

struct reading {
    struct source *source;
    char *buffer; /* the bytes from `next` to `filled` are unread, and a NUL follows them */
    size_t next, filled, capacity;
    uint32_t lines;
    bool ended;
};

/* Bytes that follow those of a reading. They lie a little way into their buffer, so that it can take the other's place.
 */
struct read_ahead {
    char *buffer;
    size_t count, capacity;
};

struct input {
    char *path;
    const struct read_options *options;
    struct error *error;
    bool is_folder;
    uint32_t line;           /* what a message points to: the line last read, or 0 for the whole file */
    uint32_t searched_lines; /* how many lines csv_detect() searches for a header, or 0 for all of the head */

    /* The rest is the input layer's own. */
    struct input *parent;
    struct reading reading;
    struct read_ahead ahead;
    bool is_pipe, error_placed;
    char *temporary_path;
    struct left_out left_out[MAX_LEFT_OUT_REASONS];
};

/* `path` may be "-" for stdin. Call input_close() whether or not it succeeds. */
bool input_open(struct input *input, const char *path, const struct read_options *options, struct error *error);

/* Opens a file in the folder `parent`, or beside the file `parent`. It shares the parent's options, error and count of
 * rows left out. Call input_close() whether or not it succeeds. */
bool input_open_sibling(struct input *input, struct input *parent, const char *name);

/* Adds the names of those files to `names`, sorted, without hidden ones or folders. A pipe has none. */
bool input_list_siblings(const struct input *input, struct texts *names, struct error *error);

/* False if the error is set, by anyone; its message then begins with the path and line. */
bool input_close(struct input *input);

/* For messages: the path, or "stdin". */
const char *input_name(const struct input *input);

static inline bool input_failed(const struct input *input)
{
    return input->error->message[0] != '\0';
}

/* The unread bytes at hand, followed by a NUL: after opening, the first 256 KiB or the whole of a shorter file. */
struct span input_head(const struct input *input);

/* Lengthens the head. False when there is no more, or the head is at its limit. */
bool input_extend_head(struct input *input);

/* Reads up to so many bytes, which the head gets when it is next lengthened. Another thread may do this while the head
 * is being looked at. */
void input_read_ahead(struct input *input, size_t count);

/* Takes `count` bytes off the front of the head. */
static inline void input_skip(struct input *input, size_t count)
{
    input->reading.next += count;
}

/* Whether the head reaches the end of the input. */
static inline bool input_ended(const struct input *input)
{
    return input->reading.ended;
}

/* The next line without its LF, CRLF or CR, which holds until the next read. `ending` may be NULL; it gets those bytes,
 * which the last line may lack. False at the end, and once the error is set. */
bool input_next_line(struct input *input, struct span *line, struct span *ending);

/* Puts back the line that was just read. */
void input_unread_line(struct input *input, struct span line);

/* An input that reads only the whole lines of another's head, from `offset` on, and counts them from 1. Several threads
 * may each read a view of one input. It needs no closing. */
struct input input_view(const struct input *input, size_t offset, struct error *error);

/* For a library that opens files itself: the path of a plain file with the input's bytes. That is a temporary copy,
 * removed on closing, if the input is gzipped or a pipe. Call it before any read. NULL on failure. */
const char *input_plain_path(struct input *input);

/* Reads on from a temporary file that was made from the input, and removes it on closing. `path` keeps its name. */
bool input_switch_to(struct input *input, const char *path);

/* $TMPDIR, or /tmp. */
const char *system_temporary_folder(void);

/* For a reader that does not go through the reads above: `share` is 0 to 1. */
void input_report_progress(const struct input *input, double share);

/* Counts rows for the file's one note: "run.csv: left out Unified Memory rows (12)". `what` is a literal in the
 * plural; a count of 0 is ignored. */
void input_leave_out(struct input *input, const char *what, size_t count);

/* Writes and returns what that note lists, which is empty if nothing was left out. trace_read() adds the note. */
const char *input_list_left_out(const struct input *input, char list[LEFT_OUT_LIST_SIZE]);

#endif
