#include "dataset/cursor.h"

#include "table/reject.h"

void fp_cursor_start(fp_cursor *cursor, const fp_dataset *dataset, size_t open_videos,
                     fp_heartbeat heartbeat) {
    const fp_sample_settings *settings = &dataset->options.sampling;
    *cursor = (fp_cursor){
        .dataset = dataset,
        .row = SIZE_MAX,
        .reader = fp_dataset_reader(dataset),
        .settings = *settings,
        .sampling = {.settings = &cursor->settings, .videos.limit = open_videos},
        .long_rows.row_count = dataset->starts.count,
        .match = {.least_tier = settings->least_tier,
                  .strict = settings->strict,
                  .for_pictures = true},
    };
    cursor->reader.opener.heartbeat = heartbeat;
}

static void forget_long_rows(fp_cursor *cursor) {
    cursor->parsed = NULL;
    fp_long_rows_clear(&cursor->long_rows);
}

void fp_cursor_set_epoch(fp_cursor *cursor, uint32_t epoch) {
    if (epoch != cursor->settings.epoch)
        forget_long_rows(cursor);
    cursor->settings.epoch = epoch;
}

/* Rows ---------------------------------------------------------------------------------------- */

static bool go_to_row(fp_cursor *cursor, size_t row, fp_error *error) {
    if (row >= cursor->dataset->starts.count)
        return fp_fatal(error, "the item is not one of this dataset's");
    if (row == cursor->row && cursor->parsed)
        return true;
    const fp_long_row *kept = fp_find_long_row(&cursor->long_rows, row);
    cursor->row = row;
    cursor->item = fp_dataset_item(cursor->dataset, row);
    cursor->parsed = kept ? &kept->parser.row : NULL;
    return true;
}

/* Parses the cursor's item anew, since sampling adds to a row. */
static bool read_item(fp_cursor *cursor, fp_error *error) {
    bool ok = fp_read_row(&cursor->reader, &cursor->item, error);
    cursor->parsed = ok ? &cursor->reader.parser.row : NULL;
    return ok;
}

static fp_text current_path(const fp_cursor *cursor) {
    return cursor->parsed ? cursor->parsed->path : cursor->reader.parser.row.path;
}

fp_text fp_cursor_path_of(fp_cursor *cursor, size_t row) {
    fp_error ignored;
    if (!go_to_row(cursor, row, &ignored))
        return fp_text_of("");
    if (!cursor->parsed)
        read_item(cursor, &ignored);
    return current_path(cursor);
}

/* Puts the row's line and path into the message, as the command prints a reject. Returns false. */
static bool name_row(fp_cursor *cursor, fp_error *error) {
    if (error->cause == FP_FATAL || error->cause == FP_FILTERED)
        return false;
    fp_buffer line = {0};
    fp_put_reject_line(&line, &cursor->dataset->layout, cursor->item.line, current_path(cursor),
                       error);
    fp_error_set(error, error->cause, "%s", fp_buffer_string(&line));
    fp_buffer_free(&line);
    return false;
}

static bool fail_row(fp_cursor *cursor, fp_error *error) {
    fp_excuse_unwanted_row(&cursor->reader, error);
    return name_row(cursor, error);
}

/* Records ------------------------------------------------------------------------------------- */

/* A manifest's row is its one record. */
static bool copy_record(fp_cursor *cursor, fp_error *error) {
    fp_parser *parser = &cursor->reader.parser;
    const fp_row *row = &parser->row;
    if (!fp_match_read_indices(&cursor->match, row, &cursor->indices, error))
        return false;
    fp_record_clear(&cursor->record);
    fp_record_of_row(&cursor->record, row, &cursor->indices);
    if (!fp_filter_row(&parser->filtering, error))
        return false;
    if (!fp_filter_record(&parser->filtering, ~fp_field_bit(FP_PATH), &cursor->record, error))
        return false;
    return cursor->sampling.take(cursor->sampling.context, &cursor->record, error);
}

bool fp_cursor_visit(fp_cursor *cursor, size_t row, fp_record_taker *take, void *context,
                     fp_error *error) {
    cursor->sampling.take = take;
    cursor->sampling.context = context;
    if (!go_to_row(cursor, row, error))
        return false;
    if (!read_item(cursor, error))
        return fail_row(cursor, error);
    bool ok = fp_cursor_samples(cursor) ? fp_sample_row(&cursor->sampling, &cursor->reader, error)
                                        : copy_record(cursor, error);
    return ok || fail_row(cursor, error);
}

static bool write_record(void *context, const fp_record *record, fp_error *error) {
    fp_cursor *cursor = context;
    fp_put_json_record(&cursor->json, record);
    fp_put_char(&cursor->json, '\n');
    return cursor->json.size <= cursor->most_json_bytes || fp_fail_on_output_size(error);
}

static void start_writing(fp_cursor *cursor, size_t most_bytes) {
    cursor->json.size = 0;
    cursor->most_json_bytes = most_bytes;
    cursor->sampling.take = write_record;
    cursor->sampling.context = cursor;
}

static bool opens_videos_to_sample(const fp_cursor *cursor) {
    return cursor->dataset->options.inputs.rows == FP_ROWS_NAME_VIDEOS;
}

