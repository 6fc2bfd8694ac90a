/* Why something failed: a cause for scripts and a message for people. */
#ifndef FP_UTIL_ERROR_H
#define FP_UTIL_ERROR_H

#include <stdbool.h>

#include "framepick.h"
#include "lib/util/text.h"

enum { FP_FIRST_REJECT = FP_TOO_SHORT, FP_CAUSE_COUNT = FP_FILTERED + 1 };

/* The command's own cause, which ends the run instead of rejecting one input. */
#define FP_FATAL ((fp_cause)FP_CAUSE_COUNT)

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
#define fp_bad_argument(error, ...) fp_fail(error, FP_BAD_ARGUMENT, __VA_ARGS__)
#define fp_out_of_memory(error) fp_fail(error, FP_UNREADABLE, FP_OUT_OF_MEMORY)
#define fp_fatal(error, ...) fp_fail(error, FP_FATAL, __VA_ARGS__)
#define fp_fail_in(error, ...) (fp_error_prefix(error, __VA_ARGS__), false)

/* Which name a mistyped one most likely means. */

/* Start with `typed` set and the rest zeroed. */
typedef struct {
    fp_text typed;
    fp_text name; /* empty while none is near */
    size_t distance;
} fp_nearest;

void fp_nearest_offer(fp_nearest *nearest, fp_text name);

/* Adds " (did you mean PREFIXNAME?)" to the message, if a name is near. */
void fp_nearest_suggest(const fp_nearest *nearest, const char *prefix, fp_error *error);

/* A call by which slow work shows that it does not hang, and learns that it should stop. */

/* A zeroed one does nothing. */
typedef struct {
    bool (*call)(void *context);
    void *context;
} fp_heartbeat;

/* Whether to go on. */
static inline bool fp_beat(fp_heartbeat heartbeat) {
    return !heartbeat.call || heartbeat.call(heartbeat.context);
}

#endif
