/* The list of commands, and the options that several of them share. */
#include "cli/command.h"
#include "table/registry.h"

const fp_command *const fp_commands[] = {
    &fp_sample_command, &fp_probe_command,   &fp_status_command, &fp_merge_command,
    &fp_verify_command, &fp_extract_command, &fp_report_command, NULL,
};

static bool parse_shard(void *field, const char *string, fp_error *error) {
    fp_shard *shard = field;
    fp_text count = fp_text_of(string), number = count;
    fp_text_split(&count, '/', &number);
    return (fp_parse_int(number, &shard->number) && fp_parse_int(count, &shard->count) &&
            shard->number >= 0 && shard->number < shard->count && shard->count <= FP_MAX_SHARDS) ||
           fp_fatal(error, "'%s' is not I/N, with I from 0 to N-1 and N up to %d", string,
                    FP_MAX_SHARDS);
}

static bool add_sidecars(void *field, const char *string, fp_error *error) {
    fp_extensions *sidecars = field;
    fp_text rest = fp_text_of(string);
    for (fp_text word; fp_text_split(&rest, ',', &word);) {
        word = fp_text_trim(word);
        word = fp_text_after(word, fp_text_starts(word, "."));
        if (!word.size || memchr(word.data, '/', word.size) || !fp_is_utf8(word))
            return fp_fatal(error, "'%s' is not a list of extensions, such as txt,json", string);
        if (sidecars->count == FP_MAX_SIDECARS)
            return fp_fatal(error, "past the limit of %d extensions", FP_MAX_SIDECARS);
        sidecars->at[sidecars->count++] = word;
    }
    return true;
}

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
     FP_AT(inputs.null_separated),
     .neutral = true,
     .help = "the list's paths end with NUL"},
    {.name = "ext",
     .argument = "LIST",
     .type = FP_OPTION_STRING,
     FP_AT(inputs.extensions),
     .help = "the extensions to take from folders and archives"},
    {.name = "video-column",
     .argument = "NAME",
     .type = FP_OPTION_STRING,
     FP_AT(inputs.video_column),
     .help = "the Parquet column that holds the videos' bytes"},
    {.name = "sidecars",
     .argument = "LIST",
     .type = FP_OPTION_CUSTOM,
     FP_AT(inputs.sidecars),
     .parse = add_sidecars,
     .repeats = true,
     .help = "add files of the video's stem as columns: txt,json"},
    {.name = "where",
     .argument = "'FIELD OP VALUE'",
     .type = FP_OPTION_CUSTOM,
     FP_AT(filter),
     .parse = fp_filter_add,
     .repeats = true,
     .help = "keep only what meets it, with = != < <= > or >="},
    {0},
};

const fp_option fp_frame_options[] = {
    {.name = "frame-folders",
     .argument = "FPS",
     .type = FP_OPTION_RATIO,
     FP_AT(inputs.frame_rate),
     .help = "take a folder of images for a video at this rate"},
    {0},
};

bool fp_add_string(void *field, const char *string, fp_error *error) {
    fp_strings *strings = field;
    *(const char **)FP_APPEND(strings) = string;
    return true;
}

const fp_option fp_root_options[] = {
    {.name = "remote",
     .argument = "PREFIX",
     .type = FP_OPTION_CUSTOM,
     FP_AT(inputs.prefixes),
     .parse = fp_add_string,
     .repeats = true,
     .help = "allow s3://, https:// or http:// URLs under PREFIX"},
    {.name = "root",
     .argument = "DIR",
     .type = FP_OPTION_STRING,
     FP_AT(inputs.root),
     .help = "resolve relative paths against DIR"},
    {0},
};

