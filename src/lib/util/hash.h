/* xxHash, compiled in: a library call would cost more than hashing a path does. */
#ifndef FP_UTIL_HASH_H
#define FP_UTIL_HASH_H

#ifndef __clang_analyzer__
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

#endif
