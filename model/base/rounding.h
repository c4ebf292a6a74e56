/* Rounding and clamping in loops over every call, where a call into libm costs more than the rest. */
#ifndef MODEL_BASE_ROUNDING_H
#define MODEL_BASE_ROUNDING_H

#include <math.h>
#include <stdint.h>

/* As llround(), for a number that fits. Adding 0.5 itself would round the number just below 0.5 up. */
static inline int64_t nearest(double number)
{
    const double just_below_half = 0x1.fffffffffffffp-2;
    return (int64_t)(number + copysign(just_below_half, number));
}

/* As fmin() and fmax(): a NAN is passed over. */
static inline double smaller(double a, double b)
{
    return isnan(b) ? a : a < b ? a : b;
}

static inline double larger(double a, double b)
{
    return isnan(b) ? a : a > b ? a : b;
}

#endif
