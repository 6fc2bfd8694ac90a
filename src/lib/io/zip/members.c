/* Where a ZIP's members lie: by its central directory, or in a cut file by their own headers. */
#include <errno.h>
#include <iconv.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <zlib.h>

#include "lib/io/reader.h"
#include "lib/io/zip/zip.h"
#include "lib/util/error.h"

enum { END_DISK = 4, END_DIRECTORY_SIZE = 12, END_DIRECTORY_OFFSET = 16, END_COMMENT_SIZE = 20 };
enum { END_SIZE = 22, LONGEST_COMMENT = 0xffff };
enum { LOCATOR_END_OFFSET = 8, LOCATOR_DISKS = 16, LOCATOR_SIZE = 20 };
enum { END64_DIRECTORY_SIZE = 40, END64_DIRECTORY_OFFSET = 48, END64_SIZE = 56 };
enum { ENTRY_STORED_SIZE = 20, ENTRY_PLAIN_SIZE = 24, ENTRY_NAME_SIZE = 28, ENTRY_EXTRA_SIZE = 30 };
enum { ENTRY_FLAGS = 8, ENTRY_COMMENT_SIZE = 32, ENTRY_OFFSET = 42, ENTRY_SIZE = 46 };
enum { READ_AHEAD = 256 << 10 };

/* In the order in which the ZIP64 field has those that do not fit 32 bits. */
enum { PLAIN_SIZE, STORED_SIZE, OFFSET, NUMBERS };

typedef struct {
    fp_text name;
    fp_bytes extra;
    uint32_t flags;
    uint64_t numbers[NUMBERS];
} entry;

typedef struct {
    int64_t start, end;
    int64_t shift; /* of every offset, where something stands before the archive */
} directory;

/* Exactly `size` bytes that start with the magic, or NULL. */
static const uint8_t *get(fp_reader *reader, int64_t position, const char *magic, size_t size,
                          size_t ahead) {
    fp_bytes bytes = fp_reader_get(reader, position, size, ahead);
    return bytes.size >= size && fp_be32(bytes.data) == fp_tag(magic) ? bytes.data : NULL;
}

/* The data of an entry's extra field; empty where it has none of that id. */
static fp_bytes find_field(fp_bytes extra, uint32_t id) {
    enum { FIELD_HEADER_SIZE = 4 };
    while (extra.size >= FIELD_HEADER_SIZE) {
        size_t size = fp_le16(extra.data + 2);
        fp_bytes rest = fp_bytes_after(extra, FIELD_HEADER_SIZE);
        if (fp_le16(extra.data) == id)
            return (fp_bytes){rest.data, FP_MIN(size, rest.size)};
        extra = fp_bytes_after(rest, size);
    }
    return (fp_bytes){0};
}

static void widen_numbers(entry *found) {
    enum { ZIP64_FIELD = 1 };
    fp_bytes extra = find_field(found->extra, ZIP64_FIELD);
    for (size_t i = 0; i < NUMBERS && extra.size >= sizeof(uint64_t); i++) {
        if (found->numbers[i] != UINT32_MAX)
            continue;
        found->numbers[i] = fp_le64(extra.data);
        extra = fp_bytes_after(extra, sizeof(uint64_t));
    }
}

/* The name in Info-ZIP's Unicode Path field (APPNOTE 4.6.9), or an empty one. The field has the CRC
 * of the name that it was made for, and does not count after a tool has changed that. */
static fp_text find_unicode_path(const entry *found) {
    enum { UNICODE_PATH_FIELD = 0x7075, FIELD_VERSION = 1, CRC_AT = 1, NAME_AT = 5 };
    fp_bytes field = find_field(found->extra, UNICODE_PATH_FIELD);
    if (field.size <= NAME_AT || field.data[0] != FIELD_VERSION)
        return (fp_text){0};
    uint32_t crc = (uint32_t)crc32_z(0, (const Bytef *)found->name.data, found->name.size);
    fp_text name = fp_bytes_text(fp_bytes_after(field, NAME_AT));
    return crc == fp_le32(field.data + CRC_AT) && fp_is_utf8(name) ? name : (fp_text){0};
}

/* The result lies in `memory`. Where it cannot be converted, it is the name as it was. */
static fp_text from_code_page_437(fp_text name, fp_byte_array *memory) {
    iconv_t converter = iconv_open("UTF-8", "CP437");
    if ((intptr_t)converter == -1)
        return name;
    size_t left = name.size, room = 3 * name.size;
    if (FP_TRY_RESERVE(memory, room)) {
        char *in = (char *)name.data, *out = (char *)memory->at;
        if (iconv(converter, &in, &left, &out, &room) != (size_t)-1)
            name = fp_text_between((char *)memory->at, out);
    }
    iconv_close(converter);
    return name;
}

/* Without the flag, a name should be in code page 437 (APPNOTE, appendix D). But the tools of Linux
 * and macOS write UTF-8 there too, which such a name hardly ever is by chance. */
