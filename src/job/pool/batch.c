#include "job/pool/batch.h"

#include "dataset/input/listing.h"
#include "job/pool/mount_check.h"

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
