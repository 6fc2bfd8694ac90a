#include "job/pool/batch.h"

#include "lib/io/frame_folder.h"
#include "lib/io/paths.h"
#include "lib/remote/remote.h"
#include "lib/util/clock.h"
#include "table/parser.h"
#include "table/reject.h"

/* A batch ends early past these limits. */
enum { LARGE_RESULTS = 1 << 20 };
static const double long_batch_seconds = 0.04, long_group_seconds = 1;

static void clear_results(fp_results *results) {
    results->summary = (fp_summary){0};
    for (int part = 0; part < FP_PART_COUNT; part++)
        results->parts[part].size = 0;
}

static void add_reject(fp_runner *runner, const fp_item *item, const fp_error *why,
                       fp_results *results) {
    fp_parser *parser = &runner->reader.parser;
    fp_buffer *out = &results->parts[FP_PART_REJECTS];
    size_t start = out->size;
    if (runner->keeps_rejects || runner->task->rejects_are_records)
        fp_put_reject(out, parser, item, why);
    if (runner->task->rejects_are_records)
        fp_put(&results->parts[FP_PART_RECORDS], out->data + start, out->size - start);
    if (why->cause != FP_FILTERED)
        fp_put_reject_note(&results->parts[FP_PART_NOTES], parser->layout, item->line,
                           parser->row.path, why);
    results->summary.tally.rejects[why->cause]++;
}

/* Keeps the item's records only if the task succeeds, or fails with FP_TOO_SHORT. If a remote
 * object is replaced while it is read, the task starts over. */
static bool run_task(fp_runner *runner, const fp_item *item, fp_work *work, fp_error *error) {
    enum { MOST_TRIES = 3 };
    fp_opener *opener = &runner->reader.opener;
    size_t size_before = work->records->size;
    int64_t records_before = work->tally->records;
    for (int tries = 1;; tries++) {
        bool ok = fp_read_row(work->reader, item, error);
        ok = ok && runner->task->run(runner->task->state, work, error);
        if (opener->remote && fp_remote_is_down(opener->remote, error))
            ok = false;
        if (ok || error->cause == FP_TOO_SHORT)
            return ok;
        work->records->size = size_before;
        work->tally->records = records_before;
        if (error->cause == FP_FATAL || tries == MOST_TRIES || !fp_opener_is_stale(opener))
            return false;
    }
}

/* The path goes into the state file, so a URL that holds a secret is left out. */
static void remember_good_file(const fp_row_reader *reader, fp_results *results) {
    const fp_row *row = &reader->parser.row;
    if (row->path.size == row->address.size)
        fp_buffer_set(&results->parts[FP_PART_LAST_GOOD_FILE], fp_text_of(reader->opener.path));
}

/* Returns false if the run must end. */
static bool run_item(fp_runner *runner, const fp_item *item, int64_t number, fp_followers followers,
                     fp_results *results) {
    fp_row_reader *reader = &runner->reader;
    fp_tally *tally = &results->summary.tally;
    fp_work work = {.reader = reader,
                    .number = number,
                    .followers = followers,
                    .records = &results->parts[FP_PART_RECORDS],
                    .tally = tally};
    fp_error error;
    bool ok = run_task(runner, item, &work, &error);
    if (!item->is_in_group || work.count_seconds > runner->count_seconds)
        runner->count_seconds = work.count_seconds;
    if (!ok && error.cause == FP_FATAL) {
        fp_put_string(&results->parts[FP_PART_FATAL], error.message);
        return false;
    }
    if (!ok) {
        fp_excuse_unwanted_row(reader, &error);
        add_reject(runner, item, &error, results);
    }
    if (ok || error.cause == FP_TOO_SHORT || error.cause == FP_FILTERED)
        fp_filtering_add_up(&reader->parser.filtering, !ok && error.cause == FP_FILTERED,
                            tally->drops);
    if (reader->reached_video && (ok || !fp_cause_may_be_storage(error.cause)))
        remember_good_file(reader, results);
    tally->bytes += runner->task->opens_videos ? reader->video_bytes : (int64_t)item->text.size + 1;
    tally->inputs++;
    return true;
}

/* Whether to leave the items from `offset` on to other workers. In the middle of a group, another
 * worker would have to count the video's frames again, and only a long decode is worth that. */
