#include "table/csv/output.h"

#include "table/guard.h"
#include "table/writer.h"

/* Semicolons and tabs too: a spreadsheet may split a CSV on them, and expose a formula. */
static bool needs_quotes(fp_text text, char delimiter) {
    static const bool is_special[256] = {
        ['"'] = true, [';'] = true, ['\t'] = true, ['\n'] = true, ['\r'] = true};
    for (size_t i = 0; i < text.size; i++)
        if (is_special[(uint8_t)text.data[i]] || text.data[i] == delimiter)
            return true;
    return false;
}

static void put_cell(const fp_writer *writer, char delimiter, fp_text text, bool is_path,
                     fp_buffer *out) {
    bool quoted = needs_quotes(text, delimiter);
    if (quoted)
        fp_put_char(out, '"');
    if (!writer->raw_cells)
        fp_put_string(out, fp_guard_for(text, is_path));
    for (fp_text piece; fp_text_split(&text, '"', &piece);) {
        fp_put_text(out, piece);
        if (text.data)
            fp_put_string(out, "\"\"");
    }
    if (quoted)
        fp_put_char(out, '"');
}

void fp_put_csv_header(fp_writer *writer, char delimiter, fp_buffer *out) {
    for (size_t i = 0; i < writer->columns.count; i++) {
        if (i)
            fp_put_char(out, delimiter);
        put_cell(writer, delimiter, writer->columns.at[i].name, false, out);
    }
    if (writer->has_extra) {
        fp_put_char(out, delimiter);
        fp_put_text(out, fp_fields[FP_EXTRA].name);
    }
    fp_put_char(out, '\n');
}

void fp_put_csv_record(fp_writer *writer, char delimiter, const fp_record *record, fp_buffer *out) {
    const fp_record *extra = fp_writer_arrange(writer, record);
    size_t start = out->size;
    for (size_t i = 0; i < writer->columns.count; i++) {
        const fp_column *column = &writer->columns.at[i];
        bool is_json, is_path = fp_text_equal(column->name, fp_fields[FP_PATH].name);
        if (i)
            fp_put_char(out, delimiter);
        if (column->value)
            put_cell(writer, delimiter, fp_value_text(column->value, &writer->scratch, &is_json),
                     is_path, out);
    }
    if (writer->has_extra) {
        fp_put_char(out, delimiter);
        writer->scratch.size = 0;
        if (extra->count)
            fp_put_json_record(&writer->scratch, extra);
        put_cell(writer, delimiter, fp_buffer_text(&writer->scratch), false, out);
    }
    if (out->size == start)
        fp_put_string(out, "\"\""); /* readers skip an empty line */
    fp_put_char(out, '\n');
}
