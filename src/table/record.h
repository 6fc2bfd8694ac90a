/* A record is one line of output: typed values with names. Every format is written from records. */
#ifndef FP_TABLE_RECORD_H
#define FP_TABLE_RECORD_H

#include "table/row.h"

typedef struct {
    fp_text name;
    fp_value value;
    bool is_ours; /* one of framepick's fields, so the name needs no escapes */
} fp_named_value;

/* Start with a zeroed record. It keeps its memory when it is cleared. */
typedef struct {
    fp_named_value *at;
    size_t count, capacity;
    fp_buffer names; /* storage for names that differ from their cell's */
} fp_record;

static inline void fp_record_clear(fp_record *record) {
    record->count = record->names.size = 0;
}

/* The value is copied member by member: one wide load would stall on the narrow stores that have
 * just built it. */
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

/* The value of one of framepick's fields, or NULL. */
const fp_value *fp_record_find(const fp_record *record, fp_field_id field);

/* Adds the path, and each fact that is known. */
void fp_record_add_facts(fp_record *record, fp_text path, const fp_facts *facts);

/* Adds each score that is known, for `count` clips that start at index `first`. */
void fp_record_add_scores(fp_record *record, const fp_scores *scores, size_t first, size_t count);

/* Appends a cell's name in the output, with its input_ prefixes. */
void fp_put_output_name(fp_buffer *out, const fp_cell *cell);

/* Reserves room in `names` for all cells, so that the names stored there do not move. */
void fp_record_reserve_names(fp_record *record, const fp_cells *cells);

fp_value fp_cell_value(const fp_cell *cell);

/* Adds the cells that did not become one of framepick's fields. */
void fp_record_add_cells(fp_record *record, const fp_cells *cells);

/* Appends the record as one JSON object. */
void fp_put_json_record(fp_buffer *out, const fp_record *record);

void fp_record_free(fp_record *record);

/* Turns a manifest's row back into a record, whatever format the manifest was saved in. The record
 * must be empty, and gets every field but `files`. framepick's own fields get their types back.
 * `indices` are the row's indices, already parsed. */
void fp_record_of_row(fp_record *record, const fp_row *row, const fp_ints *indices);

#endif
