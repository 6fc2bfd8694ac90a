/* Which samples are shown, and when: the edit list, applied the way FFmpeg's mov demuxer does. */
#include <libavutil/rational.h>
#include <limits.h>

#include "lib/container/mp4/track.h"

/* The last keyframe that is not after the edit's start. */
static size_t first_of_edit(const fp_track *track) {
    size_t first = 0;
    const fp_index_entries *samples = &track->index->entries;
    for (size_t i = 0; i < samples->count && samples->at[i].decode_time <= track->edit_start; i++)
        if (samples->at[i].key && fp_entry_time(&samples->at[i]) <= track->edit_start)
            first = i;
    return first;
}

/* FFmpeg reads up to the first keyframe that reaches the edit's end, or if reordered the second. */
static size_t end_of_edit(const fp_track *track, size_t first) {
    const fp_index_entries *samples = &track->index->entries;
    int keys_left = track->index->has_shifts ? 2 : 1;
    for (size_t i = first; i + 1 < samples->count; i++) {
        const fp_index_entry *sample = &samples->at[i];
        if (!sample->key)
            continue;
        int64_t shown_until = sample[1].decode_time + sample->shift;
        keys_left -= shown_until >= track->edit_start + track->edit_duration;
        if (!keys_left)
            return i + 1;
    }
    return samples->count;
}

/* FFmpeg delays fragments by the most negative shift that it has read so far, and with a segment
 * index it reads only the first fragment before it states the rate. */
static bool delay_fragments(fp_track *track) {
    fp_index *index = track->index;
    const fp_index_entries *samples = &index->entries;
    int32_t lowest = 0;
    for (size_t i = 0; i < samples->count; i++) {
        if (samples->at[i].shift >= lowest)
            continue;
        if (track->moov_samples || i >= track->first_fragment_end)
            return fp_decline(index, "negative shifts that FFmpeg meets late");
        lowest = samples->at[i].shift;
    }
    bool steady = (fp_int128)track->first_fragment_duration * samples->count ==
                  (fp_int128)track->total_duration * track->first_fragment_end;
    if (!steady && track->has_segment_index)
        return fp_decline(index, "a rate that changes behind the first fragment");
    if (track->has_edit && track->moov_samples)
        return fp_decline(index, "an edit over both tables and fragments");
    index->delay = track->edit_delay - track->edit_start - lowest;
    index->hides_reordering = true;
    return true;
}

static bool hide_outside_edit(fp_track *track) {
    fp_index *index = track->index;
    index->first = first_of_edit(track);
    index->end = end_of_edit(track, index->first);
    int64_t from = track->edit_start, until = from + track->edit_duration;
    int64_t first_time = INT64_MAX, first_decode_time = INT64_MAX;
    const fp_index_entry *end = index->entries.at + index->end;
    for (fp_index_entry *sample = index->entries.at + index->first; sample < end; sample++) {
        int64_t time = fp_entry_time(sample);
        if (time < from || time >= until) {
            sample->hidden = true;
        } else {
            first_time = FP_MIN(first_time, time);
            first_decode_time = FP_MIN(first_decode_time, sample->decode_time);
        }
    }
    if (first_time == INT64_MAX)
        return fp_decline(index, "an edit that shows nothing");
    if (first_time < first_decode_time)
        return fp_decline(index, "an edit whose first frame is shown before it is decoded");
    index->delay = track->edit_delay - first_time;
    return true;
}

bool fp_mp4_apply_edits(fp_track *track) {
    fp_index *index = track->index;
    size_t count = index->entries.count;
    if (!count || !track->total_duration)
        return fp_decline(index, "no samples with a duration");
    AVRational rate;
    av_reduce(&rate.num, &rate.den, (int64_t)count * track->timescale, track->total_duration,
              INT_MAX);
    index->rate = (fp_ratio){rate.num, rate.den};
    index->tick = (fp_ratio){1, track->timescale};
    index->end = count;
    if (count > track->moov_samples)
        return delay_fragments(track);
    return !track->has_edit || hide_outside_edit(track);
}
