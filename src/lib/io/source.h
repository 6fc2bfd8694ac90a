/* Everything above this folder reads its input through an fp_source: a run of bytes of known size
 * that can be read at any offset. It may be a local file, a member of an archive, a remote object,
 * memory or an application's callbacks. An fp_storage is the table of functions behind one kind of
 * source.
 *
 * A path becomes a source in opener.h, which asks paths.h for the storage and the archive format
 * that the path names. Parsers read a source through reader.h, which saves system calls.
 *
 * A failed read does not return an error. It returns fewer bytes and sets the source's `failure`,
 * after which every read returns nothing. So a parser checks once, at its end, and calls
 * fp_fail_to_read. */
#ifndef FP_IO_SOURCE_H
#define FP_IO_SOURCE_H

#include <sys/types.h>
#include <time.h>

#include "framepick.h"
#include "lib/util/error.h"

/* Identifies a local file or folder, whatever its name. A zeroed one identifies nothing. */
typedef struct {
    dev_t device;
    ino_t inode;
} fp_identity;

static inline bool fp_same_file(fp_identity a, fp_identity b) {
    return a.inode && a.inode == b.inode && a.device == b.device;
}

/* The text of a record's `version` field: an object's ETag, or a file's size and time. Unlike
 * fp_source.version, it is the same on every machine. It is empty if the storage gives no way to
 * tell versions apart. */
typedef struct {
    char text[128];
} fp_version_label;

/* Never returns 0, which stands for an unknown label. */
uint64_t fp_label_hash(const fp_version_label *label);

/* Hashes numbers that change with the bytes, such as size and time, into an fp_source.version. */
uint64_t fp_version_from(const int64_t *numbers, size_t count);

typedef struct fp_storage fp_storage;

/* A zeroed source is closed. */
typedef struct {
    const fp_storage *storage;
    int64_t size;
    uint64_t version; /* changes when the bytes are changed or replaced; 0 if unknown */
    fp_identity identity;
    /* The errno of the first open, read or allocation that failed, or 0. ECANCELED means that the
     * heartbeat asked to stop. */
    int failure;
    fp_heartbeat heartbeat;
    /* NULL for local bytes. For a remote object or a part of one, where each read may be a round
     * trip, it points to the reason why the latest read failed. */
    const fp_error *remote_fault;
    /* The bytes have no file name to say what they are, so an image is not taken for a video. */
    bool excludes_stills;

    bool has_crc; /* the bytes should have the CRC-32 `crc`; only fp_source_matches_crc checks */
    uint32_t crc;

    /* Private to the storage. */
    void *handle;
    int descriptor;
    int64_t offset;
    struct timespec modified;
} fp_source;

/* Returns the number of bytes read. It is less than `size` at the end of the source, or with
 * `failure` set. */
size_t fp_source_read(fp_source *source, int64_t position, void *data, size_t size);

/* Calls the heartbeat, and sets `failure` if it asks to stop. Every read does this too. */
void fp_source_beat(fp_source *source);

/* Turns the source's `failure` into an error, and returns false. */
bool fp_fail_to_read(const fp_source *source, fp_error *error);

static inline bool fp_source_is_remote(const fp_source *source) {
    return source->remote_fault;
}

/* Calls the storage's `prefetch_ends` for the whole source. It may set `failure`. */
void fp_source_prefetch_ends(fp_source *source);

/* Reads the whole source, and returns false if it has the wrong CRC. Returns true for a source
 * without a CRC, and after a failed read. */
bool fp_source_matches_crc(fp_source *source);

/* Does nothing to a closed source. */
void fp_source_close(fp_source *source);

/* The bytes must outlive the source. */
fp_source fp_source_of_memory(const void *data, size_t size);

/* Bytes that an application reads for us. The callbacks must outlive the source. */
fp_source fp_source_of_callbacks(fp_read_callbacks *callbacks);

/* A part of another source, such as a member of a tar. `whole` must stay open and must not move. */
fp_source fp_source_slice(fp_source *whole, int64_t offset, int64_t size);

/* What a storage needs to open a path, besides the path. A zeroed one reaches only local files. */
typedef struct {
    fp_remote *remote;
    fp_heartbeat heartbeat;
    bool is_archive; /* other processes are then likely to read the same bytes */
    /* The expected size of the file, or the number of bytes that the caller wants; 0 if unknown. */
    int64_t likely_size;
} fp_access;

typedef struct {
    bool is_folder;
    fp_identity identity;
    int64_t size;
    uint64_t version;
} fp_path_status;

typedef enum { FP_ENTRY_FILE, FP_ENTRY_FOLDER, FP_ENTRY_LINK_OR_UNKNOWN } fp_entry_type;
typedef void fp_entry_visitor(void *context, const char *name, fp_entry_type type);

struct fp_storage {
    /* Is asked only for bytes within the source's size. Returns the number read, which may be less
     * than `size`, or a negated errno. */
    int64_t (*read_at)(const fp_source *source, int64_t position, void *data, size_t size);
    /* Optional. A video lies in this part of the source, so both ends of the part are about to be
     * read. Returns an errno, or 0. */
    int (*prefetch_ends)(const fp_source *source, int64_t start, int64_t size);
    /* Optional. Whether a read has found that the file was replaced after it was opened. */
    bool (*was_replaced)(const fp_source *source);
    /* Optional. */
    void (*close)(fp_source *source);
    /* Needed for the files and folders that an opener opens. */
    void (*label)(const fp_source *source, fp_version_label *label);

    /* The rest is needed only for a storage that paths can name, which has a line in
     * registry.mk. */

    /* Whether the path belongs to this storage. */
    bool (*claims)(fp_access access, const char *path);
    /* Overwrites *source. After a failure it is closed, with `failure` set if an errno says why. */
    bool (*open)(fp_access access, const char *path, fp_source *source, fp_error *error);
    /* Like stat(2). Returns an errno, or 0. */
    int (*look_up)(fp_access access, const char *path, fp_path_status *status);
    /* Visits a folder's entries, in any order. It is called only where `look_up` finds a folder.
     * Returns an errno, or 0. */
    int (*list)(const char *path, fp_entry_visitor *visit, void *context);
};

#endif
