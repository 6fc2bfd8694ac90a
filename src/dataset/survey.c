#include "dataset/survey.h"

#include <math.h>
#include <stdlib.h>

#include "table/boxes.h"

/* One row ------------------------------------------------------------------------------------- */

static void note_box(fp_survey *survey, const fp_record *record) {
    fp_rect *box = FP_APPEND(&survey->boxes);
    fp_error ignored; /* the item reports it, when it is read */
    if (!fp_box_of_record(record, survey->box_texts, box, &ignored))
        *box = (fp_rect){0};
}

static void note_shape(fp_survey *survey, const fp_record *record, const fp_value *indices) {
    fp_item_shape *shape = FP_APPEND(&survey->shapes);
    *shape = (fp_item_shape){.frames = (int32_t)indices->list.count};
    if (survey->framing->crops_bars)
        note_box(survey, record);
    if (!survey->framing->crops_at_random)
        return;
    const fp_value *draw = fp_record_find(record, FP_DRAW);
    uint64_t hash =
        fp_hash_clip(survey->cursor->parsed->path, indices->list.at, indices->list.count,
                     draw && draw->type == FP_TYPE_INT ? draw->number : 0);
    fp_ints_add(&survey->clip_hashes, (int64_t)hash);
}

/* The command rejects a row whose records are too large. Here they are not written, so the least
 * that they could take is held to the same limit. */
static bool note_record(void *context, const fp_record *record, fp_error *error) {
    enum { LEAST_RECORD_BYTES = 48, LEAST_INDEX_BYTES = 2 };
    fp_survey *survey = context;
    const fp_value *indices = fp_record_find(record, FP_INDICES);
    if (survey->framing)
        note_shape(survey, record, indices);
    survey->row_items++;
    survey->row_bytes += LEAST_RECORD_BYTES + LEAST_INDEX_BYTES * (int64_t)indices->list.count;
    return survey->row_bytes <= FP_MAX_OUTPUT_BYTES || fp_fail_on_output_size(error);
}

/* A row that does not state its pixel aspect is taken to have square pixels. */
static bool read_size_from_row(const fp_survey *survey, fp_item_facts *item) {
    const fp_row *row = survey->cursor->parsed;
    if (survey->cursor->dataset->options.inputs.rows == FP_ROWS_NAME_VIDEOS)
        return false;
    if (!fp_facts_have(&row->facts, FP_WIDTH) || !fp_facts_have(&row->facts, FP_HEIGHT))
        return false;
    item->upright = (fp_size){.width = (int)row->facts.of[FP_WIDTH].number,
                              .height = (int)row->facts.of[FP_HEIGHT].number};
    const fp_cell *cell = fp_columns_find(&row->cells, fp_fields[FP_PIXEL_ASPECT].name);
    double aspect;
    if (cell && fp_cell_number(cell, false, &aspect) && aspect > 0 && isfinite(aspect))
        item->pixel_aspect = aspect;
    return item->upright.width > 0 && item->upright.height > 0;
}

static bool read_size_from_video(const fp_survey *survey, fp_item_facts *item) {
    fp_cursor *cursor = survey->cursor;
    fp_error ignored;
    bool ok = fp_cursor_open_unchecked(cursor, &ignored) &&
              fp_describe_video(survey->framing, cursor->opened, item, &ignored);
    fp_open_videos_trim(&cursor->sampling.videos);
    return ok;
}

/* A size that cannot be found stays 0. Its item will report why, when it is read. */
static void add_sizes(const fp_survey *survey, fp_item_shape *shapes) {
    const fp_sample_settings *settings = &survey->cursor->settings;
    fp_item_facts item = {
        .seed = (uint32_t)settings->seed, .epoch = (uint32_t)settings->epoch, .pixel_aspect = 1};
    fp_size size = fp_size_of_all_items(survey->framing);
    bool varies = !size.width;
    if (varies && !read_size_from_row(survey, &item) && !read_size_from_video(survey, &item))
        return;
    for (int64_t i = 0; i < survey->row_items; i++) {
        if (survey->framing->crops_at_random)
            item.clip_hash = (uint64_t)survey->clip_hashes.at[i];
        if (survey->framing->crops_bars)
            item.box = survey->boxes.at[i];
        fp_shape shape;
        fp_error ignored;
        if (varies && !fp_frame_item(survey->framing, &item, &shape, &size, &ignored))
            continue;
        shapes[i].width = size.width;
        shapes[i].height = size.height;
    }
}

bool fp_survey_row(fp_survey *survey, size_t row, fp_error *error) {
    size_t first = survey->shapes.count;
    survey->row_items = survey->row_bytes = 0;
    survey->clip_hashes.count = survey->boxes.count = 0;
    bool ok = fp_cursor_visit(survey->cursor, row, note_record, survey, error);
    if (ok || error->cause == FP_TOO_SHORT) {
        if (survey->framing && survey->row_items)
            add_sizes(survey, survey->shapes.at + first);
        return ok;
    }
    survey->shapes.count = first;
    survey->row_items = !fp_cursor_samples(survey->cursor) && error->cause != FP_FILTERED;
    if (survey->framing && survey->row_items)
        *(fp_item_shape *)FP_APPEND(&survey->shapes) = (fp_item_shape){0};
    return false;
}

