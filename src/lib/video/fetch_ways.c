#include "lib/video/fetch_ways.h"

/* Nearer than this, reading through the packets costs no more than a seek. */
enum { FRAMES_WORTH_A_SEEK = 64 };

static bool take_frame(fp_fetching *f) {
    const fp_request *request = f->request;
    const fp_demux *demux = &f->pictures->demux;
    AVFrame *decoded = f->pictures->decoder.frame;
    int64_t frame = request->frames->at[f->taken++];
    if (request->pixel_aspect) {
        *request->pixel_aspect =
            av_guess_sample_aspect_ratio(demux->format, demux->stream, decoded);
        return true;
    }
    fp_image image;
    f->failed = !fp_convert(&f->converter, decoded, &image, f->error);
    if (f->failed)
        return false;
    f->failed = !request->take(request->context, frame, &image, f->error);
    return !f->failed;
}

static int64_t time_of_request(const fp_fetching *f, size_t request) {
    return f->timeline->times.at[f->request->frames->at[request]];
}

static bool is_done(const fp_fetching *f) {
    return f->taken == f->request->frames->count;
}

/* Other requests know frames by their times, so a frame's number and its time must agree. They do
 * not where the decoder has dropped a picture that the count took for sound. */
static bool take_counted_frame(fp_fetching *f) {
    int64_t time = f->pictures->decoder.frame->pts;
    if (fp_count_may_skip(f->count) && time != time_of_request(f, f->taken))
        return fp_fail(f->error, FP_MISMATCH, "its frames are not what its packets say");
    return take_frame(f);
}

bool fp_fetch_by_counting(fp_fetching *f) {
    fp_pictures *p = f->pictures;
    fp_progress *progress = &p->progress;
    progress->is_counting = true;
    for (;;) {
        while (!is_done(f) && fp_decoder_receive(&p->decoder)) {
            bool is_requested = progress->frames_given++ == f->request->frames->at[f->taken];
            if (is_requested && !take_counted_frame(f))
                return false;
        }
        if (is_done(f) || progress->has_ended)
            break;
        progress->has_ended = !fp_demux_next(&p->demux);
        fp_decoder_send(&p->decoder, progress->has_ended ? NULL : p->demux.packet);
    }
    if (is_done(f))
        return true;
    return fp_fail(f->error, f->count->tier == FP_BY_DECODE ? FP_CORRUPT : FP_MISMATCH,
                   "only %" PRId64 " frames decode, so there is no frame %" PRId64,
                   progress->frames_given, f->request->frames->at[f->taken]);
}

/* From here on frames are known by their timestamps. Each function returns false, with `failed`
 * unset, where the file does not behave as its timeline says. */

/* A count that has not seen every packet loses its trust at one that a scan would stop at. */
static bool next_packet(fp_fetching *f) {
    fp_pictures *p = f->pictures;
    if (!fp_pictures_next(p))
        return false;
    if (f->count->saw_every_packet)
        return true;
    bool is_first = p->index && p->next_entry == p->index->first + 1;
    return p->info.count == 1 && !p->info.broken && !p->info.hidden &&
           (is_first || !p->info.new_headers);
}

static bool is_shown(const fp_fetching *f) {
    return !f->pictures->info.hidden && !(f->pictures->demux.packet->flags & AV_PKT_FLAG_DISCARD);
}

static bool is_requested(const fp_fetching *f) {
    const AVPacket *packet = f->pictures->demux.packet;
    const fp_ints *times = &f->timeline->times, *frames = f->request->frames;
    size_t frame = fp_ints_rank(times, packet->pts), place = fp_ints_rank(frames, (int64_t)frame);
    return place < frames->count && time_of_request(f, place) == packet->pts && is_shown(f);
}

/* The keyframe at or before a requested frame, or -1 for the start of the file. */
static int64_t keyframe_of(const fp_fetching *f, size_t request) {
    int64_t start = fp_count_start_of(f->count, f->request->frames->at[request]);
    return start ? start : -1;
}

static bool receive_frames(fp_fetching *f) {
    while (!is_done(f) && fp_decoder_receive(&f->pictures->decoder)) {
        int64_t time = f->pictures->decoder.frame->pts, wanted = time_of_request(f, f->taken);
        if (time > wanted || fp_decoder_is_damaged(&f->pictures->decoder))
            return false;
        if (time == wanted && !take_frame(f))
            return false;
    }
    return true;
}

static bool send_packet(fp_fetching *f, const AVPacket *packet) {
    fp_decoder_send(&f->pictures->decoder, packet);
    if (!receive_frames(f))
        return false;
    return !f->pictures->decoder.errors || (packet && f->pictures->info.empty);
}

static bool drain(fp_fetching *f) {
    bool ok = send_packet(f, NULL);
    avcodec_flush_buffers(f->pictures->decoder.context);
    return ok;
}

/* The entry of the next request's keyframe, and about that of the last request in its GOP. */
static void go_to_entry(fp_fetching *f, int64_t keyframe) {
    const fp_ints *frames = f->request->frames, *keyframes = &f->timeline->keyframes;
    int64_t start = FP_MAX(keyframe, 0);
    size_t place = fp_ints_rank(keyframes, start + 1);
    int64_t end = place < keyframes->count ? keyframes->at[place] : INT64_MAX;
    int64_t last_frame = frames->at[fp_ints_rank(frames, end) - 1];
    int64_t entry =
        keyframe < 0 ? (int64_t)f->pictures->index->first : f->count->key_entries.at[place - 1];
    fp_pictures_go_to(f->pictures, (size_t)entry, (size_t)(entry + last_frame - start));
}

