/* Ratios, and converting numbers from and to text. Nothing here depends on the locale. */
#ifndef FP_UTIL_NUMBER_H
#define FP_UTIL_NUMBER_H

#include <locale.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "lib/util/text.h"

__extension__ typedef __int128 fp_int128;
__extension__ typedef unsigned __int128 fp_uint128;

typedef struct {
    int64_t num, den;
} fp_ratio;

static inline double fp_ratio_value(fp_ratio ratio) {
    return (double)ratio.num / (double)ratio.den;
}

/* A finite decimal number, with or without an exponent. */
bool fp_parse_real(fp_text text, double *value);

/* A whole number below 10^18, also when written as a float (240.0, 1e3). */
bool fp_parse_int(fp_text text, int64_t *value);

/* A positive decimal (to nine places) or a fraction such as 30000/1001. */
bool fp_parse_ratio(fp_text text, fp_ratio *value);

/* The most characters that fp_write_int writes. */
enum { FP_LONGEST_INT = 20 };

/* Writes a value below 100 as exactly two digits, and returns their end. */
static inline char *fp_write_pair(char *at, uint64_t value) {
    static const char pairs[] = "00010203040506070809101112131415161718192021222324"
                                "25262728293031323334353637383940414243444546474849"
                                "50515253545556575859606162636465666768697071727374"
                                "75767778798081828384858687888990919293949596979899";
    memcpy(at, pairs + 2 * value, 2);
    return at + 2;
}

static inline char *fp_write_below_100(char *at, uint64_t value) {
    if (value >= 10)
        return fp_write_pair(at, value);
    *at = (char)('0' + value);
    return at + 1;
}

static inline char *fp_write_large(char *at, uint64_t value) {
    return value < 100 ? fp_write_below_100(at, value)
                       : fp_write_pair(fp_write_large(at, value / 100), value % 100);
}

/* Writes a number in decimal, without a NUL, and returns its end. Several times as fast as
 * printf. */
static inline char *fp_write_int(char *at, int64_t signed_value) {
    uint64_t value = (uint64_t)signed_value;
    if (value < 100)
        return fp_write_below_100(at, value);
    if (value < 10000)
        return fp_write_pair(fp_write_below_100(at, value / 100), value % 100);
    if (signed_value < 0) {
        *at++ = '-';
        value = -value;
    }
    return fp_write_large(at, value);
}

/* Switches this thread to the C locale, and returns its previous locale for fp_leave_c_locale.
 * An application may have set any locale, which would change how the C library reads and prints
 * numbers, and how libarchive converts names. */
static inline locale_t fp_enter_c_locale(void) {
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

static inline void fp_leave_c_locale(locale_t previous) {
    locale_t ours = uselocale(previous);
    if (ours != previous)
        freelocale(ours);
}

static inline int64_t fp_greatest_common_divisor(int64_t a, int64_t b) {
    return b ? fp_greatest_common_divisor(b, a % b) : a;
}

#endif
