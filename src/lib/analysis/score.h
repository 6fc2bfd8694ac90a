/* What a score is.
 *
 * A score is a number for each clip, such as its motion. It is made in two steps. While the video
 * is decoded, the score takes a "reading" of about 8 frames a second. Afterwards it summarises the
 * readings of each clip. The readings are kept, so other clips can be scored without a decode.
 *
 * Each score is a file scores/NAME.c that ends in an fp_score_kind called fp_NAME_score, and a line
 * in registry.mk. Its field is clip_NAME, which --scores writes, and which --where, catalogs,
 * --reuse and report then know. */
#ifndef FP_ANALYSIS_SCORE_H
#define FP_ANALYSIS_SCORE_H

#include "lib/analysis/history.h"
#include "lib/video/count/count.h"
#include "lib/video/shape.h"
#include "registered_scores.h"

/* Each score's number, such as FP_SCORE_MOTION. Their fields are written in this order. */
#define FP_SCORE_NUMBER(name, NAME) FP_SCORE_##NAME,
typedef enum { FP_EACH_SCORE(FP_SCORE_NUMBER) FP_SCORE_COUNT } fp_score;

/* The usual reading: a number from 0 to just under 256, stored in 256ths. */
typedef uint16_t fp_level;
enum { FP_LEVEL_UNIT = 256, FP_NO_LEVEL = UINT16_MAX };

/* The reading of measure_picture. Whether a picture's own black margins are bars is known only
 * once its clip is, so it is measured both ways. */
typedef struct {
    fp_level in_video_bars, in_own_bars;
} fp_picture_levels;

/* A decoded frame at its full size. */
typedef struct {
    const fp_planes *planes;
    fp_rect content;        /* the part inside its black bars */
    int64_t number;         /* how many of the video's pictures were measured before this one */
    fp_byte_array *scratch; /* working memory, which is kept from call to call */
} fp_full_picture;

/* One clip, and one score's readings of the whole video. */
typedef struct {
    fp_range frames;
    const fp_count *count;
    /* The share of the picture's area that is inside the clip's bars. Thumbnails include the bars,
     * so divide a mean over a thumbnail by this. */
    double content_share;
    bool has_own_bars;             /* they are wider than the video's */
    const void *readings;          /* an array of at least one */
    const int64_t *reading_frames; /* the frame of each reading, in increasing order */
    size_t first, end;             /* the readings within the clip; a short clip may have none */
} fp_scored_clip;

typedef struct {
    const char *title;       /* of its histogram in `report` */
    const double *bin_edges; /* of that histogram: increasing, from 0 to INFINITY */
    double most;             /* a higher score is lowered to this; 0 for no limit */
    int decimals;            /* to round to; at most 6 */

    /* A score has at most one of the next two functions.
     *
     * measure_thumbnail fills the reading for the newest entry of the history, and may compare it
     * with earlier ones. The previous reading was `frames_since` frames ago, or 0 for the first. */
    void (*measure_thumbnail)(const fp_history *history, int64_t frames_since, void *reading);
    /* measure_picture is for what a thumbnail is too small to show. Since that costs more, it is
     * called about twice a second, and after a large change. *value goes into
     * fp_picture_levels, and the readings in between are FP_NO_LEVEL. False if memory has run out.
     */
    bool (*measure_picture)(const fp_full_picture *picture, float *value);
    size_t reading_size; /* only if measure_thumbnail fills something other than an fp_level */

    /* The clip's score, before `most` and `decimals` are applied. */
    double (*summarise)(const fp_scored_clip *clip);
} fp_score_kind;

extern const fp_score_kind *const fp_score_kinds[FP_SCORE_COUNT];

/* The score as it is written: summarised, limited and rounded. */
double fp_score_clip(fp_score score, const fp_scored_clip *clip);

/* For the scores' own use --------------------------------------------------------------------- */

/* `value` must not be negative. One that is too high gives the highest level. */
fp_level fp_level_of(float value);

/* The time from the start of the range's first frame to the end of its last. */
double fp_range_seconds(const fp_count *count, fp_range frames);

/* Summarises the levels of measure_thumbnail. Each is weighted by the time until the next. */
double fp_mean_of_thumbnails(const fp_scored_clip *clip);

/* Summarises the levels of measure_picture. Each has the same weight. */
double fp_mean_of_pictures(const fp_scored_clip *clip);

#endif
