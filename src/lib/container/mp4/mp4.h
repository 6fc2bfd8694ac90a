/* What the files of the MP4 reader share. A file is a tree of boxes (ISO/IEC 14496-12), each
 * with a size, a type and a body, and it calls its packets samples. All bytes are untrusted.
 *
 *   mp4.c       walks the top-level boxes
 *   moov.c      finds the video track in the moov box, and reads its headers
 *   samples.c   expands the track's sample tables into the index, and applies its edit list
 *   fragment.c  adds the samples of moof boxes */
#ifndef FP_CONTAINER_MP4_MP4_H
#define FP_CONTAINER_MP4_MP4_H

#include "lib/container/container.h"

typedef struct {
    uint32_t type;
    fp_bytes body;
} fp_box;

/* Reads a box's *size, and returns the length of its header, or 0 if that is broken. A box that
 * states a size of 0 takes the `rest` of its parent. */
static inline size_t fp_box_header(fp_bytes bytes, uint64_t rest, uint64_t *size) {
    enum { TAKES_THE_REST = 0, HAS_WIDE_SIZE = 1 };
    if (bytes.size < 8)
        return 0;
    *size = fp_be32(bytes.data);
    if (*size >= 8)
        return 8;
    if (*size == TAKES_THE_REST) {
        *size = rest;
        return rest >= 8 ? 8 : 0;
    }
    if (*size != HAS_WIDE_SIZE || bytes.size < 16)
        return 0;
    *size = fp_be64(bytes.data + 8);
    return *size >= 16 ? 16 : 0;
}

/* Takes the next box off *rest. False at the end, where fewer than 8 bytes are left, and at a
 * size that does not fit. */
static inline bool fp_box_next(fp_bytes *rest, fp_box *box) {
    uint64_t size;
    fp_bytes bytes = *rest;
    size_t header = fp_box_header(bytes, bytes.size, &size);
    if (!header || size > bytes.size)
        return false;
    *box = (fp_box){.type = fp_be32(bytes.data + 4),
                    .body = {bytes.data + header, (size_t)size - header}};
    *rest = (fp_bytes){bytes.data + size, bytes.size - (size_t)size};
    return true;
}

/* The body of the first box of a type; its data is NULL where there is none. */
fp_bytes fp_box_find(fp_bytes boxes, const char type[4]);

/* The entries of a table box. */
typedef struct {
    const uint8_t *at;
    size_t count;
} fp_entries;

/* The table's count is at offset `count_at`, and its entries follow. False if they do not fit. */
bool fp_box_table(fp_bytes body, size_t count_at, size_t entry_size, fp_entries *table);

/* What a fragment's samples have, unless they state their own. */
typedef struct {
    uint32_t duration, size, flags;
} fp_sample_defaults;

/* The file's one video track, while its boxes are read into an index. A function that takes one
 * and returns false has declined the file. */
typedef struct {
    fp_index *index;
    fp_source *source;
    uint32_t id, timescale;

    bool has_edit;
    /* In the track's ticks: after `edit_delay`, the media is shown from `edit_start` on. */
    int64_t edit_delay, edit_start, edit_duration;
    int64_t next_time; /* the decoding time of the next sample */
    int64_t total_duration;
    int32_t lowest_shift, highest_shift; /* in the ctts box */

    bool fragmented, has_segment_index;
    fp_sample_defaults defaults;
    size_t moov_samples, first_fragment_end; /* counts of samples */
    int64_t first_fragment_duration;         /* up to first_fragment_end */
} fp_track;

/* Reads the body of the moov box. */
bool fp_mp4_read_moov(fp_track *track, fp_bytes moov);

/* Whether a video track of the moov box has an encrypted sample entry. */
bool fp_mp4_protects_video(fp_bytes moov);

/* Whether the body of a trak box is that of video. */
bool fp_mp4_holds_video(fp_bytes trak);

/* Reads the samples that an stbl box lists. */
bool fp_mp4_read_tables(fp_track *track, fp_bytes stbl);

/* Adds the samples of a moof box that starts at `position`. */
bool fp_mp4_read_fragment(fp_track *track, fp_bytes moof, int64_t position);

/* Once all samples are read: sets the rate, and which samples are decoded and shown, and when. */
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

/* Accounts for a run of samples. It must lie in the file, and all runs together must not be
 * larger than the file. */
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