void fp_cursor_keep_if_long(fp_cursor *cursor, size_t row, int64_t count) {
    fp_long_rows *rows = &cursor->long_rows;
    size_t room = fp_long_rows_room(rows);
    if (count < FP_MANY_RECORDS || !room || fp_find_long_row(rows, row))
        return;
    fp_error error;
    start_writing(cursor, room);
    if (!fp_cursor_visit(cursor, row, write_record, cursor, &error) &&
        error.cause != FP_TOO_SHORT) {
        rows->is_full = cursor->json.size > room;
        return;
    }
    const fp_open_videos *open = &cursor->sampling.videos;
    uint64_t version = opens_videos_to_sample(cursor) ? open->videos.at[0]->video.version : 0;
    fp_keep_long_row(rows, row, &cursor->dataset->layout, &cursor->item,
                     fp_buffer_text(&cursor->json), version);
}

/* The current row's kept records, if they still hold. */
static const fp_long_row *find_kept_records(fp_cursor *cursor, int64_t count) {
    const fp_long_row *kept = fp_find_long_row(&cursor->long_rows, cursor->row);
    if (!kept || (int64_t)kept->starts.count != count)
        return NULL;
    if (!opens_videos_to_sample(cursor))
        return kept;
    fp_error ignored;
    const fp_source *source =
        fp_open_video_of(&cursor->reader, &kept->parser.row, &cursor->item, &ignored);
    return source && source->version == kept->video_version ? kept : NULL;
}

bool fp_cursor_make_record(fp_cursor *cursor, size_t row, int64_t number, int64_t count,
                           fp_error *error) {
    if (!go_to_row(cursor, row, error))
        return false;
    fp_cursor_keep_if_long(cursor, row, count);
    start_writing(cursor, FP_MAX_OUTPUT_BYTES);
    if (!fp_cursor_samples(cursor))
        return fp_cursor_visit(cursor, row, write_record, cursor, error);

    const fp_long_row *kept = find_kept_records(cursor, count);
    if (kept) {
        fp_put_text(&cursor->json, fp_long_row_record(kept, (size_t)number));
        return true;
    }
    if (!read_item(cursor, error))
        return fail_row(cursor, error);
    if (!fp_sample_one(&cursor->sampling, &cursor->reader, number, count, error))
        return fail_row(cursor, error);
    return true;
}

bool fp_cursor_sample_video(fp_cursor *cursor, fp_handle *video, fp_text key, fp_error *error) {
    int asked = cursor->dataset->options.sampling.least_tier;
    cursor->settings.least_tier = FP_MAX(asked, (int)video->least_tier);
    cursor->item = (fp_item){.kind = FP_ITEM_PATH, .text = key};
    start_writing(cursor, FP_MAX_OUTPUT_BYTES);
    if (!read_item(cursor, error))
        return fail_row(cursor, error);
    if (fp_sample_handle(&cursor->sampling, &cursor->reader, video, error))
        return true;
    if (error->cause != FP_TOO_SHORT)
        cursor->json.size = 0;
    return fail_row(cursor, error);
}

/* Videos -------------------------------------------------------------------------------------- */

static bool start_video(fp_cursor *cursor, fp_error *error) {
    if (!cursor->parsed && !read_item(cursor, error))
        return false;
    fp_source *source = fp_open_video_of(&cursor->reader, cursor->parsed, &cursor->item, error);
    cursor->opened = source ? fp_open_videos_start(&cursor->sampling.videos, source, error) : NULL;
    return cursor->opened;
}

bool fp_cursor_open_unchecked(fp_cursor *cursor, fp_error *error) {
    if (!start_video(cursor, error))
        return false;
    fp_tier least = fp_least_tier((fp_tier)cursor->settings.least_tier, cursor->settings.strict);
    cursor->opened->count = fp_video_count(&cursor->opened->video, least, FP_NEEDS_COUNT, error);
    return cursor->opened->count;
}

static bool open_row(fp_cursor *cursor, size_t row, fp_error *error) {
    if (!go_to_row(cursor, row, error) || !start_video(cursor, error))
        return false;
    fp_video *video = cursor->match.video = &cursor->opened->video;
    if (!fp_match_video(&cursor->match, cursor->parsed, &(fp_ints){0}, video->source, error))
        return false;
    cursor->opened->count = cursor->match.count;
    return true;
}

bool fp_cursor_open_rows(fp_cursor *cursor, const size_t *rows, size_t count, fp_error *error) {
    const fp_count *shared = NULL;
    uint64_t generation = 0;
    for (size_t i = 0; i < count; i++) {
        if (!open_row(cursor, rows[i], error))
            return name_row(cursor, error);
        const fp_handle *opened = cursor->opened;
        if (shared && (opened->count != shared || opened->video.generation != generation))
            return fp_fail(error, FP_MISMATCH, "the rows do not share one count of one video");
        shared = opened->count;
        generation = opened->video.generation;
    }
    return true;
}

void fp_cursor_free(fp_cursor *cursor) {
    forget_long_rows(cursor);
    fp_record_free(&cursor->record);
    fp_ints_free(&cursor->indices);
    fp_match_free(&cursor->match);
    fp_sampling_free(&cursor->sampling);
    fp_buffer_free(&cursor->json);
    fp_row_reader_free(&cursor->reader);
}
