/* Neighbouring rows of one video are a group, which goes to one worker: it counts the video once,
 * and can decode for several rows at a time. No record depends on it. */
#ifndef FP_JOB_GROUP_H
#define FP_JOB_GROUP_H

#include "table/parser.h"

/* Start with a zeroed one. */
typedef struct {
    uint64_t path_hash;
    size_t rows, bytes;
} fp_group;

/* Whether the item joins the group. Else it starts the next one. */
bool fp_group_takes(fp_group *group, fp_parser *parser, const fp_item *item);

#endif
