#include "lib/analysis/content.h"

#include "lib/analysis/rows.h"

enum {
    BRIGHTEST_BAR =
        9,          /* of 255: the limit of FFmpeg's cropdetect, which is 24 in the limited range */
    LEAST_EDGE = 8, /* a bar ends in a step, where a dark scene only grows lighter */
    EDGE_LINES = 3, /* on each side of it */
    SAMPLES_A_LINE = 64,
};

/* The rows or the columns of a picture. */
typedef struct {
    uint8_t *levels;
    int count, length;
    bool are_rows;
} lines;

static int level_of_line(const fp_planes *planes, lines all, int line) {
    const fp_plane *luma = &planes->luma;
    int sum = 0;
    for (int64_t i = 0; i < SAMPLES_A_LINE; i++) {
        int along = (int)((2 * i + 1) * all.length / (2 * (int64_t)SAMPLES_A_LINE));
        const uint8_t *row = luma->data + (all.are_rows ? line : along) * luma->stride;
        int x = all.are_rows ? along : line;
        sum += luma->depth == 8 ? row[x] : fp_narrow(((const uint16_t *)row)[x], luma->depth - 8);
    }
    int level = (sum / SAMPLES_A_LINE - fp_black_of(planes)) * FP_WHITE / fp_span_of(planes);
    return FP_MIN(FP_MAX(level, 0), FP_WHITE);
}

static int line_from_edge(lines all, int distance, bool is_far_edge) {
    return is_far_edge ? all.count - 1 - distance : distance;
}

/* Only what has been black so far is looked at, and the few lines behind it. */
static void add_from_edge(const fp_planes *planes, lines all, bool is_far_edge) {
    for (int distance = 0, past_bar = 0; distance < all.count && past_bar <= EDGE_LINES;
         distance++) {
        int line = line_from_edge(all, distance, is_far_edge);
        int level = level_of_line(planes, all, line);
        all.levels[line] = (uint8_t)FP_MAX(all.levels[line], level);
        past_bar += past_bar || all.levels[line] > BRIGHTEST_BAR;
    }
}

static lines lines_of(const fp_content_finder *finder, bool are_rows) {
    return (lines){.levels = are_rows ? finder->rows : finder->columns,
                   .count = are_rows ? finder->height : finder->width,
                   .length = are_rows ? finder->width : finder->height,
                   .are_rows = are_rows};
}

bool fp_content_add(fp_content_finder *finder, const fp_planes *planes) {
    if (!finder->columns) {
        finder->width = planes->luma.width;
        finder->height = planes->luma.height;
        finder->columns = calloc((size_t)finder->width + (size_t)finder->height, 1);
        if (!finder->columns)
            return false;
        finder->rows = finder->columns + finder->width;
    }
    finder->size_changes |=
        planes->luma.width != finder->width || planes->luma.height != finder->height;
    for (int edge = 0; edge < 4 && !finder->size_changes; edge++)
        add_from_edge(planes, lines_of(finder, edge / 2), edge % 2);
    return true;
}

static int bar_at_edge(lines all, bool is_far_edge) {
    int bar = 0;
    while (bar < all.count && all.levels[line_from_edge(all, bar, is_far_edge)] <= BRIGHTEST_BAR)
        bar++;
    if (bar + EDGE_LINES >= all.count)
        return 0;
    int outside = all.levels[line_from_edge(all, FP_MAX(bar - EDGE_LINES, 0), is_far_edge)];
    int inside = all.levels[line_from_edge(all, bar + EDGE_LINES, is_far_edge)];
    return inside - outside >= LEAST_EDGE ? bar : 0;
}

fp_box fp_content_box(const fp_content_finder *finder) {
    if (finder->size_changes)
        return (fp_box){.width = finder->width, .height = finder->height};
    lines columns = lines_of(finder, false), rows = lines_of(finder, true);
    fp_box box = {.left = bar_at_edge(columns, false), .top = bar_at_edge(rows, false)};
    box.width = finder->width - box.left - bar_at_edge(columns, true);
    box.height = finder->height - box.top - bar_at_edge(rows, true);
    return box;
}

void fp_content_free(fp_content_finder *finder) {
    free(finder->columns);
}
