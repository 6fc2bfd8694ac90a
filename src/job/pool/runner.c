#include "job/pool/runner.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/util/clock.h"
#include "lib/util/json.h"

enum { LARGE_RESULTS = 1 << 20 };
static const double long_batch_seconds = 0.04;

void fp_results_free(fp_results *results) {
    for (int part = 0; part < FP_PART_COUNT; part++)
        fp_buffer_free(&results->parts[part]);
}

static void start_results(fp_results *results) {
    results->summary = (fp_summary){0};
    for (int part = 0; part < FP_PART_COUNT; part++)
        results->parts[part].size = 0;
}

bool fp_work_open(fp_work *work, fp_source *file, fp_error *error) {
    fp_text path = work->parser->row.path;
    if (!fp_opener_open(work->opener, path, work->item, file, error))
        return false;
    fp_identity identity = work->opener->whole.identity;
    if (fp_same_file(identity, work->outputs[0]) || fp_same_file(identity, work->outputs[1]))
        return fp_fatal(error, "%.*s is both an input and an output", FP_SHOW(path));
    work->opened = true;
    work->tally->bytes += file->size;
    return true;
}

void fp_put_reject_note(fp_buffer *out, const fp_inputs *inputs, int64_t line, fp_text path,
                        const fp_error *why) {
    fp_put_string(out, "framepick: ");
    if (line) {
        fp_put_printable(out, fp_text_of(fp_list_name(inputs)));
        fp_put_format(out, ": line %" PRId64 ": ", line);
    }
    fp_put_printable(out, path);
    fp_put_string(out, path.size ? ": " : "");
    fp_put_string(out, fp_cause_name(why->cause));
    fp_put_string(out, ": ");
    fp_put_printable(out, fp_text_of(why->message));
    fp_put_char(out, '\n');
}

/* A message may quote text that was cut in mid-character, or that never was UTF-8. */
static void put_message(fp_buffer *out, fp_text message, fp_buffer *scratch) {
    if (!fp_is_utf8(message)) {
        scratch->size = 0;
        fp_put_printable(scratch, message);
        message = fp_buffer_text(scratch);
    }
    fp_put_json_string(out, message);
}

static void add_reject(fp_runner *runner, const fp_item *item, const fp_error *why,
                       fp_results *results) {
    fp_parser *parser = &runner->parser;
    fp_buffer *out = &results->parts[FP_PART_REJECTS];
    size_t start = out->size;
    fp_put_string(out, "{\"path\":");
    fp_put_json_string(out, parser->row.path);
    fp_put_json_key(out, "cause");
    fp_put_json_string(out, fp_text_of(fp_cause_name(why->cause)));
    fp_put_json_key(out, "message");
    put_message(out, fp_text_of(why->message), &parser->scratch);
    if (item->line) {
        fp_put_json_key(out, "line");
        fp_put_int(out, item->line);
        fp_put_json_key(out, "row");
        fp_put_original_row(parser, item, out);
    }
    fp_put_string(out, "}\n");
    if (runner->task->rejects_are_records)
        fp_put(&results->parts[FP_PART_RECORDS], out->data + start, out->size - start);
    fp_put_reject_note(&results->parts[FP_PART_NOTES], parser->layout->inputs, item->line,
                       parser->row.path, why);
    results->summary.tally.rejects[why->cause]++;
}

/* False where the run must end. */
static bool run_item(fp_runner *runner, const fp_item *item, fp_results *results) {
    fp_tally *tally = &results->summary.tally;
    fp_buffer *records = &results->parts[FP_PART_RECORDS];
    fp_work work = {&runner->parser, &runner->opener, item, runner->outputs, records, tally, false};
    size_t size_before = records->size;
    int64_t records_before = tally->records;
    fp_error error;
    bool ok = fp_parse_item(&runner->parser, item, &error) &&
              runner->task->run(runner->task->state, &work, &error);
    if (!ok && error.cause != FP_TOO_SHORT) {
        records->size = size_before;
        tally->records = records_before;
    }
    if (!ok && error.cause == FP_FATAL) {
        fp_put_string(&results->parts[FP_PART_FATAL], error.message);
        return false;
    }
    if (!ok)
        add_reject(runner, item, &error, results);
    if (work.opened && (ok || !fp_cause_may_be_storage(error.cause)))
        fp_buffer_set(&results->parts[FP_PART_LAST_GOOD_FILE],
                      fp_buffer_text(&runner->opener.path));
    tally->bytes += runner->task->opens_videos ? 0 : (int64_t)item->text.size + 1;
    tally->inputs++;
    return true;
}

void fp_runner_run(fp_runner *runner, const fp_buffer *items, atomic_int *current,
                   fp_results *results) {
    double start = fp_now();
    start_results(results);
    for (size_t offset = 0; offset < items->size;) {
        fp_item item;
        fp_position position;
        offset = fp_wire_get(items, offset, &item, &position);
        atomic_store_explicit(current, (int)results->summary.tally.inputs, memory_order_relaxed);
        fp_heartbeat();
        if (!run_item(runner, &item, results))
            break;
        results->summary.position = position;
        if (results->parts[FP_PART_RECORDS].size > LARGE_RESULTS ||
            (runner->task->opens_videos && fp_now() - start > long_batch_seconds))
            break;
    }
    atomic_store_explicit(current, -1, memory_order_relaxed);
    results->summary.seconds = fp_now() - start;
}

void fp_runner_reject(fp_runner *runner, const fp_buffer *items, const fp_error *why,
                      fp_results *results) {
    fp_item item;
    fp_error ignored;
    start_results(results);
    fp_wire_get(items, 0, &item, &results->summary.position);
    fp_parse_item(&runner->parser, &item, &ignored);
    add_reject(runner, &item, why, results);
    results->summary.tally.inputs = 1;
}

void fp_check_mount(const fp_buffer *path, fp_results *results) {
    char *name = fp_duplicate(fp_buffer_text(path)), byte;
    fp_source file;
    fp_error error;
    start_results(results);
    if (fp_open_regular(name, &file, &error)) {
        fp_source_read(&file, 0, &byte, 1);
        close(file.descriptor);
        fp_put_string(&results->parts[FP_PART_FATAL], file.failure ? strerror(file.failure) : "");
    } else {
        fp_put_string(&results->parts[FP_PART_FATAL], error.message);
    }
    free(name);
}

void fp_runner_free(fp_runner *runner) {
    fp_parser_free(&runner->parser);
    fp_opener_free(&runner->opener);
}
