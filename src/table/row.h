/* The unit of work: what the feeder cuts out of the inputs, and a worker makes a row of. */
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

/* These numbers are hashed into state files, so they never change. */
typedef enum {
    FP_ITEM_PATH,         /* taken as it is */
    FP_ITEM_LINE,         /* a path as someone typed it */
    FP_ITEM_LABELS,       /* a path and its labels */
    FP_ITEM_CELLS,        /* a table row's cells, each ended by a NUL */
    FP_ITEM_JSON,         /* not yet checked */
    FP_ITEM_PROBLEM,      /* a path, a NUL, a message, a NUL and the start of the row */
    FP_ITEM_ROW_AND_PATH, /* a JSON object, a NUL and a path: a video in Parquet, with its row */
} fp_item_kind;

/* One input, cut out of its list or found in its folder, but not yet understood. */
typedef struct {
    fp_text text;
    int64_t line; /* 0 where it is not from a list */
    fp_listed listed;
    /* Of a Parquet row: a bit for each column, and the last for all later ones. */
    uint64_t float32_columns;
    fp_item_kind kind;
    fp_cause cause;   /* of a problem */
    bool is_in_group; /* with the item before, which names the same video */
} fp_item;

/* The bit of `float32_columns` for the column at a place. */
static inline uint64_t fp_column_bit(size_t place) {
    return UINT64_C(1) << FP_MIN(place, 63);
}

/* An item that stands for a reject. Its text lives in `memory`. */
fp_item fp_problem_item(fp_buffer *memory, fp_text path, int64_t line, const fp_error *problem,
                        fp_text row);

/* Takes the next cell off a row's text. */
static inline bool fp_take_cell(fp_text *rest, fp_text *cell) {
    return rest->size && fp_text_split(rest, '\0', cell);
}

/* One input, understood: its path, and what its row of a list or table says about it. */

/* Sets a column apart from the field of the same name. */
#define FP_INPUT_PREFIX "input_"

typedef struct {
    fp_text name;
    fp_text value;     /* checked JSON, or else plain text */
    fp_field_id field; /* that its name stands for */
    int prefixes;      /* how many times FP_INPUT_PREFIX goes before the name */
    bool is_json;
    bool is_float32; /* of Parquet: its number has only that precision */
    bool loose;      /* JSON that needs fp_put_json_compact */
    bool reserved;   /* framepick can write a field of this name */
    bool used;       /* it has become one of framepick's fields, so it is not passed through */
} fp_cell;

typedef struct {
    fp_cell *at;
    size_t count, capacity;
} fp_cells;

/* Its text belongs to the item and the parser that it came from. */
typedef struct {
    fp_text path;
    fp_text address;   /* what is opened: the path, with any secrets that its URL came with */
    bool has_own_path; /* which no column gives */
    fp_cells cells;
    const fp_cell *by_field[FP_NO_FIELD]; /* NULL where the row has none */
    const fp_clip_bounds *clips;          /* empty for the whole video */
    fp_facts facts;                       /* from a catalog or manifest */
    fp_scores scores;                     /* likewise: those of `clips` */
    int64_t first_clip_number;            /* above 0 in a manifest's row for a later clip */
} fp_row;

/* The value of a cell, whether it came from CSV or JSON. */

/* Plain text: a JSON string is decoded. Where that takes memory it goes at the end of `memory`,
 * which must have room for the cell's value if earlier text in it is to stay in place. */
static inline fp_text fp_cell_text(const fp_cell *cell, fp_buffer *memory) {
    bool is_string = cell->is_json && fp_json_is_string(cell->value);
    return is_string ? fp_json_string_text(cell->value, memory) : cell->value;
}

/* Empty, null, NaN or None: how tools write a gap. */
bool fp_is_gap(fp_text text);

/* Fills row->facts from the row's own cells. A gap leaves its fact unknown. So does a value that
 * makes no sense, unless its fact is in `vital`. */
bool fp_row_read_facts(fp_row *row, fp_field_set vital, fp_buffer *memory, fp_error *error);

/* Where a comma is the decimal mark, 1.000 is a thousand; elsewhere 1,000 is. */
bool fp_may_group_thousands(fp_text text);

/* Also with a decimal comma, or as a fraction. */
bool fp_parse_loose_real(fp_text text, double *value);

/* A number in any spelling that a catalog may have for it. */
bool fp_cell_number(const fp_cell *cell, bool whole, double *value);

/* What stands between the brackets of a list, also of one in a string. Its data is NULL for any
 * other value. */
fp_text fp_cell_list(const fp_cell *cell);

/* A list of whole numbers, which replaces the contents of `values`. */
bool fp_cell_ints(const fp_cell *cell, fp_buffer *memory, fp_ints *values, fp_error *error);

/* The mark that keeps a spreadsheet from running a cell as a formula. */

/* What to write before a cell's text: often nothing. Text that looks guarded gets one more guard,
 * so that taking one off always gives the text back. */
const char *fp_guard_for(fp_text text, bool is_path);

/* A quick test that rules out nearly every cell. */
static inline bool fp_may_be_guarded(fp_text text) {
    return text.size && (text.data[0] == '\'' || text.data[0] == '.');
}

fp_text fp_without_guard(fp_text text, bool is_path);

#endif
