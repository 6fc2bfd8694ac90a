#include "lib/analysis/measure.h"

#include "lib/analysis/cuts.h"
#include "lib/analysis/pixels.h"
#include "lib/analysis/scores.h"
#include "lib/analysis/sharpness.h"
#include "lib/analysis/thumbnail.h"
#include "lib/video/watch.h"

enum {
    BRIGHTEST_BAR =
        9,          /* of 255: the limit of FFmpeg's cropdetect, which is 24 in the limited range */
    LEAST_EDGE = 8, /* a bar ends in a step, where a dark scene only grows lighter */
    EDGE_LINES = 3, /* on each side of it */
    SAMPLES_A_LINE = 64,
};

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

/* Only what has been black so far is looked at, and the few lines behind it. */
static void add_from_edge(const fp_planes *planes, lines all, bool is_far_edge) {
    for (int distance = 0, past_bar = 0; distance < all.count && past_bar <= EDGE_LINES;
         distance++) {
        int line = line_from_edge(all, distance, is_far_edge);
        int level = level_of_line(planes, all, line);
        all.levels[line] = (uint8_t)FP_MAX(all.levels[line], level);
        past_bar += past_bar || all.levels[line] > BRIGHTEST_BAR;
    }
}

static lines lines_of(const fp_content_finder *finder, bool are_rows) {
    return (lines){.levels = are_rows ? finder->rows : finder->columns,
                   .count = are_rows ? finder->height : finder->width,
                   .length = are_rows ? finder->width : finder->height,
                   .are_rows = are_rows};
}

