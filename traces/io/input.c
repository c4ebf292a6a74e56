#include "traces/io/input.h"

#include "model/base/array.h"
#include "model/base/limits.h"
#include "model/base/units.h"
#include "traces/io/source.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BLOCK_BYTES = 1 << 18, LONGEST_CHARACTER = 4, ROOM_BEFORE_AHEAD = 1 << 16 };

static bool is_stdin(const struct input *input)
{
    return strcmp(input->path, "-") == 0;
}

void input_report_progress(const struct input *input, double share)
{
    const struct read_options *options = input->options;
    if (options && options->progress) options->progress(options->context, share);
}

/* Returns how many bytes it got, which is close to `room` unless the source has ended or failed. */
static size_t read_up_to(struct source *source, char *buffer, size_t room, struct error *error)
{
    size_t got = 0;
    for (size_t count = 1; count && room - got >= LONGEST_CHARACTER; got += count)
        count = source_read(source, buffer + got, room - got, error);
    return got;
}

/* Reads more behind the unread bytes, doubling the buffer if they fill half of it. */
static bool read_on(struct input *input, size_t kept)
{
    struct reading *reading = &input->reading;
    if (reading->next) memmove(reading->buffer, reading->buffer + reading->next, kept);
    reading->next = 0;
    reading->filled = kept;
    if (!ARRAY_RESERVE(reading->buffer, reading->capacity, MAX(2 * kept, BLOCK_BYTES))) return false;
    size_t room = reading->capacity - kept - 1,
           got = read_up_to(reading->source, reading->buffer + kept, room, input->error);
    reading->filled += got;
    reading->ended = room - got >= LONGEST_CHARACTER;
    return true;
}

/* Puts the unread bytes in front of those read ahead, and swaps the two buffers. */
static bool take_ahead(struct input *input, size_t kept)
{
    struct reading *reading = &input->reading;
    struct read_ahead *ahead = &input->ahead, spare = {reading->buffer, 0, reading->capacity};
    size_t at = MAX(kept, ROOM_BEFORE_AHEAD);
    if (!ARRAY_RESERVE(ahead->buffer, ahead->capacity, at + ahead->count + 1)) return false;
    if (at > ROOM_BEFORE_AHEAD) memmove(ahead->buffer + at, ahead->buffer + ROOM_BEFORE_AHEAD, ahead->count);
    memcpy(ahead->buffer + at - kept, reading->buffer + reading->next, kept);
    reading->buffer = ahead->buffer;
    reading->capacity = ahead->capacity;
    reading->next = at - kept;
    reading->filled = at + ahead->count;
    *ahead = spare;
    return true;
}

static bool fill(struct input *input)
{
    struct reading *reading = &input->reading;
    if (reading->ended || !reading->source || input_failed(input)) return false;
    size_t kept = reading->filled - reading->next;
    if (!(input->ahead.count ? take_ahead(input, kept) : read_on(input, kept))) return fail_memory(input->error);
    reading->buffer[reading->filled] = '\0';
    input_report_progress(input, source_share(reading->source));
    return reading->filled - reading->next > kept && !input_failed(input);
}

