#include "lib/analysis/measure.h"

#include "lib/analysis/slides.h"
#include "lib/video/decode/preview.h"

/* Pictures arrive in decoding order, and wait in a reorder buffer until they can join the history
 * in display order. No codec moves a picture further than this. */
enum { REORDER_SIZE = 32 };

/* While the picture hardly changes, one frame in this time is measured and the rest are skipped. */
static const double stride_seconds = 1.0 / 6;
static const double reading_seconds = 1.0 / 8, full_picture_seconds = 0.5;

/* A frame in the reorder buffer. */
typedef struct {
    bool is_filled;
    int64_t step_from; /* the frame that entry.step was measured from, or -1 */
    fp_history_entry entry;
    bool has_levels;                          /* the frame was also measured at its full size */
    fp_picture_levels levels[FP_SCORE_COUNT]; /* from each score's measure_picture */
    fp_margins margins;
} pending_frame;

typedef struct {
    fp_measurements *result;
    int stride;              /* stride_seconds, in frames */
    double skip_sensitivity; /* decides which frames are skipped */
    bool is_out_of_memory;
    fp_byte_array scratch;

    pending_frame pending[REORDER_SIZE];
    int64_t first_pending; /* earlier frames have left the reorder buffer, or were skipped */
    fp_history history;
    fp_cut_detector detector;

    fp_bar_finder bars;
    /* The frames that were measured at their full size: how many, and the latest. */
    int64_t full_count, last_full_frame;
    fp_thumbnail last_full_thumbnail;
} measurer;

static pending_frame *pending_at(measurer *m, int64_t frame) {
    pending_frame *slot = &m->pending[frame % REORDER_SIZE];
    return slot->is_filled && slot->entry.frame == frame ? slot : NULL;
}

static const fp_history_entry *newest_in_history(const measurer *m) {
    return m->history.count ? fp_entry_at(&m->history, m->history.count - 1) : NULL;
}

/* Sets the step of `after` to its distance from `before`, unless it is that already. */
static float measure_step(const measurer *m, const fp_history_entry *before, pending_frame *after) {
    fp_history_entry *entry = &after->entry;
    if (after->step_from == before->frame)
        return entry->step;
    float small = fp_least_cut_step(m->skip_sensitivity);
    after->step_from = before->frame;
    entry->step = fp_distance(&before->thumbnail, &entry->thumbnail, small);
    entry->is_step_rough = entry->step < small;
    return entry->step;
}

static bool add_reading(measurer *m, fp_score score, const pending_frame *newest,
                        int64_t frames_since) {
    const fp_score_kind *kind = fp_score_kinds[score];
    if (!kind->measure_thumbnail && !kind->measure_picture)
        return true;
    fp_byte_array *readings = &m->result->readings[score];
    size_t usual_size = kind->measure_picture ? sizeof(fp_picture_levels) : sizeof(fp_level);
    size_t size = kind->reading_size ? kind->reading_size : usual_size;
    if (!FP_TRY_RESERVE(readings, size))
        return false;
    void *reading = readings->at + readings->count;
    readings->count += size;
    if (kind->measure_thumbnail)
        kind->measure_thumbnail(&m->history, frames_since, reading);
    else if (newest->has_levels)
        *(fp_picture_levels *)reading = newest->levels[score];
    else
        *(fp_picture_levels *)reading = (fp_picture_levels){FP_NO_LEVEL, FP_NO_LEVEL};
    return true;
}

/* Gives every score a reading of the frame that has just joined the history, if one is due. */
static bool take_readings(measurer *m, const pending_frame *newest) {
    fp_ints *frames = &m->result->reading_frames;
    int64_t since = frames->count ? newest->entry.frame - frames->at[frames->count - 1] : 0;
    if (frames->count && !newest->has_levels &&
        since < fp_frames_in(&m->history, reading_seconds, 1))
        return true;
    for (fp_score score = 0; score < FP_SCORE_COUNT; score++)
        if (!add_reading(m, score, newest, since))
            return false;
    if (newest->has_levels) {
        if (!FP_TRY_RESERVE(&m->result->margins, 1))
            return false;
        m->result->margins.at[m->result->margins.count++] = newest->margins;
    }
    return fp_ints_try_add(frames, newest->entry.frame);
}

