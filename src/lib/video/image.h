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

/* The size that a caller wants. All zero keeps the record's width and height. */
typedef struct {
    int width, height; /* exactly these, or else: */
    int short_side;    /* this many pixels on the short side, and square pixels */
} fp_shape;

/* Fails for a size past the limits. */
bool fp_check_image_size(int width, int height, fp_error *error);

#endif
