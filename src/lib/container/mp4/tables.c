/* The sample tables. Each must describe exactly the samples that stsz counts. */
#include "lib/container/mp4/box.h"
#include "lib/container/mp4/track.h"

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

    if (!read_times(track, found.stts))
        return fp_track_decline(track, "decoding times that do not fit the samples");
    if (!read_shifts(track, found.ctts))
        return fp_track_decline(track, "presentation times that do not fit the samples");
    sample_sizes each = {.next = common_size ? found.stsz.data + 4 : sizes.at,
                         .stride = common_size ? 0 : 4};
    if (!read_places(track, &found, each))
        return false;
    if (!read_keys(track, found.stss))
        return fp_track_decline(track, "a keyframe table that does not fit the samples");
    return true;
}
