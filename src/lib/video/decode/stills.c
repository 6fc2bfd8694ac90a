#include "lib/video/decode/stills.h"

#include <errno.h>

#include "lib/io/file_type.h"
#include "lib/io/frame_folder.h"
#include "lib/util/limits.h"

static bool read_bytes(fp_still_decoder *d, fp_source *image, fp_error *error) {
    if (image->size > FP_MAX_STILL_BYTES)
        return fp_fail(error, FP_UNSUPPORTED, "it is past the limit of %d MiB",
                       FP_MAX_STILL_BYTES >> 20);
    av_packet_unref(d->packet);
    if (av_new_packet(d->packet, (int)image->size) < 0)
        return fp_out_of_memory(error);
    av_shrink_packet(d->packet,
                     (int)fp_source_read(image, 0, d->packet->data, (size_t)image->size));
    return !image->failure || fp_fail_to_read(image, error);
}

static int run_decoder(fp_still_decoder *d, AVCodecContext *context) {
    context->thread_count = 1;
    int code = avcodec_open2(context, NULL, NULL);
    if (code >= 0)
        code = avcodec_send_packet(context, d->packet);
    if (code >= 0)
        avcodec_send_packet(context, NULL);
    return code < 0 ? code : avcodec_receive_frame(context, d->frame);
}

/* Each image has a decoder of its own, so that no picture depends on those fetched before it. */
static int decode_packet(fp_still_decoder *d, const AVCodec *codec, int error_recognition) {
    AVCodecContext *context = avcodec_alloc_context3(codec);
    if (!context)
        return AVERROR(ENOMEM);
    context->err_recognition = error_recognition;
    fp_set_decoder_purpose(context, d->purpose);
    int code = run_decoder(d, context);
    avcodec_free_context(&context);
    return code;
}

/* A decoder shows what it can of a cut JPEG, and reports the damage only in strict mode. So an
 * image is decoded strictly first, and again leniently if that fails. */
static bool decode_bytes(fp_still_decoder *d, fp_error *error) {
    d->codec = fp_still_codec((fp_text){(const char *)d->packet->data, (size_t)d->packet->size});
    if (!d->codec)
        return fp_fail(error, FP_CORRUPT, "not a JPEG, PNG, BMP, WebP or TIFF image");
    const AVCodec *codec = avcodec_find_decoder_by_name(d->codec);
    if (!codec)
        return fp_fail(error, FP_UNSUPPORTED, FP_NO_DECODER, d->codec);
    /* In strict mode TIFF's decoder refuses every unknown tag. It fails on damage anyway. */
    bool is_strict = codec->id != AV_CODEC_ID_TIFF;
    int code = decode_packet(d, codec, is_strict ? AV_EF_EXPLODE : 0);
    d->is_damaged = code < 0;
    if (d->is_damaged && is_strict)
        code = decode_packet(d, codec, 0);
    if (code == AVERROR(ENOMEM))
        return fp_out_of_memory(error);
    return code >= 0 || fp_fail(error, FP_CORRUPT, "it does not decode");
}

bool fp_still_decode(fp_still_decoder *decoder, int64_t frame, fp_error *error) {
    fp_frame_folder *folder = fp_frame_folder_of(decoder->source);
    fp_source image;
    if (!decoder->packet) {
        decoder->packet = av_packet_alloc();
        decoder->frame = av_frame_alloc();
    }
    if (!decoder->packet || !decoder->frame)
        return fp_out_of_memory(error);
    fp_source_beat(decoder->source);
    if (decoder->source->failure)
        return fp_fail_to_read(decoder->source, error);
    bool ok = fp_frame_open(folder, frame, &image, error);
    ok = ok && read_bytes(decoder, &image, error);
    fp_source_close(&image);
    if (ok && decode_bytes(decoder, error))
        return true;
    return fp_fail_in(error, "%s", fp_frame_name(folder, frame));
}

void fp_still_decoder_free(fp_still_decoder *decoder) {
    av_packet_free(&decoder->packet);
    av_frame_free(&decoder->frame);
}

static bool check_images(fp_still_decoder *d, int64_t images, fp_count *count, fp_error *error) {
    for (int64_t frame = 0; frame < images; frame++) {
        if (!fp_still_decode(d, frame, error))
            return false;
        if (!frame) {
            count->codec = d->codec;
            count->width = d->frame->width;
            count->height = d->frame->height;
        }
        if (d->frame->width != count->width || d->frame->height != count->height)
            count->warnings |= FP_SIZE_CHANGES;
        if (d->is_damaged)
            count->warnings |= FP_DECODE_ERRORS;
    }
    return true;
}

static bool make_timeline(fp_count *count, int64_t frames, fp_ratio rate, fp_error *error) {
    fp_timeline *timeline = &count->timeline;
    int64_t *times = fp_ints_try_extend(&timeline->times, (size_t)frames);
    int64_t *keyframes = fp_ints_try_extend(&timeline->keyframes, (size_t)frames);
    if (!times || !keyframes)
        return fp_out_of_memory(error);
    for (int64_t frame = 0; frame < frames; frame++)
        times[frame] = keyframes[frame] = frame;
    AVRational reduced;
    av_reduce(&reduced.num, &reduced.den, rate.num, rate.den, INT32_MAX);
    count->rate = (fp_ratio){.num = reduced.num, .den = reduced.den};
    timeline->tick = (fp_ratio){.num = reduced.den, .den = reduced.num};
    timeline->end = frames;
    return true;
}

bool fp_count_stills(fp_source *source, fp_tier least, fp_count *count, fp_error *error) {
    const fp_frame_folder *folder = fp_frame_folder_of(source);
    int64_t frames = (int64_t)folder->starts.count;
    fp_still_decoder d = {.source = source};
    bool ok = check_images(&d, least == FP_BY_INDEX ? 1 : frames, count, error);
    fp_still_decoder_free(&d);
    count->tier = least == FP_BY_INDEX ? FP_BY_INDEX : FP_BY_DECODE;
    count->saw_every_packet = true;
    count->packets = frames;
    if (least != FP_BY_INDEX)
        snprintf(count->slow_reason, sizeof count->slow_reason, "every image " FP_ASKED_FOR);
    return ok && make_timeline(count, frames, folder->rate, error);
}
