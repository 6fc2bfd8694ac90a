#include "lib/sampler/choices.h"

#include "lib/util/array.h"

const fp_choice *fp_choices_find(const fp_choices *choices, const char *name) {
    const fp_choice *found = NULL;
    for (const fp_choice *choice = choices->at; choice && choice < choices->at + choices->count;
         choice++)
        if (!strcmp(choice->name, name) && (!found || choice->layer >= found->layer))
            found = choice;
    return found;
}

static bool exclude_each_other(const fp_option *one, const fp_option *other) {
    if (!one->alternative || !other->alternative || one->alternative == other->alternative)
        return false;
    return one->alternative / FP_ALTERNATIVES_IN_A_SET ==
           other->alternative / FP_ALTERNATIVES_IN_A_SET;
}

/* The choice in the highest layer for any option that excludes `option`, or NULL. */
static const fp_choice *rival_of(const fp_choices *choices, const fp_option *table,
                                 const fp_option *option) {
    const fp_choice *rival = NULL;
    for (const fp_option *other = table; option->alternative && other->name; other++) {
        const fp_choice *choice =
            exclude_each_other(option, other) ? fp_choices_find(choices, other->name) : NULL;
        if (choice && (!rival || choice->layer > rival->layer))
            rival = choice;
    }
    return rival;
}

bool fp_choice_wins(const fp_choices *choices, const fp_option *table, const fp_option *option,
                    const fp_choice *choice) {
    if (strcmp(choice->name, option->name) != 0)
        return false;
    const fp_choice *last = fp_choices_find(choices, option->name),
                    *rival = rival_of(choices, table, option);
    return (choice == last || (option->repeats && choice->layer == last->layer)) &&
           (!rival || rival->layer <= choice->layer);
}

static bool apply(const fp_choices *choices, const fp_option *table, const fp_option *option,
                  void *settings, fp_error *error) {
    bool chosen = false;
    for (size_t i = 0; i < choices->count; i++) {
        const fp_choice *choice = &choices->at[i], *rival = rival_of(choices, table, option);
        if (!fp_choice_wins(choices, table, option, choice))
            continue;
        if (rival && rival->layer == choice->layer)
            return fp_bad_argument(error, "%s and --%s exclude each other", choice->origin,
                                   rival->name);
        if (!fp_option_set(option, settings, choice->text, error))
            return fp_fail_in(error, "%s", choice->origin);
        chosen = true;
    }
    if (!chosen && option->required)
        return fp_bad_argument(error, "--%s %s is required", option->name, option->argument);
    if (chosen || !option->default_text)
        return true;
    return fp_option_set(option, settings, option->default_text, error);
}

bool fp_choices_apply(const fp_choices *choices, const fp_option *table, void *settings,
                      fp_error *error) {
    for (const fp_option *option = table; option && option->name; option++)
        if (!apply(choices, table, option, settings, error))
            return false;
    return true;
}

enum { MOST_PRESET_SETTINGS = 8 };

static const struct {
    const char *name;
    fp_setting settings[MOST_PRESET_SETTINGS];
} presets[] = {
    {"llava", {{"sampler", "fixed"}, {"round", "floor"}, {"grid", "numpy"}}},
    {"pytorchvideo", {{"sampler", "fixed"}, {"round", "floor"}, {"grid", "torch"}}},
    {"qwen-vl",
     {{"sampler", "fixed"},
      {"rate", "2"},
      {"min-frames", "4"},
      {"max-frames", "768"},
      {"multiple-of", "2"},
      {"grid", "torch"}}},
    {"hf", {{"sampler", "segments"}, {"pick", "first"}, {"short", "skip"}}},
    {"videochat", {{"sampler", "segments"}, {"pick", "middle"}, {"short", "repeat-last"}}},
    {"tsn", {{"sampler", "segments"}, {"pick", "center"}}},
    {"qwen3-vl",
     {{"sampler", "fixed"},
      {"rate", "2"},
      {"min-frames", "4"},
      {"max-frames", "768"},
      {"grid", "numpy"}}},
};

const char *fp_preset_name(size_t index) {
    return index < FP_COUNT(presets) ? presets[index].name : NULL;
}

const fp_setting *fp_preset_settings(int index) {
    return presets[index].settings;
}
