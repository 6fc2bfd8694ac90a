#include "lib/video/pictures.h"

#include <inttypes.h>
#include <math.h>

#include "lib/util/error.h"
#include "lib/util/limits.h"
#include "lib/video/count/index.h"
#include "lib/video/decode/fetch.h"
#include "lib/video/shape.h"

/* Choosing the count that finds the frames ---------------------------------------------------- */

static bool fail_as_miscounted(const fp_count *numbering, const fp_count *better, bool was_scanned,
                               fp_error *error) {
    const char *option = was_scanned ? "scan" : "decode";
    return fp_fail(error, FP_CORRUPT,
                   "it was counted as %" PRId64 " frames, but a %s finds %" PRId64
                   ": count it again, with --count %s or count=\"%s\"",
                   numbering->info.frames, option, better->info.frames, option, option);
}

const fp_count *fp_recount(fp_video *video, const fp_count *numbering, fp_tier least,
                           fp_needs needs, fp_error *error) {
    const fp_count *count = fp_video_count(video, least, needs, error);
    if (!count || count->info.frames == numbering->info.frames)
        return count;
    bool was_scanned = least < FP_BY_DECODE && numbering->tier == FP_BY_INDEX;
    fail_as_miscounted(numbering, count, was_scanned, error);
    return NULL;
}

const fp_count *fp_count_with_times(fp_video *video, const fp_count *numbering, fp_error *error) {
    if (numbering->tier == FP_BY_DECODE || !(numbering->warnings & FP_UNRELIABLE_TIMESTAMPS))
        return numbering;
    return fp_recount(video, numbering, FP_BY_SCAN, FP_NEEDS_TIMES, error);
}

const fp_count *fp_scan_if_local(fp_video *video, const fp_count *numbering, fp_error *error) {
    if (numbering->saw_every_packet || fp_source_is_remote(video->source))
        return numbering;
    return fp_video_scan(video, error);
}

/* Whether two counts give the same numbers to the frames up to `last`. Where their totals differ,
 * the times show up to which frame they agree. */
static bool agree_up_to(const fp_count *a, const fp_count *b, int64_t last) {
    const double microsecond = 1e-6;
    if (a->info.frames == b->info.frames)
        return true;
    if (last >= a->info.frames || last >= b->info.frames)
        return false;
    for (int64_t frame = 0; frame <= last; frame++) {
        double in_a = fp_timeline_seconds(&a->timeline, frame);
        double in_b = fp_timeline_seconds(&b->timeline, frame);
        if (fabs(in_a - in_b) > microsecond)
            return false;
    }
    return true;
}

/* `guide` is the count by which the frames are found. Fails with FP_MISMATCH where the file does
 * not behave as that count says. */
static bool fetch_by(fp_video *video, const fp_count *numbering, const fp_count *guide,
                     const fp_request *request, fp_error *error) {
    int64_t last = request->frames->at[request->frames->count - 1];
    if (!agree_up_to(numbering, guide, last))
        return fail_as_miscounted(numbering, guide, guide == &video->scanned.count, error);
    return fp_fetch(video, guide, request, error);
}

/* The most thorough count so far that has as many frames as `numbering`. Starting with it avoids
 * repeating an attempt that has failed before. */
static const fp_count *best_known_guide(const fp_video *video, const fp_count *numbering) {
    const fp_kept_count *decoded = &video->counts[FP_BY_DECODE][FP_NEEDS_COUNT];
    const fp_kept_count *scanned = &video->scanned;
    int64_t frames = numbering->info.frames;
    if (video->needs_decode && decoded->is_done && decoded->count.info.frames == frames)
        return &decoded->count;
    if (!numbering->saw_every_packet && scanned->is_done && scanned->count.info.frames == frames)
        return &scanned->count;
    return numbering;
}

/* A header that comes with one keyframe also applies to later ones, and a decoder that has
 * missed it may give a wrong picture without any error. So the keyframes are checked for new
 * headers, where that takes few reads. */
static bool may_trust_index(fp_video *video, const fp_count *count) {
    enum { MOST_CHECKED_KEYFRAMES = 128 };
    const fp_ints *keys = &count->key_entries;
    if (keys->count > MOST_CHECKED_KEYFRAMES || fp_source_is_remote(video->source))
        return true;
    if (!video->has_checked_keyframes)
        video->needs_scan = fp_entries_change_headers(&video->reader, &video->index, keys);
    video->has_checked_keyframes = true;
    return !video->needs_scan;
}

