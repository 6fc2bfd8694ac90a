/* Turns a row into its records: what `sample` does with each input, and `probe` without a sampler.
 *
 * The steps are the same whether the video's facts come from the video, from a catalog's row or
 * from --reuse: apply --where to the facts, find the clips and their scores, draw, and hand each
 * record to the caller. The caller decides what becomes of it, such as a line of JSON. */
#ifndef FP_DATASET_SAMPLE_H
#define FP_DATASET_SAMPLE_H

#include "dataset/open_videos.h"
#include "dataset/options.h"
#include "dataset/reuse/reuse.h"
#include "dataset/row_reader.h"
#include "lib/api/api.h"
#include "lib/sampler/plan.h"
#include "lib/video/video.h"
#include "table/inputs.h"
#include "table/record.h"
#include "table/sidecars.h"

/* The clips of a row that --where keeps, with their scores. */
typedef struct {
    fp_ranges ranges; /* empty for the whole video */
    fp_ints places;   /* each one's number among all that were found */
    fp_ints origins;  /* the number of the row's own clip that holds each one */
    fp_scores scores;
} fp_kept_clips;

/* Set `settings`, `take` and `context`, and zero the rest. It keeps its memory from row to row. */
typedef struct {
    const fp_sample_settings *settings;
    /* Gets each record, which lasts only for the call. If it fails, the row fails. */
    bool (*take)(void *context, const fp_record *record, fp_error *error);
    void *context;

    fp_sidecars sidecars;
    fp_reuse reuse;
    fp_version_label version; /* of the row's video, where it was opened or reused */
    fp_buffer probed_with;
    fp_open_videos videos;
    fp_analysis analysis; /* of the latest video; kept, so that its next rows need no decode */
    fp_ranges given_clips;
    fp_kept_clips kept;
    fp_drawer drawer;
    fp_record record;
    fp_error dropped;  /* the reason for the last record that --where dropped */
    fp_buffer seconds; /* a record's timestamps, as doubles */

    /* If `looks_for_lists` is set: the first column that was seen to need --per-clip. */
    bool looks_for_lists;
    fp_buffer unfollowed_list;
} fp_sampling;

/* Gives `take` all records of the reader's current row. After FP_TOO_SHORT, the records that were
 * given are valid. After any other failure, the caller must discard them. */
bool fp_sample_row(fp_sampling *sampling, fp_row_reader *reader, fp_error *error);

/* Gives only record `number`, from 0, of a row that gave `count` records before with the same
 * settings. If the row turns out to give another count now, it fails with FP_MISMATCH. */
bool fp_sample_one(fp_sampling *sampling, fp_row_reader *reader, int64_t number, int64_t count,
                   fp_error *error);

/* As fp_sample_row, for a video that an application has opened through framepick.h. */
bool fp_sample_handle(fp_sampling *sampling, fp_row_reader *reader, fp_handle *handle,
                      fp_error *error);

void fp_sampling_free(fp_sampling *sampling);

#endif
