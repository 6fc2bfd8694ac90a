#include "lib/video/count/checks.h"

#include "lib/video/count/timestamps.h"

void fp_packet_checks_start(fp_packet_checks *checks, fp_inspector *inspector,
                            fp_stream_traits traits) {
    *checks = (fp_packet_checks){
        .inspector = inspector,
        .traits = traits,
        .first_key_pts = FP_NO_TIME,
        .previous_pts = FP_NO_TIME,
        .latest_pts = INT64_MIN,
        .previous_dts = FP_NO_TIME,
        .previous_position = -1,
        .later_edit_pts = INT64_MAX,
    };
}

/* Whether the latest packet is stored or shown before the first keyframe. `keys` must already
 * include it. */
static bool is_leading(fp_packet_checks *checks) {
    const fp_packet_info *info = &checks->info;
    if (info->empty)
        return checks->leading;
    if (!checks->keys)
        return true;
    if (checks->keys > 1 || info->key)
        return false;

    /* It lies between the first two keyframes. Without times, the order of the pictures tells. */
    bool is_another_leader = checks->leading && info->disposable;
    if (info->direction >= 0 && !is_another_leader)
        checks->past_first_references = true;
    bool is_earlier = checks->pts != FP_NO_TIME && checks->pts < checks->first_key_pts;
    return is_earlier || !checks->past_first_references;
}

/* Returns whether the pts contradicts the order that the codec's headers give, or puts a
 * keyframe before an earlier picture. */
static bool follow_pts(fp_packet_checks *checks) {
    const fp_packet_info *info = &checks->info;
    int64_t pts = checks->shown ? checks->pts : FP_NO_TIME;
    int64_t previous = checks->previous_pts;
    if (!info->hidden)
        checks->previous_pts = pts;
    if (pts == FP_NO_TIME)
        return false;

    bool key_is_early = info->key && pts < checks->latest_pts;
    checks->latest_pts = FP_MAX(checks->latest_pts, pts);
    if (key_is_early)
        return true;
    if (previous == FP_NO_TIME)
        return false;
    return (info->direction > 0 && pts < previous) || (info->direction < 0 && pts > previous);
}

/* Measures the packet rate. Returns whether the dts jumps back, in a format where that means
 * that streams were joined. */
static bool follow_dts(fp_packet_checks *checks, int64_t dts) {
    if (!fp_time_is_usable(dts))
        return false;
    int64_t previous = checks->previous_dts;
    int64_t steps = checks->packets - checks->previous_timed_packet;
    checks->previous_dts = dts;
    checks->previous_timed_packet = checks->packets;
    if (previous == FP_NO_TIME)
        return false;

    bool fell = dts < previous;
    bool jumps = fell || (dts - previous) / steps > checks->traits.longest_step;
    if (checks->traits.may_be_joined && jumps)
        return fell;
    checks->dts_fell |= fell;
    checks->dts_steps += steps;
    checks->dts_span = FP_MIN(checks->dts_span + FP_MAX(dts - previous, 0), FP_TIME_BOUND);
    return false;
}

/* Returns whether the packet is shown by a later edit than the first. A hidden keyframe may
 * start such an edit. One also follows the end of an edit, but the pictures shown after it then
 * have earlier times. */
static bool follow_edits(fp_packet_checks *checks, const fp_packet_marks *marks) {
    bool rewinds = marks->position <= checks->previous_position;
    checks->previous_position = marks->position;
    if (checks->info.key && checks->any_shown) {
        if (rewinds)
            checks->later_edit_pts = INT64_MIN;
        else if (marks->discarded)
            checks->later_edit_pts = FP_MIN(checks->later_edit_pts, checks->pts);
    }
    return checks->shown && checks->pts >= checks->later_edit_pts;
}

/* Whether the container has only decoding times, while the pictures may be reordered. */
static bool lacks_times(const fp_packet_checks *checks) {
    return checks->traits.guesses_times && checks->inspector->reordering != FP_NEVER_REORDERS;
}

