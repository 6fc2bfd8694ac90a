#include "dataset/input/preview.h"

#include "dataset/input/items.h"
#include "dataset/input/walk.h"
#include "table/list.h"
#include "table/parser.h"

enum { MOST_HELD_BYTES = 4 << 20 };

typedef struct {
    const fp_row_preview *preview;
    fp_row_visitor *visit;
    void *context;
    fp_parser parser;
    fp_walk walk;
    bool has_visited;
} previewer;

bool fp_preview_varies(const fp_row_preview *preview) {
    const fp_layout *layout = preview->layout;
    bool list_varies = preview->list && (preview->list->format->rows_vary ||
                                         layout->expands_extra || layout->has_spare_columns);
    return list_varies || fp_paths_may_hold_rows(layout->inputs);
}

/* A bad row is skipped in silence: the run itself will report it. */
static bool visit_item(void *context, const fp_item *item) {
    previewer *p = context;
    fp_error ignored;
    if (!fp_parse_item(&p->parser, item, &ignored))
        return true;
    p->has_visited = true;
    return p->visit(p->context, &p->parser.row);
}

static bool visit_parquet_row(void *context, const fp_item *item) {
    return item->kind != FP_ITEM_ROW_AND_PATH || visit_item(context, item);
}

static bool call_waiter(void *context) {
    const fp_wait_hook *wait_hook = &((previewer *)context)->preview->wait_hook;
    return wait_hook->call(wait_hook->context);
}

static bool preview_pipe(previewer *p, bool waits) {
    fp_list *list = p->preview->list;
    fp_buffer *held = p->preview->held;
    for (size_t offset = 0; waits || !p->has_visited;) {
        fp_item item;
        fp_position ignored = {0};
        if (offset == held->size) {
            if (held->size >= MOST_HELD_BYTES)
                return false;
            if (!fp_list_next(list, &item))
                return !list->stream.failure;
            fp_items_append(held, &item, ignored);
        }
        offset = fp_items_read(held, offset, &item, &ignored);
        if (!fp_walk_list_item(&p->walk, &item))
            return false;
    }
    return false;
}

static bool preview_file(previewer *p) {
    const fp_row_preview *preview = p->preview;
    fp_list list;
    fp_error ignored;
    bool more = fp_list_open(&list, preview->layout->inputs, preview->wait_hook,
                             preview->lister.worker, &ignored);
    for (fp_item item; more && fp_list_next(&list, &item);)
        more = fp_walk_list_item(&p->walk, &item);
    more = more && fp_list_finish(&list, &ignored);
    fp_list_close(&list);
    return more;
}

bool fp_preview_rows(fp_row_preview *preview, bool waits, fp_row_visitor *visit, void *context) {
    const fp_inputs *inputs = preview->layout->inputs;
    fp_error ignored;
    previewer p = {.preview = preview,
                   .visit = visit,
                   .context = context,
                   .parser.layout = preview->layout,
                   .walk = {.inputs = inputs,
                            .take = visit_parquet_row,
                            .wait_hook = {.call = call_waiter, .context = &p},
                            .lister = preview->lister,
                            .error = &ignored,
                            .is_preview = true}};
    bool more = !fp_paths_may_hold_rows(inputs) || fp_walk_paths(&p.walk);
    p.walk.take = visit_item;
    p.has_visited = false;
    if (more && preview->list)
        more = fp_list_is_pipe(preview->list) ? preview_pipe(&p, waits) : preview_file(&p);
    fp_walk_free(&p.walk);
    fp_parser_free(&p.parser);
    return more;
}
