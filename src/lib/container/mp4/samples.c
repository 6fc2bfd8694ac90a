/* The samples that the moov box lists, and which of them are shown. */
#include <libavutil/rational.h>
#include <limits.h>

#include "lib/container/mp4/mp4.h"

/* The sample tables, which must each describe exactly the samples that stsz counts ------------ */

typedef struct {
    fp_bytes stsz, stsc, stco, co64, stts, ctts, stss;
} boxes;

static bool read_times(fp_track *track, fp_bytes stts) {
    fp_entries runs;
    if (!fp_box_table(stts, 4, 8, &runs))
        return false;
    fp_index_entry *sample = track->index->entries.at;
    size_t left = track->index->entries.count;
    int64_t time = 0;
    for (size_t i = 0; i < runs.count; i++) {
        uint32_t count = fp_be32(runs.at + 8 * i), duration = fp_be32(runs.at + 8 * i + 4);
        if (!count || count > left || duration > INT32_MAX)
            return false;
        for (left -= count; count--; time += duration)
            sample++->decode_time = time;
    }
    track->next_time = track->total_duration = time;
    return !left;
}

static bool read_shifts(fp_track *track, fp_bytes ctts) {
    fp_entries runs = {0};
    if (ctts.data && !fp_box_table(ctts, 4, 8, &runs))
        return false;
    fp_index_entry *sample = track->index->entries.at;
    const fp_index_entry *end = sample + track->index->entries.count;
    track->index->has_shifts = runs.count;
    if (!runs.count) {
        while (sample < end)
            sample++->shift = 0;
        return true;
    }
    int32_t lowest = INT32_MAX, highest = INT32_MIN;
    for (const uint8_t *run = runs.at; run < runs.at + 8 * runs.count; run += 8) {
        uint32_t count = fp_be32(run);
        int32_t shift = (int32_t)fp_be32(run + 4);
        lowest = FP_MIN(lowest, shift);
        highest = FP_MAX(highest, shift);
        /* Nearly every run is of one sample, which is much faster without the loop. */
        if (count == 1 && sample < end) {
            sample++->shift = shift;
            continue;
        }
        if (count > end - sample)
            return false;
        while (count--)
            sample++->shift = shift;
    }
    track->lowest_shift = lowest;
    track->highest_shift = highest;
    return sample == end && fp_shift_is_usable(lowest) && fp_shift_is_usable(highest);
}

static bool read_keys(fp_track *track, fp_bytes stss) {
    fp_index_entries *samples = &track->index->entries;
    if (!stss.data) {
        for (size_t i = 0; i < samples->count; i++)
            samples->at[i].key = true;
        track->index->keys_unsure |= samples->count > 1;
        return true;
    }
    fp_entries keys;
    if (!fp_box_table(stss, 4, 4, &keys))
        return false;
    for (size_t i = 0, previous = 0; i < keys.count; i++) {
        uint32_t number = fp_be32(keys.at + 4 * i);
        if (number <= previous || number > samples->count)
            return false;
        samples->at[number - 1].key = true;
        previous = number;
    }
    return true;
}

/* The sizes that are not read yet. The stride is 0 where all samples share one size. */
typedef struct {
    const uint8_t *next;
    size_t stride;
} sample_sizes;

/* Gives `count` samples their sizes and offsets, in a chunk that starts at `start`. */
static bool place_chunk(fp_track *track, sample_sizes *sizes, fp_index_entry *sample, size_t count,
                        uint64_t start) {
    uint64_t offset = start;
    for (const fp_index_entry *end = sample + count; sample < end; sample++) {
        uint32_t size = fp_be32(sizes->next);
        if (!fp_track_check_size(track, size))
            return false;
        /* With all three bit fields set together, this is one store. */
        sample->size = size & FP_MAX_ENTRY_SIZE;
        sample->key = sample->hidden = false;
        sample->offset = (int64_t)offset;
        offset += size;
        sizes->next += sizes->stride;
    }
    return fp_track_claim(track, (int64_t)start, (int64_t)(offset - start));
}

