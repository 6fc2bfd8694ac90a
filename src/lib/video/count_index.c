#include "lib/video/count_index.h"

#include "lib/video/spot_checks.h"
#include "lib/video/walk.h"

/* Joined cuts of open-GOP video lose pictures at the joint. The index shows only that time
 * stumbles there. The times are in display order. */
static bool runs_smoothly(const fp_count *count) {
    const fp_ints *times = &count->timeline.times;
    if (times->count == 1)
        return true;
    uint64_t mean = (uint64_t)(times->at[times->count - 1] - times->at[0]) / (times->count - 1);
    return count->shortest_step * 2 >= mean && count->longest_step * 2 <= mean * 3;
}

/* FFmpeg's muxers move a picture that is due before it is decoded to just after that time. The
 * times then no longer show the pictures' order, and two of them are all but equal. */
static bool has_nudged_times(const fp_count *count, fp_ratio tick) {
    enum { LEAST_MEAN_STEP = 8 }; /* in nudges */
    const fp_ints *times = &count->timeline.times;
    int64_t nudge = FP_MAX(tick.den / (tick.num * 1000), 1); /* a tick, or a millisecond */
    int64_t span = times->at[times->count - 1] - times->at[0];
    if (span / (int64_t)times->count < LEAST_MEAN_STEP * nudge)
        return false;
    return count->shortest_step <= (uint64_t)nudge;
}

/* Puts a time at `place`, or before the later times among the last few. That orders any usual
 * stream on the way, and spares fp_count_order its sort. */
static void insert_time(const fp_ints *times, int64_t *place, int64_t time) {
    const int64_t *limit = place - FP_MIN(place - times->at, FP_MOST_DELAY);
    for (; place > limit && place[-1] > time; place--)
        *place = place[-1];
    *place = time;
}

/* Gives the count the times of the entries that are shown, in display order. */
static bool collect_times(fp_source *source, fp_index *index, fp_count *count) {
    const fp_index_entry *first = &index->entries.at[index->first];
    const fp_index_entry *end = &index->entries.at[index->end];
    fp_ints *times = &count->timeline.times;
    if (!FP_TRY_RESERVE(times, index->end - index->first))
        return fp_decline_for_memory(index, source);

    int64_t *next = times->at;
    int64_t delay = index->delay, key_time = INT64_MIN, latest = INT64_MIN;
    bool open_gop = false;
    for (const fp_index_entry *entry = first; entry < end; entry++) {
        int64_t time = fp_entry_time(entry) + delay;
        if (entry->key) {
            key_time = time;
            if (!entry->hidden && time < latest)
                return fp_decline(index, "joined pieces that overlap");
            if (!entry->hidden && !fp_count_add_key(count, time, entry - index->entries.at))
                return fp_decline_for_memory(index, source);
        }
        if (entry->hidden)
            continue;
        if (time < key_time)
            open_gop = true;
        if (time < latest)
            insert_time(times, next++, time);
        else
            *next++ = latest = time;
    }
    times->count = (size_t)(next - times->at);
    if (!times->count || !first->key)
        return fp_decline(index, "it does not start with a keyframe");

    fp_count_order(count);
    if (count->warnings & FP_UNRELIABLE_TIMESTAMPS)
        return fp_decline(index, "times that repeat");
    if (times->at[0] < fp_entry_time(first) + delay)
        return fp_decline(index, "pictures that lead the first keyframe");
    if (open_gop && !runs_smoothly(count))
        return fp_decline(index, "open GOPs at an uneven pace");
    if (index->has_shifts && has_nudged_times(count, index->tick))
        return fp_decline(index, "reordered pictures whose times are all but equal");
    return true;
}

/* A hidden frame in a packet of its own, or one that is not coded, shows in an index only as a tiny
 * packet or an uneven pace. Reordered MPEG-4 may be packed, or lose pictures at a joint.
 * Under an edit, VP9 may lose a picture that it shows for a second time. */