static bool seek(fp_fetching *f, int64_t keyframe) {
    const fp_demux *demux = &f->pictures->demux;
    if (f->pictures->index) {
        go_to_entry(f, keyframe);
        return true;
    }
    int64_t here = (int64_t)fp_ints_rank(&f->timeline->times, demux->packet->pts);
    if (keyframe - here <= FRAMES_WORTH_A_SEEK)
        return true;
    int64_t time = f->timeline->times.at[keyframe];
    return av_seek_frame(demux->format, demux->stream->index, time, AVSEEK_FLAG_BACKWARD) >= 0;
}

/* For a packet that is passed over. A header takes effect only with the next picture, and some of
 * it outlasts the header itself: H.264's colour tags hold until a later header states others. */
static void pass_on_headers(fp_fetching *f) {
    fp_pictures *p = f->pictures;
    fp_decoder_send_headers(&p->decoder, p->demux.packet, f->count->headers_change);
    p->headers_await_picture = f->count->headers_change && p->info.empty;
}

/* Leaves the keyframe's packet as the latest. The decoder has had the one before. */
static bool skip_to(fp_fetching *f, int64_t keyframe) {
    const fp_demux *demux = &f->pictures->demux;
    int64_t time = f->timeline->times.at[keyframe];
    if (f->may_seek && !seek(f, keyframe))
        return false;
    while (next_packet(f)) {
        if (av_packet_get_side_data(demux->packet, AV_PKT_DATA_NEW_EXTRADATA, NULL))
            return false;
        if (is_shown(f) && demux->packet->pts >= time)
            return demux->packet->pts == time && f->pictures->info.key;
        if (f->pictures->info.new_headers || f->pictures->headers_await_picture)
            pass_on_headers(f);
    }
    return false;
}

/* How many requests have their keyframe at or before a time, given that `known` of them do. */
static size_t requests_within_reach(const fp_fetching *f, size_t known, int64_t key_time) {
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

/* Sends the latest packet if it is requested, or if others refer to it. */
static bool send_if_needed(fp_fetching *f, stretch *s) {
    const AVPacket *packet = f->pictures->demux.packet;
    bool leads_keyframe = packet->pts < s->start_time && !f->pictures->info.empty;
    if (leads_keyframe)
        return !f->pictures->info.new_headers;
    if (is_requested(f))
        s->sent++;
    else if (f->pictures->info.disposable)
        return true;
    return send_packet(f, packet);
}

static void extend_reach(const fp_fetching *f, stretch *s) {
    if (f->pictures->info.key && is_shown(f))
        s->key_time = FP_MAX(s->key_time, f->pictures->demux.packet->pts);
    s->within_reach = requests_within_reach(f, s->within_reach, s->key_time);
}

/* Decodes from the latest packet until every request within reach is met. */
static bool decode_stretch(fp_fetching *f) {
    bool from_start = keyframe_of(f, f->taken) < 0;
    stretch s = {.start_time = from_start ? INT64_MIN : f->pictures->demux.packet->pts,
                 .key_time = f->pictures->demux.packet->pts,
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

/* Makes the stream's first packet the latest, unless the decoder needs nothing more of it. */
static bool start_stream(fp_fetching *f) {
    fp_pictures *p = f->pictures;
    bool from_start = keyframe_of(f, 0) < 0;
    if (p->has_first_headers && !from_start)
        return true;
    if (p->index && from_start)
        go_to_entry(f, -1);
    else if (p->index)
        fp_pictures_go_to(p, p->index->first, p->index->first);
    if (!next_packet(f))
        return false;
    if (!from_start && (p->info.new_headers || !p->index || f->count->headers_change))
        pass_on_headers(f);
    p->has_first_headers = true;
    return true;
}

bool fp_fetch_by_skipping(fp_fetching *f) {
    if (!start_stream(f))
        return false;
    while (!is_done(f)) {
        int64_t keyframe = keyframe_of(f, f->taken);
        if (keyframe >= 0 && !skip_to(f, keyframe))
            return false;
        if (!decode_stretch(f))
            return false;
    }
    return true;
}

/* Like send_if_needed, but a later request may want any picture behind this one's last. */
static bool send_unless_passed(fp_fetching *f) {
    const fp_pictures *p = f->pictures;
    const AVPacket *packet = p->demux.packet;
    bool leads_keyframe = packet->pts < p->progress.start_time && !p->info.empty;
    if (leads_keyframe)
        return !p->info.new_headers;
    bool is_ahead = packet->pts > time_of_request(f, f->request->frames->count - 1);
    if (p->info.disposable && !is_ahead && !is_requested(f))
        return true;
    return send_packet(f, packet);
}

static bool start_streaming(fp_fetching *f) {
    int64_t keyframe = keyframe_of(f, 0);
    if (!start_stream(f))
        return false;
    if (keyframe >= 0 && !skip_to(f, keyframe))
        return false;
    f->pictures->progress.start_time = keyframe < 0 ? INT64_MIN : f->pictures->demux.packet->pts;
    return send_unless_passed(f);
}

static bool resume_streaming(fp_fetching *f) {
    f->pictures->decoder.errors = 0;
    return receive_frames(f) && !f->pictures->decoder.errors;
}

bool fp_fetch_by_streaming(fp_fetching *f) {
    fp_progress *progress = &f->pictures->progress;
    bool ok = progress->count ? resume_streaming(f) : start_streaming(f);
    while (ok && !is_done(f) && !progress->has_ended) {
        progress->has_ended = !next_packet(f);
        ok = progress->has_ended ? send_packet(f, NULL) : send_unless_passed(f);
    }
    return ok && is_done(f);
}
