/* The bytes seam: a run of bytes that can be read at any offset, wherever it is stored. */
#ifndef FP_IO_SOURCE_H
#define FP_IO_SOURCE_H

#include <sys/types.h>
#include <time.h>

#include "framepick.h"
#include "lib/util/heartbeat.h"

/* Which local file or folder it is, whatever its name. Zero is none. */
typedef struct {
    dev_t device;
    ino_t inode;
} fp_identity;

static inline bool fp_same_file(fp_identity a, fp_identity b) {
    return a.inode && a.inode == b.inode && a.device == b.device;
}

/* The `version` field: an object's ETag, or a file's size and time. Unlike a source's `version`, it
 * is the same on any machine. It is empty where the storage gives nothing to go by. */
typedef struct {
    char text[128];
} fp_version_label;

/* Never 0, which stands for an unknown one. */
uint64_t fp_label_hash(const fp_version_label *label);

typedef struct fp_storage fp_storage;

/* A zeroed one is closed. */
typedef struct {
    const fp_storage *storage;
    int64_t size;
    uint64_t version; /* differs once the bytes are changed or replaced; 0 where that is unknown */
    fp_identity identity;
    /* The errno of the first open, read or allocation for it that failed, or 0. ECANCELED stands
     * for a heartbeat that asked to stop. */
    int failure;
    fp_heartbeat heartbeat;
    /* Of an object or a part of one, where each read may be a round trip: why the latest failed.
     * NULL for local bytes. */
    const fp_error *remote_fault;
    bool excludes_stills; /* no name says what it is, so an image does not pass for a video */

    bool has_crc; /* the bytes should have this CRC-32, which reads do not check */
    uint32_t crc;

    /* The rest is the storage's own. */
    void *handle;
    int descriptor;
    int64_t offset;
    struct timespec modified;
} fp_source;

typedef struct {
    bool is_folder;
    fp_identity identity;
    int64_t size;
    uint64_t version;
} fp_path_status;

/* How paths are reached. A zeroed one reaches local files. */
typedef struct {
    fp_remote *remote;
    fp_heartbeat heartbeat;
    bool is_archive;     /* so other processes are likely to read the same bytes */
    int64_t likely_size; /* of what is opened, or of as much as is wanted; 0 where unknown */
} fp_access;

typedef enum { FP_ENTRY_FILE, FP_ENTRY_FOLDER, FP_ENTRY_LINK_OR_UNKNOWN } fp_entry_type;
typedef void fp_entry_visitor(void *context, const char *name, fp_entry_type type);

struct fp_storage {
    /* Within the source's size. Returns the bytes read, which may be fewer, or a negated errno. */
    int64_t (*read_at)(const fp_source *source, int64_t position, void *data, size_t size);
    /* Optional: a video lies in this part, so both of its ends are about to be read. Returns an
     * errno, or 0. */
    int (*expect_video)(const fp_source *source, int64_t start, int64_t size);
    void (*close)(fp_source *source); /* optional */

    void (*label)(const fp_source *source, fp_version_label *label); /* of what an opener opens */

    /* The rest is for a storage that paths can name, which has a line in registry.mk. */
    bool (*claims)(fp_access access, const char *path);
    /* Replaces *source. Where it fails, that is closed, with `failure` set if an errno says why. */
    bool (*open)(fp_access access, const char *path, fp_source *source, fp_error *error);
    /* Each returns an errno, or 0. `list` is for what `look_up` calls a folder, whose entries may
     * come in any order. */
    int (*look_up)(fp_access access, const char *path, fp_path_status *status);
    int (*list)(const char *path, fp_entry_visitor *visit, void *context);
};

/* Returns the bytes read: fewer than `size` at the end, or with `failure` set. */
size_t fp_source_read(fp_source *source, int64_t position, void *data, size_t size);

static inline bool fp_source_is_remote(const fp_source *source) {
    return source->remote_fault;
}

/* As the storage's `expect_video`, for all of a source. A failure becomes the source's. */
void fp_source_expect_video(fp_source *source);

/* Reads all of a source that `has_crc`, to compare it. True for any other, or after a failed read.
 */
bool fp_source_matches_crc(fp_source *source);

/* Says that work on the source is moving. Each read does so by itself. */
void fp_source_beat(fp_source *source);

/* Gives the source's `failure` as an error, and returns false. */
bool fp_fail_to_read(const fp_source *source, fp_error *error);

/* A `version`, from the numbers that change with the bytes. */
uint64_t fp_version_from(const int64_t *numbers, size_t count);

void fp_source_close(fp_source *source);

/* Bytes that the caller holds. */

/* They must outlive the source. */
fp_source fp_source_of_memory(const void *data, size_t size);

/* Bytes that an application reads for us. */

/* The callbacks must outlive the source. */
fp_source fp_source_of_callbacks(fp_read_callbacks *callbacks);

/* A run of another source's bytes, such as a member of a tar. */

/* `whole` must stay open, and in its place. */
fp_source fp_source_slice(fp_source *whole, int64_t offset, int64_t size);

#endif
