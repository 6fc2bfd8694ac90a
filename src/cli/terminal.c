#include "cli/terminal.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <unistd.h>

#include "lib/remote/url.h"
#include "text/buffer.h"
#include "text/files.h"
#include "text/numbers.h"

void fp_say(const char *format, ...) {
    fp_buffer line = {0};
    va_list arguments;
    va_start(arguments, format);
    fp_put_note(&line, format, arguments);
    va_end(arguments);
    fp_write_all(STDERR_FILENO, line.data, fp_remove_secrets(line.data, line.size));
    fp_buffer_free(&line);
}

bool fp_print(const fp_buffer *text, fp_error *error) {
    if (!fp_write_all(STDOUT_FILENO, text->data, text->size) && errno != EPIPE)
        return fp_fatal(error, "cannot write standard output: %s", strerror(errno));
    return true;
}

void fp_put_count(fp_buffer *out, int64_t count, const char *noun) {
    fp_put_format(out, "%" PRId64 " %s%s", count, noun, count == 1 ? "" : "s");
}

void fp_put_duration(fp_buffer *out, double seconds) {
    long whole = lround(fmin(seconds, 1e15));
    if (whole < 60)
        fp_put_format(out, "%lds", whole);
    else if (whole < 3600)
        fp_put_format(out, "%ldm %lds", whole / 60, whole % 60);
    else if (whole < 86400)
        fp_put_format(out, "%ldh %ldm", whole / 3600, whole / 60 % 60);
    else
        fp_put_format(out, "%ldd %ldh", whole / 86400, whole / 3600 % 24);
}

void fp_put_scaled(fp_buffer *out, double value, const char *before_prefix) {
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P"};
    size_t prefix = 0;
    for (; value >= 999.5 && prefix + 1 < FP_COUNT(prefixes); prefix++)
        value /= 1000;
    int decimals = (value < 9.995) + (value < 99.95);
    fp_put_format(out, "%.*f%s%s", decimals, value, before_prefix, prefixes[prefix]);
}

void fp_put_causes(fp_buffer *out, const fp_tally *tally) {
    size_t start = out->size;
    for (int cause = FP_FIRST_REJECT; cause < FP_CAUSE_COUNT; cause++)
        if (tally->rejects[cause])
            fp_put_format(out, "%s%s %" PRId64, out->size > start ? ", " : "",
                          fp_cause_name((fp_cause)cause), tally->rejects[cause]);
}

void fp_put_tally(fp_buffer *out, const fp_tally *tally) {
    fp_put_count(out, tally->inputs, "input");
    fp_put_string(out, ", ");
    fp_put_count(out, tally->records, "record");
    if (tally->rejects[FP_FILTERED])
        fp_put_format(out, ", %" PRId64 " filtered", tally->rejects[FP_FILTERED]);
    fp_put_format(out, ", %" PRId64 " too short, %" PRId64 " failed", tally->rejects[FP_TOO_SHORT],
                  fp_tally_failures(tally));
    if (fp_tally_failures(tally)) {
        fp_tally failures = *tally;
        failures.rejects[FP_TOO_SHORT] = failures.rejects[FP_FILTERED] = 0;
        fp_put_string(out, " (");
        fp_put_causes(out, &failures);
        fp_put_char(out, ')');
    }
}
