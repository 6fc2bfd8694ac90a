/* Black bars: the rows and columns at a picture's edges that are black.
 *
 * The video's bars are the lines that are black in all of its pictures. A clip may have wider ones.
 * It has few pictures, in which a dark scene or a title could pass for bars, so those must meet a
 * stricter test: a sharp, straight edge that stays in its place. */
#ifndef FP_ANALYSIS_BARS_H
#define FP_ANALYSIS_BARS_H

#include "lib/video/scale/planes.h"
#include "lib/video/shape.h"

/* The left, right, top and bottom. */
enum { FP_SIDES = 4 };

/* What one picture shows of its bars. */
typedef struct {
    int64_t frame;
    int black_lines[FP_SIDES];
    bool has_edge[FP_SIDES]; /* the black lines end as a bar does */
} fp_margins;

/* Start with a zeroed one. */
typedef struct {
    int width, height;       /* of the first picture */
    bool size_changes;       /* then the video counts as having no bars */
    uint8_t *columns, *rows; /* each one's highest mean luma so far, in one allocation */
} fp_bar_finder;

/* Fills all of *margins but its frame. False if memory has run out. */
bool fp_bar_finder_add(fp_bar_finder *finder, const fp_planes *planes, fp_margins *margins);

/* The part inside the video's bars. At least one picture must have been added. */
fp_rect fp_bar_finder_content(const fp_bar_finder *finder);

void fp_bar_finder_free(fp_bar_finder *finder);

/* The part of `content` that is inside the bars of `count` pictures, which have this size. */
fp_rect fp_box_of_pictures(const fp_margins *pictures, size_t count, fp_size size, fp_rect content);

#endif
