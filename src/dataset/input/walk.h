/* Every input in order: the paths on the command line, then the rows of the list. */
#ifndef FP_DATASET_INPUT_WALK_H
#define FP_DATASET_INPUT_WALK_H

#include "dataset/input/offer.h"

/* Each returns false where `take`, the waiter or the lister did. */
bool fp_walk_give_paths(fp_walk *walk);

/* Gives an item of the list, or the members of the archive that it names. After the last one, call
 * fp_offer_waiting. */
bool fp_walk_give(fp_walk *walk, const fp_item *item);

#endif
