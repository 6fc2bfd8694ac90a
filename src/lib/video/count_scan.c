#include "lib/video/count_scan.h"

#include "lib/container/libav/unsupported.h"
#include "lib/util/limits.h"
#include "lib/video/decoder.h"

typedef struct {
    fp_demux demux;
    fp_decoder decoder;
    fp_signs signs;
    fp_survey *survey;
    fp_effort effort, needed;
    bool decoding;
    int64_t refused; /* damaged packets that the decoder turned down */
    bool ends_in_damage;
    fp_ints frame_pts; /* beside the decoder's best effort, which drops them after one repeat */
} pass;

static void need(pass *p, fp_effort effort) {
    p->needed = FP_MAX(p->needed, effort);
}

static void take_frame(pass *p) {
    fp_survey *survey = p->survey;
    fp_timeline *timeline = &survey->timeline;
    const AVFrame *frame = p->decoder.frame;
    if (!timeline->times.count) {
        survey->width = frame->width;
        survey->height = frame->height;
    }
    if (frame->width != survey->width || frame->height != survey->height)
        survey->warnings |= FP_SIZE_CHANGES;
    if (fp_transfer_is_hdr(frame->color_trc))
        survey->warnings |= FP_HDR;
    if (fp_decoder_is_damaged(&p->decoder))
        survey->warnings |= FP_DECODE_ERRORS;
    if (fp_decoder_is_key(&p->decoder))
        fp_ints_add(&timeline->keyframes, (int64_t)timeline->times.count);
    fp_ints_add(&timeline->times, frame->best_effort_timestamp);
    fp_ints_add(&p->frame_pts, frame->pts);
}

/* The frames' own times, as a scan has them, unless some are missing or fall. */
static void choose_decoded_times(pass *p) {
    const fp_ints *pts = &p->frame_pts;
    for (size_t i = 0; i < pts->count; i++) {
        if (pts->at[i] == AV_NOPTS_VALUE || (i && pts->at[i] < pts->at[i - 1])) {
            p->survey->warnings |= FP_UNRELIABLE_TIMESTAMPS;
            return;
        }
    }
    if (pts->count)
        memcpy(p->survey->timeline.times.at, pts->at, pts->count * sizeof *pts->at);
}

static void decode(pass *p, const AVPacket *packet) {
    fp_decoder_send(&p->decoder, packet);
    while (fp_decoder_receive(&p->decoder))
        take_frame(p);
    /* Neither a picture whose references were cut away nor a packet without one is damaged. */
    bool is_excused = (p->signs.leading && p->signs.inspector.codec) || p->signs.picture.empty;
    if (p->decoder.errors && !is_excused) {
        p->survey->warnings |= FP_DECODE_ERRORS;
        p->refused++;
    }
}

static void count_packet(pass *p) {
    const AVPacket *packet = p->demux.packet;
    if (!p->signs.shown)
        return;
    fp_ints_add(&p->survey->timeline.times, packet->pts);
    if (p->signs.picture.key)
        fp_ints_add(&p->survey->key_times, packet->pts);
}

static bool read_packets(pass *p, fp_error *error) {
    fp_survey *survey = p->survey;
    while (p->needed == p->effort && fp_demux_next(&p->demux)) {
        const AVPacket *packet = p->demux.packet;
        if (av_packet_get_side_data(packet, AV_PKT_DATA_ENCRYPTION_INFO, NULL))
            return fp_fail(error, FP_UNSUPPORTED, FP_ENCRYPTED);
        if (survey->timeline.times.count >= FP_MAX_FRAMES)
            return fp_fail(error, FP_UNSUPPORTED, "it is past the limit of %d frames",
                           FP_MAX_FRAMES);
        fp_effort effort = fp_signs_read(&p->signs, &p->demux);
        p->ends_in_damage = packet->flags & AV_PKT_FLAG_CORRUPT;
        if (p->decoding && p->effort == FP_DECODE_HEAD && p->signs.keys == 2) {
            decode(p, NULL);
            p->decoding = false;
            if (!survey->timeline.times.count || survey->warnings & FP_DECODE_ERRORS)
                need(p, FP_DECODE_ALL);
        }
        if (p->decoding) {
            decode(p, packet);
        } else {
            need(p, effort);
            count_packet(p);
        }
    }
    if (p->decoding)
        decode(p, NULL);
    survey->tier = p->decoding ? FP_BY_DECODE : FP_BY_SCAN;
    choose_decoded_times(p);
    return true;
}

