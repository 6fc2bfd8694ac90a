/* Does for one row of a table what a worker would: makes its records, and opens its video. */
#include <stdlib.h>

#include "dataset/input/wire.h"
#include "dataset/match.h"
#include "dataset/sample.h"
#include "lib/api/handle.h"
#include "python/call.h"
#include "dataset/dataset.h"
#include "table/parse.h"
#include "table/reject.h"
#include "table/retype.h"

struct fp_cursor {
    const fp_table *table;
    fp_item item;
    fp_parser parser;
    fp_opener opener;
    fp_buffer records;
    fp_tally tally;
    fp_work work; /* points at all of the above */

    fp_sample_settings settings; /* the table's, at the latest epoch */
    fp_sampling sampling;
    fp_handle handle; /* the latest video that was opened for its pictures */
    fp_match match;
    fp_ints indices;
    fp_record record;
};

fp_cursor *fp_cursor_new(const fp_table *table) {
    fp_cursor *c = fp_allocate(1, sizeof *c);
    c->table = table;
    c->parser.layout = &table->layout;
    c->opener.root = table->layout.inputs->root;
    c->opener.remote = table->layout.inputs->remote;
    c->opener.directory = table->directory;
    c->work = (fp_work){.parser = &c->parser,
                        .opener = &c->opener,
                        .item = &c->item,
                        .records = &c->records,
                        .tally = &c->tally};
    c->settings = table->arguments.sampling;
    c->sampling = fp_sampling_to_json(&c->settings, table->layout.inputs);
    c->match.least_tier = c->settings.least_tier;
    c->match.strict = c->settings.strict;
    c->match.for_pictures = true;
    c->match.video = &c->handle.video;
    return c;
}

/* Makes the message the command's line for the reject. Always false. */
static bool name_row(fp_cursor *c, fp_error *error) {
    if (error->cause == FP_FATAL)
        return false;
    fp_buffer line = {0};
    fp_put_reject_line(&line, c->parser.layout, c->item.line, c->parser.row.path, error);
    fp_error_set(error, error->cause, "%s", fp_buffer_string(&line));
    fp_buffer_free(&line);
    return false;
}

static bool copy_record(fp_cursor *c, fp_error *error) {
    if (!fp_match_read_indices(&c->match, &c->parser.row, &c->indices, error))
        return false;
    fp_record_clear(&c->record);
    fp_record_of_row(&c->record, &c->parser.row, &c->indices);
    fp_put_json_record(&c->records, &c->record);
    c->tally.records++;
    return true;
}

/* An open video has no row, so no preview has refused a score that nothing gives. */
static bool check_score_conditions(const fp_cursor *c, fp_error *error) {
    const fp_filter *filter = &c->table->layout.filter;
    for (size_t i = 0; i < filter->count; i++)
        if (filter->at[i].score != FP_NO_FIELD && !c->settings.analysis.gives_scores)
            return fp_fatal(error, "--where %s needs --scores", filter->at[i].text);
    return true;
}

static bool take_version(fp_cursor *c, const fp_handle *handle, fp_error *error) {
    if (!fp_field_is_in(c->settings.added.set, FP_VERSION))
        return true;
    if (!handle->opener.file.storage)
        return fp_fatal(error, "--add version needs a video that was opened by its path");
    fp_opener_label(&handle->opener, &c->sampling.version);
    return true;
}

static bool sample_open_video(fp_cursor *c, fp_handle *handle, fp_error *error) {
    return check_score_conditions(c, error) && take_version(c, handle, error) &&
           fp_sample_video(&c->sampling, &c->work, &handle->video, handle->count, &handle->analysis,
                           error);
}

static bool make_records(fp_cursor *c, fp_video *video, fp_error *error) {
    if (!fp_parse_item(&c->parser, &c->item, error))
        return false;
    if (video)
        return sample_open_video(c, (fp_handle *)video, error);
    if (c->settings.plan.sampler)
        return fp_sampling_task(&c->sampling).run(&c->sampling, &c->work, error);
    return copy_record(c, error);
}

static bool run_item(fp_cursor *c, fp_video *video, uint32_t epoch, fp_error *error) {
    c->settings.epoch = epoch;
    c->records.size = 0;
    c->tally.records = 0;
    if (make_records(c, video, error))
        return true;
    if (error->cause != FP_TOO_SHORT) {
        c->records.size = 0;
        c->tally.records = 0;
    }
    if (error->cause != FP_FILTERED && error->cause != FP_FATAL)
        fp_filter_excuse(&c->parser.layout->filter, &c->parser.row, &c->parser.scratch, error);
    return name_row(c, error);
}

static bool run_row(fp_cursor *c, size_t row, uint32_t epoch, fp_error *error) {
    fp_position ignored;
    fp_wire_get(&c->table->items, (size_t)c->table->starts.at[row], &c->item, &ignored);
    return run_item(c, NULL, epoch, error);
}

const char *fp_cursor_records(fp_cursor *cursor, size_t row, uint32_t epoch, fp_error *error) {
    locale_t before = fp_enter_command();
    fp_leave_command(before, run_row(cursor, row, epoch, error), error);
    return fp_buffer_string(&cursor->records);
}

bool fp_cursor_count(fp_cursor *cursor, const fp_range *rows, uint32_t epoch, int64_t *counts,
                     bool *failures, fp_error *error) {
    locale_t before = fp_enter_command();
    bool goes_on = true;
    for (int64_t row = rows->start; goes_on && row < rows->end; row++) {
        bool ok = run_row(cursor, (size_t)row, epoch, error);
        counts[row] = cursor->tally.records;
        failures[row] = !ok && error->cause != FP_FILTERED;
        goes_on = ok || error->cause != FP_FATAL;
    }
    return fp_leave_command(before, goes_on, error);
}

const char *fp_cursor_sample(fp_cursor *cursor, fp_video *video, const char *key, uint32_t epoch,
                             fp_error *error) {
    locale_t before = fp_enter_command();
    const fp_handle *handle = fp_handle_of(video, error);
    int asked = cursor->table->arguments.sampling.least_tier;
    cursor->settings.least_tier = FP_MAX(asked, (int)handle->least_tier);
    cursor->item = (fp_item){.kind = FP_ITEM_PATH, .text = fp_text_of(key)};
    fp_leave_command(before, run_item(cursor, video, epoch, error), error);
    return fp_buffer_string(&cursor->records);
}

static bool open_video(fp_cursor *c, fp_error *error) {
    fp_source *source = fp_work_open(&c->work, error);
    if (!source || !fp_match_video(&c->match, &c->parser.row, &(fp_ints){0}, source, error))
        return false;
    c->handle.count = c->match.count;
    return true;
}

fp_video *fp_cursor_open(fp_cursor *cursor, fp_error *error) {
    locale_t before = fp_enter_command();
    bool ok = open_video(cursor, error) || name_row(cursor, error);
    return fp_leave_command(before, ok, error) ? &cursor->handle.video : NULL;
}

void fp_cursor_free(fp_cursor *cursor) {
    fp_record_free(&cursor->record);
    fp_ints_free(&cursor->indices);
    fp_match_free(&cursor->match);
    fp_video_free(&cursor->handle.video);
    fp_sampling_free(&cursor->sampling);
    fp_buffer_free(&cursor->records);
    fp_opener_free(&cursor->opener);
    fp_parser_free(&cursor->parser);
    free(cursor);
}
