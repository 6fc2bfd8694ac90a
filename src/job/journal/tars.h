/* The tars of `pack --as tar`, as WebDataset reads them: KEY.mp4 and KEY.json for each record.
 *
 * A worker leaves each copy in a staging folder, and names that file in its record's path. The
 * journal passes the records through fp_tars_add in input order, so the tars do not depend on the
 * workers. A tar is written as NAME.part, and gets its name only once a checkpoint lies past it. A
 * resumed run therefore never changes a tar that has its name, and no run replaces one by other
 * bytes. */
#ifndef FP_JOB_JOURNAL_TARS_H
#define FP_JOB_JOURNAL_TARS_H

#include "dataset/input/enumerator.h"
#include "job/journal/sink.h"

/* How far the tars have come. */
typedef struct {
    int64_t number; /* of the one that is being written; all before it are complete */
    fp_extent part; /* what that one holds */
} fp_tar_position;

/* Set the first three members, and zero the rest. */
typedef struct {
    const char *folder;
    fp_shard shard;
    int64_t most_bytes; /* of a tar, unless one record is larger */

    int64_t number, first_unnamed;
    fp_sink sink; /* the current tar; without a name until fp_tars_start */
    int earlier;  /* a file that already has the current tar's name, or -1 */
    struct archive *writer;
    fp_error *error; /* of the call that is under way */
    fp_buffer name, records, bytes;
} fp_tars;

/* Where the workers of a shard write. Free the result. */
char *fp_tars_staging_folder(const char *folder, fp_shard shard);

/* Goes on from a checkpoint, or starts at zeros. It checks that the earlier tars are there, and
 * that the current one is unchanged. */
bool fp_tars_start(fp_tars *tars, fp_tar_position from, fp_error *error);

/* Moves the copies of some records into the tars. *records is JSON Lines, and is replaced by the
 * same records with the members' paths. `first_key` is how many records came before. */
bool fp_tars_add(fp_tars *tars, fp_text *records, int64_t first_key, fp_error *error);

fp_tar_position fp_tars_position(const fp_tars *tars);

/* Completes the last tar, and removes the staging folder. */
bool fp_tars_finish(fp_tars *tars, fp_error *error);

static inline bool fp_tars_await_names(const fp_tars *tars) {
    return tars->first_unnamed < tars->number;
}

/* Gives the complete tars their names. Call it once their position has been saved. */
bool fp_tars_publish(fp_tars *tars, fp_error *error);

/* For a run that cannot be resumed: removes all that has no final name. */
void fp_tars_discard(fp_tars *tars);

void fp_tars_free(fp_tars *tars);

#endif
