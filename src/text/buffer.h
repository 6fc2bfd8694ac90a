/* Growing buffers and arrays, on which the rest of text/ builds.
 *
 * A zeroed buffer is empty. Setting its size to 0 empties it and keeps its memory, so a long run
 * allocates nothing per row. Functions called fp_put_* append to a buffer. Those called fp_write_*
 * write to memory that the caller has reserved, and return the end of what they wrote.
 *
 * No function here returns an error. When memory runs out, it calls a handler that does not return,
 * as libjpeg does. The command's handler ends the process, which in a worker rejects one input.
 * Python's jumps back to the start of the call, which then raises. lib/ has no such handler, so it
 * uses lib/util/array.h instead. */
#ifndef FP_TEXT_BUFFER_H
#define FP_TEXT_BUFFER_H

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "lib/util/array.h"
#include "lib/util/text.h"

/* Call this once, before any other thread starts. The handler must exit or jump. The array that
 * could not grow is left unchanged. */
void fp_set_memory_handler(void (*handler)(void));

/* Calls the handler. Use it when another allocator fails and there is no way to return an error. */
_Noreturn void fp_memory_exhausted(void);

typedef struct {
    char *data;
    size_t size, capacity;
} fp_buffer;

/* Both return memory that the caller must free(): zeroed elements, and a copy with a NUL. */
void *fp_allocate(size_t count, size_t size) __attribute__((returns_nonnull));
char *fp_duplicate(fp_text text) __attribute__((returns_nonnull));

/* Reallocates `array` to hold at least `needed` elements, and updates *capacity. */
void *fp_grow(void *array, size_t *capacity, size_t needed, size_t element_size)
    __attribute__((returns_nonnull));

/* Like fp_grow, but does nothing if the array is large enough. */
static inline void *fp_reserve(void *array, size_t *capacity, size_t needed, size_t element_size) {
    return array && needed <= *capacity ? array : fp_grow(array, capacity, needed, element_size);
}

/* Appends a zeroed element to a struct with `at`, `count` and `capacity`, and returns its
 * address. */
#define FP_APPEND(list)                                                                    \
    ((list)->at =                                                                          \
         fp_reserve((list)->at, &(list)->capacity, (list)->count + 1, sizeof *(list)->at), \
     memset(&(list)->at[(list)->count++], 0, sizeof *(list)->at))

/* Reserves `size` more bytes and a NUL, and returns their start. The caller then adds the number of
 * bytes that it wrote to `buffer->size`. */
static inline char *fp_buffer_room(fp_buffer *buffer, size_t size) {
    if (!buffer->data || buffer->capacity - buffer->size <= size)
        buffer->data = fp_grow(buffer->data, &buffer->capacity, buffer->size + size + 1, 1);
    return buffer->data + buffer->size;
}

/* Like mempcpy, but inline for 4 to 16 bytes, which is the size of most names and values. */
static inline char *fp_write_text(char *at, fp_text text) {
    if (text.size >= 8 && text.size <= 16) {
        memcpy(at, text.data, 8);
        memcpy(at + text.size - 8, text.data + text.size - 8, 8);
    } else if (text.size >= 4 && text.size < 8) {
        memcpy(at, text.data, 4);
        memcpy(at + text.size - 4, text.data + text.size - 4, 4);
    } else if (text.size) {
        memcpy(at, text.data, text.size);
    }
    return at + text.size;
}

static inline void fp_put(fp_buffer *buffer, const void *data, size_t size) {
    if (size)
        memcpy(fp_buffer_room(buffer, size), data, size);
    buffer->size += size;
}

static inline void fp_put_char(fp_buffer *buffer, char c) {
    *fp_buffer_room(buffer, 1) = c;
    buffer->size++;
}

static inline void fp_put_string(fp_buffer *buffer, const char *string) {
    fp_put(buffer, string, strlen(string));
}

static inline void fp_put_text(fp_buffer *buffer, fp_text text) {
    fp_put(buffer, text.data, text.size);
}

void fp_put_format(fp_buffer *buffer, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The contents as a C string, valid until the buffer changes. */
static inline char *fp_buffer_string(fp_buffer *buffer) {
    *fp_buffer_room(buffer, 0) = '\0';
    return buffer->data;
}

static inline fp_text fp_buffer_text(const fp_buffer *buffer) {
    return (fp_text){buffer->data ? buffer->data : "", buffer->size};
}

static inline void fp_buffer_set(fp_buffer *buffer, fp_text text) {
    buffer->size = 0;
    fp_put_text(buffer, text);
}

/* Replaces the contents with a whole local file. Returns false with errno set, which is EFBIG for a
 * file of more than `limit` bytes. */
bool fp_load_file(const char *path, size_t limit, fp_buffer *out);

void fp_buffer_drop_front(fp_buffer *buffer, size_t size);
void fp_buffer_swap(fp_buffer *a, fp_buffer *b);
void fp_buffer_free(fp_buffer *buffer);

/* Appends `count` uninitialised values, and returns the address of the first. */
static inline int64_t *fp_ints_extend(fp_ints *ints, size_t count) {
    if (!ints->at || ints->capacity - ints->count < count)
        ints->at = fp_grow(ints->at, &ints->capacity, ints->count + count, sizeof *ints->at);
    ints->count += count;
    return ints->at + ints->count - count;
}

static inline void fp_ints_add(fp_ints *ints, int64_t value) {
    *fp_ints_extend(ints, 1) = value;
}

/* Appends text with control characters and invalid UTF-8 as backslash escapes, so that it stays on
 * one line and cannot control a terminal. */
void fp_put_printable(fp_buffer *out, fp_text text);

/* Appends "framepick: MESSAGE" and a newline, escaped as by fp_put_printable. */
void fp_put_note(fp_buffer *out, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

#endif
