/* The one video track of an MP4 file, as its index describes it. Each function returns false for
 * anything that it does not fully understand, and FFmpeg then takes the file. */
#ifndef FP_CONTAINER_MP4_TRACK_H
#define FP_CONTAINER_MP4_TRACK_H

#include "lib/container/mp4/box.h"

/* Bounds that keep memory in proportion and every sum of times inside 64 bits. */
enum { FP_MP4_MAX_SAMPLES = 1 << 24, FP_MP4_MAX_INDEX_BYTES = 1 << 29, FP_MP4_MAX_SHIFT = 1 << 28 };
#define FP_MP4_MAX_TIME (INT64_C(1) << 56)

typedef struct {
    int64_t offset, decode_time;
    int32_t shift; /* from its decoding to its presentation */
    uint32_t size : 31;
    uint32_t key : 1;
} fp_index_entry;

typedef struct {
    fp_index_entry *at;
    size_t count, capacity;
} fp_index_entries;

typedef struct {
    uint32_t duration, size, flags;
} fp_sample_defaults;

typedef struct {
    int stream, width, height;
    uint32_t id, timescale;
    int32_t matrix[9];
    const char *codec;
    bool hdr; /* by the container's colour description */
    fp_inspector inspector;

    bool has_edit;
    int64_t edit_delay, edit_start, edit_duration; /* in the track's ticks */

    fp_index_entries samples;
    int64_t next_time, total_duration, total_bytes;
    bool has_shifts;
    bool keys_unsure; /* the index marks every sample, or more than its sync table does */

    bool fragmented, has_segment_index;
    fp_sample_defaults defaults;
    size_t moov_samples, first_fragment_end; /* counts of samples */
    int64_t first_fragment_duration;         /* up to first_fragment_end */
} fp_track;

/* Fills a zeroed track from the body of the moov box. */
bool fp_mp4_read_moov(fp_track *track, fp_bytes moov, int64_t file_size);

/* Whether a video track of the moov box has an encrypted sample entry. */
bool fp_mp4_protects_video(fp_bytes moov);

/* Reads the samples that an stbl box lists. */
bool fp_mp4_read_tables(fp_track *track, fp_bytes stbl, int64_t file_size);

/* Adds the samples of a moof box that starts at `position`. */
bool fp_mp4_read_fragment(fp_track *track, fp_bytes moof, int64_t position, int64_t file_size);

/* Notes a sample's place; false where it is empty or not all in the file. */
static inline bool fp_track_place(fp_track *track, fp_index_entry *sample, int64_t offset,
                                  uint32_t size, int64_t file_size) {
    sample->offset = offset;
    sample->size = size & INT32_MAX;
    track->total_bytes += size;
    return size && size < 1U << 30 && offset >= 0 && offset <= file_size - size &&
           track->total_bytes <= file_size;
}

#endif
