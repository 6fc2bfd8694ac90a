#include "lib/analysis/thumbnail.h"

#include <math.h>

#include "lib/analysis/rows.h"

enum { FRACTION_BITS = 20, NEUTRAL_CHROMA = 128 };

/* Bars are at least this black, and leave at least the part that 9:16 does of 16:9. */
enum { BRIGHTEST_BAR = 8, MOST_BAR_COLUMNS = 22, MOST_BAR_ROWS = 13 };

/* How a plane's values become a thumbnail's. */
typedef struct {
    int width, height;
    int black, span;
} scaling;

/* A cell is the mean of two of its rows: reading all of them would cost more than some decoders do.
 */
static void shrink(const fp_plane *plane, scaling to, uint8_t *cells, uint8_t *scratch) {
    int starts[FP_THUMB_WIDTH], lengths[FP_THUMB_WIDTH], gains[FP_THUMB_WIDTH];
    for (int x = 0; x < to.width; x++) {
        starts[x] = (int)((int64_t)x * plane->width / to.width);
        int end = (int)((int64_t)(x + 1) * plane->width / to.width);
        lengths[x] = FP_MAX(end - starts[x], 1);
        gains[x] = (FP_WHITE << FRACTION_BITS) / to.span / lengths[x];
    }
    int offset = (1 << FRACTION_BITS) / 2 - (FP_WHITE << FRACTION_BITS) / to.span * to.black;
    for (int64_t y = 0; y < to.height; y++) {
        int upper_y = (int)((4 * y + 1) * plane->height / (4 * to.height));
        int lower_y = (int)((4 * y + 3) * plane->height / (4 * to.height));
        const uint8_t *upper = fp_row(plane, upper_y, scratch);
        const uint8_t *lower = fp_row(plane, lower_y, scratch + fp_row_size(plane));
        int values[FP_THUMB_WIDTH] = {0};
        for (int x = 0; x < to.width; x++)
            values[x] =
                (int)fp_sum_of_means(upper + starts[x], lower + starts[x], lengths[x]) * gains[x];
        uint8_t row[FP_THUMB_WIDTH];
        for (int x = 0; x < FP_THUMB_WIDTH; x++) {
            int value = FP_MAX(values[x] + offset, 0) >> FRACTION_BITS;
            row[x] = (uint8_t)FP_MIN(value, FP_WHITE);
        }
        memcpy(cells + y * to.width, row, (size_t)to.width);
    }
}

static bool is_black_line(const uint8_t *first, ptrdiff_t step, int count) {
    for (int i = 0; i < count; i++)
        if (first[i * step] > BRIGHTEST_BAR)
            return false;
    return true;
}

static bool has_black_columns(const uint8_t *luma, int x) {
    return is_black_line(luma + x, FP_THUMB_WIDTH, FP_THUMB_HEIGHT) &&
           is_black_line(luma + FP_THUMB_WIDTH - 1 - x, FP_THUMB_WIDTH, FP_THUMB_HEIGHT);
}

static bool has_black_rows(const uint8_t *luma, ptrdiff_t y) {
    return is_black_line(luma + y * FP_THUMB_WIDTH, 1, FP_THUMB_WIDTH) &&
           is_black_line(luma + (FP_THUMB_HEIGHT - 1 - y) * FP_THUMB_WIDTH, 1, FP_THUMB_WIDTH);
}

static fp_bars find_bars(const uint8_t *luma) {
    fp_bars bars = {0};
    while (bars.columns < MOST_BAR_COLUMNS && has_black_columns(luma, bars.columns))
        bars.columns++;
    while (bars.rows < MOST_BAR_ROWS && has_black_rows(luma, bars.rows))
        bars.rows++;
    /* The next line is partly bar. */
    bars.columns += bars.columns > 0;
    bars.rows += bars.rows > 0;
    return bars;
}