/* After a row: false if the failure is not the row's own, or the heartbeat asks to stop. */
static bool may_go_on(const fp_survey *survey, bool ok, fp_error *error) {
    if (!ok && error->cause == FP_FATAL)
        return false;
    return fp_beat(survey->cursor->reader.opener.heartbeat) || fp_fail_on_cancel(error);
}

/* All rows ------------------------------------------------------------------------------------ */

bool fp_survey_rows(fp_survey *survey, int64_t *counts, bool *rejected, fp_error *error) {
    fp_cursor *cursor = survey->cursor;
    bool samples = fp_cursor_samples(cursor);
    bool is_one_item_each = !samples && !cursor->dataset->layout.filter.count;
    for (size_t row = 0; row < cursor->dataset->starts.count; row++) {
        counts[row] = 1;
        rejected[row] = false;
        if (is_one_item_each && !survey->framing)
            continue;
        bool ok = fp_survey_row(survey, row, error);
        if (!may_go_on(survey, ok, error))
            return false;
        counts[row] = survey->row_items;
        rejected[row] = samples && !ok && error->cause != FP_FILTERED;
        if (!survey->framing)
            fp_cursor_keep_if_long(cursor, row, counts[row]);
    }
    return true;
}

/* Replacements -------------------------------------------------------------------------------- */

/* A way through all rows: from `start`, by a stride that shares no factor with their number. */
typedef struct {
    uint64_t start, stride, rows;
    uint64_t path_hash; /* of the failed item */
    fp_rng rng;
} row_walk;

static uint64_t hash_of_path(fp_cursor *cursor, int64_t row) {
    return fp_hash_clip(fp_cursor_path_of(cursor, (size_t)row), NULL, 0, 0);
}

static row_walk start_walk(fp_cursor *cursor, const fp_replacement *search) {
    int64_t rows = (int64_t)cursor->dataset->starts.count;
    row_walk walk = {.rows = (uint64_t)rows, .path_hash = hash_of_path(cursor, search->failed_row)};
    const int64_t place[] = {search->failed_row, search->failed_number};
    fp_text path = fp_cursor_path_of(cursor, (size_t)search->failed_row);
    fp_rng_seed_for(&walk.rng, (uint32_t)cursor->settings.seed, (uint32_t)cursor->settings.epoch,
                    "replace", fp_hash_clip(path, place, FP_COUNT(place), 0));
    walk.start = (uint64_t)fp_rng_below(&walk.rng, rows);
    do
        walk.stride = 1 + (uint64_t)fp_rng_below(&walk.rng, rows);
    while (fp_greatest_common_divisor((int64_t)walk.stride, rows) != 1);
    return walk;
}

static bool fits(fp_item_shape shape, fp_item_shape wanted, bool needs_size) {
    bool has_size = shape.width == wanted.width && shape.height == wanted.height;
    if (!shape.frames || (wanted.frames && shape.frames != wanted.frames))
        return false;
    return has_size || !wanted.width || !needs_size;
}

/* Takes the first item of the surveyed row that fits, from a random one on. */
static void choose_item(const fp_survey *survey, fp_replacement *search, bool needs_size,
                        fp_rng *rng) {
    int64_t count = survey->row_items, first = count ? fp_rng_below(rng, count) : 0;
    for (int64_t i = 0; i < count && !search->count; i++) {
        search->number = (first + i) % count;
        if (fits(survey->shapes.at[search->number], search->shape, needs_size))
            search->count = count;
    }
}

static bool survey_alone(fp_survey *survey, int64_t row, fp_error *error) {
    survey->shapes.count = 0;
    return fp_survey_row(survey, (size_t)row, error);
}

bool fp_find_replacement(fp_survey *survey, fp_replacement *search, fp_error *error) {
    if (!search->steps && !search->shape.frames) {
        if (!may_go_on(survey, survey_alone(survey, search->failed_row, error), error))
            return false;
        if (search->failed_number < survey->row_items)
            search->shape = survey->shapes.at[search->failed_number];
    }
    row_walk walk = start_walk(survey->cursor, search);
    search->failures++;
    search->count = 0;
    while (!search->count && (uint64_t)search->steps < 2 * walk.rows &&
           search->failures < FP_MAX_FAILURES_IN_A_ROW) {
        uint64_t step = (uint64_t)search->steps++;
        bool is_first_lap = step < walk.rows;
        search->row = (int64_t)((walk.start + step % walk.rows * walk.stride) % walk.rows);
        if (is_first_lap && hash_of_path(survey->cursor, search->row) == walk.path_hash)
            continue;
        bool ok = survey_alone(survey, search->row, error);
        if (!may_go_on(survey, ok, error))
            return false;
        search->failures += !ok && error->cause == FP_UNREADABLE;
        choose_item(survey, search, is_first_lap, &walk.rng);
    }
    return true;
}

void fp_survey_free(fp_survey *survey) {
    free(survey->shapes.at);
    fp_ints_free(&survey->clip_hashes);
    free(survey->boxes.at);
    for (size_t i = 0; i < FP_COUNT(survey->box_texts); i++)
        fp_buffer_free(&survey->box_texts[i]);
}
