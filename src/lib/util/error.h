/* How work fails, or is stopped.
 *
 * A function that can fail returns false and fills the caller's fp_error, which has a cause for
 * scripts and a message for people. Callers further up may add context to the message. Slow work
 * also takes an fp_heartbeat, through which its caller can cancel it. */
#ifndef FP_UTIL_ERROR_H
#define FP_UTIL_ERROR_H

#include <stdbool.h>

#include "framepick.h"
#include "lib/util/text.h"

/* The causes from FP_FIRST_REJECT on are those for which a single input can be rejected. */
enum { FP_FIRST_REJECT = FP_TOO_SHORT, FP_CAUSE_COUNT = FP_FILTERED + 1 };

/* An internal cause, which ends the whole run instead of rejecting one input. */
#define FP_FATAL ((fp_cause)FP_CAUSE_COUNT)

/* The cause to report for an errno from opening or reading an input. */
fp_cause fp_cause_of_errno(int number);

/* True if the cause may mean that the storage has failed (a lost mount, say), not the input. */
bool fp_cause_may_be_storage(fp_cause cause);

void fp_error_set(fp_error *error, fp_cause cause, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Puts "CONTEXT: " before the message. */
void fp_error_prefix(fp_error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Adds to the end of the message. */
void fp_error_append(fp_error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Lack of memory has the cause FP_UNREADABLE. This message tells it from an unreadable video. */
#define FP_OUT_OF_MEMORY "out of memory: allow the job more, or give fewer --jobs"

/* Each fills the error and evaluates to false, for `return fp_fail(...)`. fp_fail_in puts context
 * before the message of an error that is already filled. */
#define fp_fail(error, cause, ...) (fp_error_set(error, cause, __VA_ARGS__), false)
#define fp_bad_argument(error, ...) fp_fail(error, FP_BAD_ARGUMENT, __VA_ARGS__)
#define fp_out_of_memory(error) fp_fail(error, FP_UNREADABLE, FP_OUT_OF_MEMORY)
#define fp_fatal(error, ...) fp_fail(error, FP_FATAL, __VA_ARGS__)
#define fp_fail_in(error, ...) (fp_error_prefix(error, __VA_ARGS__), false)

/* Finds the valid name that a mistyped name most likely means. Set `typed` and zero the rest, call
 * fp_nearest_consider with each valid name, and then call fp_nearest_suggest. */
typedef struct {
    fp_text typed;
    fp_text name; /* the best match so far; empty if no name is similar enough */
    size_t distance;
} fp_nearest;

void fp_nearest_consider(fp_nearest *nearest, fp_text name);

/* Adds " (did you mean PREFIXNAME?)" to the message, if a similar name was found. */
void fp_nearest_suggest(const fp_nearest *nearest, const char *prefix, fp_error *error);

/* A callback that slow work calls regularly. The call shows that the work is not hanging, and
 * returns false to cancel it. A zeroed heartbeat never cancels. */
typedef struct {
    bool (*call)(void *context);
    void *context;
} fp_heartbeat;

/* Calls the heartbeat. False if the work should stop. */
static inline bool fp_beat(fp_heartbeat heartbeat) {
    return !heartbeat.call || heartbeat.call(heartbeat.context);
}

static inline bool fp_fail_on_cancel(fp_error *error) {
    return fp_fail(error, FP_CANCELLED, "the call was cancelled");
}

#endif
