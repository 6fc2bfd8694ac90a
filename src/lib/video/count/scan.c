#include "lib/video/count/scan.h"

#include "lib/container/demux.h"
#include "lib/util/limits.h"
#include "lib/video/count/checks.h"
#include "lib/video/decode/decoder.h"

enum { MOST_KEPT_BYTES = 128 << 20 };

/* The end of a file that was cut -------------------------------------------------------------- */

typedef struct {
    AVPacket *packet;
    bool is_shown, is_key;
} kept_packet;

/* When a file was cut inside a packet, decoding the last GOP alone tells whether that packet
 * still gives a frame. For that, the tail keeps the stream's first packet, for its headers, and
 * all packets from a recent keyframe on. Start with a zeroed one, and set `is_wanted` if the
 * file is cut. */
typedef struct {
    kept_packet *at;
    size_t count, capacity;
    size_t last_key, bytes;
    AVPacket *first;
    bool is_wanted; /* cleared if a packet cannot be kept, or has no time */
} file_tail;

/* What the decoder makes of the packet that was cut. */
typedef struct {
    bool is_shown, is_key, is_damaged, is_refused;
} cut_frame;

static void drop_before(file_tail *tail, size_t end) {
    if (!end)
        return;
    for (size_t i = 0; i < end; i++) {
        tail->bytes -= (size_t)tail->at[i].packet->size;
        av_packet_free(&tail->at[i].packet);
    }
    tail->count -= end;
    memmove(tail->at, tail->at + end, tail->count * sizeof *tail->at);
}

/* Keeps the demuxer's latest packet, which has just passed the checks. */
static void keep_in_tail(file_tail *tail, const fp_demux *demux, const fp_packet_checks *checks) {
    if (!tail->is_wanted)
        return;
    if (checks->packets == 1)
        tail->first = av_packet_clone(demux->packet);
    /* After an open keyframe, the cut packet may still refer to the GOP before. */
    if (checks->info.key) {
        drop_before(tail, checks->info.closed && checks->inspector->nal_length_size
                              ? tail->count
                              : tail->last_key);
        tail->last_key = tail->count;
    }
    bool has_room = tail->bytes < MOST_KEPT_BYTES && FP_TRY_RESERVE(tail, 1);
    AVPacket *packet = has_room ? av_packet_clone(demux->packet) : NULL;
    tail->is_wanted = packet && checks->pts != FP_NO_TIME;
    if (!packet)
        return;
    tail->bytes += (size_t)packet->size;
    tail->at[tail->count++] =
        (kept_packet){.packet = packet, .is_shown = checks->shown, .is_key = checks->info.key};
}

typedef struct {
    fp_decoder decoder;
    int64_t cut_time;
    size_t sound_frames;
    bool is_sound; /* all packets but the cut one have decoded cleanly */
    cut_frame *found;
} tail_decode;

static void decode_in_tail(tail_decode *d, const AVPacket *packet) {
    fp_decoder_send(&d->decoder, packet);
    while (fp_decoder_receive(&d->decoder)) {
        bool is_damaged = fp_decoder_is_damaged(&d->decoder);
        if (d->decoder.frame->pts != d->cut_time) {
            d->sound_frames++;
            d->is_sound &= !is_damaged;
            continue;
        }
        d->is_sound &= !d->found->is_shown;
        d->found->is_shown = true;
        d->found->is_key = fp_decoder_is_key(&d->decoder);
        d->found->is_damaged = is_damaged;
    }
}

/* Decodes the kept packets, and returns how many frames they should give. */
static size_t decode_kept(tail_decode *d, const file_tail *tail) {
    size_t shown = 0;
    for (const kept_packet *kept = tail->at; kept < tail->at + tail->count; kept++) {
        bool leads_keyframe = kept->packet->pts < tail->at[0].packet->pts;
        if (leads_keyframe)
            continue;
        shown += kept->is_shown;
        decode_in_tail(d, kept->packet);
        d->is_sound &= !d->decoder.errors;
    }
    return shown;
}

