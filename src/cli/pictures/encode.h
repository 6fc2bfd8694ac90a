/* Pictures in the formats of files: PNG, JPEG and NumPy's .npy. */
#ifndef FP_CLI_PICTURES_ENCODE_H
#define FP_CLI_PICTURES_ENCODE_H

#include "lib/util/error.h"
#include "text/buffer.h"

/* A picture of 8-bit red, green and blue. It does not own its pixels. */
typedef struct {
    uint8_t *pixels;
    int width, height;
    size_t stride; /* bytes from one row to the next */
} fp_image;

/* Replaces the contents of `out` with a whole JPEG or PNG file. */
bool fp_encode_image(const fp_image *image, bool jpeg, fp_buffer *out, fp_error *error);

enum { FP_NPY_HEADER_SIZE = 128 };

/* The header, in version 1.0 of .npy, of a uint8 array of shape (count, height, width, 3). The
 * pixels follow it as they are. */
void fp_npy_header(char header[FP_NPY_HEADER_SIZE], size_t count, int height, int width);

#endif
