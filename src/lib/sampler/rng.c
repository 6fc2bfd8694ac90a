#include "lib/sampler/rng.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { POOL_WORDS = 4 };

/* The hash of NumPy's SeedSequence. Every use also advances *constant. */
static inline uint32_t scramble(uint32_t value, uint32_t *constant, uint32_t multiplier) {
    value ^= *constant;
    *constant *= multiplier;
    value *= *constant;
    return value ^ value >> 16;
}

static inline void stir(uint32_t *word, uint32_t value, uint32_t *constant) {
    uint32_t mixed = 0xca01f9dd * *word - 0x4973f715 * scramble(value, constant, 0x931e8875);
    *word = mixed ^ mixed >> 16;
}

static inline uint32_t key_word(fp_text key, size_t number) {
    const uint8_t *bytes = (const uint8_t *)key.data;
    size_t at = number * 4;
    if (at + 4 <= key.size)
        return bytes[at] | bytes[at + 1] << 8 | bytes[at + 2] << 16 | (uint32_t)bytes[at + 3] << 24;
    uint32_t word = 0;
    for (size_t i = at; i < key.size; i++)
        word |= (uint32_t)bytes[i] << 8 * (i - at);
    return word;
}

static inline void step(fp_rng *rng) {
    const fp_uint128 multiplier = (fp_uint128)0x2360ed051fc65da4 << 64 | 0x4385df649fccf645;
    rng->state = rng->state * multiplier + rng->increment;
}

void fp_rng_seed(fp_rng *rng, uint32_t seed, uint32_t epoch, fp_text key) {
    uint32_t pool[POOL_WORDS] = {seed, epoch, key_word(key, 0), key_word(key, 1)};
    uint32_t constant = 0x43b0d7e5;
    for (int i = 0; i < POOL_WORDS; i++)
        pool[i] = scramble(pool[i], &constant, 0x931e8875);
    for (int from = 0; from < POOL_WORDS; from++)
        for (int to = 0; to < POOL_WORDS; to++)
            if (from != to)
                stir(&pool[to], pool[from], &constant);
    for (size_t number = 2; number * 4 < key.size; number++) {
        uint32_t word = key_word(key, number);
        for (int to = 0; to < POOL_WORDS; to++)
            stir(&pool[to], word, &constant);
    }

    uint64_t words[4] = {0};
    constant = 0x8b51f9dd;
    for (int i = 0; i < 8; i++)
        words[i / 2] |= (uint64_t)scramble(pool[i % POOL_WORDS], &constant, 0x58f38ded)
                        << 32 * (i % 2);
    *rng = (fp_rng){.increment = ((fp_uint128)words[2] << 64 | words[3]) << 1 | 1};
    step(rng);
    rng->state += (fp_uint128)words[0] << 64 | words[1];
    step(rng);
}

void fp_rng_seed_for(fp_rng *rng, uint32_t seed, uint32_t epoch, const char *purpose,
                     uint64_t number) {
    char key[64];
    snprintf(key, sizeof key, "%s#%" PRIu64, purpose, number);
    fp_rng_seed(rng, seed, epoch, fp_text_of(key));
}

static uint64_t next_64(fp_rng *rng) {
    step(rng);
    uint64_t folded = (uint64_t)(rng->state >> 64) ^ (uint64_t)rng->state;
    unsigned turn = (unsigned)(rng->state >> 122);
    return folded >> turn | folded << (-turn & 63);
}

static uint32_t next_32(fp_rng *rng) {
    rng->has_spare_half = !rng->has_spare_half;
    if (!rng->has_spare_half)
        return rng->spare_half;
    uint64_t both = next_64(rng);
    rng->spare_half = (uint32_t)(both >> 32);
    return (uint32_t)both;
}

static double next_double(fp_rng *rng) {
    return (double)(next_64(rng) >> 11) * 0x1p-53;
}

double fp_rng_uniform(fp_rng *rng, double low, double high) {
    return low + (high - low) * next_double(rng);
}

int64_t fp_rng_below(fp_rng *rng, int64_t count) {
    uint32_t highest = (uint32_t)(count - 1), value;
    if (!highest)
        return 0;
    uint32_t mask = UINT32_MAX >> __builtin_clz(highest);
    while ((value = next_32(rng) & mask) > highest)
        continue;
    return value;
}

size_t fp_rng_weighted(fp_rng *rng, const double *weights, size_t count) {
    double drawn = next_double(rng), total = 0, running = 0;
    for (size_t i = 0; i < count; i++)
        total += weights[i];
    for (size_t i = 0; i + 1 < count; i++) {
        running += weights[i];
        if (drawn < running / total)
            return i;
    }
    return count - 1;
}

double fp_rng_normal(fp_rng *rng, double deviation) {
    double x = rng->spare_x;
    rng->has_spare_normal = !rng->has_spare_normal;
    if (rng->has_spare_normal) {
        do {
            rng->spare_x = 2 * next_double(rng) - 1;
            x = 2 * next_double(rng) - 1;
            rng->spare_radius = rng->spare_x * rng->spare_x + x * x;
        } while (rng->spare_radius >= 1 || rng->spare_radius == 0);
    }
    if (deviation == 0)
        return 0;
    return deviation * (sqrt(-2 * log(rng->spare_radius) / rng->spare_radius) * x);
}
