/* What the files of a record's pictures are called. */
#ifndef FP_CLI_PICTURES_FILES_H
#define FP_CLI_PICTURES_FILES_H

#include "cli/pictures/folder.h"
#include "cli/pictures/sheet.h"
#include "lib/video/video.h"
#include "lib/video/wanted.h"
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

/* A record's pictures into their files: images, an array or a sheet. */

/* One record's. Start with the names' `kind` and `shape` set and the rest zeroed. */
typedef struct {
    fp_picture_names names;
    int root;       /* the open folder */
    uint64_t stamp; /* the version of the record's video */
    fp_wanted missing;

    fp_pending_file array;
    bool has_array;
    fp_sheet sheet;
} fp_picture_files;

/* With the first three set for a record: fills `missing` with the pictures that have no file. */
bool fp_find_missing_pictures(fp_picture_files *files, fp_error *error);

/* Records of one video, with other names each, whose missing pictures come from one decode. */
typedef struct {
    fp_picture_files *records;
    size_t record_count;
    fp_ints frames; /* those that any of them misses: rising, distinct, and in range */
    fp_video *video;
    const fp_count *count;       /* that numbers the frames */
    const fp_count *scan;        /* that has seen every packet, or else `count` */
    const fp_timeline *timeline; /* for sheets: set by fp_write_missing_pictures */
    fp_buffer encoded;
} fp_picture_pass;

/* Several records get the pictures that each would get alone, or it fails and leaves none. */
bool fp_write_missing_pictures(fp_picture_pass *pass, fp_error *error);

void fp_picture_files_free(fp_picture_files *files);

#endif
