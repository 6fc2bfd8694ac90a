/* The `verify` command. Its output is the list of the records that no longer fit their videos. */
#include <unistd.h>

#include "cli/launch.h"
#include "dataset/match.h"

typedef struct {
    fp_video video;
    fp_match match;
    fp_ints indices;
} verification;

static bool verify(void *state, fp_work *work, fp_error *error) {
    verification *v = state;
    const fp_row *row = &work->reader->parser.row;
    if (!fp_match_read_indices(&v->match, row, &v->indices, error))
        return false;
    fp_source *source = fp_open_row_video(work->reader, error);
    if (!source || !fp_match_video(&v->match, row, &v->indices, source, error))
        return false;
    work->tally->records++;
    return true;
}

static int run(fp_arguments *arguments, fp_error *error) {
    if (!fp_take_manifest(arguments, error))
        return FP_EXIT_TROUBLE;
    verification v = {.match = {.least_tier = arguments->dataset.sampling.least_tier,
                                .strict = arguments->dataset.sampling.strict}};
    v.match.video = &v.video;
    /* On a terminal the list would only repeat the messages on standard error. */
    bool lists_rejects = arguments->output || !isatty(STDOUT_FILENO);
    fp_task task = {
        .state = &v, .opens_videos = true, .rejects_are_records = lists_rejects, .run = verify};
    int status = fp_launch(arguments, &task, (fp_text){0}, error);
    fp_match_free(&v.match);
    fp_video_free(&v.video);
    fp_ints_free(&v.indices);
    return status;
}

const fp_command fp_verify_command = {
    .name = "verify",
    .operands = "[OPTION]... MANIFEST",
    .summary = "Check that a manifest still fits its videos",
    .examples = "  framepick verify manifest.jsonl\n"
                "  framepick verify --root /data --count decode manifest.jsonl > failed.jsonl\n",
    .groups = (const fp_option_group[]){FP_MANIFEST_GROUPS, FP_RUN_GROUPS, {0}},
    .run = run,
};