bool fp_read_pictures(fp_video *video, const fp_count *numbering, const fp_request *request,
                      fp_error *error) {
    const fp_count *guide = best_known_guide(video, numbering);
    if (!guide->saw_every_packet && !request->scans_first && may_trust_index(video, guide)) {
        if (fetch_by(video, numbering, guide, request, error))
            return true;
        if (error->cause != FP_MISMATCH)
            return false;
    }

    if (!guide->saw_every_packet)
        guide = fp_video_scan(video, error);
    if (!guide)
        return false;
    /* A scan that has met damage may be wrong about the frames around it. */
    if (guide->tier == FP_BY_DECODE || !(guide->warnings & FP_DECODE_ERRORS)) {
        if (fetch_by(video, numbering, guide, request, error))
            return true;
        if (error->cause != FP_MISMATCH)
            return false;
    }

    video->needs_decode = true;
    guide = fp_video_count(video, FP_BY_DECODE, FP_NEEDS_COUNT, error);
    return guide && fetch_by(video, numbering, guide, request, error);
}

/* The size of a video's pictures -------------------------------------------------------------- */

/* Sets the video's `pixel_aspect`. */
static bool find_coded_aspect(fp_video *video, const fp_count *count, fp_error *error) {
    AVRational aspect;
    if (!fp_pixel_aspect_from_headers(video, count, &aspect)) {
        int64_t first_frame = 0;
        fp_request request = {.frames = &(fp_ints){.at = &first_frame, .count = 1},
                              .pixel_aspect = &aspect};
        if (video->source->failure)
            return fp_fail_to_read(video->source, error);
        if (!fp_read_pictures(video, count, &request, error))
            return false;
    }
    bool is_valid = aspect.num > 0 && aspect.den > 0;
    video->pixel_aspect = is_valid ? av_q2d(aspect) : 1;
    return true;
}

bool fp_find_pixel_aspect(fp_video *video, const fp_count *count, double *aspect, fp_error *error) {
    if (!video->pixel_aspect && !find_coded_aspect(video, count, error))
        return false;
    *aspect = count->info.rotation % 180 ? 1 / video->pixel_aspect : video->pixel_aspect;
    return true;
}

double fp_shown_aspect(const fp_video_info *info, double pixel_aspect) {
    return rint(info->width * pixel_aspect / FP_MAX(info->height, 1) * 1e6) / 1e6;
}

bool fp_resolve_shape(fp_video *video, const fp_count *count, const fp_shape *shape,
                      fp_geometry *geometry, fp_error *error) {
    bool needs_aspect = fp_shape_squares_pixels(shape) && !video->pixel_aspect;
    if (needs_aspect && !find_coded_aspect(video, count, error))
        return false;
    return fp_find_geometry(shape, &count->info, video->pixel_aspect, geometry, error);
}

/* From indices to frames ---------------------------------------------------------------------- */

enum { POSITION_BITS = 24, POSITION_MASK = (1 << POSITION_BITS) - 1 };
_Static_assert((int)FP_MAX_INDICES <= POSITION_MASK, "a position must fit its bits");

bool fp_wanted_add(fp_wanted *wanted, int64_t frame, size_t position, fp_error *error) {
    int64_t place = frame << POSITION_BITS | (int64_t)position;
    return fp_ints_try_add(&wanted->places, place) || fp_out_of_memory(error);
}

bool fp_wanted_sort(fp_wanted *wanted, fp_error *error) {
    fp_ints *frames = &wanted->frames;
    fp_ints_sort(&wanted->places);
    frames->count = 0;
    for (size_t i = 0; i < wanted->places.count; i++) {
        int64_t frame = wanted->places.at[i] >> POSITION_BITS;
        bool is_new = !frames->count || frames->at[frames->count - 1] != frame;
        if (is_new && !fp_ints_try_add(frames, frame))
            return fp_out_of_memory(error);
    }
    return true;
}

fp_range fp_wanted_places(const fp_wanted *wanted, int64_t frame) {
    return (fp_range){.start = (int64_t)fp_ints_rank(&wanted->places, frame << POSITION_BITS),
                      .end = (int64_t)fp_ints_rank(&wanted->places, (frame + 1) << POSITION_BITS)};
}

size_t fp_wanted_position(const fp_wanted *wanted, int64_t place) {
    return (size_t)wanted->places.at[place] & POSITION_MASK;
}

void fp_wanted_free(fp_wanted *wanted) {
    fp_ints_free(&wanted->frames);
    fp_ints_free(&wanted->places);
}
