#include "lib/io/reader.h"

/* Holds the whole index and the first picture's headers of most short clips. */
enum { HEAD_SIZE = 16 << 10 };

static void fill(fp_reader *reader, fp_buffer *buffer, int64_t position, size_t size) {
    buffer->size = 0;
    buffer->size = fp_source_read(reader->file, position, fp_buffer_room(buffer, size), size);
}

void fp_reader_start(fp_reader *reader, fp_source *file) {
    reader->file = file;
    reader->recent.size = 0;
    reader->recent_start = 0;
    fill(reader, &reader->head, 0, HEAD_SIZE);
}

static fp_bytes from(const fp_buffer *buffer, int64_t skipped) {
    return (fp_bytes){(const uint8_t *)buffer->data + skipped, buffer->size - (size_t)skipped};
}

fp_bytes fp_reader_get(fp_reader *reader, int64_t position, size_t size, size_t ahead) {
    if (position < 0 || position >= reader->file->size)
        return (fp_bytes){0};
    size_t left = (size_t)(reader->file->size - position);
    size = FP_MIN(size, left);
    int64_t end = position + (int64_t)size;
    if (end <= (int64_t)reader->head.size)
        return from(&reader->head, position);
    if (position < reader->recent_start ||
        end > reader->recent_start + (int64_t)reader->recent.size) {
        reader->recent_start = position;
        fill(reader, &reader->recent, position, FP_MIN(size + ahead, left));
    }
    return from(&reader->recent, position - reader->recent_start);
}

void fp_reader_free(fp_reader *reader) {
    fp_buffer_free(&reader->head);
    fp_buffer_free(&reader->recent);
}
