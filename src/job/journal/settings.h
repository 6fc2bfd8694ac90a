/* The settings that a job must keep to be resumed or merged: a JSON object of strings. */
#ifndef FP_JOB_JOURNAL_SETTINGS_H
#define FP_JOB_JOURNAL_SETTINGS_H

#include "framepick.h"
#include "text/buffer.h"

/* The error names the first setting that differs. */
bool fp_settings_match(const fp_buffer *before, const fp_buffer *now, fp_error *error);

#endif
