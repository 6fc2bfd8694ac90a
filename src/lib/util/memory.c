#include "lib/util/memory.h"

#include <stdlib.h>

void *fp_try_grow(void *array, size_t *capacity, size_t needed, size_t element_size) {
    size_t half_again = *capacity + *capacity / 2 + 16;
    size_t wanted = FP_MAX(needed, half_again);
    void *grown = reallocarray(array, wanted, element_size);
    if (!grown)
        return array;
    *capacity = wanted;
    return grown;
}
