#include "model/analysis/advice/advice.h"

#include "model/analysis/advice/candidates.h"
#include "model/analysis/predict/uncertainty.h"
#include "model/whatif/edit_options.h"

#include <stdlib.h>

enum { MOST_STRUCTURAL = 3 };
/* A change must save this share of the time, and a more involved one of its family the second share more. */
static const double WORTH_IT = 0.01, WORTH_MORE_INVOLVED = 0.02;
/* A larger batch delays every request, so it must save this share. A loader that costs as much is put first, since one
 * argument mends it, the results stay the same, and it limits what any other change can gain. */
static const double LARGE_GAIN = 0.1;

struct adviser {
    const struct prediction *prediction;
    bool with_ranges;
    struct candidates candidates;
    struct runtime runtimes[MAX_CANDIDATES];
    /* For the plan's second step: the change that comes first, and the others with their runtimes after it. */
    const struct candidate *first, *seconds[MAX_CANDIDATES];
    struct runtime second_runtimes[MAX_CANDIDATES];
    int64_t seconds_ns[MAX_CANDIDATES];
    size_t second_count;
};

/* A candidate as a question, which points into the rest. */
struct trial {
    struct question question;
    struct device device;
    struct what_if what_if;
};

static bool apply_candidate(const struct candidate *candidate, struct what_if *what_if, struct error *error)
{
    if (!candidate) return true;
    if (candidate->under_mps) what_if->settings.has_sharing = true, what_if->settings.sharing = SHARE_TOGETHER;
    for (size_t i = 0; i < candidate->edit_count; i++)
        if (!what_if_add(what_if, candidate->edits[i], error)) return false;
    return true;
}

static int queues_of(const struct candidate *first, const struct candidate *candidate)
{
    return MAX(first ? first->queues : 0, candidate->queues);
}

static double work_factor_of(const struct candidate *first, const struct candidate *candidate)
{
    return fmax(first ? first->work_factor : 1, 1) * fmax(candidate->work_factor, 1);
}

/* `first` is a change to make before the candidate's, or NULL. */
static bool begin_trial(struct trial *trial, const struct question *present, const struct candidate *first,
                        const struct candidate *candidate, struct error *error)
{
    *trial = (struct trial){{present->job, &trial->device, &trial->what_if}, *present->device, *present->what_if};
    if (queues_of(first, candidate))
        device_set_number(&trial->device, "queues", queues_of(first, candidate), SOURCE_USER);
    return apply_candidate(first, &trial->what_if, error) && apply_candidate(candidate, &trial->what_if, error);
}

static bool changes_startup(const struct candidate *candidate)
{
    return candidate->edit_count && candidate->edits->operation == &EAGER_LOADING;
}

/* Where start-up dominates, changes are judged by the steady part. */
static bool judged_steady(const struct adviser *adviser, const struct candidate *candidate)
{
    return adviser->prediction->totals.steady.predicted_ns && !changes_startup(candidate);
}

/* For the question's own amount of work. A change that cannot run is simply no gain. */
static int64_t runtime_with(const struct adviser *adviser, const struct candidate *first,
                            const struct candidate *candidate, struct runtime *runtime)
{
    struct trial trial;
    struct error error = {0};
    bool ok = begin_trial(&trial, &adviser->prediction->question, first, candidate, &error) &&
              predict_runtime(&trial.question, judged_steady(adviser, candidate) ? STEADY_VARIANT : LIKELY_VARIANT,
                              runtime, &error);
    return ok ? llround((double)runtime->ns / work_factor_of(first, candidate)) : INT64_MAX;
}

static void simulate_candidate(void *context, size_t index)
{
    struct adviser *adviser = context;
    struct candidate *candidate = &adviser->candidates.items[index];
    candidate->predicted_ns = runtime_with(adviser, NULL, candidate, &adviser->runtimes[index]);
}

static void simulate_second(void *context, size_t index)
{
    struct adviser *adviser = context;
    adviser->seconds_ns[index] =
        runtime_with(adviser, adviser->first, adviser->seconds[index], &adviser->second_runtimes[index]);
}

static void simulate_each(struct adviser *adviser, size_t count, void (*simulate_one)(void *context, size_t index),
                          struct progress_hook progress)
{
    /* Starting threads takes longer than simulating a short trace does. */
    const size_t least_calls_for_threads = 200;
    if (adviser->prediction->workload->count >= least_calls_for_threads)
        parallel_for(count, simulate_one, adviser, progress);
    else
        for (size_t i = 0; i < count; i++) simulate_one(adviser, i);
}

static bool beats(int64_t ns, int64_t other_ns, double margin)
{
    return (double)ns < (1 - margin) * (double)other_ns;
}

static bool is_restream(enum candidate_family family)
{
    return family == FAMILY_ROUNDS || family == FAMILY_CHUNKS;
}

/* A change that includes a simpler one, as rewriting for streams includes dropping the waits, must do better than that.
 */
