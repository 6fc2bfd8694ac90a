/* CSV. It is read with any usual delimiter, so also as TSV of either style, and written with
 * commas. */
#include "table/csv/as_list.h"
#include "table/csv/output.h"
#include "table/registry.h"

static bool start(fp_list *list, fp_error *error) {
    return fp_csv_start(list, (fp_tsv){0}, NULL, error);
}

static void put_header(fp_writer *writer, fp_buffer *out) {
    fp_put_csv_header(writer, ',', out);
}

static void put_record(fp_writer *writer, const fp_record *record, fp_buffer *out) {
    fp_put_csv_record(writer, ',', record, out);
}

const fp_format fp_csv_format = {
    .name = "csv",
    .start = start,
    FP_CSV_READING,
    .extension = "csv",
    .put_header = put_header,
    .put_record = put_record,
};
