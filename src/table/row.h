/* One input, understood: its path, and what its row of a list or table says about it. */
#ifndef FP_TABLE_ROW_H
#define FP_TABLE_ROW_H

#include "lib/sampler/clips.h"
#include "lib/util/timeline.h"
#include "table/fields.h"
#include "table/scores.h"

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

#endif
