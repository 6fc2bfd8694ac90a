/* One input, understood: its path, and what its row of a list or table says about it. */
#ifndef FP_TABLE_ROW_H
#define FP_TABLE_ROW_H

#include "lib/util/timeline.h"

/* What a column's name means to framepick. The values below FP_FACT_COUNT are the fp_facts. */
typedef enum {
    FP_ROLE_PATH = FP_FACT_COUNT,
    FP_ROLE_CLIPS,
    FP_ROLE_CLIP_NUMBER,
    FP_ROLE_SAMPLER,
    FP_ROLE_INDICES,
    FP_ROLE_SAMPLED, /* any other field that comes of sampling or extracting */
    FP_ROLE_EXTRA,
    FP_ROLE_NONE,
} fp_role;

typedef struct {
    fp_text name;
    fp_text value; /* checked JSON, or else plain text */
    int role;
    int prefixes; /* how many times input_ goes before the name */
    bool is_json;
    bool loose;    /* JSON that needs fp_put_json_compact */
    bool reserved; /* framepick can write a field of this name */
    bool used;     /* it has become one of framepick's fields, so it is not passed through */
} fp_cell;

typedef struct {
    fp_cell *at;
    size_t count, capacity;
} fp_cells;

/* One end of a clip, as the user gave it. */
typedef struct {
    int64_t value; /* a frame number, or microseconds */
    bool is_time;
} fp_clip_bound;

/* Starts and ends, in turn. */
typedef struct {
    fp_clip_bound *at;
    size_t count, capacity;
} fp_clip_bounds;

/* Its text belongs to the item and the parser that it came from. */
typedef struct {
    fp_text path;
    fp_cells cells;
    const fp_cell *by_role[FP_ROLE_NONE]; /* NULL where the row has none */
    const fp_clip_bounds *clips;          /* empty for the whole video */
    fp_facts facts;                       /* from a catalog or manifest */
    int64_t first_clip_number;            /* above 0 in a manifest's row for a later clip */
} fp_row;

#endif
