/* NumPy's .npy format, version 1.0. */
#ifndef FP_CLI_PICTURES_NPY_H
#define FP_CLI_PICTURES_NPY_H

#include "text/buffer.h"

enum { FP_NPY_HEADER_SIZE = 128 };

/* The header of a uint8 array of shape (count, height, width, 3). */
void fp_npy_header(char header[FP_NPY_HEADER_SIZE], size_t count, int height, int width);

#endif
