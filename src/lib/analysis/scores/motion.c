/* clip_motion: how much the luma inside the black bars changes in half a second, from 0 to 255. */
#include "lib/analysis/score.h"

static const double interval_seconds = 0.5;

/* A change of the luma: all of it, and what is left if a change of light is undone. */
enum { WHOLE, WITHOUT_LIGHT, KINDS };

typedef struct {
    fp_level near_change[KINDS]; /* since the previous reading */
    fp_level far_change[KINDS];  /* since about half a second ago */
    int32_t far_frames;          /* how long ago that was exactly; 0 for the first reading */
} reading;

/* The mean absolute difference of the luma, less the noise that grain and compression add to a
 * still picture. */
static float difference_of(const uint8_t *a, const uint8_t *b) {
    enum { NOISE = 2 };
    int sum = 0;
    for (int i = 0; i < FP_THUMB_LUMA; i++) {
        uint8_t low = FP_MIN(a[i], b[i]);
        uint8_t high = FP_MAX(a[i], b[i]);
        uint8_t difference = (uint8_t)(high - low);
        sum += (uint8_t)(FP_MAX(difference, NOISE) - NOISE);
    }
    return (float)sum / FP_THUMB_LUMA;
}

static float difference_in_same_light(const fp_thumbnail *a, const fp_thumbnail *b) {
    uint8_t matched[FP_THUMB_LUMA];
    fp_match_light(a, b, matched);
    return difference_of(matched, b->pixels);
}

/* A change of light moves most pixels the same way. It is undone in both directions, since one of
 * them would also undo a bright thing that leaves the picture. */
static void compare(const fp_thumbnail *a, const fp_thumbnail *b, fp_level change[KINDS]) {
    float whole = difference_of(a->pixels, b->pixels), rest = whole;
    if (whole > 0 && fabsf(a->mean - b->mean) >= whole / 2)
        rest = fmaxf(difference_in_same_light(a, b), difference_in_same_light(b, a));
    change[WHOLE] = fp_level_of(whole);
    change[WITHOUT_LIGHT] = fp_level_of(fminf(rest, whole));
}

static void measure(const fp_history *history, int64_t frames_since, void *result) {
    int64_t now = history->count - 1;
    int64_t near = fp_position_near(history, now, -FP_MAX(frames_since, 1));
    int64_t far = fp_position_near(history, now, -fp_frames_in(history, interval_seconds, 1));
    const fp_thumbnail *newest = fp_thumbnail_at(history, now);
    reading *made = result;
    compare(fp_thumbnail_at(history, near), newest, made->near_change);
    compare(fp_thumbnail_at(history, far), newest, made->far_change);
    made->far_frames = (int32_t)(fp_frame_at(history, now) - fp_frame_at(history, far));
}

/* Only pairs of frames that are both in the clip count, so a cut is not motion. If the clip has no
 * pair that is about half a second apart, the changes between its readings are scaled up. */
static double mean_change(const fp_scored_clip *clip, int kind) {
    const reading *readings = clip->readings;
    const int64_t *frames = clip->reading_frames;
    int64_t least_frames = llrint(clip->count->info.fps * interval_seconds * 2 / 3);
    double far_sum = 0, far_seconds = 0, near_sum = 0, near_seconds = 0;
    for (size_t i = clip->first + 1; i < clip->end; i++) {
        near_sum += readings[i].near_change[kind];
        near_seconds += fp_range_seconds(clip->count, (fp_range){frames[i - 1], frames[i]});
        fp_range far = {frames[i] - readings[i].far_frames, frames[i]};
        if (far.start < clip->frames.start || readings[i].far_frames < least_frames)
            continue;
        far_sum += readings[i].far_change[kind];
        far_seconds += fp_range_seconds(clip->count, far);
    }
    if (!far_seconds && !near_seconds)
        return 0;
    double per_second = far_seconds ? far_sum / far_seconds : near_sum / near_seconds;
    return per_second * interval_seconds / FP_LEVEL_UNIT / clip->content_share;
}

/* Motion alters the light a little too, so the light is left out only where it makes a still
 * picture seem to move. */
static double summarise(const fp_scored_clip *clip) {
    const double least_motion = 0.5;
    double whole = mean_change(clip, WHOLE), rest = mean_change(clip, WITHOUT_LIGHT);
    return whole >= least_motion && rest < least_motion ? rest : whole;
}

const fp_score_kind fp_motion_score = {
    .title = "motion",
    /* 0.5 is an edge because the manual suggests it as the limit for "still". */
    .bin_edges = (const double[]){0, 0.5, 1, 2, 5, 10, 15, 20, 30, 50, INFINITY},
    .most = 255,
    .decimals = 2,
    .measure_thumbnail = measure,
    .reading_size = sizeof(reading),
    .summarise = summarise,
};
