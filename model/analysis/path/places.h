/* Which kernels, copies and host ranges the critical path's time goes to. */
#ifndef MODEL_ANALYSIS_PATH_PLACES_H
#define MODEL_ANALYSIS_PATH_PLACES_H

#include "model/analysis/path/causes.h"

#define OUTSIDE_ANY_RANGE "host code outside any range"
#define BEFORE_FIRST_CALL "time before the rank's first call, perhaps only a later profiler start"

enum place_kind { PLACE_KERNEL, PLACE_COPY, PLACE_COMMUNICATION, PLACE_HOST, PLACE_OTHER /* no edit can select it */ };

/* All the calls of one short name, the ranges of one family, or one blocking call. */
struct place {
    const char *name;
    const char *source; /* the frame of the user's stack that has its longest single share, or NULL */
    enum place_kind kind;
    uint8_t call_kind; /* of a copy */
    int64_t ns[PATH_PARTS], source_ns;
};

/* Where one program's names have their places, from 1. */
struct place_index {
    uint32_t *of_call_name, *of_range_name; /* by text id */
    double *host_time_left;                 /* by range; NULL without --faster-host */
};

/* Start from {0}. The texts of sources belong to the job. */
struct places {
    struct place *items;
    size_t count, capacity;
    struct texts keys;
    uint32_t of_unnamed_kind[CALL_STREAM_WAIT + 1];
    struct place_index *indexes; /* by program */
    size_t index_count;
    const struct program *program; /* the one at hand */
    const struct place_index *index;
    uint32_t latest; /* the place that time was last added to, from 1 */
    bool only_link;  /* all causes but CAUSE_LINK_SATURATED are left out */
    bool out_of_memory;
};

void places_add_call(struct places *places, const struct prediction *prediction, uint32_t index, enum cause cause,
                     int64_t ns);

/* For the call that blocked the host, named after the operator that made it, as in "aten::item
 * (cudaStreamSynchronize)". */
void places_add_block(struct places *places, const struct prediction *prediction, uint32_t index, enum cause cause,
                      int64_t ns);

/* Shares the time out among the ranges that the host was in before this task. `before` is the lane's previous task, or
 * NO_INDEX. */
void places_add_host(struct places *places, const struct prediction *prediction, uint32_t task, uint32_t before,
                     enum cause cause, int64_t ns);

/* Fills `largest` with a cause's places, largest first, and returns how many. */
size_t places_of_cause(const struct places *places, enum cause cause, const struct place **largest, size_t most);

void places_free(struct places *places);

#endif
