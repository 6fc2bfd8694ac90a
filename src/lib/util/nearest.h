/* Which name a mistyped one most likely means. */
#ifndef FP_UTIL_NEAREST_H
#define FP_UTIL_NEAREST_H

#include "lib/util/error.h"
#include "lib/util/text.h"

/* Start with `typed` set and the rest zeroed. */
typedef struct {
    fp_text typed;
    fp_text name; /* empty while none is near */
    size_t distance;
} fp_nearest;

void fp_nearest_offer(fp_nearest *nearest, fp_text name);

/* Adds " (did you mean PREFIXNAME?)" to the message, if a name is near. */
void fp_nearest_suggest(const fp_nearest *nearest, const char *prefix, fp_error *error);

#endif
