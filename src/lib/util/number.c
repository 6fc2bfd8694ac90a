#include "lib/util/number.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/util/text.h"

enum { LONGEST_INT = 20, LONGEST_REAL = 400 };

static char *write_pair(char *at, uint64_t value) {
    static const char pairs[] = "00010203040506070809101112131415161718192021222324"
                                "25262728293031323334353637383940414243444546474849"
                                "50515253545556575859606162636465666768697071727374"
                                "75767778798081828384858687888990919293949596979899";
    memcpy(at, pairs + 2 * value, 2);
    return at + 2;
}

static inline char *write_below_100(char *at, uint64_t value) {
    if (value >= 10)
        return write_pair(at, value);
    *at = (char)('0' + value);
    return at + 1;
}

static char *write_large(char *at, uint64_t value) {
    return value < 100 ? write_below_100(at, value)
                       : write_pair(write_large(at, value / 100), value % 100);
}

static inline char *write_int(char *at, int64_t signed_value) {
    uint64_t value = (uint64_t)signed_value;
    if (value < 100)
        return write_below_100(at, value);
    if (value < 10000)
        return write_pair(write_below_100(at, value / 100), value % 100);
    if (signed_value < 0) {
        *at++ = '-';
        value = -value;
    }
    return write_large(at, value);
}

void fp_put_int(fp_buffer *out, int64_t value) {
    char *end = write_int(fp_buffer_room(out, LONGEST_INT), value);
    out->size = (size_t)(end - out->data);
}

void fp_put_ints(fp_buffer *out, const int64_t *values, size_t count) {
    if (!count)
        return;
    char *at = fp_buffer_room(out, count * (LONGEST_INT + 1));
    for (size_t i = 0; i < count; i++) {
        at = write_int(at, values[i]);
        *at++ = ',';
    }
    out->size = (size_t)(at - 1 - out->data);
}

/* A dataset has few distinct rates, and the C library takes longer over one than the rest of a
 * catalog row takes, so both directions remember their latest answers. */
typedef struct {
    double value;
    uint8_t size;
    char text[31];
} spelling;

enum { REMEMBERED_BITS = 6 };

static spelling *slot_for(spelling *slots, uint64_t key) {
    return &slots[key * 0x9e3779b97f4a7c15 >> (64 - REMEMBERED_BITS)];
}

void fp_put_real(fp_buffer *out, double value) {
    static _Thread_local spelling remembered[1 << REMEMBERED_BITS];
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    spelling *slot = slot_for(remembered, bits);
    if (!slot->size || slot->value != value) {
        int size = 0;
        for (int digits = 15; digits <= 17; digits++) {
            size = snprintf(slot->text, sizeof slot->text, "%.*g", digits, value);
            if (strtod(slot->text, NULL) == value)
                break;
        }
        if (!strpbrk(slot->text, ".e")) {
            slot->text[size++] = '.';
            slot->text[size++] = '0';
        }
        slot->value = value;
        slot->size = (uint8_t)size;
    }
    fp_put(out, slot->text, slot->size);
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
    char *at = fp_buffer_room(out, LONGEST_INT + 8);
    if (seconds < 0 && micros)
        *at++ = '-';
    at = write_int(at, micros / 1000000);
    *at++ = '.';
    at = write_pair(write_pair(write_pair(at, fraction / 10000), fraction / 100 % 100),
                    fraction % 100);
    while (at[-1] == '0' && at[-2] != '.')
        at--;
    out->size = (size_t)(at - out->data);
}

/* Up to 15 digits and a point: one exact division gives the nearest double. */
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
    *value = strtod(copy, &end);
    return end == copy + text.size && isfinite(*value);
}

bool fp_parse_real(fp_text text, double *value) {
    static _Thread_local spelling remembered[1 << REMEMBERED_BITS];
    if (!text.size)
        return false;
    if (parse_short_real(text, value))
        return true;
    uint64_t key;
    if (text.size < sizeof key || text.size > sizeof remembered->text)
        return parse_any_real(text, value);
    memcpy(&key, text.data, sizeof key);
    spelling *slot = slot_for(remembered, key);
    if (!fp_text_equal(text, (fp_text){slot->text, slot->size})) {
        if (!parse_any_real(text, value))
            return false;
        memcpy(slot->text, text.data, text.size);
        slot->size = (uint8_t)text.size;
        slot->value = *value;
    }
    *value = slot->value;
    return true;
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