static bool may_hide_packets(const fp_index *index) {
    enum { LONGEST_NOT_CODED = 19 }; /* FFmpeg's MAX_NVOP_SIZE */
    const fp_index_entries *entries = &index->entries;
    const fp_inspector *inspector = &index->inspector;
    if (index->has_shifts || index->keys_unsure || inspector->reordering ||
        inspector->mpeg4.is_packed)
        return true;
    int64_t span = entries->at[entries->count - 1].decode_time - entries->at[0].decode_time;
    int64_t mean = span / (int64_t)FP_MAX(entries->count - 1, 1);
    uint32_t least_size = inspector->codec == &fp_mpeg4 ? LONGEST_NOT_CODED + 1 : 0;
    bool is_doubtful = false;
    for (size_t i = 1; i < entries->count; i++) {
        int64_t step = entries->at[i].decode_time - entries->at[i - 1].decode_time;
        is_doubtful |= step * 2 < mean || entries->at[i].size < least_size;
        is_doubtful |= entries->at[i].hidden;
    }
    return is_doubtful || entries->at[0].hidden;
}

static bool count_by_tables(fp_reader *reader, fp_needs needs, fp_index *index, fp_count *count) {
    if (!collect_times(reader->source, index, count))
        return false;
    bool hides_frames = count->timeline.times.count < index->entries.count;
    if (hides_frames && !index->inspector.codec->obeys_edits)
        return fp_decline(index, "an edit that this codec's decoder does not obey");
    if (needs == FP_NEEDS_KEYFRAMES && index->keys_unsure)
        return fp_decline(index, "keyframes that the index is unsure of");
    return fp_spot_check_packets(reader, index, needs == FP_NEEDS_KEYFRAMES);
}

static bool walk_entries(fp_packet_walk *walk, fp_needs needs) {
    const fp_index *index = walk->index;
    for (size_t i = index->first; i < index->end; i++)
        if (!fp_packet_walk_take(walk, &index->entries.at[i]))
            return false;
    return fp_packet_walk_finish(walk, needs);
}

static bool count_entries(fp_packet_walk *walk, fp_needs needs, bool sees_every_packet) {
    fp_index *index = walk->index;
    if (walk->checks.packets) /* the container's reader has walked them */
        return fp_packet_walk_finish(walk, needs);
    if (index->inspector.codec->hides_packets)
        sees_every_packet |= needs == FP_NEEDS_KEYFRAMES || may_hide_packets(index);
    if (sees_every_packet)
        return walk_entries(walk, needs);
    return count_by_tables(walk->reader, needs, index, walk->count);
}

bool fp_count_by_index(fp_reader *reader, const fp_container *container, fp_needs needs,
                       bool sees_every_packet, fp_index *index, fp_count *count) {
    fp_packet_walk walk = {
        .reader = reader, .container = container, .index = index, .count = count};
    *index = (fp_index){.check = fp_packet_walk_take,
                        .context = &walk,
                        .entries = {.at = index->entries.at, .capacity = index->entries.capacity}};
    bool ok = container->read_index
                  ? container->read_index(reader, index)
                  : fp_decline(index, "a container that is not counted by its index");
    index->context = NULL;
    if (!ok || !count_entries(&walk, needs, sees_every_packet))
        return false;

    count->codec = index->codec;
    count->stream = index->stream;
    count->width = index->width;
    count->height = index->height;
    count->needs_every_picture = index->inspector.needs_every_picture;
    count->rate = index->rate;
    count->timeline.tick = index->tick;
    if (count->timeline.times.count < index->entries.count)
        count->warnings |= FP_HIDDEN_FRAMES;
    if (index->hdr || index->inspector.hdr)
        count->warnings |= FP_HDR;
    fp_count_orient(count, index->matrix);
    return fp_count_settle(count) || fp_decline_for_memory(index, reader->source);
}
