#include "lib/video/spot_checks.h"

#include <stdlib.h>

/* The first slice usually follows a message of under 3 KiB from the encoder. */
enum { USUAL_PEEK = 3 << 10, LONGEST_PEEK = 16 << 10 };
enum { SAMPLES_THAT_SHOW_ORDER = 3, SAMPLES_THAT_SHOW_DELAY = 4 };

static fp_packet_info peek(fp_reader *reader, fp_track *track, const fp_index_entry *sample) {
    fp_packet_info info = {0};
    const size_t sizes[] = {FP_MIN(sample->size, USUAL_PEEK), FP_MIN(sample->size, LONGEST_PEEK)};
    for (size_t i = 0; i < FP_COUNT(sizes) && !info.count; i++) {
        fp_bytes bytes = fp_reader_get(reader, sample->offset, sizes[i], 0);
        if (bytes.size < sizes[i])
            return (fp_packet_info){.needs_decode = true};
        /* The same bytes whatever is cached, so that the answer never depends on it. */
        bytes.size = sizes[i];
        info = fp_inspect(&track->inspector, &(fp_packet){bytes, sample->size, sample->key});
    }
    return info;
}

/* A muxer that knows no presentation times writes no ctts, even for reordered pictures. */
static bool times_follow_pictures(fp_reader *reader, fp_track *track, size_t first) {
    fp_reordering reordering = track->inspector.reordering;
    if (track->has_shifts || reordering == FP_NEVER_REORDERS ||
        track->samples.count < SAMPLES_THAT_SHOW_ORDER)
        return true;
    for (size_t i = first + 1; i < first + SAMPLES_THAT_SHOW_ORDER && i < track->samples.count;
         i++) {
        fp_packet_info info = peek(reader, track, &track->samples.at[i]);
        if (info.needs_decode || info.empty || info.direction < 0)
            return false;
    }
    return reordering == FP_MAY_REORDER;
}

/* FFmpeg learns from the moov box how many pictures to hold back, but not from fragments: there it
 * goes by the stream's own word or its first pictures, and drops what is reordered further. */
static bool delay_is_foreseen(const fp_track *track) {
    fp_reordering reordering = track->inspector.reordering;
    bool is_guessed = reordering == FP_MAY_REORDER && track->samples.count > track->moov_samples;
    if (!track->has_shifts || (!is_guessed && reordering != FP_NEVER_REORDERS))
        return true;
    fp_reorder_window window = {0};
    int delay = 0;
    for (size_t i = 0; i < track->samples.count; i++) {
        const fp_index_entry *sample = &track->samples.at[i];
        int depth = fp_reorder_window_add(&window, sample->decode_time + sample->shift);
        if (depth > delay && (!is_guessed || i >= SAMPLES_THAT_SHOW_DELAY))
            return false;
        delay = FP_MAX(delay, depth);
    }
    return true;
}

/* The samples that are most likely to be other than they seem; NULL where there is none. */
typedef struct {
    const fp_index_entry *smallest, *like_parameter_sets, *smallest_key, *last_key;
} suspects;

/* Parameter sets that repeat the container's may stand anywhere, and others before a keyframe. */
static suspects find_suspects(const fp_track *track, size_t first, int64_t set_bytes) {
    enum { LARGEST_MARKERS = 12, SET_BYTES_VARY_BY = 8 };
    suspects found = {0};
    int64_t best_distance = SET_BYTES_VARY_BY + 1;
    uint32_t smallest_size = LARGEST_MARKERS + 1;
    const fp_index_entry *end = track->samples.at + track->samples.count;
    for (const fp_index_entry *sample = track->samples.at + first + 1; sample < end; sample++) {
        if (sample->size <= set_bytes + SET_BYTES_VARY_BY) {
            int64_t distance = llabs(sample->size - set_bytes);
            if (sample + 1 == end || !sample[1].key)
                distance += SET_BYTES_VARY_BY;
            if (distance < best_distance) {
                best_distance = distance;
                found.like_parameter_sets = sample;
            }
            if (sample->size < smallest_size) {
                smallest_size = sample->size;
                found.smallest = sample;
            }
        }
        if (!sample->key)
            continue;
        found.last_key = sample;
        if (!found.smallest_key || sample->size < found.smallest_key->size)
            found.smallest_key = sample;
    }
    return found;
}

