#include "dataset/long_rows.h"

#include <stdlib.h>

size_t fp_long_rows_room(const fp_long_rows *rows) {
    return rows->is_full ? 0 : FP_MAX_LONG_ROW_BYTES - FP_MIN(rows->bytes, FP_MAX_LONG_ROW_BYTES);
}

void fp_keep_long_row(fp_long_rows *rows, size_t row, const fp_layout *layout, const fp_item *item,
                      fp_text json, uint64_t video_version) {
    if (!rows->by_row)
        rows->by_row = fp_allocate(rows->row_count, sizeof(fp_long_row *));
    fp_long_row *kept = rows->by_row[row] = fp_allocate(1, sizeof *kept);
    kept->video_version = video_version;
    kept->parser.layout = layout;
    fp_error ignored; /* it has been parsed before, to make the records */
    fp_parse_item(&kept->parser, item, &ignored);
    fp_buffer_set(&kept->json, json);
    fp_text rest = json;
    for (fp_text line; rest.size && fp_text_split(&rest, '\n', &line);)
        fp_ints_add(&kept->starts, line.data - json.data);
    rows->bytes += json.size + item->text.size;
}

fp_text fp_long_row_record(const fp_long_row *row, size_t number) {
    fp_text rest = fp_text_after(fp_buffer_text(&row->json), (size_t)row->starts.at[number]), line;
    fp_text_split(&rest, '\n', &line);
    return line;
}

void fp_long_rows_clear(fp_long_rows *rows) {
    for (size_t row = 0; rows->by_row && row < rows->row_count; row++) {
        fp_long_row *kept = rows->by_row[row];
        if (!kept)
            continue;
        fp_parser_free(&kept->parser);
        fp_buffer_free(&kept->json);
        fp_ints_free(&kept->starts);
        free(kept);
    }
    free(rows->by_row);
    *rows = (fp_long_rows){.row_count = rows->row_count};
}
