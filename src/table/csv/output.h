/* Records as delimited text: what the formats csv and tsv share. */
#ifndef FP_TABLE_CSV_OUTPUT_H
#define FP_TABLE_CSV_OUTPUT_H

#include "table/format.h"

void fp_put_csv_header(fp_writer *writer, char delimiter, fp_buffer *out);
void fp_put_csv_record(fp_writer *writer, char delimiter, const fp_record *record, fp_buffer *out);

#endif
