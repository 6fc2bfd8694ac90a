#include "lib/analysis/bars.h"

#include "lib/analysis/pixels.h"

enum {
    /* Out of 255. It is the limit of FFmpeg's cropdetect, which is 24 in the limited range. */
    BRIGHTEST_BAR = 9,
    /* A bar ends in a sharp edge, whereas a dark scene brightens gradually. So the luma must rise
     * by LEAST_EDGE between EDGE_LINES before the bar's end and EDGE_LINES after it. */
    LEAST_EDGE = 8,
    EDGE_LINES = 3,
    SAMPLES_A_LINE = 64,
    /* Bars leave at least this part of each side. A film of 2.39:1 in a 9:16 frame has 24%. */
    NARROWEST_PART = 5,
};

enum { LEFT, RIGHT, TOP, BOTTOM };

/* The rows or the columns of a picture, counted from one side. */
typedef struct {
    uint8_t *levels;
    int count, length;
    bool are_rows, is_far_side;
} lines;

static lines lines_of(const fp_bar_finder *finder, int side) {
    bool are_rows = side >= TOP;
    return (lines){.levels = are_rows ? finder->rows : finder->columns,
                   .count = are_rows ? finder->height : finder->width,
                   .length = are_rows ? finder->width : finder->height,
                   .are_rows = are_rows,
                   .is_far_side = side == RIGHT || side == BOTTOM};
}

static int line_at(lines all, int distance) {
    return all.is_far_side ? all.count - 1 - distance : distance;
}

/* One picture ---------------------------------------------------------------------------------- */

/* The sample `number` of those that are spread over `length` pixels of a line, from `start` on. */
static int sample_of(const fp_planes *planes, lines all, int distance, int start, int length,
                     int64_t number) {
    const fp_plane *luma = &planes->luma;
    int line = line_at(all, distance);
    int along = start + (int)((2 * number + 1) * length / (2 * (int64_t)SAMPLES_A_LINE));
    const uint8_t *row = luma->data + (all.are_rows ? line : along) * luma->stride;
    int x = all.are_rows ? along : line;
    return luma->depth == 8 ? row[x] : fp_narrow(((const uint16_t *)row)[x], luma->depth - 8);
}

static int level_of_line(const fp_planes *planes, lines all, int distance) {
    int sum = 0;
    for (int i = 0; i < SAMPLES_A_LINE; i++)
        sum += sample_of(planes, all, distance, 0, all.length, i);
    int level = (sum / SAMPLES_A_LINE - fp_black_of(planes)) * FP_WHITE / fp_span_of(planes);
    return FP_MIN(FP_MAX(level, 0), FP_WHITE);
}

/* Reads the black lines and the few that follow them, and raises their levels. */
static int count_black_lines(const fp_planes *planes, lines all) {
    int black = all.count;
    for (int distance = 0; distance < all.count && distance <= black + EDGE_LINES; distance++) {
        int level = level_of_line(planes, all, distance);
        uint8_t *highest = &all.levels[line_at(all, distance)];
        *highest = (uint8_t)FP_MAX(*highest, level);
        if (level > BRIGHTEST_BAR)
            black = FP_MIN(black, distance);
    }
    return black;
}

/* Whether the luma rises across the end of a side's black lines, along most of the picture. */
static bool has_edge(const fp_planes *planes, lines all, const int black_lines[FP_SIDES],
                     int side) {
    const float least_share = 0.6f;
    int bar = black_lines[side], start = black_lines[all.are_rows ? LEFT : TOP];
    int length = all.length - start - black_lines[all.are_rows ? RIGHT : BOTTOM];
    if (!bar || bar + EDGE_LINES >= all.count || length <= 0)
        return false;
    int rises = 0;
    for (int i = 0; i < SAMPLES_A_LINE; i++) {
        int outside = sample_of(planes, all, FP_MAX(bar - EDGE_LINES, 0), start, length, i);
        int inside = sample_of(planes, all, bar + EDGE_LINES, start, length, i);
        rises += inside - outside >= LEAST_EDGE;
    }
    return (float)rises >= least_share * SAMPLES_A_LINE;
}

