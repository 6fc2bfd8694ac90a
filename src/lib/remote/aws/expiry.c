#include "lib/remote/aws/expiry.h"

#include <time.h>

/* Each takes its part off the front of *rest, if that is there. */
static bool take_one_of(fp_text *rest, const char *characters) {
    if (!rest->size || !rest->data[0] || !strchr(characters, rest->data[0]))
        return false;
    *rest = fp_text_after(*rest, 1);
    return true;
}

static bool take_number(fp_text *rest, int digits, int most, int *value) {
    for (*value = 0; digits; digits--) {
        if (!rest->size || !fp_is_digit(rest->data[0]))
            return false;
        *value = *value * 10 + (rest->data[0] - '0');
        *rest = fp_text_after(*rest, 1);
    }
    return *value <= most;
}

static bool take_date(fp_text *rest, int64_t *seconds) {
    int year, month, day;
    if (!take_number(rest, 4, 9999, &year) || !take_one_of(rest, "-"))
        return false;
    if (!take_number(rest, 2, 12, &month) || !take_one_of(rest, "-"))
        return false;
    if (!take_number(rest, 2, 31, &day))
        return false;
    struct tm date = {.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day};
    *seconds = timegm(&date);
    /* timegm moves a day that does not exist into another month. */
    return date.tm_mon == month - 1;
}

static bool take_time(fp_text *rest, int *seconds) {
    int hour, minute, second;
    if (!take_number(rest, 2, 23, &hour) || !take_one_of(rest, ":"))
        return false;
    if (!take_number(rest, 2, 59, &minute) || !take_one_of(rest, ":"))
        return false;
    if (!take_number(rest, 2, 60, &second))
        return false;
    *seconds = hour * 3600 + minute * 60 + second;
    if (take_one_of(rest, ".,"))
        while (take_one_of(rest, "0123456789"))
            continue;
    return true;
}

static bool take_zone(fp_text *rest, int *seconds_ahead) {
    *seconds_ahead = 0;
    if (!rest->size || take_one_of(rest, "Zz"))
        return true;
    int sign = rest->data[0] == '-' ? -1 : 1;
    int hours, minutes = 0;
    if (!take_one_of(rest, "+-") || !take_number(rest, 2, 23, &hours))
        return false;
    if (rest->size) {
        take_one_of(rest, ":");
        if (!take_number(rest, 2, 59, &minutes))
            return false;
    }
    *seconds_ahead = sign * (hours * 3600 + minutes * 60);
    return true;
}

bool fp_aws_parse_expiry(fp_text text, int64_t *seconds) {
    int64_t midnight;
    int time_of_day, ahead;
    if (!take_date(&text, &midnight) || !take_one_of(&text, "Tt "))
        return false;
    if (!take_time(&text, &time_of_day) || !take_zone(&text, &ahead))
        return false;
    *seconds = midnight + time_of_day - ahead;
    return !text.size;
}
