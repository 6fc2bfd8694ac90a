#include "lib/util/array.h"

#include <stdlib.h>

void *fp_try_grow(void *array, size_t *capacity, size_t needed, size_t element_size) {
    size_t half_again = *capacity + *capacity / 2 + 16;
    size_t wanted = FP_MAX(needed, half_again);
    size_t bytes; /* not reallocarray, which the wheel's glibc 2.17 lacks */
    if (__builtin_mul_overflow(wanted, element_size, &bytes))
        return array;
    void *grown = realloc(array, bytes);
    if (!grown)
        return array;
    *capacity = wanted;
    return grown;
}

static int compare_ints(const void *a, const void *b) {
    int64_t x = *(const int64_t *)a, y = *(const int64_t *)b;
    return (x > y) - (x < y);
}

void fp_ints_sort(fp_ints *ints) {
    /* An insertion sort, which gives way to qsort once a value has moved further than this. */
    enum { LONGEST_MOVE = 64 };
    int64_t *at = ints->at;
    size_t count = ints->count;
    for (size_t i = 1; i < count; i++) {
        int64_t value = at[i];
        size_t place = i;
        for (; place > 0 && at[place - 1] > value; place--)
            at[place] = at[place - 1];
        at[place] = value;
        if (i - place > LONGEST_MOVE) {
            qsort(at, count, sizeof *at, compare_ints);
            return;
        }
    }
}

void fp_ints_sort_distinct(fp_ints *ints) {
    fp_ints_sort(ints);
    size_t kept = 0;
    for (size_t i = 0; i < ints->count; i++)
        if (!kept || ints->at[i] != ints->at[kept - 1])
            ints->at[kept++] = ints->at[i];
    ints->count = kept;
}

size_t fp_ints_rank(const fp_ints *ints, int64_t value) {
    size_t low = 0, high = ints->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (ints->at[middle] < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void fp_ints_free(fp_ints *ints) {
    free(ints->at);
    *ints = (fp_ints){0};
}
