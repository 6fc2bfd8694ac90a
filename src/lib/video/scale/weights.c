#include "lib/video/scale/weights.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lib/util/array.h"

static double triangle(double distance) {
    return distance < 1 ? 1 - distance : 0;
}

/* Keys's cubic, with a = -0.5. */
static double cubic(double distance) {
    if (distance < 1)
        return (1.5 * distance - 2.5) * distance * distance + 1;
    if (distance < 2)
        return ((-0.5 * distance + 2.5) * distance - 4) * distance + 2;
    return 0;
}

/* The pixels of luma, from `first` to `last`, that one scaled pixel is made of. */
typedef struct {
    double centre, widening;
    int first, last;
} window;

static inline window window_of(const fp_axis *axis, int number) {
    int pixel = axis->first + (axis->is_reversed ? axis->count - 1 - number : number);
    double step = (axis->end - axis->start) / axis->scaled;
    window w = {.centre = axis->start + step * (pixel + 0.5), .widening = FP_MAX(step, 1)};
    double reach = w.widening * (axis->is_cubic ? 2 : 1);
    w.first = (int)FP_MAX(w.centre - reach + 0.5, axis->start);
    w.last = (int)ceil(FP_MIN(w.centre + reach - 0.5, axis->end)) - 1;
    return w;
}

/* The sample that covers a half of a pixel of luma. Pixel p has the halves 2p and 2p + 1. */
static int sample_at(fp_sample_grid grid, int half) {
    return FP_MIN(FP_MAX(half - grid.offset_halves, 0) >> (grid.shift + 1), grid.count - 1);
}

/* Finds the samples that each pixel needs. All pixels then get the same number of them. */
static void place_taps(fp_weights *weights, const fp_axis *axis, fp_sample_grid grid) {
    int lowest = grid.count, end = 0;
    for (int i = 0; i < axis->count; i++) {
        window w = window_of(axis, i);
        int first = sample_at(grid, 2 * w.first), last = sample_at(grid, 2 * w.last + 1);
        weights->starts[i] = first;
        weights->taps = FP_MAX(weights->taps, last + 1 - first);
        lowest = FP_MIN(lowest, first);
        end = FP_MAX(end, last + 1);
    }
    for (int i = 0; i < axis->count; i++)
        weights->starts[i] = FP_MIN(weights->starts[i], end - weights->taps) - lowest;
    weights->first_sample = lowest;
    weights->sample_count = end - lowest;
    weights->stride = (size_t)(weights->taps + 1) / 2 * 2;
}

/* Chroma is weighed as if it had first been spread over the pixels of luma, so that the result is
 * close to that of scaling the whole picture in RGB. `exact` is scratch memory for the taps. */
static void weigh_pixel(fp_weights *weights, const fp_axis *axis, fp_sample_grid grid, int number,
                        double *exact) {
    window w = window_of(axis, number);
    int start = weights->first_sample + weights->starts[number];
    double total = 0;
    memset(exact, 0, (size_t)weights->taps * sizeof *exact);
    for (int pixel = w.first; pixel <= w.last; pixel++) {
        double distance = fabs(pixel + 0.5 - w.centre) / w.widening;
        double weight = axis->is_cubic ? cubic(distance) : triangle(distance);
        exact[sample_at(grid, 2 * pixel) - start] += weight;
        exact[sample_at(grid, 2 * pixel + 1) - start] += weight;
        total += 2 * weight;
    }

    /* Rounding the running sum, and not each weight, keeps their total exact. */
    int16_t *rounded = weights->weights + (size_t)number * weights->stride;
    double scale = (1 << FP_WEIGHT_BITS) / total, sum = 0;
    long given = 0;
    for (int tap = 0; tap < weights->taps; tap++) {
        sum += exact[tap];
        rounded[tap] = (int16_t)(lrint(sum * scale) - given);
        given += rounded[tap];
    }
}

bool fp_weights_make(fp_weights *weights, const fp_axis *axis, fp_sample_grid grid) {
    fp_weights_free(weights);
    weights->count = axis->count;
    weights->starts = calloc((size_t)axis->count, sizeof *weights->starts);
    if (!weights->starts)
        return false;
    place_taps(weights, axis, grid);
    weights->is_two_point = weights->taps == 2 && !axis->is_cubic;

    weights->weights = calloc((size_t)axis->count * weights->stride, sizeof *weights->weights);
    double *exact = calloc(weights->stride, sizeof *exact);
    bool ok = weights->weights && exact;
    for (int i = 0; ok && i < axis->count; i++)
        weigh_pixel(weights, axis, grid, i, exact);
    free(exact);
    return ok;
}

void fp_weights_free(fp_weights *weights) {
    free(weights->starts);
    free(weights->weights);
    *weights = (fp_weights){0};
}