static void add_to_history(measurer *m, pending_frame *next) {
    const fp_measure_request *request = &m->result->request;
    const fp_history_entry *last = newest_in_history(m);
    if (last) {
        measure_step(m, last, next);
        next->entry.difference = fp_luma_difference(&last->thumbnail, &next->entry.thumbnail);
    }
    m->history.entries[m->history.count++ % FP_HISTORY_SIZE] = next->entry;
    next->is_filled = false;
    if (request->sensitivity && !fp_cut_detector_advance(&m->detector))
        m->is_out_of_memory = true;
    if (request->takes_readings && !take_readings(m, next))
        m->is_out_of_memory = true;
}

/* Moves the pending frames before `frame` to the history. */
static void flush_before(measurer *m, int64_t frame) {
    int64_t end = FP_MIN(frame, m->first_pending + REORDER_SIZE);
    for (int64_t each = m->first_pending; each < end; each++) {
        pending_frame *next = pending_at(m, each);
        if (next)
            add_to_history(m, next);
    }
    m->first_pending = FP_MAX(m->first_pending, frame);
}

/* Twice a second, and also after a large change, so that each shot has a picture of its own. */
static bool is_full_picture_due(const measurer *m, const fp_history_entry *entry) {
    const float large_change = 24;
    int64_t since = llabs(entry->frame - m->last_full_frame);
    if (!m->full_count || since >= fp_frames_in(&m->history, full_picture_seconds, 1))
        return true;
    return since >= m->stride &&
           fp_luma_difference(&m->last_full_thumbnail, &entry->thumbnail) > large_change;
}

static bool measure_levels(const fp_score_kind *kind, fp_full_picture picture, fp_rect own_box,
                           fp_picture_levels *levels) {
    float value;
    if (!kind->measure_picture(&picture, &value))
        return false;
    levels->in_video_bars = fp_level_of(value);
    if (!fp_same_rect(own_box, picture.content)) {
        picture.content = own_box;
        if (!kind->measure_picture(&picture, &value))
            return false;
    }
    levels->in_own_bars = fp_level_of(value);
    return true;
}

static bool measure_full_picture(measurer *m, pending_frame *slot, const fp_planes *planes) {
    m->last_full_thumbnail = slot->entry.thumbnail;
    m->last_full_frame = slot->entry.frame;
    if (!fp_bar_finder_add(&m->bars, planes, &slot->margins))
        return false;
    slot->margins.frame = slot->entry.frame;
    fp_size size = {.width = planes->luma.width, .height = planes->luma.height};
    fp_full_picture picture = {.planes = planes,
                               .content = {.width = size.width, .height = size.height},
                               .number = m->full_count++,
                               .scratch = &m->scratch};
    if (!m->bars.size_changes)
        picture.content = fp_bar_finder_content(&m->bars);
    fp_rect own_box = fp_box_of_pictures(&slot->margins, 1, size, picture.content);
    for (fp_score score = 0; score < FP_SCORE_COUNT; score++) {
        const fp_score_kind *kind = fp_score_kinds[score];
        if (kind->measure_picture && !measure_levels(kind, picture, own_box, &slot->levels[score]))
            return false;
    }
    slot->has_levels = true;
    return true;
}

static void take_frame(void *context, int64_t frame, const fp_planes *planes) {
    measurer *m = context;
    if (frame < m->first_pending || pending_at(m, frame))
        return;
    flush_before(m, frame - REORDER_SIZE + 1);
    pending_frame *slot = &m->pending[frame % REORDER_SIZE];
    fp_history_entry *entry = &slot->entry;
    if (!fp_make_thumbnail(&entry->thumbnail, planes, &m->scratch)) {
        m->is_out_of_memory = true;
        return;
    }
    slot->is_filled = true;
    slot->step_from = -1;
    slot->has_levels = false;
    entry->frame = frame;
    entry->step = entry->difference = 0;
    entry->is_lit = entry->starts_shot = false;
    if (m->result->request.takes_readings && is_full_picture_due(m, entry))
        m->is_out_of_memory |= !measure_full_picture(m, slot, planes);
}

