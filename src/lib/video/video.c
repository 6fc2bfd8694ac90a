#include "lib/video/video.h"

#include "lib/container/demux.h"
#include "lib/io/file_type.h"
#include "lib/io/frame_folder.h"
#include "lib/video/count/count.h"
#include "lib/video/count/index.h"
#include "lib/video/count/scan.h"
#include "lib/video/decode/stills.h"

static void forget_counts(fp_video *video) {
    video->container = NULL;
    video->generation++;
    video->next_frame = 0;
    video->has_checked_keyframes = video->needs_scan = video->needs_decode = false;
    video->defeats_threads = false;
    video->pixel_aspect = 0;
    video->has_index = video->scanned.is_done = false;
    fp_playback_close(&video->playback);
    for (size_t tier = 0; tier < FP_COUNT(video->counts); tier++)
        for (size_t needs = 0; needs < FP_COUNT(video->counts[tier]); needs++)
            video->counts[tier][needs].is_done = false;
}

void fp_video_start(fp_video *video, fp_source *source) {
    if (!source->version || !fp_video_has_version(video, source))
        forget_counts(video);
    video->device = source->identity.device;
    video->version = source->version;
    video->source = video->reader.source = source;
}

/* Reads the file's first bytes, and returns its format. Copying them is a good part of the cost of
 * counting an MP4. The files of a dataset are alike, so after one that needed only a short head,
 * the next starts with a short one too, unless a second read would be slow. */
static const fp_container *read_head(fp_reader *reader, fp_source *source) {
    bool is_short = reader->wants_short_head && !fp_reader_is_slow(reader);
    reader->wants_short_head = is_short;
    fp_reader_start(reader, source);
    fp_bytes head = fp_reader_head(reader);
    const fp_container *container = fp_container_of(head);
    reader->wants_short_head = container->has_short_head && container->has_short_head(head);
    if (!is_short || reader->wants_short_head || source->failure)
        return container;
    fp_reader_start(reader, source);
    return fp_container_of(fp_reader_head(reader));
}

static bool find_container(fp_video *video, fp_error *error) {
    if (!video->source->size)
        return fp_fail(error, FP_NOT_VIDEO, "the file is empty");
    const fp_container *container = read_head(&video->reader, video->source);
    if (video->source->failure)
        return fp_fail_to_read(video->source, error);
    fp_bytes head = fp_reader_head(&video->reader);
    const char *advice =
        container == &fp_other_container ? fp_advice_for_file_type(fp_bytes_text(head)) : NULL;
    if (advice)
        return fp_fail(error, FP_NOT_VIDEO, "%s", advice);
    video->container = container;
    return true;
}

/* Fails if FFmpeg has no decoder for the codec. Its search costs a good part of a whole count by
 * the index, and a dataset has few codecs, so the ones that it has found are remembered. */
static bool check_indexed_codec(fp_video *video, const char *codec, fp_error *error) {
    size_t slot = 0, last = FP_COUNT(video->decodable) - 1;
    while (slot < last && video->decodable[slot] && video->decodable[slot] != codec)
        slot++;
    if (video->decodable[slot] != codec && !fp_check_codec(codec, error))
        return false;
    video->decodable[slot] = codec;
    return true;
}

static void note_slow_reason(fp_count *count, const char *not_indexed, const char *decoded) {
    if (decoded && !strcmp(decoded, not_indexed))
        decoded = "for that reason";
    if (decoded)
        snprintf(count->slow_reason, sizeof count->slow_reason, "%s; decoded: %s", not_indexed,
                 decoded);
    else
        snprintf(count->slow_reason, sizeof count->slow_reason, "%s", not_indexed);
}

/* The first index that counts the video is kept for fetching, even if a later count with more
 * checks declines the file. */
static bool count_by_index(fp_video *video, fp_needs needs, fp_kept_count *kept,
                           const char **declined) {
    fp_index *index = video->has_index ? &video->spare_index : &video->index;
    bool ok = fp_count_by_index(&video->reader, video->container, needs, kept == &video->scanned,
                                index, &kept->count);
    video->has_index |= ok;
    *declined = index->declined;
    return ok;
}

