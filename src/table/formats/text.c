/* The format text: values separated by tabs, for people and for cut(1). */
#include "table/format.h"
#include "text/json.h"
#include "text/numbers.h"

/* Escapes the text, so that a record stays on one line whatever it holds. */
static void put_text_cell(fp_text text, fp_buffer *out) {
    for (fp_text piece; fp_text_split(&text, '\\', &piece);) {
        fp_put_printable(out, piece);
        if (text.data)
            fp_put_string(out, "\\\\");
    }
}

static void put_value(fp_writer *writer, const fp_value *value, fp_buffer *out) {
    bool is_json;
    fp_text text = fp_value_text(value, &writer->scratch, &is_json);
    if (is_json)
        fp_put_text(out, text.data[0] == '[' ? fp_json_inside(text) : text);
    else
        put_text_cell(text, out);
}

static void put_record(fp_writer *writer, const fp_record *record, fp_buffer *out) {
    fp_writer_arrange(writer, record);
    for (size_t i = 0; i < writer->columns.count; i++) {
        if (i)
            fp_put_char(out, '\t');
        if (writer->columns.at[i].value)
            put_value(writer, writer->columns.at[i].value, out);
    }
    fp_put_char(out, '\n');
}

const fp_format fp_text_format = {.name = "text", .is_brief = true, .put_record = put_record};
