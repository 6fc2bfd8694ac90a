#include "python/settings.h"

#include "dataset/choices.h"
#include "lib/util/nearest.h"

/* They say where the inputs and the records are, or how a job runs. */
static const char not_taken[] = "from|catalog|null|epoch|fields|format|raw-cells|output|rejects|"
                                "resume|reuse|jobs|in-process|timeout|progress|quiet|help";

typedef struct {
    const char *name;
    const fp_option *found;
    fp_nearest nearest;
} search;

static void consider(void *context, const fp_option *option) {
    search *s = context;
    if (fp_is_called(option->name, s->name))
        s->found = option;
    fp_nearest_offer(&s->nearest, fp_text_of(option->name));
}

static bool add_setting(fp_arguments *arguments, fp_setting setting, fp_error *error) {
    search s = {.name = setting.name, .nearest.typed = fp_text_of(setting.name)};
    fp_each_option(arguments->command, consider, &s);
    if (!s.found) {
        fp_error_set(error, FP_FATAL, "there is no option '%.100s'", setting.name);
        fp_nearest_suggest(&s.nearest, "", error);
        return false;
    }
    if (fp_text_find_word(not_taken, '|', fp_text_of(s.found->name)) >= 0)
        return fp_fatal(error, "'%s' is an option of the command only", setting.name);
    fp_choices_add(&arguments->choices, s.found->name, fp_text_of(setting.value), setting.name,
                   FP_FROM_FLAG);
    return true;
}

bool fp_take_settings(fp_arguments *arguments, const fp_command *command,
                      const fp_setting *settings, size_t count, fp_error *error) {
    arguments->command = command;
    for (size_t i = 0; i < count; i++)
        if (!add_setting(arguments, settings[i], error))
            return false;
    return fp_apply_options(arguments, error);
}
