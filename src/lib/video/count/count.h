/* The result of counting a video's frames. A tier fills in what it has found, and then calls
 * fp_count_order and fp_count_finish. So the rate, the keyframes and the warnings about times
 * are derived in one way, whichever tier counted. */
#ifndef FP_VIDEO_COUNT_COUNT_H
#define FP_VIDEO_COUNT_COUNT_H

#include "framepick.h"
#include "lib/util/timeline.h"

/* Part of each slow_reason that blames --count or --strict, and of no other. Catalogs store it, and
 * --reuse looks for it, so it must never change. */
#define FP_ASKED_FOR "was asked for"

typedef struct {
    fp_tier tier;
    const char *codec;         /* FFmpeg's name for it; static */
    int stream, width, height; /* the size as coded, before any rotation */
    int rotation;              /* in degrees, clockwise */
    unsigned warnings;         /* FP_MIRRORED means a vertical flip, before the rotation */

    /* What a fetch needs to know. */
    bool thorough;            /* the demuxer had to analyse the streams first */
    bool headers_change;      /* a later packet brings a header that differs from the first's */
    bool needs_every_picture; /* a picture's pixels depend on all that were decoded before it */
    bool saw_every_packet;    /* the headers of every packet were parsed */
    int64_t packets;          /* with `saw_every_packet`: how many no edit list hides */

    fp_ratio rate;        /* as the file states it, or zero; the record's after fp_count_finish */
    double stated_fps;    /* FFmpeg's own figure, which a record of an earlier release may have */
    bool stores_times;    /* the file has one continuous clock, and a time for every frame */
    fp_ratio packet_rate; /* measured from decoding times, or zero; used without `stores_times` */

    /* The index and scan tiers add `times` in any order, and list the keyframes in `key_times`.
     * A decode adds the times in display order, and the timeline's `keyframes` directly. */
    fp_timeline timeline;
    fp_ints key_times;
    fp_ints key_entries; /* of the index tier: the number of each keyframe's entry in the index */
    /* In ticks, from one frame to the next. fp_count_order sets them, if the times are reliable. */
    uint64_t shortest_step, longest_step;

    fp_video_info info; /* the count as callers see it, set by fp_count_describe */
    char slow_reason[160];
} fp_count;

/* Empties the count, and keeps its memory. */
void fp_count_reset(fp_count *count);
void fp_count_free(fp_count *count);

/* Adds a keyframe of an index. False if memory has run out. */
static inline bool fp_count_add_key(fp_count *count, int64_t time, int64_t entry) {
    return fp_ints_try_add(&count->key_times, time) && fp_ints_try_add(&count->key_entries, entry);
}

/* Sets the rotation and FP_MIRRORED from a display matrix, in the layout of MP4 and libav. */
void fp_count_orient(fp_count *count, const int32_t matrix[9]);

/* Puts the times in display order, and sets FP_UNRELIABLE_TIMESTAMPS if any is missing, repeats
 * or falls. The count must have at least one frame. */
void fp_count_order(fp_count *count);

/* The rate of `steps` frames between two times in ticks. Zero if the times are missing or do not
 * rise. */
fp_ratio fp_count_rate_of(const fp_count *count, int64_t steps, int64_t from, int64_t to);

/* The standard rate, such as 25 or 30000/1001, that explains every time to within a tick. Zero
 * if there is none. The times must be ordered. */
fp_ratio fp_count_usual_rate(const fp_count *count);

/* After fp_count_order: chooses the rate, numbers the keyframes, repairs unreliable times and
 * sets FP_VARIABLE_RATE. False if memory has run out. */
bool fp_count_finish(fp_count *count);

/* Fills `info` of a finished count. `bytes` is the size of the file. */
void fp_count_describe(fp_count *count, int64_t bytes);

/* Whether a fetch may skip packets and recognise frames by their times. If not, it must decode
 * from the start and count the frames that come out. */
static inline bool fp_count_may_skip(const fp_count *count) {
    return count->tier != FP_BY_DECODE && !count->needs_every_picture &&
           !(count->warnings & FP_UNRELIABLE_TIMESTAMPS);
}

/* The frame from which a decoder must start to reach `frame`: its keyframe, or 0. Frames with
 * the same start can share one decode. */
int64_t fp_count_start_of(const fp_count *count, int64_t frame);

#define FP_TIER_NAMES "index|scan|decode"

/* The tier's name in the field counted_by. */
const char *fp_tier_name(fp_tier tier);

enum { FP_LONGEST_WARNINGS = 160 };

/* Writes the names of the warnings, separated by commas, and returns the end of the text. `at` has
 * room for FP_LONGEST_WARNINGS bytes. */
char *fp_write_warnings(char *at, unsigned warnings);

#endif
