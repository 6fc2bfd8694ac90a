/* Whole numbers as digits, several times as fast as printf. Each returns the end of its text. */
#ifndef FP_UTIL_DIGITS_H
#define FP_UTIL_DIGITS_H

#include <stdint.h>
#include <string.h>

enum { FP_LONGEST_INT = 20 };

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

#endif
