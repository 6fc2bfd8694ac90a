/* A ZIP's member as bytes to read: in place where it is stored, and else inflated into memory. */
#include "lib/io/zip/zip.h"

#include <stdlib.h>
#include <zlib.h>

#include "lib/io/in_memory.h"
#include "lib/io/slice.h"
#include "lib/util/error.h"
#include "lib/util/limits.h"

enum { STORED = 0, DEFLATED = 8 };
enum { READ_SIZE = 256 << 10 };

/* The latest member that was inflated, which the next row may name again. */
typedef struct {
    fp_byte_array bytes, input;
    int64_t start; /* of its deflated bytes; 0 for none */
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

/* A writer that cannot seek puts it behind the bytes, with or without a magic. */
static uint32_t stated_crc(fp_source *file, const uint8_t *header, int64_t end) {
    if (!(fp_le16(header + FP_ZIP_LOCAL_FLAGS) & FP_ZIP_SIZES_FOLLOW))
        return fp_le32(header + FP_ZIP_LOCAL_CRC);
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
    uint8_t header[FP_ZIP_LOCAL_SIZE];
    size_t got = fp_source_read(file, member.offset - FP_ZIP_LOCAL_SIZE, header, sizeof header);
    if (file->failure)
        return fp_fail_to_read(file, error);
    if (got < sizeof header || fp_be32(header) != fp_tag(FP_ZIP_LOCAL_MAGIC))
        return fail_as_damaged(error);
    if (fp_le16(header + FP_ZIP_LOCAL_FLAGS) & FP_ZIP_IS_ENCRYPTED)
        return fp_fail(error, FP_UNSUPPORTED, "the ZIP is encrypted");
    int64_t start = member.offset + fp_le16(header + FP_ZIP_LOCAL_NAME_SIZE) +
                    fp_le16(header + FP_ZIP_LOCAL_EXTRA_SIZE);
    uint32_t method = fp_le16(header + FP_ZIP_LOCAL_METHOD);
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
    .read_members = fp_zip_read_members,
    .open_member = open_member,
    .state_size = sizeof(inflated),
    .free_state = free_state,
};
