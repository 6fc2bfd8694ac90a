#include "job/input/shard.h"

#include "lib/util/hash.h"
#include "lib/util/path.h"

int64_t fp_shard_of(fp_text path, int64_t count) {
    fp_text key = fp_path_key(path);
    return path.size ? (int64_t)(XXH3_64bits(key.data, key.size) % (uint64_t)count) : 0;
}
