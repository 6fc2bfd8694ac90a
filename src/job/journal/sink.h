/* One output: written directly, or as NAME.part until it is whole. */
#ifndef FP_JOB_JOURNAL_SINK_H
#define FP_JOB_JOURNAL_SINK_H

#include "lib/io/file.h"
#include "lib/util/error.h"
#include "lib/util/hash.h"
#include "table/format.h"
#include "table/stream.h"

/* How much of a file has been written, and its XXH3-64. */
typedef struct {
    int64_t bytes;
    uint64_t hash;
} fp_extent;

typedef struct {
    char *name, *part; /* `part` is NULL where it is written directly */
    int descriptor;    /* -1 until it is open */
    int64_t bytes;
    XXH3_state_t *hash;
    fp_waiter waiter; /* called when a signal interrupts a write */
    bool broken_pipe;
    bool is_locked; /* false where the file system has no locks */
} fp_sink;

#define FP_OLD_SUFFIX ".old"
#define FP_SECOND_PART_SUFFIX ".part.tmp"

/* The path, or the file that it links to, with a suffix. For free(). */
char *fp_name_beside(const char *path, const char *suffix);

/* NULL and "-" are standard output. It has a part if `staged` and the path can be renamed to.
 * Touches nothing yet. */
void fp_sink_init(fp_sink *sink, const char *path, bool staged);

/* For the same file as a sink that has a part, with NAME.part.tmp as its own. */
void fp_sink_init_second(fp_sink *sink, const fp_sink *first);

/* Opens a direct output afresh, or else the part as it is. A regular file is locked against other
 * runs first. */
bool fp_sink_open(fp_sink *sink, fp_error *error);

/* Whether a process holds that lock on the part at `path`, as far as this machine can tell. */
bool fp_part_may_be_locked(const char *path);

/* Whether the file starts with the extent, or with `whole`, is the extent. On success the sink
 * counts on from there. */
bool fp_sink_verify(fp_sink *sink, int descriptor, fp_extent extent, bool whole);

/* Cuts the part back to what has been written or verified. */
bool fp_sink_cut(fp_sink *sink, int64_t bytes, fp_error *error);

bool fp_sink_write(fp_sink *sink, fp_text text, fp_error *error);
fp_extent fp_sink_extent(const fp_sink *sink);
bool fp_sink_sync(const fp_sink *sink, fp_error *error);

/* Renames a synced part, or closes a direct output and checks that. */
bool fp_sink_publish(fp_sink *sink, fp_error *error);

/* The same, and the file that it replaces is kept as `old_name`, unless that is NULL. */
bool fp_sink_replace(fp_sink *sink, const char *old_name, fp_error *error);

void fp_sink_free(fp_sink *sink);

/* Which of a user's files an output may take the place of. */

/* Fails where the sink's file, or its part, is a video or an archive. */
bool fp_check_replaceable(const fp_sink *sink, fp_error *error);

/* Whether a file that may be replaced has a row: one of Parquet's, or more bytes than a header. */
bool fp_holds_records(const char *path, int64_t header_bytes);

#define FP_NO_RECORD \
    "no input gave a record, so %s is left as it was; remove it to get an empty one"

/* Whether a regular file is there, and starts with anything but a reject. */
bool fp_holds_other_than_rejects(const char *path);

/* A format whose files cannot be appended to is kept as JSON Lines, and made when the work ends. */

/* Opens a zeroed sink on a file without a name: beside the output if that has a part, and else in
 * TMPDIR. */
bool fp_spool_open(fp_sink *spool, const fp_sink *output, fp_error *error);

/* Writes the format's file, from all that `lines` was given. A heartbeat may stop it. */
bool fp_convert_lines(const fp_format *format, const fp_sink *lines, fp_heartbeat heartbeat,
                      fp_sink *output, fp_error *error);

/* The other way: writes a Parquet file of framepick's own as JSON Lines, after a line with its
 * columns' names if those are wanted. */
bool fp_write_parquet_as_lines(const char *path, bool with_names, fp_sink *lines, fp_error *error);

#endif