static bool open_path(struct input *input, const char *path)
{
    if (!path) return fail_memory(input->error);
    const int *given = input->options && !input->parent && !input->temporary_path ? input->options->descriptor : NULL;
    bool is_open = given || strcmp(path, "-") == 0;
    int descriptor =
        is_open ? fcntl(given ? *given : STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return fail(input->error, "cannot open it: %s", strerror(errno));

    struct stat status = {0};
    if (fstat(descriptor, &status) == 0 && S_ISDIR(status.st_mode)) {
        close(descriptor);
        input->is_folder = input->reading.ended = true;
        return true;
    }
    input->is_pipe = is_open || !S_ISREG(status.st_mode);
    input->reading.source = source_open(descriptor, input->error);
    if (input->reading.source) fill(input);
    return !input_failed(input);
}

bool input_open(struct input *input, const char *path, const struct read_options *options, struct error *error)
{
    *input = (struct input){.path = strdup(path), .options = options, .error = error};
    return open_path(input, input->path);
}

bool input_switch_to(struct input *input, const char *path)
{
    source_close(input->reading.source);
    free(input->reading.buffer);
    input->reading = (struct reading){0};
    input->ahead.count = 0;
    if (input->temporary_path) unlink(input->temporary_path);
    free(input->temporary_path);
    input->temporary_path = strdup(path);
    return open_path(input, input->temporary_path);
}

/* The caller frees the result, which is NULL when memory has run out. */
static char *sibling_path(const struct input *input, const char *name)
{
    const char *slash = strrchr(input->path, '/');
    int length = slash ? (int)(slash + 1 - input->path) : 0;
    bool whole = input->is_folder && input->path[length];
    char *path;
    if (whole) return asprintf(&path, "%s/%s", input->path, name) < 0 ? NULL : path;
    return asprintf(&path, "%.*s%s", length, input->path, name) < 0 ? NULL : path;
}

bool input_open_sibling(struct input *input, struct input *parent, const char *name)
{
    *input = (struct input){
        .path = sibling_path(parent, name), .options = parent->options, .error = parent->error, .parent = parent};
    input->error_placed = input_failed(parent);
    return !input_failed(parent) && open_path(input, input->path);
}

static bool is_visible_file(const struct input *input, const char *name)
{
    char *path = name[0] == '.' ? NULL : sibling_path(input, name);
    struct stat status;
    bool visible = path && stat(path, &status) == 0 && S_ISREG(status.st_mode);
    free(path);
    return visible;
}

bool input_list_siblings(const struct input *input, struct texts *names, struct error *error)
{
    if (input->is_pipe) return true;
    char *folder = sibling_path(input, ".");
    if (!folder) return fail_memory(error);
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, alphasort);
    bool ok = count >= 0 || !input->is_folder || fail(error, "cannot list it: %s", strerror(errno));
    free(folder);
    if (count < 0) return ok;

    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        text_id id;
        if (ok && is_visible_file(input, name)) ok = texts_add(names, name, strlen(name), &id) || fail_memory(error);
        free(entries[i]);
    }
    free(entries);
    return ok;
}

const char *input_name(const struct input *input)
{
    return input->path && !is_stdin(input) ? input->path : "stdin";
}

static void place_error(struct input *input)
{
    const char *name = input_name(input);
    if (input->line)
        error_locate(input->error, "%s:%u", name, input->line);
    else
        error_locate(input->error, "%s", name);
    for (; input; input = input->parent) input->error_placed = true;
}

bool input_close(struct input *input)
{
    bool failed = input_failed(input);
    if (failed && !input->error_placed) place_error(input);
    if (input->temporary_path) unlink(input->temporary_path);
    source_close(input->reading.source);
    free(input->temporary_path);
    free(input->reading.buffer);
    free(input->ahead.buffer);
    free(input->path);
    *input = (struct input){.error = input->error, .error_placed = true};
    return !failed;
}

struct span input_head(const struct input *input)
{
    return input->reading.buffer
               ? (struct span){input->reading.buffer + input->reading.next, input->reading.filled - input->reading.next}
               : span_of("");
}

bool input_extend_head(struct input *input)
{
    return input->reading.filled - input->reading.next < MAX_LINE_BYTES / 2 + 1 && fill(input);
}

/* A fault is reported by the read that meets it again. */
void input_read_ahead(struct input *input, size_t count)
{
    struct read_ahead *ahead = &input->ahead;
    if (input->reading.source && !input->reading.ended && !ahead->count &&
        ARRAY_RESERVE(ahead->buffer, ahead->capacity, ROOM_BEFORE_AHEAD + count + 1))
        ahead->count = read_up_to(input->reading.source, ahead->buffer + ROOM_BEFORE_AHEAD, count, &(struct error){0});
}

