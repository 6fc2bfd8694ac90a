#include "lib/video/decode/preview.h"

#include <errno.h>

#include "lib/io/frame_folder.h"
#include "lib/video/decode/stills.h"

typedef struct {
    const fp_count *count;
    const fp_watcher *watcher;
    fp_error *error;
    fp_pictures *pictures;
    fp_plane_maker maker;
    bool has_seen;

    /* Frames that wait for a later one to be seen first, or the picture that is being decoded. */
    AVFrame *held[FP_LONGEST_STRIDE];
    int64_t held_numbers[FP_LONGEST_STRIDE];
    int held_count;
    int64_t frames_given;
} watching;

/* Negative where no frame has the time. */
static int64_t frame_at(const watching *w, int64_t time) {
    const fp_ints *times = &w->count->timeline.times;
    size_t frame = fp_ints_rank(times, time);
    return frame < times->count && times->at[frame] == time ? (int64_t)frame : -1;
}

static bool is_wanted(const watching *w, int64_t frame) {
    return w->watcher->wants(w->watcher->context, frame);
}

static bool show(watching *w, int64_t number, const AVFrame *frame) {
    fp_planes planes;
    if (!fp_make_planes(&w->maker, frame, &planes, w->error))
        return false;
    w->watcher->see(w->watcher->context, number, &planes);
    w->has_seen = true;
    return true;
}

/* In order: every frame is decoded ----------------------------------------------------------- */

/* Halves the held frames from `first` up to `end`, for as long as the watcher wants a closer look.
 */
static bool show_between(watching *w, int first, int end) {
    int middle = (first + end) / 2;
    if (first == end || !is_wanted(w, w->held_numbers[middle]))
        return true;
    if (!show(w, w->held_numbers[middle], w->held[middle]))
        return false;
    return show_between(w, first, middle) && show_between(w, middle + 1, end);
}

static bool show_held(watching *w) {
    int last = w->held_count - 1;
    bool ok =
        last < 0 || (show(w, w->held_numbers[last], w->held[last]) && show_between(w, 0, last));
    while (w->held_count)
        av_frame_unref(w->held[--w->held_count]);
    return ok;
}

static bool hold_frame(watching *w, AVFrame *frame) {
    int64_t number = fp_count_may_skip(w->count) ? frame_at(w, frame->pts) : w->frames_given++;
    if (number < 0 || number >= w->count->info.frames)
        return true;
    w->held_numbers[w->held_count] = number;
    av_frame_move_ref(w->held[w->held_count++], frame);
    bool is_due = w->held_count == w->watcher->stride || !w->has_seen;
    return !is_due || show_held(w);
}

static bool watch_in_order(watching *w) {
    fp_pictures *p = w->pictures;
    for (bool has_ended = false; !has_ended;) {
        has_ended = !fp_pictures_next(p);
        fp_decoder_send(&p->decoder, has_ended ? NULL : p->demux.packet);
        while (fp_decoder_receive(&p->decoder))
            if (!hold_frame(w, p->decoder.frame))
                return false;
    }
    return show_held(w);
}

/* As decoded: a picture that nothing refers to may stay undecoded ---------------------------- */

/* On one thread, a picture is whole once its packet is decoded, well before the decoder gives it
 * out. So it can be seen before the pictures that are shown ahead of it are decoded.
 * A decoder also asks for stand-ins for missing references: H.264's before the picture's own
 * buffer, and HEVC's after it. */
static int keep_buffer(AVCodecContext *context, AVFrame *frame, int flags) {
    AVFrame *kept = context->opaque;
    int code = avcodec_default_get_buffer2(context, frame, flags);
    if (code < 0 || (kept->buf[0] && context->codec_id == AV_CODEC_ID_HEVC))
        return code;
    av_frame_unref(kept);
    code = av_frame_ref(kept, frame);
    if (code < 0)
        av_frame_unref(frame);
    return code;
}