static fp_text decode_name(const entry *found, fp_byte_array *memory) {
    if (found->flags & FP_ZIP_NAME_IS_UTF8)
        return found->name;
    fp_text unicode = find_unicode_path(found);
    if (unicode.size)
        return unicode;
    return fp_is_utf8(found->name) ? found->name : from_code_page_437(found->name, memory);
}

/* Folders have entries too, and no path can name a member with a NUL. */
static bool add_named(fp_members *members, fp_text name, fp_member member) {
    if (!name.size || name.data[name.size - 1] == '/' || memchr(name.data, '\0', name.size))
        return true;
    return fp_members_add(members, name, member);
}

/* A manifest of release 1.1 names a member by the bytes of its name, so those open it too. */
static bool add_member(fp_members *members, fp_source *file, const entry *found, int64_t header) {
    fp_member member = {.offset = header + FP_ZIP_LOCAL_SIZE,
                        .size = (int64_t)FP_MIN(found->numbers[PLAIN_SIZE], INT64_MAX)};
    fp_byte_array memory = {0};
    bool ok = add_named(members, decode_name(found, &memory), member);
    free(memory.at);
    member.is_alias = true;
    if (ok && !fp_members_find(members, fp_member_hash(found->name)))
        ok = add_named(members, found->name, member);
    if (!ok)
        file->failure = ENOMEM;
    return ok;
}

/* Returns the entry's size, or 0 where it is damaged. */
static size_t read_entry(fp_reader *reader, int64_t position, entry *found) {
    const uint8_t *at = get(reader, position, "PK\1\2", ENTRY_SIZE, READ_AHEAD);
    if (!at)
        return 0;
    size_t name_size = fp_le16(at + ENTRY_NAME_SIZE), extra_size = fp_le16(at + ENTRY_EXTRA_SIZE);
    size_t size = ENTRY_SIZE + name_size + extra_size + fp_le16(at + ENTRY_COMMENT_SIZE);
    at = get(reader, position, "PK\1\2", size, READ_AHEAD);
    if (!at)
        return 0;
    *found = (entry){.name = {(const char *)at + ENTRY_SIZE, name_size},
                     .extra = {at + ENTRY_SIZE + name_size, extra_size},
                     .flags = fp_le16(at + ENTRY_FLAGS),
                     .numbers = {[PLAIN_SIZE] = fp_le32(at + ENTRY_PLAIN_SIZE),
                                 [STORED_SIZE] = fp_le32(at + ENTRY_STORED_SIZE),
                                 [OFFSET] = fp_le32(at + ENTRY_OFFSET)}};
    widen_numbers(found);
    return size;
}

static bool read_directory(fp_reader *reader, directory place, fp_members *members,
                           fp_error *error) {
    for (int64_t position = place.start; position < place.end;) {
        entry found;
        size_t size = read_entry(reader, position, &found);
        if (!size || found.numbers[OFFSET] > (uint64_t)(place.start - place.shift))
            return fp_fail(error, FP_CORRUPT,
                           "the ZIP's directory is damaged after %zu members, at byte %" PRId64,
                           members->count, position);
        int64_t header = place.shift + (int64_t)found.numbers[OFFSET];
        if (!add_member(members, reader->source, &found, header))
            return false;
        position += (int64_t)size;
    }
    return true;
}

/* The last end record that starts before `before`, or -1. *ends_file says whether only its comment
 * follows it, and perhaps the zeros that pad a tape. */
static int64_t find_end(fp_reader *reader, int64_t before, bool *ends_file) {
    int64_t file_size = reader->source->size;
    int64_t start = FP_MAX(file_size - END_SIZE - LONGEST_COMMENT, 0);
    fp_bytes tail = fp_reader_get(reader, start, (size_t)(file_size - start), 0);
    size_t filled = tail.size;
    while (filled && !tail.data[filled - 1])
        filled--;
    for (int64_t at = FP_MIN((int64_t)tail.size - END_SIZE, before - start - 1); at >= 0; at--) {
        const uint8_t *record = tail.data + at;
        if (fp_be32(record) != fp_tag("PK\5\6"))
            continue;
        size_t end = (size_t)at + END_SIZE + fp_le16(record + END_COMMENT_SIZE);
        *ends_file = end >= filled && end <= tail.size;
        return start + at;
    }
    return -1;
}

