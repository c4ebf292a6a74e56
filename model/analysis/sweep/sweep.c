#include "model/analysis/sweep/sweep.h"

#include "model/analysis/predict/uncertainty.h"
#include "model/device/device_files.h"
#include "model/whatif/hardware/retarget_notes.h"

#include <stdlib.h>

static size_t device_count(const struct sweep *sweep)
{
    const struct axis *axis = sweep_axis_of(&sweep->space, AXIS_DEVICE);
    return axis ? axis->count : 1;
}

/* What is wrong with the options themselves is wrong at every point, so the first point shows it. */
bool sweep_begin(struct sweep *sweep, const struct what_if *what_if, const struct target *target, struct error *error)
{
    const struct axis *axis = sweep_axis_of(&sweep->space, AXIS_DEVICE);
    struct what_if first = *what_if;
    struct device any = device_defaults();
    if (!sweep_apply(&sweep->space, 0, &first, &any, error) || !what_if_check(&first, error)) return false;
    sweep->what_if = what_if;
    sweep->named = array_new(device_count(sweep), sizeof *sweep->named);
    sweep->devices = array_new(device_count(sweep), sizeof *sweep->devices);
    if (!sweep->named || !sweep->devices) return fail_memory(error);
    for (size_t i = 0; i < device_count(sweep); i++) {
        struct target *own = &sweep->devices[i].target;
        *own = *target;
        sweep->devices[i].ready = any; /* where its job cannot be recovered */
        if (axis) own->named = &sweep->named[i];
        if (axis && !(device_load(axis->labels[i], &sweep->named[i], error) && target_check(own, error))) return false;
    }
    return true;
}

struct surveyed_program {
    const struct program *program;
    struct move_survey kernels;
    struct sweep_device *devices;
};

/* The gravest only, since the column is narrow. Matrix kernels come from libraries, which do re-tile them. */
static void find_caveat(void *context, size_t index)
{
    const struct surveyed_program *surveyed = context;
    const struct program *program = surveyed->program;
    struct sweep_device *device = &surveyed->devices[index];
    struct move_survey survey =
        survey_target(surveyed->kernels, &program->recovered, &program->recorded_on, &device->ready);
    struct short_text *caveat = &device->caveat;
    if (device->target.stands_in)
        *caveat = (struct short_text){"kernels keep their recorded times"};
    else if (survey.lacking_share >= NOTEWORTHY_SHARE)
        snprintf(caveat->text, sizeof caveat->text, "no %s matrix units", data_type_name(survey.lacking));
    else if (fp64_is_in_doubt(&survey, &program->recorded_on, &device->ready))
        *caveat = (struct short_text){"fp64 work is a guess"};
    else if (survey.retiled > survey.retiled_matrix && !caveat->text[0])
        *caveat = (struct short_text){"a launch does not fit"};
}

/* For the devices from `first` up to `end`, which all have this job. `noted` says whether the notes tell of a move. */
static void survey_devices(struct sweep *sweep, const struct job *job, size_t first, size_t end, bool *noted)
{
    for (const struct program *program = job->programs; program < job->programs + job->program_count; program++) {
        struct surveyed_program surveyed = {program, survey_kernels(&program->recovered, &program->recorded_on),
                                            sweep->devices + first};
        parallel_for(end - first, find_caveat, &surveyed, (struct progress_hook){0});
        for (struct sweep_device *device = sweep->devices + first; device < sweep->devices + end; device++) {
            if (*noted || device_same_model(&program->recorded_on, &device->ready)) continue;
            note_other_gpu(&sweep->notes, &surveyed.kernels, &program->recorded_on);
            *noted = true;
        }
    }
}

static bool classify_devices(struct sweep *sweep, bool *one_job, struct error *error)
{
    const struct axis *axis = sweep_axis_of(&sweep->space, AXIS_DEVICE);
    *one_job = !sweep_varies_late_us(&sweep->space);
    for (struct sweep_device *device = sweep->devices; device < sweep->devices + device_count(sweep); device++) {
        if (!job_source_classify(sweep->source, &device->target, error)) return false;
        *one_job &= !axis || (!device->target.has_own_job && device->target.late_us == sweep->devices->target.late_us);
    }
    if (sweep->source->single_use && !*one_job) sweep->source->single_use = false;
    if (!axis || !sweep->devices->target.stands_in) return true;
    notes_add(&sweep->notes, "The trace does not describe its GPU, so each row takes it to be from that row's device, "
                             "and its kernels keep their times. To compare GPUs, give --recorded-on.");
    return !axis->all_devices ||
           fail(error, "the trace does not name its GPU, or one that sim knows, so there is nothing to set the others "
                       "against; give it with --recorded-on (`sim devices` lists them)");
}

static bool match_selectors(struct sweep *sweep, const struct job *job, struct error *error)
{
    struct what_if first = *sweep->what_if;
    struct device unused = device_defaults();
    return sweep_apply(&sweep->space, 0, &first, &unused, error) && what_if_match(&first, job, &sweep->notes, error) &&
           sweep_match(&sweep->space, job, &sweep->notes, error);
}

