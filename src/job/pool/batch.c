#include "job/pool/batch.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "dataset/input/archives.h"
#include "lib/io/frame_folder.h"
#include "lib/io/registry.h"
#include "lib/remote/remote.h"
#include "lib/util/clock.h"
#include "table/parse.h"
#include "table/reject.h"
#include "text/json.h"
#include "text/print.h"

void fp_results_clear(fp_results *results) {
    results->summary = (fp_summary){0};
    for (int part = 0; part < FP_PART_COUNT; part++)
        results->parts[part].size = 0;
}

void fp_results_free(fp_results *results) {
    for (int part = 0; part < FP_PART_COUNT; part++)
        fp_buffer_free(&results->parts[part]);
}

enum { LARGE_RESULTS = 1 << 20 };
static const double long_batch_seconds = 0.04, long_group_seconds = 1;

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

/* It leaves records only where it succeeds, or with FP_TOO_SHORT. An object that is replaced while
 * it is read is read again from its start. */
static bool run_task(fp_runner *runner, const fp_item *item, fp_work *work, fp_error *error) {
    enum { MOST_TRIES = 3 };
    size_t size_before = work->records->size;
    int64_t records_before = work->tally->records;
    for (int tries = 1;; tries++) {
        bool ok = fp_read_row(work->reader, item, error) &&
                  runner->task->run(runner->task->state, work, error);
        ok = !fp_remote_is_down(runner->reader.opener.remote, error) && ok;
        if (ok || error->cause == FP_TOO_SHORT)
            return ok;
        work->records->size = size_before;
        work->tally->records = records_before;
        if (error->cause == FP_FATAL || tries == MOST_TRIES ||
            !fp_opener_met_change(&work->reader->opener))
            return false;
    }
}

/* False where the run must end. */
static bool run_item(fp_runner *runner, const fp_item *item, fp_followers followers,
                     fp_results *results) {
    fp_parser *parser = &runner->reader.parser;
    fp_tally *tally = &results->summary.tally;
    fp_buffer *records = &results->parts[FP_PART_RECORDS];
    fp_work work = {
        .reader = &runner->reader, .followers = followers, .records = records, .tally = tally};
    fp_error error;
    bool ok = run_task(runner, item, &work, &error);
    runner->count_seconds = fmax(item->is_in_group ? runner->count_seconds : 0, work.count_seconds);
    if (!ok && error.cause == FP_FATAL) {
        fp_put_string(&results->parts[FP_PART_FATAL], error.message);
        return false;
    }
    if (!ok) {
        fp_excuse_unwanted_row(&runner->reader, &error);
        add_reject(runner, item, &error, results);
    }
    /* A URL that needs a secret cannot be kept in the state. */
    bool may_be_kept = parser->row.path.size == parser->row.address.size;
    if (runner->reader.reached_video && may_be_kept &&
        (ok || !fp_cause_may_be_storage(error.cause)))
        fp_buffer_set(&results->parts[FP_PART_LAST_GOOD_FILE],
                      fp_text_of(runner->reader.opener.path));
    tally->bytes +=
        runner->task->opens_videos ? runner->reader.video_bytes : (int64_t)item->text.size + 1;
    tally->inputs++;
    return true;
}

/* Within a group, only decoding can take long enough to be worth another worker's count. */
static bool has_taken_long(const fp_runner *runner, double start, bool is_in_group) {
    enum { COUNTS_WORTH_SHARING = 50 };
    if (!runner->task->opens_videos || (is_in_group && !runner->task->looks_ahead))
        return false;
    double group_seconds = long_group_seconds + COUNTS_WORTH_SHARING * runner->count_seconds;
    return fp_now() - start > (is_in_group ? group_seconds : long_batch_seconds);
}

void fp_runner_run(fp_runner *runner, const fp_buffer *items, atomic_int *current,
                   fp_results *results) {
    double start = fp_now();
    fp_results_clear(results);
    for (size_t offset = 0; offset < items->size;) {
        fp_item item;
        fp_position position;
        offset = fp_wire_get(items, offset, &item, &position);
        atomic_store_explicit(current, (int)results->summary.tally.inputs, memory_order_relaxed);
        fp_beat(runner->reader.opener.heartbeat);
        if (!run_item(runner, &item, (fp_followers){.items = items, .offset = offset}, results))
            break;
        results->summary.position = position;
        if (results->parts[FP_PART_RECORDS].size > LARGE_RESULTS ||
            has_taken_long(runner, start, fp_wire_continues_group(items, offset)))
            break;
    }
    atomic_store_explicit(current, -1, memory_order_relaxed);
    results->summary.seconds = fp_now() - start;
}

void fp_runner_reject(fp_runner *runner, const fp_buffer *items, const fp_error *why,
                      fp_results *results) {
    fp_item item;
    fp_error ignored;
    fp_results_clear(results);
    fp_wire_get(items, 0, &item, &results->summary.position);
    fp_parse_item(&runner->reader.parser, &item, &ignored);
    add_reject(runner, &item, why, results);
    results->summary.tally.inputs = 1;
}

void fp_runner_free(fp_runner *runner) {
    fp_row_reader_free(&runner->reader);
    fp_parquet_server_free(&runner->parquet);
}

/* Of a folder of frames, its first image. */
static bool open_file(fp_source *file, const char *path, fp_access access, fp_error *error) {
    fp_path_status status;
    if (fp_look_up((fp_access){0}, path, &status) || !status.is_folder)
        return fp_open_path(access, path, file, error);
    fp_source folder = {0};
    bool ok = fp_frame_folder_open(&folder, path, (fp_ratio){0}, error) &&
              fp_frame_open(fp_frame_folder_of(&folder), 0, file, error);
    fp_source_close(&folder);
    return ok;
}

void fp_check_mount(const char *path, fp_access access, fp_results *results) {
    fp_buffer *fatal = &results->parts[FP_PART_FATAL];
    fp_source file;
    fp_error error;
    char byte;
    if (!open_file(&file, path, access, &error)) {
        fp_put_string(fatal, error.message);
        return;
    }
    fp_source_read(&file, 0, &byte, 1);
    if (file.failure)
        fp_put_string(fatal, strerror(file.failure));
    fp_source_close(&file);
}

void fp_batch_run(fp_batch *batch, fp_runner *runner, atomic_int *item) {
    if (batch->kind == FP_RUN_ITEMS) {
        fp_runner_run(runner, &batch->items, item, &batch->results);
        return;
    }
    const char *path = fp_buffer_string(&batch->items);
    fp_buffer *listing = &batch->results.parts[FP_PART_LISTING];
    fp_access access = {.remote = runner->reader.opener.remote,
                        .heartbeat = runner->reader.opener.heartbeat};
    *item = 0;
    fp_results_clear(&batch->results);
    if (batch->kind == FP_CHECK_MOUNT)
        fp_check_mount(path, access, &batch->results);
    else if (batch->kind == FP_LIST_ARCHIVE)
        fp_list_archive(path, access, listing);
    else
        fp_parquet_serve(&runner->parquet, runner->reader.parser.layout->inputs,
                         runner->reader.opener.heartbeat, fp_buffer_text(&batch->items), listing);
}

void fp_batch_free(fp_batch *batch) {
    fp_buffer_free(&batch->items);
    fp_results_free(&batch->results);
}
