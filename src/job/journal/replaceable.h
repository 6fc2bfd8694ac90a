/* Which of a user's files an output may take the place of. */
#ifndef FP_JOB_JOURNAL_REPLACEABLE_H
#define FP_JOB_JOURNAL_REPLACEABLE_H

#include "job/journal/sink.h"

/* Fails where the sink's file, or its part, is a video or an archive. */
bool fp_check_replaceable(const fp_sink *sink, fp_error *error);

/* Whether a file that may be replaced has a row: one of Parquet's, or more bytes than a header. */
bool fp_holds_records(const char *path, int64_t header_bytes);

#define FP_NO_RECORD \
    "no input gave a record, so %s is left as it was; remove it to get an empty one"

/* Whether a regular file is there, and starts with anything but a reject. */
bool fp_holds_other_than_rejects(const char *path);

#endif
