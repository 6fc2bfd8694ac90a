/* The parts of a record, as JSON. Every other format is made from that. */
#ifndef FP_TABLE_RECORD_H
#define FP_TABLE_RECORD_H

#include "lib/util/json.h"
#include "table/row.h"

/* Opens the object: the path and each known fact. */
void fp_put_record_start(fp_buffer *out, fp_text path, const fp_facts *facts);

void fp_put_int_field(fp_buffer *out, const char *name, int64_t value);
void fp_put_list_field(fp_buffer *out, const char *name, const int64_t *values, size_t count);
void fp_put_clips_field(fp_buffer *out, const fp_range *clips, size_t count);
void fp_put_timestamps_field(fp_buffer *out, const fp_timeline *timeline, const fp_ints *indices);

/* A cell as a member of the open object. */
void fp_put_cell(fp_buffer *out, const fp_cell *cell);

/* Adds the cells that pass through, and closes the object and the line. */
void fp_put_record_end(fp_buffer *out, const fp_cells *cells);

#endif
