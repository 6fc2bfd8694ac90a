#include "dataset/input/preview.h"

#include "dataset/input/items.h"
#include "dataset/input/walk.h"
#include "table/list.h"
#include "table/parse.h"

enum { MOST_HELD_BYTES = 4 << 20 };

typedef struct {
    const fp_preview *preview;
    fp_row_visitor *visit;
    void *context;
    fp_parser parser;
    fp_walk walk;
    bool has_shown;
} showing;

bool fp_preview_varies(const fp_preview *preview) {
    const fp_layout *layout = preview->layout;
    bool list_varies = preview->list && (preview->list->format->rows_vary ||
                                         layout->expands_extra || layout->has_spare_columns);
    return list_varies || fp_paths_may_hold_rows(layout->inputs);
}

/* The run itself will meet the same faults, and report them. */
static bool show(void *context, const fp_item *item) {
    showing *s = context;
    fp_error ignored;
    if (!fp_parse_item(&s->parser, item, &ignored))
        return true;
    s->has_shown = true;
    return s->visit(s->context, &s->parser.row);
}

static bool show_if_row(void *context, const fp_item *item) {
    return item->kind != FP_ITEM_ROW_AND_PATH || show(context, item);
}

static bool may_go_on(void *context) {
    const fp_waiter *waiter = &((showing *)context)->preview->waiter;
    return waiter->call(waiter->context);
}

static bool show_pipe(showing *s, bool waits) {
    fp_list *list = s->preview->list;
    fp_buffer *held = s->preview->held;
    for (size_t offset = 0; waits || !s->has_shown;) {
        fp_item item;
        fp_position ignored = {0};
        if (offset == held->size) {
            if (held->size >= MOST_HELD_BYTES)
                return false;
            if (!fp_list_next(list, &item))
                return !list->stream.failure;
            fp_wire_put(held, &item, ignored);
        }
        offset = fp_wire_get(held, offset, &item, &ignored);
        if (!fp_walk_give(&s->walk, &item))
            return false;
    }
    return false;
}

static bool show_file(showing *s) {
    const fp_preview *preview = s->preview;
    fp_list list;
    fp_error ignored;
    bool more = fp_list_open(&list, preview->layout->inputs, preview->waiter,
                             preview->lister.parquet, &ignored);
    for (fp_item item; more && fp_list_next(&list, &item);)
        more = fp_walk_give(&s->walk, &item);
    more = more && fp_list_finish(&list, &ignored);
    fp_list_close(&list);
    return more;
}

bool fp_preview_rows(fp_preview *preview, bool waits, fp_row_visitor *visit, void *context) {
    const fp_inputs *inputs = preview->layout->inputs;
    fp_error ignored;
    showing s = {.preview = preview,
                 .visit = visit,
                 .context = context,
                 .parser.layout = preview->layout,
                 .walk = {.inputs = inputs,
                          .take = show_if_row,
                          .waiter = {may_go_on, &s},
                          .lister = preview->lister,
                          .error = &ignored,
                          .is_preview = true}};
    bool more = !fp_paths_may_hold_rows(inputs) || fp_walk_give_paths(&s.walk);
    s.walk.take = show;
    s.has_shown = false;
    if (more && preview->list)
        more = fp_list_is_pipe(preview->list) ? show_pipe(&s, waits) : show_file(&s);
    fp_walk_free(&s.walk);
    fp_parser_free(&s.parser);
    return more;
}
