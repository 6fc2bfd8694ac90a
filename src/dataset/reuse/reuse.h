/* --reuse: takes what is known of a video from an earlier catalog, instead of reading the video.
 *
 * The catalogs are loaded once, before the workers start. Each row that is intact and has this
 * run's settings (probed_with.h) becomes a stored video (stored_video.h), in a hash map on disk
 * (file_map.h) whose key is the row's path and settings. A worker then looks up each input, and
 * reuses the stored video if the file still has the same version.
 *
 * The records must equal those of a run without --reuse, so in any doubt the video is read. */
#ifndef FP_DATASET_REUSE_REUSE_H
#define FP_DATASET_REUSE_REUSE_H

#include "dataset/input/preview.h"
#include "dataset/options.h"
#include "dataset/reuse/file_map.h"
#include "dataset/reuse/stored_video.h"
#include "dataset/row_reader.h"

typedef enum {
    FP_REUSE_NOT_TRIED, /* the input was not looked up, or the catalogs have no usable row at all */
    FP_REUSE_NO_ROW,    /* no row has the input's path and settings */
    FP_REUSE_STALE,     /* a row has them, but its video has changed or it lacks a needed field */
    FP_REUSE_FOUND,
} fp_reuse_result;

/* Start with a zeroed one. */
typedef struct {
    fp_file_map videos;

    fp_reuse_result result; /* for the latest input. The next three are set with FP_REUSE_FOUND. */
    fp_stored_video video;
    bool lacks_clips; /* the row has only the clips that this run's --where keeps */
    fp_ints origins;  /* with --per-clip columns: the given clip that holds each of the video's */

    fp_buffer settings, key, entry;
} fp_reuse;

/* What became of one catalog's rows. Those without a version are not counted. */
typedef struct {
    const char *name; /* for messages */
    bool is_binary;   /* it has no lines, so `first_bad_line` is a row's number */
    int64_t usable_rows;

    int64_t bad_rows; /* unreadable, incomplete, or edited since probe wrote them */
    int64_t first_bad_line;
    fp_error first_fault;

    int64_t other_rows; /* made with other settings */
    /* This run's settings and the first such row's, cut to a length that suits a message. */
    char run_settings[128], other_settings[128];
} fp_catalog_summary;

/* Loads the catalog `settings->reuse.at[number]`. Of its rows with the same path and settings, the
 * last one counts. `run` tells how the run reads its own inputs. */
bool fp_reuse_load(fp_reuse *reuse, const fp_sample_settings *settings, size_t number,
                   const fp_row_preview *run, fp_catalog_summary *summary, fp_error *error);

/* Looks up the reader's current row, whose scene list must have been read, and sets `result`. A
 * later catalog wins over an earlier one. Only FP_FATAL is a failure: a video that cannot be
 * reached counts as stale, so that the attempt to open it says why. */
bool fp_reuse_search(fp_reuse *reuse, const fp_sample_settings *settings, fp_row_reader *reader,
                     fp_error *error);

void fp_reuse_free(fp_reuse *reuse);

/* The inputs with which to read `name`, a catalog that some run has written. They allow the same
 * URLs as `run`, and drop its options for columns, clips and paths. */
fp_inputs fp_catalog_inputs(const char *name, const fp_inputs *run);

#endif
