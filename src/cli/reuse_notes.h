/* The notes on standard error that warn a user of --reuse: of rows that could not be reused, and of
 * what a refreshed catalog has lost. */
#ifndef FP_CLI_REUSE_NOTES_H
#define FP_CLI_REUSE_NOTES_H

#include "dataset/reuse/reuse.h"
#include "job/job.h"

/* After a catalog is loaded: says if it has bad rows, or no usable ones. */
void fp_say_unused_rows(const fp_catalog_summary *summary);

/* After the run: says if no path matched, if a resumed job did not check its earlier work again,
 * and if the output replaced a catalog that had more. */
void fp_say_reuse_notes(const fp_strings *catalogs, const fp_inputs *inputs, const char *output,
                        const fp_outcome *outcome);

/* For an output that replaced a catalog, which is now OUTPUT.old: counts the rows and names the
 * columns that only the earlier catalog has. */
void fp_say_what_is_lost(const char *output, const fp_inputs *inputs);

#endif
