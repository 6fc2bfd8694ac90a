/* The boxes of a record: the parts of its picture that are inside the black bars. */
#ifndef FP_TABLE_BOXES_H
#define FP_TABLE_BOXES_H

#include "lib/analysis/analysis.h"
#include "table/record.h"

/* Parses [[LEFT,TOP,WIDTH,HEIGHT],...], or one such box. The result replaces that in `boxes`. */
bool fp_parse_boxes(fp_text text, fp_rects *boxes);

/* The smallest box that holds those of a cell. False if it has anything else. */
bool fp_box_of_cell(const fp_cell *cell, fp_rect *box);

/* For --crop-bars: the smallest box that holds those of `clip_box`, or `content_box` if that has no
 * value. Each is the text of the field. `clip_count` is 0 if it is unknown. Fails with FP_BAD_ROW.
 */
bool fp_choose_box(fp_text clip_box, fp_text content_box, size_t clip_count, fp_rect *box,
                   fp_error *error);

/* The same for the cells of a manifest's row. */
bool fp_box_of_row(const fp_row *row, fp_rect *box, fp_error *error);

/* The same for the fields of a record. `scratch` is working memory. */
bool fp_box_of_record(const fp_record *record, fp_buffer scratch[2], fp_rect *box, fp_error *error);

#endif