/* The AVI demuxer passes over damage without a word. MPEG-1 and -2 are cut into other packets. */
static bool lost_indexed_packets(const pass *p) {
    const fp_codec *codec = p->signs.inspector.codec;
    return codec != &fp_mpeg1 && codec != &fp_mpeg2 && p->signs.packets < p->demux.indexed_packets;
}

static void judge_ending(pass *p, fp_reader *reader) {
    const fp_demux *demux = &p->demux;
    fp_ending ending = fp_container_ending(demux->container, reader);
    bool is_ts = demux->container == FP_TS;
    bool ran_out = demux->ran_out || (p->ends_in_damage && avio_feof(demux->io) && !is_ts);
    bool damaged = demux->met_damage || ending == FP_END_DAMAGED;
    damaged |= ending == FP_END_WHOLE && lost_indexed_packets(p);
    if (ending == FP_END_CUT || (ran_out && ending == FP_END_UNKNOWN))
        p->survey->warnings |= FP_TRUNCATED;
    if (damaged || (ran_out && ending == FP_END_WHOLE))
        p->survey->warnings |= FP_DECODE_ERRORS;
    /* A demuxer drops or flags a partial last packet, unless it cannot know the packet's size. */
    if (damaged || (ending == FP_END_CUT ? is_ts : demux->ran_out))
        need(p, p->decoding ? p->effort : FP_DECODE_ALL);
}

/* Decoders go by the pictures' headers, but some crop to the container's size, or take two fields
 * for a frame of it. So where the two differ, only a decoded frame can tell. */
static void choose_size(pass *p) {
    fp_survey *survey = p->survey;
    const AVCodecParameters *codec = p->demux.stream->codecpar;
    const fp_inspector *inspector = &p->signs.inspector;
    if (inspector->size_changes && !p->decoding)
        survey->warnings |= FP_SIZE_CHANGES;
    if (survey->width)
        return;
    survey->width = inspector->width ? inspector->width : codec->width;
    survey->height = inspector->width ? inspector->height : codec->height;
    if (!inspector->width && !p->demux.thorough)
        need(p, FP_THOROUGH_SCAN);
    else if (survey->width <= 0 || survey->height <= 0)
        need(p, FP_DECODE_HEAD);
    if (codec->width && (codec->width != survey->width || codec->height != survey->height))
        need(p, FP_DECODE_HEAD);
}

static void choose_rate(pass *p) {
    fp_survey *survey = p->survey;
    const AVStream *stream = p->demux.stream;
    survey->rate = (fp_ratio){stream->avg_frame_rate.num, stream->avg_frame_rate.den};
    const fp_signs *signs = &p->signs;
    bool has_clock = !(p->demux.format->iformat->flags & (AVFMT_NOTIMESTAMPS | AVFMT_TS_DISCONT));
    survey->stores_times = has_clock && !signs->lacks_pts && p->demux.container != FP_AVI;
    if (has_clock && !signs->dts_fell)
        survey->packet_rate =
            fp_survey_rate_of(survey, signs->dts_steps, signs->first_dts, signs->previous_dts);
    /* What FFmpeg's analysis would state, where the 90 kHz clock leaves no doubt. */
    fp_ratio usual = p->demux.container == FP_TS ? fp_survey_usual_rate(survey) : (fp_ratio){0};
    if (usual.num)
        survey->rate = usual;
    else if (survey->rate.num <= 0 && !p->demux.thorough)
        need(p, FP_THOROUGH_SCAN);
    else if (survey->rate.num <= 0 && survey->warnings & FP_UNRELIABLE_TIMESTAMPS)
        survey->rate = (fp_ratio){stream->r_frame_rate.num, stream->r_frame_rate.den};
}

