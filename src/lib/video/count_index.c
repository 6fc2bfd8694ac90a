#include "lib/video/count_index.h"

#include <errno.h>

#include "lib/video/spot_checks.h"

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

static bool fail_for_memory(fp_source *source, fp_index *index) {
    source->failure = ENOMEM;
    return fp_decline(index, "out of memory");
}

/* Gives the count the times of the entries that are shown, in display order. */
static bool collect_times(fp_source *source, fp_index *index, fp_count *count) {
    const fp_index_entry *first = &index->entries.at[index->first];
    const fp_index_entry *end = &index->entries.at[index->end];
    fp_ints *times = &count->timeline.times;
    if (!FP_TRY_RESERVE(times, index->end - index->first))
        return fail_for_memory(source, index);

    int64_t *next = times->at;
    int64_t delay = index->delay, key_time = INT64_MIN, latest = INT64_MIN;
    bool open_gop = false;
    for (const fp_index_entry *entry = first; entry < end; entry++) {
        int64_t time = fp_entry_time(entry) + delay;
        key_time = entry->key ? time : key_time;
        if (entry->hidden)
            continue;
        if (entry->key && time < latest)
            return fp_decline(index, "joined pieces that overlap");
        if (entry->key && !fp_ints_try_add(&count->key_times, time))
            return fail_for_memory(source, index);
        latest = FP_MAX(latest, time);
        open_gop |= time < key_time;
        *next++ = time;
    }
    times->count = (size_t)(next - times->at);
    if (!times->count || !first->key)
        return fp_decline(index, "it does not start with a keyframe");

    fp_count_order(count);
    if (count->warnings & FP_UNRELIABLE_TIMESTAMPS)
        return fp_decline(index, "times that repeat");
    if (times->at[0] < fp_entry_time(first) + delay)
        return fp_decline(index, "pictures that lead the first keyframe");
    if (open_gop && !runs_smoothly(times))
        return fp_decline(index, "open GOPs at an uneven pace");
    return true;
}

bool fp_count_by_index(fp_reader *reader, const fp_container *container, fp_needs needs,
                       fp_index *index, fp_count *count) {
    *index = (fp_index){.entries = {.at = index->entries.at, .capacity = index->entries.capacity}};
    if (!container->read_index)
        return fp_decline(index, "a container that is not counted by its index");
    if (!container->read_index(reader, index) || !collect_times(reader->source, index, count))
        return false;

    bool hides_frames = count->timeline.times.count < index->entries.count;
    if (hides_frames && !index->inspector.codec->obeys_edits)
        return fp_decline(index, "an edit that this codec's decoder does not obey");
    if (needs == FP_NEEDS_KEYFRAMES && index->keys_unsure)
        return fp_decline(index, "keyframes that the index is unsure of");
    if (!fp_spot_check_packets(reader, index, needs == FP_NEEDS_KEYFRAMES))
        return false;

    count->codec = index->codec;
    count->stream = index->stream;
    count->width = index->width;
    count->height = index->height;
    count->rate = index->rate;
    count->timeline.tick = index->tick;
    if (hides_frames)
        count->warnings |= FP_HIDDEN_FRAMES;
    if (index->hdr || index->inspector.hdr)
        count->warnings |= FP_HDR;
    fp_count_orient(count, index->matrix);
    return fp_count_settle(count) || fail_for_memory(reader->source, index);
}
