/* A URL on the command line: a prefix in S3 that is walked like a folder, or else one object. */
#ifndef FP_DATASET_INPUT_WALK_URL_H
#define FP_DATASET_INPUT_WALK_URL_H

#include "dataset/input/offer.h"

/* For the walk's path. */
bool fp_walk_url(fp_walk *walk);

#endif
