/* A video's pictures, into the caller's memory. */
#include "lib/video/pictures.h"
#include "lib/api/api.h"
#include "lib/util/limits.h"
#include "lib/video/shape.h"

/* The first version of fp_shape, which had no crop. Its padding may lie where crop_width does. */
typedef struct {
    size_t struct_size;
    int width, height, short_side;
} first_shape;

/* Copies the caller's shape, which may be of the first version, into a whole one. */
static bool read_shape(const fp_shape *given, fp_shape *shape, fp_error *error) {
    *shape = (fp_shape){0};
    if (!given)
        return true;
    size_t struct_size;
    memcpy(&struct_size, given, sizeof struct_size);
    bool is_first = struct_size == sizeof(first_shape);
    if (!is_first && !fp_check_struct_size(struct_size, sizeof *shape, "fp_shape", error))
        return false;
    memcpy(shape, given, is_first ? offsetof(fp_shape, crop_width) : sizeof *shape);
    return fp_check_shape(shape, error);
}

/* Works out the exact shape. Returns the count that numbers the frames, or NULL on failure. */
static const fp_count *find_size(fp_video *video, const fp_shape *given, fp_shape *exact,
                                 fp_error *error) {
    fp_shape shape;
    const fp_handle *handle = fp_handle_of(video, error);
    if (!handle || !read_shape(given, &shape, error))
        return NULL;
    return fp_resolve_shape(video, handle->count, &shape, exact, error) ? handle->count : NULL;
}

bool fp_video_get_picture_size(fp_video *video, const fp_shape *shape, int *width, int *height,
                               fp_error *error) {
    fp_error spare;
    fp_shape exact;
    error = fp_begin_call(error, &spare);
    if (!width || !height)
        return fp_bad_argument(error, "a place for the result is NULL");
    if (!find_size(video, shape, &exact, error))
        return false;
    fp_size picture = fp_picture_size(&exact);
    *width = picture.width;
    *height = picture.height;
    return fp_end_call(true, error);
}

typedef struct {
    fp_wanted wanted;
    uint8_t *rgb;
} destination;

static bool copy_picture(void *context, int64_t frame, const fp_image *image, fp_error *error) {
    const destination *to = context;
    size_t row = (size_t)image->width * 3, height = (size_t)image->height;
    fp_range places = fp_wanted_places(&to->wanted, frame);
    for (int64_t place = places.start; place < places.end; place++) {
        uint8_t *picture = to->rgb + fp_wanted_position(&to->wanted, place) * height * row;
        for (size_t y = 0; y < height; y++)
            memcpy(picture + y * row, image->pixels + y * image->stride, row);
    }
    return true;
}

static bool collect_frames(fp_wanted *wanted, const fp_count *counted, const int64_t *indices,
                           size_t count, fp_error *error) {
    for (size_t position = 0; position < count; position++) {
        if (!fp_check_index(counted, indices[position], error))
            return false;
        if (!fp_wanted_add(wanted, indices[position], position, error))
            return false;
    }
    return fp_wanted_sort(wanted, error);
}

bool fp_video_read_frames(fp_video *video, const int64_t *indices, size_t count,
                          const fp_shape *shape, uint8_t *rgb, size_t size, fp_error *error) {
    fp_error spare;
    fp_shape exact;
    error = fp_begin_call(error, &spare);
    if (count && (!indices || !rgb))
        return fp_bad_argument(error, "the indices or the memory for the pictures are NULL");
    if (count > FP_MAX_INDICES)
        return fp_bad_argument(error, "the call is past the limit of %d indices", FP_MAX_INDICES);
    const fp_count *counted = find_size(video, shape, &exact, error);
    if (!counted)
        return false;
    fp_size picture = fp_picture_size(&exact);
    uint64_t picture_size = (uint64_t)picture.width * (uint64_t)picture.height * 3;
    if (count && picture_size > size / count)
        return fp_bad_argument(error, "%zu pictures of %dx%d do not fit %zu bytes", count,
                               picture.width, picture.height, size);
    if (!count)
        return fp_end_call(true, error);

    destination to = {.rgb = rgb};
    fp_request request = {.frames = &to.wanted.frames,
                          .shape = exact,
                          .may_pause = true,
                          .take = copy_picture,
                          .context = &to};
    bool ok = collect_frames(&to.wanted, counted, indices, count, error);
    ok = ok && fp_read_pictures(video, counted, &request, error);
    fp_wanted_free(&to.wanted);
    return fp_end_call(ok, error);
}
