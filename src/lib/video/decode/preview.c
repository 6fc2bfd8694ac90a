#include "lib/video/decode/preview.h"

#include <errno.h>

#include "lib/io/frame_folder.h"
#include "lib/video/decode/stills.h"

typedef struct {
    const fp_count *count;
    const fp_preview_callbacks *callbacks;
    fp_error *error;
    fp_playback *playback;
    fp_plane_maker maker;
    bool has_shown;

    /* Frames that wait until a later one has been shown. In decoding order, the first holds the
     * picture that is being decoded. */
    AVFrame *held[FP_LONGEST_STRIDE];
    int64_t held_numbers[FP_LONGEST_STRIDE];
    int held_count;
    int64_t frames_given;
} preview;

/* The frame with this time, or -1. */
static int64_t frame_at(const preview *pass, int64_t time) {
    const fp_ints *times = &pass->count->timeline.times;
    size_t frame = fp_ints_rank(times, time);
    return frame < times->count && times->at[frame] == time ? (int64_t)frame : -1;
}

static bool is_wanted(const preview *pass, int64_t frame) {
    return pass->callbacks->wants(pass->callbacks->context, frame);
}

static bool show(preview *pass, int64_t number, const AVFrame *frame) {
    fp_planes planes;
    if (!fp_make_planes(&pass->maker, frame, &planes, pass->error))
        return false;
    pass->callbacks->take(pass->callbacks->context, number, &planes);
    pass->has_shown = true;
    return true;
}

/* In display order: every frame is decoded ---------------------------------------------------- */

/* Bisects the held frames from `first` up to `end`, for as long as the middle one is wanted. */
static bool show_between(preview *pass, int first, int end) {
    int middle = (first + end) / 2;
    if (first == end || !is_wanted(pass, pass->held_numbers[middle]))
        return true;
    if (!show(pass, pass->held_numbers[middle], pass->held[middle]))
        return false;
    return show_between(pass, first, middle) && show_between(pass, middle + 1, end);
}

static bool show_held(preview *pass) {
    int last = pass->held_count - 1;
    if (last < 0)
        return true;
    bool ok = show(pass, pass->held_numbers[last], pass->held[last]);
    ok = ok && show_between(pass, 0, last);
    while (pass->held_count)
        av_frame_unref(pass->held[--pass->held_count]);
    return ok;
}

static bool hold_frame(preview *pass, AVFrame *frame) {
    int64_t number =
        fp_count_may_skip(pass->count) ? frame_at(pass, frame->pts) : pass->frames_given++;
    if (number < 0 || number >= pass->count->info.frames)
        return true;
    pass->held_numbers[pass->held_count] = number;
    av_frame_move_ref(pass->held[pass->held_count++], frame);
    bool is_due = pass->held_count == pass->callbacks->stride || !pass->has_shown;
    return !is_due || show_held(pass);
}

static bool preview_in_display_order(preview *pass) {
    fp_playback *p = pass->playback;
    for (bool has_ended = false; !has_ended;) {
        has_ended = !fp_playback_next(p);
        fp_decoder_send(&p->decoder, has_ended ? NULL : p->demux.packet);
        while (fp_decoder_receive(&p->decoder))
            if (!hold_frame(pass, p->decoder.frame))
                return false;
    }
    return show_held(pass);
}

/* In decoding order: a picture that nothing refers to may stay undecoded ---------------------- */

/* With one thread, a picture is complete once its packet is decoded, well before the decoder
 * outputs it. Keeping its buffer lets it be shown before the pictures that precede it are
 * decoded.
 * A decoder also asks for buffers to replace missing references: H.264's before the picture's
 * own buffer, and HEVC's after it. */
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

static bool decode_packet(preview *pass, int64_t number) {
    fp_decoder *decoder = &pass->playback->decoder;
    AVFrame *picture = pass->held[0];
    av_frame_unref(picture);
    fp_decoder_send(decoder, pass->playback->demux.packet);
    while (fp_decoder_receive(decoder))
        continue;
    /* After an error, part of the buffer may still hold an earlier picture. */
    if (number < 0 || !picture->buf[0] || decoder->errors || !is_wanted(pass, number))
        return true;
    picture->width = FP_MIN(picture->width, decoder->context->width);
    picture->height = FP_MIN(picture->height, decoder->context->height);
    return show(pass, number, picture);
}

