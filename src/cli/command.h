/* cli/ is the command line, and the only code that prints.
 *
 * Each command is one file in commands/, which ends in an fp_command: its name, its help, its
 * option tables and its function. main.c finds the command, arguments.c parses the rest of the line
 * by those tables, and help.c and completion.c are made from the same tables. A command that works
 * through many inputs defines what to do with one of them, an fp_task, and launch.h runs that as a
 * job in worker processes. */
#ifndef FP_CLI_COMMAND_H
#define FP_CLI_COMMAND_H

#include "dataset/options.h"
#include "lib/video/shape.h"
#include "table/format.h"

enum { FP_EXIT_OK, FP_EXIT_SOME_FAILED, FP_EXIT_TROUBLE, FP_EXIT_RUNNING, FP_EXIT_STUCK };

#define FP_PROGRESS_MODES "auto|always|never"
enum { FP_PROGRESS_AUTO, FP_PROGRESS_ALWAYS, FP_PROGRESS_NEVER };

typedef struct fp_command fp_command;

/* The parsed command line. Strings are NULL where the option was not given. */
typedef struct {
    fp_dataset_options dataset; /* first, so that the offsets in dataset/'s tables hold here too */
    const fp_command *command;
    struct {
        char **at;
        size_t count, capacity;
    } operands;

    const char *from, *catalog;
    const char *output, *rejects, *folder;
    int format, picture_kind, interpolation, progress;
    const fp_format *output_format; /* set by `sample` and `probe`; otherwise NULL */
    fp_shape shape;
    int64_t jobs, quality, gop, shard_bytes;
    double timeout_seconds;
    bool crops_bars, raw_cells, json, resume, in_process, quiet;
    bool writes_tars;  /* set by `pack` */
    bool help;         /* -h or --help */
    bool is_help_full; /* --help */
} fp_arguments;

struct fp_command {
    const char *name, *operands, *summary;
    const char *examples;
    const fp_option_group *groups; /* ends with a zeroed one */
    bool takes_sampler;
    /* Returns the exit status. With FP_EXIT_TROUBLE, the caller prints any message in *error. */
    int (*run)(fp_arguments *arguments, fp_error *error);
};

/* Every command, in the order of the help, then NULL. */
extern const fp_command *const fp_commands[];
extern const fp_command fp_sample_command, fp_probe_command, fp_status_command, fp_merge_command,
    fp_verify_command, fp_extract_command, fp_pack_command, fp_report_command;

/* Tables that several commands share. */
extern const fp_option fp_list_options[], fp_format_options[], fp_output_options[],
    fp_reject_options[], fp_pool_options[], fp_resume_options[], fp_quiet_options[],
    fp_json_options[], fp_help_options[];

/* clang-format off */
#define FP_MANIFEST_GROUPS \
    {"Input", fp_root_options}, {NULL, fp_column_options}, {NULL, fp_frame_options}, \
    {"Counting", fp_count_options}, \
    {"Output", fp_output_options}, {NULL, fp_reject_options}, {NULL, fp_raw_name_options}
#define FP_RUN_GROUPS \
    {"Run", fp_pool_options}, {NULL, fp_resume_options}, {NULL, fp_shard_options}, \
    {NULL, fp_quiet_options}, {NULL, fp_help_options}
/* clang-format on */

/* For an option's entry in a table: the member of fp_arguments that gets its value. */
#define FP_AT(member) .offset = offsetof(fp_arguments, member)

/* Fills zeroed arguments. argv[0] is the command's name. The samplers' own options stay as text in
 * `dataset.choices`, for fp_choose_sampler. If help is asked for, no value is checked. */
bool fp_parse_arguments(fp_arguments *arguments, const fp_command *command, int argc, char **argv,
                        fp_error *error);

void fp_arguments_free(fp_arguments *arguments);

/* Appends the versions of the FFmpeg libraries in use. */
void fp_put_ffmpeg_version(fp_buffer *out);

/* The help of framepick itself, which lists the commands. */
void fp_put_overview(fp_buffer *out);

/* For -h: the usage, the examples, and the options that are marked `common`. It must fit a screen
 * of 30 lines. */
void fp_put_short_help(fp_buffer *out, const fp_command *command);

/* For --help: the same with every option, those of each sampler too. */
void fp_put_full_help(fp_buffer *out, const fp_command *command);

#endif
