#include "text/buffer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void (*memory_handler)(void);

void fp_set_memory_handler(void (*handler)(void)) {
    memory_handler = handler;
}

_Noreturn void fp_memory_exhausted(void) {
    if (memory_handler)
        memory_handler();
    abort();
}

static void *checked(void *memory) {
    if (!memory)
        fp_memory_exhausted();
    return memory;
}

void *fp_allocate(size_t count, size_t size) {
    return checked(calloc(count ? count : 1, size ? size : 1));
}

char *fp_duplicate(fp_text text) {
    return memcpy(fp_allocate(text.size + 1, 1), text.data, text.size);
}

void *fp_grow(void *array, size_t *capacity, size_t needed, size_t element_size) {
    array = fp_try_grow(array, capacity, needed, element_size);
    return checked(*capacity >= needed ? array : NULL);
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

bool fp_load_file(const char *path, size_t limit, fp_buffer *out) {
    enum { STEP = 1 << 16 };
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    ssize_t got = 0;
    out->size = 0;
    while (out->size <= limit && (got = read(descriptor, fp_buffer_room(out, STEP), STEP)) > 0)
        out->size += (size_t)got;
    int failure = got < 0 ? errno : out->size > limit ? EFBIG : 0;
    close(descriptor);
    errno = failure;
    return !failure;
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

void fp_put_printable(fp_buffer *out, fp_text text) {
    for (const char *at = text.data, *end = at + text.size; at < end;) {
        uint8_t byte = (uint8_t)*at;
        size_t length = fp_utf8_length(at, end);
        if (length && !fp_control_length(at, end)) {
            fp_put(out, at, length);
            at += length;
            continue;
        }
        if (byte == '\n' || byte == '\t' || byte == '\r')
            fp_put_string(out, byte == '\n' ? "\\n" : byte == '\t' ? "\\t" : "\\r");
        else
            fp_put_format(out, "\\x%02x", byte);
        at++;
    }
}

void fp_put_note(fp_buffer *out, const char *format, va_list arguments) {
    char text[2048];
    vsnprintf(text, sizeof text, format, arguments);
    fp_put_string(out, "framepick: ");
    fp_put_printable(out, fp_text_of(text));
    fp_put_char(out, '\n');
}
