#include "traces/pytorch/merged_ranks.h"

#include "model/base/array.h"
#include "model/base/limits.h"

#include <stdlib.h>

bool merged_ranks_label(struct merged_ranks *ranks, struct span process, text_id *label, struct error *error)
{
    const char *end = process.length && process.text[0] == '[' ? span_find(process, "] ") : NULL;
    *label = 0;
    if (!end) return true;
    if (!texts_add(&ranks->labels, process.text, (size_t)(end - process.text), label)) return fail_memory(error);
    return *label <= MAX_GPUS || fail(error, "it merges more than %d ranks", MAX_GPUS);
}

bool merged_ranks_add_thread(struct merged_ranks *ranks, uint32_t thread, text_id label, struct error *error)
{
    if (!label) return true;
    if (!ARRAY_RESERVE(ranks->label_of_thread, ranks->capacity, (size_t)thread + 1)) return fail_memory(error);
    while (ranks->threads <= thread) ranks->label_of_thread[ranks->threads++] = 0;
    ranks->label_of_thread[thread] = label;
    return true;
}

enum { MOST_INDEX = INT16_MAX };

/* The 3 of "TP03", or 0. */
static int64_t index_in(const char *label, const char *axis)
{
    const char *at = strstr(label, axis);
    long index = at && is_digit(at[strlen(axis)]) ? strtol(at + strlen(axis), NULL, 10) : 0;
    return MIN(index, MOST_INDEX);
}

/* SGLang counts ranks by replica, then by stage and then by tensor-parallel rank. Where the last tells them all apart
 * it is their number, so that ranks which are missing leave a gap. */
static bool number_labels(const struct texts *labels, int16_t *numbers)
{
    struct keyed order[MAX_GPUS];
    bool by_tensor_rank = true;
    for (uint32_t i = 0; i < labels->count; i++)
        order[i] = (struct keyed){index_in(texts_get(labels, i + 1), "TP"), i + 1};
    if (!sort_keyed(order, labels->count)) return false;
    for (size_t i = 1; i < labels->count; i++) by_tensor_rank &= order[i].key != order[i - 1].key;
    for (size_t i = 0; !by_tensor_rank && i < labels->count; i++) {
        const char *label = texts_get(labels, order[i].index);
        order[i].key = index_in(label, "DP") * (MOST_INDEX + 1) + index_in(label, "PP");
    }
    if (!sort_keyed(order, labels->count)) return false;
    for (size_t i = 0; i < labels->count; i++)
        numbers[order[i].index] = (int16_t)(by_tensor_rank ? order[i].key : (int64_t)i);
    return true;
}

bool merged_ranks_finish(const struct merged_ranks *ranks, struct trace *trace, struct error *error)
{
    if (!ranks->labels.count) return true;
    int16_t numbers[MAX_GPUS + 1] = {0};
    if (!number_labels(&ranks->labels, numbers)) return fail_memory(error);
    for (struct stream *stream = trace->streams; stream < trace->streams + trace->stream_count; stream++) {
        if (!stream->process) return fail(error, "only some of its processes have a rank's label, such as [TP00]");
        stream->gpu = numbers[stream->process];
    }
    for (struct call *call = trace->calls; call < trace->calls + trace->count; call++) {
        text_id label = call->thread < ranks->threads ? ranks->label_of_thread[call->thread] : 0;
        if (call->stream != NO_INDEX) label = trace->streams[call->stream].process;
        call->gpu = (int16_t)(label ? numbers[label] : NO_GPU);
    }
    trace->file.merges_ranks = true;
    return true;
}

void merged_ranks_free(struct merged_ranks *ranks)
{
    texts_free(&ranks->labels);
    free(ranks->label_of_thread);
}
