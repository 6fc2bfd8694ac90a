/* A path on each line, or with -0 before each NUL. */
#include "lib/io/registry.h"
#include "lib/util/path.h"
#include "table/lines.h"
#include "table/parser.h"
#include "table/registry.h"
#include "table/row_path.h"

static bool detect_line(const fp_list *list, fp_text line) {
    bool is_url = fp_path_is_url(line) && !memchr(line.data, ' ', line.size);
    return fp_has_extension(line, NULL) || fp_archive_format_of(line) || is_url;
}

static bool next(fp_list *list, fp_item *item) {
    return fp_next_line(list, list->inputs->null_separated ? FP_ITEM_PATH : FP_ITEM_LINE, item);
}

static bool split(fp_parser *parser, const fp_item *item, fp_error *error) {
    parser->row.path = fp_tidy_path(parser->layout->inputs, item->text);
    return true;
}

const fp_format fp_plain_list_format = {
    .name = "list",
    .detect_line = detect_line,
    .next = next,
    .split = split,
};
