#include "cli/commands/reuse_options.h"

#include "dataset/choices.h"
#include "dataset/reuse/probed_with.h"

/* It changes no record, so a resumed job may have another or none. */
const fp_option fp_reuse_options[] = {
    {.name = "reuse",
     .argument = "OLD",
     .type = FP_OPTION_CUSTOM,
     FP_AT(sampling.reuse),
     .parse = fp_add_string,
     .repeats = true,
     .neutral = true,
     .help = "take unchanged videos from a catalog with versions"},
    {0},
};

static bool check_reuse(const fp_arguments *arguments, fp_error *error) {
    const fp_sample_settings *settings = &arguments->sampling;
    const char *list = arguments->inputs.list;
    if (arguments->catalog)
        return fp_fatal(error, "--catalog opens no video, so --reuse cannot apply: use --from");
    if (settings->plan.needs)
        return fp_fatal(error, "the %s sampler needs each frame's real time, which --reuse lacks",
                        settings->plan.sampler->name);
    if (settings->timestamps)
        return fp_fatal(error, "--timestamps needs each frame's real time, which --reuse lacks");
    int piped = list && !strcmp(list, "-");
    for (size_t i = 0; i < settings->reuse.count; i++)
        piped += !strcmp(settings->reuse.at[i], "-");
    if (piped > 1)
        return fp_fatal(error,
                        "standard input cannot hold both the inputs and --reuse, or two catalogs");
    return true;
}

static bool names_field(const char *list, fp_field_id field) {
    fp_text rest = fp_text_of(list);
    for (fp_text name; fp_text_split(&rest, ',', &name);)
        if (fp_text_equal(fp_text_trim(name), fp_fields[field].name))
            return true;
    return false;
}

/* Such rows would pass for those of a run with default settings. */
static bool check_fields(const fp_sample_settings *settings, fp_error *error) {
    const char *fields = settings->fields;
    if (!fields || settings->plan.sampler || names_field(fields, FP_PROBED_WITH))
        return true;
    if (!names_field(fields, FP_VERSION) || !names_field(fields, FP_COUNTED_BY))
        return true;
    return fp_fatal(error, "--fields: with these options, version and counted_by need probed_with "
                           "beside them, for --reuse to know how they were found");
}

bool fp_settle_reuse(fp_arguments *arguments, fp_error *error) {
    fp_sample_settings *settings = &arguments->sampling;
    if (settings->reuse.count && !check_reuse(arguments, error))
        return false;
    if (settings->reuse.count && !fp_field_is_in(settings->added.set, FP_VERSION)) {
        fp_add_field(&settings->added, FP_VERSION);
        fp_choices_add(&arguments->choices, "add", fp_fields[FP_VERSION].name, "--reuse",
                       FP_FROM_FLAG);
    }
    if (!fp_field_is_in(settings->added.set, FP_VERSION) ||
        !fp_has_probe_settings(settings, &arguments->inputs))
        return true;
    fp_add_field(&settings->added, FP_PROBED_WITH);
    return check_fields(settings, error);
}
