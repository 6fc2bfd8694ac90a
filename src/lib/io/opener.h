/* Turns a row's path into a source: a file, a remote object, a member of an archive, or a folder of
 * frames. An opener has one source open at a time. It keeps the archive open and caches listings,
 * because the next row often names the same archive or folder. */
#ifndef FP_IO_OPENER_H
#define FP_IO_OPENER_H

#include <limits.h>

#include "lib/io/archive.h"
#include "lib/io/frame_folder.h"
#include "lib/io/source.h"
#include "lib/util/number.h"

/* Set the first group of members and zero the rest. It must not move while a source is open. */
typedef struct {
    const char *root;  /* the folder or URL that relative paths start from, or NULL */
    fp_remote *remote; /* or NULL */
    fp_heartbeat heartbeat;
    fp_shared_members *shared_members; /* or NULL */
    fp_ratio frame_rate; /* for folders of images; zero if a folder is not to be read as a video */

    char path[4 * PATH_MAX]; /* of `file` */
    fp_source file;          /* the video, or its archive, which stays open for the next member */
    const fp_archive_format *format; /* by the extension of `path`, or NULL */
    fp_source member;
    bool is_outdated; /* the caller sets this when it finds that `file` is an old version */
    /* The latest open failed because the archive is truncated or damaged, and the member is not in
     * the part that can be read. */
    bool member_is_past_damage;
    void *state; /* for the format's open_member, or NULL */
    void (*free_state)(void *state);
    fp_member_cache *members;
    fp_folder_cache *folders;
} fp_opener;

/* What is already known about a path from listing its archive or bucket. It saves reading headers
 * and making requests. A zeroed hint says nothing. */
typedef struct {
    int64_t offset; /* of a member in its archive */
    int64_t size;
    uint64_t label_hash; /* fp_label_hash of the object or archive when it was listed */
    uint64_t version;    /* the archive's fp_source.version when it was listed */
} fp_listing_hint;

/* Returns NULL on failure. The opener owns the source, which stays open until the next call. */
fp_source *fp_opener_open(fp_opener *opener, fp_text path, fp_listing_hint hint, fp_error *error);

/* Whether the open file is known to have been replaced. The next call then opens the new one. */
bool fp_opener_is_stale(const fp_opener *opener);

/* Gets the version label of the source that was opened last. A member has its archive's label. */
void fp_opener_label(const fp_opener *opener, fp_version_label *label);

/* Gets the version label of a path as cheaply as possible, without reading the video. It may close
 * the source that was open. */
bool fp_opener_find_label(fp_opener *opener, fp_text path, fp_version_label *label,
                          fp_error *error);

void fp_opener_free(fp_opener *opener);

#endif
