/* One output: written directly, or as NAME.part until it is whole. */
#ifndef FP_JOB_JOURNAL_SINK_H
#define FP_JOB_JOURNAL_SINK_H

#include "lib/io/file.h"
#include "lib/util/error.h"
#include "lib/util/hash.h"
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

#endif