static bool read_places(fp_track *track, const boxes *found, sample_sizes sizes) {
    static const char disagree[] = "chunk tables that do not fit the samples";
    bool wide = found->co64.data;
    fp_entries runs, chunks;
    if (!fp_box_table(found->stsc, 4, 12, &runs) ||
        !fp_box_table(wide ? found->co64 : found->stco, 4, wide ? 8 : 4, &chunks))
        return fp_track_decline(track, disagree);
    fp_index_entry *sample = track->index->entries.at;
    size_t left = track->index->entries.count, chunk = 0;
    for (size_t run = 0; run < runs.count; run++) {
        const uint8_t *at = runs.at + 12 * run;
        size_t per_chunk = fp_be32(at + 4);
        size_t end = run + 1 < runs.count ? (size_t)fp_be32(at + 12) - 1 : chunks.count;
        if (fp_be32(at) != chunk + 1 || end <= chunk || end > chunks.count || !per_chunk ||
            fp_be32(at + 8) != 1)
            return fp_track_decline(track, disagree);
        for (; chunk < end; chunk++) {
            uint64_t start = wide ? fp_be64(chunks.at + 8 * chunk) : fp_be32(chunks.at + 4 * chunk);
            if (per_chunk > left)
                return fp_track_decline(track, disagree);
            if (!place_chunk(track, &sizes, sample, per_chunk, start))
                return false;
            sample += per_chunk;
            left -= per_chunk;
        }
    }
    return !left || fp_track_decline(track, disagree);
}

static boxes find_tables(fp_index *index, fp_bytes stbl) {
    boxes found = {0};
    for (fp_box box; fp_box_next(&stbl, &box);) {
        if (box.type == fp_tag("stsz"))
            found.stsz = box.body;
        else if (box.type == fp_tag("stsc"))
            found.stsc = box.body;
        else if (box.type == fp_tag("stco"))
            found.stco = box.body;
        else if (box.type == fp_tag("co64"))
            found.co64 = box.body;
        else if (box.type == fp_tag("stts"))
            found.stts = box.body;
        else if (box.type == fp_tag("ctts"))
            found.ctts = box.body;
        else if (box.type == fp_tag("stss"))
            found.stss = box.body;
        else if (box.type == fp_tag("stps"))
            index->keys_unsure = true;
        else if (box.type == fp_tag("sbgp") && box.body.size >= 8)
            index->keys_unsure |= fp_be32(box.body.data + 4) == fp_tag("rap ");
    }
    return found;
}

bool fp_mp4_read_tables(fp_track *track, fp_bytes stbl) {
    boxes found = find_tables(track->index, stbl);
    fp_entries sizes;
    uint32_t common_size = found.stsz.size >= 8 ? fp_be32(found.stsz.data + 4) : 0;
    if (!fp_box_table(found.stsz, 8, common_size ? 0 : 4, &sizes))
        return fp_track_decline(track, "a broken table of sizes");
    if ((uint64_t)sizes.count * common_size > (uint64_t)track->source->size)
        return fp_track_decline(track, "samples outside the file");
    if (!fp_track_reserve(track, sizes.count))
        return false;
    track->moov_samples = track->index->entries.count = sizes.count;

    /* The first three steps each fill their own members of every entry. */
    if (!read_times(track, found.stts))
        return fp_track_decline(track, "decoding times that do not fit the samples");
    if (!read_shifts(track, found.ctts))
        return fp_track_decline(track, "presentation times that do not fit the samples");
    sample_sizes each = {.next = common_size ? found.stsz.data + 4 : sizes.at,
                         .stride = common_size ? 0 : 4};
    bool are_placed = read_places(track, &found, each);
    if (!read_keys(track, found.stss))
        return fp_track_decline(track, "a keyframe table that does not fit the samples");
    return are_placed;
}

/* The edit list, applied as FFmpeg's mov demuxer does ----------------------------------------- */

/* The last keyframe that is not after the edit's start. */
static size_t first_of_edit(const fp_track *track) {
    size_t first = 0;
    const fp_index_entries *samples = &track->index->entries;
    for (size_t i = 0; i < samples->count && samples->at[i].decode_time <= track->edit_start; i++)
        if (samples->at[i].key && fp_entry_time(&samples->at[i]) <= track->edit_start)
            first = i;
    return first;
}

/* FFmpeg delays fragments by the most negative shift that it has read so far. With a segment
 * index, it reads only the first fragment before it states the rate. */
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
