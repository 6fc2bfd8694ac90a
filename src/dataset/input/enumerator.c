#include "dataset/input/enumerator.h"

#include "lib/io/registry.h"
#include "lib/util/hash.h"
#include "lib/util/text.h"
#include "table/parse.h"
#include "text/buffer.h"

int64_t fp_shard_of(fp_text path, int64_t count) {
    fp_text key = fp_path_key(path);
    return path.size ? (int64_t)(XXH3_64bits(key.data, key.size) % (uint64_t)count) : 0;
}

/* The path up to its last part with an archive's extension; empty where it has none. Spark's
 * folders of Parquet files have that extension too. */
static fp_text archive_of(fp_text path) {
    fp_text rest = path, archive = {0};
    for (fp_text part; fp_text_split(&rest, '/', &part);)
        if (fp_archive_format_of(part))
            archive = fp_text_between(path.data, part.data + part.size);
    return archive;
}

int64_t fp_shard_of_container(fp_members *dealt, fp_text path, int64_t count) {
    fp_text archive = archive_of(path);
    if (!archive.size)
        return fp_shard_of(path, count);
    const fp_member *known = fp_members_find(dealt, fp_member_hash(archive));
    int64_t turn = known ? known - dealt->at : (int64_t)dealt->count;
    if (!known && !fp_members_add(dealt, archive, (fp_member){0}))
        fp_memory_exhausted();
    return turn % count;
}

static uint64_t hash_item(const fp_item *item, uint64_t hash) {
    return XXH3_64bits_withSeed(item->text.data, item->text.size,
                                hash + (uint64_t)item->line * 8 + item->kind);
}

static bool deals_archives(const fp_enumerator *enumerator) {
    return enumerator->shard_rule == FP_SHARD_BY_CONTAINER && enumerator->shard.count > 1;
}

static bool is_own_path(fp_enumerator *enumerator, fp_text path) {
    fp_shard shard = enumerator->shard;
    if (deals_archives(enumerator))
        return fp_shard_of_container(&enumerator->dealt, path, shard.count) == shard.number;
    return fp_shard_of(path, shard.count) == shard.number;
}

static bool takes_archive(void *context, fp_text path) {
    fp_enumerator *enumerator = context;
    enumerator->outline = hash_item(&(fp_item){.text = path}, enumerator->outline);
    return is_own_path(enumerator, path);
}

static bool take_item(void *context, const fp_item *item) {
    fp_enumerator *enumerator = context;
    bool is_dealt = enumerator->walk.in_archive;
    enumerator->position.count++;
    enumerator->position.hash = hash_item(item, enumerator->position.hash);
    if (deals_archives(enumerator) && !is_dealt)
        enumerator->outline = hash_item(item, enumerator->outline);

    bool own = !fp_repeats_video(&enumerator->repeats, &enumerator->parser, item);
    if (own && enumerator->shard.count > 1 && !is_dealt) {
        fp_error ignored;
        fp_parse_item(&enumerator->parser, item, &ignored);
        own = is_own_path(enumerator, enumerator->parser.row.path);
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
    if (deals_archives(enumerator)) {
        walk->takes_archive = takes_archive;
        enumerator->outline = enumerator->position.hash;
    }
    bool ok = fp_walk_give_paths(walk);
    fp_item item;
    fp_position ignored;
    for (size_t offset = 0; ok && offset < held->size;) {
        offset = fp_wire_get(held, offset, &item, &ignored);
        ok = fp_walk_give(walk, &item);
    }
    if (list) {
        list->stream.waiter = enumerator->waiter;
        list->helper = enumerator->lister.parquet;
    }
    while (ok && list && fp_list_next(list, &item))
        ok = fp_walk_give(walk, &item);
    ok = ok && fp_offer_waiting(walk);
    fp_walk_free(walk);
    fp_members_free(&enumerator->dealt);
    fp_repeats_free(&enumerator->repeats);
    fp_parser_free(&enumerator->parser);
    return ok && (!list || fp_list_finish(list, error));
}