bool fp_content_add(fp_content_finder *finder, const fp_planes *planes) {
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

fp_box fp_content_box(const fp_content_finder *finder) {
    if (finder->size_changes)
        return (fp_box){.width = finder->width, .height = finder->height};
    lines columns = lines_of(finder, false), rows = lines_of(finder, true);
    fp_box box = {.left = bar_at_edge(columns, false), .top = bar_at_edge(rows, false)};
    box.width = finder->width - box.left - bar_at_edge(columns, true);
    box.height = finder->height - box.top - bar_at_edge(rows, true);
    return box;
}

void fp_content_free(fp_content_finder *finder) {
    free(finder->columns);
}

/* Pictures come in decoding order, and no codec moves one further than this. */
enum { MOST_WAITING = 32 };

/* Where nothing happens, one frame in this time is looked at. */
static const double stride_seconds = 1.0 / 6;

/* A look that waits for those before it. */
typedef struct {
    bool is_filled;
    int64_t step_from; /* the frame that its step was measured from, or -1 */
    fp_look look;
} waiting_look;

typedef struct {
    fp_findings *findings;
    int stride;
    double sensitivity; /* by which frames are passed over */
    bool is_out_of_memory;
    fp_byte_array scratch;

    waiting_look waiting[MOST_WAITING];
    int64_t first_waiting; /* a frame */
    fp_series series;
    fp_detector detector;

    fp_content_finder content;
    fp_thumbnail last_measured; /* for sharpness */
    int64_t last_measured_frame, times_measured;
} pass;

static waiting_look *waiting_at(pass *p, int64_t frame) {
    waiting_look *slot = &p->waiting[frame % MOST_WAITING];
    return slot->is_filled && slot->look.frame == frame ? slot : NULL;
}

static const fp_look *latest_in_series(const pass *p) {
    return p->series.count ? fp_look_at(&p->series, p->series.count - 1) : NULL;
}

static float step_between(const pass *p, const fp_look *before, waiting_look *after) {
    fp_look *look = &after->look;
    if (after->step_from == before->frame)
        return look->step;
    float small = fp_least_cut_step(p->sensitivity);
    after->step_from = before->frame;
    look->step = fp_distance(&before->thumbnail, &look->thumbnail, small);
    look->is_step_rough = look->step < small;
    return look->step;
}

static void add_to_series(pass *p, waiting_look *next) {
    const fp_search *search = &p->findings->search;
    if (p->series.count)
        step_between(p, latest_in_series(p), next);
    p->series.looks[p->series.count++ % FP_KEPT_LOOKS] = next->look;
    next->is_filled = false;
    if (search->sensitivity && !fp_detector_advance(&p->detector))
        p->is_out_of_memory = true;
    if (search->takes_readings && !fp_take_reading(&p->series, &p->findings->readings))
        p->is_out_of_memory = true;
}

static void stop_waiting_before(pass *p, int64_t frame) {
    int64_t end = FP_MIN(frame, p->first_waiting + MOST_WAITING);
    for (int64_t each = p->first_waiting; each < end; each++) {
        waiting_look *next = waiting_at(p, each);
        if (next)
            add_to_series(p, next);
    }
    p->first_waiting = FP_MAX(p->first_waiting, frame);
}

/* Twice a second, and again wherever the picture has changed much, so that each shot has its own.
 */
static bool is_due_for_sharpness(const pass *p, const fp_look *look) {
    const float much_change = 24;
    int64_t since = llabs(look->frame - p->last_measured_frame);
    if (!p->times_measured || since >= fp_frames_in(&p->series, 0.5, 1))
        return true;
    return since >= p->stride &&
           fp_luma_difference(&p->last_measured, &look->thumbnail) > much_change;
}

static bool measure_in_full(pass *p, fp_look *look, const fp_planes *planes) {
    p->last_measured = look->thumbnail;
    p->last_measured_frame = look->frame;
    if (!fp_content_add(&p->content, planes))
        return false;
    fp_box box = {.width = planes->luma.width, .height = planes->luma.height};
    if (!p->content.size_changes)
        box = fp_content_box(&p->content);
    look->sharpness = fp_sharpness(planes, box, p->times_measured++, &p->scratch);
    return look->sharpness >= 0;
}

static void see(void *context, int64_t frame, const fp_planes *planes) {
    pass *p = context;
    if (frame < p->first_waiting || waiting_at(p, frame))
        return;
    stop_waiting_before(p, frame - MOST_WAITING + 1);
    waiting_look *slot = &p->waiting[frame % MOST_WAITING];
    fp_look *look = &slot->look;
    if (!fp_make_thumbnail(&look->thumbnail, planes, &p->scratch)) {
        p->is_out_of_memory = true;
        return;
    }
    slot->is_filled = true;
    slot->step_from = -1;
    look->frame = frame;
    look->step = 0;
    look->sharpness = -1;
    look->is_lit = look->starts_shot = false;
    if (p->findings->search.takes_readings && is_due_for_sharpness(p, look))
        p->is_out_of_memory |= !measure_in_full(p, look, planes);
}

static const fp_look *look_before(pass *p, int64_t frame) {
    for (int64_t each = frame - 1; each >= FP_MAX(p->first_waiting, frame - p->stride); each--)
        if (waiting_at(p, each))
            return &waiting_at(p, each)->look;
    return latest_in_series(p);
}

static waiting_look *look_after(pass *p, int64_t frame) {
    for (int64_t each = frame + 1; each <= frame + p->stride; each++)
        if (waiting_at(p, each))
            return waiting_at(p, each);
    return NULL;
}

static bool wants(void *context, int64_t frame) {
    pass *p = context;
    const fp_look *before = look_before(p, frame);
    waiting_look *after = look_after(p, frame);
    if (!before || !after || after->look.frame - before->frame > p->stride)
        return true;
    if (before->thumbnail.is_blank != after->look.thumbnail.is_blank)
        return true;
    float step = step_between(p, before, after);
    return fp_may_hide_cut(&before->thumbnail, &after->look.thumbnail, step, p->sensitivity);
}

static bool finish(pass *p, int64_t frames) {
    stop_waiting_before(p, frames);
    if (p->is_out_of_memory)
        return false;
    if (p->findings->search.takes_readings)
        p->findings->content = fp_content_box(&p->content);
    return !p->findings->search.sensitivity || fp_detector_finish(&p->detector, frames);
}

bool fp_run_pass(fp_findings *findings, fp_video *video, const fp_count *count, fp_error *error) {
    pass *p = calloc(1, sizeof *p);
    if (!p)
        return fp_out_of_memory(error);
    double sensitivity = findings->search.sensitivity;
    p->findings = findings;
    p->series.fps = count->info.fps;
    p->stride = (int)FP_MIN(fp_frames_in(&p->series, stride_seconds, 1), FP_LONGEST_STRIDE);
    /* A sensitivity under the default changes nothing here, and so nothing in the readings. */
    p->sensitivity = fmax(sensitivity, 1);
    p->detector =
        (fp_detector){.series = &p->series, .cuts = &findings->cuts, .sensitivity = sensitivity};

    fp_watcher watcher = {.see = see, .wants = wants, .context = p, .stride = p->stride};
    bool ok = fp_watch(video, count, &watcher, error);
    ok = ok && (finish(p, count->info.frames) || fp_out_of_memory(error));
    fp_content_free(&p->content);
    free(p->scratch.at);
    free(p);
    return ok;
}