static void describe(pass *p) {
    fp_survey *survey = p->survey;
    const fp_demux *demux = &p->demux;
    const AVStream *stream = demux->stream;
    survey->codec = avcodec_get_name(stream->codecpar->codec_id);
    survey->stream = stream->index;
    survey->thorough = demux->thorough;
    survey->headers_change = p->signs.headers_change;
    survey->packets = p->signs.unedited_packets;
    if (demux->hdr || p->signs.inspector.hdr)
        survey->warnings |= FP_HDR;
    survey->timeline.tick =
        (fp_ratio){FP_MAX(stream->time_base.num, 1), FP_MAX(stream->time_base.den, 1)};
    const int32_t *matrix =
        fp_demux_side_data(demux, AV_PKT_DATA_DISPLAYMATRIX, 9 * sizeof *matrix);
    if (matrix)
        fp_survey_orient(survey, matrix);

    /* The mov demuxer does not even deliver the packets that lie far outside an edit. */
    bool listed = demux->container == FP_MP4 && !(survey->warnings & FP_TRUNCATED);
    int64_t packets = FP_MAX(p->signs.packets, listed ? stream->nb_frames : 0);
    if ((int64_t)survey->timeline.times.count + p->refused < packets)
        survey->warnings |= FP_HIDDEN_FRAMES;
    /* A decoder may drop a broken packet without an error. */
    if (p->signs.any_broken && (int64_t)survey->timeline.times.count < p->signs.unedited_packets &&
        !(survey->warnings & FP_TRUNCATED))
        survey->warnings |= FP_DECODE_ERRORS;
    if (demux->format->iformat->flags & AVFMT_NOTIMESTAMPS && survey->timeline.times.count > 1)
        survey->warnings |= FP_UNRELIABLE_TIMESTAMPS;
    if (fp_demux_count_videos(demux) > 1) {
        survey->warnings |= FP_SEVERAL_STREAMS;
        need(p, demux->thorough ? p->effort : FP_THOROUGH_SCAN); /* one appeared on the way */
    }
    fp_survey_order(survey);
    choose_size(p);
    choose_rate(p);
}

static bool fail_without_frames(const pass *p, fp_error *error) {
    if (p->demux.doubtful)
        return fp_fail(error, FP_NOT_VIDEO, "not a media file");
    if (p->signs.packets)
        return fp_fail(error, FP_CORRUPT,
                       "none of its %" PRId64 " video packets decodes to a frame",
                       p->signs.packets);
    return fp_fail(error, FP_CORRUPT, "its video stream holds no packets");
}

static bool run(pass *p, fp_reader *reader, unsigned needs, fp_error *error) {
    fp_survey *survey = p->survey;
    if (!fp_check_stream(&p->demux, reader, error))
        return false;
    p->decoding = p->effort >= FP_DECODE_HEAD;
    if (p->decoding) {
        if (!fp_decoder_open(&p->decoder, &p->demux, error))
            return false;
        p->decoder.context->skip_loop_filter = AVDISCARD_ALL; /* the pictures are not looked at */
    }
    fp_signs_start(&p->signs, &p->demux);
    if (!read_packets(p, error))
        return false;
    if (p->needed > p->effort || reader->file->failure)
        return true;
    judge_ending(p, reader);
    if (!survey->timeline.times.count) {
        need(p, FP_DECODE_ALL);
        return p->needed > p->effort || fail_without_frames(p, error);
    }
    describe(p);
    if (needs && !p->decoding && survey->warnings & FP_UNRELIABLE_TIMESTAMPS)
        need(p, FP_DECODE_ALL);
    if (p->needed == p->effort)
        fp_survey_settle(survey);
    return true;
}

bool fp_pass_survey(fp_reader *reader, fp_container container, unsigned needs, fp_effort *effort,
                    fp_survey *survey, fp_error *error) {
    pass p = {.survey = survey, .effort = *effort, .needed = *effort};
    bool ok = fp_demux_open(&p.demux, reader->file, container, *effort > FP_QUICK_SCAN, error) &&
              run(&p, reader, needs, error);
    fp_decoder_close(&p.decoder);
    fp_demux_close(&p.demux);
    fp_ints_free(&p.frame_pts);
    *effort = p.needed;
    return reader->file->failure ? fp_fail_to_read(reader->file, error) : ok;
}
