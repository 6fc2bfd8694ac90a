/* The one video track of an MP4 file, while its boxes are read into an index. A function that
 * returns false has declined the file. */
#ifndef FP_CONTAINER_MP4_TRACK_H
#define FP_CONTAINER_MP4_TRACK_H

#include "lib/container/index.h"
#include "lib/container/mp4/box.h"

typedef struct {
    uint32_t duration, size, flags;
} fp_sample_defaults;

typedef struct {
    fp_index *index;
    fp_source *source;
    uint32_t id, timescale;

    bool has_edit;
    int64_t edit_delay, edit_start, edit_duration; /* in the track's ticks */
    int64_t next_time, total_duration;
    int32_t lowest_shift, highest_shift; /* in the ctts box */

    bool fragmented, has_segment_index;
    fp_sample_defaults defaults;
    size_t moov_samples, first_fragment_end; /* counts of samples */
    int64_t first_fragment_duration;         /* up to first_fragment_end */
} fp_track;

/* From the body of the moov box. */
bool fp_mp4_read_moov(fp_track *track, fp_bytes moov);

/* Whether a video track of the moov box has an encrypted sample entry. */
bool fp_mp4_protects_video(fp_bytes moov);

/* Whether the body of a trak box is that of video. */
bool fp_mp4_holds_video(fp_bytes trak);

/* Appends a box with what it holds of the video's description, and none of its samples. False where
 * memory has run out. */
bool fp_mp4_copy_description(fp_box box, fp_byte_array *out);

/* From the body of an stsd box. */
bool fp_mp4_read_description(fp_track *track, fp_bytes stsd);

/* Reads the samples that an stbl box lists. */
bool fp_mp4_read_tables(fp_track *track, fp_bytes stbl);

/* Adds the samples of a moof box that starts at `position`. */
bool fp_mp4_read_fragment(fp_track *track, fp_bytes moof, int64_t position);

/* Once all samples are read: says which are decoded and shown, and when. */
bool fp_mp4_apply_edits(fp_track *track);

static inline bool fp_track_decline(const fp_track *track, const char *reason) {
    return fp_decline(track->index, reason);
}

/* Makes room for more samples. */
static inline bool fp_track_reserve(fp_track *track, size_t count) {
    fp_index_entries *entries = &track->index->entries;
    if (count > FP_MAX_INDEX_ENTRIES - entries->count)
        return fp_track_decline(track, "too many samples");
    return FP_TRY_RESERVE(entries, count) || fp_decline_for_memory(track->index, track->source);
}

/* Takes note of bytes that samples lie in, one after another. */
static inline bool fp_track_claim(fp_track *track, int64_t offset, int64_t size) {
    int64_t file_size = track->source->size;
    track->index->total_bytes += size;
    if (offset < 0 || offset > file_size - size || track->index->total_bytes > file_size)
        return fp_track_decline(track, "samples outside the file");
    return true;
}

static inline bool fp_track_check_size(const fp_track *track, uint32_t size) {
    if (size && size <= FP_MAX_ENTRY_SIZE)
        return true;
    return fp_track_decline(track, size ? "a sample that is too large" : "an empty sample");
}

static inline bool fp_shift_is_usable(int32_t shift) {
    return shift > -FP_MAX_ENTRY_SHIFT && shift < FP_MAX_ENTRY_SHIFT;
}

#endif
