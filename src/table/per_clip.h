/* --per-clip: a user's columns that hold a list, with an entry for each of the row's clips.
 *
 * The lists are split into their entries once. A record then gets the entries of its own clips,
 * whichever of the row's clips were dropped or split on the way. */
#ifndef FP_TABLE_PER_CLIP_H
#define FP_TABLE_PER_CLIP_H

#include "table/inputs.h"
#include "table/record.h"

/* One such column of a row. */
typedef struct {
    const fp_cell *cell;
    bool is_list;   /* if not, the cell itself is the one entry */
    fp_buffer json; /* the entries, without white space */
    fp_ints ends;   /* of each entry in `json` */
} fp_clip_list;

/* Start with a zeroed one. It keeps its memory from row to row. */
typedef struct {
    fp_clip_list at[FP_MAX_PER_CLIP_COLUMNS];
    size_t count;
    bool fit_clips; /* fp_check_clip_lists has passed */
    fp_buffer scratch;
    fp_buffer taken[FP_MAX_PER_CLIP_COLUMNS]; /* the lists of the latest record */
} fp_clip_lists;

/* Reads the row's columns of --per-clip. One that is absent or has no value is left out. The row's
 * cells must not move afterwards. */
bool fp_read_clip_lists(fp_clip_lists *lists, const fp_inputs *inputs, const fp_row *row,
                        fp_error *error);

/* Fails unless each list has an entry for each clip. A row without clips counts as one. */
bool fp_check_clip_lists(fp_clip_lists *lists, const fp_inputs *inputs, const fp_row *row,
                         fp_error *error);

/* The entry of the row's clip `number`, as a cell. */
fp_cell fp_clip_entry(const fp_clip_list *list, size_t number);

/* Which entries a record gets. */
typedef struct {
    const int64_t *origins; /* for each of its clips, the number of the row's clip that holds it */
    size_t count;
    bool is_single; /* it gets its one entry in place of a list */
} fp_entry_choice;

/* As fp_record_add_cells, with the chosen entries in place of the lists. */
bool fp_record_add_entries(fp_record *record, const fp_cells *cells, fp_clip_lists *lists,
                           fp_entry_choice choice, fp_error *error);

/* Finds a column that looks as if it belongs in --per-clip: a list with as many entries as the row
 * has clips. NULL if there is none. */
const fp_cell *fp_find_unfollowed_list(fp_clip_lists *lists, const fp_row *row);

void fp_clip_lists_free(fp_clip_lists *lists);

#endif
