#include "job/input/enumerator.h"

#include "lib/util/hash.h"
#include "lib/util/path.h"

int64_t fp_shard_of(fp_text path, int64_t count) {
    fp_text key = fp_path_key(path);
    return path.size ? (int64_t)(XXH3_64bits(key.data, key.size) % (uint64_t)count) : 0;
}

static bool take_item(void *context, const fp_item *item) {
    fp_census *census = context;
    fp_position *position = &census->position;
    position->count++;
    position->hash = XXH3_64bits_withSeed(item->text.data, item->text.size,
                                          position->hash + (uint64_t)item->line * 8 + item->kind);
    bool own = !fp_repeats_video(&census->repeats, &census->parser, item);
    if (own && census->shard.count > 1) {
        fp_error ignored;
        fp_parse_item(&census->parser, item, &ignored);
        own = fp_shard_of(census->parser.row.path, census->shard.count) == census->shard.number;
    }
    census->own += own;
    return !census->take || census->take(census->waiter.context, item, own);
}

static bool wait_for_input(void *context) {
    const fp_census *census = context;
    return census->waiter.call(census->waiter.context);
}

bool fp_census_run(fp_census *census, fp_list *list, const fp_buffer *held, fp_error *error) {
    fp_source *source = &census->source;
    *source = (fp_source){.inputs = census->parser.layout->inputs,
                          .take = take_item,
                          .waiter = {wait_for_input, census},
                          .needs_existing_path = census->needs_existing_path};
    bool ok = fp_source_give_paths(source);
    fp_item item;
    fp_position ignored;
    for (size_t offset = 0; ok && offset < held->size;) {
        offset = fp_wire_get(held, offset, &item, &ignored);
        ok = fp_source_give(source, &item);
    }
    if (list)
        list->stream.waiter = census->waiter;
    while (ok && list && fp_list_next(list, &item))
        ok = fp_source_give(source, &item);
    fp_source_free(source);
    fp_repeats_free(&census->repeats);
    fp_parser_free(&census->parser);
    return ok && (!list || fp_list_finish(list, error));
}
