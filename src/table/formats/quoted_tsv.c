/* TSV in which, as the user says, cells are quoted as in CSV. */
#include "table/csv/as_list.h"

static bool start(fp_list *list, fp_error *error) {
    return fp_csv_start(list, (fp_tsv){.style = FP_TSV_QUOTED, .is_certain = true}, NULL, error);
}

const fp_format fp_quoted_tsv_format = {.name = "quoted-tsv", .start = start, FP_CSV_READING};
