/* Which of a user's files an output may take the place of. */
#ifndef FP_JOB_JOURNAL_REPLACEABLE_H
#define FP_JOB_JOURNAL_REPLACEABLE_H

#include "job/journal/sink.h"

/* Fails where the sink's file, or its part, is a video or an archive. */
bool fp_check_replaceable(const fp_sink *sink, fp_error *error);

/* Whether a regular file is there, and starts with anything but a reject. */
bool fp_holds_other_than_rejects(const char *path);

#endif
