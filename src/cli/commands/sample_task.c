#include "cli/commands/sample_task.h"

#include "cli/terminal.h"
#include "dataset/columns.h"
#include "dataset/reuse/old_catalog.h"

/* Only a later Parquet file that a list names can bring a column that the preview did not see. */
static bool check_placed(const fp_sample_task *task, fp_error *error) {
    fp_text name = task->writer.unplaced;
    if (!name.data || task->sampling.settings->fields || !task->writer.format->put_header)
        return true;
    return fp_fail(error, FP_BAD_ROW,
                   "the header has no column '%.*s': give --fields, or write JSON Lines or Parquet",
                   FP_SHOW(name));
}

static bool write_record(void *context, const fp_record *record, fp_error *error) {
    fp_sample_task *task = context;
    fp_buffer *out = task->work->records;
    fp_writer_put(&task->writer, record, out);
    if (!check_placed(task, error))
        return false;
    task->work->tally->records++;
    if (out->size - task->output_start > FP_MAX_OUTPUT_BYTES)
        return fp_fail_on_output_size(error);
    return true;
}

static bool run(void *state, fp_work *work, fp_error *error) {
    fp_sample_task *task = state;
    const fp_reuse *reuse = &task->sampling.reuse;
    task->work = work;
    task->output_start = work->records->size;
    bool ok = fp_sample_row(&task->sampling, work->reader, error);
    work->tally->reused += reuse->is_found;
    work->tally->matched += reuse->is_matched;
    work->tally->unmatched += reuse->is_unmatched;
    return ok;
}

static bool load_reused_catalogs(fp_sampling *sampling, fp_preview *preview, fp_error *error) {
    fp_buffer notes = {0};
    bool ok =
        fp_old_catalog_load(&sampling->reuse.catalog, sampling->settings, preview, &notes, error);
    for (size_t at = 0; at < notes.size; at += strlen(notes.data + at) + 1)
        fp_say("%s", notes.data + at);
    fp_buffer_free(&notes);
    return ok;
}

static bool begin(void *state, fp_preview *preview, fp_buffer *header, fp_error *error) {
    fp_sample_task *task = state;
    const fp_sample_settings *settings = task->sampling.settings;
    fp_writer *writer = &task->writer;
    if (!fp_check_filter_fields(settings, preview, error))
        return false;
    if (!fp_choose_columns(settings, preview, writer, error))
        return false;
    if (writer->format->put_header)
        writer->format->put_header(writer, header);
    if (writer->format->convert && !settings->fields)
        fp_column_list_free(&writer->columns);
    return !settings->reuse.count || load_reused_catalogs(&task->sampling, preview, error);
}

fp_task fp_sample_task_start(fp_sample_task *task, const fp_inputs *inputs) {
    const fp_sample_settings *settings = task->sampling.settings;
    task->sampling.take = write_record;
    task->sampling.context = task;
    return (fp_task){
        .state = task,
        .opens_videos = inputs->rows != FP_ROWS_HOLD_FACTS,
        .decodes = fp_analyses_videos(settings) || settings->least_tier == FP_BY_DECODE,
        .descriptor = &task->sampling.reuse.catalog.descriptor,
        .begin = begin,
        .run = run,
    };
}

void fp_sample_task_free(fp_sample_task *task) {
    fp_sampling_free(&task->sampling);
    fp_writer_free(&task->writer);
}
