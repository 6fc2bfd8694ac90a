#include "python/binding.h"

#include <setjmp.h>
#include <stdlib.h>

#include "dataset/dataset.h"
#include "dataset/match.h"
#include "dataset/sample.h"
#include "lib/api/api.h"
#include "lib/remote/url.h"
#include "lib/util/number.h"
#include "table/record.h"
#include "table/reject.h"

struct fp_table {
    fp_dataset dataset;
};

struct fp_cursor {
    const fp_dataset *dataset;
    fp_item item;
    fp_row_reader reader;
    fp_sample_settings settings; /* a copy of the dataset's, with the latest call's epoch */
    fp_sampling sampling;
    fp_buffer json; /* the latest call's records */
    int64_t record_count;

    size_t row;        /* the number of `item` in the table, or SIZE_MAX */
    fp_handle *opened; /* the latest video that was opened for its pictures: one of `sampling`'s */
    fp_match match;
    fp_ints indices;
    fp_record record;
};

/* The arguments of one call from Python. Each step takes those that it needs. */
typedef struct {
    fp_table *table;
    fp_dataset_request request;

    fp_cursor *cursor;
    fp_range rows;
    uint32_t epoch;
    int64_t number, count; /* for one record of a row; a count of 0 asks for all */
    int64_t *counts;
    bool *failures;
    fp_video *video;
    const size_t *row_list; /* it has `count` rows */
} arguments;

typedef bool step(const arguments *call, fp_error *error);

/* The buffers of text/ return no errors, and call a handler when memory runs out. Ours jumps back
 * to the start of this thread's current call, which then fails. */
static _Thread_local jmp_buf *memory_escape;

static void escape(void) {
    longjmp(*memory_escape, 1);
}

__attribute__((constructor)) static void handle_lack_of_memory(void) {
    fp_set_memory_handler(escape);
}

static bool keep_record(void *context, const fp_record *record, fp_error *error) {
    fp_cursor *cursor = context;
    fp_put_json_record(&cursor->json, record);
    fp_put_char(&cursor->json, '\n');
    cursor->record_count++;
    if (cursor->json.size > FP_MAX_OUTPUT_BYTES)
        return fp_fail_on_output_size(error);
    return true;
}

static void start_cursor(fp_cursor *cursor, const fp_dataset *dataset, size_t open_videos) {
    const fp_sample_settings *settings = &dataset->options.sampling;
    *cursor = (fp_cursor){
        .dataset = dataset,
        .row = SIZE_MAX,
        .reader = fp_dataset_reader(dataset),
        .settings = *settings,
        .sampling = {.settings = &cursor->settings,
                     .take = keep_record,
                     .context = cursor,
                     .videos.limit = open_videos},
        .match = {.least_tier = settings->least_tier,
                  .strict = settings->strict,
                  .for_pictures = true},
    };
}

static void free_cursor_parts(fp_cursor *cursor) {
    fp_record_free(&cursor->record);
    fp_ints_free(&cursor->indices);
    fp_match_free(&cursor->match);
    fp_sampling_free(&cursor->sampling);
    fp_buffer_free(&cursor->json);
    fp_row_reader_free(&cursor->reader);
}

/* The jump may leave the cursor's row half made, so the cursor is reset, which also frees its
 * memory. What only the abandoned functions' variables held is leaked: some memory and, while a
 * dataset is being loaded, the descriptor of its list. */
static bool run_or_escape(step *run, const arguments *call, fp_error *error) {
    jmp_buf here;
    jmp_buf *const outer = memory_escape; /* a file object's read() may call the package again */
    if (!setjmp(here)) {
        memory_escape = &here;
        bool ok = run(call, error);
        memory_escape = outer;
        return ok;
    }
    memory_escape = outer;
    if (call->cursor) {
        size_t open_videos = call->cursor->sampling.videos.limit;
        free_cursor_parts(call->cursor);
        start_cursor(call->cursor, call->cursor->dataset, open_videos);
    }
    return fp_out_of_memory(error);
}

/* Every call into dataset/ that can allocate goes through here. It runs in the C locale, since the
 * application's may write numbers with a comma. FP_FATAL, which would end a command's run, becomes
 * FP_BAD_ARGUMENT. */
