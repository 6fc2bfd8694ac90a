/* A video's pictures, into the caller's memory. */
#include "lib/video/pictures.h"
#include "lib/api/api.h"
#include "lib/util/limits.h"
#include "lib/video/shape.h"

/* How many bytes of an fp_shape an earlier release's caller has filled, or 0 if `struct_size` is
 * not such a caller's. Its struct ends with padding, which is not copied. */
static size_t size_of_earlier_shape(size_t struct_size) {
    const size_t ends[] = {offsetof(fp_shape, short_side) + sizeof(int),
                           offsetof(fp_shape, size_multiple) + sizeof(int)};
    for (size_t i = 0; i < FP_COUNT(ends); i++)
        if (struct_size >= ends[i] && struct_size < ends[i] + sizeof(int64_t))
            return ends[i];
    return 0;
}

/* Copies the caller's shape into a whole one. */
static bool read_shape(const fp_shape *given, fp_shape *shape, fp_error *error) {
    *shape = (fp_shape){0};
    if (!given)
        return true;
    size_t struct_size;
    memcpy(&struct_size, given, sizeof struct_size);
    size_t earlier = size_of_earlier_shape(struct_size);
    if (!earlier && !fp_check_struct_size(struct_size, sizeof *shape, "fp_shape", error))
        return false;
    memcpy(shape, given, earlier ? earlier : sizeof *shape);
    return fp_check_shape(shape, error);
}

bool fp_video_get_picture_size(fp_video *video, const fp_shape *given, int *width, int *height,
                               fp_error *error) {
    fp_error spare;
    error = fp_begin_call(error, &spare);
    if (!width || !height)
        return fp_bad_argument(error, "a place for the result is NULL");
    fp_shape shape;
    const fp_handle *handle = fp_handle_of(video, error);
    if (!handle || !read_shape(given, &shape, error))
        return false;
    fp_geometry geometry;
    if (!fp_resolve_shape(video, handle->count, &shape, &geometry, error))
        return false;
    *width = geometry.kept.width;
    *height = geometry.kept.height;
    return fp_end_call(true, error);
}

/* The picture for one index of a view. */
typedef struct {
    const fp_geometry *geometry;
    fp_canvas canvas;
} picture;

typedef struct {
    fp_geometry *geometries; /* one for each view */
    struct {
        picture *at;
        size_t count, capacity;
    } pictures;
    fp_wanted wanted; /* its positions are those in `pictures` */
} reading;

static size_t area_of(const fp_geometry *geometry) {
    return (size_t)geometry->kept.width * (size_t)geometry->kept.height;
}

/* Returns false, and does nothing, unless the two are the same picture of a frame. */
static bool copy_picture(const picture *from, const picture *to) {
    bool is_planar = to->canvas.plane_step;
    if (is_planar != (bool)from->canvas.plane_step ||
        !fp_same_geometry(from->geometry, to->geometry))
        return false;
    size_t planes = is_planar ? 3 : 1;
    for (size_t i = 0; i < planes; i++)
        memcpy(to->canvas.pixels + i * to->canvas.plane_step,
               from->canvas.pixels + i * from->canvas.plane_step,
               area_of(to->geometry) * 3 / planes);
    return true;
}

static bool take_frame(void *context, int64_t frame, const struct AVFrame *decoded,
                       fp_converter *converter, fp_error *error) {
    const reading *r = context;
    const picture *converted = NULL;
    fp_range places = fp_wanted_places(&r->wanted, frame);
    for (int64_t place = places.start; place < places.end; place++) {
        const picture *to = &r->pictures.at[fp_wanted_position(&r->wanted, place)];
        if (converted && copy_picture(converted, to))
            continue;
        if (!fp_convert(converter, decoded, to->geometry, to->canvas, error))
            return false;
        converted = to;
    }
    return true;
}

static fp_canvas canvas_of(const fp_view *view, fp_array_layout layout, size_t area,
                           size_t position) {
    if (layout == FP_CTHW)
        return (fp_canvas){.pixels = view->rgb + position * area, .plane_step = view->count * area};
    return (fp_canvas){.pixels = view->rgb + position * area * 3,
                       .plane_step = layout == FP_TCHW ? area : 0};
}

static bool add_view(reading *r, fp_video *video, const fp_view *view, fp_geometry *geometry,
                     fp_error *error) {
    if (view->count && (!view->indices || !view->rgb))
        return fp_bad_argument(error, "the indices or the memory for the pictures are NULL");
    if (view->count > FP_MAX_INDICES - r->pictures.count)
        return fp_bad_argument(error, "the call is past the limit of %d indices", FP_MAX_INDICES);
    fp_shape shape;
    const fp_handle *handle = fp_handle_of(video, error);
    if (!handle || !read_shape(view->shape, &shape, error))
        return false;
    if (!fp_resolve_shape(video, handle->count, &shape, geometry, error))
        return false;
    if (view->count && area_of(geometry) * 3 > view->size / view->count)
        return fp_bad_argument(error, "%zu pictures of %dx%d do not fit %zu bytes", view->count,
                               geometry->kept.width, geometry->kept.height, view->size);

    for (size_t i = 0; i < view->count; i++) {
        if (!fp_check_index(handle->count, view->indices[i], error))
            return false;
        if (!fp_wanted_add(&r->wanted, view->indices[i], r->pictures.count, error))
            return false;
        if (!FP_TRY_RESERVE(&r->pictures, 1))
            return fp_out_of_memory(error);
        r->pictures.at[r->pictures.count++] = (picture){
            .geometry = geometry, .canvas = canvas_of(view, shape.layout, area_of(geometry), i)};
    }
    return true;
}

static bool read_views(reading *r, fp_video *video, const fp_view *views, size_t count,
                       fp_error *error) {
    if (!r->geometries)
        return fp_out_of_memory(error);
    for (size_t i = 0; i < count; i++)
        if (!add_view(r, video, &views[i], &r->geometries[i], error))
            return false;
    if (!r->pictures.count)
        return true;
    if (!fp_wanted_sort(&r->wanted, error))
        return false;
    fp_request request = {
        .frames = &r->wanted.frames, .may_pause = true, .take = take_frame, .context = r};
    return fp_read_pictures(video, ((const fp_handle *)video)->count, &request, error);
}

bool fp_read_views(fp_video *video, const fp_view *views, size_t count, fp_error *error) {
    reading r = {.geometries = calloc(count, sizeof *r.geometries)};
    bool ok = read_views(&r, video, views, count, error);
    fp_wanted_free(&r.wanted);
    free(r.pictures.at);
    free(r.geometries);
    return fp_end_call(ok, error);
}

bool fp_video_read_frames(fp_video *video, const int64_t *indices, size_t count,
                          const fp_shape *shape, uint8_t *rgb, size_t size, fp_error *error) {
    fp_error spare;
    fp_view view = {.indices = indices, .count = count, .shape = shape, .rgb = rgb, .size = size};
    return fp_read_views(video, &view, 1, fp_begin_call(error, &spare));
}
