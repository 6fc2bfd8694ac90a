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

/* FFmpeg reads up to the first keyframe that reaches the edit's end, or up to the second where
 * pictures are reordered. No sample before `first` reaches it. */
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

/* The first sample that could be on screen at the edit's end, even with the highest shift. */
static size_t first_near_edit_end(const fp_track *track) {
    const fp_index *index = track->index;
    int64_t latest = track->edit_start + track->edit_duration - track->highest_shift;
    size_t sample = index->entries.count - 1;
    while (sample > index->first && index->entries.at[sample].decode_time >= latest)
        sample--;
    return sample;
}

/* Hides a sample that lies outside the edit. Otherwise it may lower *first_time. */
static void apply_edit(const fp_track *track, fp_index_entry *sample, int64_t *first_time) {
    int64_t time = fp_entry_time(sample);
    if (time < track->edit_start || time >= track->edit_start + track->edit_duration)
        sample->hidden = true;
    else
        *first_time = FP_MIN(*first_time, time);
}

/* Only samples near the edit's two ends can lie outside it, or be the first that is shown. */
static bool hide_outside_edit(fp_track *track) {
    fp_index *index = track->index;
    fp_index_entry *samples = index->entries.at;
    index->first = first_of_edit(track);
    size_t near_end = first_near_edit_end(track);
    index->end = end_of_edit(track, near_end);
    int64_t first_time = INT64_MAX;
    for (size_t i = index->first;
         i < near_end && samples[i].decode_time + track->lowest_shift < first_time; i++)
        apply_edit(track, &samples[i], &first_time);
    for (size_t i = near_end; i < index->end; i++)
        apply_edit(track, &samples[i], &first_time);
    if (first_time == INT64_MAX)
        return fp_decline(index, "an edit that shows nothing");
    const fp_index_entry *first_decoded = &samples[index->first];
    while (first_decoded->hidden)
        first_decoded++;
    if (first_time < first_decoded->decode_time)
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
