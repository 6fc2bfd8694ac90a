#include "lib/analysis/thumbnail.h"

#include <math.h>

#include "lib/analysis/pixels.h"

enum { FRACTION_BITS = 20, NEUTRAL_CHROMA = 128 };

/* No pixel of a bar is brighter than BRIGHTEST_BAR. The widest bars are those of a 9:16 picture in
 * a 16:9 frame. */
enum { BRIGHTEST_BAR = 8, MOST_BAR_COLUMNS = 22, MOST_BAR_ROWS = 13 };

/* The size that a plane is scaled to, and the range of its values, which becomes 0 to 255. */
typedef struct {
    int width, height;
    int black, span;
} scaling;

/* Each thumbnail pixel covers a cell of the picture, but is the mean of only two of that cell's
 * rows. Reading every row would cost more than some decoders do. */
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
    /* The next line is partly covered by the bar, so it counts too. */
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

/* The mean and the standard deviation of a thumbnail's worth of luma. */
static void measure_luma(const uint8_t *luma, float *mean, float *deviation) {
    int sum = 0, squares = 0;
    for (int i = 0; i < FP_THUMB_LUMA; i++) {
        sum += luma[i];
        squares += luma[i] * luma[i];
    }
    int64_t deviations = (int64_t)squares * FP_THUMB_LUMA - (int64_t)sum * sum;
    *mean = (float)sum / FP_THUMB_LUMA;
    *deviation = sqrtf((float)deviations) / FP_THUMB_LUMA;
}

static float mean_absolute_deviation(const uint8_t *luma, float mean) {
    uint8_t level[FP_THUMB_LUMA];
    memset(level, (int)lrintf(mean), sizeof level);
    return (float)fp_sum_of_differences(luma, level, FP_THUMB_LUMA) / FP_THUMB_LUMA;
}

