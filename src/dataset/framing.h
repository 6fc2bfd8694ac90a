/* The shape of each item of a Python dataset: its bars, its random crop and its bucket.
 *
 * They follow from the item's record and the size of its video, so that batches can be planned from
 * a catalog, before any video is opened. */
#ifndef FP_DATASET_FRAMING_H
#define FP_DATASET_FRAMING_H

#include "lib/api/api.h"
#include "lib/video/shape.h"

/* The arguments of torchvision's RandomResizedCrop, and the chance of a flip. */
typedef struct {
    double least_scale, most_scale, least_ratio, most_ratio, flip_chance;
} fp_random_crop;

typedef struct {
    fp_shape shape; /* a random crop adds the box and the flip, and a bucket the cover */
    bool crops_bars, crops_at_random;
    fp_random_crop crop;
    int bucket_count;
    fp_size buckets[FP_MAX_BUCKETS];
} fp_framing;

/* What an item's shape depends on. */
typedef struct {
    uint32_t seed, epoch;
    uint64_t clip_hash;  /* from fp_hash_clip */
    fp_size upright;     /* the video's size */
    fp_rect box;         /* from fp_choose_box, with `crops_bars` */
    double pixel_aspect; /* of the upright picture; 1 where it has no effect */
} fp_item_facts;

/* These two fail with FP_BAD_ARGUMENT. */
bool fp_check_random_crop(const fp_random_crop *crop, fp_error *error);
bool fp_check_framing(const fp_framing *framing, fp_error *error);

/* The size of every item, or zeros if it depends on the item. */
fp_size fp_size_of_all_items(const fp_framing *framing);

/* Sets the item's `upright` and `pixel_aspect` from its open video. */
bool fp_describe_video(const fp_framing *framing, fp_handle *video, fp_item_facts *item,
                       fp_error *error);

/* Tells a record from the others, for its random draws. */
uint64_t fp_hash_clip(fp_text path, const int64_t *indices, size_t count, int64_t draw);

/* Makes the item's shape, and finds the size of its pictures. */
bool fp_frame_item(const fp_framing *framing, const fp_item_facts *item, fp_shape *shape,
                   fp_size *size, fp_error *error);

/* Makes a shape give this size, by covering it. Its box, flip and layout stay. */
void fp_cover_instead(fp_shape *shape, fp_size size);

/* The size that Lance's BucketResize chooses: near the area and the aspect, with sides that are
 * multiples of the stride's. */
bool fp_size_of_bucket(double area, double aspect, fp_size stride, fp_size *size, fp_error *error);

#endif
