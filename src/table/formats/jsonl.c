/* JSON Lines: an object on each line. */
#include "table/json_row.h"
#include "table/lines.h"
#include "table/registry.h"
#include "table/writer.h"

static bool detect(fp_list *list) {
    size_t from;
    fp_text line;
    return fp_starts_with_object(&list->stream, &from, &line);
}

static bool detect_line(const fp_list *list, fp_text line) {
    return fp_text_starts(line, "{\"");
}

static bool next(fp_list *list, fp_item *item) {
    return fp_next_line(list, FP_ITEM_JSON, item);
}

static void put_record(fp_writer *writer, const fp_record *record, fp_buffer *out) {
    fp_put_json_record(out, writer->columns.count ? fp_writer_select(writer, record) : record);
    fp_put_char(out, '\n');
}

const fp_format fp_jsonl_format = {
    .name = "jsonl",
    .detect = detect,
    .detect_line = detect_line,
    .next = next,
    .split = fp_split_json,
    .has_columns = true,
    .rows_vary = true,
    .extension = "jsonl",
    .put_record = put_record,
};