/* Decodes the tail, and then the demuxer's latest packet, which is the cut one. False if only a
 * decode of the whole file can tell what it gives. */
static bool decode_tail(const file_tail *tail, const fp_demux *demux,
                        const fp_packet_checks *checks, cut_frame *found) {
    if (!tail->is_wanted || !tail->first || !tail->count || !tail->at[0].is_key)
        return false;
    if (checks->headers_change || checks->pts <= tail->at[0].packet->pts)
        return false;
    *found = (cut_frame){0};
    tail_decode d = {.cut_time = checks->pts, .is_sound = true, .found = found};
    fp_error ignored;
    bool ok = fp_decoder_open(&d.decoder, demux, FP_TO_COUNT, &ignored);
    if (ok) {
        fp_decoder_send_headers(&d.decoder, tail->first, false);
        size_t shown = decode_kept(&d, tail);
        decode_in_tail(&d, demux->packet);
        found->is_refused = d.decoder.errors;
        decode_in_tail(&d, NULL);
        ok = d.is_sound && d.sound_frames == shown && !d.decoder.errors;
    }
    fp_decoder_close(&d.decoder);
    return ok;
}

static void free_tail(file_tail *tail) {
    drop_before(tail, tail->count);
    free(tail->at);
    av_packet_free(&tail->first);
}

/* Reading the packets ------------------------------------------------------------------------- */

typedef struct {
    fp_demux demux;
    fp_decoder decoder;
    fp_inspector inspector;
    fp_packet_checks checks;
    file_tail tail;
    fp_count *count;
    fp_effort effort;       /* of this attempt */
    fp_effort needed;       /* once it is higher, the attempt ends */
    const char *reason;     /* why a decode is needed */
    const char *cut_reason; /* set once the packet that the file was cut in is counted */
    bool decoding;
    int64_t refused; /* damaged packets that the decoder has rejected */
    bool ends_in_damage;
    fp_ending ending;
    /* Kept beside best_effort_timestamp, which ignores the pts after one repeat. */
    fp_ints frame_pts;
} scan;

/* Asks for another attempt with more effort. The reason is kept only for a decode. */
static void need(scan *s, fp_effort effort, const char *reason) {
    if (effort <= s->needed)
        return;
    s->needed = effort;
    s->reason = effort >= FP_DECODE_HEAD ? reason : NULL;
}

/* If memory runs out, that becomes the source's `failure`. */
static void add(scan *s, fp_ints *ints, int64_t value) {
    if (!fp_ints_try_add(ints, value))
        s->demux.source->failure = ENOMEM;
}

static void take_frame(scan *s) {
    fp_count *count = s->count;
    fp_timeline *timeline = &count->timeline;
    const AVFrame *frame = s->decoder.frame;
    if (!timeline->times.count) {
        count->width = frame->width;
        count->height = frame->height;
    }
    if (frame->width != count->width || frame->height != count->height)
        count->warnings |= FP_SIZE_CHANGES;
    if (fp_transfer_is_hdr(frame->color_trc))
        count->warnings |= FP_HDR;
    if (fp_decoder_is_damaged(&s->decoder))
        count->warnings |= FP_DECODE_ERRORS;
    if (fp_decoder_is_key(&s->decoder))
        add(s, &timeline->keyframes, (int64_t)timeline->times.count);
    add(s, &timeline->times, frame->best_effort_timestamp);
    add(s, &s->frame_pts, frame->pts);
}

/* Prefers each frame's pts, which a scan would give too, unless some are missing or fall. */
static void choose_decoded_times(scan *s) {
    const fp_ints *pts = &s->frame_pts;
    for (size_t i = 0; i < pts->count; i++) {
        if (pts->at[i] == AV_NOPTS_VALUE || (i && pts->at[i] < pts->at[i - 1])) {
            s->count->warnings |= FP_UNRELIABLE_TIMESTAMPS;
            return;
        }
    }
    if (pts->count)
        memcpy(s->count->timeline.times.at, pts->at, pts->count * sizeof *pts->at);
}

