#include "lib/video/spot_checks.h"

#include <stdlib.h>

#include "lib/video/entry.h"

/* The first slice usually follows a message of under 3 KiB from the encoder. */
enum { USUAL_PEEK = 3 << 10, LONGEST_PEEK = 16 << 10 };
enum { ENTRIES_THAT_SHOW_ORDER = 3, ENTRIES_THAT_SHOW_DELAY = 4 };

/* An encoder that hides frames in packets of their own does so within its first group of pictures,
 * and one that packs or reorders them at once. */
static size_t end_of_early_entries(const fp_index *index) {
    enum { PACKING_SHOWS_IN = 4, HIDING_SHOWS_IN = 20 };
    size_t count = index->inspector.codec == &fp_mpeg4 ? PACKING_SHOWS_IN : HIDING_SHOWS_IN;
    return FP_MIN(index->first + count, index->end);
}

static fp_packet_info peek(fp_reader *reader, fp_index *index, const fp_index_entry *entry) {
    fp_packet_info info = {0};
    fp_entry_packet opened;
    if (index->inspector.codec->hides_packets) { /* its headers may lie anywhere in the packet */
        bool is_early = entry < index->entries.at + end_of_early_entries(index);
        if (!fp_entry_packet_start(&opened, reader, entry, is_early && fp_reader_is_slow(reader)))
            return (fp_packet_info){.needs_decode = true};
        fp_inspect(&index->inspector, &opened.packet, &info);
        return info;
    }
    const size_t sizes[] = {FP_MIN(entry->size, USUAL_PEEK), FP_MIN(entry->size, LONGEST_PEEK)};
    for (size_t i = 0; i < FP_COUNT(sizes) && !info.count; i++) {
        fp_bytes bytes = fp_reader_get(reader, entry->offset, sizes[i], 0);
        if (bytes.size < sizes[i])
            return (fp_packet_info){.needs_decode = true};
        /* The same bytes whatever is cached, so that the answer never depends on it. */
        bytes.size = sizes[i];
        fp_packet start = {.bytes = bytes, .full_size = entry->size, .marked_key = entry->key};
        fp_inspect(&index->inspector, &start, &info);
    }
    return info;
}

/* A muxer that knows no presentation times writes no ctts, even for reordered pictures. */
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

/* FFmpeg learns from the moov box how many pictures to hold back, but not from fragments: there it
 * goes by the stream's own word or its first pictures, and drops what is reordered further. */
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

/* The entries that are most likely to be other than they seem; NULL where there is none. */
typedef struct {
    const fp_index_entry *smallest, *like_parameter_sets, *smallest_key, *last_key;
} suspects;

/* Parameter sets that repeat the container's may stand anywhere, and others before a keyframe. */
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
            if (entry + 1 == end || !entry[1].key)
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

/* With intra refresh, the sync table lists pictures that only start a gradual recovery, and joined
 * cuts lose frames. Such a picture is no larger than the others, so a read is rarely needed. */
static bool smallest_key_is_real(fp_reader *reader, fp_index *index,
                                 const fp_index_entry *smallest) {
    if (!smallest || index->keys_unsure)
        return true;
    bool stands_out = smallest->size > 3 * index->total_bytes / (int64_t)index->entries.count;
    return stands_out || peek(reader, index, smallest).key;
}

/* A download that was given its full size and never finished ends in zeros, and a recorder may
 * end with a sample that only says so. */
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

/* `set_bytes` are those of the container's parameter sets, and 0 for a codec that has none. */
static bool later_entries_agree(fp_reader *reader, fp_index *index, size_t set_bytes,
                                bool checks_every_key) {
    /* The last packet comes first, while the reader still holds the end of the file. */
    bool ends_well = ends_with_picture(reader, index);
    suspects found = find_suspects(index, (int64_t)set_bytes);
    bool keys_are_real = checks_every_key ? every_key_is_real(reader, index)
                                          : smallest_key_is_real(reader, index, found.smallest_key);
    if (!keys_are_real)
        return fp_decline(index, "a keyframe in the index that is none");
    /* In the other codecs each keyframe states its size, and the last may well differ. */
    bool has_sets = index->inspector.nal_length_size;
    const fp_index_entry *const read[] = {has_sets ? found.smallest : found.last_key,
                                          has_sets ? found.like_parameter_sets : NULL};
    for (size_t i = 0; i < FP_COUNT(read); i++)
        if (!holds_picture(reader, index, read[i]))
            return fp_decline(index, "a packet without a picture");
    return ends_well || fp_decline(index, "a last packet without a picture");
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

bool fp_spot_check_packets(fp_reader *reader, fp_index *index, bool needs_keyframes) {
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
        fp_entry_packet opened;
        fp_packet_info info;
        if (!fp_entry_packet_start(&opened, reader, &index->entries.at[entries->at[i]], false))
            return true;
        fp_inspect(&index->inspector, &opened.packet, &info);
        if (info.new_headers)
            return true;
    }
    return false;
}
