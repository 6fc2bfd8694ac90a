#include "lib/video/packet_checks.h"

void fp_signs_start(fp_signs *signs, const fp_demux *demux) {
    *signs = (fp_signs){
        .first_key_pts = AV_NOPTS_VALUE,
        .previous_pts = AV_NOPTS_VALUE,
        .latest_pts = INT64_MIN,
        .previous_dts = AV_NOPTS_VALUE,
        .previous_position = -1,
        .later_edit_pts = INT64_MAX,
    };
    fp_demux_start_inspector(demux, &signs->inspector);
}

static bool is_leading(fp_signs *signs, const AVPacket *packet) {
    const fp_picture *picture = &signs->picture;
    if (picture->empty)
        return signs->leading;
    if (picture->key && ++signs->keys == 1)
        signs->first_key_pts = packet->pts;
    if (signs->keys != 1 || picture->key)
        return !signs->keys;
    /* The pictures themselves say so where there are no timestamps. */
    signs->past_first_references |=
        picture->direction >= 0 && !(signs->leading && picture->disposable);
    bool earlier = packet->pts != AV_NOPTS_VALUE && packet->pts < signs->first_key_pts;
    return earlier || !signs->past_first_references;
}

/* Timestamps that contradict the pictures' own order, or jump back where streams were joined. */
static bool time_stumbles(fp_signs *signs, const fp_demux *demux) {
    const AVPacket *packet = demux->packet;
    int64_t pts = signs->shown ? packet->pts : AV_NOPTS_VALUE, previous = signs->previous_pts;
    int direction = signs->picture.direction;
    bool stumbles = direction && pts != AV_NOPTS_VALUE && previous != AV_NOPTS_VALUE &&
                    pts != previous && (pts > previous) != (direction > 0);
    if (!signs->picture.hidden)
        signs->previous_pts = pts;
    if (pts != AV_NOPTS_VALUE) {
        stumbles |= signs->picture.key && pts < signs->latest_pts;
        signs->latest_pts = FP_MAX(signs->latest_pts, pts);
    }
    if (packet->dts != AV_NOPTS_VALUE) {
        bool fell = packet->dts < signs->previous_dts;
        stumbles |= fell && demux->format->iformat->flags & AVFMT_TS_DISCONT;
        signs->dts_fell |= fell;
        if (signs->previous_dts == AV_NOPTS_VALUE) {
            signs->first_dts = packet->dts;
            signs->first_timed_packet = signs->packets;
        }
        signs->dts_steps = signs->packets - signs->first_timed_packet;
        signs->previous_dts = packet->dts;
    }
    return stumbles;
}

/* An edit's end also has a hidden keyframe, but what is shown after that one only leads it. */
static bool has_several_edits(fp_signs *signs, const AVPacket *packet) {
    bool rewinds = packet->pos <= signs->previous_position;
    if (signs->picture.key && signs->any_shown && (rewinds || packet->flags & AV_PKT_FLAG_DISCARD))
        signs->later_edit_pts = rewinds ? INT64_MIN : FP_MIN(signs->later_edit_pts, packet->pts);
    signs->previous_position = packet->pos;
    return signs->shown && packet->pts >= signs->later_edit_pts;
}

fp_effort fp_signs_read(fp_signs *signs, const fp_demux *demux) {
    const AVPacket *packet = demux->packet;
    bool discarded = packet->flags & AV_PKT_FLAG_DISCARD, first = !signs->packets++;
    signs->picture = fp_demux_inspect(demux, &signs->inspector);
    signs->shown = !discarded && !signs->picture.hidden;
    signs->leading = is_leading(signs, packet);

    bool odd = signs->picture.odd || packet->flags & AV_PKT_FLAG_CORRUPT;
    odd |= time_stumbles(signs, demux);
    odd |= demux->container == FP_MP4 && has_several_edits(signs, packet);
    odd |= discarded && signs->inspector.codec && !signs->inspector.codec->obeys_edits;
    odd |= av_packet_get_side_data(packet, AV_PKT_DATA_NEW_EXTRADATA, NULL) && !first;
    signs->any_shown |= signs->shown;
    signs->any_broken |= signs->picture.broken;
    signs->unedited_packets += !discarded;
    signs->lacks_pts |= signs->shown && packet->pts == AV_NOPTS_VALUE;
    signs->headers_change |= signs->picture.new_headers && !first;

    if (first && !signs->picture.key && signs->inspector.codec)
        return FP_DECODE_HEAD;
    /* Unparsed, a transport stream's packets need not be whole pictures. */
    bool unparsed = demux->unparsed && demux->container != FP_AVI;
    if (unparsed && demux->container == FP_TS && (odd || signs->picture.empty))
        return FP_THOROUGH_SCAN;
    if (odd)
        return FP_DECODE_ALL;
    /* A decoder starts with the delay that the container or the analysis has found. */
    if (signs->picture.needed_delay > demux->stream->codecpar->video_delay)
        return demux->thorough ? FP_DECODE_ALL : FP_THOROUGH_SCAN;
    if ((first && !signs->picture.closed) || (signs->leading && signs->shown))
        return FP_DECODE_HEAD;
    return unparsed && packet->pts == AV_NOPTS_VALUE ? FP_THOROUGH_SCAN : FP_QUICK_SCAN;
}