static void decode(scan *s, const AVPacket *packet) {
    fp_decoder_send(&s->decoder, packet);
    while (fp_decoder_receive(&s->decoder))
        take_frame(s);
    /* An error does not mean damage if the picture's references were cut away, or if the packet
     * holds no picture. */
    bool is_excused = (s->checks.leading && s->inspector.codec) || s->checks.info.empty;
    if (s->decoder.errors && !is_excused) {
        s->count->warnings |= FP_DECODE_ERRORS;
        s->refused++;
    }
}

static void count_packet(scan *s) {
    if (!s->checks.shown)
        return;
    add(s, &s->count->timeline.times, s->checks.pts);
    if (s->checks.info.key)
        add(s, &s->count->key_times, s->checks.pts);
}

static void start_checks(scan *s) {
    const fp_demux *demux = &s->demux;
    fp_demux_start_inspector(demux, &s->inspector);
    fp_stream_traits traits = {
        .thorough = demux->thorough,
        .guesses_times = fp_demux_guesses_times(demux),
        .has_all_times = demux->unparsed && !fp_demux_guesses_times(demux),
        .may_be_pieces = demux->unparsed && demux->container->is_broadcast,
        .may_be_joined = demux->format->iformat->flags & AVFMT_TS_DISCONT,
        .may_have_edits = demux->container->has_edits,
        .longest_step =
            (int64_t)demux->stream->time_base.den / FP_MAX(demux->stream->time_base.num, 1),
        .delay = demux->stream->codecpar->video_delay,
    };
    fp_packet_checks_start(&s->checks, &s->inspector, traits);
}

static fp_demand check_packet(scan *s) {
    const AVPacket *packet = s->demux.packet;
    fp_packet bytes = fp_demux_packet(&s->demux);
    fp_packet_marks marks = {
        .pts = packet->pts,
        .dts = packet->dts,
        .position = packet->pos,
        .discarded = packet->flags & AV_PKT_FLAG_DISCARD,
        .corrupt = packet->flags & AV_PKT_FLAG_CORRUPT,
        .has_new_extradata = av_packet_get_side_data(packet, AV_PKT_DATA_NEW_EXTRADATA, NULL),
    };
    return fp_packet_checks_read(&s->checks, &bytes, &marks);
}

/* Whether the latest packet is the one that the file was cut in. */
static bool is_cut_packet(const scan *s) {
    const fp_demux *demux = &s->demux;
    bool has_sizes = !demux->container->is_broadcast;
    return s->ends_in_damage && has_sizes && avio_feof(demux->io) && demux->unparsed;
}

static void count_cut_packet(scan *s, fp_demand demand) {
    cut_frame found;
    if (!decode_tail(&s->tail, &s->demux, &s->checks, &found)) {
        need(s, FP_DECODE_ALL, demand.reason);
        return;
    }
    s->cut_reason = "the last GOP, where the file is cut";
    s->checks.shown &= found.is_shown;
    s->checks.info.key = found.is_key;
    s->refused += found.is_refused;
    if (found.is_damaged || found.is_refused)
        s->count->warnings |= FP_DECODE_ERRORS;
    count_packet(s);
}

/* Stops decoding at the second keyframe. A decoder that is drained may drop a picture which that
 * keyframe would have released, so the last frame is checked. */
static void stop_decoding_head(scan *s, int64_t latest_pts) {
    decode(s, NULL);
    s->decoding = false;
    const fp_ints *pts = &s->frame_pts;
    bool is_whole = pts->count && pts->at[pts->count - 1] >= latest_pts;
    if (!is_whole || s->count->warnings & FP_DECODE_ERRORS)
        need(s, FP_DECODE_ALL, "its first GOP does not decode cleanly");
}

