#include "cli/pictures/files.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/pictures/encode.h"
#include "cli/pictures/folder.h"
#include "cli/pictures/shapes.h"
#include "lib/util/hash.h"
#include "lib/util/limits.h"
#include "lib/video/pictures.h"
#include "lib/video/shape.h"
#include "table/columns.h"
#include "text/numbers.h"

enum { THUMBNAIL_SIDE = 144 };

/* Only a sheet shows the record's clips. If they are not valid, it shows none. */
static void take_clips(fp_picture_names *names, const fp_row *row) {
    fp_error ignored;
    if (names->kind != FP_AS_SHEET ||
        !fp_clips_resolve(row->clips, FP_MAX_FRAMES, NULL, &names->clips, &ignored))
        names->clips.count = 0;
}

/* Hashes all that the pictures depend on but the video's contents, so that another seed or another
 * --size gives other names. Existing files are found by this hash, so it must never change. It uses
 * the stem as scratch memory. */
static uint64_t hash_record(fp_picture_names *names) {
    fp_buffer *text = &names->stem;
    text->size = 0;
    fp_put_shape(text, &names->shape);
    fp_put_ints(text, names->indices->at, names->indices->count);
    for (size_t i = 0; i < names->clips.count; i++)
        fp_put_format(text, "#%" PRId64 ":%" PRId64, names->clips.at[i].start,
                      names->clips.at[i].end);
    fp_text path = fp_buffer_text(&names->path);
    return XXH3_64bits_withSeed(path.data, path.size, XXH3_64bits(text->data, text->size));
}

void fp_picture_names_start(fp_picture_names *names, const fp_row *row, const fp_ints *indices) {
    /* A column, and what stands before its number in the name. */
    static const char *const labels[][2] = {
        {"clip_number", "clip"}, {"draw", "draw"}, {"window", "window"}};
    names->indices = indices;
    fp_buffer_set(&names->path, row->path);
    take_clips(names, row);
    uint64_t hash = hash_record(names);

    fp_buffer *stem = &names->stem;
    stem->size = 0;
    fp_put_mirror_path(stem, row->path);
    for (size_t i = 0; i < FP_COUNT(labels); i++) {
        const fp_cell *cell = fp_columns_find(&row->cells, fp_text_of(labels[i][0]));
        int64_t number;
        if (cell && fp_parse_int(cell->value, &number) && number >= 0 && number <= FP_MAX_FRAMES)
            fp_put_format(stem, ".%s%" PRId64, labels[i][1], number);
    }
    fp_put_format(stem, ".%012" PRIx64, hash >> 16);
}

const char *fp_picture_name(fp_picture_names *names, size_t position) {
    static const char *const extensions[] = {
        [FP_AS_PNG] = ".png", [FP_AS_JPG] = ".jpg", [FP_AS_NPY] = ".npy", [FP_AS_SHEET] = ".png"};
    fp_buffer_set(&names->name, fp_buffer_text(&names->stem));
    if (fp_has_file_per_frame(names)) {
        int digits = 1;
        for (size_t last = names->indices->count - 1; last >= 10; last /= 10)
            digits++;
        fp_put_format(&names->name, "/%0*zu-frame%06" PRId64, digits, position,
                      names->indices->at[position]);
    }
    fp_put_string(&names->name, extensions[names->kind]);
    return fp_buffer_string(&names->name);
}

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
        /* An index that is out of range is refused later, before anything is decoded. */
        int64_t index = FP_MIN(FP_MAX(indices->at[position], 0), FP_MAX_FRAMES);
        if (!fp_wanted_add(&files->missing, index, position, error))
            return false;
    }
    return fp_wanted_sort(&files->missing, error);
}

static bool write_encoded(fp_picture_files *files, size_t position, const fp_buffer *encoded,
                          fp_error *error) {
    fp_pending_file file;
    bool ok =
        fp_pending_file_open(&file, files->root, fp_picture_name(&files->names, position), error);
    ok = ok && fp_pending_file_write(&file, 0, encoded->data, encoded->size, error);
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
    size_t size = image->stride * (size_t)image->height;
    return fp_pending_file_write(&files->array, (int64_t)(FP_NPY_HEADER_SIZE + position * size),
                                 image->pixels, size, error);
}

static bool place_picture(const fp_picture_pass *pass, fp_picture_files *files, size_t position,
                          const fp_image *image, fp_error *error) {
    fp_source_beat(pass->video->source);
    if (fp_has_file_per_frame(&files->names))
        return write_encoded(files, position, &pass->encoded, error);
    if (files->names.kind == FP_AS_NPY)
        return write_into_array(files, position, image, error);
    fp_sheet_place(&files->sheet, position, image);
    return true;
}

static bool start_sheet(const fp_picture_pass *pass, fp_picture_files *files, const fp_image *first,
                        fp_error *error) {
    fp_sheet_labels labels = {.path = fp_buffer_text(&files->names.path),
                              .indices = files->names.indices,
                              .clips = &files->names.clips,
                              .frames = pass->count->info.frames,
                              .timeline = pass->timeline};
    return fp_sheet_start(&files->sheet, &labels, first, error);
}

