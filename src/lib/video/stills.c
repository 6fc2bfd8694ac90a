#include "lib/video/stills.h"

#include <errno.h>

#include "lib/io/file_type.h"
#include "lib/io/frame_folder.h"
#include "lib/util/limits.h"
#include "lib/video/convert.h"
#include "lib/video/decoder.h"

/* Start with `source` set and the rest zeroed. */
typedef struct {
    fp_source *source;
    AVPacket *packet;
    AVFrame *frame;
    const char *codec; /* of the latest image */
    bool is_damaged;
    fp_purpose purpose;
} decoding;

static bool read_bytes(decoding *d, fp_source *image, fp_error *error) {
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

static int run_decoder(decoding *d, AVCodecContext *context) {
    context->thread_count = 1;
    int code = avcodec_open2(context, NULL, NULL);
    if (code >= 0)
        code = avcodec_send_packet(context, d->packet);
    if (code >= 0)
        avcodec_send_packet(context, NULL);
    return code < 0 ? code : avcodec_receive_frame(context, d->frame);
}

/* Each image has a decoder of its own, so that no picture depends on those fetched before it. */
static int decode_packet(decoding *d, const AVCodec *codec, int error_recognition) {
    AVCodecContext *context = avcodec_alloc_context3(codec);
    if (!context)
        return AVERROR(ENOMEM);
    context->err_recognition = error_recognition;
    fp_suit_purpose(context, d->purpose);
    int code = run_decoder(d, context);
    avcodec_free_context(&context);
    return code;
}

/* A decoder shows what it can of a cut JPEG, and says so only when it is told to be strict. */
static bool decode_bytes(decoding *d, fp_error *error) {
    d->codec = fp_still_codec((fp_text){(const char *)d->packet->data, (size_t)d->packet->size});
    if (!d->codec)
        return fp_fail(error, FP_CORRUPT, "not a JPEG, PNG, BMP, WebP or TIFF image");
    const AVCodec *codec = avcodec_find_decoder_by_name(d->codec);
    if (!codec)
        return fp_fail(error, FP_UNSUPPORTED, FP_NO_DECODER, d->codec);
    /* TIFF's decoder would then refuse every tag that it does not know. It fails on damage anyway.
     */
    bool is_strict = codec->id != AV_CODEC_ID_TIFF;
    int code = decode_packet(d, codec, is_strict ? AV_EF_EXPLODE : 0);
    d->is_damaged = code < 0;
    if (d->is_damaged && is_strict)
        code = decode_packet(d, codec, 0);
    if (code == AVERROR(ENOMEM))
        return fp_out_of_memory(error);
    return code >= 0 || fp_fail(error, FP_CORRUPT, "it does not decode");
}

static bool decode(decoding *d, int64_t frame, fp_error *error) {
    fp_frame_folder *folder = fp_frame_folder_of(d->source);
    fp_source image;
    if (!d->packet) {
        d->packet = av_packet_alloc();
        d->frame = av_frame_alloc();
    }
    if (!d->packet || !d->frame)
        return fp_out_of_memory(error);
    fp_source_beat(d->source);
    if (d->source->failure)
        return fp_fail_to_read(d->source, error);
    bool ok = fp_frame_open(folder, frame, &image, error) && read_bytes(d, &image, error);
    fp_source_close(&image);
    if (ok && decode_bytes(d, error))
        return true;
    return fp_fail_in(error, "%s", fp_frame_name(folder, frame));
}

static void finish(decoding *d) {
    av_packet_free(&d->packet);
    av_frame_free(&d->frame);
}

static bool look_at_images(decoding *d, int64_t images, fp_count *count, fp_error *error) {
    for (int64_t frame = 0; frame < images; frame++) {
        if (!decode(d, frame, error))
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
    decoding d = {.source = source};
    bool ok = look_at_images(&d, least == FP_BY_INDEX ? 1 : frames, count, error);
    finish(&d);
    count->tier = least == FP_BY_INDEX ? FP_BY_INDEX : FP_BY_DECODE;
    count->saw_every_packet = true;
    count->packets = frames;
    if (least != FP_BY_INDEX)
        snprintf(count->slow_reason, sizeof count->slow_reason, "every image was asked for");
    return ok && make_timeline(count, frames, folder->rate, error);
}

static bool give_picture(decoding *d, fp_converter *converter, const fp_request *request,
                         int64_t frame, fp_error *error) {
    fp_image image;
    if (!decode(d, frame, error))
        return false;
    if (!fp_convert(converter, d->frame, &image, error))
        return false;
    return request->take(request->context, frame, &image, error);
}

bool fp_fetch_stills(fp_source *source, const fp_count *count, const fp_request *request,
                     fp_error *error) {
    decoding d = {.source = source};
    fp_converter converter = {.count = count, .shape = request->shape};
    bool ok = true;
    for (size_t i = 0; ok && i < request->frames->count; i++)
        ok = give_picture(&d, &converter, request, request->frames->at[i], error);
    fp_converter_free(&converter);
    finish(&d);
    return ok;
}

typedef struct {
    decoding decoding;
    fp_plane_maker maker;
    const fp_watcher *watcher;
} watching;

static bool show_image(watching *w, int64_t frame, fp_error *error) {
    fp_planes planes;
    if (!decode(&w->decoding, frame, error))
        return false;
    errno = 0;
    if (!fp_make_planes(&w->maker, w->decoding.frame, &planes, error))
        return false;
    w->watcher->see(w->watcher->context, frame, &planes);
    return true;
}

bool fp_watch_stills(fp_source *source, const fp_watcher *watcher, fp_error *error) {
    int64_t last = (int64_t)fp_frame_folder_of(source)->starts.count - 1;
    watching w = {.decoding = {.source = source, .purpose = FP_TO_MEASURE}, .watcher = watcher};
    bool ok = show_image(&w, 0, error);
    for (int64_t start = 0; ok && start < last; start += watcher->stride) {
        int64_t end = FP_MIN(start + watcher->stride, last);
        ok = show_image(&w, end, error);
        for (int64_t frame = start + 1; ok && frame < end; frame++)
            if (watcher->wants(watcher->context, frame))
                ok = show_image(&w, frame, error);
    }
    fp_plane_maker_free(&w.maker);
    finish(&w.decoding);
    return ok;
}
