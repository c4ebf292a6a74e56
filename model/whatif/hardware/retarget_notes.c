#include "model/whatif/hardware/retarget_notes.h"

#include "model/base/array.h"
#include "model/base/units.h"
#include "model/trace/names/kernel_classes.h"
#include "model/whatif/host/unsure_pauses.h"
#include "model/workload/kernels/kernel_demand.h"
#include "model/workload/program.h"

static const char *const TYPE_NAMES[DATA_TYPE_COUNT] = {"", "FP64", "FP32", "TF32", "FP16", "BF16", "FP8", "INT8"};

static void add_kernel(struct move_survey *survey, const struct kernel_demand *demand, double share)
{
    bool is_matrix = demand->class == CLASS_MATRIX, is_unknown = demand->class == CLASS_UNKNOWN;
    if (is_unknown && demand->memory_origin == ORIGIN_ASSUMED) survey->unknown_share += share;
    if (is_unknown && demand->type == TYPE_FP64 && demand->arithmetic == 0) survey->fp64_share += share;
    if (is_matrix && demand->type == TYPE_FP32) survey->fp32_matrix_share += share;
    if (is_matrix && demand->type == TYPE_FP32 && demand->type_assumed) survey->untyped_share += share;
    if (is_matrix) survey->matrix_shares[demand->type] += share;
    if (demand->class == CLASS_COLLECTIVE) survey->collective_share += share;
}

struct move_survey survey_kernels(const struct workload *workload, const struct device *from)
{
    struct move_survey survey = {0};
    struct rated_device gpu = rate_device(from);
    double total_ns = fmax(kernel_time_ns(workload), 1);
    for (const struct task *task = workload->tasks; task < workload->tasks + workload->count; task++) {
        if (task->kind != CALL_KERNEL) continue;
        struct kernel_demand demand = kernel_demand_of(task_spec(workload, task), &gpu, task->work_ns, NULL);
        add_kernel(&survey, &demand, (double)task->work_ns / total_ns);
    }
    return survey;
}

static void count_retiled(struct move_survey *survey, const struct workload *workload, const struct device *to)
{
    uint32_t fitting[4096] = {0}; /* the numbers, from 1, of some specs that were found to fit */
    for (const struct task *task = workload->tasks; task < workload->tasks + workload->count; task++) {
        uint32_t *known = &fitting[task->spec % COUNT_OF(fitting)];
        if (task->kind != CALL_KERNEL || *known == task->spec + 1 || workload->shapes[task->shape].form != FORM_GRID)
            continue;
        struct call_spec spec = *task_spec(workload, task);
        if (!spec_retile(&spec, to)) {
            *known = task->spec + 1;
            continue;
        }
        survey->retiled++;
        survey->retiled_matrix +=
            work_with_metrics(spec.work, spec.sm_percent, spec.dram_percent).class == CLASS_MATRIX;
    }
}

struct move_survey survey_target(struct move_survey survey, const struct workload *workload, const struct device *from,
                                 const struct device *to)
{
    struct sm_peaks before = sm_peaks_of(from), after = sm_peaks_of(to);
    if (!device_same_model(from, to)) count_retiled(&survey, workload, to);
    for (enum data_type type = TYPE_TF32; type < DATA_TYPE_COUNT; type++) {
        bool lost = before.runs_as[type] == type && after.runs_as[type] != type;
        if (!lost || survey.matrix_shares[type] <= survey.lacking_share) continue;
        survey.lacking = type;
        survey.lacking_share = survey.matrix_shares[type];
    }
    return survey;
}

static void note_unknowns(struct notes *notes, const struct move_survey *survey)
{
    if (survey->unknown_share >= NOTEWORTHY_SHARE)
        notes_add(
            notes,
            "%.0f%% of the recorded kernel time is in kernels of unknown class, which are taken to depend mostly on "
            "the SMs and little on memory bandwidth; --metrics gives their real figures.",
            100 * survey->unknown_share);
    if (survey->untyped_share >= NOTEWORTHY_SHARE)
        notes_add(
            notes,
            "%.0f%% of the recorded kernel time is in matrix kernels of unknown data type, which is taken as FP32.",
            100 * survey->untyped_share);
}