bool sweep_prepare(struct sweep *sweep, struct job_source *source, struct error *error)
{
    bool one_job, matched = false, noted = false, ok = true;
    struct error first_failure = {0};
    sweep->source = source;
    if (!classify_devices(sweep, &one_job, error)) return false;
    for (struct sweep_device *device = sweep->devices; ok && device < sweep->devices + device_count(sweep); device++) {
        /* Where only this device's own job fails, its rows say so. */
        const struct job *job = job_source_get(source, &device->target, &first_failure);
        if (!job && one_job) break;
        if (!job) continue;
        if (one_job && !matched) notes_add_all(&sweep->notes, &job->notes);
        ok = target_device(&device->target, job, &device->ready, error) &&
             (matched || match_selectors(sweep, job, error));
        matched = true;
        size_t end = (size_t)(device - sweep->devices) + 1;
        if (ok && sweep_axis_of(&sweep->space, AXIS_DEVICE) && (!one_job || end == device_count(sweep)))
            survey_devices(sweep, job, one_job ? 0 : end - 1, end, &noted);
        job_source_release(source, job);
    }
    if (!matched) *error = first_failure;
    return ok && matched;
}

bool sweep_ask(const struct sweep *sweep, size_t point, struct sweep_question *asked, struct error *error)
{
    const struct sweep_device *device = sweep_device_of(sweep, point);
    struct target target = device->target;
    *asked = (struct sweep_question){{NULL, &asked->device, &asked->what_if}, device->ready, *sweep->what_if};
    if (!sweep_apply(&sweep->space, point, &asked->what_if, &asked->device, error) ||
        !what_if_check(&asked->what_if, error))
        return false;
    if (sweep_varies_late_us(&sweep->space)) target.late_us = asked->device.late_us;
    asked->question.job = job_source_get(sweep->source, &target, error);
    return asked->question.job != NULL;
}

struct sweep_loop {
    struct sweep *sweep;
    bool (*deliver)(void *context, size_t row);
    void *context;
};

static void run_row(void *context, size_t index)
{
    struct sweep *sweep = ((struct sweep_loop *)context)->sweep;
    struct sweep_question asked;
    struct prediction prediction = {.workload = NULL};
    struct critical_path path = {.on_path = NULL};
    struct error error = {0};
    if (sweep_ask(sweep, sweep->space.first + index, &asked, &error) &&
        predict(&asked.question, &prediction, NULL, NULL, &error) && critical_path_causes(&prediction, &path, &error) &&
        estimate_range(&prediction, NULL, &error))
        sweep->rows[index] =
            (struct sweep_row){ROW_DONE, path.cause_count ? path.causes[0] : PATH_WORK, prediction.totals, NULL};
    else
        sweep->rows[index] =
            (struct sweep_row){ROW_FAILED, .failure = error_is_memory(&error) ? NULL : strdup(error.message)};
    critical_path_free(&path);
    prediction_free(&prediction);
    job_source_release(sweep->source, asked.question.job);
}

static bool deliver_row(void *context, size_t row)
{
    const struct sweep_loop *loop = context;
    return !loop->deliver || loop->deliver(loop->context, row);
}

#define SWAP_WITH_PREVIOUS(items, at)                                                                                  \
    do {                                                                                                               \
        __typeof__(*(items)) kept = (items)[at];                                                                       \
        (items)[at] = (items)[(at)-1];                                                                                 \
        (items)[(at)-1] = kept;                                                                                        \
    } while (0)

/* An insertion sort: the list is short, and equal rows keep their order. */
static void rank_devices(struct sweep *sweep)
{
    for (size_t sorted = 1; sorted < device_count(sweep); sorted++) {
        for (size_t at = sorted; at && sweep_row_rank(&sweep->rows[at]) < sweep_row_rank(&sweep->rows[at - 1]); at--) {
            SWAP_WITH_PREVIOUS(sweep->rows, at);
            SWAP_WITH_PREVIOUS(sweep->space.axes->labels, at);
            SWAP_WITH_PREVIOUS(sweep->devices, at);
        }
    }
}

bool sweep_run(struct sweep *sweep, bool (*deliver)(void *context, size_t row), void *context,
               const atomic_bool *cancelled, struct progress_hook progress, struct error *error)
{
    /* The rows of all devices are listed from the best to the worst, so none is delivered until all have run. */
    bool ranked = sweep->space.axis_count == 1 && sweep->space.axes->all_devices && !sweep->space.shard;
    struct sweep_loop loop = {sweep, deliver, context};
    size_t count = sweep_row_count(sweep);
    sweep->rows = array_new(count, sizeof *sweep->rows);
    if (!sweep->rows || !parallel_in_order(count, run_row, ranked ? NULL : deliver_row, &loop, cancelled, progress))
        return fail_memory(error);
    sweep->interrupted = cancelled && *cancelled;
    if (ranked) rank_devices(sweep);
    for (size_t row = 0; ranked && row < count && deliver_row(&loop, row); row++) continue;
    return true;
}

void sweep_free(struct sweep *sweep)
{
    report_free(&sweep->best_report);
    if (sweep->source) job_source_release(sweep->source, sweep->best_question.question.job);
    for (size_t i = 0; sweep->rows && i < sweep_row_count(sweep); i++) free(sweep->rows[i].failure);
    free(sweep->rows);
    free(sweep->devices);
    free(sweep->named);
    notes_free(&sweep->notes);
    sweep_space_free(&sweep->space);
}
