#include "job/journal/settings.h"

#include <stdlib.h>

#include "text/json.h"

/* Finds a member of `a` that `b` lacks or has otherwise. */
static bool find_difference(fp_text a, fp_text b, fp_text *name, fp_text *in_a, fp_text *in_b) {
    fp_json json = fp_json_of(a);
    fp_json_enter(&json, '{');
    while (fp_json_member(&json, name, in_a)) {
        char *key = fp_duplicate(*name = fp_json_inside(*name));
        if (!fp_json_find(b, key, in_b))
            *in_b = fp_text_of("not given");
        free(key);
        if (!fp_text_equal(*in_a, *in_b))
            return true;
    }
    return false;
}

bool fp_settings_match(const fp_buffer *before, const fp_buffer *now, fp_error *error) {
    fp_text name, was, is;
    if (!find_difference(fp_buffer_text(before), fp_buffer_text(now), &name, &was, &is) &&
        !find_difference(fp_buffer_text(now), fp_buffer_text(before), &name, &is, &was))
        return true;
    return fp_fatal(error, "the settings differ: %.*s was %.*s, and is %.*s", FP_SHOW(name),
                    FP_SHOW(was), FP_SHOW(is));
}
