/* A look at the rows before the work starts, for output that has a header. */
#ifndef FP_JOB_INPUT_PREVIEW_H
#define FP_JOB_INPUT_PREVIEW_H

#include "job/pool/task.h"

struct fp_preview {
    const fp_layout *layout;
    fp_list *list;   /* NULL where there is none */
    fp_buffer *held; /* gets the items that were taken off a pipe, as wire.h lays them out */
};

#endif
