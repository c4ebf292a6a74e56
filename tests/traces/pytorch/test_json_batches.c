/* A long JSON file is read on several threads just as it is on one. */
#include "model/base/array.h"
#include "model/base/limits.h"
#include "model/base/parallel.h"
#include "tests/support/reading.h"
#include "traces/read.h"

#include <zlib.h>

/* Enough for more than one round of batches. */
enum { EVENTS = 24000, ODD_PERIOD = 7001 };

static const struct oddity {
    const char *name, *tail; /* of one event in ODD_PERIOD */
    bool is_valid;
} ODDITIES[] = {
    {"plain", "", true},
    {"escaped \\\"text\\\" \\u00e9", ", \"on\": true, \"none\": null", true},
    {"unescaped \"text\"", "", true},
    {"a\nb", "", true},
    {"plain", ", \"inner\": [{\"a\": 1},\n{\"ph\": \"X\"},\n{\"ph\": \"X\"}]", true},
    {"plain", "}, 5, [], {\"b\": 1", true},
    {"plain", ", \"unused\": {\"dur\": \"\\u00e9\", \"args\": [[], {\"ts\": null}]}, \"dur\": 9", true},
    {"plain", ", \"dur\": \"long\"", false},
    {"plain", ", ]", false},
};

/* With `decoys`, every event holds the text that stands between two events, so that many cuts are wrong. */
static const char *write_events(struct oddity odd, bool decoys, bool zipped)
{
    const char *path = scratch_path("long.json");
    gzFile out = gzopen(path, zipped ? "w1" : "wT");
    gzputs(out, "{\"traceEvents\": [\n");
    for (int i = 1; i <= EVENTS; i++) {
        gzprintf(
            out,
            "{\"ph\": \"X\", \"cat\": \"kernel\", \"name\": \"%s %d\", \"pid\": 0, \"tid\": 7,\n \"ts\": %d, \"dur\": "
            "%d, \"args\": {\"stream\": %d%s}",
            i % ODD_PERIOD ? "kernel" : odd.name, i % 97, 10 * i, 1 + i % 7, i % 5,
            decoys ? ", \"list\": [{},\n{\"ph\": 1}]" : "");
        gzputs(out, i % ODD_PERIOD ? "" : odd.tail);
        gzputs(out, i < EVENTS ? "},\n" : "}\n");
    }
    gzputs(out, "], \"with_stack\": 1}\n");
    ck_assert_int_eq(gzclose(out), Z_OK);
    return path;
}

static bool read_on(size_t threads, const char *path, struct trace *trace, struct error *error)
{
    struct thread_limit limit;
    thread_limit_begin(&limit, threads);
    bool ok = trace_read(path, &(struct read_options){.ranges = true}, trace, error);
    thread_limit_end(&limit);
    return ok;
}

static void compare_readings(const char *path, bool is_valid)
{
    struct trace alone, shared;
    struct error errors[2] = {{0}};
    ck_assert_msg(read_on(1, path, &alone, &errors[0]) == is_valid, "%s", errors[0].message);
    ck_assert(read_on(3, path, &shared, &errors[1]) == is_valid);
    ck_assert_str_eq(errors[1].message, errors[0].message);
    ck_assert_uint_eq(shared.count, is_valid ? EVENTS : 0);
    ck_assert_int_eq(shared.file.with_stack, is_valid);
    for (size_t i = 0; i < shared.count; i++) {
        const struct call *ours = &shared.calls[i], *theirs = &alone.calls[i];
        if (ours->start_ns != theirs->start_ns || ours->duration_ns != theirs->duration_ns ||
            ours->line != theirs->line || ours->stream != theirs->stream ||
            strcmp(trace_text(&shared, ours->name), trace_text(&alone, theirs->name)) != 0)
            ck_abort_msg("call %zu differs", i);
    }
    ck_assert_uint_eq(notes_count(&shared.notes), notes_count(&alone.notes));
    for (size_t i = 0; i < notes_count(&shared.notes); i++)
        ck_assert_str_eq(notes_get(&shared.notes, i), notes_get(&alone.notes, i));
    trace_free(&alone);
    trace_free(&shared);
}

START_TEST(several_threads_read_what_one_does)
{
    struct oddity odd = ODDITIES[_i / 2];
    compare_readings(write_events(odd, _i % 2, _i % 4 < 2), odd.is_valid);
}
END_TEST

/* Such a record is left over from a round, and has to go in front of the text that was read ahead. */
START_TEST(records_longer_than_a_batch_are_read_alike)
{
    const char *tail = text_of(", \"padding\": \"%*s\"", 900000, "");
    compare_readings(write_events((struct oddity){"plain", tail, true}, false, _i), true);
}
END_TEST

/* The file's object, its array and the event are three levels. */
START_TEST(the_limit_on_nesting_holds_in_a_member_that_is_passed_over)
{
    char opened[MAX_JSON_DEPTH] = {0}, closed[MAX_JSON_DEPTH] = {0};
    memset(opened, '[', MAX_JSON_DEPTH - 3 + (size_t)_i);
    memset(closed, ']', MAX_JSON_DEPTH - 3 + (size_t)_i);
    const char *tail = text_of(", \"unused\": %s%s", opened, closed);
    compare_readings(write_events((struct oddity){"plain", tail, !_i}, false, false), !_i);
}
END_TEST

START_TEST(utf16_is_read_alike)
{
    const char *path = scratch_path("wide.json"), *narrow = write_events(ODDITIES[1], false, false);
    ck_assert_int_eq(RUN_SHELL(text_of("iconv -f UTF-8 -t UTF-16 %s > %s", narrow, path)).status, 0);
    compare_readings(path, true);
}
END_TEST

START_TEST(a_compressed_file_that_is_cut_short_or_damaged_is_refused_alike)
{
    const char *path = write_events(ODDITIES[0], false, true);
    const char *harm = _i ? "truncate -s -8 %1$s && printf 'checksum' >> %1$s" : "truncate -s -2000 %1$s";
    ck_assert_int_eq(RUN_SHELL(text_of(harm, path)).status, 0);
    compare_readings(path, false);
    assert_contains(refusal_of(path), _i ? "the gzip data is damaged" : "the gzip data is cut short");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, several_threads_read_what_one_does, 0, 2 * COUNT_OF(ODDITIES));
    tcase_add_loop_test(tests, records_longer_than_a_batch_are_read_alike, 0, 2);
    tcase_add_loop_test(tests, the_limit_on_nesting_holds_in_a_member_that_is_passed_over, 0, 2);
    tcase_add_test(tests, utf16_is_read_alike);
    tcase_add_loop_test(tests, a_compressed_file_that_is_cut_short_or_damaged_is_refused_alike, 0, 2);
}
