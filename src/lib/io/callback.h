/* Bytes that an application reads for us. */
#ifndef FP_IO_CALLBACK_H
#define FP_IO_CALLBACK_H

#include "lib/io/source.h"

/* The callbacks must outlive the source. */
fp_source fp_source_of_callbacks(fp_read_callbacks *callbacks);

#endif
