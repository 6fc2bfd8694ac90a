#include "lib/video/count/index.h"

#include "lib/video/count/checks.h"
#include <stdlib.h>

/* Reading an entry ---------------------------------------------------------------------------- */

/* An entry of the index as a packet, of which only the parts that an inspector asks for are
 * read. It must not move once it is opened. */
typedef struct {
    fp_packet packet;
    fp_reader *reader;
    int64_t offset;
    bool is_walked;
    uint8_t head[FP_PACKET_HEAD];
    uint8_t passed[FP_PACKET_HEAD]; /* a part that the reader has already left behind */
} entry_packet;

static fp_bytes read_part(void *context, size_t offset, size_t size) {
    entry_packet *opened = context;
    int64_t position = opened->offset + (int64_t)offset;
    /* A VP9 packet is read at its end first. Moving the reader back would drop the bytes that it
     * has read ahead. */
    bool turns_back = opened->is_walked && offset && position < opened->reader->recent_start;
    if (turns_back && size <= sizeof opened->passed) {
        size_t got = fp_source_read(opened->reader->source, position, opened->passed, size);
        return (fp_bytes){opened->passed, got};
    }
    fp_bytes bytes = opened->is_walked ? fp_reader_scan(opened->reader, position, size)
                                       : fp_reader_get(opened->reader, position, size, 0);
    bytes.size = FP_MIN(bytes.size, size);
    return bytes;
}

/* `is_walked` says that the next entry will be read too. False if the packet cannot be read. */
static bool open_entry(entry_packet *opened, fp_reader *reader, const fp_index_entry *entry,
                       bool is_walked) {
    size_t size = FP_MIN((size_t)entry->size, sizeof opened->head);
    opened->reader = reader;
    opened->offset = entry->offset;
    opened->is_walked = is_walked;
    fp_bytes head = read_part(opened, 0, size);
    if (head.size < size)
        return false;
    /* The next read may overwrite the reader's copy. With a constant size, memcpy is inlined. */
    if (size == sizeof opened->head)
        memcpy(opened->head, head.data, sizeof opened->head);
    else
        memcpy(opened->head, head.data, size);
    opened->packet = (fp_packet){.bytes = {opened->head, size},
                                 .full_size = entry->size,
                                 .marked_key = entry->key,
                                 .read = read_part,
                                 .context = opened};
    return true;
}

/* Walking every packet ------------------------------------------------------------------------ */

/* Start with `checks` zeroed and the rest set. Where a function returns false, the index says
 * why. */
typedef struct {
    fp_reader *reader;
    const fp_container *container;
    fp_index *index;
    fp_count *count; /* empty */

    fp_packet_checks checks;
} packet_walk;

/* The traits are those that FFmpeg's demuxer would give. */
static void start_checks(packet_walk *walk) {
    fp_index *index = walk->index;
    bool guesses_times = walk->container->has_decode_times_only;
    fp_stream_traits traits = {.guesses_times = guesses_times, .has_all_times = !guesses_times};
    bool states_delay = index->has_shifts && !index->hides_reordering;
    if (states_delay && index->inspector.reordering != FP_REORDERS)
        traits.delay = fp_index_reorder_depth(index);
    fp_packet_checks_start(&walk->checks, &index->inspector, traits);
}

/* Checks the next entry, and adds its time to the count. It serves as an fp_index's `check`. */
static bool walk_entry(void *context, const fp_index_entry *entry) {
    packet_walk *walk = context;
    fp_index *index = walk->index;
    const fp_packet_checks *checks = &walk->checks;
    if (!checks->packets)
        start_checks(walk);
    entry_packet opened;
    if (!open_entry(&opened, walk->reader, entry, true))
        return fp_decline(index, "a packet that cannot be read");
    fp_packet_marks marks = {.pts = fp_entry_time(entry) + index->delay,
                             .dts = entry->decode_time,
                             .discarded = entry->hidden};
    fp_demand demand = fp_packet_checks_read(&walk->checks, &opened.packet, &marks);
    if (demand.effort != FP_QUICK_SCAN)
        return fp_decline(index, demand.reason);
    if (!checks->shown)
        return true;

    bool is_added = fp_ints_try_add(&walk->count->timeline.times, checks->pts);
    if (is_added && checks->info.key)
        is_added = fp_count_add_key(walk->count, checks->pts, entry - index->entries.at);
    return is_added || fp_decline_for_memory(index, walk->reader->source);
}

