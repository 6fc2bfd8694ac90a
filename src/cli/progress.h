/* Progress on standard error: a bar on a terminal, or a plain line now and then. */
#ifndef FP_CLI_PROGRESS_H
#define FP_CLI_PROGRESS_H

#include "job/job.h"

/* Set `style`, `colour` and `unit`, and zero the rest. */
typedef struct {
    enum { FP_METER_OFF, FP_METER_LINES, FP_METER_BAR } style;
    bool colour;
    const char *unit; /* "files" or "rows" */

    bool bar_is_shown;
    double next_line; /* when the next plain line is due, by fp_now() */
    fp_buffer text;
} fp_meter;

/* The callbacks through which a job reports to the meter. */
fp_observer fp_meter_observer(fp_meter *meter);

/* Takes the bar off the screen. */
void fp_meter_close(fp_meter *meter);

#endif
