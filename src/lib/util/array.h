/* Arrays whose growth can fail. The library takes all memory this way, or from calloc. */
#ifndef FP_UTIL_ARRAY_H
#define FP_UTIL_ARRAY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define FP_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define FP_MIN(a, b) ((a) < (b) ? (a) : (b))
#define FP_MAX(a, b) ((a) > (b) ? (a) : (b))

/* Moves `array` to memory for at least `needed` elements, and updates *capacity. Where there is no
 * such memory, it returns the array as it was. */
void *fp_try_grow(void *array, size_t *capacity, size_t needed, size_t element_size);

/* For a struct with `at`, `count` and `capacity`: whether it now has room for `more` elements. */
#define FP_TRY_RESERVE(list, more)                                                                \
    (((list)->at && (list)->capacity - (list)->count >= (more)) ||                                \
     ((list)->at =                                                                                \
          fp_try_grow((list)->at, &(list)->capacity, (list)->count + (more), sizeof *(list)->at), \
      (list)->at && (list)->capacity - (list)->count >= (more)))

/* A growing array of bytes. A zeroed one is empty, and `at` is for free(). */
typedef struct {
    unsigned char *at;
    size_t count, capacity;
} fp_byte_array;

/* Growing lists of whole numbers. A zeroed one is empty. */

typedef struct {
    int64_t *at;
    size_t count, capacity;
} fp_ints;

/* Adds `count` unset values and returns the first; NULL where memory has run out. */
static inline int64_t *fp_ints_try_extend(fp_ints *ints, size_t count) {
    if (!FP_TRY_RESERVE(ints, count))
        return NULL;
    ints->count += count;
    return ints->at + ints->count - count;
}

static inline bool fp_ints_try_add(fp_ints *ints, int64_t value) {
    int64_t *place = fp_ints_try_extend(ints, 1);
    if (place)
        *place = value;
    return place;
}

/* Linear where each value is near its place, as timestamps in decoding order are. */
void fp_ints_sort(fp_ints *ints);

/* In sorted values, how many are below `value`. */
size_t fp_ints_rank(const fp_ints *ints, int64_t value);

void fp_ints_free(fp_ints *ints);

#endif
