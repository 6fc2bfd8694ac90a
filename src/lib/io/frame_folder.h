/* A folder of images that stands for one video. */
#ifndef FP_IO_FRAME_FOLDER_H
#define FP_IO_FRAME_FOLDER_H

#include "lib/io/source.h"
#include "lib/util/ints.h"
#include "lib/util/number.h"

#define FP_IMAGE_EXTENSIONS "jpg,jpeg,png,bmp,webp,tif,tiff"

typedef struct {
    fp_ratio rate;
    size_t path_size;
    fp_byte_array path;  /* the folder's and a slash; an image's name is put behind them */
    fp_byte_array names; /* each with a NUL */
    fp_ints starts;      /* of each frame's name */
} fp_frame_folder;

/* Whether a folder's entry is one of its frames, by its name. */
bool fp_is_frame_name(fp_text name);

/* Lists the images, in natural order, and opens none. The source has their size and a version of
 * them all, but no bytes to read. */
bool fp_frame_folder_open(fp_source *source, const char *path, fp_ratio rate, fp_error *error);

/* The listings of the latest folders. NULL is an empty cache. */
typedef struct fp_folder_cache fp_folder_cache;

/* As fp_frame_folder_open, but a folder is listed again only where its own `version` has changed,
 * as it does when an image is added or removed. The source lasts until the next call. */
bool fp_frame_folder_reopen(fp_folder_cache **cache, fp_source *source, const char *path,
                            uint64_t version, fp_ratio rate, fp_error *error);

void fp_folder_cache_free(fp_folder_cache *cache);

/* NULL for any other source. */
fp_frame_folder *fp_frame_folder_of(const fp_source *source);

static inline const char *fp_frame_name(const fp_frame_folder *folder, int64_t frame) {
    return (const char *)folder->names.at + folder->starts.at[frame];
}

bool fp_frame_open(fp_frame_folder *folder, int64_t frame, fp_source *image, fp_error *error);

#endif
