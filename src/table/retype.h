/* A manifest's row as a record again, whatever format it was saved in. */
#ifndef FP_TABLE_RETYPE_H
#define FP_TABLE_RETYPE_H

#include "table/record.h"
#include "table/row.h"

/* Fills an empty record with all of the row's fields but `files`. framepick's own get their types
 * back, and `indices` are the row's, as they were read. */
void fp_record_of_row(fp_record *record, const fp_row *row, const fp_ints *indices);

#endif