static bool includes(enum candidate_family family, enum candidate_family simpler)
{
    if (family == FAMILY_PINNED_NO_SYNC) return simpler == FAMILY_PINNED || simpler == FAMILY_NO_SYNC;
    return is_restream(family) && simpler >= FAMILY_PINNED && simpler <= FAMILY_PINNED_NO_SYNC;
}

static bool is_best_of_family(const struct adviser *adviser, const struct candidate *candidate)
{
    const struct candidates *all = &adviser->candidates;
    const struct candidate *best = NULL;
    for (const struct candidate *other = all->items; other < all->items + all->count; other++) {
        if (includes(candidate->family, other->family) &&
            !beats(candidate->predicted_ns, other->predicted_ns, WORTH_IT))
            return false;
        bool are_alike =
            other->family >= FAMILY_CALL || (other->family >= FAMILY_PRIORITY && other->family <= FAMILY_LAUNCH);
        if (other->family == candidate->family &&
            (!best || beats(other->predicted_ns, best->predicted_ns, are_alike ? 0 : WORTH_MORE_INVOLVED)))
            best = other;
    }
    return candidate->family == FAMILY_ALONE || candidate == best;
}

static int64_t present_ns(const struct adviser *adviser, const struct candidate *candidate)
{
    const struct totals *now = &adviser->prediction->totals;
    return judged_steady(adviser, candidate) ? now->steady.predicted_ns : now->predicted_ns;
}

/* A rewrite can make up for the replay's own error, which is no gain on the hardware. */
static double least_gain(const struct adviser *adviser, const struct candidate *candidate)
{
    double replay_error = adviser->prediction->totals.replay_error_percent / 100;
    return (candidate->family == FAMILY_BATCH ? LARGE_GAIN : WORTH_IT) +
           (candidate->family < FAMILY_CALL && replay_error > 0 ? replay_error : 0);
}

static bool is_worth_advising(const struct adviser *adviser, const struct candidate *candidate)
{
    return is_best_of_family(adviser, candidate) &&
           beats(candidate->predicted_ns, present_ns(adviser, candidate), least_gain(adviser, candidate));
}

/* NULL when memory has run out. */
static char *options_of(const struct candidate *first, const struct candidate *candidate, struct what_if what_if)
{
    struct error error = {0};
    bool ok = apply_candidate(first, &what_if, &error) && apply_candidate(candidate, &what_if, &error);
    char *edits = ok ? what_if_options(&what_if) : NULL, *options = NULL;
    int queues = queues_of(first, candidate);
    if (!edits || !queues) return edits;
    if (asprintf(&options, "%s%s--set queues=%d", edits, *edits ? " " : "", queues) < 0) options = NULL;
    free(edits);
    return options;
}

struct choice {
    const struct candidate *first, *candidate;
    int64_t ns;
    const struct runtime *runtime;
    struct advice *advice;
};

struct chosen {
    struct adviser *adviser;
    struct choice items[MAX_ADVICE];
    size_t count;
    struct advice *next; /* the plan's second step */
};

static bool describe_advice(const struct adviser *adviser, const struct choice *choice, struct error *error)
{
    const struct candidate *candidate = choice->candidate;
    const struct prediction *present = adviser->prediction;
    struct advice *advice = choice->advice;
    double work_factor = work_factor_of(choice->first, candidate);
    int64_t ns = llround((double)choice->ns * work_factor);
    *advice = (struct advice){strdup(candidate->action),
                              options_of(choice->first, candidate, (struct what_if){.count = 0}),
                              options_of(choice->first, candidate, *present->question.what_if),
                              candidate->condition,
                              {ns, present->totals.before_ns, ns, ns},
                              .work_factor = work_factor,
                              .of_startup = changes_startup(candidate)};
    if (!advice->action || !advice->change || !advice->options) return fail_memory(error);
    if (!adviser->with_ranges && !present->totals.steady.predicted_ns && work_factor == 1) return true;

    struct trial trial;
    struct prediction changed = {.workload = NULL};
    const struct totals *totals = &changed.totals;
    bool ok = begin_trial(&trial, &present->question, choice->first, candidate, error) &&
              (judged_steady(adviser, candidate) || question_is_replay(&trial.question)
                   ? predict(&trial.question, &changed, NULL, NULL, error)
                   : predict_from_runtime(&trial.question, choice->runtime, &changed, error)) &&
              (!adviser->with_ranges || estimate_range(&changed, NULL, error));
    advice->whole = (struct runtimes){totals->predicted_ns, totals->before_ns, totals->low_ns, totals->high_ns};
    advice->steady = totals->steady;
    prediction_free(&changed);
    return ok;
}

/* By runtime, within these: a costly loader, the changes that people can make, those to the start-up where the rest is
 * judged without it, and the places to speed up. */
