/* A record's pictures into their files: images, an array or a sheet. */
#ifndef FP_CLI_PICTURES_FILES_H
#define FP_CLI_PICTURES_FILES_H

#include "cli/pictures/folder.h"
#include "cli/pictures/names.h"
#include "cli/pictures/sheet.h"
#include "lib/video/count.h"
#include "lib/video/wanted.h"

/* Start with the names' `kind` and `shape` set and the rest zeroed. */
typedef struct {
    fp_picture_names names;
    int root;       /* the open folder */
    uint64_t stamp; /* the version of the record's video */
    fp_wanted missing;

    fp_video *video;
    int64_t frames; /* of the video */
    fp_buffer encoded;
    fp_pending_file array;
    bool has_array;
    fp_sheet sheet;
} fp_picture_files;

/* With the first three set for a record: fills `missing` with the pictures that have no file. */
bool fp_find_missing_pictures(fp_picture_files *files, fp_error *error);

/* Then, once the indices have proved to be in range. */
bool fp_write_missing_pictures(fp_picture_files *files, fp_video *video, const fp_count *count,
                               fp_error *error);

void fp_picture_files_free(fp_picture_files *files);

#endif
