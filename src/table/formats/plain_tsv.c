/* TSV in which, as the user says, a quote is text like any other. */
#include "table/csv/as_list.h"

static bool start(fp_list *list, fp_error *error) {
    return fp_csv_start(list, (fp_tsv){.style = FP_TSV_PLAIN, .is_certain = true}, NULL, error);
}

const fp_format fp_plain_tsv_format = {.name = "plain-tsv", .start = start, FP_CSV_READING};
