/* A contact sheet: a record's frames in a grid, each with its index and time. Below them are the
 * video's path, and a timeline that shows the frames and the clips. */
#ifndef FP_CLI_PICTURES_SHEET_H
#define FP_CLI_PICTURES_SHEET_H

#include "cli/pictures/encode.h"
#include "lib/util/error.h"
#include "lib/util/timeline.h"
#include "text/buffer.h"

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
    const fp_ranges *clips;      /* empty for the whole video */
    int64_t frames;              /* how many the video has */
    const fp_timeline *timeline; /* a frame past its end is shown without a time */
} fp_sheet_labels;

/* Draws everything but the pictures, which will have the size of `first`. */
bool fp_sheet_start(fp_sheet *sheet, const fp_sheet_labels *labels, const fp_image *first,
                    fp_error *error);

/* Draws the picture of `indices[position]` into its cell. */
void fp_sheet_place(fp_sheet *sheet, size_t position, const fp_image *picture);

#endif
