#include "lib/video/decode/fetch.h"

#include <errno.h>

#include "lib/io/frame_folder.h"
#include "lib/video/decode/stills.h"
#include "lib/video/decode/threads.h"

/* Nearer than this, reading through the packets costs no more than a seek. */
enum { FRAMES_WORTH_A_SEEK = 64 };

typedef struct {
    const fp_request *request;
    const fp_count *count;
    const fp_timeline *timeline; /* the count's */
    fp_playback *playback;
    fp_converter *converter;
    fp_thread_plan thread_plan;
    fp_threads *threads; /* if set, they decode in place of the playback's decoder */
    bool may_seek;
    fp_error *error;
    bool failed;  /* no other strategy can help, and *error says why */
    size_t taken; /* how many of the requested frames are done */
    /* The latest stretch was a keyframe alone, so the decoder holds no frame and was not drained. A
     * closed GOP can follow at once, which saves H.264's decoder from setting itself up again. */
    bool is_undrained;
} fetch_state;

static bool take_frame(fetch_state *f) {
    const fp_request *request = f->request;
    const fp_demux *demux = &f->playback->demux;
    AVFrame *decoded = f->playback->decoder.frame;
    int64_t frame = request->frames->at[f->taken++];
    if (request->pixel_aspect) {
        *request->pixel_aspect =
            av_guess_sample_aspect_ratio(demux->format, demux->stream, decoded);
        return true;
    }
    f->failed = !request->take(request->context, frame, decoded, f->converter, f->error);
    return !f->failed;
}

static int64_t time_of_request(const fetch_state *f, size_t request) {
    return f->timeline->times.at[f->request->frames->at[request]];
}

static bool is_done(const fetch_state *f) {
    return f->taken == f->request->frames->count;
}

/* Counting ------------------------------------------------------------------------------------ */

/* The other strategies recognise frames by their times, so a frame's number and its time must
 * agree. They do not if the decoder has dropped a picture that the count took to be sound. */
static bool take_counted_frame(fetch_state *f) {
    int64_t time = f->playback->decoder.frame->pts;
    if (fp_count_may_skip(f->count) && time != time_of_request(f, f->taken))
        return fp_fail(f->error, FP_MISMATCH, "its frames are not what its packets say");
    return take_frame(f);
}

/* Always right, since a frame's number is defined by such a decode. */
static bool fetch_by_counting(fetch_state *f) {
    fp_playback *p = f->playback;
    fp_playback_position *position = &p->position;
    position->is_counting = true;
    for (;;) {
        while (!is_done(f) && fp_decoder_receive(&p->decoder)) {
            bool is_requested = position->frames_given++ == f->request->frames->at[f->taken];
            if (is_requested && !take_counted_frame(f))
                return false;
        }
        if (is_done(f) || position->has_ended)
            break;
        position->has_ended = !fp_demux_next(&p->demux);
        fp_decoder_send(&p->decoder, position->has_ended ? NULL : p->demux.packet);
    }
    if (is_done(f))
        return true;
    return fp_fail(f->error, f->count->tier == FP_BY_DECODE ? FP_CORRUPT : FP_MISMATCH,
                   "only %" PRId64 " frames decode, so there is no frame %" PRId64,
                   position->frames_given, f->request->frames->at[f->taken]);
}

/* Skipping ------------------------------------------------------------------------------------ */

/* From here on, frames are recognised by their times. A function returns false, with `failed`
 * unset, where the file does not behave as its timeline says. */

/* Reads the next packet. If the count has not seen every packet, this also returns false at a
 * packet that would have stopped a scan. */
static bool next_packet(fetch_state *f) {
    fp_playback *p = f->playback;
    if (!fp_playback_next(p))
        return false;
    if (f->count->saw_every_packet)
        return true;
    bool is_first = p->index && p->next_entry == p->index->first + 1;
    return p->info.count == 1 && !p->info.broken && !p->info.hidden &&
           (is_first || !p->info.new_headers);
}

static bool is_shown(const fetch_state *f) {
    return !f->playback->info.hidden && !(f->playback->demux.packet->flags & AV_PKT_FLAG_DISCARD);
}

static bool is_requested(const fetch_state *f) {
    const AVPacket *packet = f->playback->demux.packet;
    const fp_ints *times = &f->timeline->times, *frames = f->request->frames;
    size_t frame = fp_ints_rank(times, packet->pts), place = fp_ints_rank(frames, (int64_t)frame);
    return place < frames->count && time_of_request(f, place) == packet->pts && is_shown(f);
}

