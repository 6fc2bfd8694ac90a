/* The ZIP format, as PKWARE's APPNOTE.TXT describes it. Members are listed from the central
 * directory, or in a truncated file from their local headers. A stored member is read in place, and
 * a deflated one is inflated into memory. */
#include <errno.h>
#include <iconv.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <zlib.h>

#include "lib/io/archive.h"
#include "lib/io/reader.h"
#include "lib/io/source.h"
#include "lib/util/bytes.h"
#include "lib/util/error.h"
#include "lib/util/limits.h"

#define LOCAL_MAGIC "PK\3\4"

/* Offsets in the local header that precedes each member. The name and extra fields follow it. */
enum {
    LOCAL_FLAGS = 6,
    LOCAL_METHOD = 8,
    LOCAL_CRC = 14,
    LOCAL_STORED_SIZE = 18,
    LOCAL_PLAIN_SIZE = 22,
    LOCAL_NAME_SIZE = 26,
    LOCAL_EXTRA_SIZE = 28,
    LOCAL_SIZE = 30,
};

enum { IS_ENCRYPTED = 1 << 0, SIZES_FOLLOW = 1 << 3, NAME_IS_UTF8 = 1 << 11 };

/* Offsets and sizes in the end record, the ZIP64 locator and end record, and a directory entry. */
enum { END_DISK = 4, END_DIRECTORY_SIZE = 12, END_DIRECTORY_OFFSET = 16, END_COMMENT_SIZE = 20 };
enum { END_SIZE = 22, LONGEST_COMMENT = 0xffff };
enum { LOCATOR_END_OFFSET = 8, LOCATOR_DISKS = 16, LOCATOR_SIZE = 20 };
enum { END64_DIRECTORY_SIZE = 40, END64_DIRECTORY_OFFSET = 48, END64_SIZE = 56 };
enum { ENTRY_STORED_SIZE = 20, ENTRY_PLAIN_SIZE = 24, ENTRY_NAME_SIZE = 28, ENTRY_EXTRA_SIZE = 30 };
enum { ENTRY_FLAGS = 8, ENTRY_COMMENT_SIZE = 32, ENTRY_OFFSET = 42, ENTRY_SIZE = 46 };
enum { READ_AHEAD = 256 << 10 };

/* Numbers that do not fit 32 bits are in the ZIP64 extra field, in this order. */
enum { PLAIN_SIZE, STORED_SIZE, OFFSET, NUMBERS };

typedef struct {
    fp_text name;
    fp_bytes extra;
    uint32_t flags;
    uint64_t numbers[NUMBERS];
} entry;

typedef struct {
    int64_t start, end;
    int64_t shift; /* to add to every offset, if other data precedes the archive */
} directory;

/* Returns the `size` bytes at `position` if they are all there and start with the magic; else
 * NULL. */
static const uint8_t *get_record(fp_reader *reader, int64_t position, const char *magic,
                                 size_t size, size_t ahead) {
    fp_bytes bytes = fp_reader_get(reader, position, size, ahead);
    return bytes.size >= size && fp_be32(bytes.data) == fp_tag(magic) ? bytes.data : NULL;
}

/* The data of the extra field with this id; empty if there is none. */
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

static void apply_zip64_field(entry *found) {
    enum { ZIP64_FIELD = 1 };
    fp_bytes extra = find_field(found->extra, ZIP64_FIELD);
    for (size_t i = 0; i < NUMBERS && extra.size >= sizeof(uint64_t); i++) {
        if (found->numbers[i] != UINT32_MAX)
            continue;
        found->numbers[i] = fp_le64(extra.data);
        extra = fp_bytes_after(extra, sizeof(uint64_t));
    }
}

/* The name in Info-ZIP's Unicode Path field (APPNOTE 4.6.9), or an empty name. The field holds the
 * CRC of the plain name that it was made for, and is ignored if a tool has since changed that
 * name. */
static fp_text find_unicode_path(const entry *found) {
    enum { UNICODE_PATH_FIELD = 0x7075, FIELD_VERSION = 1, CRC_AT = 1, NAME_AT = 5 };
    fp_bytes field = find_field(found->extra, UNICODE_PATH_FIELD);
    if (field.size <= NAME_AT || field.data[0] != FIELD_VERSION)
        return (fp_text){0};
    uint32_t crc = (uint32_t)crc32_z(0, (const Bytef *)found->name.data, found->name.size);
    fp_text name = fp_bytes_text(fp_bytes_after(field, NAME_AT));
    return crc == fp_le32(field.data + CRC_AT) && fp_is_utf8(name) ? name : (fp_text){0};
}

