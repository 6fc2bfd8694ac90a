/* A folder of images that is read as one video, with one frame for each image. */
#ifndef FP_IO_FRAME_FOLDER_H
#define FP_IO_FRAME_FOLDER_H

#include "lib/io/source.h"
#include "lib/util/array.h"
#include "lib/util/number.h"

#define FP_IMAGE_EXTENSIONS "jpg,jpeg,png,bmp,webp,tif,tiff"

typedef struct {
    fp_ratio rate;
    size_t path_size;    /* of the folder's path, with its final slash */
    fp_byte_array path;  /* the folder's path, followed by room for an image's name */
    fp_byte_array names; /* of the images, each ending in a NUL */
    fp_ints starts;      /* for each frame, the offset of its name in `names` */
} fp_frame_folder;

/* Whether a file of this name counts as a frame: it has an image's extension and is not hidden. */
bool fp_is_frame_name(fp_text name);

/* Lists the images in natural order (2.jpg before 10.jpg), without opening any. The source gets
 * their total size and a version that covers them all, but has no bytes to read. Its heartbeat is
 * kept. */
bool fp_frame_folder_open(fp_source *source, const char *path, fp_ratio rate, fp_error *error);

/* The listings of recently opened folders. NULL is an empty cache. */
typedef struct fp_folder_cache fp_folder_cache;

/* Like fp_frame_folder_open, but lists a folder again only if `version`, the folder's own, has
 * changed, as it does when an image is added or removed. The source is valid until the next
 * call. */
bool fp_frame_folder_reopen(fp_folder_cache **cache, fp_source *source, const char *path,
                            uint64_t version, fp_ratio rate, fp_error *error);

void fp_folder_cache_free(fp_folder_cache *cache);

/* The folder behind a source; NULL if the source is not a folder of frames. */
fp_frame_folder *fp_frame_folder_of(const fp_source *source);

static inline const char *fp_frame_name(const fp_frame_folder *folder, int64_t frame) {
    return (const char *)folder->names.at + folder->starts.at[frame];
}

/* Opens one frame's image file. The caller closes it. */
bool fp_frame_open(fp_frame_folder *folder, int64_t frame, fp_source *image, fp_error *error);

#endif
