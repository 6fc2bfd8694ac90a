/* A run of another source's bytes, such as a member of a tar. */
#ifndef FP_IO_SLICE_H
#define FP_IO_SLICE_H

#include "lib/io/source.h"

/* `whole` must stay open, and in its place. */
fp_source fp_source_slice(fp_source *whole, int64_t offset, int64_t size);

#endif
