/* A plan from an application's settings, which count as the command's flags do. */
#include <stdlib.h>

#include "lib/api/call.h"
#include "lib/sampler/plan.h"
#include "lib/sampler/preset.h"

static bool add_choice(fp_choices *choices, fp_choice choice, fp_error *error) {
    if (!FP_TRY_RESERVE(choices, 1))
        return fp_out_of_memory(error);
    choices->at[choices->count++] = choice;
    return true;
}

static bool check_settings(const fp_setting *settings, size_t count, fp_error *error) {
    if (count > FP_MAX_SETTINGS)
        return fp_bad_argument(error, "past the limit of %d settings", FP_MAX_SETTINGS);
    for (size_t i = 0; i < count; i++)
        if (!settings || !settings[i].name || !settings[i].value)
            return fp_bad_argument(error, "setting %zu lacks a name or a value", i);
    return true;
}

/* The last one that is named counts. */
static bool add_preset(fp_choices *choices, const fp_setting *settings, size_t count,
                       fp_error *error) {
    static const fp_option option = {.type = FP_OPTION_CHOICE, .choice = fp_preset_name};
    while (count && strcmp(settings[count - 1].name, "preset") != 0)
        count--;
    if (!count)
        return true;
    int place;
    if (!fp_parse_choice(&option, fp_text_of(settings[count - 1].value), &place, error))
        return fp_fail_in(error, "preset");
    for (const fp_setting *each = fp_preset_settings(place); each->name; each++) {
        fp_choice choice = {
            .name = each->name, .text = each->value, .origin = "preset", .layer = FP_FROM_PRESET};
        if (!add_choice(choices, choice, error))
            return false;
    }
    return true;
}

static bool add_setting(fp_choices *choices, const fp_sampler *sampler, fp_setting setting,
                        fp_error *error) {
    fp_choice choice = {
        .name = setting.name, .text = setting.value, .origin = setting.name, .layer = FP_FROM_FLAG};
    for (const fp_option *option = sampler->options; option && option->name; option++)
        if (fp_is_called(option->name, setting.name))
            choice.name = option->name;
    if (!fp_sampler_check_option(sampler, choice.name, setting.name, error))
        return false;
    return add_choice(choices, choice, error);
}

static bool fill(fp_plan *plan, fp_choices *choices, const char *name, const fp_setting *settings,
                 size_t count, fp_error *error) {
    if (!check_settings(settings, count, error) || !add_preset(choices, settings, count, error))
        return false;
    const fp_choice *presets = fp_choices_find(choices, "sampler");
    if (!name)
        name = presets ? presets->text : FP_DEFAULT_SAMPLER;
    const fp_sampler *sampler = fp_sampler_find(name, error);
    if (!sampler)
        return false;
    for (size_t i = 0; i < count; i++) {
        bool is_preset = !strcmp(settings[i].name, "preset");
        if (!is_preset && !add_setting(choices, sampler, settings[i], error))
            return false;
    }
    return fp_plan_fill(plan, sampler, choices, error);
}

fp_plan *fp_plan_new(const char *sampler, const fp_setting *settings, size_t count,
                     fp_error *error) {
    fp_error spare;
    error = fp_begin_call(error, &spare);
    fp_choices choices = {0};
    fp_plan *plan = calloc(1, sizeof *plan);
    bool ok =
        plan ? fill(plan, &choices, sampler, settings, count, error) : fp_out_of_memory(error);
    free(choices.at);
    if (fp_end_call(ok, error))
        return plan;
    fp_plan_free(plan);
    return NULL;
}

void fp_plan_free(fp_plan *plan) {
    if (plan)
        fp_plan_clear(plan);
    free(plan);
}
