#include "table/template.h"

#include <inttypes.h>

#include "lib/util/number.h"

enum { WIDEST = 64 };

static bool put_field(fp_text field, fp_template_lookup *lookup, void *context, fp_buffer *out,
                      fp_error *error) {
    fp_text format = field, name, value;
    fp_text_split(&format, ':', &name);
    int64_t width = 0, number;
    if (format.data) {
        bool whole = format.size && format.data[format.size - 1] == 'd';
        fp_text digits = {format.data, format.size - whole};
        if (!whole || (digits.size &&
                       (digits.data[0] != '0' || !fp_parse_int(digits, &width) || width > WIDEST)))
            return fp_fatal(error, "{%.*s}: the only formats are d and one such as 06d",
                            FP_SHOW(field));
    }
    if (!name.size)
        return fp_fatal(error, "a pair of braces names no column");
    if (!lookup(context, name, &value, error))
        return false;
    if (!format.data)
        fp_put_text(out, value);
    else if (fp_parse_int(value, &number))
        fp_put_format(out, "%0*" PRId64, (int)width, number);
    else
        return fp_fail(error, FP_BAD_ROW, "%.*s is '%.*s', not a whole number", FP_SHOW(name),
                       FP_SHOW(value));
    return true;
}

bool fp_template_expand(const char *template, fp_template_lookup *lookup, void *context,
                        fp_buffer *out, fp_error *error) {
    for (const char *at = template, *brace; *at;) {
        if (!(brace = strpbrk(at, "{}"))) {
            fp_put_string(out, at);
            break;
        }
        bool doubled = brace[1] == brace[0];
        fp_put_text(out, fp_text_between(at, brace + doubled));
        const char *close = doubled ? brace + 1 : *brace == '{' ? strchr(brace, '}') : NULL;
        if (!close)
            return fp_fatal(error, "a brace has no partner; write {{ or }} for the character");
        if (!doubled && !put_field(fp_text_between(brace + 1, close), lookup, context, out, error))
            return false;
        at = close + 1;
    }
    return true;
}

static bool give_zero(void *context, fp_text name, fp_text *value, fp_error *error) {
    *value = fp_text_of("0");
    return true;
}

bool fp_template_check(const char *template, fp_error *error) {
    fp_buffer ignored = {0};
    bool ok = fp_template_expand(template, give_zero, NULL, &ignored, error);
    fp_buffer_free(&ignored);
    return ok;
}