static bool holds_picture(fp_reader *reader, fp_track *track, const fp_index_entry *sample) {
    return !sample || peek(reader, track, sample).count == 1;
}

static bool every_key_is_real(fp_reader *reader, fp_track *track, size_t first) {
    for (size_t i = first + 1; i < track->samples.count; i++)
        if (track->samples.at[i].key && !peek(reader, track, &track->samples.at[i]).key)
            return false;
    return true;
}

/* With intra refresh, the sync table lists pictures that only start a gradual recovery, and joined
 * cuts lose frames. Such a picture is no larger than the others, so a read is rarely needed. */
static bool smallest_key_is_real(fp_reader *reader, fp_track *track,
                                 const fp_index_entry *smallest) {
    if (!smallest || track->keys_unsure)
        return true;
    bool stands_out = smallest->size > 3 * track->total_bytes / (int64_t)track->samples.count;
    return stands_out || peek(reader, track, smallest).key;
}

/* A download that was given its full size and never finished ends in zeros, and a recorder may
 * end with a sample that only says so. */
static bool ends_with_picture(fp_reader *reader, fp_track *track) {
    enum { BLANK_SIZE = 8 };
    const fp_index_entry *last = &track->samples.at[track->samples.count - 1];
    size_t size = FP_MIN(last->size, (size_t)BLANK_SIZE);
    bool is_small = last->size <= USUAL_PEEK;
    fp_bytes bytes = fp_reader_get(reader, last->offset, is_small ? last->size : size, 0);
    if (bytes.size < size || !memcmp(bytes.data, (const uint8_t[BLANK_SIZE]){0}, size))
        return false;
    return !is_small || holds_picture(reader, track, last);
}

/* `set_bytes` are those of the container's parameter sets, and 0 for a codec that has none. */
static bool later_samples_agree(fp_reader *reader, fp_track *track, size_t first, size_t set_bytes,
                                bool checks_every_key) {
    suspects found = find_suspects(track, first, (int64_t)set_bytes);
    if (!(checks_every_key ? every_key_is_real(reader, track, first)
                           : smallest_key_is_real(reader, track, found.smallest_key)))
        return false;
    /* In the other codecs each keyframe states its size, and the last may well differ. */
    if (!track->inspector.nal_length_size)
        return holds_picture(reader, track, found.last_key) && ends_with_picture(reader, track);
    return holds_picture(reader, track, found.smallest) &&
           holds_picture(reader, track, found.like_parameter_sets) &&
           ends_with_picture(reader, track);
}

bool fp_spot_check_packets(fp_reader *reader, fp_track *track, size_t first, bool needs_keyframes) {
    const fp_inspector *inspector = &track->inspector;
    size_t set_bytes = inspector->parameter_set_bytes;
    fp_packet_info info = peek(reader, track, &track->samples.at[first]);
    if (info.needs_decode || !info.closed || inspector->needs_scan)
        return false;
    if (inspector->width != track->width || inspector->height != track->height)
        return false;
    /* Parameter sets in the first sample are a sign that others may follow. */
    bool has_sets_in_band = inspector->parameter_set_bytes > set_bytes;
    unsigned changes_before = inspector->headers_changed;
    if (has_sets_in_band && track->keys_unsure)
        return false;
    if (!times_follow_pictures(reader, track, first) || !delay_is_foreseen(track))
        return false;
    if (!later_samples_agree(reader, track, first, set_bytes, needs_keyframes || has_sets_in_band))
        return false;
    return inspector->headers_changed == changes_before && !inspector->size_changes;
}
