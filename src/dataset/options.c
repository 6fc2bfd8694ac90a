#include "dataset/options.h"

#include <stdlib.h>

#include "lib/remote/remote.h"
#include "lib/sampler/choices.h"
#include "table/format.h"
#include "text/json.h"

#define AT(member) .offset = offsetof(fp_dataset_options, member)

static bool parse_shard(void *field, const char *string, fp_error *error) {
    fp_shard *shard = field;
    fp_text count = fp_text_of(string), number = count;
    fp_text_split(&count, '/', &number);
    bool is_pair = fp_parse_int(number, &shard->number) && fp_parse_int(count, &shard->count);
    if (!is_pair || shard->number < 0 || shard->number >= shard->count ||
        shard->count > FP_MAX_SHARDS)
        return fp_fatal(error, "'%s' is not I/N, with I from 0 to N-1 and N up to %d", string,
                        FP_MAX_SHARDS);
    return true;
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

static bool add_per_clip_columns(void *field, const char *string, fp_error *error) {
    fp_column_names *names = field;
    fp_text rest = fp_text_of(string);
    for (fp_text name; fp_text_split(&rest, ',', &name);) {
        name = fp_text_trim(name);
        if (!name.size)
            return fp_fatal(error, "'%s' is not a list of columns, such as caption,score", string);
        if (names->count == FP_MAX_PER_CLIP_COLUMNS)
            return fp_fatal(error, "past the limit of %d columns", FP_MAX_PER_CLIP_COLUMNS);
        names->at[names->count++] = name;
    }
    return true;
}

static bool add_string(void *field, const char *string, fp_error *error) {
    fp_strings *strings = field;
    *(const char **)FP_APPEND(strings) = string;
    return true;
}

/* The choices of --add. probed_with, the last optional field, is not among them. */
static fp_field_id addable_field(size_t place) {
    size_t optional = FP_PROBED_WITH - FP_FIRST_OPTIONAL;
    if (place < optional)
        return (fp_field_id)(FP_FIRST_OPTIONAL + place);
    return place == optional ? FP_CLIP_BOX : FP_NO_FIELD;
}

static const char *optional_field_name(size_t place) {
    fp_field_id field = addable_field(place);
    return field == FP_NO_FIELD ? NULL : fp_fields[field].name.data;
}

static bool add_fields(void *field, const char *string, fp_error *error) {
    static const fp_option one_field = {.type = FP_OPTION_CHOICE, .choice = optional_field_name};
    fp_added_fields *added = field;
    fp_text rest = fp_text_of(string);
    for (fp_text name; fp_text_split(&rest, ',', &name);) {
        int place;
        if (!fp_parse_choice(&one_field, fp_text_trim(name), &place, error))
            return false;
        fp_add_field(added, addable_field((size_t)place));
    }
    return true;
}

/* A resumed job need not have the same --preset, --config and --dataset. It compares the sampler's
 * settings that result from them. */
const fp_option fp_sampler_options[] = {
    {.name = "sampler",
     .letter = 's',
     .argument = "NAME",
     .type = FP_OPTION_STRING,
     AT(sampler),
     .default_text = FP_DEFAULT_SAMPLER,
     .common = true,
     .help = "how to pick: one of the samplers below"},
    {.name = "seed",
     .argument = "N",
     .type = FP_OPTION_INT,
     AT(sampling.seed),
     .max = UINT32_MAX,
     .default_text = "0",
     .common = true,
     .help = "seed of the random draws"},
    {.name = "epoch",
     .argument = "N",
     .type = FP_OPTION_INT,
     AT(sampling.epoch),
     .max = UINT32_MAX,
     .default_text = "0",
     .common = true,
     .help = "training epoch: each has other random draws"},
    {.name = "draws",
     .argument = "N",
     .type = FP_OPTION_INT,
     AT(sampling.draws),
     .min = 1,
     .max = FP_MAX_DRAWS,
     .default_text = "1",
     .help = "sample each video or clip N times"},
    {.name = "preset",
     .argument = "NAME",
     .choice = fp_preset_name,
     .type = FP_OPTION_CHOICE,
     AT(preset),
     .keeps_output = true,
     .help = "pick the frames that this tool would; other options override its settings"},
    {.name = "config",
     .argument = "FILE",
     .type = FP_OPTION_STRING,
     AT(config),
     .keeps_output = true,
     .help = "read the sampler and its settings from YAML; other options override them"},
    {.name = "dataset",
     .argument = "NAME",
     .type = FP_OPTION_STRING,
     AT(dataset),
     .keeps_output = true,
     .help = "with --config: which of a Lance config's sampler blocks to use"},
    {0},
};

const fp_option fp_video_options[] = {
    {.name = "ext",
     .argument = "LIST",
     .type = FP_OPTION_STRING,
     AT(inputs.extensions),
     .help = "file extensions to take from folders and archives, such as mp4,mkv"},
    {.name = "video-column",
     .argument = "NAME",
     .type = FP_OPTION_STRING,
     AT(inputs.video_column),
     .help = "the Parquet column that holds the videos' bytes"},
    {.name = "sidecars",
     .argument = "LIST",
     .type = FP_OPTION_CUSTOM,
     AT(inputs.sidecars),
     .parse = add_sidecars,
     .repeats = true,
     .help = "add the files beside each video as columns: txt,json adds a.txt and a.json to a.mp4"},
    {0},
};

const fp_option fp_where_options[] = {
    {.name = "where",
     .argument = "'FIELD OP VALUE'",
     .type = FP_OPTION_CUSTOM,
     AT(filter),
     .parse = fp_filter_add,
     .repeats = true,
     .common = true,
     .help = "keep what matches; OP is = != < <= > >= ~ !~"},
    {0},
};

const fp_option fp_frame_options[] = {
    {.name = "frame-folders",
     .argument = "FPS",
     .type = FP_OPTION_RATIO,
     AT(inputs.frame_rate),
     .help = "treat a folder of images as one video at this frame rate"},
    {0},
};

const fp_option fp_root_options[] = {
    {.name = "remote",
     .argument = "PREFIX",
     .type = FP_OPTION_CUSTOM,
     AT(inputs.prefixes),
     .parse = add_string,
     .repeats = true,
     .help = "allow the s3://, https:// or http:// URLs that start with PREFIX"},
    {.name = "root",
     .argument = "DIR",
     .type = FP_OPTION_STRING,
     AT(inputs.root),
     .common = true,
     .help = "the folder that relative video paths start from"},
    {0},
};

const fp_option fp_column_options[] = {
    {.name = "from-format",
     .argument = "FORMAT",
     .choice = fp_input_format_name,
     .type = FP_OPTION_CHOICE,
     AT(inputs.format),
     .default_text = "auto",
     .keeps_output = true,
     .help = "the format of the input list or table"},
    {.name = "path-column",
     .argument = "NAME",
     .type = FP_OPTION_STRING,
     AT(inputs.path_column),
     .alternative = 1,
     .help = "the column that holds each video's path"},
    {.name = "path-template",
     .argument = "TEXT",
     .type = FP_OPTION_STRING,
     AT(inputs.path_template),
     .alternative = 2,
     .help = "build each path from columns, as in {label}/{id:06d}.mp4"},
    {0},
};

const fp_option fp_clip_options[] = {
    {.name = "clips",
     .argument = "A:B[,C:D]...",
     .type = FP_OPTION_STRING,
     AT(clips),
     .alternative = 1,
     .common = true,
     .help = "use only frames A to B-1 of every video"},
    {.name = "clips-column",
     .argument = "NAME",
     .type = FP_OPTION_STRING,
     AT(inputs.clips_column),
     .alternative = 2,
     .help = "the column that holds each row's clips, as in [[0,50],[80,120]]"},
    {.name = "start-column",
     .argument = "NAME",
     .type = FP_OPTION_STRING,
     AT(inputs.start_column),
     .alternative = 4,
     .help = "the column that holds the start of each row's clip"},
    {.name = "end-column",
     .argument = "NAME",
     .type = FP_OPTION_STRING,
     AT(inputs.end_column),
     .alternative = 4,
     .help = "the column that holds the end of each row's clip"},
    {.name = "scenes",
     .argument = "TEMPLATE",
     .type = FP_OPTION_STRING,
     AT(inputs.scenes),
     .alternative = 3,
     .help = "read each video's clips from a PySceneDetect file, as in cuts/{stem}-Scenes.csv"},
    {.name = "clip-unit",
     .argument = FP_CLIP_UNITS,
     .type = FP_OPTION_CHOICE,
     AT(inputs.clip_unit),
     .default_text = "frames",
     .help = "the unit of the clips' starts and ends"},
    {.name = "per-clip",
     .argument = "LIST",
     .type = FP_OPTION_CUSTOM,
     AT(inputs.per_clip),
     .parse = add_per_clip_columns,
     .repeats = true,
     .help = "columns with an entry for each clip, which then follow their clips"},
    {0},
};

const fp_option fp_count_options[] = {
    {.name = "count",
     .argument = "auto|scan|decode",
     .type = FP_OPTION_CHOICE,
     AT(sampling.least_tier),
     .default_text = "auto",
     .help =
         "how to count frames: scan reads every packet, and decode is slowest and always exact"},
    {.name = "strict",
     AT(sampling.strict),
     .help = "reject damaged videos; implies at least --count scan"},
    {0},
};

#define QUOTED(number) #number
#define TEXT_OF(macro) QUOTED(macro)

/* These do change the records, but are marked keeps_output, and a job saves them separately where
 * they are used. Otherwise every job would save their defaults, and a job that release 1.0 began,
 * which has none of them, could not be resumed. */
const fp_option fp_scene_options[] = {
    {.name = "detect-scenes",
     AT(sampling.analysis.detects_scenes),
     .keeps_output = true,
     .common = true,
     .help = "find the cuts, and make each shot a clip"},
    {.name = "scene-sensitivity",
     .argument = "X",
     .type = FP_OPTION_REAL,
     AT(sampling.analysis.sensitivity),
     .min = FP_LEAST_SENSITIVITY,
     .max = FP_MOST_SENSITIVITY,
     .default_text = TEXT_OF(FP_DEFAULT_SENSITIVITY),
     .keeps_output = true,
     .help = "from 0.1 to 10: higher finds more cuts"},
    {.name = "min-scene",
     .argument = "SECONDS",
     .type = FP_OPTION_REAL,
     AT(sampling.analysis.min_scene_seconds),
     .max = FP_MAX_SCENE_SECONDS,
     .default_text = TEXT_OF(FP_DEFAULT_MIN_SCENE_SECONDS),
     .keeps_output = true,
     .help = "a shot shorter than this joins a neighbour"},
    {.name = "max-scene",
     .argument = "SECONDS",
     .type = FP_OPTION_REAL,
     AT(sampling.analysis.max_scene_seconds),
     .min = FP_LEAST_MAX_SCENE_SECONDS,
     .max = FP_MAX_SCENE_SECONDS,
     .keeps_output = true,
     .help = "split a longer shot or clip into equal parts"},
    {.name = "trim-transitions",
     AT(sampling.analysis.trims_transitions),
     .keeps_output = true,
     .help = "leave fades and dissolves out of the clips"},
    {.name = "scores",
     AT(sampling.analysis.gives_scores),
     .keeps_output = true,
     .common = true,
     .help = "score clips: seconds, motion, brightness, sharpness"},
    {0},
};

/* --reuse changes no record, so a resumed job may have another catalog, or none. */
const fp_option fp_reuse_options[] = {
    {.name = "reuse",
     .argument = "OLD",
     .type = FP_OPTION_CUSTOM,
     AT(sampling.reuse),
     .parse = add_string,
     .repeats = true,
     .keeps_output = true,
     .help = "do not read videos again that are unchanged since the catalog OLD, which was made "
             "with --add version"},
    {0},
};

const fp_option fp_add_options[] = {
    {.name = "add",
     .argument = "LIST",
     .type = FP_OPTION_CUSTOM,
     AT(sampling.added),
     .parse = add_fields,
     .repeats = true,
     .help = "add any of the fields slow_reason, bytes, start_time, pixel_aspect, aspect, "
             "has_audio, version and clip_box"},
    {0},
};

const fp_option fp_timestamp_options[] = {
    {.name = "timestamps",
     AT(sampling.timestamps),
     .help = "add each picked frame's time in seconds"},
    {0},
};

const fp_option fp_raw_name_options[] = {
    {.name = "raw-names", AT(inputs.raw_names), .help = "accept paths that are not valid UTF-8"},
    {0},
};

const fp_option fp_shard_options[] = {
    {.name = "shard",
     .argument = "I/N",
     .type = FP_OPTION_CUSTOM,
     AT(shard),
     .parse = parse_shard,
     .keeps_output = true,
     .common = true,
     .help = "do part I (from 0) of N; {shard} in -o becomes I"},
    {.name = "shard-by",
     .argument = FP_SHARD_RULES,
     .type = FP_OPTION_CHOICE,
     AT(shard_rule),
     .default_text = "path",
     .keeps_output = true, /* a job saves it separately, and only if it is not the default */
     .help = "divide the work by each video's path, or keep each archive in one shard"},
    {0},
};

const fp_option *fp_find_option(const fp_option_group *groups, const char *name) {
    const fp_option *option = NULL;
    for (const fp_option_group *group = groups; !option && group->options; group++)
        option = fp_option_find(group->options, name);
    return option;
}

/* Whether a sampler before the one at `place` has an option of this name. */
static bool is_in_earlier_sampler(size_t place, const char *name) {
    for (size_t i = 0; i < place; i++)
        if (fp_option_find(fp_samplers[i]->options, name))
            return true;
    return false;
}

void fp_each_option(const fp_option_group *groups, bool with_samplers,
                    void (*visit)(void *context, const fp_option *option), void *context) {
    for (const fp_option_group *group = groups; group->options; group++)
        for (const fp_option *option = group->options; option->name; option++)
            visit(context, option);
    for (size_t i = 0; with_samplers && fp_samplers[i]; i++)
        for (const fp_option *option = fp_samplers[i]->options; option && option->name; option++)
            if (!is_in_earlier_sampler(i, option->name))
                visit(context, option);
}

void fp_choices_add(fp_choices *choices, const char *name, fp_text text, const char *origin,
                    fp_layer layer) {
    fp_choice *choice = FP_APPEND(choices);
    choice->name = name;
    choice->layer = layer;
    choice->text = fp_duplicate(text);
    choice->origin = fp_duplicate(fp_text_of(origin));
}

void fp_choices_describe(const fp_choices *choices, const fp_option *table, fp_buffer *out) {
    fp_buffer name = {0}, text = {0};
    for (const fp_option *option = table; option && option->name; option++) {
        name.size = text.size = 0;
        for (size_t i = 0; i < choices->count; i++)
            if (fp_choice_wins(choices, table, option, &choices->at[i]))
                fp_put_format(&text, "%s%s", text.size ? " " : "", choices->at[i].text);
        if (option->keeps_output || (!text.size && !option->default_text))
            continue;
        fp_put_format(&name, "--%s", option->name);
        fp_put_json_key(out, name.data);
        fp_put_json_string(out,
                           text.size ? fp_buffer_text(&text) : fp_text_of(option->default_text));
    }
    fp_buffer_free(&name);
    fp_buffer_free(&text);
}

void fp_choices_free(fp_choices *choices) {
    for (size_t i = 0; i < choices->count; i++) {
        free((char *)choices->at[i].text);
        free((char *)choices->at[i].origin);
    }
    free(choices->at);
}

bool fp_apply_options(fp_dataset_options *options, const fp_option_group *groups, fp_error *error) {
    for (const fp_option_group *group = groups; group->options; group++)
        if (!fp_choices_apply(&options->choices, group->options, options, error))
            return false;
    return true;
}

bool fp_connect_remote(fp_dataset_options *options, double timeout_seconds, fp_error *error) {
    fp_inputs *inputs = &options->inputs;
    if (!inputs->prefixes.count)
        return true;
    if (inputs->frame_rate.num)
        return fp_fatal(
            error, "--frame-folders does not go with --remote: each image would cost a request");
    double seconds = timeout_seconds ? timeout_seconds : FP_DEFAULT_REMOTE_TIMEOUT_SECONDS;
    inputs->remote = fp_remote_create(inputs->prefixes.at, inputs->prefixes.count, seconds, error);
    if (inputs->remote)
        return true;
    error->cause = FP_FATAL;
    return fp_fail_in(error, "--remote");
}

void fp_dataset_options_free(fp_dataset_options *options) {
    fp_choices_free(&options->choices);
    fp_plan_clear(&options->sampling.plan);
    free(options->sampling.reuse.at);
    free(options->inputs.prefixes.at);
    free(options->inputs.clips.at);
    fp_remote_destroy(options->inputs.remote);
}
