#include "text/decimal.h"

#include "lib/util/number.h"

fp_decimal fp_decimal_of(fp_text text) {
    const char *end = text.data + text.size, *at = text.data;
    const char *point = NULL, *first = NULL, *last = NULL;
    for (; at < end && fp_lower_case(*at) != 'e'; at++) {
        if (*at == '.')
            point = at;
        if (*at >= '1' && *at <= '9') {
            first = first ? first : at;
            last = at;
        }
    }
    if (!first)
        return (fp_decimal){0};

    int64_t power = 0;
    if (at < end)
        fp_parse_int(fp_text_between(at + 1, end), &power);
    point = point ? point : at;
    fp_text digits = fp_text_between(first, last + 1);
    return (fp_decimal){.sign = text.data[0] == '-' ? -1 : 1,
                        .digits = digits,
                        .digit_count = digits.size - (first < point && point < last),
                        .written_digits = (size_t)(at - first) - (first < point && point < at),
                        .exponent = power + (point - first) + (point < first)};
}

/* 0 once there are none left. */
static int take_digit(fp_text *digits) {
    if (fp_text_starts(*digits, "."))
        *digits = fp_text_after(*digits, 1);
    if (!digits->size)
        return 0;
    int digit = digits->data[0] - '0';
    *digits = fp_text_after(*digits, 1);
    return digit;
}

int fp_compare_decimals(fp_decimal a, fp_decimal b) {
    if (a.sign != b.sign)
        return a.sign - b.sign;
    if (a.exponent != b.exponent)
        return a.exponent < b.exponent ? -a.sign : a.sign;
    int order = 0;
    while (!order && (a.digits.size || b.digits.size))
        order = take_digit(&a.digits) - take_digit(&b.digits);
    return order * a.sign;
}
