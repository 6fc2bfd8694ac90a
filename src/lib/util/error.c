#include "lib/util/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "lib/util/number.h"

const char *fp_cause_name(fp_cause cause) {
    static const char *const names[] = {
        [FP_TOO_SHORT] = "too_short",       [FP_NOT_FOUND] = "not_found",
        [FP_UNREADABLE] = "unreadable",     [FP_NOT_VIDEO] = "not_video",
        [FP_CORRUPT] = "corrupt",           [FP_UNSUPPORTED] = "unsupported",
        [FP_BAD_ROW] = "bad_row",           [FP_BAD_NAME] = "bad_name",
        [FP_BAD_CLIP] = "bad_clip",         [FP_BAD_INDEX] = "bad_index",
        [FP_MISMATCH] = "mismatch",         [FP_TIMEOUT] = "timeout",
        [FP_CRASHED] = "crashed",           [FP_OK] = "ok",
        [FP_BAD_ARGUMENT] = "bad_argument", [FP_CANCELLED] = "cancelled",
        [FP_FILTERED] = "filtered",
    };
    return (unsigned)cause < FP_CAUSE_COUNT ? names[cause] : NULL;
}

fp_cause fp_cause_of_errno(int number) {
    bool absent = number == ENOENT || number == ENOTDIR || number == ENAMETOOLONG;
    return absent ? FP_NOT_FOUND : FP_UNREADABLE;
}

bool fp_cause_may_be_storage(fp_cause cause) {
    return cause == FP_NOT_FOUND || cause == FP_UNREADABLE || cause == FP_TIMEOUT;
}

__attribute__((format(printf, 3, 0))) static void print(char *out, size_t size, const char *format,
                                                        va_list arguments) {
    locale_t previous = fp_enter_c_locale();
    vsnprintf(out, size, format, arguments);
    fp_leave_c_locale(previous);
}

void fp_error_set(fp_error *error, fp_cause cause, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->cause = cause;
}

void fp_error_prefix(fp_error *error, const char *format, ...) {
    char context[sizeof error->message / 2];
    char message[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    print(context, sizeof context, format, arguments);
    va_end(arguments);
    memcpy(message, error->message, strlen(error->message) + 1);
    fp_error_set(error, error->cause, "%s: %s", context, message);
}

void fp_error_append(fp_error *error, const char *format, ...) {
    size_t size = strlen(error->message);
    va_list arguments;
    va_start(arguments, format);
    print(error->message + size, sizeof error->message - size, format, arguments);
    va_end(arguments);
}

enum { LONGEST_NAME = 40, SHORTEST_PREFIX = 3 };

static bool same_letter(char a, char b) {
    return fp_text_alike((fp_text){&a, 1}, (fp_text){&b, 1});
}

/* How many insertions, deletions, replacements and swaps of neighbours turn `a` into `b`. */
static size_t edit_distance(fp_text a, fp_text b) {
    size_t edits[LONGEST_NAME + 1][LONGEST_NAME + 1];
    for (size_t i = 0; i <= a.size; i++) {
        for (size_t j = 0; j <= b.size; j++) {
            size_t least = i + j;
            if (i && j) {
                least = edits[i - 1][j - 1] + !same_letter(a.data[i - 1], b.data[j - 1]);
                least = FP_MIN(least, edits[i - 1][j] + 1);
                least = FP_MIN(least, edits[i][j - 1] + 1);
            }
            if (i > 1 && j > 1 && a.data[i - 1] == b.data[j - 2] && a.data[i - 2] == b.data[j - 1])
                least = FP_MIN(least, edits[i - 2][j - 2] + 1);
            edits[i][j] = least;
        }
    }
    return edits[a.size][b.size];
}

void fp_nearest_consider(fp_nearest *nearest, fp_text name) {
    fp_text typed = nearest->typed;
    if (typed.size > LONGEST_NAME || name.size > LONGEST_NAME)
        return;
    size_t distance = edit_distance(typed, name);
    size_t shared = FP_MIN(typed.size, name.size);
    bool starts_alike = shared >= SHORTEST_PREFIX &&
                        fp_text_alike((fp_text){typed.data, shared}, (fp_text){name.data, shared});
    bool is_near = starts_alike || distance <= (FP_MAX(typed.size, name.size) + 1) / 3;
    if (is_near && (!nearest->name.size || distance < nearest->distance)) {
        nearest->name = name;
        nearest->distance = distance;
    }
}

void fp_nearest_suggest(const fp_nearest *nearest, const char *prefix, fp_error *error) {
    if (nearest->name.size)
        fp_error_append(error, " (did you mean %s%.*s?)", prefix, FP_SHOW(nearest->name));
}
