#include "lib/util/option.h"

#include <stdio.h>

#include "lib/util/error.h"
#include "lib/util/number.h"

static bool parse_bounded(fp_text text, double min, double max, int64_t *value, fp_error *error) {
    if (fp_parse_int(fp_text_trim(text), value) && (double)*value >= min && (double)*value <= max)
        return true;
    return fp_bad_argument(error, "'%.*s' is not a whole number from %.0f to %.0f", FP_SHOW(text),
                           min, max);
}

bool fp_parse_int_list(fp_text text, double min, double max, fp_int_list *list, fp_error *error) {
    list->count = 0;
    for (fp_text piece; fp_text_split(&text, ',', &piece);) {
        if (list->count == FP_MAX_LIST_VALUES)
            return fp_bad_argument(error, "the list is past the limit of %d values",
                                   FP_MAX_LIST_VALUES);
        if (!parse_bounded(piece, min, max, &list->at[list->count++], error))
            return false;
    }
    return true;
}

const char *fp_option_argument(const fp_option *option, char memory[FP_LONGEST_ARGUMENT]) {
    if (!option->choice)
        return option->argument;
    memory[0] = '\0';
    const char *name;
    for (size_t index = 0; (name = option->choice(index)); index++) {
        size_t size = strlen(memory);
        if (*name)
            snprintf(memory + size, FP_LONGEST_ARGUMENT - size, "%s%s", size ? "|" : "", name);
    }
    return memory;
}

static int find_choice(const fp_option *option, fp_text text) {
    if (!option->choice)
        return fp_text_find_word(option->argument, '|', text);
    const char *name;
    for (size_t index = 0; (name = option->choice(index)); index++)
        if (*name && fp_text_alike(text, fp_text_of(name)))
            return (int)index;
    return -1;
}

bool fp_parse_choice(const fp_option *option, fp_text text, int *index, fp_error *error) {
    *index = find_choice(option, text);
    if (*index >= 0)
        return true;
    char memory[FP_LONGEST_ARGUMENT];
    const char *words = fp_option_argument(option, memory);
    fp_nearest nearest = {.typed = text};
    fp_text rest = fp_text_of(words);
    for (fp_text word; fp_text_split(&rest, '|', &word);)
        fp_nearest_consider(&nearest, word);
    fp_error_set(error, FP_BAD_ARGUMENT, "'%.*s' is not one of %s", FP_SHOW(text), words);
    const char *advice = option->advise ? option->advise(text) : NULL;
    if (advice)
        fp_error_append(error, ": %s", advice);
    else
        fp_nearest_suggest(&nearest, "", error);
    return false;
}

static bool parse_flag(fp_text text, bool *flag, fp_error *error) {
    *flag = fp_text_find_word("true|yes|on|1", '|', text) >= 0;
    if (*flag || fp_text_find_word("false|no|off|0", '|', text) >= 0)
        return true;
    return fp_bad_argument(error, "'%.*s' is neither true nor false", FP_SHOW(text));
}

static bool parse_real(const fp_option *option, fp_text text, double *value, fp_error *error) {
    if (fp_parse_real(text, value) && *value >= option->min && *value <= option->max)
        return true;
    return fp_bad_argument(error, "'%.*s' is not a number from %.10g to %.10g", FP_SHOW(text),
                           option->min, option->max);
}

static bool parse_rate(fp_text text, fp_ratio *rate, fp_error *error) {
    if (fp_parse_ratio(text, rate))
        return true;
    return fp_bad_argument(error, "'%.*s' is not a positive rate such as 2, 0.5 or 30000/1001",
                           FP_SHOW(text));
}

bool fp_option_set(const fp_option *option, void *settings, const char *string, fp_error *error) {
    void *field = (char *)settings + option->offset;
    fp_text text = fp_text_of(string);
    switch (option->type) {
    case FP_OPTION_FLAG:
        return parse_flag(text, field, error);
    case FP_OPTION_INT:
        return parse_bounded(text, option->min, option->max, field, error);
    case FP_OPTION_REAL:
        return parse_real(option, text, field, error);
    case FP_OPTION_RATIO:
        return parse_rate(text, field, error);
    case FP_OPTION_CHOICE:
        return fp_parse_choice(option, text, field, error);
    case FP_OPTION_INT_LIST:
        return fp_parse_int_list(text, option->min, option->max, field, error);
    case FP_OPTION_STRING:
        *(const char **)field = string;
        return *string || fp_bad_argument(error, "the value is empty");
    case FP_OPTION_CUSTOM:
        break;
    }
    return option->parse(field, string, error);
}

bool fp_is_called(const char *name, const char *given) {
    for (; *name && (*name == *given || (*name == '-' && *given == '_')); name++)
        given++;
    return !*name && !*given;
}

const fp_option *fp_option_find(const fp_option *table, const char *name) {
    for (; table && table->name; table++)
        if (!strcmp(table->name, name))
            return table;
    return NULL;
}