/* The keyframe at or before a requested frame, or -1 for the start of the file. */
static int64_t keyframe_of(const fetch_state *f, size_t request) {
    int64_t start = fp_count_start_of(f->count, f->request->frames->at[request]);
    return start ? start : -1;
}

static bool receive_frames(fetch_state *f) {
    while (!is_done(f) && fp_decoder_receive(&f->playback->decoder)) {
        int64_t time = f->playback->decoder.frame->pts, wanted = time_of_request(f, f->taken);
        if (time > wanted || fp_decoder_is_damaged(&f->playback->decoder))
            return false;
        if (time == wanted && !take_frame(f))
            return false;
    }
    return true;
}

static bool send_packet(fetch_state *f, const AVPacket *packet) {
    if (f->threads)
        return fp_threads_add_packet(f->threads, packet);
    fp_decoder_send(&f->playback->decoder, packet);
    if (!receive_frames(f))
        return false;
    return !f->playback->decoder.errors || (packet && f->playback->info.empty);
}

static bool drain(fetch_state *f) {
    bool ok = send_packet(f, NULL);
    avcodec_flush_buffers(f->playback->decoder.context);
    return ok;
}

/* Goes to the keyframe's entry, and lets the reader read ahead to about the last requested frame
 * of its GOP. */
static void go_to_entry(fetch_state *f, int64_t keyframe) {
    const fp_ints *frames = f->request->frames, *keyframes = &f->timeline->keyframes;
    int64_t start = FP_MAX(keyframe, 0);
    size_t place = fp_ints_rank(keyframes, start + 1);
    int64_t end = place < keyframes->count ? keyframes->at[place] : INT64_MAX;
    int64_t last_frame = frames->at[fp_ints_rank(frames, end) - 1];
    int64_t entry =
        keyframe < 0 ? (int64_t)f->playback->index->first : f->count->key_entries.at[place - 1];
    fp_playback_go_to(f->playback, (size_t)entry, (size_t)(entry + last_frame - start));
}

static bool seek(fetch_state *f, int64_t keyframe) {
    const fp_demux *demux = &f->playback->demux;
    if (f->playback->index) {
        go_to_entry(f, keyframe);
        return true;
    }
    int64_t here = (int64_t)fp_ints_rank(&f->timeline->times, demux->packet->pts);
    if (keyframe - here <= FRAMES_WORTH_A_SEEK)
        return true;
    int64_t time = f->timeline->times.at[keyframe];
    return av_seek_frame(demux->format, demux->stream->index, time, AVSEEK_FLAG_BACKWARD) >= 0;
}

/* Sends the headers of a packet that is skipped. A header takes effect only with the next
 * picture, and some of it outlasts the header itself: H.264's colour tags hold until a later
 * header states others. */
static void send_headers_only(fetch_state *f) {
    fp_playback *p = f->playback;
    fp_decoder_send_headers(&p->decoder, p->demux.packet, f->count->headers_change);
    p->headers_await_picture = f->count->headers_change && p->info.empty;
}

/* Skips packets until the keyframe's is the latest. The packet that is the latest now must have
 * been dealt with. */
static bool skip_to(fetch_state *f, int64_t keyframe) {
    const fp_demux *demux = &f->playback->demux;
    int64_t time = f->timeline->times.at[keyframe];
    if (f->may_seek && !seek(f, keyframe))
        return false;
    while (next_packet(f)) {
        if (av_packet_get_side_data(demux->packet, AV_PKT_DATA_NEW_EXTRADATA, NULL))
            return false;
        if (is_shown(f) && demux->packet->pts >= time)
            return demux->packet->pts == time && f->playback->info.key;
        if (!f->playback->info.new_headers && !f->playback->headers_await_picture)
            continue;
        if (f->threads)
            return false;
        send_headers_only(f);
    }
    return false;
}

/* How many requested frames have their keyframe at or before `key_time`. The first `known` do. */
static size_t requests_within_reach(const fetch_state *f, size_t known, int64_t key_time) {
    for (; known < f->request->frames->count; known++) {
        int64_t keyframe = keyframe_of(f, known);
        if (keyframe >= 0 && f->timeline->times.at[keyframe] > key_time)
            break;
    }
    return known;
}

