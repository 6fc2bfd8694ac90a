/* What one tier of counting found. Every tier ends in fp_count_settle, so their records agree. */
#ifndef FP_VIDEO_COUNT_COUNT_H
#define FP_VIDEO_COUNT_COUNT_H

#include "framepick.h"
#include "lib/util/timeline.h"

typedef struct {
    fp_tier tier;
    const char *codec;         /* static */
    int stream, width, height; /* the size as coded, before any rotation */
    int rotation;              /* clockwise */
    bool thorough;             /* the demuxer had to analyse the streams first */
    bool headers_change;       /* a later packet brings a header that differs from the first's */
    bool needs_every_picture;  /* a picture's pixels depend on all that were decoded before it */
    bool saw_every_packet;     /* or at least its headers */
    int64_t packets;           /* that no edit hides, where it saw every one */
    unsigned warnings;         /* FP_MIRRORED is top to bottom, before the rotation */
    fp_ratio rate;             /* as stated, or zero; the record's once settled */
    double stated_fps;    /* FFmpeg's own figure, which the record of an earlier release may have */
    bool stores_times;    /* the file has one clock, and a time by it for every frame */
    fp_ratio packet_rate; /* by decoding times, or zero: the measure where it does not */
    /* Below the decode tier, `times` arrives in decoding order and the keyframes as `key_times`. */
    fp_timeline timeline;
    uint64_t shortest_step, longest_step; /* between reliable times, once they are ordered */
    fp_ints key_times;
    fp_ints key_entries; /* of the index tier: the place of each keyframe in the index */

    fp_video_info info; /* all of it as callers see it, once the count is done */
    char slow_reason[160];
} fp_count;

/* Empties it, and keeps its memory. */
void fp_count_reset(fp_count *count);
void fp_count_free(fp_count *count);

/* Notes a keyframe of an index. False where memory has run out. */
static inline bool fp_count_add_key(fp_count *count, int64_t time, int64_t entry) {
    return fp_ints_try_add(&count->key_times, time) && fp_ints_try_add(&count->key_entries, entry);
}

/* From a display matrix, as MP4 and libav have it. */
void fp_count_orient(fp_count *count, const int32_t matrix[9]);

/* Puts the times in display order, and warns where they cannot be trusted. It needs a frame. */
void fp_count_order(fp_count *count);

/* Of so many steps between two times; zero where they give none. */
fp_ratio fp_count_rate_of(const fp_count *count, int64_t steps, int64_t from, int64_t to);

/* The usual rate that gives exactly these ordered times, or zero. */
fp_ratio fp_count_usual_rate(const fp_count *count);

/* After fp_count_order: fixes the rate, the keyframes and the remaining warnings. False where
 * memory has run out. */
bool fp_count_settle(fp_count *count);

/* Then: fills `info`. */
void fp_count_describe(fp_count *count, int64_t bytes);

/* Where only a decode could count the frames, only a decode can find them. */
static inline bool fp_count_may_skip(const fp_count *count) {
    return count->tier != FP_BY_DECODE && !count->needs_every_picture &&
           !(count->warnings & FP_UNRELIABLE_TIMESTAMPS);
}

/* Where the decoder starts for a frame: frames with the same start share their work. */
int64_t fp_count_start_of(const fp_count *count, int64_t frame);

/* What records call the tiers and the warnings. */

#define FP_TIER_NAMES "index|scan|decode"

/* As counted_by has it. */
const char *fp_tier_name(fp_tier tier);

/* Writes the names of warnings, with commas between them, and returns their end. */
enum { FP_LONGEST_WARNINGS = 160 };
char *fp_write_warnings(char *at, unsigned warnings);

#endif
