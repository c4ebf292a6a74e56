/* What a reader must know about a prediction for other hardware. */
#ifndef MODEL_WHATIF_HARDWARE_RETARGET_NOTES_H
#define MODEL_WHATIF_HARDWARE_RETARGET_NOTES_H

#include "model/workload/workload.h"

/* The shares are of the kernels' recorded time. */
struct move_survey {
    double unknown_share;     /* with no class, counts or metrics */
    double fp64_share;        /* taken to do FP64 arithmetic for no more than their names */
    double untyped_share;     /* matrix kernels taken to be FP32 */
    double fp32_matrix_share; /* those and the ones that are known to be */
    double collective_share;
    double matrix_shares[DATA_TYPE_COUNT];
    /* The rest depends on the new device. */
    size_t retiled;         /* launches that fit no SM of another GPU */
    size_t retiled_matrix;  /* those of them that are matrix kernels */
    enum data_type lacking; /* the type with the most time that the new device has no matrix units for, if any */
    double lacking_share;
};

/* The part that is the same for every new device, and then the rest. The workload is one for `from`. */
struct move_survey survey_kernels(const struct workload *workload, const struct device *from);
struct move_survey survey_target(struct move_survey survey, const struct workload *workload, const struct device *from,
                                 const struct device *to);

/* Less of the kernels' time than this is not worth a word. */
#define NOTEWORTHY_SHARE 0.05

/* Whether much time is in kernels that may do FP64 arithmetic, of which the two devices have very different shares. */
bool fp64_is_in_doubt(const struct move_survey *survey, const struct device *from, const struct device *to);

void note_move(struct notes *notes, const struct workload *workload, const struct device *from,
               const struct device *to);

/* The part of that which is the same for every other GPU. */
void note_other_gpu(struct notes *notes, const struct move_survey *survey, const struct device *from);

#endif