/* After the last entry: orders the count's times, and gives it what the packets have shown. */
static bool finish_walk(packet_walk *walk, fp_needs needs) {
    fp_index *index = walk->index;
    fp_count *count = walk->count;
    const fp_packet_checks *checks = &walk->checks;
    if (fp_packet_checks_end(checks))
        return fp_decline(index, fp_packet_checks_end(checks));
    if (!count->timeline.times.count)
        return fp_decline(index, "no packet seems to give a frame");
    if (index->inspector.width != index->width || index->inspector.height != index->height)
        return fp_decline(index, "pictures of another size than the container states");
    fp_count_order(count);
    if (needs && count->warnings & FP_UNRELIABLE_TIMESTAMPS)
        return fp_decline(index, "times are asked for, and its own are unreliable");

    count->saw_every_packet = true;
    count->headers_change = checks->headers_change;
    count->packets = checks->unedited_packets;
    count->stores_times = !walk->container->has_decode_times_only;
    count->timeline.tick = index->tick;
    if (!count->stores_times)
        count->packet_rate = fp_count_rate_of(count, checks->dts_steps, 0, checks->dts_span);
    if (index->inspector.size_changes)
        count->warnings |= FP_SIZE_CHANGES;
    return true;
}

/* Spot checks of a table ---------------------------------------------------------------------- */

/* How much of a packet is read. Its first slice usually follows an encoder's message of under 3
 * KiB. */
enum { USUAL_PEEK = 3 << 10, LONGEST_PEEK = 16 << 10 };
enum { ENTRIES_THAT_SHOW_ORDER = 3, ENTRIES_THAT_SHOW_DELAY = 4 };

/* An encoder that puts hidden frames in packets of their own does so within its first group of
 * pictures. One that packs or reorders pictures does so at once. */
static size_t end_of_early_entries(const fp_index *index) {
    enum { PACKING_SHOWS_IN = 4, HIDING_SHOWS_IN = 20 };
    size_t count = index->inspector.codec == &fp_mpeg4 ? PACKING_SHOWS_IN : HIDING_SHOWS_IN;
    return FP_MIN(index->first + count, index->end);
}

/* Reads and parses the start of one packet. */
static fp_packet_info peek(fp_reader *reader, fp_index *index, const fp_index_entry *entry) {
    fp_packet_info info = {0};
    entry_packet opened;
    if (index->inspector.codec->hides_packets) { /* its headers may lie anywhere in the packet */
        bool is_early = entry < index->entries.at + end_of_early_entries(index);
        if (!open_entry(&opened, reader, entry, is_early && fp_reader_is_slow(reader)))
            return (fp_packet_info){.needs_decode = true};
        fp_inspect(&index->inspector, &opened.packet, &info);
        return info;
    }
    const size_t sizes[] = {FP_MIN(entry->size, USUAL_PEEK), FP_MIN(entry->size, LONGEST_PEEK)};
    for (size_t i = 0; i < FP_COUNT(sizes) && !info.count; i++) {
        fp_bytes bytes = fp_reader_get(reader, entry->offset, sizes[i], 0);
        if (bytes.size < sizes[i])
            return (fp_packet_info){.needs_decode = true};
        /* Parse the same bytes however many are cached, so that the answer never depends on the
         * cache. */
        bytes.size = sizes[i];
        fp_packet start = {.bytes = bytes, .full_size = entry->size, .marked_key = entry->key};
        fp_inspect(&index->inspector, &start, &info);
    }
    return info;
}

/* Whether the index's times can be those of the pictures. A muxer that knows no presentation
 * times writes no ctts box, even for reordered pictures. */