static bool preview_in_decoding_order(preview *pass) {
    fp_playback *p = pass->playback;
    p->decoder.context->opaque = pass->held[0];
    p->decoder.context->get_buffer2 = keep_buffer;
    while (fp_playback_next(p)) {
        const AVPacket *packet = p->demux.packet;
        bool is_shown = !p->info.hidden && !(packet->flags & AV_PKT_FLAG_DISCARD);
        int64_t number = is_shown ? frame_at(pass, packet->pts) : -1;
        bool may_pass = p->info.disposable && !p->info.new_headers;
        if (may_pass && (number < 0 || !is_wanted(pass, number)))
            continue;
        if (!decode_packet(pass, number))
            return false;
    }
    return true;
}

/* Folders of images --------------------------------------------------------------------------- */

static bool show_still(preview *pass, fp_still_decoder *decoder, int64_t frame) {
    if (!fp_still_decode(decoder, frame, pass->error))
        return false;
    errno = 0;
    return show(pass, frame, decoder->frame);
}

/* An image is decoded only where it is wanted. */
static bool preview_stills(preview *pass, fp_source *source) {
    int64_t last = (int64_t)fp_frame_folder_of(source)->starts.count - 1;
    fp_still_decoder decoder = {.source = source, .purpose = FP_TO_MEASURE};
    bool ok = show_still(pass, &decoder, 0);
    for (int64_t start = 0; ok && start < last; start += pass->callbacks->stride) {
        int64_t end = FP_MIN(start + pass->callbacks->stride, last);
        ok = show_still(pass, &decoder, end);
        for (int64_t frame = start + 1; ok && frame < end; frame++)
            if (is_wanted(pass, frame))
                ok = show_still(pass, &decoder, frame);
    }
    fp_still_decoder_free(&decoder);
    return ok;
}

/* Choosing the order -------------------------------------------------------------------------- */

static bool open_playback(preview *pass, fp_video *video) {
    const fp_count *count = pass->count;
    bool by_times = fp_count_may_skip(count);
    const fp_index *index = by_times ? fp_video_index_of(video, count) : NULL;
    bool thorough = !by_times || fp_video_needs_parsers(video, count);
    pass->playback = fp_playback_open(&video->reader, video->container, index, thorough,
                                      FP_TO_MEASURE, pass->error);
    if (!pass->playback)
        return false;
    if (index)
        fp_playback_go_to(pass->playback, index->first, index->end);
    for (size_t i = 0; i < FP_COUNT(pass->held); i++) {
        pass->held[i] = av_frame_alloc();
        if (!pass->held[i])
            return fp_out_of_memory(pass->error);
    }
    return true;
}

static bool preview_file(preview *pass, fp_video *video) {
    if (!open_playback(pass, video))
        return false;
    enum AVCodecID codec = pass->playback->decoder.context->codec_id;
    bool is_whole_early = codec == AV_CODEC_ID_H264 || codec == AV_CODEC_ID_HEVC;
    bool may_skip = is_whole_early && fp_count_may_skip(pass->count);
    bool ok = may_skip ? preview_in_decoding_order(pass) : preview_in_display_order(pass);
    if (ok && !pass->has_shown)
        return fp_fail(pass->error, FP_CORRUPT, "none of its frames decodes");
    return ok;
}

bool fp_preview(fp_video *video, const fp_count *count, const fp_preview_callbacks *callbacks,
                fp_error *error) {
    preview pass = {.count = count, .callbacks = callbacks, .error = error};
    errno = 0;
    bool is_folder = fp_frame_folder_of(video->source);
    bool ok = is_folder ? preview_stills(&pass, video->source) : preview_file(&pass, video);
    fp_playback_close(&pass.playback);
    for (size_t i = 0; i < FP_COUNT(pass.held); i++)
        av_frame_free(&pass.held[i]);
    fp_plane_maker_free(&pass.maker);
    if (!is_folder && video->source->failure)
        return fp_fail_to_read(video->source, error);
    return ok;
}
