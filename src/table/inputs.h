/* The options that say which inputs a run has, and how to find their paths and clips. */
#ifndef FP_TABLE_INPUTS_H
#define FP_TABLE_INPUTS_H

#include "lib/io/paths.h"
#include "lib/io/source.h"
#include "lib/util/error.h"
#include "lib/util/limits.h"
#include "table/row.h"
#include "text/buffer.h"

#define FP_CLIP_UNITS "frames|seconds"
enum { FP_CLIPS_IN_FRAMES, FP_CLIPS_IN_SECONDS };

typedef enum {
    FP_ROWS_NAME_VIDEOS, /* a list for --from */
    FP_ROWS_HOLD_FACTS,  /* a catalog */
    FP_ROWS_ARE_RECORDS, /* a manifest */
} fp_rows_kind;

#define FP_VIDEO_EXTENSIONS                                                                        \
    "mp4,m4v,mov,qt,mkv,webm,avi,ts,m2ts,mts,mpg,mpeg,m2v,vob,flv,f4v,wmv,asf,ogv,3gp,3g2,mxf,dv," \
    "divx,rm,rmvb,y4m,gif,h264,264,h265,265,hevc,ivf"

typedef struct {
    fp_text at[FP_MAX_SIDECARS]; /* without their dots */
    size_t count;
} fp_extensions;

typedef struct {
    fp_text at[FP_MAX_PER_CLIP_COLUMNS];
    size_t count;
} fp_column_names;

/* The values of an option that may be repeated. */
typedef struct {
    const char **at;
    size_t count, capacity;
} fp_strings;

/* A string is NULL if its option was not given. */
typedef struct {
    char *const *paths;
    size_t path_count;
    const char *list;  /* "-" is standard input */
    fp_text list_text; /* if it has data, it is the list's contents, and `list` only names it */
    fp_rows_kind rows;
    bool needs_clips; /* for `pack`: the rows are records, but their clips must be valid */
    int format;       /* 0 to detect it, else its index in fp_formats plus 1 */
    bool null_separated, raw_names;
    const char *root, *extensions;
    fp_strings prefixes; /* --remote */
    fp_remote *remote;   /* the client for those prefixes; NULL if there are none */
    const char *path_column, *path_template, *video_column;
    const char *clips_column, *start_column, *end_column, *scenes;
    fp_extensions sidecars;
    fp_column_names per_clip;
    fp_ratio frame_rate; /* for folders of images; zero if folders are not videos */
    int clip_unit;
    fp_clip_bounds clips; /* --clips, which overrides a row's own */
} fp_inputs;

/* Whether a comma-separated list, such as the value of --ext, includes the extension. */
bool fp_lists_extension(const char *extensions, fp_text extension);

/* Whether the path ends in one of `extensions`. NULL stands for FP_VIDEO_EXTENSIONS. */
bool fp_has_extension(fp_text path, const char *extensions);

/* Whether the PATHs may lead to Parquet files, whose videos come with columns. */
bool fp_paths_may_hold_rows(const fp_inputs *inputs);

/* The advice to give a user who passed videos where a list, catalog or manifest belongs. */
const char *fp_advice_for_videos(const fp_inputs *inputs);

/* The name of the list, for messages. */
const char *fp_list_name(const fp_inputs *inputs);

static inline fp_access fp_inputs_access(const fp_inputs *inputs) {
    return (fp_access){.remote = inputs->remote};
}

/* Whether a resolved path is a URL that this run reads remotely. */
static inline bool fp_inputs_take_as_url(const fp_inputs *inputs, const char *resolved) {
    return fp_is_remote_path(inputs->remote, fp_text_of(resolved));
}

/* Returns the path to open, with --root applied. The result replaces the contents of `out`. */
char *fp_inputs_resolve(const fp_inputs *inputs, fp_text path, fp_buffer *out);

/* Whether the path exists, or names a member of an archive that exists. The archive is not read. */
bool fp_input_exists(const fp_inputs *inputs, fp_text path);

#endif