static bool times_follow_pictures(fp_reader *reader, fp_index *index) {
    fp_reordering reordering = index->inspector.reordering;
    if (index->has_shifts || reordering == FP_NEVER_REORDERS ||
        index->entries.count < ENTRIES_THAT_SHOW_ORDER)
        return true;
    for (size_t i = index->first + 1;
         i < index->first + ENTRIES_THAT_SHOW_ORDER && i < index->entries.count; i++) {
        fp_packet_info info = peek(reader, index, &index->entries.at[i]);
        if (info.needs_decode || info.empty || info.direction < 0)
            return false;
    }
    return reordering == FP_MAY_REORDER;
}

/* Whether FFmpeg's decoder will hold back enough pictures. It learns how many from the moov box,
 * but not from fragments. There it goes by the stream's headers or its first pictures, and drops
 * any picture that is reordered further. */
static bool delay_is_foreseen(const fp_index *index) {
    fp_reordering reordering = index->inspector.reordering;
    bool is_guessed = reordering == FP_MAY_REORDER && index->hides_reordering;
    if (!index->has_shifts || (!is_guessed && reordering != FP_NEVER_REORDERS))
        return true;
    fp_reorder_window window = {0};
    int delay = 0;
    for (size_t i = 0; i < index->entries.count; i++) {
        const fp_index_entry *entry = &index->entries.at[i];
        int depth = fp_reorder_window_add(&window, fp_entry_time(entry));
        if (depth > delay && (!is_guessed || i >= ENTRIES_THAT_SHOW_DELAY))
            return false;
        delay = FP_MAX(delay, depth);
    }
    return true;
}

/* The entries that are the most likely to hold no picture, or to be false keyframes. Each may be
 * NULL. */
typedef struct {
    const fp_index_entry *smallest, *like_parameter_sets, *smallest_key, *last_key;
} suspects;

/* A packet of about the size of the container's parameter sets may hold nothing else. An exact
 * repeat may stand anywhere, and sets of a slightly different size only before a keyframe. */
static suspects find_suspects(const fp_index *index, int64_t set_bytes) {
    enum { LARGEST_MARKERS = 12, SET_BYTES_VARY_BY = 8 };
    suspects found = {0};
    int64_t best_distance = SET_BYTES_VARY_BY + 1;
    uint32_t smallest_size = LARGEST_MARKERS + 1;
    const uint32_t largest_small = (uint32_t)FP_MIN(set_bytes + SET_BYTES_VARY_BY, UINT32_MAX);
    const fp_index_entry *end = index->entries.at + index->entries.count;
    for (const fp_index_entry *entry = index->entries.at + index->first + 1; entry < end; entry++) {
        if (entry->size <= largest_small) {
            int64_t distance = llabs(entry->size - set_bytes);
            if (distance < best_distance && (entry + 1 == end || !entry[1].key))
                distance += SET_BYTES_VARY_BY;
            if (distance < best_distance) {
                best_distance = distance;
                found.like_parameter_sets = entry;
            }
            if (entry->size < smallest_size) {
                smallest_size = entry->size;
                found.smallest = entry;
            }
        }
        if (!entry->key)
            continue;
        found.last_key = entry;
        if (!found.smallest_key || entry->size < found.smallest_key->size)
            found.smallest_key = entry;
    }
    return found;
}

static bool holds_picture(fp_reader *reader, fp_index *index, const fp_index_entry *entry) {
    if (!entry)
        return true;
    fp_packet_info info = peek(reader, index, entry);
    return info.count == 1 && !info.hidden;
}

static bool every_key_is_real(fp_reader *reader, fp_index *index) {
    for (size_t i = index->first + 1; i < index->entries.count; i++)
        if (index->entries.at[i].key && !peek(reader, index, &index->entries.at[i]).key)
            return false;
    return true;
}

/* With intra refresh, the keyframe table lists pictures that only start a gradual recovery, and
 * joined cuts lose frames. Such a picture is no larger than the others, so a keyframe that is
 * much larger need not be read. */
