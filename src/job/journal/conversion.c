#include "job/journal/conversion.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/io/file.h"
#include "lib/util/limits.h"
#include "table/parquet/rows.h"
#include "text/files.h"
#include "text/json.h"

enum { WRITE_SIZE = 256 << 10 };

bool fp_spool_open(fp_sink *spool, const fp_sink *output, fp_error *error) {
    fp_buffer name = {0};
    if (output->part)
        fp_put_format(&name, "%s.XXXXXX", output->part);
    else
        fp_put_format(&name, "%s/framepick.XXXXXX", fp_temporary_folder());
    *spool = (fp_sink){.descriptor = mkostemp(name.data, O_CLOEXEC), .name = name.data};
    if (spool->descriptor < 0)
        return fp_fatal(error, "cannot write %s: %s", spool->name, strerror(errno));
    unlink(spool->name);
    return true;
}

static bool write_to_sink(void *sink, fp_text bytes, fp_error *error) {
    return fp_sink_write(sink, bytes, error);
}

bool fp_convert_lines(const fp_format *format, const fp_sink *lines, fp_heartbeat heartbeat,
                      fp_sink *output, fp_error *error) {
    fp_source source = fp_source_of_descriptor(lines->descriptor, lines->bytes);
    source.heartbeat = heartbeat;
    return format->convert(&source, &(fp_outlet){.write = write_to_sink, .context = output}, error);
}

static bool write_rows(fp_parquet_rows *rows, bool with_names, fp_buffer *text, fp_sink *lines,
                       fp_error *error) {
    for (size_t i = 0; with_names && i < rows->columns.count; i++) {
        fp_put_char(text, i ? ',' : '[');
        fp_put_json_string(text, fp_parquet_rows_column(rows, i)->name);
    }
    fp_put_string(text, text->size ? "]\n" : "");
    for (int64_t row = 0; row < rows->file->rows; row++) {
        if (!fp_put_row_object(rows, row, text, error))
            return false;
        fp_put_char(text, '\n');
        if (text->size < WRITE_SIZE)
            continue;
        if (!fp_sink_write(lines, fp_buffer_text(text), error))
            return false;
        text->size = 0;
    }
    return fp_sink_write(lines, fp_buffer_text(text), error);
}

bool fp_write_parquet_as_lines(const char *path, bool with_names, fp_sink *lines, fp_error *error) {
    fp_source source;
    fp_parquet file = {0};
    fp_parquet_rows rows = {0};
    fp_buffer text = {0};
    bool ok = fp_file_open(&source, path, error) && fp_parquet_open(&file, &source, error);
    if (ok) {
        fp_parquet_rows_open(&rows, &file, NULL, NULL);
        rows.most_bytes = FP_MAX_OUTPUT_BYTES;
        ok = write_rows(&rows, with_names, &text, lines, error);
    }
    fp_buffer_free(&text);
    fp_parquet_rows_close(&rows);
    fp_parquet_close(&file);
    fp_source_close(&source);
    return ok || fp_fail_in(error, "%s", path);
}
