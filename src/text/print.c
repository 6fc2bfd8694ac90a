#include "text/print.h"

#include <math.h>
#include <stdio.h>

#include "lib/util/digits.h"
#include "text/real.h"

void fp_put_int(fp_buffer *out, int64_t value) {
    char *end = fp_write_int(fp_buffer_room(out, FP_LONGEST_INT), value);
    out->size = (size_t)(end - out->data);
}

void fp_put_ints(fp_buffer *out, const int64_t *values, size_t count) {
    if (!count)
        return;
    char *at = fp_buffer_room(out, count * (FP_LONGEST_INT + 1));
    for (size_t i = 0; i < count; i++) {
        at = fp_write_int(at, values[i]);
        *at++ = ',';
    }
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
