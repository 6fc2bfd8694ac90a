/* The model of table/: an input is first an item, then a row, and finally one or more records.
 *
 *   list --list.h--> item --parser.h--> row --dataset/--> record --format.h--> text
 *
 * An item is the raw text of one input: a line, a JSON object, or the cells of a CSV row. One
 * thread cuts the items out of a list. It feeds all workers, so it does as little else as it can.
 *
 * A row is an item that a worker has parsed: a path, and cells that point into the item's text. A
 * cell whose name means something to framepick, such as `frames` or `clips`, becomes one of the
 * row's fields (columns.h). The other cells are copied to the output unchanged.
 *
 * A record is one line of output, as typed values with names (record.h). A format writes it. */
#ifndef FP_TABLE_ROW_H
#define FP_TABLE_ROW_H

#include "framepick.h"
#include "lib/io/opener.h"
#include "lib/sampler/clips.h"
#include "lib/util/error.h"
#include "lib/util/text.h"
#include "lib/util/timeline.h"
#include "table/fields.h"
#include "table/scores.h"
#include "text/buffer.h"
#include "text/json.h"

/* These numbers are hashed into state files, so they must never change. */
typedef enum {
    FP_ITEM_PATH,         /* a path, used exactly as it is */
    FP_ITEM_LINE,         /* a typed path, which may have spaces or quotes around it */
    FP_ITEM_LABELS,       /* a path and its labels */
    FP_ITEM_CELLS,        /* a table row's cells, each ended by a NUL */
    FP_ITEM_JSON,         /* JSON that has not been validated yet */
    FP_ITEM_PROBLEM,      /* a reject: path, NUL, message, NUL, and the start of the row */
    FP_ITEM_ROW_AND_PATH, /* a video in Parquet: its row as a JSON object, NUL, and its path */
} fp_item_kind;

/* One input from a list or a folder, before it is parsed. */
typedef struct {
    fp_text text;
    int64_t line; /* its line in the list; 0 if it is not from a list */
    fp_listing_hint listed;
    /* For a Parquet row: the columns that have less precision than a double. See fp_column_bit. */
    uint64_t float32_columns;
    fp_item_kind kind;
    fp_cause cause;   /* for FP_ITEM_PROBLEM */
    bool is_in_group; /* the previous item names the same video */
} fp_item;

/* The bit for a column in a set of columns. All columns from the 64th on share the last bit. */
static inline uint64_t fp_column_bit(size_t place) {
    return UINT64_C(1) << FP_MIN(place, 63);
}

/* Makes an item for an input that is already known to be a reject. Its text is kept in `memory`. */
fp_item fp_problem_item(fp_buffer *memory, fp_text path, int64_t line, const fp_error *problem,
                        fp_text row);

/* Removes the first cell from a series of cells that are each ended by a NUL. False at the end. */
static inline bool fp_take_cell(fp_text *rest, fp_text *cell) {
    return rest->size && fp_text_split(rest, '\0', cell);
}

/* Goes before the name of a user's column that clashes with one of framepick's: input_frames. */
#define FP_INPUT_PREFIX "input_"

typedef struct {
    fp_text name;
    fp_text value;     /* validated JSON if `is_json`, else plain text */
    fp_field_id field; /* the field that the name stands for, or FP_NO_FIELD */
    int prefixes;      /* how many times FP_INPUT_PREFIX goes before the name */
    bool is_json;
    bool is_float32; /* a Parquet number with only that precision */
    bool loose;      /* JSON with white space, NaN or Infinity; see fp_put_json_compact */
    bool reserved;   /* framepick can write a field of this name */
    bool used;       /* it became one of framepick's fields, so it is not copied to the output */
} fp_cell;

typedef struct {
    fp_cell *at;
    size_t count, capacity;
} fp_cells;

/* A parsed input. Its text points into the item and the parser that it came from. */
typedef struct {
    fp_text path;
    fp_text address;   /* the path to open, which unlike `path` keeps the secrets of a URL */
    bool has_own_path; /* the path came with the item, not from a column */
    fp_cells cells;
    const fp_cell *by_field[FP_NO_FIELD]; /* the cell of each field, or NULL */
    const fp_clip_bounds *clips;          /* empty for the whole video */
    fp_facts facts;                       /* from a catalog or manifest */
    fp_scores scores;                     /* from a catalog or manifest, for `clips` */
    int64_t first_clip_number; /* above 0 if the row is a manifest's record of a later clip */
} fp_row;

/* Reading the value of a cell, whether it came from CSV or JSON. */

/* Returns the cell as plain text, with a JSON string decoded. Decoded text is appended to `memory`.
 * If earlier text there must not move, `memory` needs room for the cell's value. */
static inline fp_text fp_cell_text(const fp_cell *cell, fp_buffer *memory) {
    bool is_string = cell->is_json && fp_json_is_string(cell->value);
    return is_string ? fp_json_string_text(cell->value, memory) : cell->value;
}

/* Whether the text is one of the ways in which tools write a missing value: empty, null, NaN, None,
 * NA and the like. */
bool fp_is_missing_value(fp_text text);

/* Fills row->facts from the row's cells. A missing value leaves its fact unknown. So does an
 * invalid value, unless the fact is in `required`: then the call fails. */
bool fp_row_read_facts(fp_row *row, fp_field_set required, fp_buffer *memory, fp_error *error);

/* Whether a number such as 1,000 or 1.000 may have a thousands separator. Which of the two means a
 * thousand depends on the locale that wrote it. */
bool fp_may_group_thousands(fp_text text);

/* Like fp_parse_real, but also accepts a decimal comma (29,97) and a fraction (30000/1001). */
bool fp_parse_loose_real(fp_text text, double *value);

/* Reads a number in any spelling that a catalog may use. With `whole`, it must be an integer. */
bool fp_cell_number(const fp_cell *cell, bool whole, double *value);

/* Returns the text between the brackets of a list, also of a list inside a string: "[1,2]". For any
 * other value, the result's `data` is NULL. */
fp_text fp_cell_list(const fp_cell *cell);

/* Reads a list of whole numbers, which replaces the contents of `values`. */
bool fp_cell_ints(const fp_cell *cell, fp_buffer *memory, fp_ints *values, fp_error *error);

/* A spreadsheet runs a cell such as =A1 as a formula. To prevent that, framepick writes a guard
 * before such a cell: ./ before a path, and ' before other text. It removes the guards when it
 * reads its own tables. */

/* Returns the guard that the text needs, which is usually "". Text that already looks guarded gets
 * a second guard, so that removing one always gives the original text. */
const char *fp_guard_for(fp_text text, bool is_path);

/* A quick test that spares nearly every cell a call of fp_without_guard. */
static inline bool fp_may_be_guarded(fp_text text) {
    return text.size && (text.data[0] == '\'' || text.data[0] == '.');
}

fp_text fp_without_guard(fp_text text, bool is_path);

#endif
