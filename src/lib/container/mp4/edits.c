#include "lib/container/mp4/edits.h"

#include <libavutil/rational.h>
#include <limits.h>

static int64_t shown_at(const fp_index_entry *sample) {
    return sample->decode_time + sample->shift;
}

/* The last keyframe that is not after the edit's start. */
static size_t first_of_edit(const fp_track *track) {
    size_t first = 0;
    const fp_index_entries *samples = &track->samples;
    for (size_t i = 0; i < samples->count && samples->at[i].decode_time <= track->edit_start; i++)
        if (samples->at[i].key && shown_at(&samples->at[i]) <= track->edit_start)
            first = i;
    return first;
}

/* FFmpeg reads up to the first keyframe that reaches the edit's end; with reordering, the second.
 */
static size_t end_of_edit(const fp_track *track, size_t first) {
    const fp_index_entries *samples = &track->samples;
    int keys_left = track->has_shifts ? 2 : 1;
    for (size_t i = first; i + 1 < samples->count; i++) {
        const fp_index_entry *sample = &samples->at[i];
        if (sample->key &&
            sample[1].decode_time + sample->shift >= track->edit_start + track->edit_duration &&
            !--keys_left)
            return i + 1;
    }
    return samples->count;
}

/* FFmpeg delays fragments by the most negative shift that it has read so far, and with a segment
 * index it reads only the first fragment before it states the rate. */
static bool fragment_delay(const fp_track *track, int64_t *delay) {
    int32_t lowest = 0;
    for (size_t i = 0; i < track->samples.count; i++) {
        if (track->samples.at[i].shift >= lowest)
            continue;
        if (track->moov_samples || i >= track->first_fragment_end)
            return false;
        lowest = track->samples.at[i].shift;
    }
    *delay = track->edit_delay - track->edit_start - lowest;
    bool steady = (fp_int128)track->first_fragment_duration * track->samples.count ==
                  (fp_int128)track->total_duration * track->first_fragment_end;
    return (steady || !track->has_segment_index) && !(track->has_edit && track->moov_samples);
}

/* Joined cuts of open-GOP video lose pictures at the joint. The index shows only that time
 * stumbles there. The times are in display order. */
static bool runs_smoothly(const fp_ints *times) {
    int64_t mean =
        (times->at[times->count - 1] - times->at[0]) / (int64_t)FP_MAX(times->count - 1, 1);
    for (size_t i = 1; i < times->count; i++) {
        int64_t step = times->at[i] - times->at[i - 1];
        if (step * 2 < mean || step * 2 > mean * 3)
            return false;
    }
    return true;
}

bool fp_mp4_apply_edits(const fp_track *track, fp_count *count, size_t *first) {
    const fp_index_entry *samples = track->samples.at;
    bool has_fragments = track->samples.count > track->moov_samples;
    bool edited = track->has_edit && !has_fragments;
    int64_t from = edited ? track->edit_start : INT64_MIN;
    int64_t until = edited ? track->edit_start + track->edit_duration : INT64_MAX;
    int64_t delay = 0, key_time = INT64_MIN, latest = INT64_MIN, first_decode_time = 0;
    if (!track->samples.count || !track->total_duration ||
        (has_fragments && !fragment_delay(track, &delay)))
        return false;
    *first = edited ? first_of_edit(track) : 0;
    size_t end = edited ? end_of_edit(track, *first) : track->samples.count, shown = 0;

    fp_ints *times = &count->timeline.times;
    int64_t *time_of = fp_ints_extend(times, end - *first);
    bool open_gop = false;
    for (size_t i = *first; i < end; i++) {
        int64_t time = shown_at(&samples[i]);
        key_time = samples[i].key ? time : key_time;
        if (time < from || time >= until)
            continue;
        if (samples[i].key && time < latest)
            return false; /* joined pieces overlap */
        if (samples[i].key)
            fp_ints_add(&count->key_times, time);
        latest = FP_MAX(latest, time);
        first_decode_time = shown ? first_decode_time : samples[i].decode_time;
        open_gop |= time < key_time;
        time_of[shown++] = time;
    }
    times->count = shown;
    if (!shown || !samples[*first].key)
        return false;
    fp_count_order(count);
    bool leading_pictures = time_of[0] < shown_at(&samples[*first]);
    if (count->warnings || leading_pictures || (open_gop && !runs_smoothly(times)) ||
        (edited && time_of[0] < first_decode_time))
        return false;

    delay = edited ? track->edit_delay - time_of[0] : delay;
    for (size_t i = 0; i < shown; i++)
        time_of[i] += delay;
    for (size_t i = 0; i < count->key_times.count; i++)
        count->key_times.at[i] += delay;
    count->warnings = shown < track->samples.count ? FP_HIDDEN_FRAMES : 0;
    count->timeline.tick = (fp_ratio){1, track->timescale};
    AVRational rate;
    av_reduce(&rate.num, &rate.den, (int64_t)track->samples.count * track->timescale,
              track->total_duration, INT_MAX);
    count->rate = (fp_ratio){rate.num, rate.den};
    return true;
}
