#include "lib/util/number.h"

#include <math.h>
#include <stdlib.h>

#include "lib/util/text.h"

enum { LONGEST_REAL = 400 };

/* A fast path for up to 15 digits and a point. The digits and the power of ten are both exact as
 * doubles, so one division gives the same result as strtod. */
static bool parse_short_real(fp_text text, double *value) {
    int64_t digits = 0, scale = 0;
    if (text.size > 15)
        return false;
    for (size_t i = 0; i < text.size; i++) {
        if (fp_is_digit(text.data[i])) {
            digits = digits * 10 + (text.data[i] - '0');
            scale *= 10;
        } else if (text.data[i] == '.' && !scale && text.size > 1) {
            scale = 1;
        } else {
            return false;
        }
    }
    *value = (double)digits / (double)(scale ? scale : 1);
    return true;
}

static bool parse_any_real(fp_text text, double *value) {
    char copy[LONGEST_REAL + 1], *end;
    if (text.size > LONGEST_REAL)
        return false;
    memcpy(copy, text.data, text.size);
    copy[text.size] = '\0';
    if (strspn(copy, "0123456789+-.eE") != text.size)
        return false;
    locale_t previous = fp_enter_c_locale();
    *value = strtod(copy, &end);
    fp_leave_c_locale(previous);
    return end == copy + text.size && isfinite(*value);
}

bool fp_parse_real(fp_text text, double *value) {
    return text.size && (parse_short_real(text, value) || parse_any_real(text, value));
}

bool fp_parse_int(fp_text text, int64_t *value) {
    size_t i = 0;
    int64_t digits = 0;
    for (; i < text.size && i < 18 && fp_is_digit(text.data[i]); i++)
        digits = digits * 10 + (text.data[i] - '0');
    if (i && i == text.size) {
        *value = digits;
        return true;
    }
    double real;
    if (!fp_parse_real(text, &real) || real != floor(real) || fabs(real) > 0x1p53)
        return false;
    *value = (int64_t)real;
    return true;
}

bool fp_parse_ratio(fp_text text, fp_ratio *value) {
    fp_text top = text;
    double real;
    fp_text_split(&text, '/', &top);
    if (text.data) {
        if (!fp_parse_int(top, &value->num) || !fp_parse_int(text, &value->den) ||
            value->num > INT32_MAX || value->den > INT32_MAX)
            return false;
    } else {
        if (!fp_parse_real(top, &real) || fabs(real) > 1e6)
            return false;
        *value = (fp_ratio){llrint(real * 1e9), 1000000000};
    }
    return value->num > 0 && value->den > 0;
}
