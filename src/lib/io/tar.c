#include "lib/io/tar.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "lib/io/file_type.h"
#include "lib/util/hash.h"
#include "lib/util/path.h"

enum { BLOCK = 512, MOST_HOPS = 40 };

/* One read usually holds a sample's small members and the header of the next video. */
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

static fp_text plain_name(fp_text name) {
    while (fp_text_starts(name, "/") || fp_text_starts(name, "./"))
        name = fp_text_after(name, 1);
    return name;
}

static uint32_t *slot_of(const fp_tar *tar, uint64_t hash) {
    size_t slot = hash % tar->slot_count;
    while (tar->slots[slot] && tar->at[tar->slots[slot] - 1].hash != hash)
        slot = (slot + 1) % tar->slot_count;
    return &tar->slots[slot];
}

static uint64_t hash_of(fp_text name) {
    name = plain_name(name);
    return XXH3_64bits(name.data, name.size);
}

static const fp_member *find_hash(const fp_tar *tar, uint64_t hash) {
    uint32_t place = tar->count ? *slot_of(tar, hash) : 0;
    return place ? &tar->at[place - 1] : NULL;
}

const fp_member *fp_tar_find(const fp_tar *tar, fp_text name) {
    return find_hash(tar, hash_of(name));
}

static void add(fp_tar *tar, fp_member member) {
    *(fp_member *)FP_APPEND(tar) = member;
    size_t from = tar->count - 1;
    if (tar->count * 2 > tar->slot_count) {
        free(tar->slots);
        tar->slots = fp_allocate(tar->slot_count = tar->count * 4, sizeof *tar->slots);
        from = 0;
    }
    for (size_t i = from; i < tar->count; i++)
        *slot_of(tar, tar->at[i].hash) = (uint32_t)i + 1;
}

/* Appends a path's parts, following . and .. by their text. False where that leaves the tar. */
static bool follow_parts(fp_buffer *path, fp_text parts) {
    for (fp_text part; fp_text_split(&parts, '/', &part);) {
        if (fp_text_is(part, "..")) {
            if (!path->size)
                return false;
            size_t name_size = fp_path_name(fp_buffer_text(path)).size;
            path->size -= FP_MIN(name_size + 1, path->size);
        } else if (part.size && !fp_text_is(part, ".")) {
            fp_put_string(path, path->size ? "/" : "");
            fp_put_text(path, part);
        }
    }
    return true;
}

/* The hash of the name that a symbolic link leads to; 0 where that is outside the tar. */
static uint64_t hash_of_target(fp_text name, fp_text target) {
    fp_buffer path = {0};
    fp_text folder = {name.data, name.size - fp_path_name(name).size};
    bool inside =
        !fp_text_starts(target, "/") && follow_parts(&path, folder) && follow_parts(&path, target);
    uint64_t hash = inside ? hash_of(fp_buffer_text(&path)) : 0;
    fp_buffer_free(&path);
    return hash;
}

/* A hard link takes the place of an earlier member. A symbolic one may name a later one, and waits.
 */
static void note_link(const fp_tar *tar, struct archive_entry *entry, fp_text name,
                      fp_member *link) {
    link->size = -1;
    if (!archive_entry_hardlink(entry)) {
        link->target = hash_of_target(name, fp_text_of(archive_entry_symlink(entry)));
        return;
    }
    const fp_member *earlier = fp_tar_find(tar, fp_text_of(archive_entry_hardlink(entry)));
    if (earlier)
        *link = (fp_member){link->hash, earlier->offset, earlier->size, earlier->target};
}

static void follow_links(fp_tar *tar) {
    for (size_t i = 0; i < tar->count; i++) {
        const fp_member *member = &tar->at[i];
        for (int hops = 0; member && member->target && hops < MOST_HOPS; hops++)
            member = find_hash(tar, member->target);
        if (member && !member->target)
            tar->at[i] = (fp_member){
                .hash = tar->at[i].hash, .offset = member->offset, .size = member->size};
    }
}

static bool read_members(fp_tar *tar, struct archive *archive, const fp_source *file,
                         fp_buffer *names, fp_error *error) {
    struct archive_entry *entry;
    int64_t end = 0;
    int status;
    /* A name that the C locale cannot spell is only a warning, and arrives as it is stored. */
    while ((status = archive_read_next_header(archive, &entry)) == ARCHIVE_OK ||
           status == ARCHIVE_WARN) {
        fp_text name = plain_name(
            fp_text_of(archive_entry_pathname(entry) ? archive_entry_pathname(entry) : ""));
        fp_member member = {.hash = hash_of(name),
                            .offset = archive_filter_bytes(archive, 0),
                            .size = archive_entry_size(entry)};
        end = member.offset;
        if (archive_entry_hardlink(entry) || archive_entry_symlink(entry)) {
            note_link(tar, entry, name, &member);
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
        add(tar, member);
        if (names)
            fp_put(names, name.data, name.size + 1);
    }
    if (status == ARCHIVE_EOF && end + BLOCK <= file->size)
        return true;
    return fp_fail(error, FP_CORRUPT, "the tar is %s after %zu members, at byte %" PRId64,
                   end + INT64_C(4) * BLOCK > file->size ? "truncated" : "damaged or truncated",
                   tar->count, FP_MIN(end, file->size));
}

bool fp_tar_read(fp_tar *tar, fp_source *file, fp_buffer *names, fp_error *error) {
    cursor c = {.file = file};
    struct archive *archive = archive_read_new();
    bool opened =
        archive && archive_read_support_format_tar(archive) == ARCHIVE_OK &&
        archive_read_open2(archive, &c, NULL, read_blocks, skip_bytes, NULL) == ARCHIVE_OK;
    bool ok = opened && read_members(tar, archive, file, names, error);
    if (!archive || (!ok && archive_errno(archive) == ENOMEM))
        file->failure = ENOMEM;
    archive_read_free(archive);
    follow_links(tar);
    if (file->failure)
        return fp_fail_to_read(file, error);
    if (opened)
        return ok;
    const char *advice =
        fp_advice_for_file_type((fp_text){c.bytes, fp_source_read(file, 0, c.bytes, BLOCK)});
    return fp_fail(error, FP_NOT_VIDEO, "%s",
                   advice ? advice : "not a tar, or cut inside its first header");
}

void fp_tar_free(fp_tar *tar) {
    free(tar->at);
    free(tar->slots);
    *tar = (fp_tar){0};
}
