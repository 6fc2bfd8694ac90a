/* xxHash, compiled in: a library call would cost more than hashing a path does. */
#ifndef FP_UTIL_HASH_H
#define FP_UTIL_HASH_H

#ifndef __clang_analyzer__
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

#include "lib/util/buffer.h"

/* A running hash of nothing yet, for XXH3_freeState. */
static inline XXH3_state_t *fp_hash_start(void) {
    XXH3_state_t *state = XXH3_createState();
    if (!state)
        fp_exit_out_of_memory();
    XXH3_64bits_reset(state);
    return state;
}

#endif
