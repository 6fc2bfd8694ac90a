#include "table/rounding.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { NTSC_DENOMINATOR = 1001 };

/* Up to this one, fewer than one double in a hundred equals a ratio by chance. */
enum { TELLING_DENOMINATOR = 1 << 21 };

static bool has_spreadsheets_digits(double value) {
    char text[32];
    snprintf(text, sizeof text, "%.*g", DBL_DIG, value);
    return strtod(text, NULL) == value;
}

/* Tries the convergents of its continued fraction, which are the simplest ratios near it. */
bool fp_rate_looks_rounded(double rate) {
    const double near = 2e-9 * rate; /* as 29.97003 is to 30000/1001 */
    double denominator = 1, earlier = 0;
    for (double rest = rate; denominator <= TELLING_DENOMINATOR;) {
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
    return has_spreadsheets_digits(rate);
}
