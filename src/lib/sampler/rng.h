/* A random generator that gives exactly the numbers of NumPy's legacy RandomState on PCG64. Each
 * function's comment is the NumPy call that it equals. */
#ifndef FP_SAMPLER_RNG_H
#define FP_SAMPLER_RNG_H

#include "lib/util/number.h"

typedef struct {
    fp_uint128 state, increment;
    /* A 64-bit step gives two 32-bit numbers, and the polar method gives two normal deviates. The
     * second of each pair is kept for the next call. */
    uint32_t spare_half;
    bool has_spare_half, has_spare_normal;
    double spare_x, spare_radius;
} fp_rng;

/* PCG64([seed, epoch, int.from_bytes(key, "little")]); the key must hold no NUL. */
void fp_rng_seed(fp_rng *rng, uint32_t seed, uint32_t epoch, fp_text key);

/* A stream for another purpose than sampling, such as "crop". Its key is PURPOSE#NUMBER. */
void fp_rng_seed_for(fp_rng *rng, uint32_t seed, uint32_t epoch, const char *purpose,
                     uint64_t number);

/* uniform(low, high) */
double fp_rng_uniform(fp_rng *rng, double low, double high);

/* randint(count), for a count from 1 to 2^32. */
int64_t fp_rng_below(fp_rng *rng, int64_t count);

/* choice(count, p=weights) */
size_t fp_rng_weighted(fp_rng *rng, const double *weights, size_t count);

/* normal(0, deviation) */
double fp_rng_normal(fp_rng *rng, double deviation);

#endif
