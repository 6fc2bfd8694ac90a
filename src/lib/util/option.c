#include "lib/util/option.h"

#include "lib/util/nearest.h"
#include "lib/util/number.h"

static bool parse_bounded(fp_text text, double min, double max, int64_t *value, fp_error *error) {
    if (fp_parse_int(fp_text_trim(text), value) && (double)*value >= min && (double)*value <= max)
        return true;
    return fp_fatal(error, "'%.*s' is not a whole number from %.0f to %.0f", FP_SHOW(text), min,
                    max);
}

bool fp_parse_int_list(fp_text text, double min, double max, fp_int_list *list, fp_error *error) {
    list->count = 0;
    for (fp_text piece; fp_text_split(&text, ',', &piece);) {
        if (list->count == FP_MAX_LIST_VALUES)
            return fp_fatal(error, "the list is past the limit of %d values", FP_MAX_LIST_VALUES);
        if (!parse_bounded(piece, min, max, &list->at[list->count++], error))
            return false;
    }
    return true;
}

static bool fail_on_choice(const fp_option *option, fp_text text, fp_error *error) {
    fp_nearest nearest = {.typed = text};
    fp_text rest = fp_text_of(option->argument);
    for (fp_text choice; fp_text_split(&rest, '|', &choice);)
        fp_nearest_offer(&nearest, choice);
    fp_error_set(error, FP_FATAL, "'%.*s' is not one of %s", FP_SHOW(text), option->argument);
    fp_nearest_suggest(&nearest, "", error);
    return false;
}

bool fp_option_set(const fp_option *option, void *settings, const char *string, fp_error *error) {
    void *field = (char *)settings + option->offset;
    fp_text text = fp_text_of(string);
    switch (option->type) {
    case FP_OPTION_FLAG:
        *(bool *)field = fp_text_find_word("true|yes|on|1", '|', text) >= 0;
        return *(bool *)field || fp_text_find_word("false|no|off|0", '|', text) >= 0 ||
               fp_fatal(error, "'%.*s' is neither true nor false", FP_SHOW(text));
    case FP_OPTION_INT:
        return parse_bounded(text, option->min, option->max, field, error);
    case FP_OPTION_REAL:
        return (fp_parse_real(text, field) && *(double *)field >= option->min &&
                *(double *)field <= option->max) ||
               fp_fatal(error, "'%.*s' is not a number from %.10g to %.10g", FP_SHOW(text),
                        option->min, option->max);
    case FP_OPTION_RATIO:
        return fp_parse_ratio(text, field) ||
               fp_fatal(error, "'%.*s' is not a positive rate such as 2, 0.5 or 30000/1001",
                        FP_SHOW(text));
    case FP_OPTION_CHOICE:
        *(int *)field = fp_text_find_word(option->argument, '|', text);
        return *(int *)field >= 0 || fail_on_choice(option, text, error);
    case FP_OPTION_INT_LIST:
        return fp_parse_int_list(text, option->min, option->max, field, error);
    case FP_OPTION_STRING:
        *(const char **)field = string;
        return *string || fp_fatal(error, "the value is empty");
    case FP_OPTION_CUSTOM:
        break;
    }
    return option->parse(field, string, error);
}

const fp_option *fp_option_find(const fp_option *table, const char *name) {
    for (; table && table->name; table++)
        if (!strcmp(table->name, name))
            return table;
    return NULL;
}