static bool read_packets(scan *s, fp_error *error) {
    fp_count *count = s->count;
    while (s->needed == s->effort && fp_demux_next(&s->demux)) {
        const AVPacket *packet = s->demux.packet;
        if (av_packet_get_side_data(packet, AV_PKT_DATA_ENCRYPTION_INFO, NULL))
            return fp_fail(error, FP_UNSUPPORTED, FP_ENCRYPTED);
        if (count->timeline.times.count >= FP_MAX_FRAMES)
            return fp_fail(error, FP_UNSUPPORTED, "it is past the limit of %d frames",
                           FP_MAX_FRAMES);
        int64_t latest_pts = s->checks.latest_pts;
        fp_demand demand = check_packet(s);
        s->ends_in_damage = packet->flags & AV_PKT_FLAG_CORRUPT;
        if (s->decoding && s->effort == FP_DECODE_HEAD && s->checks.keys == 2)
            stop_decoding_head(s, latest_pts);
        if (s->decoding) {
            decode(s, packet);
        } else if (s->cut_reason) {
            need(s, FP_DECODE_ALL, "a damaged packet");
        } else if (is_cut_packet(s)) {
            count_cut_packet(s, demand);
        } else {
            need(s, demand.effort, demand.reason);
            count_packet(s);
            keep_in_tail(&s->tail, &s->demux, &s->checks);
        }
    }
    if (s->decoding)
        decode(s, NULL);
    else if (s->needed == s->effort && fp_packet_checks_end(&s->checks))
        need(s, FP_DECODE_ALL, fp_packet_checks_end(&s->checks));
    count->tier = s->decoding ? FP_BY_DECODE : FP_BY_SCAN;
    if (!s->demux.source->failure)
        choose_decoded_times(s);
    return true;
}

/* Describing the video ------------------------------------------------------------------------ */

/* The AVI demuxer skips damage silently, so its packets are compared with its index. That cannot
 * be done for MPEG-1 and -2, whose packets FFmpeg splits differently. */
static bool lost_indexed_packets(const scan *s) {
    const fp_codec *codec = s->inspector.codec;
    return codec != &fp_mpeg1 && codec != &fp_mpeg2 && s->checks.packets < s->demux.indexed_packets;
}

/* A demuxer reports some damage only in its log. Where that is not captured, our own walk of the
 * file finds the damage. */
static void check_structure_without_log(fp_demux *demux) {
    if (demux->log_is_captured || !demux->container->check_structure)
        return;
    fp_ending found = demux->container->check_structure(demux->reader);
    demux->met_damage |= found == FP_END_DAMAGED;
    demux->ran_out |= found == FP_END_CUT;
}

/* Tells truncation from other damage, and asks for a decode where either leaves the count in
 * doubt. */
static void judge_ending(scan *s) {
    const fp_demux *demux = &s->demux;
    fp_ending ending = s->ending;
    bool has_sizes = !demux->container->is_broadcast;
    bool ran_out = demux->ran_out || (s->ends_in_damage && avio_feof(demux->io) && has_sizes);
    bool damaged = demux->met_damage || ending == FP_END_DAMAGED;
    damaged |= ending == FP_END_WHOLE && lost_indexed_packets(s);
    if (ending == FP_END_CUT || (ran_out && ending == FP_END_UNKNOWN))
        s->count->warnings |= FP_TRUNCATED;
    if (damaged || (ran_out && ending == FP_END_WHOLE))
        s->count->warnings |= FP_DECODE_ERRORS;
    /* A demuxer drops or flags a partial last packet, unless it cannot know the packet's size. */
    bool may_end_in_part = ending == FP_END_CUT ? !has_sizes : demux->ran_out && !s->cut_reason;
    if (!s->decoding && (damaged || may_end_in_part))
        need(s, FP_DECODE_ALL, "the container is damaged or truncated");
}

