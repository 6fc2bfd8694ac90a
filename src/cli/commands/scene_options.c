#include "cli/commands/scene_options.h"

#include "text/json.h"
#include "text/real.h"

#define QUOTED(number) #number
#define TEXT_OF(macro) QUOTED(macro)

/* They do count as settings, but through fp_describe_scene_options: the table's way would add their
 * defaults to every job, and one that an earlier release began could not be resumed. */
const fp_option fp_scene_options[] = {
    {.name = "detect-scenes",
     FP_AT(sampling.analysis.detects_scenes),
     .neutral = true,
     .help = "split each video, or its clips, at the cuts"},
    {.name = "scene-sensitivity",
     .argument = "X",
     .type = FP_OPTION_REAL,
     FP_AT(sampling.analysis.sensitivity),
     .min = FP_LEAST_SENSITIVITY,
     .max = FP_MOST_SENSITIVITY,
     .fallback = TEXT_OF(FP_DEFAULT_SENSITIVITY),
     .neutral = true,
     .help = "more finds more cuts"},
    {.name = "min-scene",
     .argument = "SECONDS",
     .type = FP_OPTION_REAL,
     FP_AT(sampling.analysis.min_scene_seconds),
     .max = FP_MAX_MIN_SCENE_SECONDS,
     .fallback = TEXT_OF(FP_DEFAULT_MIN_SCENE_SECONDS),
     .neutral = true,
     .help = "a shorter shot joins a neighbour"},
    {.name = "trim-transitions",
     FP_AT(sampling.analysis.trims_transitions),
     .neutral = true,
     .help = "leave the frames of fades and dissolves out"},
    {.name = "scores",
     FP_AT(sampling.analysis.gives_scores),
     .neutral = true,
     .help = "add each clip's seconds, motion, brightness and sharpness"},
    {0},
};

/* The name of one that is given, or NULL. */
static const char *find_tuning_option(const fp_arguments *arguments) {
    static const char *const with_values[] = {"scene-sensitivity", "min-scene"};
    for (size_t i = 0; i < FP_COUNT(with_values); i++)
        if (fp_choices_find(&arguments->choices, with_values[i]))
            return with_values[i];
    return arguments->sampling.analysis.trims_transitions ? "trim-transitions" : NULL;
}

bool fp_check_scene_options(const fp_arguments *arguments, fp_error *error) {
    const char *tuning = find_tuning_option(arguments);
    if (tuning && !arguments->sampling.analysis.detects_scenes)
        return fp_fatal(error, "--%s needs --detect-scenes", tuning);
    if (arguments->catalog && fp_analyses_videos(&arguments->sampling))
        return fp_fatal(error, "--catalog opens no video, so --detect-scenes and --scores cannot "
                               "apply: give them to probe, and its catalog keeps what they find");
    return true;
}

static void describe_flag(const char *name, bool is_set, fp_buffer *out) {
    if (!is_set)
        return;
    fp_put_json_key(out, name);
    fp_put_json_string(out, fp_text_of("true"));
}

static void describe_real(const char *name, double value, fp_buffer *out) {
    fp_put_json_key(out, name);
    fp_put_char(out, '"');
    fp_put_real(out, value);
    fp_put_char(out, '"');
}

void fp_describe_scene_options(const fp_analysis_settings *settings, fp_buffer *out) {
    describe_flag("--detect-scenes", settings->detects_scenes, out);
    if (settings->detects_scenes) {
        describe_real("--scene-sensitivity", settings->sensitivity, out);
        describe_real("--min-scene", settings->min_scene_seconds, out);
    }
    describe_flag("--trim-transitions", settings->trims_transitions, out);
    describe_flag("--scores", settings->gives_scores, out);
}