static bool run_step(step *run, const arguments *call, fp_error *error) {
    locale_t locale = fp_enter_c_locale();
    bool ok = run_or_escape(run, call, error);
    fp_leave_c_locale(locale);
    if (!ok && error->cause == FP_FATAL)
        error->cause = FP_BAD_ARGUMENT;
    if (!ok)
        error->message[fp_remove_secrets(error->message, strlen(error->message))] = '\0';
    return fp_end_call(ok, error);
}

void fp_hide_secrets(char *url) {
    url[fp_remove_secrets_of_url(url, strlen(url))] = '\0';
}

static bool load_table(const arguments *call, fp_error *error) {
    return fp_dataset_load(&call->table->dataset, &call->request, error);
}

fp_table *fp_table_new(const char *source, bool samples, const fp_setting *settings, size_t count,
                       fp_error *error) {
    fp_table *table = calloc(1, sizeof *table);
    if (!table) {
        (void)fp_out_of_memory(error);
        return NULL;
    }
    arguments call = {
        .table = table,
        .request = {
            .source = source, .samples = samples, .settings = settings, .setting_count = count}};
    if (run_step(load_table, &call, error))
        return table;
    fp_table_free(table);
    return NULL;
}

size_t fp_table_row_count(const fp_table *table) {
    return table->dataset.starts.count;
}

uint64_t fp_table_hash(const fp_table *table) {
    return table->dataset.hash;
}

void fp_table_free(fp_table *table) {
    fp_dataset_free(&table->dataset);
    free(table);
}

fp_cursor *fp_cursor_new(const fp_table *table, size_t open_videos, fp_error *error) {
    fp_cursor *cursor = malloc(sizeof *cursor);
    if (!cursor) {
        (void)fp_out_of_memory(error);
        return NULL;
    }
    start_cursor(cursor, &table->dataset, open_videos);
    return cursor;
}

static void go_to_row(fp_cursor *cursor, size_t row) {
    cursor->row = row;
    cursor->item = fp_dataset_item(cursor->dataset, row);
}

size_t fp_cursor_row(const fp_cursor *cursor) {
    return cursor->row;
}

/* Puts the row's line and path into the message, as the command prints a reject. Returns false. */
static bool name_row(fp_cursor *cursor, fp_error *error) {
    if (error->cause == FP_FATAL)
        return false;
    const fp_parser *parser = &cursor->reader.parser;
    fp_buffer line = {0};
    fp_put_reject_line(&line, parser->layout, cursor->item.line, parser->row.path, error);
    fp_error_set(error, error->cause, "%s", fp_buffer_string(&line));
    fp_buffer_free(&line);
    return false;
}

/* A manifest's row is its one record. */
static bool copy_record(fp_cursor *cursor, fp_error *error) {
    const fp_row *row = &cursor->reader.parser.row;
    if (!fp_match_read_indices(&cursor->match, row, &cursor->indices, error))
        return false;
    fp_record_clear(&cursor->record);
    fp_record_of_row(&cursor->record, row, &cursor->indices);
    fp_put_json_record(&cursor->json, &cursor->record);
    cursor->record_count++;
    return true;
}

static bool make_records(const arguments *call, fp_error *error) {
    fp_cursor *cursor = call->cursor;
    fp_sampling *sampling = &cursor->sampling;
    fp_row_reader *reader = &cursor->reader;
    if (!fp_read_row(reader, &cursor->item, error))
        return false;
    if (call->video)
        return fp_sample_handle(sampling, reader, (fp_handle *)call->video, error);
    if (!cursor->settings.plan.sampler)
        return copy_record(cursor, error);
    if (call->count)
        return fp_sample_one(sampling, reader, call->number, call->count, error);
    return fp_sample_row(sampling, reader, error);
}

/* Replaces the cursor's records with those of its item. */
static bool run_item(const arguments *call, fp_error *error) {
    fp_cursor *cursor = call->cursor;
    cursor->settings.epoch = call->epoch;
    cursor->json.size = 0;
    cursor->record_count = 0;
    bool ok = make_records(call, error);
    if (!ok && error->cause != FP_TOO_SHORT) {
        cursor->json.size = 0;
        cursor->record_count = 0;
    }
    fp_buffer_string(&cursor->json); /* adds the NUL here, where running out of memory is caught */
    if (ok)
        return true;
    fp_excuse_unwanted_row(&cursor->reader, error);
    return name_row(cursor, error);
}

