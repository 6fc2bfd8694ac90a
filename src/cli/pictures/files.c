#include "cli/pictures/files.h"

#include "cli/pictures/encode.h"
#include "cli/pictures/npy.h"
#include "lib/util/limits.h"
#include "lib/video/fetch.h"
#include "lib/video/video.h"

enum { THUMBNAIL_SIDE = 144 };

static bool has_file(fp_picture_files *files, size_t position) {
    return fp_folder_has(files->root, fp_picture_name(&files->names, position), files->stamp);
}

bool fp_find_missing_pictures(fp_picture_files *files, fp_error *error) {
    const fp_ints *indices = files->names.indices;
    bool per_frame = fp_has_file_per_frame(&files->names);
    files->missing.places.count = 0;
    if (!per_frame && has_file(files, 0))
        return true;
    if (files->names.kind == FP_AS_SHEET && indices->count > FP_MAX_SHEET_FRAMES)
        return fp_fail(error, FP_UNSUPPORTED, "%zu frames are past the limit of %d on a sheet",
                       indices->count, FP_MAX_SHEET_FRAMES);
    for (size_t position = 0; position < indices->count; position++) {
        if (per_frame && has_file(files, position))
            continue;
        /* One that is out of range is refused before it is used. */
        int64_t index = FP_MIN(FP_MAX(indices->at[position], 0), FP_MAX_FRAMES);
        if (!fp_wanted_add(&files->missing, index, position, error))
            return false;
    }
    return fp_wanted_sort(&files->missing, error);
}

static bool write_encoded(fp_picture_files *files, size_t position, fp_error *error) {
    fp_pending_file file;
    bool ok =
        fp_pending_file_open(&file, files->root, fp_picture_name(&files->names, position), error);
    ok = ok && fp_pending_file_write(&file, 0, files->encoded.data, files->encoded.size, error);
    ok = ok && fp_pending_file_publish(&file, files->stamp, error);
    fp_pending_file_close(&file);
    return ok;
}

static bool start_array(fp_picture_files *files, const fp_image *image, fp_error *error) {
    char header[FP_NPY_HEADER_SIZE];
    fp_npy_header(header, files->names.indices->count, image->height, image->width);
    files->has_array = true;
    if (!fp_pending_file_open(&files->array, files->root, fp_picture_name(&files->names, 0), error))
        return false;
    return fp_pending_file_write(&files->array, 0, header, sizeof header, error);
}

/* Each frame goes straight to its place in the file, so memory does not grow with their number. */
static bool write_into_array(fp_picture_files *files, size_t position, const fp_image *image,
                             fp_error *error) {
    if (!files->has_array && !start_array(files, image, error))
        return false;
    size_t row = (size_t)image->width * 3, size = row * (size_t)image->height;
    const void *pixels = image->pixels;
    if (image->stride != row) {
        files->encoded.size = 0;
        for (size_t y = 0; y < (size_t)image->height; y++)
            fp_put(&files->encoded, image->pixels + y * image->stride, row);
        pixels = files->encoded.data;
    }
    return fp_pending_file_write(&files->array, (int64_t)(FP_NPY_HEADER_SIZE + position * size),
                                 pixels, size, error);
}

static bool place_picture(fp_picture_files *files, size_t position, const fp_image *image,
                          fp_error *error) {
    fp_source_beat(files->video->source);
    if (fp_has_file_per_frame(&files->names))
        return write_encoded(files, position, error);
    if (files->names.kind == FP_AS_NPY)
        return write_into_array(files, position, image, error);
    fp_sheet_place(&files->sheet, position, image);
    return true;
}

static bool take_picture(void *context, int64_t frame, const fp_image *image, fp_error *error) {
    fp_picture_files *files = context;
    const fp_picture_names *names = &files->names;
    if (fp_has_file_per_frame(names) &&
        !fp_encode_image(image, names->kind == FP_AS_JPG, &files->encoded, error))
        return false;
    bool starts_sheet = names->kind == FP_AS_SHEET && frame == files->missing.frames.at[0];
    if (starts_sheet && !fp_sheet_start(&files->sheet, names->indices, files->frames, image, error))
        return false;
    fp_range places = fp_wanted_places(&files->missing, frame);
    for (int64_t place = places.start; place < places.end; place++)
        if (!place_picture(files, fp_wanted_position(&files->missing, place), image, error))
            return false;
    return true;
}

static bool write_sheet(fp_picture_files *files, fp_error *error) {
    if (!fp_encode_image(&files->sheet.image, false, &files->encoded, error))
        return false;
    fp_source_beat(files->video->source);
    return write_encoded(files, 0, error);
}

bool fp_write_missing_pictures(fp_picture_files *files, fp_video *video, const fp_count *count,
                               fp_error *error) {
    bool is_sheet = files->names.kind == FP_AS_SHEET;
    fp_request request = {.frames = &files->missing.frames,
                          .shape = files->names.shape,
                          .take = take_picture,
                          .context = files};
    if (is_sheet && !request.shape.width && !request.shape.short_side)
        request.shape.short_side = THUMBNAIL_SIDE;
    files->video = video;
    files->frames = count->info.frames;
    bool ok = fp_fetch(video, count, &request, error);
    if (files->has_array) {
        ok = ok && fp_pending_file_publish(&files->array, files->stamp, error);
        fp_pending_file_close(&files->array);
        files->has_array = false;
    }
    return ok && (!is_sheet || write_sheet(files, error));
}

void fp_picture_files_free(fp_picture_files *files) {
    fp_picture_names_free(&files->names);
    fp_wanted_free(&files->missing);
    fp_buffer_free(&files->encoded);
    fp_buffer_free(&files->sheet.memory);
}
