#include "dataset/choices.h"

#include <stdlib.h>

#include "text/json.h"

void fp_choices_add(fp_choices *choices, const char *name, fp_text text, const char *origin,
                    fp_layer layer) {
    *(fp_choice *)FP_APPEND(choices) =
        (fp_choice){name, fp_duplicate(text), fp_duplicate(fp_text_of(origin)), layer};
}

void fp_choices_describe(const fp_choices *choices, const fp_option *table, fp_buffer *out) {
    fp_buffer name = {0}, text = {0};
    for (const fp_option *option = table; option && option->name; option++) {
        name.size = text.size = 0;
        for (size_t i = 0; i < choices->count; i++)
            if (fp_choice_wins(choices, table, option, &choices->at[i]))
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
        free((char *)choices->at[i].text);
        free((char *)choices->at[i].origin);
    }
    free(choices->at);
}
