/* A font of dots for printable ASCII. */
#ifndef FP_CLI_PICTURES_SHEET_H
#define FP_CLI_PICTURES_SHEET_H

#include <stdbool.h>
#include <stdint.h>

#include "lib/util/error.h"
#include "lib/util/timeline.h"
#include "lib/video/image.h"
#include "text/buffer.h"

/* In dots. The last two rows are below the baseline. */
enum { FP_GLYPH_WIDTH = 5, FP_GLYPH_HEIGHT = 9 };

/* Counted from the top left. Every byte that is not printable ASCII has one checkered glyph. */
bool fp_glyph_has_dot(char character, int x, int y);

/* A contact sheet: the picked frames with their numbers and times, above the video's path and a
 * timeline with its clips. */

/* Start with a zeroed one. */
typedef struct {
    fp_image image;
    fp_buffer memory;
    int columns, cell_width, cell_height, scale;
} fp_sheet;

/* What a sheet says of its pictures. */
typedef struct {
    fp_text path; /* any bytes */
    const fp_ints *indices;
    const fp_ranges *clips;      /* none for the whole video */
    int64_t frames;              /* of the video */
    const fp_timeline *timeline; /* a frame past its end is shown without a time */
} fp_sheet_labels;

/* Draws everything but the pictures, which will have the size of `first`. */
bool fp_sheet_start(fp_sheet *sheet, const fp_sheet_labels *labels, const fp_image *first,
                    fp_error *error);

/* Draws the picture of the index at `position`. */
void fp_sheet_place(fp_sheet *sheet, size_t position, const fp_image *picture);

#endif
