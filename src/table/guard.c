#include "table/guard.h"

#include "lib/util/number.h"

/* Numbers, and names such as -aB3_xYz012, can call nothing. */
static bool could_run_as_formula(fp_text text) {
    double number;
    if (!text.size || !text.data[0] || !strchr("=+-@\t\r", text.data[0]) ||
        fp_parse_real(text, &number))
        return false;
    for (size_t i = 0; i < text.size; i++)
        if (!fp_is_letter(text.data[i]) && !fp_is_digit(text.data[i]) &&
            (!text.data[i] || !strchr("_./-", text.data[i])))
            return true;
    return false;
}

static const char *guard_of(bool is_path) {
    return is_path ? "./" : "'";
}

static bool needs_guard(fp_text text, const char *guard) {
    while (text.size && text.data[0] == guard[0] && fp_text_starts(text, guard))
        text = fp_text_after(text, strlen(guard));
    return could_run_as_formula(text);
}

const char *fp_guard_for(fp_text text, bool is_path) {
    return needs_guard(text, guard_of(is_path)) ? guard_of(is_path) : "";
}

fp_text fp_without_guard(fp_text text, bool is_path) {
    const char *guard = guard_of(is_path);
    if (!text.size || text.data[0] != guard[0] || !needs_guard(text, guard))
        return text;
    return fp_text_after(text, strlen(guard));
}
