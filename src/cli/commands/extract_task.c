#include "cli/commands/extract_task.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <malloc.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/pictures/encode.h"
#include "cli/pictures/npy.h"
#include "lib/util/hash.h"
#include "lib/util/limits.h"
#include "lib/video/fetch.h"
#include "table/columns.h"
#include "table/record.h"
#include "table/retype.h"

enum { POSITION_BITS = 24, POSITION_MASK = (1 << POSITION_BITS) - 1, THUMBNAIL_SIDE = 144 };
_Static_assert((int)FP_MAX_INDICES <= POSITION_MASK, "a position must fit its bits");

static bool is_per_frame(const fp_extraction *e) {
    return e->kind == FP_AS_PNG || e->kind == FP_AS_JPG;
}

/* The hash covers all of the row that the pictures depend on, so that names never collide: not
 * after another seed or another --size. A file's stamp says which video it was made from. */
static void choose_stem(fp_extraction *e, const fp_row *row) {
    static const char *const labels[][2] = {
        {"clip_number", "clip"}, {"draw", "draw"}, {"window", "window"}};
    fp_buffer *stem = &e->stem;
    stem->size = 0;
    fp_put_format(stem, "%d %d %d ", e->shape.width, e->shape.height, e->shape.short_side);
    fp_put_ints(stem, e->match.indices.at, e->match.indices.count);
    uint64_t hash =
        XXH3_64bits_withSeed(row->path.data, row->path.size, XXH3_64bits(stem->data, stem->size));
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

static const char *name_at(fp_extraction *e, size_t position) {
    fp_buffer_set(&e->name, fp_buffer_text(&e->stem));
    if (is_per_frame(e)) {
        int digits = 1;
        for (size_t last = e->match.indices.count - 1; last >= 10; last /= 10)
            digits++;
        fp_put_format(&e->name, "/%0*zu-frame%06" PRId64, digits, position,
                      e->match.indices.at[position]);
    }
    fp_put_string(&e->name, e->kind == FP_AS_NPY ? ".npy" : e->kind == FP_AS_JPG ? ".jpg" : ".png");
    return fp_buffer_string(&e->name);
}

static void find_missing(fp_extraction *e) {
    const fp_ints *indices = &e->match.indices;
    e->missing.count = e->frames.count = 0;
    if (!is_per_frame(e) && fp_folder_has(e->root, name_at(e, 0), e->stamp))
        return;
    for (size_t position = 0; position < indices->count; position++) {
        /* One that is out of range is refused before it is used. */
        int64_t index = FP_MIN(FP_MAX(indices->at[position], 0), FP_MAX_FRAMES);
        if (!is_per_frame(e) || !fp_folder_has(e->root, name_at(e, position), e->stamp))
            fp_ints_add(&e->missing, index << POSITION_BITS | (int64_t)position);
    }
    fp_ints_sort(&e->missing);
    for (size_t i = 0; i < e->missing.count; i++)
        if (!i || e->missing.at[i] >> POSITION_BITS != e->missing.at[i - 1] >> POSITION_BITS)
            fp_ints_add(&e->frames, e->missing.at[i] >> POSITION_BITS);
}

static bool write_encoded(fp_extraction *e, size_t position, fp_error *error) {
    fp_pending_file file;
    bool ok = fp_pending_file_open(&file, e->root, name_at(e, position), error) &&
              fp_pending_file_write(&file, 0, e->encoded.data, e->encoded.size, error) &&
              fp_pending_file_publish(&file, e->stamp, error);
    fp_pending_file_close(&file);
    return ok;
}

/* Each frame goes straight to its place in the file, so memory does not grow with their number. */
static bool write_into_array(fp_extraction *e, size_t position, const fp_image *image,
                             fp_error *error) {
    if (!e->has_array) {
        char header[FP_NPY_HEADER_SIZE];
        fp_npy_header(header, e->match.indices.count, image->height, image->width);
        e->has_array = true;
        if (!fp_pending_file_open(&e->array, e->root, name_at(e, 0), error) ||
            !fp_pending_file_write(&e->array, 0, header, sizeof header, error))
            return false;
    }
    size_t row = (size_t)image->width * 3, size = row * (size_t)image->height;
    e->encoded.size = 0;
    for (size_t y = 0; image->stride != row && y < (size_t)image->height; y++)
        fp_put(&e->encoded, image->pixels + y * image->stride, row);
    return fp_pending_file_write(&e->array, (int64_t)(FP_NPY_HEADER_SIZE + position * size),
                                 e->encoded.size ? (void *)e->encoded.data : image->pixels, size,
                                 error);
}

static bool take_picture(void *context, int64_t frame, const fp_image *image, fp_error *error) {
    fp_extraction *e = context;
    if (is_per_frame(e) && !fp_encode_image(image, e->kind == FP_AS_JPG, &e->encoded, error))
        return false;
    if (e->kind == FP_AS_SHEET && frame == e->frames.at[0] &&
        !fp_sheet_start(&e->sheet, &e->match.indices, e->match.probe->facts.frames, image, error))
        return false;
    for (size_t i = fp_ints_rank(&e->missing, frame << POSITION_BITS);
         i < e->missing.count && e->missing.at[i] >> POSITION_BITS == frame; i++) {
        size_t position = (size_t)e->missing.at[i] & POSITION_MASK;
        if (e->kind == FP_AS_SHEET)
            fp_sheet_place(&e->sheet, position, image);
        else if (!(is_per_frame(e) ? write_encoded(e, position, error)
                                   : write_into_array(e, position, image, error)))
            return false;
    }
    return true;
}

static bool write_missing(fp_extraction *e, const fp_row *row, fp_source *file, fp_error *error) {
    fp_request request = {&e->frames, e->shape, take_picture, e};
    if (e->kind == FP_AS_SHEET && e->missing.count > FP_MAX_SHEET_FRAMES)
        return fp_fail(error, FP_UNSUPPORTED, "%zu frames are past the limit of %d on a sheet",
                       e->missing.count, FP_MAX_SHEET_FRAMES);
    if (e->kind == FP_AS_SHEET && !e->shape.width && !e->shape.short_side)
        request.shape.short_side = THUMBNAIL_SIDE;
    bool ok = fp_match_video(&e->match, row, file, error) &&
              fp_fetch(file, e->match.probe, &request, error);
    if (e->has_array) {
        ok = ok && fp_pending_file_publish(&e->array, e->stamp, error);
        fp_pending_file_close(&e->array);
        e->has_array = false;
    }
    return ok && (e->kind != FP_AS_SHEET ||
                  (fp_encode_image(&e->sheet.image, false, &e->encoded, error) &&
                   write_encoded(e, 0, error)));
}

static void put_record(fp_extraction *e, const fp_row *row, fp_buffer *out) {
    fp_put_retyped_row(out, row, &e->match.indices, &e->encoded);
    fp_put_json_key(out, "files");
    size_t folder_size = strlen(e->folder), count = is_per_frame(e) ? e->match.indices.count : 1;
    for (size_t position = 0; position < count; position++) {
        e->encoded.size = 0;
        fp_put_format(&e->encoded, "%s%s%s", e->folder,
                      e->folder[folder_size - 1] == '/' ? "" : "/", name_at(e, position));
        fp_put_char(out, position ? ',' : '[');
        fp_put_json_string(out, fp_buffer_text(&e->encoded));
    }
    fp_put_string(out, "]}\n");
}

static bool open_root(fp_extraction *e, fp_error *error) {
    e->has_root = (e->root = open(e->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) >= 0;
    return e->has_root || fp_fatal(error, "cannot write to %s: %s", e->folder, strerror(errno));
}

static bool run(void *state, fp_work *work, fp_error *error) {
    fp_extraction *e = state;
    const fp_row *row = &work->parser->row;
    if ((!e->has_root && !open_root(e, error)) || !fp_match_read_indices(&e->match, row, error))
        return false;
    fp_source file;
    if (!fp_work_open(work, &file, error))
        return false;
    e->stamp = file.version;
    choose_stem(e, row);
    find_missing(e);
    if (e->missing.count && !write_missing(e, row, &file, error))
        return false;
    put_record(e, row, work->records);
    work->tally->records++;
    return true;
}

static bool make_folder(void *state, fp_preview *preview, fp_buffer *header, fp_error *error) {
    fp_extraction *e = state;
    for (size_t size = 1, length = strlen(e->folder); size <= length; size++) {
        if (size < length && e->folder[size] != '/')
            continue;
        fp_buffer_set(&e->name, (fp_text){e->folder, size});
        if (mkdir(fp_buffer_string(&e->name), 0777) && errno != EEXIST)
            return fp_fatal(error, "cannot make the folder %s: %s", e->name.data, strerror(errno));
    }
    return true;
}

fp_task fp_extraction_task(fp_extraction *extraction) {
#ifdef M_MMAP_THRESHOLD
    /* Lets each video's decoder reuse the last one's frames, instead of faulting in fresh pages. */
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 256 << 20);
#endif
    extraction->match.for_pictures = true;
    return (fp_task){.state = extraction, .opens_videos = true, .begin = make_folder, .run = run};
}

void fp_extraction_free(fp_extraction *e) {
    if (e->has_root)
        close(e->root);
    fp_match_free(&e->match);
    fp_buffer_free(&e->stem);
    fp_buffer_free(&e->name);
    fp_buffer_free(&e->encoded);
    fp_ints_free(&e->missing);
    fp_ints_free(&e->frames);
    fp_buffer_free(&e->sheet.memory);
}
