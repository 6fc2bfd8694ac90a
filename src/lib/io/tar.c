/* The tar format: finds where the members of an uncompressed tar lie, from its headers. */
#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

#include "lib/io/archive.h"
#include "lib/io/file_type.h"
#include "lib/util/error.h"
#include "lib/util/number.h"
#include "lib/util/text.h"

enum { BLOCK = 512, MOST_LINK_HOPS = 40 };

/* Feeds libarchive. In a WebDataset shard, one read usually covers a sample's small members and the
 * header of the next video. */
typedef struct {
    fp_source *file;
    int64_t position;
    size_t size;
    char bytes[16 * BLOCK];
} cursor;

static la_ssize_t read_blocks(struct archive *archive, void *context, const void **data) {
    cursor *c = context;
    c->size = fp_source_read(c->file, c->position, c->bytes, sizeof c->bytes);
    c->position += (int64_t)c->size;
    *data = c->bytes;
    return c->file->failure ? -1 : (la_ssize_t)c->size;
}

static la_int64_t skip_bytes(struct archive *archive, void *context, la_int64_t size) {
    cursor *c = context;
    size = FP_MIN(size, c->file->size - c->position);
    c->position += size;
    return size;
}

typedef struct {
    char data[PATH_MAX];
    size_t size;
} link_path;

/* Appends a path's segments, and resolves . and .. by their text alone. Returns false if the path
 * leads out of the tar. */
static bool follow_parts(link_path *path, fp_text parts) {
    for (fp_text part; fp_text_split(&parts, '/', &part);) {
        if (fp_text_is(part, "..")) {
            if (!path->size)
                return false;
            size_t name_size = fp_path_name((fp_text){path->data, path->size}).size;
            path->size -= FP_MIN(name_size + 1, path->size);
        } else if (part.size && !fp_text_is(part, ".")) {
            if (part.size >= sizeof path->data - path->size)
                return false; /* too long for any path to name */
            if (path->size)
                path->data[path->size++] = '/';
            memcpy(path->data + path->size, part.data, part.size);
            path->size += part.size;
        }
    }
    return true;
}

/* The hash of the name that a symbolic link leads to; 0 if it leads out of the tar. */
static uint64_t hash_of_target(fp_text name, fp_text target) {
    link_path path = {0};
    fp_text folder = {name.data, name.size - fp_path_name(name).size};
    if (fp_text_starts(target, "/") || !follow_parts(&path, folder) || !follow_parts(&path, target))
        return 0;
    return fp_member_hash((fp_text){path.data, path.size});
}

/* A hard link names an earlier member, so it is resolved at once. A symbolic link may name a later
 * one, so it is left for follow_links. */
static void describe_link(const fp_members *tar, struct archive_entry *entry, fp_text name,
                          fp_member *link) {
    link->size = -1;
    if (!archive_entry_hardlink(entry)) {
        link->target = hash_of_target(name, fp_text_of(archive_entry_symlink(entry)));
        return;
    }
    const fp_member *earlier =
        fp_members_find(tar, fp_member_hash(fp_text_of(archive_entry_hardlink(entry))));
    if (earlier)
        *link = *earlier;
}

static void follow_links(fp_members *tar) {
    for (size_t i = 0; i < tar->count; i++) {
        const fp_member *member = &tar->at[i];
        for (int hops = 0; member && member->target && hops < MOST_LINK_HOPS; hops++)
            member = fp_members_find(tar, member->target);
        if (member && !member->target)
            tar->at[i] = (fp_member){
                .hash = tar->at[i].hash, .offset = member->offset, .size = member->size};
    }
}

static bool read_headers(fp_members *tar, struct archive *archive, fp_source *file,
                         fp_error *error) {
    struct archive_entry *entry;
    int64_t end = 0;
    int status;
    /* A name that is not valid in the C locale only causes a warning, and arrives as it is
     * stored. */
    while ((status = archive_read_next_header(archive, &entry)) == ARCHIVE_OK ||
           status == ARCHIVE_WARN) {
        const char *stored_name = archive_entry_pathname(entry);
        fp_text name = fp_member_name(fp_text_of(stored_name ? stored_name : ""));
        fp_member member = {.offset = archive_filter_bytes(archive, 0),
                            .size = archive_entry_size(entry)};
        end = member.offset;
        if (archive_entry_hardlink(entry) || archive_entry_symlink(entry)) {
            describe_link(tar, entry, name, &member);
        } else if (archive_entry_filetype(entry) != AE_IFREG) {
            continue;
        } else if (archive_entry_sparse_count(entry)) {
            member.size = -1;
        } else if (member.size > file->size - member.offset) {
            return fp_fail(error, FP_CORRUPT, "the tar is truncated: it ends inside %.*s",
                           FP_SHOW(name));
        } else {
            end += (member.size + BLOCK - 1) / BLOCK * BLOCK;
        }
        if (!fp_members_add(tar, name, member)) {
            file->failure = ENOMEM;
            return false;
        }
    }
    if (status == ARCHIVE_EOF && end + BLOCK <= file->size)
        return true;
    return fp_fail(error, FP_CORRUPT, "the tar is %s after %zu members, at byte %" PRId64,
                   end + INT64_C(4) * BLOCK > file->size ? "truncated" : "damaged or truncated",
                   tar->count, FP_MIN(end, file->size));
}

static bool open_archive(struct archive *archive, cursor *c) {
    return archive_read_support_format_tar(archive) == ARCHIVE_OK &&
           archive_read_open2(archive, c, NULL, read_blocks, skip_bytes, NULL) == ARCHIVE_OK;
}

static bool fail_as_no_tar(fp_source *file, fp_error *error) {
    char head[BLOCK];
    size_t size = fp_source_read(file, 0, head, sizeof head);
    const char *advice = fp_advice_for_file_type((fp_text){head, size});
    return fp_fail(error, FP_NOT_VIDEO, "%s",
                   advice ? advice : "not a tar, or cut inside its first header");
}

static bool read_members(fp_source *file, fp_members *tar, fp_error *error) {
    cursor c = {.file = file};
    locale_t callers = fp_enter_c_locale();
    struct archive *archive = archive_read_new();
    bool opened = archive && open_archive(archive, &c);
    bool ok = opened && read_headers(tar, archive, file, error);
    if (!archive || (!ok && archive_errno(archive) == ENOMEM))
        file->failure = ENOMEM;
    archive_read_free(archive);
    fp_leave_c_locale(callers);
    follow_links(tar);
    if (file->failure)
        return fp_fail_to_read(file, error);
    return opened ? ok : fail_as_no_tar(file, error);
}

const fp_archive_format fp_tar_archive = {
    .extension = "tar",
    .example = "shard.tar/member.mp4",
    .is_usual = true,
    .read_members = read_members,
};
