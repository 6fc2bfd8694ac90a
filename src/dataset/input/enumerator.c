#include "dataset/input/enumerator.h"

#include "lib/io/paths.h"
#include "lib/util/hash.h"
#include "lib/util/text.h"
#include "table/list.h"
#include "table/parser.h"
#include "text/buffer.h"

int64_t fp_shard_of(fp_text path, int64_t count) {
    fp_text key = fp_path_key(path);
    return path.size ? (int64_t)(XXH3_64bits(key.data, key.size) % (uint64_t)count) : 0;
}

/* The archive that a path is in or names, such as a.tar for a.tar/b.mp4; empty if there is none.
 * The last such part of the path counts, since Spark calls its folders NAME.parquet too. */
static fp_text archive_of(fp_text path) {
    fp_text rest = path, archive = {0};
    for (fp_text part; fp_text_split(&rest, '/', &part);)
        if (fp_archive_format_of(part))
            archive = fp_text_between(path.data, part.data + part.size);
    return archive;
}

static int64_t shard_by_container(fp_members *archives, fp_text path, int64_t count) {
    fp_text archive = archive_of(path);
    if (!archive.size)
        return fp_shard_of(path, count);
    const fp_member *known = fp_members_find(archives, fp_member_hash(archive));
    int64_t number = known ? known - archives->at : (int64_t)archives->count;
    if (!known && !fp_members_add(archives, archive, (fp_member){0}))
        fp_memory_exhausted();
    return number % count;
}

/* State files hold these hashes, so the formula never changes. */
static uint64_t hash_item(const fp_item *item, uint64_t hash) {
    return XXH3_64bits_withSeed(item->text.data, item->text.size,
                                hash + (uint64_t)item->line * 8 + item->kind);
}

static bool shards_by_container(const fp_enumerator *enumerator) {
    return enumerator->shard_rule == FP_SHARD_BY_CONTAINER && enumerator->shard.count > 1;
}

static bool is_own_path(fp_enumerator *enumerator, fp_text path) {
    fp_shard shard = enumerator->shard;
    if (shards_by_container(enumerator))
        return shard_by_container(&enumerator->archives, path, shard.count) == shard.number;
    return fp_shard_of(path, shard.count) == shard.number;
}

static bool selects_archive(void *context, fp_text path) {
    fp_enumerator *enumerator = context;
    enumerator->common_hash = hash_item(&(fp_item){.text = path}, enumerator->common_hash);
    return is_own_path(enumerator, path);
}

fp_text fp_enumerator_parse_path(fp_enumerator *enumerator, const fp_item *item) {
    fp_error ignored; /* the consumer parses the item too, and reports a bad row */
    if (!enumerator->has_parsed_item)
        fp_parse_item(&enumerator->parser, item, &ignored);
    enumerator->has_parsed_item = true;
    return enumerator->parser.row.path;
}

static bool take_item(void *context, const fp_item *item) {
    fp_enumerator *enumerator = context;
    bool in_own_archive = enumerator->walk.in_selected_archive;
    enumerator->position.count++;
    enumerator->position.hash = hash_item(item, enumerator->position.hash);
    if (shards_by_container(enumerator) && !in_own_archive)
        enumerator->common_hash = hash_item(item, enumerator->common_hash);

    fp_repeats *repeats = &enumerator->repeats;
    bool own = !fp_is_repeated_record(repeats, &enumerator->parser, item);
    /* If that check parsed the item, it has either found a repeat or kept the item's hash. */
    enumerator->has_parsed_item = !own || (repeats->first.size && repeats->first_hash);
    if (own && enumerator->shard.count > 1 && !in_own_archive)
        own = is_own_path(enumerator, fp_enumerator_parse_path(enumerator, item));
    enumerator->own_count += own;
    return !enumerator->take || enumerator->take(enumerator->wait_hook.context, item, own);
}

static bool call_waiter(void *context) {
    const fp_enumerator *enumerator = context;
    return enumerator->wait_hook.call(enumerator->wait_hook.context);
}

static bool walk_list(fp_enumerator *enumerator, fp_list *list, const fp_buffer *held) {
    fp_item item;
    fp_position ignored;
    for (size_t offset = 0; offset < held->size;) {
        offset = fp_items_read(held, offset, &item, &ignored);
        if (!fp_walk_list_item(&enumerator->walk, &item))
            return false;
    }
    list->stream.wait_hook = enumerator->wait_hook;
    list->worker = enumerator->lister.worker;
    while (fp_list_next(list, &item))
        if (!fp_walk_list_item(&enumerator->walk, &item))
            return false;
    return true;
}

bool fp_enumerator_run(fp_enumerator *enumerator, fp_list *list, const fp_buffer *held,
                       fp_error *error) {
    fp_walk *walk = &enumerator->walk;
    *walk = (fp_walk){.inputs = enumerator->parser.layout->inputs,
                      .take = take_item,
                      .wait_hook = {.call = call_waiter, .context = enumerator},
                      .lister = enumerator->lister,
                      .error = error,
                      .needs_existing_path = enumerator->needs_existing_path};
    if (shards_by_container(enumerator)) {
        walk->selects_archive = selects_archive;
        enumerator->common_hash = enumerator->position.hash;
    }
    bool ok = fp_walk_paths(walk);
    if (ok && list)
        ok = walk_list(enumerator, list, held);
    ok = ok && fp_walk_flush(walk);
    if (ok && list)
        ok = fp_list_finish(list, error);
    fp_walk_free(walk);
    fp_members_free(&enumerator->archives);
    fp_repeats_free(&enumerator->repeats);
    fp_parser_free(&enumerator->parser);
    return ok;
}
