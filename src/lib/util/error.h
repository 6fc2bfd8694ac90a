/* Why something failed: a cause for scripts and a message for people. */
#ifndef FP_UTIL_ERROR_H
#define FP_UTIL_ERROR_H

#include <stdbool.h>

typedef enum {
    FP_TOO_SHORT,
    FP_NOT_FOUND,
    FP_UNREADABLE,
    FP_NOT_VIDEO,
    FP_CORRUPT,
    FP_UNSUPPORTED,
    FP_BAD_ROW,
    FP_BAD_NAME,
    FP_BAD_CLIP,
    FP_BAD_INDEX,
    FP_MISMATCH,
    FP_TIMEOUT,
    FP_CRASHED,
    FP_CAUSE_COUNT,
    FP_FATAL = FP_CAUSE_COUNT, /* ends the run instead of rejecting one input */
} fp_cause;

typedef struct {
    fp_cause cause;
    char message[1024];
} fp_error;

const char *fp_cause_name(fp_cause cause);

/* The cause that an errno from opening or reading an input stands for. */
fp_cause fp_cause_of_errno(int number);

/* Whether a lost mount would also give this cause. */
bool fp_cause_may_be_storage(fp_cause cause);

void fp_error_set(fp_error *error, fp_cause cause, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Puts "CONTEXT: " before the message. */
void fp_error_prefix(fp_error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Adds to the end of the message. */
void fp_error_append(fp_error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The message of an FP_UNREADABLE that is the machine's trouble, and not the video's. */
#define FP_OUT_OF_MEMORY "out of memory: allow the job more, or give fewer --jobs"

/* Each fills the error and yields false, for `return fp_fail(...)`. */
#define fp_fail(error, cause, ...) (fp_error_set(error, cause, __VA_ARGS__), false)
#define fp_fatal(error, ...) fp_fail(error, FP_FATAL, __VA_ARGS__)
#define fp_fail_in(error, ...) (fp_error_prefix(error, __VA_ARGS__), false)

#endif
