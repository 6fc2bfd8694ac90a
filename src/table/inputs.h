/* Which inputs the user named, and the items that they become. */
#ifndef FP_TABLE_INPUTS_H
#define FP_TABLE_INPUTS_H

#include "lib/util/error.h"
#include "table/row.h"

#define FP_LIST_FORMATS "auto|list|labels|csv|jsonl|json|plain-tsv|quoted-tsv"
typedef enum {
    FP_LIST_AUTO,
    FP_LIST_PATHS,
    FP_LIST_LABELS,
    FP_LIST_CSV,
    FP_LIST_JSONL,
    FP_LIST_JSON,
    FP_LIST_PLAIN_TSV, /* the last two are FP_LIST_CSV once the list is open */
    FP_LIST_QUOTED_TSV,
} fp_list_format;

#define FP_CLIP_UNITS "frames|seconds"
enum { FP_CLIPS_IN_FRAMES, FP_CLIPS_IN_SECONDS };

typedef enum {
    FP_ROWS_NAME_VIDEOS,
    FP_ROWS_HOLD_FACTS,  /* a catalog */
    FP_ROWS_ARE_RECORDS, /* a manifest */
} fp_rows_kind;

#define FP_VIDEO_EXTENSIONS                                                                        \
    "mp4,m4v,mov,qt,mkv,webm,avi,ts,m2ts,mts,mpg,mpeg,m2v,vob,flv,f4v,wmv,asf,ogv,3gp,3g2,mxf,dv," \
    "divx,rm,rmvb,y4m,gif,h264,264,h265,265,hevc,ivf"

/* Strings are NULL where the option was not given. */
typedef struct {
    char *const *paths;
    size_t path_count;
    const char *list; /* "-" is standard input */
    fp_rows_kind rows;
    int format; /* an fp_list_format */
    bool null_separated, raw_names;
    const char *root, *extensions;
    const char *path_column, *path_template, *clips_column, *scenes;
    int clip_unit;
    fp_clip_bounds clips; /* --clips, which overrides a row's own */
} fp_inputs;

typedef enum {
    FP_ITEM_PATH,    /* taken as it is */
    FP_ITEM_LINE,    /* a path as someone typed it */
    FP_ITEM_LABELS,  /* a path and its labels */
    FP_ITEM_CELLS,   /* a CSV row's cells, each ended by a NUL */
    FP_ITEM_JSON,    /* not yet checked */
    FP_ITEM_PROBLEM, /* a path, a NUL, a message, a NUL and the start of the row */
} fp_item_kind;

/* One input, cut out of its list or found in its folder, but not yet understood. */
typedef struct {
    fp_text text;
    int64_t line;                       /* 0 where it is not from a list */
    int64_t member_offset, member_size; /* in its tar; 0 where not known */
    fp_item_kind kind;
    fp_cause cause; /* of a problem */
} fp_item;

/* An item that stands for a reject. Its text lives in `memory`. */
fp_item fp_problem_item(fp_buffer *memory, fp_text path, int64_t line, const fp_error *problem,
                        fp_text row);

/* Whether the name ends in one of the extensions, or in a usual one where that is NULL. */
bool fp_has_extension(fp_text path, const char *extensions);

/* What to do with videos that were given in the place of the list. */
const char *fp_advice_for_videos(const fp_inputs *inputs);

/* Whether a file, or a tar that may hold it, is there. */
bool fp_input_exists(const fp_inputs *inputs, fp_text path);

#endif
