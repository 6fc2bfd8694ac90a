/* What a walk has come to, on its way to whoever takes it: a file as it is, and an archive as its
 * members. */
#ifndef FP_DATASET_INPUT_WALK_H
#define FP_DATASET_INPUT_WALK_H

#include "dataset/input/archives.h"
#include "table/inputs.h"
#include "table/item.h"
#include "table/list.h"
#include "text/buffer.h"

/* A remote one that is being listed while the walk goes on. */
typedef struct {
    fp_buffer path;
    int64_t line;
    int64_t *in_folder;
} fp_waiting_archive;

typedef struct {
    const fp_inputs *inputs;
    bool (*take)(void *context, const fp_item *item); /* false stops everything */
    /* Optional: whether an archive is to be read. If so, its items come with `in_archive` set. */
    bool (*takes_archive)(void *context, fp_text path);
    fp_waiter waiter; /* its context is also that of those two */
    fp_lister lister;
    fp_error *error;          /* for the lister */
    bool needs_existing_path; /* an argument that is not there does not count as found */
    bool is_preview;          /* of archives, it gives only each Parquet file's first row */
    bool at_missing_path, in_archive;
    fp_error missing; /* about the first of those */
    fp_error note;    /* about the first Parquet file that had something left out */
    bool expanded;    /* a folder or archive was read, so the items depend on more than the list */
    bool found;       /* something other than a folder or archive without videos */
    fp_buffer path, resolved, problem;

    fp_waiting_archive waiting[FP_LISTED_AHEAD];
    size_t first_waiting, waiting_count;
} fp_walk;

/* Where the walk's path is opened. It lasts until the next call of any of these. */
static inline const char *fp_walk_resolve(fp_walk *walk) {
    return fp_inputs_resolve(walk->inputs, fp_buffer_text(&walk->path), &walk->resolved);
}

static inline bool fp_walk_may_go_on(const fp_walk *walk) {
    return !walk->waiter.call || walk->waiter.call(walk->waiter.context);
}

/* Whether a walk takes a file of this name from a folder. */
bool fp_is_wanted_file(const fp_inputs *inputs, fp_text name);

void fp_walk_note_missing(fp_walk *walk, const char *path, int failure);

/* Each returns false where `take`, the waiter or the lister did. All but the first are for the
 * walk's path, and `given` counts the items. */
bool fp_offer(fp_walk *walk, const fp_item *item, int64_t *given);
bool fp_offer_problem(fp_walk *walk, int64_t line, const fp_error *problem, int64_t *given);
bool fp_offer_file(fp_walk *walk);

/* `in_folder` counts what the folder above it has given, and must last until fp_offer_waiting; NULL
 * where the archive was named. */
bool fp_offer_archive(fp_walk *walk, int64_t line, int64_t *in_folder);

/* A folder or archive that was named is expected to hold something. */
bool fp_offer_unless_empty(fp_walk *walk, int64_t line, bool is_folder, int64_t given);

/* The members of the archives that are still being listed. */
bool fp_offer_waiting(fp_walk *walk);

void fp_walk_free(fp_walk *walk);

/* A URL on the command line: a prefix in S3 that is walked like a folder, or else one object. */

/* For the walk's path. */
bool fp_walk_url(fp_walk *walk);

/* Every input in order: the paths on the command line, then the rows of the list. */

/* Each returns false where `take`, the waiter or the lister did. */
bool fp_walk_give_paths(fp_walk *walk);

/* Gives an item of the list, or the members of the archive that it names. After the last one, call
 * fp_offer_waiting. */
bool fp_walk_give(fp_walk *walk, const fp_item *item);

#endif
