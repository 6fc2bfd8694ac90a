/* The latest frames that were looked at, in order. Where the frames between two of them were passed
 * over, the two are alike. */
#ifndef FP_ANALYSIS_HISTORY_H
#define FP_ANALYSIS_HISTORY_H

#include <math.h>
#include <stdlib.h>

#include "lib/analysis/thumbnail.h"

/* A look is judged once so many have followed it, and so many before it are still kept. */
enum { FP_LOOKS_AROUND = 127, FP_KEPT_LOOKS = 256 };

/* A higher rate may only repeat the frames of this one. */
enum { FP_FILM_RATE = 24 };

typedef struct {
    int64_t frame;
    fp_thumbnail thumbnail;
    float step;         /* the distance from the look before it */
    float sharpness;    /* negative where it was not measured */
    bool is_step_rough; /* it was measured only far enough to know that it is small */
    bool is_lit;        /* by a flash */
    bool starts_shot;   /* by a hard cut */
} fp_look;

typedef struct {
    fp_look looks[FP_KEPT_LOOKS];
    int64_t count; /* of all so far; a look's place is its number among those */
    double fps;
} fp_series;

static inline bool fp_series_has(const fp_series *series, int64_t place) {
    return place >= 0 && place < series->count && place >= series->count - FP_KEPT_LOOKS;
}

static inline const fp_look *fp_look_at(const fp_series *series, int64_t place) {
    return &series->looks[(uint64_t)place % FP_KEPT_LOOKS];
}

static inline const fp_thumbnail *fp_thumbnail_at(const fp_series *series, int64_t place) {
    return &fp_look_at(series, place)->thumbnail;
}

static inline int64_t fp_frame_at(const fp_series *series, int64_t place) {
    return fp_look_at(series, place)->frame;
}

/* So many seconds in frames, and at least `least`. */
static inline int64_t fp_frames_in(const fp_series *series, double seconds, int64_t least) {
    int64_t frames = llrint(fmin(seconds * series->fps, INT32_MAX));
    return FP_MAX(frames, least);
}

/* The place of the look nearest to `frames` after the one at `place`, or before it where they are
 * negative. It is that one only where there is no other on that side. */
static inline int64_t fp_place_near(const fp_series *series, int64_t place, int64_t frames) {
    int64_t wanted = fp_frame_at(series, place) + frames, found = place;
    int direction = frames < 0 ? -1 : 1;
    for (int64_t next = place + direction; fp_series_has(series, next); next += direction) {
        int64_t miss = llabs(fp_frame_at(series, next) - wanted);
        if (found != place && miss > llabs(fp_frame_at(series, found) - wanted))
            break;
        found = next;
    }
    return found;
}

#endif