static bool smallest_key_is_real(fp_reader *reader, fp_index *index,
                                 const fp_index_entry *smallest) {
    if (!smallest || index->keys_unsure)
        return true;
    bool stands_out = smallest->size > 3 * index->total_bytes / (int64_t)index->entries.count;
    return stands_out || peek(reader, index, smallest).key;
}

/* A download that was preallocated and never finished ends in zeros. And a recorder may end with
 * a sample that only marks the end of the stream. */
static bool ends_with_picture(fp_reader *reader, fp_index *index) {
    enum { BLANK_SIZE = 8 };
    const fp_index_entry *last = &index->entries.at[index->entries.count - 1];
    size_t size = FP_MIN(last->size, (size_t)BLANK_SIZE);
    bool is_small = last->size <= USUAL_PEEK;
    fp_bytes bytes = fp_reader_get(reader, last->offset, is_small ? last->size : size, 0);
    if (bytes.size < size || !memcmp(bytes.data, (const uint8_t[BLANK_SIZE]){0}, size))
        return false;
    return !is_small || holds_picture(reader, index, last);
}

/* `set_bytes` is the size of the container's parameter sets, and 0 for a codec that has none. */
static bool later_entries_agree(fp_reader *reader, fp_index *index, size_t set_bytes,
                                bool checks_every_key) {
    /* The last packet comes first, while the reader still holds the end of the file. */
    bool ends_well = ends_with_picture(reader, index);
    suspects found = find_suspects(index, (int64_t)set_bytes);
    bool keys_are_real = checks_every_key ? every_key_is_real(reader, index)
                                          : smallest_key_is_real(reader, index, found.smallest_key);
    if (!keys_are_real)
        return fp_decline(index, "a keyframe in the index that is none");
    /* In codecs without parameter sets each keyframe states the picture's size, and the last one
     * is the most likely to differ. */
    bool has_sets = index->inspector.nal_length_size;
    const fp_index_entry *const read[] = {has_sets ? found.smallest : found.last_key,
                                          has_sets ? found.like_parameter_sets : NULL};
    for (size_t i = 0; i < FP_COUNT(read); i++)
        if (!holds_picture(reader, index, read[i]))
            return fp_decline(index, "a packet without a picture");
    if (!ends_well)
        return fp_decline(index, "a last packet without a picture");
    return true;
}

static bool starts_soundly(fp_reader *reader, fp_index *index) {
    const fp_inspector *inspector = &index->inspector;
    fp_packet_info info = peek(reader, index, &index->entries.at[index->first]);
    if (info.needs_decode)
        return fp_decline(index, "a first packet that only a decoder can judge");
    if (!info.closed)
        return fp_decline(index, "it starts inside an open GOP");
    if (inspector->needs_scan)
        return fp_decline(index, "headers that allow fields or withheld pictures");
    if (inspector->width != index->width || inspector->height != index->height)
        return fp_decline(index, "pictures of another size than the container states");
    return true;
}

static bool first_entries_are_shown(fp_reader *reader, fp_index *index) {
    size_t end = end_of_early_entries(index);
    for (size_t i = index->first + 1; i < end; i++) {
        fp_packet_info info = peek(reader, index, &index->entries.at[i]);
        if (info.hidden || info.needs_decode || info.out_of_turn || info.disposable)
            return fp_decline(index, "early packets that are hidden, packed or reordered");
    }
    return true;
}

/* Declines unless each entry seems to give one frame, of the container's size. `needs_keyframes`
 * also makes sure of every entry that is marked as one. */