struct input input_view(const struct input *input, size_t offset, struct error *error)
{
    struct input view = {.error = error, .reading = input->reading};
    view.reading.source = NULL;
    view.reading.next += offset;
    view.reading.lines = 0;
    return view;
}

bool input_next_line(struct input *input, struct span *line, struct span *ending)
{
    struct span head;
    size_t length;
    bool whole;
    do {
        head = input_head(input);
        length = strcspn(head.text, "\r\n");
        /* A line is whole once a byte follows its first CR or LF, since an LF may follow a CR. */
        whole = length + 1 < head.length || input_ended(input);
    } while (!whole && (input_extend_head(input) || input_ended(input)));
    if (input_failed(input) || head.length == 0 || (!whole && !input->reading.source)) return false;

    input->line = ++input->reading.lines;
    const char *end = head.text + length;
    if (!whole) return fail(input->error, "the line is past the limit of %d MiB", MAX_LINE_BYTES >> 20);
    if (length < head.length && !*end) return fail(input->error, "%s", NOT_TEXT);

    size_t ending_length = (size_t)(*end != '\0') + (end[0] == '\r' && end[1] == '\n');
    *line = (struct span){head.text, length};
    if (ending) *ending = (struct span){end, ending_length};
    input->reading.next += length + ending_length;
    return true;
}

void input_unread_line(struct input *input, struct span line)
{
    input->reading.next = (size_t)(line.text - input->reading.buffer);
    input->reading.lines--;
}

static bool copy_to_spool(struct input *input, FILE *spool)
{
    bool written;
    do {
        struct span head = input_head(input);
        written = fwrite(head.text, 1, head.length, spool) == head.length;
        input_skip(input, head.length);
    } while (written && fill(input));
    return fclose(spool) == 0 && written;
}

const char *system_temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

const char *input_plain_path(struct input *input)
{
    if (input->temporary_path) return input->temporary_path;
    if (input->is_folder || (!input->is_pipe && source_is_plain_file(input->reading.source))) return input->path;

    const struct read_options *options = input->options;
    const char *folder = options && options->services
                             ? options->services->temporary_folder(options->context, input->error)
                             : system_temporary_folder();
    if (!folder) return NULL;
    char *path;
    if (asprintf(&path, "%s/sim-XXXXXX", folder) < 0) {
        fail_memory(input->error);
        return NULL;
    }
    int descriptor = mkostemp(path, O_CLOEXEC);
    FILE *spool = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (!spool || !copy_to_spool(input, spool))
        error_set(input->error, false, "cannot unpack it into %s: %s; set TMPDIR to another folder",
                  system_temporary_folder(), strerror(errno));
    if (descriptor >= 0 && !spool) close(descriptor);
    if (descriptor >= 0)
        input->temporary_path = path;
    else
        free(path);
    return input_failed(input) ? NULL : input->temporary_path;
}

void input_leave_out(struct input *input, const char *what, size_t count)
{
    if (count == 0) return;
    while (input->parent) input = input->parent;
    struct left_out *reason = input->left_out, *last = &input->left_out[MAX_LEFT_OUT_REASONS - 1];
    while (reason < last && reason->what && strcmp(reason->what, what) != 0) reason++;
    reason->what = reason == last ? "other rows" : what;
    reason->count += count;
}

const char *input_list_left_out(const struct input *input, char list[LEFT_OUT_LIST_SIZE])
{
    *list = '\0';
    for (size_t i = 0; i < MAX_LEFT_OUT_REASONS && input->left_out[i].what; i++) {
        const struct left_out *reason = &input->left_out[i];
        size_t used = strlen(list);
        snprintf(list + used, LEFT_OUT_LIST_SIZE - used, "%s%s (%s)", i ? ", " : "", reason->what,
                 format_count((int64_t)reason->count).text);
    }
    return list;
}
