#include "lib/video/packet_checks.h"

void fp_packet_checks_start(fp_packet_checks *checks, const fp_demux *demux) {
    *checks = (fp_packet_checks){
        .first_key_pts = AV_NOPTS_VALUE,
        .previous_pts = AV_NOPTS_VALUE,
        .latest_pts = INT64_MIN,
        .previous_dts = AV_NOPTS_VALUE,
        .previous_position = -1,
        .later_edit_pts = INT64_MAX,
    };
    fp_demux_start_inspector(demux, &checks->inspector);
}

static bool is_leading(fp_packet_checks *checks, const AVPacket *packet) {
    const fp_packet_info *info = &checks->info;
    if (info->empty)
        return checks->leading;
    if (info->key && ++checks->keys == 1)
        checks->first_key_pts = packet->pts;
    if (checks->keys != 1 || info->key)
        return !checks->keys;
    /* The pictures themselves say so where there are no timestamps. */
    checks->past_first_references |= info->direction >= 0 && !(checks->leading && info->disposable);
    bool earlier = packet->pts != AV_NOPTS_VALUE && packet->pts < checks->first_key_pts;
    return earlier || !checks->past_first_references;
}

/* Timestamps that contradict the pictures' own order, or jump back where streams were joined. */
static bool time_stumbles(fp_packet_checks *checks, const fp_demux *demux) {
    const AVPacket *packet = demux->packet;
    int64_t pts = checks->shown ? packet->pts : AV_NOPTS_VALUE, previous = checks->previous_pts;
    int direction = checks->info.direction;
    bool stumbles = direction && pts != AV_NOPTS_VALUE && previous != AV_NOPTS_VALUE &&
                    pts != previous && (pts > previous) != (direction > 0);
    if (!checks->info.hidden)
        checks->previous_pts = pts;
    if (pts != AV_NOPTS_VALUE) {
        stumbles |= checks->info.key && pts < checks->latest_pts;
        checks->latest_pts = FP_MAX(checks->latest_pts, pts);
    }
    if (packet->dts != AV_NOPTS_VALUE) {
        bool fell = packet->dts < checks->previous_dts;
        stumbles |= fell && demux->format->iformat->flags & AVFMT_TS_DISCONT;
        checks->dts_fell |= fell;
        if (checks->previous_dts == AV_NOPTS_VALUE) {
            checks->first_dts = packet->dts;
            checks->first_timed_packet = checks->packets;
        }
        checks->dts_steps = checks->packets - checks->first_timed_packet;
        checks->previous_dts = packet->dts;
    }
    return stumbles;
}

/* An edit's end also has a hidden keyframe, but what is shown after that one only leads it. */
static bool has_several_edits(fp_packet_checks *checks, const AVPacket *packet) {
    bool rewinds = packet->pos <= checks->previous_position;
    if (checks->info.key && checks->any_shown && (rewinds || packet->flags & AV_PKT_FLAG_DISCARD))
        checks->later_edit_pts = rewinds ? INT64_MIN : FP_MIN(checks->later_edit_pts, packet->pts);
    checks->previous_position = packet->pos;
    return checks->shown && packet->pts >= checks->later_edit_pts;
}

fp_effort fp_packet_checks_read(fp_packet_checks *checks, const fp_demux *demux) {
    const AVPacket *packet = demux->packet;
    bool discarded = packet->flags & AV_PKT_FLAG_DISCARD, first = !checks->packets++;
    checks->info = fp_demux_inspect(demux, &checks->inspector);
    checks->shown = !discarded && !checks->info.hidden;
    checks->leading = is_leading(checks, packet);

    bool needs_decode = checks->info.needs_decode || packet->flags & AV_PKT_FLAG_CORRUPT;
    needs_decode |= time_stumbles(checks, demux);
    needs_decode |= demux->container == FP_MP4 && has_several_edits(checks, packet);
    needs_decode |= discarded && checks->inspector.codec && !checks->inspector.codec->obeys_edits;
    needs_decode |= av_packet_get_side_data(packet, AV_PKT_DATA_NEW_EXTRADATA, NULL) && !first;
    checks->any_shown |= checks->shown;
    checks->any_broken |= checks->info.broken;
    checks->unedited_packets += !discarded;
    checks->lacks_pts |= checks->shown && packet->pts == AV_NOPTS_VALUE;
    checks->headers_change |= checks->info.new_headers && !first;

    if (first && !checks->info.key && checks->inspector.codec)
        return FP_DECODE_HEAD;
    /* Unparsed, a transport stream's packets need not be whole pictures. */
    bool unparsed = demux->unparsed && demux->container != FP_AVI;
    if (unparsed && demux->container == FP_TS && (needs_decode || checks->info.empty))
        return FP_THOROUGH_SCAN;
    if (needs_decode)
        return FP_DECODE_ALL;
    /* A decoder starts with the delay that the container or the analysis has found. */
    if (checks->info.needed_delay > demux->stream->codecpar->video_delay)
        return demux->thorough ? FP_DECODE_ALL : FP_THOROUGH_SCAN;
    if ((first && !checks->info.closed) || (checks->leading && checks->shown))
        return FP_DECODE_HEAD;
    return unparsed && packet->pts == AV_NOPTS_VALUE ? FP_THOROUGH_SCAN : FP_QUICK_SCAN;
}