static void describe(fp_thumbnail *thumbnail) {
    const float most_deviation = 1.8f;
    thumbnail->bars = find_bars(thumbnail->pixels);
    measure_luma(thumbnail->pixels, &thumbnail->mean, &thumbnail->deviation);
    uint8_t memory[FP_THUMB_LUMA];
    const uint8_t *luma = fp_luma_within(thumbnail, thumbnail->bars, memory);
    float mean = thumbnail->mean, deviation;
    if (luma == memory)
        measure_luma(luma, &mean, &deviation);
    thumbnail->is_flat = mean_absolute_deviation(luma, mean) < most_deviation;
    thumbnail->is_blank =
        thumbnail->is_flat && (mean < FP_BRIGHTEST_BLACK || mean > FP_DARKEST_WHITE);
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

/* Comparing two thumbnails -------------------------------------------------------------------- */

enum { MARGIN_ACROSS = 10, MARGIN_DOWN = 4, STRIDE = FP_THUMB_WIDTH + 2 * MARGIN_ACROSS };

/* Luma that is normalised to one brightness and contrast. Its edges are repeated into a margin, for
 * the motion search. */
typedef struct {
    uint8_t rows[FP_THUMB_HEIGHT + 2 * MARGIN_DOWN][STRIDE];
} normalised;

fp_bars fp_shared_bars(const fp_thumbnail *a, const fp_thumbnail *b) {
    return (fp_bars){.columns = FP_MIN(a->bars.columns, b->bars.columns),
                     .rows = FP_MIN(a->bars.rows, b->bars.rows)};
}

static float share_within(fp_bars bars) {
    int area = (FP_THUMB_WIDTH - 2 * bars.columns) * (FP_THUMB_HEIGHT - 2 * bars.rows);
    return (float)area / FP_THUMB_LUMA;
}

static void normalise(normalised *made, const fp_thumbnail *thumbnail, fp_bars bars) {
    enum { MIDDLE = 128, GAIN_UNIT = 16 };
    /* The floor keeps the noise of a flat picture from being amplified into detail. */
    const float target_deviation = 56, noise_floor = 9;
    uint8_t memory[FP_THUMB_LUMA];
    const uint8_t *luma = fp_luma_within(thumbnail, bars, memory);
    float mean = thumbnail->mean, deviation = thumbnail->deviation;
    if (luma == memory)
        measure_luma(luma, &mean, &deviation);
    int16_t gain = (int16_t)lrintf(GAIN_UNIT * target_deviation / (deviation + noise_floor));
    int16_t offset = (int16_t)lrintf(MIDDLE * GAIN_UNIT - mean * (float)gain);
    for (ptrdiff_t y = 0; y < FP_THUMB_HEIGHT; y++) {
        uint8_t scaled[FP_THUMB_WIDTH], *row = made->rows[MARGIN_DOWN + y];
        for (int x = 0; x < FP_THUMB_WIDTH; x++) {
            int16_t value = (int16_t)(luma[y * FP_THUMB_WIDTH + x] * gain + offset);
            value = (int16_t)(FP_MAX(value, 0) / GAIN_UNIT);
            scaled[x] = (uint8_t)FP_MIN(value, FP_WHITE);
        }
        memset(row, scaled[0], MARGIN_ACROSS);
        memcpy(row + MARGIN_ACROSS, scaled, FP_THUMB_WIDTH);
        memset(row + MARGIN_ACROSS + FP_THUMB_WIDTH, scaled[FP_THUMB_WIDTH - 1], MARGIN_ACROSS);
    }
    for (int y = 0; y < MARGIN_DOWN; y++) {
        memcpy(made->rows[y], made->rows[MARGIN_DOWN], STRIDE);
        memcpy(made->rows[MARGIN_DOWN + FP_THUMB_HEIGHT + y],
               made->rows[MARGIN_DOWN + FP_THUMB_HEIGHT - 1], STRIDE);
    }
}

/* The mean difference that is left when each block of `b` has found its best match in `a`. */
static float unmatched(const normalised *a, const normalised *b, fp_search_range range) {
    uint32_t sum = 0;
    for (ptrdiff_t y = MARGIN_DOWN; y < MARGIN_DOWN + FP_THUMB_HEIGHT; y += FP_BLOCK_HEIGHT) {
        for (int x = MARGIN_ACROSS; x < MARGIN_ACROSS + FP_THUMB_WIDTH; x += 2 * FP_BLOCK_WIDTH) {
            ptrdiff_t at = y * STRIDE + x;
            sum += fp_match_two_blocks((const uint8_t *)b + at, (const uint8_t *)a + at, STRIDE,
                                       range);
        }
    }
    return (float)sum / FP_THUMB_LUMA;
}

float fp_distance(const fp_thumbnail *a, const fp_thumbnail *b, float enough) {
    static const fp_search_range ranges[] = {{1, 1}, {3, 2}, {MARGIN_ACROSS, MARGIN_DOWN}};
    fp_bars bars = fp_shared_bars(a, b);
    float share = share_within(bars);
    uint32_t chroma_sum = fp_sum_of_differences(a->pixels + FP_THUMB_LUMA,
                                                b->pixels + FP_THUMB_LUMA, FP_THUMB_CHROMA);
    float colour = (float)chroma_sum / FP_THUMB_LUMA / share;
    float shape = fp_luma_difference(a, b) / share;
    const float mere_noise = 1.5f;
    /* Two flat pictures differ only in brightness, which normalising would remove. */
    if (shape < mere_noise || (a->is_flat && b->is_flat))
        return shape + colour;

    normalised of_a, of_b;
    normalise(&of_a, a, bars);
    normalise(&of_b, b, bars);
    for (size_t i = 0; i < FP_COUNT(ranges); i++) {
        shape = unmatched(&of_a, &of_b, ranges[i]);
        if (shape + colour < enough)
            break;
    }
    return shape + colour;
}

void fp_match_light(const fp_thumbnail *a, const fp_thumbnail *b, uint8_t matched[FP_THUMB_LUMA]) {
    uint16_t of_a[FP_WHITE + 1] = {0}, of_b[FP_WHITE + 1] = {0};
    for (int i = 0; i < FP_THUMB_LUMA; i++) {
        of_a[a->pixels[i]]++;
        of_b[b->pixels[i]]++;
    }
    uint8_t levels[FP_WHITE + 1];
    int darker_in_a = 0, level_in_b = 0, up_to_level_in_b = of_b[0];
    for (int level = 0; level <= FP_WHITE; level++) {
        int middle_rank = darker_in_a + of_a[level] / 2;
        while (up_to_level_in_b <= middle_rank && level_in_b < FP_WHITE)
            up_to_level_in_b += of_b[++level_in_b];
        levels[level] = (uint8_t)level_in_b;
        darker_in_a += of_a[level];
    }
    for (int i = 0; i < FP_THUMB_LUMA; i++)
        matched[i] = levels[a->pixels[i]];
}

/* The mean difference between two lists of values, once each is sorted. */
static float sorted_difference(const uint8_t *a, const uint8_t *b, int count) {
    uint16_t of_a[FP_WHITE + 1] = {0}, of_b[FP_WHITE + 1] = {0};
    /* Alternates between the two halves for speed: neighbouring pixels often have the same value,
     * and successive increments of one counter stall the CPU. */
    for (int i = 0, half = count / 2; i < half; i++) {
        of_a[a[i]]++;
        of_b[b[i]]++;
        of_a[a[half + i]]++;
        of_b[b[half + i]]++;
    }
    int carried = 0, sum = 0;
    for (int value = 0; value <= FP_WHITE; value++) {
        carried += of_a[value] - of_b[value];
        sum += abs(carried);
    }
    return (float)sum / (float)count;
}

float fp_histogram_distance(const fp_thumbnail *a, const fp_thumbnail *b) {
    enum { PLANE = FP_THUMB_CHROMA / 2, U = FP_THUMB_LUMA, V = U + PLANE };
    const float chroma_weight = 2;
    float luma = sorted_difference(a->pixels, b->pixels, FP_THUMB_LUMA);
    float chroma = sorted_difference(a->pixels + U, b->pixels + U, PLANE) +
                   sorted_difference(a->pixels + V, b->pixels + V, PLANE);
    return (luma + chroma_weight * chroma) / share_within(fp_shared_bars(a, b));
}

float fp_changed_share(const fp_thumbnail *a, const fp_thumbnail *b) {
    fp_bars bars = fp_shared_bars(a, b);
    uint8_t memory[2][FP_THUMB_LUMA];
    const uint8_t *of_a = fp_luma_within(a, bars, memory[0]),
                  *of_b = fp_luma_within(b, bars, memory[1]);
    int sum = 0, squares = 1;
    for (int i = 0; i < FP_THUMB_LUMA; i++) {
        int16_t difference = (int16_t)(of_a[i] - of_b[i]);
        sum += abs(of_a[i] - of_b[i]);
        squares += difference * difference;
    }
    return (float)sum * (float)sum / (float)squares / FP_THUMB_LUMA;
}
