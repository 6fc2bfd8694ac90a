#include "lib/video/names.h"

#include <string.h>

#include "lib/util/memory.h"

/* In the order of their bits. */
static const char *const warning_names[] = {
    "truncated",       "decode_errors", "hidden_frames", "variable_rate", "unreliable_timestamps",
    "several_streams", "mirrored",      "size_changes",  "hdr",
};

const char *fp_tier_name(fp_tier tier) {
    static const char *const names[] = {"index", "scan", "decode"};
    return names[tier];
}

const char *fp_warning_name(unsigned warning) {
    for (size_t bit = 0; bit < FP_COUNT(warning_names); bit++)
        if (warning == 1U << bit)
            return warning_names[bit];
    return NULL;
}

char *fp_write_warnings(char *at, unsigned warnings) {
    const char *start = at;
    for (size_t bit = 0; warnings >> bit && bit < FP_COUNT(warning_names); bit++) {
        if (!(warnings & 1U << bit))
            continue;
        if (at > start)
            *at++ = ',';
        at = mempcpy(at, warning_names[bit], strlen(warning_names[bit]));
    }
    return at;
}