/* The directory ends where the records about it start. */
static bool find_directory(fp_reader *reader, int64_t end, directory *place, fp_error *error) {
    const uint8_t *at = get(reader, end, "PK\5\6", END_SIZE, 0);
    if (!at)
        return fp_fail(error, FP_CORRUPT, "the ZIP's directory is damaged");
    bool is_split = fp_le16(at + END_DISK);
    uint64_t size = fp_le32(at + END_DIRECTORY_SIZE), offset = fp_le32(at + END_DIRECTORY_OFFSET);
    at = get(reader, end - LOCATOR_SIZE, "PK\6\7", LOCATOR_SIZE, 0);
    if (at) {
        is_split = fp_le32(at + LOCATOR_DISKS) > 1;
        end -= LOCATOR_SIZE + END64_SIZE;
        at = get(reader, end, "PK\6\6", END64_SIZE, 0);
        size = at ? fp_le64(at + END64_DIRECTORY_SIZE) : UINT64_MAX;
        offset = at ? fp_le64(at + END64_DIRECTORY_OFFSET) : 0;
    }
    if (is_split)
        return fp_fail(
            error, FP_UNSUPPORTED,
            "it is one part of a split ZIP: join them with zip -s 0 IN.zip --out OUT.zip");
    if (end < 0 || size > (uint64_t)end || offset > (uint64_t)end - size)
        return fp_fail(error, FP_CORRUPT, "the ZIP's directory is damaged");
    place->start = end - (int64_t)size;
    place->end = end;
    place->shift = place->start - (int64_t)offset;
    return true;
}

/* Returns the size of the header and its member, or 0 where they are not whole or it is not said.
 */
static int64_t read_local_entry(fp_reader *reader, int64_t position, entry *found) {
    const uint8_t *at = get(reader, position, FP_ZIP_LOCAL_MAGIC, FP_ZIP_LOCAL_SIZE, PATH_MAX);
    if (!at || fp_le16(at + FP_ZIP_LOCAL_FLAGS) & FP_ZIP_SIZES_FOLLOW)
        return 0;
    size_t name_size = fp_le16(at + FP_ZIP_LOCAL_NAME_SIZE);
    size_t extra_size = fp_le16(at + FP_ZIP_LOCAL_EXTRA_SIZE);
    size_t size = FP_ZIP_LOCAL_SIZE + name_size + extra_size;
    at = get(reader, position, FP_ZIP_LOCAL_MAGIC, size, 0);
    if (!at)
        return 0;
    *found = (entry){.name = {(const char *)at + FP_ZIP_LOCAL_SIZE, name_size},
                     .extra = {at + FP_ZIP_LOCAL_SIZE + name_size, extra_size},
                     .flags = fp_le16(at + FP_ZIP_LOCAL_FLAGS),
                     .numbers = {[PLAIN_SIZE] = fp_le32(at + FP_ZIP_LOCAL_PLAIN_SIZE),
                                 [STORED_SIZE] = fp_le32(at + FP_ZIP_LOCAL_STORED_SIZE)}};
    widen_numbers(found);
    uint64_t left = (uint64_t)(reader->source->size - position) - size;
    return found->numbers[STORED_SIZE] <= left ? (int64_t)(size + found->numbers[STORED_SIZE]) : 0;
}

static bool read_cut_file(fp_reader *reader, fp_members *members, fp_error *error) {
    if (!get(reader, 0, FP_ZIP_LOCAL_MAGIC, strlen(FP_ZIP_LOCAL_MAGIC), 0))
        return fp_fail(error, FP_NOT_VIDEO,
                       reader->source->size ? "not a ZIP" : "the file is empty");
    entry found;
    int64_t position = 0;
    for (int64_t size; (size = read_local_entry(reader, position, &found)); position += size)
        if (!add_member(members, reader->source, &found, position))
            return false;
    return fp_fail(error, FP_CORRUPT,
                   "the ZIP is truncated: it has no directory, and nothing is read after %zu "
                   "members, at byte %" PRId64,
                   members->count, position);
}

/* For an end record with other bytes behind it. The last member of a cut file may be an archive
 * too, but that one's offsets do not count from the start of the file. */
static bool is_own_directory(fp_reader *reader, directory place) {
    if (!get(reader, place.start, "PK\1\2", ENTRY_SIZE, 0))
        return false;
    return !place.shift || !get(reader, 0, FP_ZIP_LOCAL_MAGIC, FP_ZIP_LOCAL_SIZE, 0);
}

static bool read_all(fp_reader *reader, fp_members *members, fp_error *error) {
    enum { MOST_FALSE_ENDS = 64 };
    int64_t end = reader->source->size;
    for (int tries = 0; tries < MOST_FALSE_ENDS; tries++) {
        bool ends_file = false;
        directory place;
        end = find_end(reader, end, &ends_file);
        if (end < 0)
            break;
        bool is_found = find_directory(reader, end, &place, error);
        if (ends_file || (is_found && is_own_directory(reader, place)))
            return is_found && read_directory(reader, place, members, error);
    }
    return read_cut_file(reader, members, error);
}

bool fp_zip_read_members(fp_source *file, fp_members *members, fp_error *error) {
    fp_reader reader = {0};
    fp_reader_start(&reader, file);
    bool ok = read_all(&reader, members, error);
    fp_reader_free(&reader);
    return file->failure ? fp_fail_to_read(file, error) : ok;
}
