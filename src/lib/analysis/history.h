/* The thumbnails of the latest frames, in display order, for the cut detector and the scores.
 *
 * Not every frame has an entry: frames between two similar ones are skipped. So an entry has both a
 * frame number and a "position", which counts the entries from the start of the video. */
#ifndef FP_ANALYSIS_HISTORY_H
#define FP_ANALYSIS_HISTORY_H

#include <math.h>
#include <stdlib.h>

#include "lib/analysis/thumbnail.h"

enum { FP_HISTORY_SIZE = 256 };

typedef struct {
    int64_t frame;
    fp_thumbnail thumbnail;
    float step;         /* the fp_distance from the previous entry */
    bool is_step_rough; /* the step was only measured well enough to know that it is small */
    float difference;   /* the fp_luma_difference from the previous entry */
    /* The cut detector sets these, some entries later. */
    int hold;         /* how many frames show each picture near here: above 1 in animation */
    bool is_lit;      /* by a flash */
    bool starts_shot; /* with a hard cut */
} fp_history_entry;

typedef struct {
    fp_history_entry entries[FP_HISTORY_SIZE]; /* a ring */
    int64_t count;                             /* of all entries so far, also overwritten ones */
    double fps;
} fp_history;

static inline bool fp_history_has(const fp_history *history, int64_t position) {
    return position >= 0 && position < history->count &&
           position >= history->count - FP_HISTORY_SIZE;
}

static inline const fp_history_entry *fp_entry_at(const fp_history *history, int64_t position) {
    return &history->entries[(uint64_t)position % FP_HISTORY_SIZE];
}

static inline const fp_thumbnail *fp_thumbnail_at(const fp_history *history, int64_t position) {
    return &fp_entry_at(history, position)->thumbnail;
}

static inline int64_t fp_frame_at(const fp_history *history, int64_t position) {
    return fp_entry_at(history, position)->frame;
}

/* Converts seconds to a number of frames, which is at least `least`. */
static inline int64_t fp_frames_in(const fp_history *history, double seconds, int64_t least) {
    int64_t frames = llrint(fmin(seconds * history->fps, INT32_MAX));
    return FP_MAX(frames, least);
}

/* The position of the entry that is nearest to `frames` frames after the one at `position`, or
 * before it if `frames` is negative. Returns `position` only if that side has no entry. */
static inline int64_t fp_position_near(const fp_history *history, int64_t position,
                                       int64_t frames) {
    int64_t wanted = fp_frame_at(history, position) + frames, found = position;
    int direction = frames < 0 ? -1 : 1;
    for (int64_t next = position + direction; fp_history_has(history, next); next += direction) {
        int64_t miss = llabs(fp_frame_at(history, next) - wanted);
        if (found != position && miss > llabs(fp_frame_at(history, found) - wanted))
            break;
        found = next;
    }
    return found;
}

#endif
