/* What the files of a record's pictures are called. */
#ifndef FP_CLI_PICTURES_NAMES_H
#define FP_CLI_PICTURES_NAMES_H

#include "table/row.h"
#include "text/buffer.h"

#define FP_PICTURE_KINDS "png|jpg|npy|sheet"
typedef enum { FP_AS_PNG, FP_AS_JPG, FP_AS_NPY, FP_AS_SHEET } fp_picture_kind;

/* Start with the first two set and the rest zeroed. */
typedef struct {
    fp_picture_kind kind;
    fp_shape shape;

    const fp_ints *indices; /* the record's */
    fp_buffer path;         /* likewise */
    fp_ranges clips;        /* likewise, for a sheet; their ends may lie past the video */
    fp_buffer stem, name;
} fp_picture_names;

/* Else all of a record's pictures share one. */
static inline bool fp_has_file_per_frame(const fp_picture_names *names) {
    return names->kind == FP_AS_PNG || names->kind == FP_AS_JPG;
}

/* Turns to a record. */
void fp_picture_names_start(fp_picture_names *names, const fp_row *row, const fp_ints *indices);

/* Of the file with the picture at a position among the indices. Valid until the next call. */
const char *fp_picture_name(fp_picture_names *names, size_t position);

void fp_picture_names_free(fp_picture_names *names);

#endif
