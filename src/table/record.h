/* One line of output, as typed values under names. Every format is written from it. */
#ifndef FP_TABLE_RECORD_H
#define FP_TABLE_RECORD_H

#include "table/row.h"

typedef struct {
    fp_text name;
    fp_value value;
    bool is_ours; /* so the name needs no escapes */
} fp_named_value;

/* Start with a zeroed one. It keeps its memory from record to record. */
typedef struct {
    fp_named_value *at;
    size_t count, capacity;
    fp_buffer names; /* those that differ from their cell's */
} fp_record;

static inline void fp_record_clear(fp_record *record) {
    record->count = record->names.size = 0;
}

/* Member by member: a wider copy would wait for the stores that have just made the value. */
static inline void fp_record_append(fp_record *record, fp_text name, bool is_ours, fp_value value) {
    record->at = fp_reserve(record->at, &record->capacity, record->count + 1, sizeof *record->at);
    fp_named_value *added = &record->at[record->count++];
    added->name = name;
    added->value.type = value.type;
    added->value.list.at = value.list.at;
    added->value.list.count = value.list.count;
    added->is_ours = is_ours;
}

static inline void fp_record_add(fp_record *record, fp_field_id field, fp_value value) {
    fp_record_append(record, fp_fields[field].name, true, value);
}

/* The path, and each fact that is known. */
void fp_record_add_facts(fp_record *record, fp_text path, const fp_facts *facts);

/* Each field that is known, for a record of `count` clips from the `first` on. */
void fp_record_add_scores(fp_record *record, const fp_scores *scores, size_t first, size_t count);

/* What a cell is called in a record: its name, behind its prefixes. */
void fp_put_output_name(fp_buffer *out, const fp_cell *cell);

/* Room in `names` for every cell, so that those kept there do not move. */
void fp_record_reserve_names(fp_record *record, const fp_cells *cells);

fp_value fp_cell_value(const fp_cell *cell);

/* The cells that pass through. */
void fp_record_add_cells(fp_record *record, const fp_cells *cells);

/* Appends it as one JSON object. */
void fp_put_json_record(fp_buffer *out, const fp_record *record);

void fp_record_free(fp_record *record);

/* A manifest's row as a record again, whatever format it was saved in. */

/* Fills an empty record with all of the row's fields but `files`. framepick's own get their types
 * back, and `indices` are the row's, as they were read. */
void fp_record_of_row(fp_record *record, const fp_row *row, const fp_ints *indices);

#endif
