/* A table's parts, for its cursors. */
#ifndef FP_DATASET_DATASET_H
#define FP_DATASET_DATASET_H

#include "cli/command.h"
#include "lib/io/directory.h"
#include "python/binding.h"
#include "table/layout.h"

struct fp_table {
    char *source;
    fp_arguments arguments;
    fp_layout layout;
    fp_buffer items; /* as wire.h lays them out */
    fp_ints starts;  /* of each of them */
    uint64_t hash;
    fp_directory *directory; /* shared with the processes that are forked later; may be NULL */
};

#endif