/* A run of packets that is decoded without skipping a GOP. */
typedef struct {
    /* Pictures shown before this lead the first keyframe, and cannot be decoded. */
    int64_t start_time;
    int64_t key_time;    /* of the latest keyframe so far */
    size_t sent;         /* requested frames whose packets the decoder has had */
    size_t within_reach; /* requested frames whose keyframes have been passed */
} stretch;

/* Sends the latest packet if it is requested, or if others refer to it. */
static bool send_if_needed(fetch_state *f, stretch *s) {
    const AVPacket *packet = f->playback->demux.packet;
    bool leads_keyframe = packet->pts < s->start_time && !f->playback->info.empty;
    if (leads_keyframe)
        return !f->playback->info.new_headers;
    if (is_requested(f))
        s->sent++;
    else if (f->playback->info.disposable)
        return true;
    return send_packet(f, packet);
}

static void extend_reach(const fetch_state *f, stretch *s) {
    if (f->playback->info.key && is_shown(f))
        s->key_time = FP_MAX(s->key_time, f->playback->demux.packet->pts);
    s->within_reach = requests_within_reach(f, s->within_reach, s->key_time);
}

/* Once all its packets are sent: gets the requested frames that the stretch has yet to give. */
static bool finish_stretch(fetch_state *f, const stretch *s) {
    if (f->threads) {
        fp_range requests = {.start = (int64_t)f->taken, .end = (int64_t)s->within_reach};
        f->taken = s->within_reach;
        return fp_threads_end_stretch(f->threads, requests, s->start_time == INT64_MIN);
    }
    f->is_undrained =
        f->taken == s->within_reach && time_of_request(f, f->taken - 1) == s->start_time;
    if (is_done(f) || f->is_undrained)
        return true;
    if (!drain(f))
        return false;
    return f->taken == s->within_reach;
}

/* Decodes from the latest packet until every requested frame within reach is done. */
static bool decode_stretch(fetch_state *f) {
    bool from_start = keyframe_of(f, f->taken) < 0;
    stretch s = {.start_time = from_start ? INT64_MIN : f->playback->demux.packet->pts,
                 .key_time = f->playback->demux.packet->pts,
                 .sent = f->taken,
                 .within_reach = f->taken};
    for (;;) {
        if (!send_if_needed(f, &s))
            return false;
        extend_reach(f, &s);
        if (s.sent >= s.within_reach)
            return finish_stretch(f, &s);
        if (!next_packet(f))
            return false;
    }
}

static bool read_first_packet(fetch_state *f) {
    fp_playback *p = f->playback;
    if (p->index && keyframe_of(f, 0) < 0)
        go_to_entry(f, -1);
    else if (p->index)
        fp_playback_go_to(p, p->index->first, p->index->first);
    return next_packet(f);
}

/* Whether a decoder that starts at a later keyframe needs the first packet, which is the latest. */
static bool first_packet_has_headers(const fetch_state *f) {
    return f->playback->info.new_headers || !f->playback->index || f->count->headers_change;
}

/* Reads the stream's first packet, unless the decoder needs nothing more from it. */
static bool start_stream(fetch_state *f) {
    bool from_start = keyframe_of(f, 0) < 0;
    if (f->playback->has_first_headers && !from_start)
        return true;
    if (!read_first_packet(f))
        return false;
    if (!from_start && first_packet_has_headers(f))
        send_headers_only(f);
    f->playback->has_first_headers = true;
    return true;
}

static bool decode_stretches(fetch_state *f) {
    while (!is_done(f)) {
        int64_t keyframe = keyframe_of(f, f->taken);
        if (keyframe >= 0 && !skip_to(f, keyframe))
            return false;
        if (f->is_undrained && !f->playback->info.closed)
            avcodec_flush_buffers(f->playback->decoder.context);
        if (!decode_stretch(f))
            return false;
    }
    return true;
}

/* Decodes the least: only the frames' GOPs, and of those only the pictures that are needed. */
static bool fetch_by_skipping(fetch_state *f) {
    return start_stream(f) && decode_stretches(f);
}

static bool fetch_by_threads(fetch_state *f) {
    const fp_demux *demux = &f->playback->demux;
    if (!read_first_packet(f))
        return false;
    const AVPacket *headers = first_packet_has_headers(f) ? demux->packet : NULL;
    f->threads = fp_threads_start(&f->thread_plan, demux, headers);
    if (!f->threads)
        return false;
    bool ok = fp_threads_finish(f->threads, decode_stretches(f));
    f->threads = NULL;
    return ok;
}

