/* A picture of 8-bit red, green and blue. */
#ifndef FP_VIDEO_IMAGE_H
#define FP_VIDEO_IMAGE_H

#include <stddef.h>
#include <stdint.h>

#include "lib/util/error.h"

typedef struct {
    uint8_t *pixels;
    int width, height;
    size_t stride; /* bytes from one row to the next */
} fp_image;

/* Fails for a size past the limits. */
bool fp_check_image_size(int width, int height, fp_error *error);

#endif
