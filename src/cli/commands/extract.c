/* The `extract` command. */
#include "cli/commands/extract_task.h"
#include "cli/launch.h"
#include "lib/video/shape.h"

static bool parse_side(fp_text text, int *side) {
    int64_t value;
    bool ok = fp_parse_int(text, &value) && value >= 1 && value <= FP_MAX_IMAGE_SIDE;
    *side = ok ? (int)value : 0;
    return ok;
}

static bool parse_size(void *field, const char *string, fp_error *error) {
    fp_shape *shape = field;
    const char *times = strpbrk(string, "xX");
    bool ok = times ? parse_side(fp_text_between(string, times), &shape->width) &&
                          parse_side(fp_text_of(times + 1), &shape->height)
                    : parse_side(fp_text_of(string), &shape->short_side);
    if (!ok)
        return fp_fatal(error, "'%s' is not WxH or N, from 1 to %d", string, FP_MAX_IMAGE_SIDE);
    if (times)
        return fp_check_image_size(shape->width, shape->height, error);
    return fp_check_image_size(shape->short_side, shape->short_side, error);
}

static bool parse_crop(void *field, const char *string, fp_error *error) {
    fp_shape *shape = field, size = {0};
    if (!parse_size(&size, string, error))
        return false;
    shape->crop_width = size.short_side ? size.short_side : size.width;
    shape->crop_height = size.short_side ? size.short_side : size.height;
    return true;
}

static bool parse_multiple(void *field, const char *string, fp_error *error) {
    if (parse_side(fp_text_of(string), field))
        return true;
    return fp_fatal(error, "'%s' is not a whole number from 1 to %d", string, FP_MAX_IMAGE_SIDE);
}

static const fp_option options[] = {
    {.name = "dir",
     .letter = 'd',
     .argument = "DIR",
     .type = FP_OPTION_STRING,
     FP_AT(folder),
     .required = true,
     .help = "the folder to write to"},
    {.name = "as",
     .argument = FP_PICTURE_KINDS,
     .type = FP_OPTION_CHOICE,
     FP_AT(picture_kind),
     .fallback = "png",
     .help = "an image for each frame, or an array or a contact sheet for each record"},
    {.name = "size",
     .argument = "WxH|N",
     .type = FP_OPTION_CUSTOM,
     FP_AT(shape),
     .parse = parse_size,
     .way = 1,
     .help = "scale to this size, or the short side to N"},
    {.name = "max-pixels",
     .argument = "N",
     .type = FP_OPTION_INT,
     FP_AT(shape.max_pixels),
     .min = 1,
     .max = FP_MAX_IMAGE_AREA,
     .way = 2,
     .help = "scale down to at most N pixels a picture"},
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
     .help = "then keep the centre, of this size or N by N"},
    {0},
};

static int run(fp_arguments *arguments, fp_error *error) {
    if (!fp_check_shape(&arguments->shape, error) || !fp_take_manifest(arguments, error))
        return FP_EXIT_TROUBLE;
    fp_extraction extraction = {
        .folder = arguments->folder,
        .kind = (fp_picture_kind)arguments->picture_kind,
        .shape = arguments->shape,
        .match = {.least_tier = arguments->dataset.sampling.least_tier,
                  .strict = arguments->dataset.sampling.strict},
    };
    fp_task task = fp_extraction_task(&extraction);
    int status = fp_launch(arguments, &task, (fp_text){0}, error);
    fp_extraction_free(&extraction);
    return status;
}

const fp_command fp_extract_command = {
    .name = "extract",
    .operands = "-d DIR [OPTION]... MANIFEST",
    .summary = "Write the sampled frames as images, arrays or contact sheets",
    .examples = "  framepick extract -d frames manifest.jsonl\n"
                "  framepick extract -d arrays --as npy --size 224x224 manifest.jsonl\n"
                "  framepick sample -n 8 a.mp4 | framepick extract -d sheets --as sheet -\n",
    .groups =
        (const fp_option_group[]){{"Pictures", options}, FP_MANIFEST_GROUPS, FP_RUN_GROUPS, {0}},
    .run = run,
};
