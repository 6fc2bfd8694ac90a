#include "text/print.h"

#include <math.h>
#include <stdio.h>

#include "lib/util/digits.h"
#include "text/real.h"

void fp_put_int(fp_buffer *out, int64_t value) {
    char *end = fp_write_int(fp_buffer_room(out, FP_LONGEST_INT), value);
    out->size = (size_t)(end - out->data);
}

/* clang-format off */
#define TEN(lead) \
    lead "0," lead "1," lead "2," lead "3," lead "4," \
    lead "5," lead "6," lead "7," lead "8," lead "9,"
#define HUNDRED(lead) \
    TEN(lead "0") TEN(lead "1") TEN(lead "2") TEN(lead "3") TEN(lead "4") \
    TEN(lead "5") TEN(lead "6") TEN(lead "7") TEN(lead "8") TEN(lead "9")

/* "000,001,...,999,". Frame indices are most of a manifest, and are copied from here. */
static const char triples[] = HUNDRED("0") HUNDRED("1") HUNDRED("2") HUNDRED("3") HUNDRED("4")
    HUNDRED("5") HUNDRED("6") HUNDRED("7") HUNDRED("8") HUNDRED("9");
/* clang-format on */

/* Writes a value below 1000 and a comma. It stores four bytes, whatever the value's length. */
static char *write_triple(char *at, uint64_t value) {
    size_t leading_zeros = (size_t)(value < 100) + (value < 10);
    memcpy(at, triples + 4 * value + leading_zeros, 4);
    return at + 4 - leading_zeros;
}

static char *write_int_and_comma(char *at, int64_t signed_value) {
    uint64_t value = (uint64_t)signed_value;
    if (value < 1000)
        return write_triple(at, value);
    if (value < 1000000) {
        at = write_triple(at, value / 1000) - 1;
        memcpy(at, triples + 4 * (value % 1000), 4);
        return at + 4;
    }
    at = fp_write_int(at, signed_value);
    *at = ',';
    return at + 1;
}

void fp_put_ints(fp_buffer *out, const int64_t *values, size_t count) {
    if (!count)
        return;
    char *at = fp_buffer_room(out, count * (FP_LONGEST_INT + 1));
    for (size_t i = 0; i < count; i++)
        at = write_int_and_comma(at, values[i]);
    out->size = (size_t)(at - 1 - out->data);
}

void fp_put_seconds(fp_buffer *out, double seconds) {
    if (!(fabs(seconds) < 1e9)) {
        fp_put_real(out, seconds);
        return;
    }
    double scaled = fabs(seconds) * 1e6, rounded = rint(scaled);
    if (fabs(scaled - rounded) == 0.5) {
        /* The product's own rounding can make a tie out of a value that is none. */
        double excess = fma(fabs(seconds), 1e6, -scaled);
        rounded = excess > 0 ? ceil(scaled) : excess < 0 ? floor(scaled) : rounded;
    }
    int64_t micros = (int64_t)rounded;
    uint64_t fraction = (uint64_t)micros % 1000000;
    char *at = fp_buffer_room(out, FP_LONGEST_INT + 8);
    if (seconds < 0 && micros)
        *at++ = '-';
    at = fp_write_int(at, micros / 1000000);
    *at++ = '.';
    at = fp_write_pair(fp_write_pair(fp_write_pair(at, fraction / 10000), fraction / 100 % 100),
                       fraction % 100);
    while (at[-1] == '0' && at[-2] != '.')
        at--;
    out->size = (size_t)(at - out->data);
}

void fp_put_printable(fp_buffer *out, fp_text text) {
    for (const char *at = text.data, *end = at + text.size; at < end;) {
        uint8_t byte = (uint8_t)*at;
        size_t length = fp_utf8_length(at, end);
        if (length && !fp_control_length(at, end)) {
            fp_put(out, at, length);
            at += length;
            continue;
        }
        if (byte == '\n' || byte == '\t' || byte == '\r')
            fp_put_string(out, byte == '\n' ? "\\n" : byte == '\t' ? "\\t" : "\\r");
        else
            fp_put_format(out, "\\x%02x", byte);
        at++;
    }
}

void fp_put_note(fp_buffer *out, const char *format, va_list arguments) {
    char text[2048];
    vsnprintf(text, sizeof text, format, arguments);
    fp_put_string(out, "framepick: ");
    fp_put_printable(out, fp_text_of(text));
    fp_put_char(out, '\n');
}
