#include "cli/pictures/names.h"

#include <inttypes.h>
#include <stdlib.h>

#include "cli/pictures/folder.h"
#include "lib/util/hash.h"
#include "lib/util/limits.h"
#include "lib/video/shape.h"
#include "table/columns.h"
#include "text/print.h"

/* A plain size is spelled as it always was, so that the files of earlier runs are still found. */
static void put_shape(fp_buffer *out, const fp_shape *shape) {
    fp_put_format(out, "%d %d %d ", shape->width, shape->height, shape->short_side);
    if (fp_shape_is_fitted(shape))
        fp_put_format(out, "fit %d %d %" PRId64 " %d ", shape->crop_width, shape->crop_height,
                      shape->max_pixels, shape->size_multiple);
}

/* Only a sheet shows them. Those that make no sense are not shown. */
static void take_clips(fp_picture_names *names, const fp_row *row) {
    fp_error ignored;
    if (names->kind != FP_AS_SHEET ||
        !fp_clips_resolve(row->clips, FP_MAX_FRAMES, NULL, &names->clips, &ignored))
        names->clips.count = 0;
}

/* The hash covers all of the row that the pictures depend on, so that names never collide: not
 * after another seed or another --size. A file's stamp says which video it was made from. */
void fp_picture_names_start(fp_picture_names *names, const fp_row *row, const fp_ints *indices) {
    static const char *const labels[][2] = {
        {"clip_number", "clip"}, {"draw", "draw"}, {"window", "window"}};
    names->indices = indices;
    fp_buffer_set(&names->path, row->path);
    fp_buffer *stem = &names->stem;
    stem->size = 0;
    put_shape(stem, &names->shape);
    fp_put_ints(stem, names->indices->at, names->indices->count);
    take_clips(names, row);
    for (size_t i = 0; i < names->clips.count; i++)
        fp_put_format(stem, "#%" PRId64 ":%" PRId64, names->clips.at[i].start,
                      names->clips.at[i].end);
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

const char *fp_picture_name(fp_picture_names *names, size_t position) {
    fp_buffer_set(&names->name, fp_buffer_text(&names->stem));
    if (fp_has_file_per_frame(names)) {
        int digits = 1;
        for (size_t last = names->indices->count - 1; last >= 10; last /= 10)
            digits++;
        fp_put_format(&names->name, "/%0*zu-frame%06" PRId64, digits, position,
                      names->indices->at[position]);
    }
    fp_put_string(&names->name, names->kind == FP_AS_NPY   ? ".npy"
                                : names->kind == FP_AS_JPG ? ".jpg"
                                                           : ".png");
    return fp_buffer_string(&names->name);
}

void fp_picture_names_free(fp_picture_names *names) {
    fp_buffer_free(&names->path);
    free(names->clips.at);
    fp_buffer_free(&names->stem);
    fp_buffer_free(&names->name);
}
