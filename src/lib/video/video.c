#include "lib/video/video.h"

#include <libswscale/swscale.h>

#include "lib/container/libav/unsupported.h"
#include "lib/io/file_type.h"
#include "lib/util/text.h"
#include "lib/video/count_index.h"
#include "lib/video/count_scan.h"

/* The search costs a good part of what an index does, and a dataset has few codecs. */
static bool check_indexed_codec(fp_probe *probe, fp_error *error) {
    if (probe->count.codec != probe->decodable && !fp_check_codec(probe->count.codec, error))
        return false;
    probe->decodable = probe->count.codec;
    return true;
}

static bool count_frames(fp_probe *probe, fp_tier least, unsigned needs, fp_error *error) {
    fp_count *count = &probe->count;
    fp_count_reset(count);
    if (least == FP_BY_INDEX && probe->container == FP_MP4 &&
        fp_count_by_index(&probe->reader, needs, &probe->samples, count))
        return check_indexed_codec(probe, error);
    if (fp_container_is_encrypted(probe->container, &probe->reader))
        return fp_fail(error, FP_UNSUPPORTED, FP_ENCRYPTED);
    fp_effort effort = least == FP_BY_DECODE ? FP_DECODE_ALL : FP_QUICK_SCAN, tried;
    do {
        tried = effort;
        fp_count_reset(count);
        if (!fp_count_by_scan(&probe->reader, probe->container, needs, &effort, count, error))
            return false;
    } while (effort != tried);
    return true;
}

/* FFmpeg says "invalid data" of all of these. */
static void explain(fp_probe *probe, fp_error *error) {
    fp_text head = fp_text_trim(fp_buffer_text(&probe->reader.head));
    if (fp_is_animated_webp(head))
        fp_error_set(error, FP_UNSUPPORTED, "an animated WebP, which this FFmpeg cannot decode");
    else if (error->cause == FP_NOT_VIDEO && fp_text_starts(head, "<"))
        fp_error_set(error, FP_NOT_VIDEO, "an HTML or XML page, not a video");
    else if (error->cause == FP_NOT_VIDEO && fp_text_starts(head, "version https://git-lfs"))
        fp_error_set(error, FP_NOT_VIDEO, "a Git LFS pointer, not the video: run git lfs pull");
    else if (error->cause == FP_NOT_VIDEO && !fp_is_binary(head))
        fp_error_append(error, "; a list or table of videos goes to --from");
    else if (error->cause == FP_CORRUPT &&
             fp_container_ending(probe->container, &probe->reader) == FP_END_CUT)
        fp_error_prefix(error, "the file is truncated");
}

static void state_facts(fp_probe *probe) {
    static const fp_text tiers[] = {FP_LITERAL("index"), FP_LITERAL("scan"), FP_LITERAL("decode")};
    const fp_count *count = &probe->count;
    probe->warnings.size = 0;
    fp_text names = fp_text_of(FP_WARNING_NAMES), name;
    for (unsigned bits = count->warnings; bits && fp_text_split(&names, ',', &name); bits >>= 1) {
        if (!(bits & 1))
            continue;
        if (probe->warnings.size)
            fp_put_char(&probe->warnings, ',');
        fp_put_text(&probe->warnings, name);
    }
    bool sideways = count->rotation % 180;
    double fps = fp_ratio_value(count->rate);
    probe->facts = (fp_facts){
        .known = FP_ALL_FACTS,
        .frames = (int64_t)count->timeline.times.count,
        .fps = fps,
        .width = sideways ? count->height : count->width,
        .height = sideways ? count->width : count->height,
        .rotation = count->rotation,
        .duration = (double)count->timeline.times.count / fps,
        .codec = fp_text_of(count->codec),
        .stream = count->stream,
        .counted_by = tiers[count->tier],
        .warnings = fp_buffer_text(&probe->warnings),
    };
}

bool fp_probe_file(fp_probe *probe, fp_source *file, fp_tier least, unsigned needs,
                   fp_error *error) {
    if (!file->size)
        return fp_fail(error, FP_NOT_VIDEO, "the file is empty");
    fp_reader_start(&probe->reader, file);
    probe->container = fp_container_of(&probe->reader);
    const char *advice =
        probe->container ? NULL : fp_advice_for_file_type(fp_buffer_text(&probe->reader.head));
    if (advice)
        return fp_fail(error, FP_NOT_VIDEO, "%s", advice);
    bool ok = !file->failure && count_frames(probe, least, needs, error);
    /* Whatever was counted up to a failed read is not the count. */
    if (file->failure)
        return fp_fail_to_read(file, error);
    if (ok)
        state_facts(probe);
    else
        explain(probe, error);
    return ok;
}

bool fp_probe_is_whole(const fp_probe *probe, fp_error *error) {
    return !(probe->count.warnings & (FP_TRUNCATED | FP_DECODE_ERRORS)) ||
           fp_fail(error, FP_CORRUPT, "it is damaged (%.*s), and --strict is set",
                   FP_SHOW(probe->facts.warnings));
}

void fp_probe_free(fp_probe *probe) {
    fp_count_free(&probe->count);
    fp_reader_free(&probe->reader);
    free(probe->samples.at);
    fp_buffer_free(&probe->warnings);
}

void fp_put_ffmpeg_version(fp_buffer *out) {
    const struct {
        const char *name;
        unsigned version;
    } libraries[] = {{"libavformat", avformat_version()},
                     {"libavcodec", avcodec_version()},
                     {"libavutil", avutil_version()},
                     {"libswscale", swscale_version()}};
    for (size_t i = 0; i < FP_COUNT(libraries); i++) {
        unsigned version = libraries[i].version;
        fp_put_format(out, "%s%s %u.%u.%u", i ? ", " : "", libraries[i].name,
                      AV_VERSION_MAJOR(version), AV_VERSION_MINOR(version),
                      AV_VERSION_MICRO(version));
    }
}
