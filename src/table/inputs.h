/* Which inputs the user named. */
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
    FP_ROWS_NAME_VIDEOS,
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

/* The values of an option that may be repeated. */
typedef struct {
    const char **at;
    size_t count, capacity;
} fp_strings;

/* Strings are NULL where the option was not given. */
typedef struct {
    char *const *paths;
    size_t path_count;
    const char *list; /* "-" is standard input */
    fp_rows_kind rows;
    int format; /* 0 to detect it, else 1 more than its place in fp_formats */
    bool null_separated, raw_names;
    const char *root, *extensions;
    fp_strings prefixes; /* --remote */
    fp_remote *remote;   /* made of those; NULL without any */
    const char *path_column, *path_template, *video_column;
    const char *clips_column, *start_column, *end_column, *scenes;
    fp_extensions sidecars;
    fp_ratio frame_rate; /* of a folder of images; zero where a folder is no video */
    int clip_unit;
    fp_clip_bounds clips; /* --clips, which overrides a row's own */
} fp_inputs;

/* Whether a list with commas, such as that of --ext, has it. */
bool fp_lists_extension(const char *extensions, fp_text extension);

/* Whether the name ends in one of the extensions, or in a usual one where that is NULL. */
bool fp_has_extension(fp_text path, const char *extensions);

/* Whether the PATHs may lead to Parquet files, whose videos come with columns. */
bool fp_paths_may_hold_rows(const fp_inputs *inputs);

/* What to do with videos that were given in the place of the list. */
const char *fp_advice_for_videos(const fp_inputs *inputs);

/* For messages. */
const char *fp_list_name(const fp_inputs *inputs);

static inline fp_access fp_inputs_access(const fp_inputs *inputs) {
    return (fp_access){.remote = inputs->remote};
}

/* Whether a path, once it is resolved, is a URL that the run would take for one. */
static inline bool fp_inputs_take_as_url(const fp_inputs *inputs, const char *resolved) {
    return fp_is_remote_path(inputs->remote, fp_text_of(resolved));
}

/* Where to open a path, given --root. The result lives in `out`. */
char *fp_inputs_resolve(const fp_inputs *inputs, fp_text path, fp_buffer *out);

/* Whether a file, or an archive that may hold it, is there. */
bool fp_input_exists(const fp_inputs *inputs, fp_text path);

#endif