void note_other_gpu(struct notes *notes, const struct move_survey *survey, const struct device *from)
{
    notes_add(
        notes,
        "A figure for another GPU than %s, which recorded the trace, is an estimate from the two GPUs' peak rates. "
        "The host stays as recorded.",
        from->id);
    note_unknowns(notes, survey);
    if (survey->collective_share >= NOTEWORTHY_SHARE)
        notes_add(notes, "Collectives, %.0f%% of the recorded kernel time, are not rescaled for another GPU.",
                  100 * survey->collective_share);
}

bool fp64_is_in_doubt(const struct move_survey *survey, const struct device *from, const struct device *to)
{
    double ratio = from->fp64_ratio / to->fp64_ratio;
    return survey->fp64_share >= NOTEWORTHY_SHARE && fmax(ratio, 1 / ratio) > 2;
}

static void note_types(struct notes *notes, const struct move_survey *survey, const struct device *from,
                       const struct device *to)
{
    struct sm_peaks before = sm_peaks_of(from), after = sm_peaks_of(to);
    if (survey->lacking_share >= NOTEWORTHY_SHARE)
        notes_add(
            notes,
            "%s has no matrix units for %s, so those kernels (%.0f%% of the recorded kernel time) are taken to run "
            "at its %s rate. The program may need changing to run there at all.",
            to->id, TYPE_NAMES[survey->lacking], 100 * survey->lacking_share,
            TYPE_NAMES[after.runs_as[survey->lacking]]);
    if (survey->fp32_matrix_share >= NOTEWORTHY_SHARE && before.runs_as[TYPE_TF32] != TYPE_TF32 &&
        after.runs_as[TYPE_TF32] == TYPE_TF32)
        notes_add(notes, "FP32 matrix kernels stay FP32 here. %s would run them faster where the program allows TF32.",
                  to->id);
    if (fp64_is_in_doubt(survey, from, to))
        notes_add(
            notes,
            "%.0f%% of the recorded kernel time is in kernels that have FP64 in their names but no FLOP counts. An SM "
            "of %s does FP64 at %.3g times the recorded rate, so their time is very uncertain.",
            100 * survey->fp64_share, to->id, after.fp64_gflops / before.fp64_gflops);
}

/* Caches and faster algorithms explain a few times a peak, but not this many. */
static void note_impossible_counts(struct notes *notes, const struct workload *workload, const struct device *from)
{
    const double most_of_peak = 20;
    struct rated_device gpu = rate_device(from);
    for (const struct task *task = workload->tasks; task < workload->tasks + workload->count; task++) {
        if (task->kind != CALL_KERNEL || !task_site(workload, task)->line) continue;
        const struct call_spec *spec = task_spec(workload, task);
        struct kernel_demand demand = kernel_demand_of(spec, &gpu, task->work_ns, NULL);
        if (fmax(demand.arithmetic, demand.memory) <= most_of_peak) continue;
        bool of_flops = demand.arithmetic > demand.memory;
        notes_add(notes,
                  "%s:%u: %s%s is %.3g times what %s can do in that kernel's time. Such kernels are taken to run at "
                  "the peak.",
                  program_path(task_program(workload, task)), task_site(workload, task)->line,
                  of_flops ? "flops" : "moved_bytes", spec->work.mnk[1] ? " or mnk" : "",
                  fmax(demand.arithmetic, demand.memory), from->id);
        return;
    }
}

void note_move(struct notes *notes, const struct workload *workload, const struct device *from, const struct device *to)
{
    struct move_survey survey = survey_target(survey_kernels(workload, from), workload, from, to);
    if (!device_same_model(from, to))
        note_other_gpu(notes, &survey, from);
    else if (from->sm_count != to->sm_count || from->clock_mhz != to->clock_mhz || from->memory_gbps != to->memory_gbps)
        note_unknowns(notes, &survey);
    note_types(notes, &survey, from, to);
    note_impossible_counts(notes, workload, from);
    if (survey.retiled)
        notes_add(notes,
                  "%s kernel launch%s more threads, registers or shared memory than an SM of %s has, and %s taken as "
                  "re-tiled to fit, as a library would do. A hand-written kernel would fail to launch.",
                  format_count((int64_t)survey.retiled).text, survey.retiled == 1 ? " needs" : "es need", to->id,
                  survey.retiled == 1 ? "is" : "are");
}