/* The reason why only a decoder can tell whether the packet gives a frame, or NULL. */
static const char *reason_to_decode(fp_packet_checks *checks, const fp_packet_marks *marks) {
    const fp_codec *codec = checks->inspector->codec;
    bool pts_is_wrong = follow_pts(checks);
    bool dts_is_wrong = follow_dts(checks, marks->dts);
    bool in_later_edit = checks->traits.may_have_edits && follow_edits(checks, marks);

    if (!codec)
        return "a codec whose headers are not read";
    if (marks->corrupt || checks->info.broken)
        return "a damaged packet";
    if (checks->info.needs_decode)
        return "a packet that only a decoder can judge";
    if (checks->info.out_of_turn && !lacks_times(checks))
        return "packed pictures, which have other packets' times";
    if (in_later_edit)
        return "several edits";
    if (pts_is_wrong || dts_is_wrong)
        return "times that contradict the pictures' order";
    /* When VP9 shows a picture again, its decoder hides it if an edit hid the packet that first
     * decoded it. */
    bool confuses_edit = checks->info.shows_earlier && checks->gop_is_edited;
    if (confuses_edit || (marks->discarded && !codec->obeys_edits))
        return "an edit that this codec's decoder does not obey";
    if (checks->packets > 1 && marks->has_new_extradata)
        return "a new codec configuration";
    return NULL;
}

static fp_demand choose_effort(const fp_packet_checks *checks, const char *doubt) {
    const fp_packet_info *info = &checks->info;
    const fp_stream_traits *traits = &checks->traits;
    bool is_first = checks->packets == 1;
    if (is_first && !info->key && checks->inspector->codec)
        return (fp_demand){FP_DECODE_HEAD, "it does not start with a keyframe"};
    if (traits->may_be_pieces && (doubt || info->empty))
        return (fp_demand){FP_THOROUGH_SCAN, "packets that may be pieces of pictures"};
    if (doubt)
        return (fp_demand){FP_DECODE_ALL, doubt};

    /* A decoder starts with the delay that the container or FFmpeg's analysis has found. */
    if (info->needed_delay > traits->delay) {
        fp_effort effort = traits->thorough ? FP_DECODE_ALL : FP_THOROUGH_SCAN;
        return (fp_demand){effort, "more reordering than the decoder expects"};
    }
    if ((is_first && !info->closed) || (checks->leading && checks->shown))
        return (fp_demand){FP_DECODE_HEAD, "it starts inside an open GOP"};
    if (traits->has_all_times && checks->pts == FP_NO_TIME)
        return (fp_demand){FP_THOROUGH_SCAN, "a packet without a time"};
    return (fp_demand){.effort = FP_QUICK_SCAN};
}

fp_demand fp_packet_checks_read(fp_packet_checks *checks, const fp_packet *packet,
                                const fp_packet_marks *marks) {
    const fp_packet_info *info = &checks->info;
    fp_inspect(checks->inspector, packet, &checks->info);
    checks->pts = lacks_times(checks) ? FP_NO_TIME : marks->pts;
    checks->packets++;
    checks->shown = !marks->discarded && !info->hidden;
    if (info->key && !checks->keys)
        checks->first_key_pts = checks->pts;
    checks->keys += info->key;
    checks->gop_is_edited = marks->discarded || (checks->gop_is_edited && !info->key);
    checks->leading = is_leading(checks);
    const char *doubt = reason_to_decode(checks, marks);

    checks->any_shown |= checks->shown;
    checks->any_broken |= info->broken;
    checks->unedited_packets += !marks->discarded;
    checks->lacks_pts |= checks->shown && checks->pts == FP_NO_TIME;
    checks->headers_change |= info->new_headers && checks->packets > 1;
    return choose_effort(checks, doubt);
}

const char *fp_packet_checks_end(const fp_packet_checks *checks) {
    /* If the decoder holds a picture back, it shows that one instead, and only its time differs. */
    bool may_repeat = checks->info.may_repeat && !lacks_times(checks);
    return may_repeat ? "a last picture that is not coded" : NULL;
}
