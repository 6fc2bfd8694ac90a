/* Growing arrays. Each is a struct with the members `at`, `count` and `capacity`, and a zeroed one
 * is empty. Growth can fail, and callers must check it: the library never exits for lack of
 * memory. It allocates only through these functions and calloc. */
#ifndef FP_UTIL_ARRAY_H
#define FP_UTIL_ARRAY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define FP_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define FP_MIN(a, b) ((a) < (b) ? (a) : (b))
#define FP_MAX(a, b) ((a) > (b) ? (a) : (b))

/* Reallocates `array` to hold at least `needed` elements, and updates *capacity. If memory has run
 * out, it returns `array` and leaves *capacity unchanged. */
void *fp_try_grow(void *array, size_t *capacity, size_t needed, size_t element_size);

/* Makes room for `more` elements at the end of a growing array. False if memory has run out. */
#define FP_TRY_RESERVE(list, more)                                                                \
    (((list)->at && (list)->capacity - (list)->count >= (more)) ||                                \
     ((list)->at =                                                                                \
          fp_try_grow((list)->at, &(list)->capacity, (list)->count + (more), sizeof *(list)->at), \
      (list)->at && (list)->capacity - (list)->count >= (more)))

/* Release it with free(array.at). */
typedef struct {
    unsigned char *at;
    size_t count, capacity;
} fp_byte_array;

typedef struct {
    int64_t *at;
    size_t count, capacity;
} fp_ints;

/* Appends `count` uninitialised values, and returns the first. NULL if memory has run out. */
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

/* Takes linear time if the values are nearly sorted, as timestamps in decoding order are. */
void fp_ints_sort(fp_ints *ints);

/* The same, and keeps only one of equal values. */
void fp_ints_sort_distinct(fp_ints *ints);

/* How many of the values, which must be sorted, are less than `value`. */
size_t fp_ints_rank(const fp_ints *ints, int64_t value);

void fp_ints_free(fp_ints *ints);

#endif
