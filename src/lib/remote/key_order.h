/* A bucket's keys, which come sorted as whole strings, in the order of a walk through folders.
 * The two differ where a folder's name starts a neighbour's: a/x comes after a.mp4 in a listing,
 * and before it in a walk. So a key waits until no such folder can still come. */
#ifndef FP_REMOTE_KEY_ORDER_H
#define FP_REMOTE_KEY_ORDER_H

#include <stdbool.h>
#include <stddef.h>

/* Negative where `a` comes first in a walk. */
int fp_compare_in_walk(const char *a, const char *b);

/* The length of the first name that is longer than `after`, and that as a folder could still come
 * after `latest` in the listing and go before `key` in the walk; 0 for none. */
size_t fp_next_awaited_folder(const char *key, const char *latest, size_t after);

#endif