static const fp_history_entry *entry_before(measurer *m, int64_t frame) {
    for (int64_t each = frame - 1; each >= FP_MAX(m->first_pending, frame - m->stride); each--)
        if (pending_at(m, each))
            return &pending_at(m, each)->entry;
    return newest_in_history(m);
}

static pending_frame *pending_after(measurer *m, int64_t frame) {
    for (int64_t each = frame + 1; each <= frame + m->stride; each++)
        if (pending_at(m, each))
            return pending_at(m, each);
    return NULL;
}

/* A frame is skipped if it lies between two measured frames that are close together and similar. */
static bool wants_frame(void *context, int64_t frame) {
    measurer *m = context;
    const fp_history_entry *before = entry_before(m, frame);
    pending_frame *after = pending_after(m, frame);
    if (!before || !after || after->entry.frame - before->frame > m->stride)
        return true;
    if (before->thumbnail.is_blank != after->entry.thumbnail.is_blank)
        return true;
    float step = measure_step(m, before, after);
    if (fp_may_hide_cut(&before->thumbnail, &after->entry.thumbnail, step, m->skip_sensitivity))
        return true;
    int64_t still_frames = fp_frames_in(&m->history, FP_STILL_SECONDS, 2);
    const fp_history_entry *earlier = entry_before(m, before->frame - still_frames + 1);
    return earlier && fp_may_hide_slide_change(&earlier->thumbnail, &before->thumbnail,
                                               &after->entry.thumbnail, m->skip_sensitivity);
}

static bool measure_all(measurer *m, fp_video *video, const fp_count *count, fp_error *error) {
    const fp_measure_request *request = &m->result->request;
    fp_preview_callbacks callbacks = {
        .take = take_frame, .wants = wants_frame, .context = m, .stride = m->stride};
    if (!fp_preview(video, count, &callbacks, error))
        return false;
    flush_before(m, count->info.frames);
    if (m->is_out_of_memory)
        return fp_out_of_memory(error);
    if (request->takes_readings)
        m->result->content = fp_bar_finder_content(&m->bars);
    m->result->size = (fp_size){.width = m->bars.width, .height = m->bars.height};
    if (m->bars.size_changes)
        m->result->margins.count = 0;
    if (request->sensitivity && !fp_cut_detector_finish(&m->detector, count->info.frames))
        return fp_out_of_memory(error);
    return true;
}

bool fp_measure_video(fp_measurements *measurements, fp_video *video, const fp_count *count,
                      fp_measure_request request, fp_error *error) {
    measurements->request = request;
    measurements->cuts.count = measurements->reading_frames.count = measurements->margins.count = 0;
    for (fp_score score = 0; score < FP_SCORE_COUNT; score++)
        measurements->readings[score].count = 0;

    measurer *m = calloc(1, sizeof *m);
    if (!m)
        return fp_out_of_memory(error);
    m->result = measurements;
    m->history.fps = count->info.fps;
    m->stride = (int)FP_MIN(fp_frames_in(&m->history, stride_seconds, 1), FP_LONGEST_STRIDE);
    /* A sensitivity below the default skips no more frames, so it gives the same readings. */
    m->skip_sensitivity = fmax(request.sensitivity, 1);
    m->detector = (fp_cut_detector){
        .history = &m->history, .cuts = &measurements->cuts, .sensitivity = request.sensitivity};

    bool ok = measure_all(m, video, count, error);
    fp_bar_finder_free(&m->bars);
    free(m->scratch.at);
    free(m);
    return ok;
}

static size_t count_margins_before(const fp_measurements *measurements, int64_t frame) {
    size_t low = 0, high = measurements->margins.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (measurements->margins.at[middle].frame < frame)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

fp_rect fp_measured_box(const fp_measurements *measurements, fp_range clip) {
    size_t first = count_margins_before(measurements, clip.start);
    size_t end = count_margins_before(measurements, clip.end);
    if (first == end)
        return measurements->content;
    return fp_box_of_pictures(measurements->margins.at + first, end - first, measurements->size,
                              measurements->content);
}

void fp_measurements_free(fp_measurements *measurements) {
    free(measurements->cuts.at);
    free(measurements->margins.at);
    fp_ints_free(&measurements->reading_frames);
    for (fp_score score = 0; score < FP_SCORE_COUNT; score++)
        free(measurements->readings[score].at);
}
