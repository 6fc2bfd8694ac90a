/* The formats csv, tsv, plain-tsv and quoted-tsv. */
#include "table/formats/csv.h"

#include <stdlib.h>

#include "table/columns.h"
#include "table/format.h"
#include "table/parser.h"
#include "table/row.h"

static bool is_header(const void *inputs, const fp_csv_row *names) {
    fp_error ignored;
    return fp_names_give_paths(inputs, fp_buffer_text(&names->text), &ignored);
}

bool fp_is_path_header(const fp_inputs *inputs, fp_text line) {
    fp_csv_row name = {.text = {.data = (char *)line.data, .size = line.size}};
    return is_header(inputs, &name);
}

static void close_csv(void *state) {
    fp_csv_free(state);
    free(state);
}

bool fp_csv_start(fp_list *list, fp_tsv style, bool *is_delimited, fp_error *error) {
    fp_csv *csv = fp_allocate(1, sizeof *csv);
    csv->tsv = style;
    if (fp_csv_find_header(csv, &list->stream, is_header, list->inputs)) {
        list->state = csv;
        list->columns = fp_buffer_text(&csv->header.text);
        list->column_count = csv->header.count;
        list->note = &csv->style_warning;
        return true;
    }
    if (is_delimited)
        *is_delimited = csv->header.count > 1;
    fp_check_path_columns(list->inputs, fp_buffer_text(&csv->header.text), error);
    close_csv(csv);
    return false;
}

static bool next_item(fp_list *list, fp_item *item) {
    fp_csv *csv = list->state;
    fp_error problem;
    int64_t line;
    fp_csv_status status = fp_csv_next(csv, &list->stream, &line, &problem);
    fp_text text = fp_buffer_text(&csv->row.text);
    if (status == FP_CSV_ROW)
        *item = (fp_item){.text = text, .line = line, .kind = FP_ITEM_CELLS};
    else if (status == FP_CSV_BAD_ROW)
        *item = fp_problem_item(&list->problem, (fp_text){0}, line, &problem, text);
    return status != FP_CSV_END;
}

static bool split_item(fp_parser *parser, const fp_item *item, fp_error *error) {
    const fp_layout *layout = parser->layout;
    fp_cells *cells = &parser->row.cells;
    const char *at = item->text.data, *end = at + item->text.size;
    cells->at = fp_reserve(cells->at, &cells->capacity, layout->header.count, sizeof *cells->at);
    size_t count = 0;
    for (; count < layout->header.count && at < end; count++) {
        fp_cell *cell = &cells->at[count];
        *cell = layout->header.at[count];
        cell->value = fp_text_of(at);
        at += cell->value.size + 1;
        cell->used &= !cell->value.size;
        if (layout->is_ours && fp_may_be_guarded(cell->value))
            cell->value = fp_without_guard(cell->value, cell->field == FP_PATH && cell->reserved);
    }
    cells->count = count;
    if (!layout->expands_extra)
        return true;
    fp_text extra = cells->at[--cells->count].value;
    return !extra.size || fp_split_object(parser, extra, error);
}

/* Semicolons and tabs are quoted too: a spreadsheet may split on them, and expose a formula. */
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

static void put_header(fp_writer *writer, char delimiter, fp_buffer *out) {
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

static void put_record(fp_writer *writer, char delimiter, const fp_record *record, fp_buffer *out) {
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
        fp_put_string(out, "\"\""); /* readers would skip an empty line */
    fp_put_char(out, '\n');
}

/* csv is written with commas. It is read with any usual delimiter, so it also reads both styles of
 * TSV. */

static bool start_csv(fp_list *list, fp_error *error) {
    return fp_csv_start(list, (fp_tsv){0}, NULL, error);
}

static void put_csv_header(fp_writer *writer, fp_buffer *out) {
    put_header(writer, ',', out);
}

static void put_csv_record(fp_writer *writer, const fp_record *record, fp_buffer *out) {
    put_record(writer, ',', record, out);
}

const fp_format fp_csv_format = {
    .name = "csv",
    .start = start_csv,
    .close = close_csv,
    .next = next_item,
    .split = split_item,
    .has_columns = true,
    .extension = "csv",
    .put_header = put_csv_header,
    .put_record = put_csv_record,
};

/* tsv is only for writing. Its cells are quoted as in CSV. */

static void put_tsv_header(fp_writer *writer, fp_buffer *out) {
    put_header(writer, '\t', out);
}

static void put_tsv_record(fp_writer *writer, const fp_record *record, fp_buffer *out) {
    put_record(writer, '\t', record, out);
}

const fp_format fp_tsv_format = {
    .name = "tsv",
    .extension = "tsv",
    .put_header = put_tsv_header,
    .put_record = put_tsv_record,
};

/* plain-tsv is only for reading: the user says that a quote is ordinary text. */

static bool start_plain_tsv(fp_list *list, fp_error *error) {
    return fp_csv_start(list, (fp_tsv){.style = FP_TSV_PLAIN, .is_certain = true}, NULL, error);
}

const fp_format fp_plain_tsv_format = {
    .name = "plain-tsv",
    .start = start_plain_tsv,
    .close = close_csv,
    .next = next_item,
    .split = split_item,
    .has_columns = true,
};

/* quoted-tsv is only for reading: the user says that cells are quoted as in CSV. */

static bool start_quoted_tsv(fp_list *list, fp_error *error) {
    return fp_csv_start(list, (fp_tsv){.style = FP_TSV_QUOTED, .is_certain = true}, NULL, error);
}

const fp_format fp_quoted_tsv_format = {
    .name = "quoted-tsv",
    .start = start_quoted_tsv,
    .close = close_csv,
    .next = next_item,
    .split = split_item,
    .has_columns = true,
};
