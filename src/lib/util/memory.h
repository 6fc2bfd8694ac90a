/* Arrays whose growth can fail. The library takes all memory this way, or from calloc. */
#ifndef FP_UTIL_MEMORY_H
#define FP_UTIL_MEMORY_H

#include <stdbool.h>
#include <stddef.h>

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

#endif