static bool spot_check_packets(fp_reader *reader, fp_index *index, bool needs_keyframes) {
    const fp_inspector *inspector = &index->inspector;
    size_t set_bytes = inspector->parameter_set_bytes;
    if (!starts_soundly(reader, index))
        return false;
    if (inspector->codec->hides_packets && !first_entries_are_shown(reader, index))
        return false;
    /* Parameter sets in the first packet suggest that others may follow. */
    bool has_sets_in_band = inspector->parameter_set_bytes > set_bytes;
    unsigned changes_before = inspector->headers_changed;
    if (has_sets_in_band && index->keys_unsure)
        return fp_decline(index, "parameter sets in the packets, and unsure keyframes");
    if (!times_follow_pictures(reader, index))
        return fp_decline(index, "reordered pictures without presentation times");
    if (!delay_is_foreseen(index))
        return fp_decline(index, "more reordering than the decoder expects");
    if (!later_entries_agree(reader, index, set_bytes, needs_keyframes || has_sets_in_band))
        return false;
    if (inspector->headers_changed != changes_before || inspector->size_changes)
        return fp_decline(index, "headers that change");
    return true;
}

bool fp_entries_change_headers(fp_reader *reader, fp_index *index, const fp_ints *entries) {
    for (size_t i = 0; i < entries->count; i++) {
        entry_packet opened;
        fp_packet_info info;
        if (!open_entry(&opened, reader, &index->entries.at[entries->at[i]], false))
            return true;
        fp_inspect(&index->inspector, &opened.packet, &info);
        if (info.new_headers)
            return true;
    }
    return false;
}

/* Checks of a table's times ------------------------------------------------------------------- */

/* Whether every step between frames is within half of the mean. Joined cuts of open-GOP video
 * lose pictures at the joint, and the index shows that only as an uneven step. */
static bool runs_smoothly(const fp_count *count) {
    const fp_ints *times = &count->timeline.times;
    if (times->count == 1)
        return true;
    uint64_t mean = (uint64_t)(times->at[times->count - 1] - times->at[0]) / (times->count - 1);
    return count->shortest_step * 2 >= mean && count->longest_step * 2 <= mean * 3;
}

/* If a picture's pts is before its dts, FFmpeg's muxers nudge it to just after the dts. The
 * times then no longer show the order of the pictures, and two of them are almost equal. */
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
    if (*limit <= time)
        for (; place[-1] > time; place--)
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
        if (time >= latest)
            *next++ = latest = time;
        else
            insert_time(times, next++, time);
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

/* Choosing between the table and a walk ------------------------------------------------------- */

/* Whether some packet may give no frame. A hidden or uncoded frame in a packet of its own shows
 * in an index only as a tiny packet or an uneven step. Reordered MPEG-4 may be packed, or lose
 * pictures at a joint. Under an edit list, VP9 may lose a picture that it shows for a second
 * time. */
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
    return spot_check_packets(reader, index, needs == FP_NEEDS_KEYFRAMES);
}

static bool walk_entries(packet_walk *walk, fp_needs needs) {
    const fp_index *index = walk->index;
    for (size_t i = index->first; i < index->end; i++)
        if (!walk_entry(walk, &index->entries.at[i]))
            return false;
    return finish_walk(walk, needs);
}

static bool count_entries(packet_walk *walk, fp_needs needs, bool sees_every_packet) {
    fp_index *index = walk->index;
    if (walk->checks.packets) /* the container's reader has walked them */
        return finish_walk(walk, needs);
    if (index->inspector.codec->hides_packets)
        sees_every_packet |= needs == FP_NEEDS_KEYFRAMES || may_hide_packets(index);
    if (sees_every_packet)
        return walk_entries(walk, needs);
    return count_by_tables(walk->reader, needs, index, walk->count);
}

bool fp_count_by_index(fp_reader *reader, const fp_container *container, fp_needs needs,
                       bool sees_every_packet, fp_index *index, fp_count *count) {
    packet_walk walk = {.reader = reader, .container = container, .index = index, .count = count};
    fp_index_reset(index);
    index->check = walk_entry;
    if (!container->read_index)
        return fp_decline(index, "a container that is not counted by its index");
    index->context = &walk;
    bool was_read = container->read_index(reader, index);
    index->context = NULL;
    if (!was_read || !count_entries(&walk, needs, sees_every_packet))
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
    return fp_count_finish(count) || fp_decline_for_memory(index, reader->source);
}
