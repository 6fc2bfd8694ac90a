/* The files that `extract` writes for a record: an image for each frame, one array, or one sheet.
 *
 * A file's name mirrors the video's path, and has a hash of all else that its pictures depend on:
 *
 *     videos/a.mp4.clip0.3fa2c41b9e07/2-frame000048.png
 *     videos/a.mp4.clip0.3fa2c41b9e07.npy
 *
 * Each file is also stamped with its video's version (folder.h). A file with the right name and
 * stamp is therefore up to date, and only the missing ones are decoded and written. */
#ifndef FP_CLI_PICTURES_FILES_H
#define FP_CLI_PICTURES_FILES_H

#include "cli/pictures/folder.h"
#include "cli/pictures/sheet.h"
#include "lib/video/pictures.h"
#include "lib/video/video.h"
#include "table/row.h"
#include "text/buffer.h"

#define FP_PICTURE_KINDS "png|jpg|npy|sheet"
typedef enum { FP_AS_PNG, FP_AS_JPG, FP_AS_NPY, FP_AS_SHEET } fp_picture_kind;

/* The names of one record's files. Set `kind` and `shape`, and zero the rest. */
typedef struct {
    fp_picture_kind kind;
    fp_shape shape;

    /* From the record. */
    const fp_ints *indices;
    fp_buffer path;
    fp_ranges clips; /* only for a sheet; their ends may lie past the video */

    fp_buffer stem, name;
} fp_picture_names;

/* False if all of a record's pictures go into one file. */
static inline bool fp_has_file_per_frame(const fp_picture_names *names) {
    return names->kind == FP_AS_PNG || names->kind == FP_AS_JPG;
}

/* Makes the names those of a record. `indices` must last as long as they are in use. */
void fp_picture_names_start(fp_picture_names *names, const fp_row *row, const fp_ints *indices);

/* The name, below the output folder, of the file with the picture of `indices[position]`. It is
 * valid until the next call. */
const char *fp_picture_name(fp_picture_names *names, size_t position);

/* One record's files. Start with a zeroed one. */
typedef struct {
    fp_picture_names names;
    int root;          /* the descriptor of the output folder */
    uint64_t stamp;    /* the version of the record's video */
    fp_wanted missing; /* the pictures that have no file yet */

    fp_pending_file array;
    bool has_array;
    fp_sheet sheet;
} fp_picture_files;

/* Fills `missing`, once `names`, `root` and `stamp` are set. */
bool fp_find_missing_pictures(fp_picture_files *files, fp_error *error);

void fp_picture_files_free(fp_picture_files *files);

/* One decode of a video, for one or more of its records. No two of them may have the same names. */
typedef struct {
    fp_picture_files *records;
    size_t record_count;
    fp_ints frames; /* all that the records miss: rising, distinct, and within the video */
    fp_video *video;
    const fp_count *count; /* the count that numbers the frames */
    const fp_count *scan;  /* a count that has seen every packet, or else `count` again */

    /* fp_write_missing_pictures sets these. */
    const fp_timeline *timeline; /* for sheets */
    fp_geometry geometry;
    fp_byte_array pixels;
    fp_buffer encoded;
} fp_picture_pass;

/* Decodes the frames and writes the files. Each record gets the pictures that it would get alone.
 * If a pass of several records fails, the images that it has written are removed. */
bool fp_write_missing_pictures(fp_picture_pass *pass, fp_error *error);

#endif
