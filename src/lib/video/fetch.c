#include "lib/video/fetch.h"

#include "lib/video/convert.h"
#include "lib/video/decoder.h"

/* Nearer than this, reading through the packets costs no more than a seek. */
enum { FRAMES_WORTH_A_SEEK = 64 };

typedef struct {
    const fp_request *request;
    const fp_timeline *timeline;
    fp_demux demux;
    fp_decoder decoder;
    fp_converter converter;
    fp_inspector inspector;
    fp_packet_info info; /* of the demuxer's latest packet */
    bool may_seek;
    fp_error *error;
    bool failed;  /* for good: *error says why */
    size_t taken; /* of the requested frames */
} fetch;

static bool take_frame(fetch *f) {
    const fp_request *request = f->request;
    fp_image image;
    f->failed = !fp_convert(&f->converter, &f->demux, f->decoder.frame, &image, f->error);
    if (f->failed)
        return false;
    int64_t frame = request->frames->at[f->taken++];
    f->failed = !request->take(request->context, frame, &image, f->error);
    return !f->failed;
}

static bool is_done(const fetch *f) {
    return f->taken == f->request->frames->count;
}

/* Always right, since it counts frames the way that the promise does. */
static bool fetch_by_counting(fetch *f) {
    int64_t number = 0;
    for (bool more = true; more && !is_done(f);) {
        more = fp_demux_next(&f->demux);
        fp_decoder_send(&f->decoder, more ? f->demux.packet : NULL);
        while (!is_done(f) && fp_decoder_receive(&f->decoder))
            if (number++ == f->request->frames->at[f->taken] && !take_frame(f))
                return false;
    }
    return is_done(f) || fp_fail(f->error, FP_CORRUPT,
                                 "only %" PRId64 " frames decode, so there is no frame %" PRId64,
                                 number, f->request->frames->at[f->taken]);
}

/* From here on frames are known by their timestamps. Each function returns false, with `failed`
 * unset, where the file does not behave as its timeline says. */

static int64_t time_of_request(const fetch *f, size_t request) {
    return f->timeline->times.at[f->request->frames->at[request]];
}

static bool next_packet(fetch *f) {
    if (!fp_demux_next(&f->demux))
        return false;
    f->info = fp_demux_inspect(&f->demux, &f->inspector);
    return true;
}

static bool is_shown(const fetch *f) {
    return !f->info.hidden && !(f->demux.packet->flags & AV_PKT_FLAG_DISCARD);
}

static bool is_requested(const fetch *f) {
    const AVPacket *packet = f->demux.packet;
    const fp_ints *times = &f->timeline->times, *frames = f->request->frames;
    size_t frame = fp_ints_rank(times, packet->pts), place = fp_ints_rank(frames, (int64_t)frame);
    return place < frames->count && time_of_request(f, place) == packet->pts && is_shown(f);
}

/* The keyframe at or before a requested frame, or -1 for the start of the file. */
static int64_t keyframe_of(const fetch *f, size_t request) {
    const fp_ints *keyframes = &f->timeline->keyframes;
    size_t before = fp_ints_rank(keyframes, f->request->frames->at[request] + 1);
    return before && keyframes->at[before - 1] ? keyframes->at[before - 1] : -1;
}

static bool send_packet(fetch *f, const AVPacket *packet) {
    fp_decoder_send(&f->decoder, packet);
    while (!is_done(f) && fp_decoder_receive(&f->decoder)) {
        int64_t time = f->decoder.frame->pts, wanted = time_of_request(f, f->taken);
        if (time > wanted || fp_decoder_is_damaged(&f->decoder))
            return false;
        if (time == wanted && !take_frame(f))
            return false;
    }
    return !f->decoder.errors || (packet && f->info.empty);
}

static bool drain(fetch *f) {
    bool ok = send_packet(f, NULL);
    avcodec_flush_buffers(f->decoder.context);
    return ok;
}

/* Gives the decoder what later packets need of one that is passed over: parameter sets, or the
 * encoder's version, which switches on workarounds for its bugs. */
static void send_headers(fetch *f) {
    bool headers_alone = f->inspector.codec == &fp_h264;
    f->decoder.context->skip_frame = headers_alone ? AVDISCARD_ALL : AVDISCARD_DEFAULT;
    fp_decoder_send(&f->decoder, f->demux.packet);
    while (fp_decoder_receive(&f->decoder))
        continue;
    f->decoder.context->skip_frame = AVDISCARD_DEFAULT;
    avcodec_flush_buffers(f->decoder.context);
}

