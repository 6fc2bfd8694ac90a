#include "dataset/input/shard.h"

#include "lib/io/registry.h"
#include "lib/util/hash.h"
#include "lib/util/path.h"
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
