/* A causal profile: what the run would gain if one kernel, copy, collective or host range were faster. Each figure is a
 * simulation of that change, so a long kernel that is hidden ranks below a short one that everything waits for. */
#ifndef MODEL_ANALYSIS_HOTSPOTS_HOTSPOTS_H
#define MODEL_ANALYSIS_HOTSPOTS_HOTSPOTS_H

#include "model/analysis/path/critical_path.h"
#include "model/base/parallel.h"

/* The speed-ups that a curve is simulated at. Two of them, twice as fast and free, are simulated for every row. */
enum { CURVE_POINTS = 6, CURVE_TWICE = 2, CURVE_FREE = CURVE_POINTS - 1 };
extern const double CURVE_FACTORS[CURVE_POINTS];

struct hotspot {
    const char *name, *source; /* as in struct place */
    enum place_kind kind;
    int64_t total_ns, critical_ns;
    int64_t gains_ns[CURVE_POINTS]; /* NO_TIME where not simulated */
    int64_t gain_range_ns[2];       /* of the gain at twice the speed; NO_TIME past the first rows */
    char *selector;                 /* the text that selects exactly this row */
};

struct hotspots {
    struct hotspot *rows;
    size_t count;
    size_t left_out; /* candidates with too little time on the critical path to be worth simulating */
    struct places places;
};

/* Lists the `most` likeliest candidates of those with so much time on the critical path, without simulating them. Free
 * the list whatever the result. */
bool hotspots_list(struct hotspots *hotspots, const struct prediction *prediction, const struct critical_path *path,
                   size_t most, int64_t least_critical_ns, struct error *error);

/* Lists as many as the trace's length allows, simulates them, and sorts them by gain. The first `curves` get every
 * point. */
bool hotspots_rank(struct hotspots *hotspots, const struct prediction *prediction, const struct critical_path *path,
                   size_t curves, struct progress_hook progress, struct error *error);

/* The edit that makes a row this much faster. It points into the row. */
struct edit hotspot_edit(const struct hotspot *hotspot, double factor);

const char *place_kind_name(enum place_kind kind);
void hotspots_free(struct hotspots *hotspots);

#endif