/* Decoders take the size from the codec's headers, but some crop to the container's size, or
 * join two fields into a frame of that size. So where the two sizes differ, only a decoded frame
 * can tell. */
static void choose_size(scan *s) {
    fp_count *count = s->count;
    const AVCodecParameters *codec = s->demux.stream->codecpar;
    const fp_inspector *inspector = &s->inspector;
    if (inspector->size_changes && !s->decoding)
        count->warnings |= FP_SIZE_CHANGES;
    if (count->width)
        return;
    count->width = inspector->width ? inspector->width : codec->width;
    count->height = inspector->width ? inspector->height : codec->height;
    if (!inspector->width && !s->demux.thorough)
        need(s, FP_THOROUGH_SCAN, NULL);
    else if (count->width <= 0 || count->height <= 0)
        need(s, FP_DECODE_HEAD, "no header gives the size");
    if (codec->width && (codec->width != count->width || codec->height != count->height))
        need(s, FP_DECODE_HEAD, "pictures of another size than the container states");
}

static void choose_rate(scan *s) {
    fp_count *count = s->count;
    const AVStream *stream = s->demux.stream;
    count->rate = fp_demux_stated_rate(&s->demux);
    count->stated_fps = stream->avg_frame_rate.den ? av_q2d(stream->avg_frame_rate) : 0;

    const fp_packet_checks *checks = &s->checks;
    bool has_clock = !(s->demux.format->iformat->flags & (AVFMT_NOTIMESTAMPS | AVFMT_TS_DISCONT));
    count->stores_times =
        has_clock && !checks->lacks_pts && !s->demux.container->has_decode_times_only;
    /* Where each field has a packet, packets come twice as fast as frames. */
    bool packets_are_frames = 3 * (int64_t)count->timeline.times.count > 2 * checks->packets;
    if (!checks->dts_fell && (has_clock || packets_are_frames))
        count->packet_rate = fp_count_rate_of(count, checks->dts_steps, 0, checks->dts_span);

    /* A broadcast states no rate. Where its 90 kHz clock leaves no doubt, this is the rate that
     * FFmpeg's analysis would find. */
    fp_ratio usual = s->demux.container->is_broadcast ? fp_count_usual_rate(count) : (fp_ratio){0};
    if (usual.num)
        count->rate = usual;
    else if (count->rate.num <= 0 && !s->demux.thorough)
        need(s, FP_THOROUGH_SCAN, NULL);
    else if (count->rate.num <= 0 && count->warnings & FP_UNRELIABLE_TIMESTAMPS)
        count->rate = (fp_ratio){stream->r_frame_rate.num, stream->r_frame_rate.den};
}

static void describe(scan *s) {
    fp_count *count = s->count;
    const fp_demux *demux = &s->demux;
    const AVStream *stream = demux->stream;
    count->codec = avcodec_get_name(stream->codecpar->codec_id);
    count->stream = stream->index;
    count->thorough = demux->thorough;
    count->saw_every_packet = true;
    count->headers_change = s->checks.headers_change;
    count->needs_every_picture = s->inspector.needs_every_picture;
    count->packets = s->checks.unedited_packets;
    if (demux->hdr.transfer || s->inspector.hdr)
        count->warnings |= FP_HDR;
    count->timeline.tick =
        (fp_ratio){FP_MAX(stream->time_base.num, 1), FP_MAX(stream->time_base.den, 1)};
    const int32_t *matrix =
        fp_demux_side_data(demux, AV_PKT_DATA_DISPLAYMATRIX, 9 * sizeof *matrix);
    if (matrix)
        fp_count_orient(count, matrix);

    /* The mov demuxer does not even deliver the packets that lie far outside an edit. */
    bool listed = demux->container->has_edits && !(count->warnings & FP_TRUNCATED);
    int64_t packets = FP_MAX(s->checks.packets, listed ? stream->nb_frames : 0);
    if ((int64_t)count->timeline.times.count + s->refused < packets)
        count->warnings |= FP_HIDDEN_FRAMES;
    /* A decoder may drop a broken packet without an error. */
    if (s->checks.any_broken && (int64_t)count->timeline.times.count < s->checks.unedited_packets &&
        !(count->warnings & FP_TRUNCATED))
        count->warnings |= FP_DECODE_ERRORS;
    if (demux->format->iformat->flags & AVFMT_NOTIMESTAMPS && count->timeline.times.count > 1)
        count->warnings |= FP_UNRELIABLE_TIMESTAMPS;
    if (fp_demux_count_videos(demux) > 1) {
        count->warnings |= FP_SEVERAL_STREAMS;
        if (!demux->thorough)
            need(s, FP_THOROUGH_SCAN, NULL); /* a stream appeared during the scan */
    }
    fp_count_order(count);
    choose_size(s);
    choose_rate(s);
}

