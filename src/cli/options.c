/* The list of commands, and the options that several of them share. */
#include "cli/command.h"
#include "table/registry.h"

const fp_command *const fp_commands[] = {
    &fp_sample_command, &fp_probe_command,   &fp_status_command, &fp_merge_command,
    &fp_verify_command, &fp_extract_command, &fp_report_command, NULL,
};

/* Which file holds the list does not matter to a resumed job: its contents are compared. */
const fp_option fp_list_options[] = {
    {.name = "from",
     .argument = "FILE",
     .type = FP_OPTION_STRING,
     FP_AT(from),
     .neutral = true,
     .help = "read videos from a list or table; - is standard input"},
    {.name = "catalog",
     .argument = "FILE",
     .type = FP_OPTION_STRING,
     FP_AT(catalog),
     .neutral = true,
     .help = "read rows that hold frames already; open no video"},
    {.name = "null",
     .letter = '0',
     FP_AT(dataset.inputs.null_separated),
     .neutral = true,
     .help = "the list's paths end with NUL"},
    {0},
};

const fp_option fp_output_options[] = {
    {.name = "output",
     .letter = 'o',
     .argument = "FILE",
     .type = FP_OPTION_STRING,
     FP_AT(output),
     .neutral = true,
     .help = "write to FILE, which appears only when whole"},
    {0},
};

const fp_option fp_format_options[] = {
    {.name = "format",
     .argument = "FORMAT",
     .choice = fp_output_format_name,
     .type = FP_OPTION_CHOICE,
     FP_AT(format),
     .neutral = true,
     .help = "by default from the extension of -o"},
    {0},
};

const fp_option fp_reject_options[] = {
    {.name = "rejects",
     .argument = "FILE",
     .type = FP_OPTION_STRING,
     FP_AT(rejects),
     .neutral = true,
     .help = "write the inputs that gave no record, as JSON Lines"},
    {0},
};

const fp_option fp_pool_options[] = {
    {.name = "jobs",
     .letter = 'j',
     .argument = "N",
     .type = FP_OPTION_INT,
     FP_AT(jobs),
     .max = FP_MAX_JOBS,
     .fallback = "0",
     .neutral = true,
     .help = "worker processes; 0 goes by the usable CPUs"},
    {.name = "in-process",
     FP_AT(in_process),
     .neutral = true,
     .help = "use no workers, for debuggers"},
    {.name = "timeout",
     .argument = "SECONDS",
     .type = FP_OPTION_REAL,
     FP_AT(timeout_seconds),
     .min = 0.001,
     .max = 1e9,
     .fallback = "60",
     .neutral = true,
     .help = "give up on a file after so long without progress"},
    {.name = "progress",
     .argument = FP_PROGRESS_MODES,
     .type = FP_OPTION_CHOICE,
     FP_AT(progress),
     .fallback = "auto",
     .neutral = true,
     .help = "auto shows it on a terminal"},
    {0},
};

const fp_option fp_resume_options[] = {
    {.name = "resume",
     FP_AT(resume),
     .neutral = true,
     .help = "with -o: go on from the last checkpoint"},
    {0},
};

const fp_option fp_quiet_options[] = {
    {.name = "quiet", .letter = 'q', FP_AT(quiet), .neutral = true, .help = "print no summary"},
    {0},
};

const fp_option fp_json_options[] = {
    {.name = "json", FP_AT(json), .help = "print one JSON object instead"},
    {0},
};

const fp_option fp_help_options[] = {
    {.name = "help", .letter = 'h', FP_AT(help), .neutral = true, .help = "print this help"},
    {0},
};
