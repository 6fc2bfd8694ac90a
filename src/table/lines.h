/* For the formats that are read a line at a time. */
#ifndef FP_TABLE_LINES_H
#define FP_TABLE_LINES_H

#include "table/format.h"
#include "table/item.h"
#include "table/stream.h"

/* Gives the next line that is not blank, trimmed, without consuming it. Start with *from at 0. */
bool fp_look_ahead(fp_stream *stream, size_t *from, fp_text *line);

/* The first two characters that are not white space, or NULs. A whole array may be one line. */
void fp_first_marks(fp_stream *stream, char marks[2]);

/* A format's `next`, for items of one kind. */
bool fp_next_line(fp_list *list, fp_item_kind kind, fp_item *item);

#endif
