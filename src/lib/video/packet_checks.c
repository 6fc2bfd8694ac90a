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

/* With `keys` already counting the packet. */
static bool is_leading(fp_packet_checks *checks, const AVPacket *packet) {
    const fp_packet_info *info = &checks->info;
    if (info->empty)
        return checks->leading;
    if (!checks->keys)
        return true;
    if (checks->keys > 1 || info->key)
        return false;

    /* Between the first two keyframes. The pictures themselves say so where there are no times. */
    bool is_another_leader = checks->leading && info->disposable;
    if (info->direction >= 0 && !is_another_leader)
        checks->past_first_references = true;
    bool is_earlier = packet->pts != AV_NOPTS_VALUE && packet->pts < checks->first_key_pts;
    return is_earlier || !checks->past_first_references;
}

/* Returns whether the time contradicts the pictures' own order, or that of the keyframes. */
static bool follow_pts(fp_packet_checks *checks, const AVPacket *packet) {
    const fp_packet_info *info = &checks->info;
    int64_t pts = checks->shown ? packet->pts : AV_NOPTS_VALUE;
    int64_t previous = checks->previous_pts;
    if (!info->hidden)
        checks->previous_pts = pts;
    if (pts == AV_NOPTS_VALUE)
        return false;

    bool key_is_early = info->key && pts < checks->latest_pts;
    checks->latest_pts = FP_MAX(checks->latest_pts, pts);
    if (key_is_early)
        return true;
    if (previous == AV_NOPTS_VALUE)
        return false;
    return (info->direction > 0 && pts < previous) || (info->direction < 0 && pts > previous);
}

/* Returns whether the time jumps back, in a format where that means that streams were joined. */
static bool follow_dts(fp_packet_checks *checks, const fp_demux *demux) {
    int64_t dts = demux->packet->dts;
    if (dts == AV_NOPTS_VALUE)
        return false;
    if (checks->previous_dts == AV_NOPTS_VALUE) {
        checks->first_dts = dts;
        checks->first_timed_packet = checks->packets;
    }
    bool fell = dts < checks->previous_dts;
    checks->dts_fell |= fell;
    checks->dts_steps = checks->packets - checks->first_timed_packet;
    checks->previous_dts = dts;
    return fell && demux->format->iformat->flags & AVFMT_TS_DISCONT;
}

/* Returns whether the packet is shown by a later edit than the first. An edit's end also has a
 * hidden keyframe, but what is shown after that one only leads it. */
static bool follow_edits(fp_packet_checks *checks, const AVPacket *packet) {
    bool rewinds = packet->pos <= checks->previous_position;
    checks->previous_position = packet->pos;
    if (checks->info.key && checks->any_shown) {
        if (rewinds)
            checks->later_edit_pts = INT64_MIN;
        else if (packet->flags & AV_PKT_FLAG_DISCARD)
            checks->later_edit_pts = FP_MIN(checks->later_edit_pts, packet->pts);
    }
    return checks->shown && packet->pts >= checks->later_edit_pts;
}

/* Why only a decoder can tell what comes of the packet, or NULL. */
static const char *find_doubt(fp_packet_checks *checks, const fp_demux *demux) {
    const AVPacket *packet = demux->packet;
    const fp_codec *codec = checks->inspector.codec;
    bool pts_stumbles = follow_pts(checks, packet);
    bool dts_stumbles = follow_dts(checks, demux);
    bool in_later_edit = demux->container->has_edits && follow_edits(checks, packet);

    if (!codec)
        return "a codec whose headers are not read";
    if (packet->flags & AV_PKT_FLAG_CORRUPT || checks->info.broken)
        return "a damaged packet";
    if (checks->info.needs_decode)
        return "a packet that only a decoder can judge";
    if (in_later_edit)
        return "several edits";
    if (pts_stumbles || dts_stumbles)
        return "times that contradict the pictures' order";
    if (packet->flags & AV_PKT_FLAG_DISCARD && !codec->obeys_edits)
        return "an edit that this codec's decoder does not obey";
    if (checks->packets > 1 && av_packet_get_side_data(packet, AV_PKT_DATA_NEW_EXTRADATA, NULL))
        return "a new codec configuration";
    return NULL;
}

static fp_demand choose_effort(const fp_packet_checks *checks, const fp_demux *demux,
                               const char *doubt) {
    const fp_packet_info *info = &checks->info;
    bool is_first = checks->packets == 1;
    if (is_first && !info->key && checks->inspector.codec)
        return (fp_demand){FP_DECODE_HEAD, "it does not start with a keyframe"};
    bool may_be_fragment = demux->unparsed && demux->container->is_broadcast;
    if (may_be_fragment && (doubt || info->empty))
        return (fp_demand){.effort = FP_THOROUGH_SCAN};
    if (doubt)
        return (fp_demand){FP_DECODE_ALL, doubt};

    /* A decoder starts with the delay that the container or the analysis has found. */
    if (info->needed_delay > demux->stream->codecpar->video_delay) {
        fp_effort effort = demux->thorough ? FP_DECODE_ALL : FP_THOROUGH_SCAN;
        return (fp_demand){effort, "more reordering than the decoder expects"};
    }
    if ((is_first && !info->closed) || (checks->leading && checks->shown))
        return (fp_demand){FP_DECODE_HEAD, "it starts inside an open GOP"};

    bool should_have_time = demux->unparsed && !fp_demux_guesses_times(demux);
    if (should_have_time && demux->packet->pts == AV_NOPTS_VALUE)
        return (fp_demand){.effort = FP_THOROUGH_SCAN};
    return (fp_demand){.effort = FP_QUICK_SCAN};
}

fp_demand fp_packet_checks_read(fp_packet_checks *checks, const fp_demux *demux) {
    const AVPacket *packet = demux->packet;
    const fp_packet_info *info = &checks->info;
    bool discarded = packet->flags & AV_PKT_FLAG_DISCARD;
    checks->info = fp_demux_inspect(demux, &checks->inspector);
    checks->packets++;
    checks->shown = !discarded && !info->hidden;
    if (info->key && !checks->keys)
        checks->first_key_pts = packet->pts;
    checks->keys += info->key;
    checks->leading = is_leading(checks, packet);
    const char *doubt = find_doubt(checks, demux);

    checks->any_shown |= checks->shown;
    checks->any_broken |= info->broken;
    checks->unedited_packets += !discarded;
    checks->lacks_pts |= checks->shown && packet->pts == AV_NOPTS_VALUE;
    checks->headers_change |= info->new_headers && checks->packets > 1;
    return choose_effort(checks, demux, doubt);
}
