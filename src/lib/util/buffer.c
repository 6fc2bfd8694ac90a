#include "lib/util/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

_Noreturn void fp_exit_out_of_memory(void) {
    fputs("framepick: out of memory\n", stderr);
    _exit(FP_EXIT_OUT_OF_MEMORY);
}

static void *or_exit(void *memory) {
    if (!memory)
        fp_exit_out_of_memory();
    return memory;
}

void *fp_allocate(size_t count, size_t size) {
    return or_exit(calloc(count ? count : 1, size ? size : 1));
}

char *fp_duplicate(fp_text text) {
    return memcpy(fp_allocate(text.size + 1, 1), text.data, text.size);
}

void *fp_grow(void *array, size_t *capacity, size_t needed, size_t element_size) {
    size_t half_again = *capacity + *capacity / 2 + 16;
    *capacity = FP_MAX(needed, half_again);
    return or_exit(reallocarray(array, *capacity, element_size));
}

void fp_put_format(fp_buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    va_start(arguments, format);
    vsnprintf(fp_buffer_room(buffer, size), size + 1, format, arguments);
    va_end(arguments);
    buffer->size += size;
}

void fp_buffer_drop_front(fp_buffer *buffer, size_t size) {
    buffer->size -= size;
    if (size && buffer->size)
        memmove(buffer->data, buffer->data + size, buffer->size);
}

void fp_buffer_swap(fp_buffer *a, fp_buffer *b) {
    fp_buffer kept = *a;
    *a = *b;
    *b = kept;
}

void fp_buffer_free(fp_buffer *buffer) {
    free(buffer->data);
    *buffer = (fp_buffer){0};
}

static int compare_ints(const void *a, const void *b) {
    int64_t x = *(const int64_t *)a, y = *(const int64_t *)b;
    return (x > y) - (x < y);
}

void fp_ints_sort(fp_ints *ints) {
    enum { NEAR = 64 };
    int64_t *at = ints->at;
    size_t count = ints->count;
    for (size_t i = 1; i < count; i++) {
        int64_t value = at[i];
        size_t place = i;
        for (; place > 0 && at[place - 1] > value; place--)
            at[place] = at[place - 1];
        at[place] = value;
        if (i - place > NEAR) {
            qsort(at, count, sizeof *at, compare_ints);
            return;
        }
    }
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