/* Streaming ----------------------------------------------------------------------------------- */

/* Like send_if_needed, but a later request may want any picture after this request's last. */
static bool send_unless_passed(fetch_state *f) {
    const fp_playback *p = f->playback;
    const AVPacket *packet = p->demux.packet;
    bool leads_keyframe = packet->pts < p->position.start_time && !p->info.empty;
    if (leads_keyframe)
        return !p->info.new_headers;
    bool is_ahead = packet->pts > time_of_request(f, f->request->frames->count - 1);
    if (p->info.disposable && !is_ahead && !is_requested(f))
        return true;
    return send_packet(f, packet);
}

static bool start_streaming(fetch_state *f) {
    int64_t keyframe = keyframe_of(f, 0);
    if (!start_stream(f))
        return false;
    if (keyframe >= 0 && !skip_to(f, keyframe))
        return false;
    f->playback->position.start_time = keyframe < 0 ? INT64_MIN : f->playback->demux.packet->pts;
    return send_unless_passed(f);
}

static bool resume_streaming(fetch_state *f) {
    f->playback->decoder.errors = 0;
    return receive_frames(f) && !f->playback->decoder.errors;
}

/* Skips no GOP and does not drain the decoder, so that the next request can go on from there. */
static bool fetch_by_streaming(fetch_state *f) {
    fp_playback_position *position = &f->playback->position;
    bool ok = position->count ? resume_streaming(f) : start_streaming(f);
    while (ok && !is_done(f) && !position->has_ended) {
        position->has_ended = !next_packet(f);
        ok = position->has_ended ? send_packet(f, NULL) : send_unless_passed(f);
    }
    return ok && is_done(f);
}

/* Choosing a strategy ------------------------------------------------------------------------- */

/* Whether the frames follow those of the video's previous request, with no GOP to skip. */
static bool follows_previous_request(const fetch_state *f, const fp_video *video) {
    const fp_ints *frames = f->request->frames;
    int64_t next = video->next_frame;
    if (!f->request->may_pause || !next || frames->at[0] < next)
        return false;
    for (size_t i = 0; i < frames->count; i++) {
        if (fp_count_start_of(f->count, frames->at[i]) > next)
            return false;
        next = frames->at[i] + 1;
    }
    return true;
}

static bool is_paused(const fp_video *video) {
    return video->playback && video->playback->position.count;
}

static bool can_resume(const fetch_state *f, const fp_video *video, const fp_index *index) {
    const fp_playback *p = video->playback;
    if (!is_paused(video) || p->position.count != f->count)
        return false;
    return p->position.is_counting || p->index == index;
}

/* The decoder is worth keeping only with an index, by which the next fetch can go to any
 * keyframe. */
static void rewind_or_close(const fetch_state *f, fp_video *video) {
    fp_playback *p = video->playback;
    if (p->index && f->may_seek) {
        avcodec_flush_buffers(p->decoder.context);
        p->position = (fp_playback_position){0};
    } else {
        fp_playback_close(&video->playback);
    }
}

static bool attempt(fetch_state *f, fp_video *video, const fp_index *index, bool thorough,
                    bool (*strategy)(fetch_state *)) {
    if (!is_paused(video) && (!index || !f->may_seek))
        fp_playback_close(&video->playback);
    if (!video->playback)
        video->playback = fp_playback_open(&video->reader, video->container, index, thorough,
                                           FP_TO_SHOW, f->error);
    f->playback = video->playback;
    f->taken = 0;
    f->is_undrained = false;
    f->failed = !f->playback;
    if (f->failed)
        return false;
    f->playback->demux.source = video->source;
    bool ok = strategy(f);
    bool may_resume_after = strategy == fetch_by_streaming || strategy == fetch_by_counting;
    if (!ok || video->source->failure)
        fp_playback_close(&video->playback);
    else if (f->request->may_pause && may_resume_after)
        f->playback->position.count = f->count;
    else
        rewind_or_close(f, video);
    return ok;
}

/* After an attempt that did not succeed: whether another strategy may. */
static bool may_try_another(const fetch_state *f, const fp_video *video) {
    return !f->failed && !video->source->failure;
}

/* Threads start at a keyframe. So for a request that follows the one before, streaming is faster
 * unless there are several GOPs to decode. */