/* Returns the name as UTF-8, in `memory`; or the name itself if it cannot be converted. */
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

/* Without the UTF-8 flag, a name should be in code page 437 (APPNOTE, appendix D). But tools on
 * Linux and macOS write UTF-8 without the flag, and a name in code page 437 is hardly ever valid
 * UTF-8 by chance. */
static fp_text decode_name(const entry *found, fp_byte_array *memory) {
    if (found->flags & NAME_IS_UTF8)
        return found->name;
    fp_text unicode = find_unicode_path(found);
    if (unicode.size)
        return unicode;
    return fp_is_utf8(found->name) ? found->name : from_code_page_437(found->name, memory);
}

/* Skips the entries of folders, and names with a NUL, which no path can spell. */
static bool add_if_nameable(fp_members *members, fp_text name, fp_member member) {
    if (!name.size || name.data[name.size - 1] == '/' || memchr(name.data, '\0', name.size))
        return true;
    return fp_members_add(members, name, member);
}

/* A member's offset is the end of its local header's fixed part, and its size is the inflated one.
 * Manifests from release 1.1 name a member by its undecoded bytes, so that name is added as an
 * alias. */
static bool add_member(fp_members *members, fp_source *file, const entry *found, int64_t header) {
    fp_member member = {.offset = header + LOCAL_SIZE,
                        .size = (int64_t)FP_MIN(found->numbers[PLAIN_SIZE], INT64_MAX)};
    fp_byte_array memory = {0};
    bool ok = add_if_nameable(members, decode_name(found, &memory), member);
    free(memory.at);
    member.is_alias = true;
    if (ok && !fp_members_find(members, fp_member_hash(found->name)))
        ok = add_if_nameable(members, found->name, member);
    if (!ok)
        file->failure = ENOMEM;
    return ok;
}

