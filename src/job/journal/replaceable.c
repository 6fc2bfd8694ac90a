#include "job/journal/replaceable.h"

#include "job/system/files.h"
#include "lib/io/file_type.h"
#include "table/inputs.h"

static bool starts_as_records(fp_text head) {
    return fp_text_starts(head, "{\"") || fp_text_starts(head, "path,") ||
           fp_text_starts(head, "path\t");
}

/* Any file that is not text counts: FFmpeg knows hundreds of formats. */
static bool holds_media(const char *path) {
    static const char zeros[512];
    char bytes[sizeof zeros];
    fp_source file;
    fp_error ignored;
    if (!fp_identity_of(path, -1).inode || !fp_file_open(&file, path, &ignored))
        return false;
    fp_text head = {bytes, fp_source_read(&file, 0, bytes, sizeof bytes)};
    fp_source_close(&file);
    if (!head.size || starts_as_records(head))
        return false;
    if (fp_has_extension(fp_text_of(path), FP_VIDEO_EXTENSIONS ",tar,zip,iso"))
        return true;
    bool is_blank = !memcmp(bytes, zeros, head.size); /* as a power cut can leave records */
    return fp_text_starts(head, "YUV4MPEG2") || (fp_is_binary(head) && !is_blank);
}

bool fp_check_replaceable(const fp_sink *sink, fp_error *error) {
    const char *const names[] = {sink->name, sink->part};
    for (size_t i = 0; i < FP_COUNT(names); i++)
        if (names[i] && holds_media(names[i]))
            return fp_fatal(error,
                            "%s is a video, an archive or other binary data, and is not written "
                            "over; it looks like both an input and an output: is the output's "
                            "name missing?",
                            names[i]);
    return true;
}