static bool decode_packet(watching *w, int64_t number) {
    fp_decoder *decoder = &w->pictures->decoder;
    AVFrame *picture = w->held[0];
    av_frame_unref(picture);
    fp_decoder_send(decoder, w->pictures->demux.packet);
    while (fp_decoder_receive(decoder))
        continue;
    /* After an error, part of the buffer may still hold an earlier picture. */
    if (number < 0 || !picture->buf[0] || decoder->errors || !is_wanted(w, number))
        return true;
    picture->width = FP_MIN(picture->width, decoder->context->width);
    picture->height = FP_MIN(picture->height, decoder->context->height);
    return show(w, number, picture);
}

static bool watch_as_decoded(watching *w) {
    fp_pictures *p = w->pictures;
    p->decoder.context->opaque = w->held[0];
    p->decoder.context->get_buffer2 = keep_buffer;
    while (fp_pictures_next(p)) {
        const AVPacket *packet = p->demux.packet;
        bool is_shown = !p->info.hidden && !(packet->flags & AV_PKT_FLAG_DISCARD);
        int64_t number = is_shown ? frame_at(w, packet->pts) : -1;
        bool may_pass = p->info.disposable && !p->info.new_headers;
        if (may_pass && (number < 0 || !is_wanted(w, number)))
            continue;
        if (!decode_packet(w, number))
            return false;
    }
    return true;
}

/* ------------------------------------------------------------------------------------------- */

static bool show_still(watching *w, fp_still_decoder *decoder, int64_t frame) {
    if (!fp_still_decode(decoder, frame, w->error))
        return false;
    errno = 0;
    return show(w, frame, decoder->frame);
}

/* An image is decoded only where it is wanted. */
static bool watch_stills(watching *w, fp_source *source) {
    int64_t last = (int64_t)fp_frame_folder_of(source)->starts.count - 1;
    fp_still_decoder decoder = {.source = source, .purpose = FP_TO_MEASURE};
    bool ok = show_still(w, &decoder, 0);
    for (int64_t start = 0; ok && start < last; start += w->watcher->stride) {
        int64_t end = FP_MIN(start + w->watcher->stride, last);
        ok = show_still(w, &decoder, end);
        for (int64_t frame = start + 1; ok && frame < end; frame++)
            if (is_wanted(w, frame))
                ok = show_still(w, &decoder, frame);
    }
    fp_still_decoder_free(&decoder);
    return ok;
}

static bool open_pictures(watching *w, fp_video *video) {
    const fp_count *count = w->count;
    bool by_times = fp_count_may_skip(count);
    const fp_index *index = by_times ? fp_video_index_of(video, count) : NULL;
    bool thorough = !by_times || fp_video_needs_parsers(video, count);
    w->pictures = fp_pictures_open(&video->reader, video->container, index, thorough, FP_TO_MEASURE,
                                   w->error);
    if (!w->pictures)
        return false;
    if (index)
        fp_pictures_go_to(w->pictures, index->first, index->end);
    for (size_t i = 0; i < FP_COUNT(w->held); i++) {
        w->held[i] = av_frame_alloc();
        if (!w->held[i])
            return fp_out_of_memory(w->error);
    }
    return true;
}

static bool watch_file(watching *w, fp_video *video) {
    if (!open_pictures(w, video))
        return false;
    enum AVCodecID codec = w->pictures->decoder.context->codec_id;
    bool is_whole_early = codec == AV_CODEC_ID_H264 || codec == AV_CODEC_ID_HEVC;
    bool ok =
        is_whole_early && fp_count_may_skip(w->count) ? watch_as_decoded(w) : watch_in_order(w);
    return ok && (w->has_seen || fp_fail(w->error, FP_CORRUPT, "none of its frames decodes"));
}

bool fp_watch(fp_video *video, const fp_count *count, const fp_watcher *watcher, fp_error *error) {
    watching w = {.count = count, .watcher = watcher, .error = error};
    errno = 0;
    bool is_folder = fp_frame_folder_of(video->source);
    bool ok = is_folder ? watch_stills(&w, video->source) : watch_file(&w, video);
    fp_pictures_close(&w.pictures);
    for (size_t i = 0; i < FP_COUNT(w.held); i++)
        av_frame_free(&w.held[i]);
    fp_plane_maker_free(&w.maker);
    if (!is_folder && video->source->failure)
        return fp_fail_to_read(video->source, error);
    return ok;
}
