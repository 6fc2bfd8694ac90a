#include "lib/sampler/choices.h"

#include <stdlib.h>

#include "lib/util/json.h"

void fp_choices_add(fp_choices *choices, const char *name, fp_text text, const char *origin,
                    fp_layer layer) {
    *(fp_choice *)FP_APPEND(choices) =
        (fp_choice){name, fp_duplicate(text), fp_duplicate(fp_text_of(origin)), layer};
}

const fp_choice *fp_choices_find(const fp_choices *choices, const char *name) {
    const fp_choice *found = NULL;
    for (const fp_choice *choice = choices->at; choice && choice < choices->at + choices->count;
         choice++)
        if (!strcmp(choice->name, name) && (!found || choice->layer >= found->layer))
            found = choice;
    return found;
}

/* The strongest choice that goes another way than `option`, or NULL. */
static const fp_choice *rival_of(const fp_choices *choices, const fp_option *table,
                                 const fp_option *option) {
    const fp_choice *rival = NULL;
    for (const fp_option *other = table; option->way && other->name; other++) {
        const fp_choice *choice =
            other->way && other->way != option->way ? fp_choices_find(choices, other->name) : NULL;
        if (choice && (!rival || choice->layer > rival->layer))
            rival = choice;
    }
    return rival;
}

static bool wins(const fp_choices *choices, const fp_option *table, const fp_option *option,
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
        if (!wins(choices, table, option, choice))
            continue;
        if (rival && rival->layer == choice->layer)
            return fp_fatal(error, "%s and --%s exclude each other", choice->origin, rival->name);
        if (!fp_option_set(option, settings, choice->text, error))
            return fp_fail_in(error, "%s", choice->origin);
        chosen = true;
    }
    if (!chosen && option->required)
        return fp_fatal(error, "--%s %s is required", option->name, option->argument);
    return chosen || !option->fallback || fp_option_set(option, settings, option->fallback, error);
}

bool fp_choices_apply(const fp_choices *choices, const fp_option *table, void *settings,
                      fp_error *error) {
    for (const fp_option *option = table; option && option->name; option++)
        if (!apply(choices, table, option, settings, error))
            return false;
    return true;
}

void fp_choices_describe(const fp_choices *choices, const fp_option *table, fp_buffer *out) {
    fp_buffer name = {0}, text = {0};
    for (const fp_option *option = table; option && option->name; option++) {
        name.size = text.size = 0;
        for (size_t i = 0; i < choices->count; i++)
            if (wins(choices, table, option, &choices->at[i]))
                fp_put_format(&text, "%s%s", text.size ? " " : "", choices->at[i].text);
        if (option->neutral || (!text.size && !option->fallback))
            continue;
        fp_put_format(&name, "--%s", option->name);
        fp_put_json_key(out, name.data);
        fp_put_json_string(out, text.size ? fp_buffer_text(&text) : fp_text_of(option->fallback));
    }
    fp_buffer_free(&name);
    fp_buffer_free(&text);
}

void fp_choices_free(fp_choices *choices) {
    for (size_t i = 0; i < choices->count; i++) {
        free(choices->at[i].text);
        free(choices->at[i].origin);
    }
    free(choices->at);
}
