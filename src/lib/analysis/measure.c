#include "lib/analysis/measure.h"

#include "lib/analysis/pixels.h"
#include "lib/video/decode/preview.h"

/* Black bars: the rows and columns at the edges that are black in every picture ---------------- */

enum {
    /* Out of 255. It is the limit of FFmpeg's cropdetect, which is 24 in the limited range. */
    BRIGHTEST_BAR = 9,
    /* A bar ends in a sharp edge, whereas a dark scene brightens gradually. So the luma must rise
     * by LEAST_EDGE between EDGE_LINES before the bar's end and EDGE_LINES after it. */
    LEAST_EDGE = 8,
    EDGE_LINES = 3,
    SAMPLES_A_LINE = 64,
};

/* Start with a zeroed one. */
typedef struct {
    int width, height;       /* of the first picture */
    bool size_changes;       /* then the video counts as having no bars */
    uint8_t *columns, *rows; /* each one's highest mean luma so far, in one allocation */
} bar_finder;

/* The rows or the columns of a picture. */
typedef struct {
    uint8_t *levels;
    int count, length;
    bool are_rows;
} lines;

static int level_of_line(const fp_planes *planes, lines all, int line) {
    const fp_plane *luma = &planes->luma;
    int sum = 0;
    for (int64_t i = 0; i < SAMPLES_A_LINE; i++) {
        int along = (int)((2 * i + 1) * all.length / (2 * (int64_t)SAMPLES_A_LINE));
        const uint8_t *row = luma->data + (all.are_rows ? line : along) * luma->stride;
        int x = all.are_rows ? along : line;
        sum += luma->depth == 8 ? row[x] : fp_narrow(((const uint16_t *)row)[x], luma->depth - 8);
    }
    int level = (sum / SAMPLES_A_LINE - fp_black_of(planes)) * FP_WHITE / fp_span_of(planes);
    return FP_MIN(FP_MAX(level, 0), FP_WHITE);
}

static int line_from_edge(lines all, int distance, bool is_far_edge) {
    return is_far_edge ? all.count - 1 - distance : distance;
}

/* Reads only the lines that have been black so far, and the few that follow them. */
static void add_from_edge(const fp_planes *planes, lines all, bool is_far_edge) {
    for (int distance = 0, past_bar = 0; distance < all.count && past_bar <= EDGE_LINES;
         distance++) {
        int line = line_from_edge(all, distance, is_far_edge);
        int level = level_of_line(planes, all, line);
        all.levels[line] = (uint8_t)FP_MAX(all.levels[line], level);
        past_bar += past_bar || all.levels[line] > BRIGHTEST_BAR;
    }
}

static lines lines_of(const bar_finder *finder, bool are_rows) {
    return (lines){.levels = are_rows ? finder->rows : finder->columns,
                   .count = are_rows ? finder->height : finder->width,
                   .length = are_rows ? finder->width : finder->height,
                   .are_rows = are_rows};
}

/* False if memory has run out. */
static bool add_picture(bar_finder *finder, const fp_planes *planes) {
    if (!finder->columns) {
        finder->width = planes->luma.width;
        finder->height = planes->luma.height;
        finder->columns = calloc((size_t)finder->width + (size_t)finder->height, 1);
        if (!finder->columns)
            return false;
        finder->rows = finder->columns + finder->width;
    }
    finder->size_changes |=
        planes->luma.width != finder->width || planes->luma.height != finder->height;
    for (int edge = 0; edge < 4 && !finder->size_changes; edge++)
        add_from_edge(planes, lines_of(finder, edge / 2), edge % 2);
    return true;
}

static int bar_at_edge(lines all, bool is_far_edge) {
    int bar = 0;
    while (bar < all.count && all.levels[line_from_edge(all, bar, is_far_edge)] <= BRIGHTEST_BAR)
        bar++;
    if (bar + EDGE_LINES >= all.count)
        return 0;
    int outside = all.levels[line_from_edge(all, FP_MAX(bar - EDGE_LINES, 0), is_far_edge)];
    int inside = all.levels[line_from_edge(all, bar + EDGE_LINES, is_far_edge)];
    return inside - outside >= LEAST_EDGE ? bar : 0;
}

/* The part inside the bars. At least one picture must have been added. */
static fp_rect content_of(const bar_finder *finder) {
    if (finder->size_changes)
        return (fp_rect){.width = finder->width, .height = finder->height};
    lines columns = lines_of(finder, false), rows = lines_of(finder, true);
    fp_rect box = {.left = bar_at_edge(columns, false), .top = bar_at_edge(rows, false)};
    box.width = finder->width - box.left - bar_at_edge(columns, true);
    box.height = finder->height - box.top - bar_at_edge(rows, true);
    return box;
}

/* Decoding ------------------------------------------------------------------------------------- */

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
    bool has_levels;                 /* the frame was also measured at its full size */
    fp_level levels[FP_SCORE_COUNT]; /* from each score's measure_picture */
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

    bar_finder bars;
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
    size_t size = kind->reading_size ? kind->reading_size : sizeof(fp_level);
    if (!FP_TRY_RESERVE(readings, size))
        return false;
    void *reading = readings->at + readings->count;
    readings->count += size;
    if (kind->measure_thumbnail)
        kind->measure_thumbnail(&m->history, frames_since, reading);
    else
        *(fp_level *)reading = newest->has_levels ? newest->levels[score] : FP_NO_LEVEL;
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
    return fp_ints_try_add(frames, newest->entry.frame);
}

static void add_to_history(measurer *m, pending_frame *next) {
    const fp_measure_request *request = &m->result->request;
    if (m->history.count)
        measure_step(m, newest_in_history(m), next);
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

static bool measure_full_picture(measurer *m, pending_frame *slot, const fp_planes *planes) {
    m->last_full_thumbnail = slot->entry.thumbnail;
    m->last_full_frame = slot->entry.frame;
    if (!add_picture(&m->bars, planes))
        return false;
    fp_full_picture picture = {
        .planes = planes,
        .content = {.width = planes->luma.width, .height = planes->luma.height},
        .number = m->full_count++,
        .scratch = &m->scratch};
    if (!m->bars.size_changes)
        picture.content = content_of(&m->bars);
    for (fp_score score = 0; score < FP_SCORE_COUNT; score++) {
        const fp_score_kind *kind = fp_score_kinds[score];
        float value = 0;
        if (kind->measure_picture && !kind->measure_picture(&picture, &value))
            return false;
        slot->levels[score] = fp_level_of(value);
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
    entry->step = 0;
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
    return fp_may_hide_cut(&before->thumbnail, &after->entry.thumbnail, step, m->skip_sensitivity);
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
        m->result->content = content_of(&m->bars);
    if (request->sensitivity && !fp_cut_detector_finish(&m->detector, count->info.frames))
        return fp_out_of_memory(error);
    return true;
}

bool fp_measure_video(fp_measurements *measurements, fp_video *video, const fp_count *count,
                      fp_measure_request request, fp_error *error) {
    measurements->request = request;
    measurements->cuts.count = measurements->reading_frames.count = 0;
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
    free(m->bars.columns);
    free(m->scratch.at);
    free(m);
    return ok;
}

void fp_measurements_free(fp_measurements *measurements) {
    free(measurements->cuts.at);
    fp_ints_free(&measurements->reading_frames);
    for (fp_score score = 0; score < FP_SCORE_COUNT; score++)
        free(measurements->readings[score].at);
}