static int64_t rank_of(const struct adviser *adviser, const struct candidate *candidate)
{
    bool starves = candidate->family == FAMILY_LOADER &&
                   beats(candidate->predicted_ns, present_ns(adviser, candidate), LARGE_GAIN);
    bool comes_after = changes_startup(candidate) && adviser->prediction->totals.steady.predicted_ns;
    int64_t tier = candidate->family >= FAMILY_CALL ? 3 : comes_after ? 2 : !starves;
    return tier * adviser->prediction->totals.predicted_ns + candidate->predicted_ns;
}

static bool choose_advice(struct chosen *chosen, struct advice_list *advice)
{
    const struct adviser *adviser = chosen->adviser;
    const struct candidate *all = adviser->candidates.items;
    struct keyed ranked[MAX_CANDIDATES];
    size_t count = 0;
    for (uint32_t i = 0; i < adviser->candidates.count; i++)
        if (is_worth_advising(adviser, &all[i])) ranked[count++] = (struct keyed){rank_of(adviser, &all[i]), i};
    if (!sort_keyed(ranked, count)) return false;
    for (size_t i = 0; i < count; i++) {
        const struct candidate *candidate = &all[ranked[i].index];
        if (candidate->family < FAMILY_CALL && i >= MOST_STRUCTURAL) continue;
        advice->items[advice->count] = (struct advice){.action = NULL};
        chosen->items[chosen->count++] =
            (struct choice){NULL, candidate, candidate->predicted_ns, &adviser->runtimes[ranked[i].index],
                            &advice->items[advice->count++]};
    }
    return true;
}

/* A change that gains nothing alone may gain after another, as graphs do once the kernels are short. A long trace is
 * spared those simulations. */
static bool may_follow(const struct adviser *adviser, const struct candidate *first, const struct candidate *candidate)
{
    if (candidate == first || candidate->family >= FAMILY_CALL || candidate->predicted_ns == INT64_MAX ||
        changes_startup(candidate) || includes(first->family, candidate->family) ||
        (is_restream(first->family) && is_restream(candidate->family)))
        return false;
    return adviser->prediction->workload->count < LONG_TRACE_CALLS ? is_best_of_family(adviser, candidate)
                                                                   : is_worth_advising(adviser, candidate);
}

static bool add_second_step(const struct chosen *chosen, struct error *error)
{
    struct adviser *adviser = chosen->adviser;
    const struct candidates *all = &adviser->candidates;
    const struct candidate *first = adviser->first = chosen->items->candidate;
    if (first->family >= FAMILY_CALL || changes_startup(first)) return true;
    for (const struct candidate *candidate = all->items; candidate < all->items + all->count; candidate++)
        if (may_follow(adviser, first, candidate)) adviser->seconds[adviser->second_count++] = candidate;
    simulate_each(adviser, adviser->second_count, simulate_second, (struct progress_hook){0});
    struct choice best = {first, NULL, INT64_MAX, NULL, chosen->next};
    for (size_t i = 0; i < adviser->second_count; i++)
        if (adviser->seconds_ns[i] < best.ns &&
            beats(adviser->seconds_ns[i], first->predicted_ns, least_gain(adviser, adviser->seconds[i])))
            best = (struct choice){first, adviser->seconds[i], adviser->seconds_ns[i], &adviser->second_runtimes[i],
                                   chosen->next};
    return !best.candidate || describe_advice(adviser, &best, error);
}

/* The second step comes first, since it takes longest. */
static bool finish_advice(void *context, size_t index, struct error *error)
{
    const struct chosen *chosen = context;
    const struct adviser *adviser = chosen->adviser;
    if (index-- == 0) return add_second_step(chosen, error);
    if (index < RANGE_PREPARATIONS) return !adviser->with_ranges || prepare_ranges(adviser->prediction, index, error);
    return describe_advice(adviser, &chosen->items[index - RANGE_PREPARATIONS], error);
}

bool advise(const struct prediction *prediction, const struct critical_path *path, bool with_ranges,
            struct progress_hook progress, struct advice_list *advice, struct error *error)
{
    struct adviser adviser = {.prediction = prediction, .with_ranges = with_ranges};
    struct chosen chosen = {.adviser = &adviser, .next = &advice->next};
    advice->count = 0;
    advice->next = (struct advice){.action = NULL};
    bool ok = list_candidates(&adviser.candidates, prediction, path, error);
    if (ok) simulate_each(&adviser, adviser.candidates.count, simulate_candidate, progress);
    ok = ok && (choose_advice(&chosen, advice) || fail_memory(error));
    ok = ok && (!chosen.count || parallel_passes(1 + RANGE_PREPARATIONS + chosen.count, finish_advice, &chosen,
                                                 prediction->workload->count, error));
    hotspots_free(&adviser.candidates.hotspots);
    return ok;
}

static void free_item(struct advice *item)
{
    free(item->action);
    free(item->change);
    free(item->options);
    *item = (struct advice){.action = NULL};
}

void advice_free(struct advice_list *advice)
{
    for (size_t i = 0; i < advice->count; i++) free_item(&advice->items[i]);
    free_item(&advice->next);
    advice->count = 0;
}
