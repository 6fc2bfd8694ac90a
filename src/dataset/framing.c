#include "dataset/framing.h"

#include <math.h>

#include "lib/sampler/plan.h"
#include "lib/util/hash.h"

/* Random crops -------------------------------------------------------------------------------- */

static bool is_positive_range(double least, double most) {
    return least >= 0 && least <= most && most > 0 && isfinite(most);
}

bool fp_check_random_crop(const fp_random_crop *crop, fp_error *error) {
    if (!is_positive_range(crop->least_scale, crop->most_scale))
        return fp_bad_argument(error, "scale is not (least, most), as shares of the area");
    if (!is_positive_range(crop->least_ratio, crop->most_ratio) || crop->least_ratio == 0)
        return fp_bad_argument(error, "ratio is not (least, most), both above 0");
    if (!(crop->flip_chance >= 0 && crop->flip_chance <= 1))
        return fp_bad_argument(error, "flip is not a chance from 0 to 1");
    return true;
}

uint64_t fp_hash_clip(fp_text path, const int64_t *indices, size_t count, int64_t draw) {
    fp_text key = fp_path_key(path);
    uint64_t of_path = XXH3_64bits_withSeed(key.data, key.size, (uint64_t)draw);
    return XXH3_64bits_withSeed(indices, count * sizeof *indices, of_path);
}

/* The largest box in the centre whose ratio is allowed. */
static fp_rect central_box(const fp_random_crop *crop, fp_size picture) {
    fp_rect box = {.width = picture.width, .height = picture.height};
    double ratio = (double)picture.width / picture.height;
    if (ratio < crop->least_ratio)
        box.height = (int)fmax(rint(picture.width / crop->least_ratio), 1);
    else if (ratio > crop->most_ratio)
        box.width = (int)fmax(rint(picture.height * crop->most_ratio), 1);
    box.left = (picture.width - box.width) / 2;
    box.top = (picture.height - box.height) / 2;
    return box;
}

/* As torchvision does: draws an area and a ratio until they fit, but at most ten times. */
static fp_rect draw_box(const fp_random_crop *crop, fp_size picture, fp_rng *rng) {
    enum { MOST_TRIES = 10 };
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        double scale = fp_rng_uniform(rng, crop->least_scale, crop->most_scale);
        double ratio = exp(fp_rng_uniform(rng, log(crop->least_ratio), log(crop->most_ratio)));
        double area = scale * picture.width * picture.height;
        double width = rint(sqrt(area * ratio)), height = rint(sqrt(area / ratio));
        if (width < 1 || height < 1 || width > picture.width || height > picture.height)
            continue;
        fp_rect box = {.width = (int)width, .height = (int)height};
        box.top = (int)fp_rng_below(rng, picture.height - box.height + 1);
        box.left = (int)fp_rng_below(rng, picture.width - box.width + 1);
        return box;
    }
    return central_box(crop, picture);
}

/* The crop lies within the part `shown` of the picture. */
static void crop_at_random(const fp_random_crop *crop, const fp_item_facts *item, fp_rect shown,
                           fp_shape *shape) {
    fp_rng rng;
    fp_rng_seed_for(&rng, item->seed, item->epoch, "crop", item->clip_hash);
    fp_rect box = draw_box(crop, (fp_size){.width = shown.width, .height = shown.height}, &rng);
    box.left += shown.left;
    box.top += shown.top;
    fp_shape_set_box(shape, box);
    shape->flip = fp_rng_uniform(&rng, 0, 1) < crop->flip_chance;
}

/* Buckets ------------------------------------------------------------------------------------- */

static double distance_from_aspect(double width, double height, double aspect) {
    return fabs(width / height - aspect);
}

/* Of two that are as near, the first. */
static fp_size nearest_bucket(const fp_framing *framing, double aspect) {
    fp_size nearest = framing->buckets[0];
    for (int i = 1; i < framing->bucket_count; i++) {
        fp_size other = framing->buckets[i];
        if (distance_from_aspect(other.width, other.height, aspect) <
            distance_from_aspect(nearest.width, nearest.height, aspect))
            nearest = other;
    }
    return nearest;
}

static double round_to_multiple(double length, int multiple) {
    return fmax(rint(length / multiple), 1) * multiple;
}

/* There are two candidates: one rounds the width first, and the other the height. The nearer aspect
 * wins, and then the nearer area. */
