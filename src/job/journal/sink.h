/* A sink is one output file.
 *
 * A staged sink writes to NAME.part, which is renamed to NAME once it is complete. It hashes what
 * it writes, so that a resumed run can check the part. A direct sink, such as standard output or a
 * pipe, is written as it is. */
#ifndef FP_JOB_JOURNAL_SINK_H
#define FP_JOB_JOURNAL_SINK_H

#include "lib/util/hash.h"
#include "table/format.h"

/* The first bytes of a file: their number and their XXH3-64. */
typedef struct {
    int64_t bytes;
    uint64_t hash;
} fp_extent;

typedef struct {
    char *name;             /* NULL for standard output */
    char *part;             /* NULL for a direct sink */
    int descriptor;         /* -1 until it is open */
    int64_t bytes;          /* written so far */
    XXH3_state_t *hash;     /* of those bytes, for a staged sink */
    fp_wait_hook wait_hook; /* called when a signal interrupts a write */
    bool broken_pipe;       /* the last write failed with EPIPE */
    bool is_locked;         /* false if the file system has no locks */
} fp_sink;

/* For the backup of a catalog that --reuse refreshes in place. */
#define FP_OLD_SUFFIX ".old"

/* For the file that NAME.part is being converted to, such as Parquet. */
#define FP_CONVERTED_PART_SUFFIX ".part.tmp"

/* Appends a suffix to the path, or to its target if it is a symbolic link. Free the result. */
char *fp_name_beside(const char *path, const char *suffix);

/* Changes no file. A path of NULL or "-" is standard output. The sink is staged if `staged` is set
 * and the path is a regular file or does not exist. */
void fp_sink_init(fp_sink *sink, const char *path, bool staged);

/* Makes a second sink with the name of a staged one, and FP_CONVERTED_PART_SUFFIX for its part. */
void fp_sink_init_converted(fp_sink *sink, const fp_sink *lines);

/* Opens a part as it is, or empties and opens a direct output. A regular file is first locked
 * against other runs. */
bool fp_sink_open(fp_sink *sink, fp_error *error);

/* False only if this machine can tell that no run has the part at `path` locked. */
bool fp_part_may_be_locked(const char *path);

/* Whether the open file starts with the extent, or with `whole`, consists of it. If so, the sink's
 * size and hash go on from there. */
bool fp_sink_verify(fp_sink *sink, int descriptor, fp_extent extent, bool whole);

/* Truncates a part to `bytes`, which must be 0 or the size that was last verified if more is to be
 * written. It does nothing for a direct sink. */
bool fp_sink_cut(fp_sink *sink, int64_t bytes, fp_error *error);

bool fp_sink_write(fp_sink *sink, fp_text text, fp_error *error);

/* All that a staged sink has written. Zero for a direct one. */
fp_extent fp_sink_extent(const fp_sink *sink);

bool fp_sink_sync(const fp_sink *sink, fp_error *error);

/* Renames a part, which must have been synced, or closes a direct output. The file that the part
 * replaces is kept as `backup_name`, unless that is NULL. */
bool fp_sink_publish(fp_sink *sink, const char *backup_name, fp_error *error);

void fp_sink_free(fp_sink *sink);

/* What an existing file holds, before it is replaced */

/* Fails if the sink's file or its part is a video, an archive or other binary data. */
bool fp_check_replaceable(const fp_sink *sink, fp_error *error);

/* Whether a file has a Parquet row, or if it is text, more bytes than its header. */
bool fp_holds_records(const char *path, int64_t header_bytes);

/* The message for a run that refuses to replace such a file with an empty one. */
#define FP_NO_RECORD \
    "no input gave a record, so %s is left as it was; remove it to get an empty one"

/* Whether a regular file exists, is not empty, and does not start with a reject. */
bool fp_holds_other_than_rejects(const char *path);

/* Conversion. A format that cannot be appended to, such as Parquet, is written as JSON Lines during
 * the run and converted at the end. */

/* Opens a sink on a temporary file without a name: beside the output if that is staged, and
 * otherwise in TMPDIR. Call fp_sink_free even after a failure. */
bool fp_spool_open(fp_sink *spool, const fp_sink *output, fp_error *error);

/* Converts all that was written to `lines`, and writes it to `output`. The heartbeat may cancel. */
bool fp_convert_lines(const fp_format *format, const fp_sink *lines, fp_heartbeat heartbeat,
                      fp_sink *output, fp_error *error);

/* Converts a Parquet file that framepick wrote back to JSON Lines. With `with_names`, the first
 * line is an array of the columns' names. */
bool fp_write_parquet_as_lines(const char *path, bool with_names, fp_sink *lines, fp_error *error);

#endif
