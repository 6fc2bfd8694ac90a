#include "cli/pictures/shapes.h"

#include <inttypes.h>

#include "lib/util/limits.h"

static bool parse_side(fp_text text, int *side) {
    int64_t value;
    bool ok = fp_parse_int(text, &value) && value >= 1 && value <= FP_MAX_IMAGE_SIDE;
    *side = ok ? (int)value : 0;
    return ok;
}

static bool parse_size(void *field, const char *string, fp_error *error) {
    fp_shape *shape = field;
    const char *times = strpbrk(string, "xX");
    bool ok;
    if (times)
        ok = parse_side(fp_text_between(string, times), &shape->width) &&
             parse_side(fp_text_of(times + 1), &shape->height);
    else
        ok = parse_side(fp_text_of(string), &shape->short_side);
    if (!ok)
        return fp_fatal(error, "'%s' is not WxH or N, from 1 to %d", string, FP_MAX_IMAGE_SIDE);
    if (times)
        return fp_check_image_size(shape->width, shape->height, error);
    return fp_check_image_size(shape->short_side, shape->short_side, error);
}

/* N stands for N by N. */
static bool parse_sides(const char *string, int *width, int *height, fp_error *error) {
    fp_shape size = {0};
    if (!parse_size(&size, string, error))
        return false;
    *width = size.short_side ? size.short_side : size.width;
    *height = size.short_side ? size.short_side : size.height;
    return true;
}

static bool parse_crop(void *field, const char *string, fp_error *error) {
    fp_shape *shape = field;
    return parse_sides(string, &shape->crop_width, &shape->crop_height, error);
}

static bool parse_cover(void *field, const char *string, fp_error *error) {
    fp_shape *shape = field;
    return parse_sides(string, &shape->cover_width, &shape->cover_height, error);
}

static bool parse_multiple(void *field, const char *string, fp_error *error) {
    if (parse_side(fp_text_of(string), field))
        return true;
    return fp_fatal(error, "'%s' is not a whole number from 1 to %d", string, FP_MAX_IMAGE_SIDE);
}

const fp_option fp_folder_options[] = {
    {.name = "dir",
     .letter = 'd',
     .argument = "DIR",
     .type = FP_OPTION_STRING,
     FP_AT(folder),
     .required = true,
     .common = true,
     .help = "the folder to write to"},
    {0},
};

const fp_option fp_shape_options[] = {
    {.name = "size",
     .argument = "WxH|N",
     .type = FP_OPTION_CUSTOM,
     FP_AT(shape),
     .parse = parse_size,
     .alternative = 1,
     .common = true,
     .help = "scale to W by H, or the short side to N"},
    {.name = "cover",
     .argument = "WxH|N",
     .type = FP_OPTION_CUSTOM,
     FP_AT(shape),
     .parse = parse_cover,
     .alternative = 3,
     .help = "scale until the picture covers W by H, or N by N, and keep the centre"},
    {.name = "max-pixels",
     .argument = "N",
     .type = FP_OPTION_INT,
     FP_AT(shape.max_pixels),
     .min = 1,
     .max = FP_MAX_IMAGE_AREA,
     .alternative = 2,
     .help = "scale down to at most N pixels in each picture"},
    {.name = "min-pixels",
     .argument = "N",
     .type = FP_OPTION_INT,
     FP_AT(shape.min_pixels),
     .min = 1,
     .max = FP_MAX_IMAGE_AREA,
     .alternative = 2,
     .help = "scale up to at least N pixels in each picture"},
    {.name = "size-multiple",
     .argument = "M",
     .type = FP_OPTION_CUSTOM,
     FP_AT(shape.size_multiple),
     .parse = parse_multiple,
     .help = "scale so that each side is a multiple of M"},
    {.name = "crop",
     .argument = "WxH|N",
     .type = FP_OPTION_CUSTOM,
     FP_AT(shape),
     .parse = parse_crop,
     .common = true,
     .help = "after scaling, keep the central W by H, or N by N"},
    {.name = "crop-bars",
     FP_AT(crops_bars),
     .help = "read only the record's clip_box, or else its content_box"},
    {.name = "interpolation",
     .argument = "bilinear|bicubic",
     .type = FP_OPTION_CHOICE,
     FP_AT(interpolation),
     .help = "bilinear is faster, and is the default with --cover and in pack"},
    {0},
};

bool fp_take_shape(fp_arguments *arguments, fp_error *error) {
    if (fp_is_given(&arguments->dataset, "interpolation"))
        arguments->shape.interpolation = arguments->interpolation ? FP_BICUBIC : FP_BILINEAR;
    return fp_check_shape(&arguments->shape, error);
}

/* The options beyond --size appear only where they are used, so that the files which earlier
 * releases wrote keep their names. */
void fp_put_shape(fp_buffer *out, const fp_shape *shape) {
    fp_put_format(out, "%d %d %d ", shape->width, shape->height, shape->short_side);
    if (fp_shape_is_fitted(shape))
        fp_put_format(out, "fit %d %d %" PRId64 " %d ", shape->crop_width, shape->crop_height,
                      shape->max_pixels, shape->size_multiple);
    if (shape->min_pixels)
        fp_put_format(out, "min %" PRId64 " ", shape->min_pixels);
    if (shape->cover_width)
        fp_put_format(out, "cover %d %d ", shape->cover_width, shape->cover_height);
    if (shape->box_width)
        fp_put_format(out, "box %d %d %d %d ", shape->box_left, shape->box_top, shape->box_width,
                      shape->box_height);
    if (fp_scaling_of(shape) == FP_BOX_BILINEAR)
        fp_put_string(out, "bilinear ");
}
