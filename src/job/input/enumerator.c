#include "job/input/enumerator.h"

#include "lib/util/hash.h"
#include "lib/util/path.h"
#include "table/parse.h"

static bool take_item(void *context, const fp_item *item) {
    fp_enumerator *enumerator = context;
    fp_position *position = &enumerator->position;
    position->count++;
    position->hash = XXH3_64bits_withSeed(item->text.data, item->text.size,
                                          position->hash + (uint64_t)item->line * 8 + item->kind);
    bool own = !fp_repeats_video(&enumerator->repeats, &enumerator->parser, item);
    if (own && enumerator->shard.count > 1) {
        fp_error ignored;
        fp_parse_item(&enumerator->parser, item, &ignored);
        own = fp_shard_of(enumerator->parser.row.path, enumerator->shard.count) ==
              enumerator->shard.number;
    }
    enumerator->own += own;
    return !enumerator->take || enumerator->take(enumerator->waiter.context, item, own);
}

static bool wait_for_input(void *context) {
    const fp_enumerator *enumerator = context;
    return enumerator->waiter.call(enumerator->waiter.context);
}

bool fp_enumerator_run(fp_enumerator *enumerator, fp_list *list, const fp_buffer *held,
                       fp_error *error) {
    fp_walk *walk = &enumerator->walk;
    *walk = (fp_walk){.inputs = enumerator->parser.layout->inputs,
                      .take = take_item,
                      .waiter = {wait_for_input, enumerator},
                      .lister = enumerator->lister,
                      .error = error,
                      .needs_existing_path = enumerator->needs_existing_path};
    bool ok = fp_walk_give_paths(walk);
    fp_item item;
    fp_position ignored;
    for (size_t offset = 0; ok && offset < held->size;) {
        offset = fp_wire_get(held, offset, &item, &ignored);
        ok = fp_walk_give(walk, &item);
    }
    if (list)
        list->stream.waiter = enumerator->waiter;
    while (ok && list && fp_list_next(list, &item))
        ok = fp_walk_give(walk, &item);
    fp_walk_free(walk);
    fp_repeats_free(&enumerator->repeats);
    fp_parser_free(&enumerator->parser);
    return ok && (!list || fp_list_finish(list, error));
}