/* Attempts ------------------------------------------------------------------------------------ */

static bool fail_without_frames(const scan *s, fp_error *error) {
    if (s->demux.is_weak_guess)
        return fp_fail(error, FP_NOT_VIDEO, "not a media file");
    if (s->checks.packets)
        return fp_fail(error, FP_CORRUPT,
                       "none of its %" PRId64 " video packets decodes to a frame",
                       s->checks.packets);
    return fp_fail(error, FP_CORRUPT, "its video stream holds no packets");
}

/* One attempt. It also returns true when it ends early, with more effort `needed` or a failed
 * source. */
static bool run_attempt(scan *s, fp_reader *reader, fp_needs needs, fp_error *error) {
    fp_count *count = s->count;
    if (!fp_check_stream(&s->demux, error))
        return false;
    s->ending = fp_container_ending(s->demux.container, reader);
    s->decoding = s->effort >= FP_DECODE_HEAD;
    if (s->decoding && !fp_decoder_open(&s->decoder, &s->demux, FP_TO_COUNT, error))
        return false;
    start_checks(s);
    s->tail.is_wanted = s->ending == FP_END_CUT && s->demux.unparsed;
    if (!read_packets(s, error))
        return false;
    if (s->needed > s->effort || reader->source->failure)
        return true;
    check_structure_without_log(&s->demux);
    judge_ending(s);
    if (!count->timeline.times.count) {
        need(s, FP_DECODE_ALL, "no packet seems to give a frame");
        return s->needed > s->effort || fail_without_frames(s, error);
    }
    describe(s);
    if (needs && !s->decoding && count->warnings & FP_UNRELIABLE_TIMESTAMPS)
        need(s, FP_DECODE_ALL, "times are asked for, and its own are unreliable");
    if (s->needed == s->effort && !fp_count_finish(count))
        reader->source->failure = ENOMEM;
    return true;
}

bool fp_count_by_scan(fp_reader *reader, const fp_container *container, fp_tier least,
                      fp_needs needs, fp_count *count, const char **reason, fp_error *error) {
    fp_effort effort = least == FP_BY_DECODE ? FP_DECODE_ALL : FP_QUICK_SCAN;
    *reason = NULL;
    for (;;) {
        scan s = {.count = count, .effort = effort, .needed = effort};
        bool ok = fp_demux_open(&s.demux, reader, container, effort > FP_QUICK_SCAN, error);
        ok = ok && run_attempt(&s, reader, needs, error);
        fp_decoder_close(&s.decoder);
        fp_demux_close(&s.demux);
        fp_ints_free(&s.frame_pts);
        free_tail(&s.tail);
        if (reader->source->failure)
            return fp_fail_to_read(reader->source, error);
        if (s.cut_reason && !*reason)
            *reason = s.cut_reason;
        if (!ok || s.needed == effort)
            return ok;
        effort = s.needed;
        *reason = s.reason;
        fp_count_reset(count);
    }
}
