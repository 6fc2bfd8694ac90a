/* Printing, and numbers as people like to read them. */
#ifndef FP_CLI_TERMINAL_H
#define FP_CLI_TERMINAL_H

#include "job/pool/task.h"
#include "lib/util/text.h"
#include "text/buffer.h"

/* Prints "framepick: " and one line on standard error. It escapes control characters, and leaves
 * out the secrets of URLs. */
void fp_say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Writes to standard output. A reader that has closed its pipe is no failure. */
bool fp_print(const fp_buffer *text, fp_error *error);

/* "1 record", "2 records" */
void fp_put_count(fp_buffer *out, int64_t count, const char *noun);

/* "1m 5s", "2h 10m" */
void fp_put_duration(fp_buffer *out, double seconds);

/* Three digits and an SI prefix: "12.3k", or "12.3 k" where `before_prefix` is a space. */
void fp_put_scaled(fp_buffer *out, double value, const char *before_prefix);

/* "not_found 2, corrupt 1" */
void fp_put_causes(fp_buffer *out, const fp_tally *tally);

/* "10 inputs, 8 records, 1 too short, 1 failed (corrupt 1)" */
void fp_put_tally(fp_buffer *out, const fp_tally *tally);

#endif