static bool count_frames(fp_video *video, fp_tier least, fp_needs needs, fp_kept_count *kept,
                         fp_error *error) {
    fp_count *count = &kept->count;
    const fp_container *container = video->container;
    const char *not_indexed =
        least == FP_BY_DECODE ? "a decode " FP_ASKED_FOR : "a scan " FP_ASKED_FOR;
    if (least == FP_BY_INDEX && count_by_index(video, needs, kept, &not_indexed))
        return check_indexed_codec(video, count->codec, error);
    if (container->is_encrypted && container->is_encrypted(&video->reader))
        return fp_fail(error, FP_UNSUPPORTED, FP_ENCRYPTED);

    const char *decoded;
    fp_count_reset(count);
    if (!fp_count_by_scan(&video->reader, container, least, needs, count, &decoded, error))
        return false;
    if (!fp_source_matches_crc(video->source))
        count->warnings |= FP_DECODE_ERRORS;
    note_slow_reason(count, not_indexed, decoded);
    return true;
}

/* Improves the message for common cases that FFmpeg only calls "invalid data". */
static void explain_failure(fp_video *video, fp_error *error) {
    fp_text head = fp_text_trim(fp_bytes_text(fp_reader_head(&video->reader)));
    if (fp_is_animated_webp(head))
        fp_error_set(error, FP_UNSUPPORTED, "an animated WebP, which this FFmpeg cannot decode");
    else if (error->cause == FP_NOT_VIDEO && fp_text_starts(head, "<"))
        fp_error_set(error, FP_NOT_VIDEO, "an HTML or XML page, not a video");
    else if (error->cause == FP_NOT_VIDEO && fp_is_lfs_pointer(head))
        fp_error_set(error, FP_NOT_VIDEO, "a Git LFS pointer, not the video: run git lfs pull");
    else if (error->cause == FP_NOT_VIDEO && !fp_is_binary(head))
        fp_error_append(error, "; a list or table of videos goes to --from");
    else if (error->cause == FP_CORRUPT &&
             fp_container_ending(video->container, &video->reader) == FP_END_CUT)
        fp_error_prefix(error, "the file is truncated");
}

/* Whether a new count, with this tier and these needs, would give the same result as `count`. */
static bool would_repeat(const fp_count *count, fp_tier least, fp_needs needs) {
    bool has_times = !(count->warnings & FP_UNRELIABLE_TIMESTAMPS);
    if (count->tier == FP_BY_INDEX)
        return least == FP_BY_INDEX && has_times &&
               (needs < FP_NEEDS_KEYFRAMES || count->saw_every_packet);
    if (needs == FP_NEEDS_COUNT || least == FP_BY_DECODE)
        return true;
    /* A new count would decode if any of its attempts met unreliable times. Only a quick scan is
     * known to have made a single attempt. */
    return !count->thorough && has_times;
}

/* A kept count that was made for this tier and these needs, or for less with the same result. */
static const fp_count *find_count(const fp_video *video, fp_tier least, fp_needs needs) {
    if (video->counts[least][needs].is_done)
        return &video->counts[least][needs].count;
    for (fp_tier tier = least == FP_BY_SCAN ? FP_BY_INDEX : least; tier <= least; tier++) {
        const fp_count *count = &video->counts[tier][FP_NEEDS_COUNT].count;
        if (video->counts[tier][FP_NEEDS_COUNT].is_done && would_repeat(count, least, needs))
            return count;
    }
    return NULL;
}

