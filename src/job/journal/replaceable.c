#include "job/journal/replaceable.h"

#include <limits.h>

#include "lib/io/file_type.h"
#include "lib/parquet/footer.h"
#include "lib/parquet/spec.h"
#include "table/inputs.h"
#include "text/files.h"

static bool starts_as_records(fp_text head) {
    return fp_text_starts(head, "{\"") || fp_text_starts(head, "path,") ||
           fp_text_starts(head, "path\t");
}

/* By the writer's name, which ends its footer. Another's Parquet file may hold videos. */
static bool is_our_parquet(fp_source *file) {
    enum { AFTER_NAME = 1 + 4 + FP_PARQUET_MAGIC_SIZE };
    char name[sizeof FP_PARQUET_WRITER] = {0};
    fp_source_read(file, file->size - AFTER_NAME - (int64_t)strlen(FP_PARQUET_WRITER), name,
                   strlen(FP_PARQUET_WRITER));
    return !strcmp(name, FP_PARQUET_WRITER);
}

/* Any file that is not text counts: FFmpeg knows hundreds of formats. */
static bool holds_media(const char *path, bool is_part) {
    static const char zeros[512];
    char bytes[sizeof zeros];
    fp_source file;
    fp_error ignored;
    if (!fp_identity_of(path, -1).inode || !fp_file_open(&file, path, &ignored))
        return false;
    fp_text head = {bytes, fp_source_read(&file, 0, bytes, sizeof bytes)};
    bool is_ours =
        fp_starts_as_parquet(head) ? is_part || is_our_parquet(&file) : starts_as_records(head);
    fp_source_close(&file);
    if (!head.size || is_ours)
        return false;
    if (fp_has_extension(fp_text_of(path), FP_VIDEO_EXTENSIONS ",tar,zip,iso"))
        return true;
    bool is_blank = !memcmp(bytes, zeros, head.size); /* as a power cut can leave records */
    return fp_text_starts(head, "YUV4MPEG2") || (fp_is_binary(head) && !is_blank);
}

bool fp_check_replaceable(const fp_sink *sink, fp_error *error) {
    const char *const names[] = {sink->name, sink->part};
    for (size_t i = 0; i < FP_COUNT(names); i++)
        if (names[i] && holds_media(names[i], names[i] == sink->part))
            return fp_fatal(error,
                            "%s is a video, an archive or other binary data, and is not written "
                            "over; it looks like both an input and an output: is the output's "
                            "name missing?",
                            names[i]);
    return true;
}

bool fp_holds_other_than_rejects(const char *path) {
    char bytes[8 * PATH_MAX];
    fp_source file;
    fp_error ignored;
    if (!fp_identity_of(path, -1).inode || !fp_file_open(&file, path, &ignored))
        return false;
    fp_text head = {bytes, fp_source_read(&file, 0, bytes, sizeof bytes)};
    fp_source_close(&file);
    const fp_text cause = FP_LITERAL(",\"cause\":");
    bool is_reject =
        fp_text_starts(head, "{\"path\":") && memmem(bytes, head.size, cause.data, cause.size);
    return head.size && !is_reject;
}

bool fp_holds_records(const char *path, int64_t header_bytes) {
    fp_source file;
    fp_parquet table = {0};
    fp_error ignored;
    if (!fp_file_open(&file, path, &ignored))
        return false;
    bool holds = file.size > header_bytes;
    if (is_our_parquet(&file) && fp_parquet_open(&table, &file, &ignored))
        holds = table.rows > 0;
    fp_parquet_close(&table);
    fp_source_close(&file);
    return holds;
}
