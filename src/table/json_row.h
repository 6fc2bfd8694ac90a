/* Rows that are JSON, whatever stands between them. */
#ifndef FP_TABLE_JSON_ROW_H
#define FP_TABLE_JSON_ROW_H

#include "framepick.h"
#include "table/format.h"
#include "table/item.h"
#include "table/stream.h"

/* Whether the text starts with an object. *line is then its first line, which ends at *from. */
bool fp_starts_with_object(fp_stream *stream, size_t *from, fp_text *line);

/* Adds an object's members to the row's cells. */
bool fp_split_object(fp_parser *parser, fp_text object, fp_error *error);

/* A format's `split`, for an object, a path in quotes, or a line of a rejects file. */
bool fp_split_json(fp_parser *parser, const fp_item *item, fp_error *error);

#endif
