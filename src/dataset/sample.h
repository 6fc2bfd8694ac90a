/* The task of `sample`, and of `probe`, which is the same without a sampler. */
#ifndef FP_DATASET_SAMPLE_H
#define FP_DATASET_SAMPLE_H

#include "dataset/kept_clips.h"
#include "dataset/reuse/reuse.h"
#include "dataset/settings.h"
#include "job/pool/task.h"
#include "lib/sampler/draw.h"
#include "lib/video/video.h"
#include "table/inputs.h"
#include "table/record.h"
#include "table/sidecars.h"
#include "table/writer.h"

/* Start with the first two, and the writer's `format` and `raw_cells`, set and the rest zeroed. */
typedef struct {
    const fp_sample_settings *settings;
    const fp_inputs *inputs;
    fp_writer writer;

    fp_sidecars sidecars;
    fp_reuse reuse;
    fp_version_label version; /* of the input's video, where the task opened or reused it */
    fp_buffer probed_with;
    fp_video video;
    fp_analysis analysis; /* of `video`, whose neighbouring rows share its decode */
    fp_ranges given_clips;
    fp_kept_clips kept;
    fp_drawer drawer;
    fp_record record;
    fp_error dropped;  /* why --where dropped the latest record that it did */
    fp_buffer seconds; /* the doubles of a record's timestamps */
} fp_sampling;

/* One that is ready to write JSON Lines. */
fp_sampling fp_sampling_to_json(const fp_sample_settings *settings, const fp_inputs *inputs);

fp_task fp_sampling_task(fp_sampling *sampling);

/* The part of that task which comes once the row's video is open. The analysis goes with the video.
 * `numbering` is the count of a video that an application has open, or else NULL. */
bool fp_sample_video(fp_sampling *sampling, fp_work *work, fp_video *video,
                     const fp_count *numbering, fp_analysis *analysis, fp_error *error);

void fp_sampling_free(fp_sampling *sampling);

#endif
