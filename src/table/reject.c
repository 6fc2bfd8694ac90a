#include "table/reject.h"

#include <inttypes.h>

#include "lib/remote/url.h"
#include "table/parser.h"
#include "text/json.h"
#include "text/numbers.h"

/* A message may quote text that was cut in mid-character, or that never was UTF-8. */
static void put_message(fp_buffer *out, fp_text message, fp_buffer *scratch) {
    if (!fp_is_utf8(message)) {
        scratch->size = 0;
        fp_put_printable(scratch, message);
        message = fp_buffer_text(scratch);
    }
    fp_put_json_string(out, message);
}

static void put_cells(fp_buffer *out, const fp_cells *cells) {
    fp_record row = {0};
    for (size_t i = 0; i < cells->count; i++)
        fp_record_append(&row, cells->at[i].name, false, fp_cell_value(&cells->at[i]));
    fp_put_json_record(out, &row);
    fp_record_free(&row);
}

/* Appends the row as it was in the input, as one JSON value. */
static void put_original_row(fp_buffer *out, const fp_parser *parser, const fp_item *item) {
    if (parser->original.size) {
        fp_put_json_compact(out, parser->original);
    } else if (item->kind == FP_ITEM_CELLS || item->kind == FP_ITEM_LABELS) {
        put_cells(out, &parser->row.cells);
    } else {
        fp_text text = item->text, skipped;
        for (int i = 0; item->kind == FP_ITEM_PROBLEM && i < 2; i++)
            fp_text_split(&text, '\0', &skipped);
        fp_put_json_string(out, text);
    }
}

/* Removes the secrets of URLs from the text after `start`. If the row's path is a local one, any
 * URL in the row is just the user's data, and is kept. */
static void remove_secrets(fp_buffer *out, size_t start, fp_text path) {
    if (!path.size || fp_path_is_url(path))
        out->size = start + fp_remove_secrets(out->data + start, out->size - start);
}

void fp_put_reject(fp_buffer *out, fp_parser *parser, const fp_item *item, const fp_error *why) {
    size_t start = out->size;
    fp_put_string(out, "{\"path\":");
    fp_put_json_string(out, parser->row.path);
    fp_put_json_key(out, "cause");
    fp_put_json_string(out, fp_text_of(fp_cause_name(why->cause)));
    fp_put_json_key(out, "message");
    put_message(out, fp_text_of(why->message), &parser->scratch);
    if (item->line)
        fp_put_int_field(out, "line", item->line);
    if (item->line || item->kind == FP_ITEM_ROW_AND_PATH) {
        fp_put_json_key(out, "row");
        put_original_row(out, parser, item);
    }
    fp_put_string(out, "}\n");
    remove_secrets(out, start, parser->row.path);
}

void fp_put_reject_line(fp_buffer *out, const fp_layout *layout, int64_t line, fp_text path,
                        const fp_error *why) {
    size_t start = out->size;
    if (line) {
        fp_put_printable(out, fp_text_of(fp_list_name(layout->inputs)));
        /* Parquet rows count from 0, as they do in the path of a video in Parquet. */
        bool has_rows = layout->format->is_binary;
        fp_put_format(out, ": %s %" PRId64 ": ", has_rows ? "row" : "line", line - has_rows);
    }
    fp_put_printable(out, path);
    fp_put_string(out, path.size ? ": " : "");
    fp_put_string(out, fp_cause_name(why->cause));
    fp_put_string(out, ": ");
    fp_put_printable(out, fp_text_of(why->message));
    remove_secrets(out, start, fp_text_of(""));
}

void fp_put_reject_note(fp_buffer *out, const fp_layout *layout, int64_t line, fp_text path,
                        const fp_error *why) {
    fp_put_string(out, "framepick: ");
    fp_put_reject_line(out, layout, line, path, why);
    fp_put_char(out, '\n');
}