/* Reads an entry of the central directory. Returns its size, or 0 if it is damaged. */
static size_t read_entry(fp_reader *reader, int64_t position, entry *found) {
    const uint8_t *at = get_record(reader, position, "PK\1\2", ENTRY_SIZE, READ_AHEAD);
    if (!at)
        return 0;
    size_t name_size = fp_le16(at + ENTRY_NAME_SIZE), extra_size = fp_le16(at + ENTRY_EXTRA_SIZE);
    size_t size = ENTRY_SIZE + name_size + extra_size + fp_le16(at + ENTRY_COMMENT_SIZE);
    at = get_record(reader, position, "PK\1\2", size, READ_AHEAD);
    if (!at)
        return 0;
    *found = (entry){.name = {(const char *)at + ENTRY_SIZE, name_size},
                     .extra = {at + ENTRY_SIZE + name_size, extra_size},
                     .flags = fp_le16(at + ENTRY_FLAGS),
                     .numbers = {[PLAIN_SIZE] = fp_le32(at + ENTRY_PLAIN_SIZE),
                                 [STORED_SIZE] = fp_le32(at + ENTRY_STORED_SIZE),
                                 [OFFSET] = fp_le32(at + ENTRY_OFFSET)}};
    apply_zip64_field(found);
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

/* Returns the position of the last end record that starts before `before`, or -1. *ends_file is set
 * if nothing follows the record but its comment, and perhaps zeros as padding. */
static int64_t find_end_record(fp_reader *reader, int64_t before, bool *ends_file) {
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

/* Locates the central directory from the end record at `end`. It lies just before the end
 * records. */
static bool find_directory(fp_reader *reader, int64_t end, directory *place, fp_error *error) {
    const uint8_t *at = get_record(reader, end, "PK\5\6", END_SIZE, 0);
    if (!at)
        return fp_fail(error, FP_CORRUPT, "the ZIP's directory is damaged");
    bool is_split = fp_le16(at + END_DISK);
    uint64_t size = fp_le32(at + END_DIRECTORY_SIZE), offset = fp_le32(at + END_DIRECTORY_OFFSET);
    at = get_record(reader, end - LOCATOR_SIZE, "PK\6\7", LOCATOR_SIZE, 0);
    if (at) {
        is_split = fp_le32(at + LOCATOR_DISKS) > 1;
        end -= LOCATOR_SIZE + END64_SIZE;
        at = get_record(reader, end, "PK\6\6", END64_SIZE, 0);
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

/* Returns the size of a local header plus its member; 0 if they are cut short, or the header does
 * not give the size. */
static int64_t read_local_entry(fp_reader *reader, int64_t position, entry *found) {
    const uint8_t *at = get_record(reader, position, LOCAL_MAGIC, LOCAL_SIZE, PATH_MAX);
    if (!at || fp_le16(at + LOCAL_FLAGS) & SIZES_FOLLOW)
        return 0;
    size_t name_size = fp_le16(at + LOCAL_NAME_SIZE);
    size_t extra_size = fp_le16(at + LOCAL_EXTRA_SIZE);
    size_t size = LOCAL_SIZE + name_size + extra_size;
    at = get_record(reader, position, LOCAL_MAGIC, size, 0);
    if (!at)
        return 0;
    *found = (entry){.name = {(const char *)at + LOCAL_SIZE, name_size},
                     .extra = {at + LOCAL_SIZE + name_size, extra_size},
                     .flags = fp_le16(at + LOCAL_FLAGS),
                     .numbers = {[PLAIN_SIZE] = fp_le32(at + LOCAL_PLAIN_SIZE),
                                 [STORED_SIZE] = fp_le32(at + LOCAL_STORED_SIZE)}};
    apply_zip64_field(found);
    uint64_t left = (uint64_t)(reader->source->size - position) - size;
    return found->numbers[STORED_SIZE] <= left ? (int64_t)(size + found->numbers[STORED_SIZE]) : 0;
}

static bool read_truncated_file(fp_reader *reader, fp_members *members, fp_error *error) {
    if (!get_record(reader, 0, LOCAL_MAGIC, strlen(LOCAL_MAGIC), 0))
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

/* Checks an end record that other bytes follow. It may belong to a ZIP that is itself the last
 * member of a truncated file, but the offsets of such an inner ZIP do not count from the start of
 * the file. */
static bool is_own_directory(fp_reader *reader, directory place) {
    if (!get_record(reader, place.start, "PK\1\2", ENTRY_SIZE, 0))
        return false;
    return !place.shift || !get_record(reader, 0, LOCAL_MAGIC, LOCAL_SIZE, 0);
}

static bool find_members(fp_reader *reader, fp_members *members, fp_error *error) {
    enum { MOST_FALSE_ENDS = 64 };
    int64_t end = reader->source->size;
    for (int tries = 0; tries < MOST_FALSE_ENDS; tries++) {
        bool ends_file = false;
        directory place;
        end = find_end_record(reader, end, &ends_file);
        if (end < 0)
            break;
        bool is_found = find_directory(reader, end, &place, error);
        if (ends_file || (is_found && is_own_directory(reader, place)))
            return is_found && read_directory(reader, place, members, error);
    }
    return read_truncated_file(reader, members, error);
}

static bool read_members(fp_source *file, fp_members *members, fp_error *error) {
    fp_reader reader = {0};
    fp_reader_start(&reader, file);
    bool ok = find_members(&reader, members, error);
    fp_reader_free(&reader);
    return file->failure ? fp_fail_to_read(file, error) : ok;
}

/* Opening a member. */

enum { STORED = 0, DEFLATED = 8 };
enum { READ_SIZE = 256 << 10 };

/* The member that was inflated last, which the next row may name again. */
typedef struct {
    fp_byte_array bytes, input;
    int64_t start; /* the position of its deflated bytes; 0 if there is no such member */
} inflated;

static bool fail_as_damaged(fp_error *error) {
    return fp_fail(error, FP_CORRUPT, "its bytes in the ZIP are damaged or cut");
}

static bool fail_on_method(uint32_t method, fp_error *error) {
    static const char *const names[] = {[9] = "Deflate64", [12] = "bzip2", [14] = "LZMA",
                                        [93] = "zstd",     [95] = "xz",    [98] = "PPMd"};
    const char *name = method < FP_COUNT(names) && names[method] ? names[method] : "unknown";
    return fp_fail(error, FP_UNSUPPORTED,
                   "it is compressed with method %u (%s), and only stored and deflated members are "
                   "read: unpack the ZIP",
                   method, name);
}

static bool run_inflate(inflated *out, fp_source *file, int64_t start, z_stream *stream,
                        fp_error *error) {
    for (int status = Z_OK; status != Z_STREAM_END;) {
        if (!stream->avail_in) {
            stream->next_in = out->input.at;
            stream->avail_in = (uInt)fp_source_read(file, start + (int64_t)stream->total_in,
                                                    out->input.at, READ_SIZE);
        }
        if (file->failure)
            return fp_fail_to_read(file, error);
        stream->avail_out =
            (uInt)FP_MIN(out->bytes.count - stream->total_out, FP_MAX_FREE_INFLATION);
        status = inflate(stream, Z_NO_FLUSH);
        if (status == Z_MEM_ERROR)
            return fp_out_of_memory(error);
        if (status != Z_OK && status != Z_STREAM_END)
            return fail_as_damaged(error);
        if (stream->total_out > FP_MAX_FREE_INFLATION &&
            stream->total_out / FP_MAX_INFLATION_RATIO > stream->total_in)
            return fp_fail(error, FP_UNSUPPORTED,
                           "it inflates past the limit of %d times its size: unpack the ZIP",
                           FP_MAX_INFLATION_RATIO);
    }
    return stream->total_out == out->bytes.count || fail_as_damaged(error);
}

/* A writer that cannot seek puts the CRC after the member's bytes, with or without a magic before
 * it. */
static uint32_t stated_crc(fp_source *file, const uint8_t *header, int64_t end) {
    if (!(fp_le16(header + LOCAL_FLAGS) & SIZES_FOLLOW))
        return fp_le32(header + LOCAL_CRC);
    uint8_t after[8] = {0};
    fp_source_read(file, end, after, sizeof after);
    return fp_le32(fp_be32(after) == fp_tag("PK\7\10") ? after + 4 : after);
}

static bool inflate_member(inflated *out, fp_source *file, const uint8_t *header, int64_t start,
                           int64_t size, fp_error *error) {
    if (size > FP_MAX_INFLATED_BYTES)
        return fp_fail(error, FP_UNSUPPORTED,
                       "it inflates past the limit of %d GiB: unpack the ZIP, or store the member",
                       (int)(FP_MAX_INFLATED_BYTES >> 30));
    out->start = 0;
    out->bytes.count = 0;
    if (!FP_TRY_RESERVE(&out->bytes, (size_t)size) || !FP_TRY_RESERVE(&out->input, READ_SIZE))
        return fp_out_of_memory(error);
    out->bytes.count = (size_t)size;
    z_stream stream = {.next_out = out->bytes.at};
    if (inflateInit2(&stream, -MAX_WBITS) != Z_OK)
        return fp_out_of_memory(error);
    bool ok = run_inflate(out, file, start, &stream, error);
    int64_t end = start + (int64_t)stream.total_in;
    inflateEnd(&stream);
    if (!ok)
        return false;
    if (stated_crc(file, header, end) != crc32_z(0, out->bytes.at, out->bytes.count))
        return file->failure ? fp_fail_to_read(file, error) : fail_as_damaged(error);
    out->start = start;
    return true;
}

static bool open_member(void *state, fp_source *file, fp_text name, fp_member member,
                        fp_source *opened, fp_error *error) {
    uint8_t header[LOCAL_SIZE];
    size_t got = fp_source_read(file, member.offset - LOCAL_SIZE, header, sizeof header);
    if (file->failure)
        return fp_fail_to_read(file, error);
    if (got < sizeof header || fp_be32(header) != fp_tag(LOCAL_MAGIC))
        return fail_as_damaged(error);
    if (fp_le16(header + LOCAL_FLAGS) & IS_ENCRYPTED)
        return fp_fail(error, FP_UNSUPPORTED, "the ZIP is encrypted");
    int64_t start =
        member.offset + fp_le16(header + LOCAL_NAME_SIZE) + fp_le16(header + LOCAL_EXTRA_SIZE);
    uint32_t method = fp_le16(header + LOCAL_METHOD);
    *opened = fp_source_slice(file, start, member.size);
    if (method == STORED) {
        if (member.size > file->size - start)
            return fail_as_damaged(error);
        opened->has_crc = true;
        opened->crc = stated_crc(file, header, start + member.size);
        return !file->failure || fp_fail_to_read(file, error);
    }
    if (method != DEFLATED)
        return fail_on_method(method, error);

    inflated *latest = state;
    if (latest->start != start && !inflate_member(latest, file, header, start, member.size, error))
        return false;
    fp_source in_place = *opened;
    *opened = fp_source_of_memory(latest->bytes.at, latest->bytes.count);
    opened->version = in_place.version;
    opened->identity = in_place.identity;
    opened->heartbeat = in_place.heartbeat;
    return true;
}

static void free_state(void *state) {
    inflated *latest = state;
    free(latest->bytes.at);
    free(latest->input.at);
}

const fp_archive_format fp_zip_archive = {
    .extension = "zip",
    .example = "videos.zip/member.mp4",
    .read_members = read_members,
    .open_member = open_member,
    .state_size = sizeof(inflated),
    .free_state = free_state,
};
