#include "job/input/preview.h"

#include "job/input/wire.h"
#include "table/list.h"
#include "table/parse.h"

enum { MOST_HELD_BYTES = 4 << 20 };

bool fp_preview_varies(const fp_preview *preview) {
    return preview->list && (preview->list->format->rows_vary || preview->layout->expands_extra ||
                             preview->layout->has_spare_columns);
}

bool fp_preview_rows(fp_preview *preview, bool (*visit)(void *context, const fp_row *row),
                     void *context) {
    if (!preview->list)
        return true;
    fp_parser parser = {.layout = preview->layout};
    fp_list second, *list = preview->list;
    fp_error ignored; /* the run itself will meet the same faults, and report them */
    bool pipe = fp_list_is_pipe(list), more = true;
    if (!pipe) {
        more = fp_list_open(&second, list->inputs, list->stream.waiter, &ignored);
        list = &second;
    }
    for (fp_item item; more && fp_list_next(list, &item);) {
        if (pipe)
            fp_wire_put(preview->held, &item, (fp_position){0});
        if (fp_parse_item(&parser, &item, &ignored))
            more = visit(context, &parser.row) && !pipe;
        more &= preview->held->size < MOST_HELD_BYTES;
    }
    more &= !list->stream.failure;
    if (!pipe)
        fp_list_close(&second);
    fp_parser_free(&parser);
    return more;
}
