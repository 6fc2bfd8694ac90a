#include "text/numbers.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/util/number.h"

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
        /* Rounding the product can turn a value near a tie into an exact tie. */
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

/* The C library takes longer to parse or print a rate than the rest of a catalog row takes. A
 * dataset has few distinct rates, so both directions cache their results. */
typedef struct {
    double value;
    uint8_t size;
    char text[31];
} cached_real;

enum { CACHE_BITS = 6 };

static cached_real *slot_for(cached_real *slots, uint64_t key) {
    return &slots[key * 0x9e3779b97f4a7c15 >> (64 - CACHE_BITS)];
}

void fp_put_real(fp_buffer *out, double value) {
    static _Thread_local cached_real cache[1 << CACHE_BITS];
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    cached_real *slot = slot_for(cache, bits);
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

bool fp_parse_repeated_real(fp_text text, double *value) {
    enum { SHORTEST_SLOW = 16 };
    static _Thread_local cached_real cache[1 << CACHE_BITS];
    if (text.size < SHORTEST_SLOW || text.size > sizeof cache->text)
        return fp_parse_real(text, value);
    uint64_t key;
    memcpy(&key, text.data, sizeof key);
    cached_real *slot = slot_for(cache, key);
    if (!fp_text_equal(text, (fp_text){slot->text, slot->size})) {
        if (!fp_parse_real(text, value))
            return false;
        memcpy(slot->text, text.data, text.size);
        slot->size = (uint8_t)text.size;
        slot->value = *value;
    }
    *value = slot->value;
    return true;
}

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

/* Removes and returns the first digit. Returns 0 once no digit is left. */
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

enum { NTSC_DENOMINATOR = 1001 };

/* Up to this denominator, fewer than one double in a hundred equals a ratio by chance. */
enum { LARGEST_DENOMINATOR = 1 << 21 };

static bool has_at_most_15_digits(double value) {
    char text[32];
    snprintf(text, sizeof text, "%.*g", DBL_DIG, value);
    return strtod(text, NULL) == value;
}

/* Tries the convergents of the rate's continued fraction, which are the simplest ratios near it. */
bool fp_rate_looks_rounded(double rate) {
    const double near = 2e-9 * rate; /* as 29.97003 is to 30000/1001 */
    double denominator = 1, earlier = 0;
    for (double rest = rate; denominator <= LARGEST_DENOMINATOR;) {
        double distance = fabs(rint(rate * denominator) / denominator - rate);
        if (distance == 0)
            return false;
        if (distance < near && fmod(NTSC_DENOMINATOR, denominator) == 0)
            return true;
        if (rest == floor(rest))
            break;
        rest = 1 / (rest - floor(rest));
        double next = floor(rest) * denominator + earlier;
        earlier = denominator;
        denominator = next;
    }
    return has_at_most_15_digits(rate);
}
