/* Bytes that the caller holds. */
#ifndef FP_IO_IN_MEMORY_H
#define FP_IO_IN_MEMORY_H

#include "lib/io/source.h"

/* They must outlive the source. */
fp_source fp_source_of_memory(const void *data, size_t size);

#endif
