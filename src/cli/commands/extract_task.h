/* The task of `extract`: a record's frames as files, and the record again with their names. */
#ifndef FP_CLI_COMMANDS_EXTRACT_TASK_H
#define FP_CLI_COMMANDS_EXTRACT_TASK_H

#include "cli/commands/extract_ahead.h"
#include "job/pool/task.h"
#include "table/record.h"

/* Start with the first group set, as far as `match` asks, and the rest zeroed. */
typedef struct {
    const char *folder;
    fp_picture_kind kind;
    fp_shape shape;
    fp_match match;

    fp_video video;
    fp_extract_ahead ahead;
    int root;
    bool has_root;
    fp_record record;
    fp_buffer paths;
} fp_extraction;

fp_task fp_extraction_task(fp_extraction *extraction);
void fp_extraction_free(fp_extraction *extraction);

#endif
