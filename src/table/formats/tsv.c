/* TSV as it is written: quoted like CSV. */
#include "table/csv/output.h"

static void put_header(fp_writer *writer, fp_buffer *out) {
    fp_put_csv_header(writer, '\t', out);
}

static void put_record(fp_writer *writer, const fp_record *record, fp_buffer *out) {
    fp_put_csv_record(writer, '\t', record, out);
}

const fp_format fp_tsv_format = {
    .name = "tsv",
    .extension = "tsv",
    .put_header = put_header,
    .put_record = put_record,
};
