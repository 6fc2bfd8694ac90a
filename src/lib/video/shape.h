/* The geometry of pictures: how an fp_shape, which is what a caller asks for, scales and crops a
 * video. An "exact" shape has been worked out for one video: it has a width and a height,
 * perhaps a crop, and nothing else. */
#ifndef FP_VIDEO_SHAPE_H
#define FP_VIDEO_SHAPE_H

#include <stddef.h>
#include <stdint.h>

#include "lib/util/error.h"

/* A picture of 8-bit red, green and blue. It does not own its pixels. */
typedef struct {
    uint8_t *pixels;
    int width, height;
    size_t stride; /* bytes from one row to the next */
} fp_image;

/* Fails for a size that is past our limits or FFmpeg's. */
bool fp_check_image_size(int width, int height, fp_error *error);

typedef struct {
    int width, height;
} fp_size;

/* Fails with FP_BAD_ARGUMENT for a shape that no video could take. */
bool fp_check_shape(const fp_shape *shape, fp_error *error);

/* Whether the shape rounds, limits or crops the size. */
static inline bool fp_shape_is_fitted(const fp_shape *shape) {
    return shape->crop_width || shape->max_pixels || shape->size_multiple;
}

/* The size after a rotation by a multiple of 90 degrees. */
static inline fp_size fp_rotate_size(fp_size size, int degrees) {
    return degrees % 180 ? (fp_size){.width = size.height, .height = size.width} : size;
}

/* Works out the exact shape for a video whose size is `coded` before its `rotation`.
 * `pixel_aspect` matters only to a shape with a short side. */
bool fp_exact_shape(const fp_shape *shape, fp_size coded, int rotation, double pixel_aspect,
                    fp_shape *exact, fp_error *error);

/* The size of the pictures that an exact shape gives, after its crop. */
fp_size fp_picture_size(const fp_shape *exact);

/* Narrows an image of the shape's width and height to its central crop. No pixel is copied. */
void fp_crop_image(const fp_shape *exact, fp_image *image);

#endif