static bool has_taken_long(const fp_runner *runner, double start, const fp_buffer *items,
                           size_t offset) {
    enum { COUNTS_WORTH_SHARING = 50 };
    if (!runner->task->opens_videos)
        return false;
    if (!fp_items_continue_group(items, offset))
        return fp_now() - start > long_batch_seconds;
    double most_seconds = long_group_seconds + COUNTS_WORTH_SHARING * runner->count_seconds;
    return runner->task->looks_ahead && fp_now() - start > most_seconds;
}

static void run_items(fp_runner *runner, const fp_buffer *items, atomic_int *current_item,
                      fp_results *results) {
    double start = fp_now();
    for (size_t offset = 0; offset < items->size;) {
        fp_item item;
        fp_position position;
        offset = fp_items_read(items, offset, &item, &position);
        atomic_store_explicit(current_item, (int)results->summary.tally.inputs,
                              memory_order_relaxed);
        fp_beat(runner->reader.opener.heartbeat);
        fp_followers followers = {.items = items, .offset = offset};
        if (!run_item(runner, &item, position.count, followers, results))
            break;
        results->summary.position = position;
        if (results->parts[FP_PART_RECORDS].size > LARGE_RESULTS ||
            has_taken_long(runner, start, items, offset))
            break;
    }
    atomic_store_explicit(current_item, -1, memory_order_relaxed);
    results->summary.seconds = fp_now() - start;
}

/* For a folder of frames, opens its first image. */
static bool open_file(fp_source *file, const char *path, fp_access access, fp_error *error) {
    fp_path_status status;
    if (fp_stat_path((fp_access){0}, path, &status) || !status.is_folder)
        return fp_open_path(access, path, file, error);
    fp_source folder = {0};
    bool ok = fp_frame_folder_open(&folder, path, (fp_ratio){0}, error);
    ok = ok && fp_frame_open(fp_frame_folder_of(&folder), 0, file, error);
    fp_source_close(&folder);
    return ok;
}

/* Reads one byte of the file. If that fails, appends the reason to `fault`. */
static void check_mount(const fp_opener *opener, const char *path, fp_buffer *fault) {
    fp_access access = {.remote = opener->remote, .heartbeat = opener->heartbeat};
    fp_source file;
    fp_error error;
    char byte;
    if (!open_file(&file, path, access, &error)) {
        fp_put_string(fault, error.message);
        return;
    }
    fp_source_read(&file, 0, &byte, 1);
    if (file.failure)
        fp_put_string(fault, strerror(file.failure));
    fp_source_close(&file);
}

void fp_batch_run(fp_batch *batch, fp_runner *runner, atomic_int *current_item) {
    const fp_row_reader *reader = &runner->reader;
    fp_buffer *parts = batch->results.parts;
    clear_results(&batch->results);
    if (batch->kind == FP_BATCH_ITEMS) {
        run_items(runner, &batch->items, current_item, &batch->results);
        return;
    }
    *current_item = 0;
    if (batch->kind == FP_BATCH_MOUNT_CHECK)
        check_mount(&reader->opener, fp_buffer_string(&batch->items), &parts[FP_PART_FATAL]);
    else
        fp_answer_request(&runner->parquet, reader->parser.layout->inputs, reader->opener.heartbeat,
                          &batch->items, &parts[FP_PART_ANSWER]);
}

void fp_batch_reject(fp_batch *batch, fp_runner *runner, const fp_error *why) {
    fp_results *results = &batch->results;
    fp_item item;
    fp_error ignored;
    clear_results(results);
    fp_items_read(&batch->items, 0, &item, &results->summary.position);
    fp_parse_item(&runner->reader.parser, &item, &ignored);
    add_reject(runner, &item, why, results);
    results->summary.tally.inputs = 1;
}

void fp_results_free(fp_results *results) {
    for (int part = 0; part < FP_PART_COUNT; part++)
        fp_buffer_free(&results->parts[part]);
}

void fp_batch_free(fp_batch *batch) {
    fp_buffer_free(&batch->items);
    fp_results_free(&batch->results);
}

void fp_runner_free(fp_runner *runner) {
    fp_row_reader_free(&runner->reader);
    fp_parquet_server_free(&runner->parquet);
}