static bool give_picture(const fp_picture_pass *pass, fp_picture_files *files, int64_t frame,
                         const fp_image *image, fp_error *error) {
    const fp_picture_names *names = &files->names;
    bool starts_sheet = names->kind == FP_AS_SHEET && frame == files->missing.frames.at[0];
    if (starts_sheet && !start_sheet(pass, files, image, error))
        return false;
    fp_range places = fp_wanted_places(&files->missing, frame);
    for (int64_t place = places.start; place < places.end; place++)
        if (!place_picture(pass, files, fp_wanted_position(&files->missing, place), image, error))
            return false;
    return true;
}

static bool make_picture(fp_picture_pass *pass, const struct AVFrame *decoded,
                         fp_converter *converter, fp_image *image, fp_error *error) {
    enum { OVERREAD = 64 }; /* by libswscale, when it prepares a JPEG */
    fp_rect kept = pass->geometry.kept;
    size_t stride = (size_t)kept.width * 3;
    if (!FP_TRY_RESERVE(&pass->pixels, stride * (size_t)kept.height + OVERREAD))
        return fp_out_of_memory(error);
    *image = (fp_image){
        .pixels = pass->pixels.at, .width = kept.width, .height = kept.height, .stride = stride};
    return fp_convert(converter, decoded, &pass->geometry, (fp_canvas){.pixels = image->pixels},
                      error);
}

static bool take_frame(void *context, int64_t frame, const struct AVFrame *decoded,
                       fp_converter *converter, fp_error *error) {
    fp_picture_pass *pass = context;
    const fp_picture_names *names = &pass->records->names;
    fp_image image;
    if (!make_picture(pass, decoded, converter, &image, error))
        return false;
    if (fp_has_file_per_frame(names) &&
        !fp_encode_image(&image, names->kind == FP_AS_JPG, &pass->encoded, error))
        return false;
    for (size_t i = 0; i < pass->record_count; i++)
        if (!give_picture(pass, &pass->records[i], frame, &image, error))
            return false;
    return true;
}

/* Finishes an array or a sheet, once it has every picture. */
static bool publish(fp_picture_pass *pass, fp_picture_files *files, fp_error *error) {
    fp_source_beat(pass->video->source);
    if (files->has_array)
        return fp_pending_file_publish(&files->array, files->stamp, error);
    if (!fp_encode_image(&files->sheet.image, false, &pass->encoded, error))
        return false;
    return write_encoded(files, 0, &pass->encoded, error);
}

/* After a shared pass has failed. Each record is then tried alone, and must end up with only the
 * files that it would have got that way. */
static void remove_new_images(fp_picture_files *files) {
    for (int64_t place = 0; place < (int64_t)files->missing.places.count; place++) {
        size_t position = fp_wanted_position(&files->missing, place);
        if (has_file(files, position))
            unlinkat(files->root, fp_picture_name(&files->names, position), 0);
    }
}

/* Finds the times for a sheet's captions. */
static bool find_times(fp_picture_pass *pass, fp_error *error) {
    const fp_count *count = fp_count_with_times(pass->video, pass->count, error);
    if (!count)
        return false;
    pass->timeline = &count->timeline;
    return true;
}

bool fp_write_missing_pictures(fp_picture_pass *pass, fp_error *error) {
    const fp_picture_names *names = &pass->records->names;
    if (names->kind == FP_AS_SHEET && !find_times(pass, error))
        return false;
    bool is_shared = pass->record_count > 1;
    fp_request request = {.frames = &pass->frames,
                          .scans_first = pass->scan->saw_every_packet,
                          .take = take_frame,
                          .context = pass};
    fp_shape shape = names->shape;
    if (names->kind == FP_AS_SHEET && !fp_shape_sets_size(&shape))
        shape.short_side = THUMBNAIL_SIDE;
    if (!fp_resolve_shape(pass->video, pass->count, &shape, &pass->geometry, error))
        return false;
    bool ok = fp_read_pictures(pass->video, pass->count, &request, error);
    for (size_t i = 0; i < pass->record_count; i++) {
        fp_picture_files *files = &pass->records[i];
        if (!fp_has_file_per_frame(names))
            ok = ok && publish(pass, files, error);
        else if (!ok && is_shared)
            remove_new_images(files);
        if (files->has_array)
            fp_pending_file_close(&files->array);
        files->has_array = false;
    }
    return ok;
}

void fp_picture_files_free(fp_picture_files *files) {
    fp_buffer_free(&files->names.path);
    free(files->names.clips.at);
    fp_buffer_free(&files->names.stem);
    fp_buffer_free(&files->names.name);
    fp_wanted_free(&files->missing);
    fp_buffer_free(&files->sheet.memory);
}
