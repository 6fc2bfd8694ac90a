/* A path into bytes to read: a file, a member of an archive, or a folder of frames. */
#ifndef FP_IO_OPENER_H
#define FP_IO_OPENER_H

#include <limits.h>

#include "lib/io/archive.h"
#include "lib/io/frame_folder.h"
#include "lib/io/source.h"
#include "lib/util/number.h"

typedef struct fp_cached_archive fp_cached_archive;

/* Start with the first group set and the rest zeroed. It must not move while a source is open. */
typedef struct {
    const char *root;  /* what relative paths start from, or NULL */
    fp_remote *remote; /* or NULL */
    fp_heartbeat heartbeat;
    fp_directory *directory; /* or NULL */
    fp_ratio frame_rate;     /* of a folder of images; zero where a folder is no video */

    char path[4 * PATH_MAX]; /* of `file` */
    fp_source file;          /* the video, or its archive, which stays open for the next member */
    fp_source member;
    bool is_outdated; /* its user has found that `file` is an old version */
    bool is_unlisted; /* the latest member, which a cut or damaged archive may once have had */
    void *state;      /* of that archive's format, or NULL */
    void (*free_state)(void *state);
    fp_cached_archive *cache; /* the members of the last archives that the directory did not take */
    fp_folder_cache *folders; /* the folders of frames that were opened last */
} fp_opener;

/* What a listing has said of a path. A zeroed one says nothing. */
typedef struct {
    int64_t offset; /* of a member in its archive */
    int64_t size;
    uint64_t label_hash; /* of the object's or archive's version */
    uint64_t version;    /* of the archive's source */
} fp_listed;

/* The source stays open until the next call. */
fp_source *fp_opener_open(fp_opener *opener, fp_text path, fp_listed listed, fp_error *error);

/* Whether a read has found that its object was replaced. The next call opens the new one. */
bool fp_opener_met_change(const fp_opener *opener);

/* Of the source that was opened last. A member has its archive's. */
void fp_opener_label(const fp_opener *opener, fp_version_label *label);

/* The same for a path, at the least cost: no byte of a video is read. It may close the source that
 * was open. */
bool fp_opener_find_label(fp_opener *opener, fp_text path, fp_version_label *label,
                          fp_error *error);

void fp_opener_free(fp_opener *opener);

#endif