/* Leaves the keyframe's packet as the demuxer's latest. The decoder has had the one before. */
static bool skip_to(fetch *f, int64_t keyframe) {
    fp_demux *demux = &f->demux;
    int64_t time = f->timeline->times.at[keyframe];
    int64_t here = (int64_t)fp_ints_rank(&f->timeline->times, demux->packet->pts);
    if (f->may_seek && keyframe - here > FRAMES_WORTH_A_SEEK &&
        av_seek_frame(demux->format, demux->stream->index, time, AVSEEK_FLAG_BACKWARD) < 0)
        return false;
    while (next_packet(f)) {
        if (av_packet_get_side_data(demux->packet, AV_PKT_DATA_NEW_EXTRADATA, NULL))
            return false;
        if (is_shown(f) && demux->packet->pts >= time)
            return demux->packet->pts == time && f->info.key;
        if (f->info.new_headers)
            send_headers(f);
    }
    return false;
}

/* How many requests have their keyframe at or before a time, given that `known` of them do. */
static size_t requests_within_reach(const fetch *f, size_t known, int64_t key_time) {
    for (; known < f->request->frames->count; known++) {
        int64_t keyframe = keyframe_of(f, known);
        if (keyframe >= 0 && f->timeline->times.at[keyframe] > key_time)
            break;
    }
    return known;
}

/* A run of packets that is decoded without skipping a GOP. */
typedef struct {
    int64_t start_time;  /* pictures shown before it lead its keyframe, and cannot be decoded */
    int64_t key_time;    /* of the latest keyframe that it has passed */
    size_t sent;         /* requests whose packets the decoder has had */
    size_t within_reach; /* requests whose keyframes it has passed */
} stretch;

/* Sends the demuxer's latest packet if it is requested, or if others refer to it. */
static bool send_if_needed(fetch *f, stretch *s) {
    const AVPacket *packet = f->demux.packet;
    bool leads_keyframe = packet->pts < s->start_time && !f->info.empty;
    if (leads_keyframe)
        return !f->info.new_headers;
    if (is_requested(f))
        s->sent++;
    else if (f->info.disposable)
        return true;
    return send_packet(f, packet);
}

static void extend_reach(const fetch *f, stretch *s) {
    if (f->info.key && is_shown(f))
        s->key_time = FP_MAX(s->key_time, f->demux.packet->pts);
    s->within_reach = requests_within_reach(f, s->within_reach, s->key_time);
}

/* Decodes from the demuxer's latest packet until every request within reach is met. */
static bool decode_stretch(fetch *f) {
    bool from_start = keyframe_of(f, f->taken) < 0;
    stretch s = {.start_time = from_start ? INT64_MIN : f->demux.packet->pts,
                 .key_time = f->demux.packet->pts,
                 .sent = f->taken,
                 .within_reach = f->taken};
    for (;;) {
        if (!send_if_needed(f, &s))
            return false;
        extend_reach(f, &s);
        if (s.sent >= s.within_reach)
            break;
        if (!next_packet(f))
            return false;
    }
    if (is_done(f))
        return true;
    if (!drain(f))
        return false;
    return f->taken == s.within_reach;
}

static bool fetch_by_skipping(fetch *f) {
    fp_demux_start_inspector(&f->demux, &f->inspector);
    if (!next_packet(f))
        return false;
    if (keyframe_of(f, 0) >= 0)
        send_headers(f);
    while (!is_done(f)) {
        int64_t keyframe = keyframe_of(f, f->taken);
        if (keyframe >= 0 && !skip_to(f, keyframe))
            return false;
        if (!decode_stretch(f))
            return false;
    }
    return true;
}

static bool attempt(fetch *f, fp_video *video, bool thorough, bool (*method)(fetch *)) {
    f->taken = 0;
    f->failed = !fp_demux_open(&f->demux, &video->reader, video->container, thorough, f->error) ||
                !fp_decoder_open(&f->decoder, &f->demux, f->error);
    bool ok = !f->failed && method(f);
    fp_decoder_close(&f->decoder);
    fp_demux_close(&f->demux);
    return ok;
}

bool fp_fetch(fp_video *video, const fp_count *count, const fp_request *request, fp_error *error) {
    const fp_source *source = video->source;
    fetch f = {
        .request = request,
        .timeline = &count->timeline,
        .converter = {.count = count, .shape = request->shape},
        .error = error,
    };
    /* A seek could jump over a header that the pictures behind it need. */
    f.may_seek = video->container->seeks_exactly && !count->headers_change;
    /* Where only a decode could count the frames, only a decode can find them. */
    bool may_skip = count->tier != FP_BY_DECODE && !(count->warnings & FP_UNRELIABLE_TIMESTAMPS);
    bool thorough = count->thorough || video->container->is_broadcast;
    bool ok = may_skip && attempt(&f, video, thorough, fetch_by_skipping);
    if (!ok && !f.failed && !source->failure)
        ok = attempt(&f, video, true, fetch_by_counting);
    fp_converter_free(&f.converter);
    return source->failure ? fp_fail_to_read(source, error) : ok;
}
