/* The task of `extract`: a record's frames as files. */
#ifndef FP_CLI_COMMANDS_EXTRACT_TASK_H
#define FP_CLI_COMMANDS_EXTRACT_TASK_H

#include "cli/commands/match.h"
#include "cli/pictures/folder.h"
#include "cli/pictures/sheet.h"

#define FP_EXTRACT_KINDS "png|jpg|npy|sheet"
enum { FP_AS_PNG, FP_AS_JPG, FP_AS_NPY, FP_AS_SHEET };

/* Start with the first group set and the rest zeroed. */
typedef struct {
    const char *folder;
    int kind;
    fp_shape shape;
    fp_match match;

    int root;
    bool has_root;
    uint64_t stamp; /* the version of the row's video */
    fp_buffer stem, name, encoded;
    fp_ints missing; /* an index and its position in each, sorted */
    fp_ints frames;
    fp_pending_file array;
    bool has_array;
    fp_sheet sheet;
} fp_extraction;

fp_task fp_extraction_task(fp_extraction *extraction);
void fp_extraction_free(fp_extraction *extraction);

#endif
