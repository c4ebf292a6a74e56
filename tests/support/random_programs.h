/* Seeded random programs on random devices, for the suites that test properties. */
#ifndef TESTS_SUPPORT_RANDOM_PROGRAMS_H
#define TESTS_SUPPORT_RANDOM_PROGRAMS_H

#include "model/analysis/predict/prediction.h"
#include "tests/support/support.h"

enum { SEEDS_PER_TEST = 30 };

struct experiment {
    uint64_t random;
    bool two_threads; /* take turns by stream */
    struct error error;
    struct trace trace;
    struct job job;
    struct device device;
    struct what_if what_if;
    struct prediction prediction;
    struct sm_usage sm_usage;
};

uint32_t between(struct experiment *experiment, uint32_t low, uint32_t high);
bool one_in(struct experiment *experiment, uint32_t chances);

/* An experiment's steps: choose its device, add calls to its trace, predict, and free it. */
void begin(struct experiment *experiment, int seed);
struct call choose_call(struct experiment *experiment, uint32_t streams);
/* Now and then the call also waits for an earlier one. */
void add_random_call(struct experiment *experiment, struct call call);
void predict_program(struct experiment *experiment);
void finish(struct experiment *experiment);

/* All the steps but the last, with a random program and sometimes a what-if. */
void run_random(struct experiment *experiment, int seed);
void for_seeds(int batch, void (*check)(struct experiment *, int seed));

/* Enough for 150 seeds, or for as many as SIM_TEST_SEEDS asks. */
int seed_batches(void);

#endif