const fp_option fp_column_options[] = {
    {.name = "from-format",
     .argument = "FORMAT",
     .choice = fp_input_format_name,
     .type = FP_OPTION_CHOICE,
     FP_AT(inputs.format),
     .fallback = "auto",
     .neutral = true,
     .help = "the format of the rows"},
    {.name = "path-column",
     .argument = "NAME",
     .type = FP_OPTION_STRING,
     FP_AT(inputs.path_column),
     .way = 1,
     .help = "the column that holds the path"},
    {.name = "path-template",
     .argument = "TEXT",
     .type = FP_OPTION_STRING,
     FP_AT(inputs.path_template),
     .way = 2,
     .help = "build the path from columns: {label}/{id:06d}.mp4"},
    {0},
};

const fp_option fp_clip_options[] = {
    {.name = "clips",
     .argument = "A:B[,C:D]...",
     .type = FP_OPTION_STRING,
     FP_AT(clips),
     .way = 1,
     .help = "half-open ranges to use of every video"},
    {.name = "clips-column",
     .argument = "NAME",
     .type = FP_OPTION_STRING,
     FP_AT(inputs.clips_column),
     .way = 2,
     .help = "the column that holds each row's ranges"},
    {.name = "start-column",
     .argument = "NAME",
     .type = FP_OPTION_STRING,
     FP_AT(inputs.start_column),
     .way = 4,
     .help = "the column with the start of each row's one range"},
    {.name = "end-column",
     .argument = "NAME",
     .type = FP_OPTION_STRING,
     FP_AT(inputs.end_column),
     .way = 4,
     .help = "and the column with its end"},
    {.name = "scenes",
     .argument = "TEMPLATE",
     .type = FP_OPTION_STRING,
     FP_AT(inputs.scenes),
     .way = 3,
     .help = "ranges from PySceneDetect: cuts/{stem}-Scenes.csv"},
    {.name = "clip-unit",
     .argument = FP_CLIP_UNITS,
     .type = FP_OPTION_CHOICE,
     FP_AT(inputs.clip_unit),
     .fallback = "frames",
     .help = "what the numbers in ranges are"},
    {0},
};

const fp_option fp_count_options[] = {
    {.name = "count",
     .argument = "auto|scan|decode",
     .type = FP_OPTION_CHOICE,
     FP_AT(sampling.least_tier),
     .fallback = "auto",
     .help = "how thoroughly to count frames"},
    {.name = "strict", FP_AT(sampling.strict), .help = "reject damaged files; scans at least"},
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
    {.name = "raw-names", FP_AT(inputs.raw_names), .help = "keep paths that are not UTF-8"},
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

const fp_option fp_batch_options[] = {
    {.name = "resume",
     FP_AT(resume),
     .neutral = true,
     .help = "with -o: go on from the last checkpoint"},
    {.name = "shard",
     .argument = "I/N",
     .type = FP_OPTION_CUSTOM,
     FP_AT(shard),
     .parse = parse_shard,
     .neutral = true,
     .help = "do part I of N; {shard} in -o and --rejects becomes I"},
    {.name = "shard-by",
     .argument = FP_SHARD_RULES,
     .type = FP_OPTION_CHOICE,
     FP_AT(shard_rule),
     .fallback = "path",
     .neutral = true, /* launch.c adds it to the settings, unless it is the default */
     .help = "split by each video's path, or give whole archives to shards"},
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

const fp_option *fp_command_option(const fp_command *command, const char *name) {
    const fp_option *option = NULL;
    for (const fp_option_group *group = command->groups; !option && group->options; group++)
        option = fp_option_find(group->options, name);
    return option;
}

void fp_each_option(const fp_command *command,
                    void (*visit)(void *context, const fp_option *option), void *context) {
    for (const fp_option_group *group = command->groups; group->options; group++)
        for (const fp_option *option = group->options; option->name; option++)
            visit(context, option);
    for (size_t i = 0; command->takes_sampler && fp_samplers[i]; i++) {
        for (const fp_option *option = fp_samplers[i]->options; option && option->name; option++) {
            size_t first = 0;
            while (!fp_option_find(fp_samplers[first]->options, option->name))
                first++;
            if (first == i)
                visit(context, option);
        }
    }
}
