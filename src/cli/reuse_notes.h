/* What a user should hear after a catalog is refreshed. */
#ifndef FP_CLI_REUSE_NOTES_H
#define FP_CLI_REUSE_NOTES_H

#include "job/run.h"
#include "table/inputs.h"

/* Says so where no path matched, where earlier work was not checked again, and where the output
 * replaced a catalog that had more. */
void fp_say_reuse_notes(const fp_strings *catalogs, const fp_inputs *inputs, const char *output,
                        const fp_outcome *outcome);

/* For an output whose predecessor was kept: counts the rows and names the columns that it lacks. */
void fp_say_what_is_lost(const char *output, const fp_inputs *inputs);

#endif
