/* The geometry of pictures: how an fp_shape, which is what a caller asks for, cuts, scales and
 * crops one video. */
#ifndef FP_VIDEO_SHAPE_H
#define FP_VIDEO_SHAPE_H

#include <stddef.h>
#include <stdint.h>

#include "lib/util/error.h"

typedef struct {
    int width, height;
} fp_size;

static inline bool fp_same_rect(fp_rect a, fp_rect b) {
    return a.left == b.left && a.top == b.top && a.width == b.width && a.height == b.height;
}

/* Memory for a picture of 8-bit red, green and blue, with no gap between its rows. */
typedef struct {
    uint8_t *pixels;
    size_t plane_step; /* bytes from one channel's plane to the next; 0 for packed pixels */
} fp_canvas;

typedef enum {
    FP_WHOLE_BICUBIC, /* libswscale scales the whole picture, as the ffmpeg command does */
    FP_BOX_BILINEAR,  /* these two are scale/scaler.h's */
    FP_BOX_BICUBIC,
} fp_scaling;

/* A shape, worked out for one video. The members are in the order in which they take effect. */
typedef struct {
    bool is_mirrored; /* top to bottom */
    int rotation;     /* clockwise, in degrees */
    fp_size upright;  /* the video's size after that */
    fp_rect box;
    fp_scaling scaling;
    fp_size scaled;
    fp_rect kept; /* the part of the scaled box that becomes the picture */
    bool flip;
} fp_geometry;

/* Fails for a size that is past our limits or FFmpeg's. */
bool fp_check_image_size(int width, int height, fp_error *error);

/* Fails with FP_BAD_ARGUMENT for a shape that no video could take. */
bool fp_check_shape(const fp_shape *shape, fp_error *error);

fp_scaling fp_scaling_of(const fp_shape *shape);

static inline void fp_shape_set_box(fp_shape *shape, fp_rect box) {
    shape->box_left = box.left;
    shape->box_top = box.top;
    shape->box_width = box.width;
    shape->box_height = box.height;
}

/* For a box that a record gives: fails with FP_MISMATCH if it reaches outside the pictures. */
bool fp_check_recorded_box(fp_rect box, fp_size upright, fp_error *error);

/* Whether the shape rounds, limits or crops the size. */
static inline bool fp_shape_is_fitted(const fp_shape *shape) {
    return shape->crop_width || shape->max_pixels || shape->min_pixels || shape->size_multiple;
}

/* Whether the shape gives square pixels, and so depends on the video's pixel aspect. */
static inline bool fp_shape_squares_pixels(const fp_shape *shape) {
    return shape->short_side || shape->cover_width;
}

/* Whether the shape has any rule for the pictures' size. A box is none. */
static inline bool fp_shape_sets_size(const fp_shape *shape) {
    return shape->width || fp_shape_squares_pixels(shape) || fp_shape_is_fitted(shape);
}

/* The size after a rotation by a multiple of 90 degrees. */
static inline fp_size fp_rotate_size(fp_size size, int degrees) {
    return degrees % 180 ? (fp_size){.width = size.height, .height = size.width} : size;
}

/* The shape has passed fp_check_shape. `pixel_aspect` is that of the coded picture. */
bool fp_find_geometry(const fp_shape *shape, const fp_video_info *video, double pixel_aspect,
                      fp_geometry *geometry, fp_error *error);

/* The same for a video that is encoded in 4:2:0: the pixels are square and the sides even, whatever
 * the shape, and `short_side` never enlarges. The shape's own sizes must be even. */
bool fp_find_copy_geometry(const fp_shape *shape, const fp_video_info *video, double pixel_aspect,
                           fp_geometry *geometry, fp_error *error);

/* Where a box of the upright picture lies in the shaped one. The whole of that, if none of it does.
 */
fp_rect fp_shaped_box(const fp_geometry *geometry, fp_rect box);

bool fp_same_geometry(const fp_geometry *a, const fp_geometry *b);

#endif