static bool plan_threads(fetch_state *f, const fp_video *video, const fp_index *index,
                         bool follows) {
    enum { GOPS_THAT_BEAT_STREAMING = 3 };
    if (video->threads <= 1 || video->defeats_threads)
        return false;
    if (!fp_count_may_skip(f->count) || f->count->headers_change)
        return false;
    f->thread_plan =
        (fp_thread_plan){.request = f->request, .count = f->count, .threads = video->threads};
    if (!fp_plan_threads(&f->thread_plan, index))
        return false;
    return !follows || f->thread_plan.gops >= GOPS_THAT_BEAT_STREAMING;
}

/* Tries each strategy that applies, from the cheapest to the surest. */
static bool fetch_from_file(fetch_state *f, fp_video *video) {
    const fp_count *count = f->count;
    const fp_index *index = fp_video_index_of(video, count);
    /* A seek could jump over a header that the pictures behind it need. */
    f->may_seek = (index || video->container->seeks_exactly) && !count->headers_change;
    bool follows = follows_previous_request(f, video);
    bool has_threads = plan_threads(f, video, index, follows);
    if (is_paused(video) && (has_threads || !follows || !can_resume(f, video, index)))
        rewind_or_close(f, video);
    if (is_paused(video) && video->playback->position.is_counting)
        return attempt(f, video, NULL, true, fetch_by_counting);

    bool thorough = fp_video_needs_parsers(video, count);
    if (has_threads && attempt(f, video, index, thorough, fetch_by_threads))
        return true;
    if (!may_try_another(f, video))
        return false;
    video->defeats_threads |= has_threads;
    if (fp_count_may_skip(count) && follows &&
        attempt(f, video, index, thorough, fetch_by_streaming))
        return true;
    if (!may_try_another(f, video))
        return false;
    if (fp_count_may_skip(count) && attempt(f, video, index, thorough, fetch_by_skipping))
        return true;
    if (!may_try_another(f, video))
        return false;
    if (!count->saw_every_packet)
        return fp_fail(f->error, FP_MISMATCH, "its packets are not what its index says");
    return attempt(f, video, NULL, true, fetch_by_counting);
}

static bool fetch_stills(fp_video *video, const fp_request *request, fp_error *error) {
    fp_still_decoder decoder = {.source = video->source, .purpose = FP_TO_SHOW};
    bool ok = true;
    for (size_t i = 0; ok && i < request->frames->count; i++) {
        int64_t frame = request->frames->at[i];
        ok = fp_still_decode(&decoder, frame, error);
        ok = ok && request->take(request->context, frame, decoder.frame, &video->converter, error);
    }
    fp_still_decoder_free(&decoder);
    return ok;
}

bool fp_fetch(fp_video *video, const fp_count *count, const fp_request *request, fp_error *error) {
    const fp_source *source = video->source;
    if (fp_frame_folder_of(source))
        return fetch_stills(video, request, error);
    fetch_state f = {
        .request = request,
        .count = count,
        .timeline = &count->timeline,
        .converter = &video->converter,
        .error = error,
    };
    errno = 0;
    bool ok = fetch_from_file(&f, video);
    int64_t last_frame = request->frames->at[request->frames->count - 1];
    video->next_frame = ok && request->may_pause ? last_frame + 1 : 0;
    return source->failure ? fp_fail_to_read(source, error) : ok;
}

bool fp_pixel_aspect_from_headers(fp_video *video, const fp_count *count, AVRational *pixel) {
    if (fp_frame_folder_of(video->source)) {
        *pixel = (AVRational){1, 1};
        return true;
    }
    const fp_index *index = fp_video_index_of(video, count);
    if (!index || count->headers_change)
        return false;
    fp_error ignored; /* a fetch will meet it again */
    if (!video->playback)
        video->playback =
            fp_playback_open(&video->reader, video->container, index,
                             fp_video_needs_parsers(video, count), FP_TO_SHOW, &ignored);
    if (video->source->failure)
        fp_playback_close(&video->playback);
    if (!video->playback)
        return false;
    /* The container's pixel aspect overrides the decoder's. */
    const fp_demux *demux = &video->playback->demux;
    *pixel = av_guess_sample_aspect_ratio(demux->format, demux->stream, NULL);
    if (demux->stream->sample_aspect_ratio.num > 0 && demux->stream->sample_aspect_ratio.den > 0)
        return true;
    return !pixel->num && fp_inspector_has_square_pixels(&index->inspector);
}
