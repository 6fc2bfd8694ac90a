/* Walks the inputs in order, and passes each to a callback as an item.
 *
 * A path on the command line may be a file, a folder, an archive or a URL. Folders and S3 prefixes
 * are searched for videos, in the order of their names. An archive is replaced by its members,
 * whether a folder, the command line or a list names it. */
#ifndef FP_DATASET_INPUT_WALK_H
#define FP_DATASET_INPUT_WALK_H

#include "dataset/input/archives.h"

/* A remote archive that a worker is listing while the walk goes on. */
typedef struct {
    fp_buffer path;
    int64_t line;
    int64_t *folder_count; /* of the items in the folder that holds it; NULL if it was named */
} fp_prefetched_archive;

/* Set the first group of members and zero the rest. */
typedef struct {
    const fp_inputs *inputs;
    /* Gets each item, which is valid only during the call. Returning false stops the walk. */
    bool (*take)(void *context, const fp_item *item);
    /* Optional: returns whether to read an archive. The others are skipped. */
    bool (*selects_archive)(void *context, fp_text path);
    fp_wait_hook wait_hook; /* the two callbacks above get its context too */
    fp_lister lister;
    fp_error *error;          /* says why the walk failed, unless a callback stopped it */
    bool needs_existing_path; /* an argument that does not exist does not set `found` */
    bool is_preview;          /* skips archives, and gives only the first row of a Parquet file */

    /* What the walk has learnt so far. */
    bool found;    /* there is an input, other than a folder or archive without videos */
    bool expanded; /* a folder or archive was met, so the list alone does not decide the items */
    bool in_selected_archive; /* `selects_archive` chose the archive of the current item */
    fp_error missing;         /* describes the first argument that does not exist */
    fp_error note;            /* describes the first Parquet file that had columns left out */

    /* Private. */
    bool at_missing_path;
    fp_buffer path; /* the file or folder that is being visited */
    fp_buffer resolved, problem;
    fp_prefetched_archive prefetched[FP_MAX_PREFETCHES]; /* a ring */
    size_t first_prefetched, prefetched_count;
} fp_walk;

/* The next three return false if the walk has failed or a callback has stopped it. */

/* Walks the paths on the command line, or --root if there are none and no list either. */
bool fp_walk_paths(fp_walk *walk);

/* Passes on one item of the list, or the members of the archive that it names. */
bool fp_walk_list_item(fp_walk *walk, const fp_item *item);

/* Passes on the members of the archives that are still being prefetched. Call it at the end. */
bool fp_walk_flush(fp_walk *walk);

void fp_walk_free(fp_walk *walk);

#endif
