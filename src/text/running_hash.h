/* The hash of bytes that arrive in pieces. */
#ifndef FP_TEXT_RUNNING_HASH_H
#define FP_TEXT_RUNNING_HASH_H

#include "lib/util/hash.h"
#include "text/buffer.h"

/* Returns a new hash state. Free it with XXH3_freeState. */
static inline XXH3_state_t *fp_hash_start(void) {
    XXH3_state_t *state = XXH3_createState();
    if (!state)
        fp_memory_exhausted();
    XXH3_64bits_reset(state);
    return state;
}

#endif
