/* --config: a sampler and its settings from YAML. The file is either one sampler block,
 *
 *     type: adaptive
 *     params: {lengths: [17, 33]}
 *
 * or a training config of Lance's, which has such blocks under video_frame_sampler_args. */
#ifndef FP_DATASET_CONFIG_H
#define FP_DATASET_CONFIG_H

#include "lib/sampler/choices.h"

/* Adds the block's settings to `choices`, as flags would give them, "sampler" included. `dataset`
 * chooses among several blocks, and may be NULL. */
bool fp_config_load(const char *path, const char *dataset, fp_choices *choices, fp_error *error);

/* The same for a file's contents. `name` stands for the file in messages. */
bool fp_config_parse(fp_text text, const char *name, const char *dataset, fp_choices *choices,
                     fp_error *error);

#endif