const uint8_t *fp_luma_within(const fp_thumbnail *thumbnail, fp_bars bars,
                              uint8_t memory[FP_THUMB_LUMA]) {
    if (!bars.columns && !bars.rows)
        return thumbnail->pixels;
    int width = FP_THUMB_WIDTH - 2 * bars.columns, height = FP_THUMB_HEIGHT - 2 * bars.rows;
    for (ptrdiff_t y = 0; y < FP_THUMB_HEIGHT; y++) {
        ptrdiff_t from_y = bars.rows + y * height / FP_THUMB_HEIGHT;
        const uint8_t *from = thumbnail->pixels + from_y * FP_THUMB_WIDTH + bars.columns;
        uint8_t *to = memory + y * FP_THUMB_WIDTH;
        if (!bars.columns)
            memcpy(to, from, FP_THUMB_WIDTH);
        for (int x = 0; bars.columns && x < FP_THUMB_WIDTH; x++)
            to[x] = from[x * width / FP_THUMB_WIDTH];
    }
    return memory;
}

void fp_measure_luma(const uint8_t *luma, float *mean, float *spread) {
    int sum = 0, squares = 0;
    for (int i = 0; i < FP_THUMB_LUMA; i++) {
        sum += luma[i];
        squares += luma[i] * luma[i];
    }
    int64_t deviations = (int64_t)squares * FP_THUMB_LUMA - (int64_t)sum * sum;
    *mean = (float)sum / FP_THUMB_LUMA;
    *spread = sqrtf((float)deviations) / FP_THUMB_LUMA;
}

static float mean_deviation(const uint8_t *luma, float mean) {
    uint8_t level[FP_THUMB_LUMA];
    memset(level, (int)lrintf(mean), sizeof level);
    return (float)fp_sum_of_differences(luma, level, FP_THUMB_LUMA) / FP_THUMB_LUMA;
}

static void describe(fp_thumbnail *thumbnail) {
    const float most_deviation = 1.8f;
    thumbnail->bars = find_bars(thumbnail->pixels);
    fp_measure_luma(thumbnail->pixels, &thumbnail->mean, &thumbnail->spread);
    uint8_t memory[FP_THUMB_LUMA];
    const uint8_t *luma = fp_luma_within(thumbnail, thumbnail->bars, memory);
    float mean = thumbnail->mean, spread;
    if (luma == memory)
        fp_measure_luma(luma, &mean, &spread);
    thumbnail->is_plain = mean_deviation(luma, mean) < most_deviation;
    thumbnail->is_blank =
        thumbnail->is_plain && (mean < FP_BRIGHTEST_BLACK || mean > FP_DARKEST_WHITE);
}

bool fp_make_thumbnail(fp_thumbnail *thumbnail, const fp_planes *planes, fp_byte_array *scratch) {
    if (!FP_TRY_RESERVE(scratch, 2 * fp_row_size(&planes->luma)))
        return false;
    scaling luma = {.width = FP_THUMB_WIDTH,
                    .height = FP_THUMB_HEIGHT,
                    .black = fp_black_of(planes),
                    .span = fp_span_of(planes)};
    scaling chroma = {.width = FP_THUMB_WIDTH / 2, .height = FP_THUMB_HEIGHT / 2, .span = FP_WHITE};
    shrink(&planes->luma, luma, thumbnail->pixels, scratch->at);
    for (size_t i = 0; i < FP_COUNT(planes->chroma); i++) {
        uint8_t *cells = thumbnail->pixels + FP_THUMB_LUMA + i * FP_THUMB_CHROMA / 2;
        if (planes->chroma[i].data)
            shrink(&planes->chroma[i], chroma, cells, scratch->at);
        else
            memset(cells, NEUTRAL_CHROMA, FP_THUMB_CHROMA / 2);
    }
    describe(thumbnail);
    return true;
}

float fp_luma_difference(const fp_thumbnail *a, const fp_thumbnail *b) {
    return (float)fp_sum_of_differences(a->pixels, b->pixels, FP_THUMB_LUMA) / FP_THUMB_LUMA;
}