static bool count_records(const arguments *call, fp_error *error) {
    fp_cursor *cursor = call->cursor;
    for (int64_t row = call->rows.start; row < call->rows.end; row++) {
        go_to_row(cursor, (size_t)row);
        bool ok = run_item(call, error);
        if (!ok && error->cause == FP_FATAL)
            return false;
        call->counts[row] = cursor->record_count;
        call->failures[row] = !ok && error->cause != FP_FILTERED;
    }
    return true;
}

bool fp_cursor_count(fp_cursor *cursor, const fp_range *rows, uint32_t epoch, int64_t *counts,
                     bool *failures, fp_error *error) {
    arguments call = {
        .cursor = cursor, .rows = *rows, .epoch = epoch, .counts = counts, .failures = failures};
    return run_step(count_records, &call, error);
}

bool fp_cursor_check(fp_cursor *cursor, size_t row, uint32_t epoch, fp_error *error) {
    go_to_row(cursor, row);
    return run_step(run_item, &(arguments){.cursor = cursor, .epoch = epoch}, error);
}

const char *fp_cursor_record(fp_cursor *cursor, size_t row, uint32_t epoch, int64_t number,
                             int64_t count, fp_error *error) {
    go_to_row(cursor, row);
    arguments call = {.cursor = cursor, .epoch = epoch, .number = number, .count = count};
    return run_step(run_item, &call, error) ? cursor->json.data : NULL;
}

const char *fp_cursor_sample(fp_cursor *cursor, fp_video *video, const char *key, uint32_t epoch,
                             fp_error *error) {
    const fp_handle *handle = fp_handle_of(video, error);
    int asked = cursor->dataset->options.sampling.least_tier;
    cursor->settings.least_tier = FP_MAX(asked, (int)handle->least_tier);
    cursor->item = (fp_item){.kind = FP_ITEM_PATH, .text = fp_text_of(key)};
    run_step(run_item, &(arguments){.cursor = cursor, .epoch = epoch, .video = video}, error);
    return fp_buffer_text(&cursor->json).data;
}

/* Opens the row's video as the cursor's `opened`, and checks that it still fits the row. */
static bool open_video(fp_cursor *cursor, size_t row, fp_error *error) {
    if (row >= cursor->dataset->starts.count)
        return fp_fatal(error, "no record has been read");
    if (row != cursor->row) {
        go_to_row(cursor, row);
        if (!fp_read_row(&cursor->reader, &cursor->item, error))
            return false;
    }
    fp_source *source = fp_open_row_video(&cursor->reader, error);
    cursor->opened = source ? fp_open_videos_start(&cursor->sampling.videos, source, error) : NULL;
    if (!cursor->opened)
        return false;
    cursor->match.video = &cursor->opened->video;
    if (!fp_match_video(&cursor->match, &cursor->reader.parser.row, &(fp_ints){0}, source, error))
        return false;
    cursor->opened->count = cursor->match.count;
    return true;
}

static bool open_video_of_rows(const arguments *call, fp_error *error) {
    fp_cursor *cursor = call->cursor;
    const fp_count *count = NULL;
    uint64_t generation = 0;
    for (int64_t i = 0; i < call->count; i++) {
        if (!open_video(cursor, call->row_list[i], error))
            return name_row(cursor, error);
        const fp_handle *opened = cursor->opened;
        if (count && (opened->count != count || opened->video.generation != generation))
            return fp_fail(error, FP_MISMATCH, "the rows do not share one count of one video");
        count = opened->count;
        generation = opened->video.generation;
    }
    return true;
}

fp_video *fp_cursor_open(fp_cursor *cursor, const size_t *rows, int64_t count, fp_error *error) {
    arguments call = {.cursor = cursor, .row_list = rows, .count = count};
    return run_step(open_video_of_rows, &call, error) ? &cursor->opened->video : NULL;
}

void fp_cursor_close(fp_cursor *cursor) {
    fp_open_videos_trim(&cursor->sampling.videos);
}

bool fp_video_read_views(fp_video *video, const fp_view *views, size_t count, fp_error *error) {
    return fp_read_views(video, views, count, error);
}

void fp_cursor_free(fp_cursor *cursor) {
    free_cursor_parts(cursor);
    free(cursor);
}