bool fp_bar_finder_add(fp_bar_finder *finder, const fp_planes *planes, fp_margins *margins) {
    if (!finder->columns) {
        finder->width = planes->luma.width;
        finder->height = planes->luma.height;
        finder->columns = calloc((size_t)finder->width + (size_t)finder->height, 1);
        if (!finder->columns)
            return false;
        finder->rows = finder->columns + finder->width;
    }
    *margins = (fp_margins){0};
    finder->size_changes |=
        planes->luma.width != finder->width || planes->luma.height != finder->height;
    if (finder->size_changes)
        return true;
    for (int side = 0; side < FP_SIDES; side++)
        margins->black_lines[side] = count_black_lines(planes, lines_of(finder, side));
    for (int side = 0; side < FP_SIDES; side++)
        margins->has_edge[side] =
            has_edge(planes, lines_of(finder, side), margins->black_lines, side);
    return true;
}

void fp_bar_finder_free(fp_bar_finder *finder) {
    free(finder->columns);
}

/* The video's bars ----------------------------------------------------------------------------- */

static int bar_of_video(lines all) {
    int bar = 0;
    while (bar < all.count && all.levels[line_at(all, bar)] <= BRIGHTEST_BAR)
        bar++;
    if (bar + EDGE_LINES >= all.count)
        return 0;
    int outside = all.levels[line_at(all, FP_MAX(bar - EDGE_LINES, 0))];
    int inside = all.levels[line_at(all, bar + EDGE_LINES)];
    return inside - outside >= LEAST_EDGE ? bar : 0;
}

static fp_rect box_within(const int bars[FP_SIDES], fp_size size) {
    return (fp_rect){.left = bars[LEFT],
                     .top = bars[TOP],
                     .width = size.width - bars[LEFT] - bars[RIGHT],
                     .height = size.height - bars[TOP] - bars[BOTTOM]};
}

fp_rect fp_bar_finder_content(const fp_bar_finder *finder) {
    int bars[FP_SIDES] = {0};
    for (int side = 0; !finder->size_changes && side < FP_SIDES; side++)
        bars[side] = bar_of_video(lines_of(finder, side));
    return box_within(bars, (fp_size){.width = finder->width, .height = finder->height});
}

/* A clip's bars -------------------------------------------------------------------------------- */

/* The lines at one side that are black in all of the pictures. */
typedef struct {
    int lines;
    bool is_bar; /* at least half of the pictures that are not all black have an edge there */
} black_side;

static black_side find_black_side(const fp_margins *pictures, size_t count, int side, int all) {
    black_side black = {.lines = all};
    for (size_t i = 0; i < count; i++)
        black.lines = FP_MIN(black.lines, pictures[i].black_lines[side]);
    size_t lit = 0, with_edge = 0;
    for (size_t i = 0; i < count; i++) {
        int lines_of_picture = pictures[i].black_lines[side];
        lit += lines_of_picture < all;
        with_edge += pictures[i].has_edge[side] && lines_of_picture < black.lines + EDGE_LINES;
    }
    black.is_bar = with_edge && 2 * with_edge >= lit;
    return black;
}

/* Where the picture is too dark to show a bar's edge, the bar is as wide as the opposite one. */
static int bar_of_side(black_side side, black_side opposite) {
    if (side.is_bar)
        return side.lines;
    bool has_room = side.lines + EDGE_LINES > opposite.lines;
    return opposite.is_bar && has_room ? FP_MIN(side.lines, opposite.lines) : 0;
}

fp_rect fp_box_of_pictures(const fp_margins *pictures, size_t count, fp_size size,
                           fp_rect content) {
    int bars[FP_SIDES] = {content.left, size.width - content.left - content.width, content.top,
                          size.height - content.top - content.height};
    for (int near = LEFT; near <= TOP; near += 2) {
        int far = near + 1, all = near == LEFT ? size.width : size.height;
        black_side at_near = find_black_side(pictures, count, near, all);
        black_side at_far = find_black_side(pictures, count, far, all);
        int near_bar = FP_MAX(bar_of_side(at_near, at_far), bars[near]);
        int far_bar = FP_MAX(bar_of_side(at_far, at_near), bars[far]);
        if ((all - near_bar - far_bar) * NARROWEST_PART < all)
            continue;
        bars[near] = near_bar;
        bars[far] = far_bar;
    }
    return box_within(bars, size);
}
