/* The options with which `sample` and `probe` look at the pictures. */
#ifndef FP_CLI_COMMANDS_SCENE_OPTIONS_H
#define FP_CLI_COMMANDS_SCENE_OPTIONS_H

#include "cli/command.h"

extern const fp_option fp_scene_options[];

bool fp_check_scene_options(const fp_arguments *arguments, fp_error *error);

/* Appends them to a job's settings, and nothing for a job that uses none. */
void fp_describe_scene_options(const fp_analysis_settings *settings, fp_buffer *out);

#endif
