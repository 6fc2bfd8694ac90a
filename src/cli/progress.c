#include "cli/progress.h"

#include <inttypes.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/terminal.h"
#include "lib/util/clock.h"
#include "text/buffer.h"
#include "text/files.h"

enum { WIDEST_BAR = 30, NARROWEST_BAR = 5, USUAL_COLUMNS = 80 };
static const double line_seconds = 10;
#define CLEAR_LINE "\r\033[K"

static void hide_bar(fp_meter *meter) {
    if (meter->bar_is_shown)
        fp_write_all(STDERR_FILENO, CLEAR_LINE, strlen(CLEAR_LINE));
    meter->bar_is_shown = false;
}

static void show_notes(void *meter, fp_text lines) {
    hide_bar(meter);
    fp_write_all(STDERR_FILENO, lines.data, lines.size);
}

static double fraction_of(const fp_job_progress *progress) {
    return progress->tally.inputs < progress->total
               ? (double)progress->tally.inputs / (double)progress->total
               : 1;
}

static void put_figures(fp_buffer *out, const fp_job_progress *progress, const char *unit) {
    const fp_tally *tally = &progress->tally;
    if (progress->total >= 0)
        fp_put_format(out, "%d%% %" PRId64 "/%" PRId64 " %s, ", (int)(100 * fraction_of(progress)),
                      tally->inputs, progress->total, unit);
    else
        fp_put_format(out, "%" PRId64 " %s, ", tally->inputs, unit);
    fp_put_scaled(out, progress->rate, "");
    fp_put_string(out, "/s, ");
    fp_put_scaled(out, progress->byte_rate, " ");
    fp_put_string(out, "B/s, ");
    fp_put_count(out, fp_tally_failures(tally) + tally->rejects[FP_TOO_SHORT], "reject");
    double left = fp_seconds_left(tally->inputs, progress->total, progress->rate);
    if (left >= 0) {
        fp_put_string(out, ", ETA ");
        fp_put_duration(out, left);
    }
}

static int terminal_width(void) {
    struct winsize window;
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) || !window.ws_col)
        return USUAL_COLUMNS;
    return window.ws_col;
}

/* The line must not wrap, or a carriage return would no longer reach its start. */
static void draw_bar(fp_meter *meter, const fp_job_progress *progress, fp_text figures) {
    int columns = terminal_width() - 1;
    int width = FP_MIN(columns - (int)figures.size - 3, WIDEST_BAR),
        filled = (int)(fraction_of(progress) * width);
    fp_buffer line = {0};
    fp_put_char(&line, '\r');
    if (progress->total >= 0 && width >= NARROWEST_BAR) {
        fp_put_string(&line, meter->colour ? "[\033[32m" : "[");
        for (int i = 0; i < width; i++)
            fp_put_char(&line, i < filled ? '#' : '-');
        fp_put_string(&line, meter->colour ? "\033[0m] " : "] ");
    }
    fp_put_format(&line, "%.*s\033[K", FP_MIN((int)figures.size, columns), figures.data);
    fp_write_all(STDERR_FILENO, line.data, line.size);
    fp_buffer_free(&line);
    meter->bar_is_shown = true;
}

static void show_progress(void *context, const fp_job_progress *progress, bool requested) {
    fp_meter *meter = context;
    bool line = requested || (meter->style == FP_METER_LINES &&
                              (fp_now() >= meter->next_line || progress->finished));
    if (!line && meter->style != FP_METER_BAR)
        return;
    meter->text.size = 0;
    put_figures(&meter->text, progress, meter->unit);
    if (!line) {
        draw_bar(meter, progress, fp_buffer_text(&meter->text));
        return;
    }
    hide_bar(meter);
    fp_say("%s", fp_buffer_string(&meter->text));
    meter->next_line = fp_now() + line_seconds;
}

fp_observer fp_meter_observer(fp_meter *meter) {
    return (fp_observer){.context = meter,
                         .wants_total = meter->style != FP_METER_OFF,
                         .show_notes = show_notes,
                         .show_progress = show_progress};
}

void fp_meter_close(fp_meter *meter) {
    hide_bar(meter);
    fp_buffer_free(&meter->text);
}