static bool count_file(fp_video *video, fp_tier least, fp_needs needs, fp_kept_count *kept,
                       fp_error *error) {
    if (!video->container && !find_container(video, error))
        return false;

    bool ok = count_frames(video, least, needs, kept, error);
    /* After a failed read, the count may cover only a part of the file. */
    if (video->source->failure)
        return fp_fail_to_read(video->source, error);
    if (!ok) {
        explain_failure(video, error);
        return false;
    }
    fp_text head = fp_bytes_text(fp_reader_head(&video->reader));
    if (video->source->excludes_stills && kept->count.timeline.times.count == 1 &&
        fp_still_codec(head))
        return fp_fail(error, FP_NOT_VIDEO, "an image, not a video");
    return true;
}

static const fp_count *make_count(fp_video *video, fp_tier least, fp_needs needs,
                                  fp_kept_count *kept, fp_error *error) {
    fp_count_reset(&kept->count);
    bool ok = fp_frame_folder_of(video->source)
                  ? fp_count_stills(video->source, least, &kept->count, error)
                  : count_file(video, least, needs, kept, error);
    if (!ok)
        return NULL;
    fp_count_describe(&kept->count, video->source->size);
    kept->is_done = true;
    return &kept->count;
}

const fp_count *fp_video_count(fp_video *video, fp_tier least, fp_needs needs, fp_error *error) {
    const fp_count *known = find_count(video, least, needs);
    return known ? known : make_count(video, least, needs, &video->counts[least][needs], error);
}

const fp_count *fp_video_scan(fp_video *video, fp_error *error) {
    const fp_count *known = find_count(video, FP_BY_INDEX, FP_NEEDS_COUNT);
    if (known && known->saw_every_packet)
        return known;
    if (video->scanned.is_done)
        return &video->scanned.count;
    return make_count(video, FP_BY_INDEX, FP_NEEDS_COUNT, &video->scanned, error);
}

bool fp_check_undamaged(const fp_count *count, fp_error *error) {
    if (!(count->warnings & (FP_TRUNCATED | FP_DECODE_ERRORS)))
        return true;
    char names[FP_LONGEST_WARNINGS];
    const char *end = fp_write_warnings(names, count->warnings);
    return fp_fail(error, FP_CORRUPT, "it is damaged (%.*s), and --strict is set",
                   FP_SHOW(fp_text_between(names, end)));
}

bool fp_find_audio(fp_video *video, bool *has_audio, fp_error *error) {
    *has_audio = false;
    if (fp_frame_folder_of(video->source))
        return true;
    /* In a format without an index, a stream may show only with its first packet. */
    bool thorough = !video->container->read_index;
    fp_demux demux;
    bool ok = fp_demux_open(&demux, &video->reader, video->container, thorough, error);
    for (unsigned i = 0; ok && i < demux.format->nb_streams; i++)
        *has_audio |= demux.format->streams[i]->codecpar->codec_type == AVMEDIA_TYPE_AUDIO;
    fp_demux_close(&demux);
    return video->source->failure ? fp_fail_to_read(video->source, error) : ok;
}

bool fp_check_index(const fp_count *count, int64_t index, fp_error *error) {
    if (index >= 0 && index < count->info.frames)
        return true;
    return fp_fail(error, FP_BAD_INDEX,
                   "index %" PRId64 " is out of range: the video has %" PRId64 " frames", index,
                   count->info.frames);
}

int64_t fp_video_decoder_area(const fp_video *video) {
    const AVCodecContext *decoder = video->playback ? video->playback->decoder.context : NULL;
    return decoder ? (int64_t)decoder->width * decoder->height : 0;
}

void fp_video_free_pictures(fp_video *video) {
    fp_playback_close(&video->playback);
    fp_converter_free(&video->converter);
}

void fp_video_free(fp_video *video) {
    fp_video_free_pictures(video);
    fp_count_free(&video->scanned.count);
    for (size_t tier = 0; tier < FP_COUNT(video->counts); tier++)
        for (size_t needs = 0; needs < FP_COUNT(video->counts[tier]); needs++)
            fp_count_free(&video->counts[tier][needs].count);
    fp_reader_free(&video->reader);
    free(video->index.entries.at);
    free(video->spare_index.entries.at);
}