bool fp_size_of_bucket(double area, double aspect, fp_size stride, fp_size *size, fp_error *error) {
    if (!(area >= 1 && aspect > 0))
        return fp_bad_argument(error, "a bucket's area and aspect must be above 0");
    double widths[2], heights[2], off_aspect[2], off_area[2];
    widths[0] = round_to_multiple(sqrt(area * aspect), stride.width);
    heights[0] = round_to_multiple(widths[0] / aspect, stride.height);
    heights[1] = round_to_multiple(sqrt(area / aspect), stride.height);
    widths[1] = round_to_multiple(heights[1] * aspect, stride.width);
    for (int i = 0; i < 2; i++) {
        off_aspect[i] = distance_from_aspect(widths[i], heights[i], aspect);
        off_area[i] = fabs(widths[i] * heights[i] - area);
    }
    bool are_as_near = off_aspect[0] == off_aspect[1];
    int best = are_as_near ? off_area[1] < off_area[0] : off_aspect[1] < off_aspect[0];
    if (fmax(widths[best], heights[best]) > FP_MAX_IMAGE_SIDE)
        return fp_bad_argument(error, "a bucket is past the limit of %d pixels a side",
                               FP_MAX_IMAGE_SIDE);
    *size = (fp_size){.width = (int)widths[best], .height = (int)heights[best]};
    return true;
}

/* An item's shape ----------------------------------------------------------------------------- */

void fp_cover_instead(fp_shape *shape, fp_size size) {
    shape->width = shape->height = shape->short_side = shape->size_multiple = 0;
    shape->crop_width = shape->crop_height = 0;
    shape->max_pixels = shape->min_pixels = 0;
    shape->cover_width = size.width;
    shape->cover_height = size.height;
}

bool fp_check_framing(const fp_framing *framing, fp_error *error) {
    fp_shape shape = framing->shape;
    if (framing->crops_at_random && (shape.box_width || shape.flip))
        return fp_bad_argument(error, "random_crop draws the box and the flip: give neither");
    if (framing->crops_bars && shape.box_width)
        return fp_bad_argument(error, "crop_bars takes the box from each record: give no other");
    if (framing->bucket_count && fp_shape_sets_size(&shape))
        return fp_bad_argument(error, "buckets are the pictures' sizes, so they go with no other "
                                      "size, cover, crop, multiple or number of pixels");
    for (int i = 0; i < framing->bucket_count; i++) {
        fp_cover_instead(&shape, framing->buckets[i]);
        if (!fp_check_shape(&shape, error))
            return false;
    }
    return fp_check_shape(&shape, error);
}

fp_size fp_size_of_all_items(const fp_framing *framing) {
    const fp_shape *shape = &framing->shape;
    if (shape->cover_width)
        return (fp_size){.width = shape->cover_width, .height = shape->cover_height};
    if (shape->crop_width)
        return (fp_size){.width = shape->crop_width, .height = shape->crop_height};
    if (shape->size_multiple)
        return (fp_size){0};
    return (fp_size){.width = shape->width, .height = shape->height};
}

bool fp_describe_video(const fp_framing *framing, fp_handle *video, fp_item_facts *item,
                       fp_error *error) {
    const fp_video_info *info = &video->count->info;
    item->upright = (fp_size){.width = info->width, .height = info->height};
    item->pixel_aspect = 1;
    if (!framing->bucket_count && !fp_shape_squares_pixels(&framing->shape))
        return true;
    return fp_find_pixel_aspect(&video->video, video->count, &item->pixel_aspect, error);
}

bool fp_frame_item(const fp_framing *framing, const fp_item_facts *item, fp_shape *shape,
                   fp_size *size, fp_error *error) {
    *shape = framing->shape;
    if (framing->crops_bars && !fp_check_recorded_box(item->box, item->upright, error))
        return false;
    if (framing->crops_bars)
        fp_shape_set_box(shape, item->box);
    fp_rect shown = {.left = shape->box_left,
                     .top = shape->box_top,
                     .width = shape->box_width ? shape->box_width : item->upright.width,
                     .height = shape->box_width ? shape->box_height : item->upright.height};
    if (framing->bucket_count)
        fp_cover_instead(shape,
                         nearest_bucket(framing, item->pixel_aspect * shown.width / shown.height));
    if (framing->crops_at_random)
        crop_at_random(&framing->crop, item, shown, shape);

    fp_video_info video = {.width = item->upright.width, .height = item->upright.height};
    fp_geometry geometry;
    if (!fp_find_geometry(shape, &video, item->pixel_aspect, &geometry, error))
        return false;
    *size = (fp_size){.width = geometry.kept.width, .height = geometry.kept.height};
    return true;
}
