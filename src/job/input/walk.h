/* Every input in order: the paths on the command line, then the rows of the list. */
#ifndef FP_JOB_INPUT_WALK_H
#define FP_JOB_INPUT_WALK_H

#include "table/list.h"

typedef struct {
    const fp_inputs *inputs;
    bool (*take)(void *context, const fp_item *item); /* false stops everything */
    fp_waiter waiter;                                 /* its context is also take's */
    bool needs_existing_path; /* an argument that is not there does not count as found */
    bool at_missing_path;
    fp_error missing; /* about the first of those */
    bool expanded;    /* a folder or tar was read, so the items depend on more than the list */
    bool found;       /* something other than a folder or tar without videos */
    fp_buffer path, resolved, problem;
} fp_walk;

/* Each returns false where `take` or the waiter did. */
bool fp_walk_give_paths(fp_walk *walk);

/* Gives an item of the list, or the members of the tar that it names. */
bool fp_walk_give(fp_walk *walk, const fp_item *item);

void fp_walk_free(fp_walk *walk);

#endif
