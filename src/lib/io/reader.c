#include "lib/io/reader.h"

#include <errno.h>
#include <stdlib.h>

/* Holds the whole index and the first picture's headers of most short clips. */
enum { HEAD_SIZE = 16 << 10 };

static void fill(fp_reader *reader, fp_byte_array *bytes, int64_t position, size_t size) {
    bytes->count = 0;
    if (FP_TRY_RESERVE(bytes, size))
        bytes->count = fp_source_read(reader->source, position, bytes->at, size);
    else
        reader->source->failure = ENOMEM;
}

void fp_reader_start(fp_reader *reader, fp_source *source) {
    reader->source = source;
    reader->recent.count = 0;
    reader->recent_start = 0;
    fill(reader, &reader->head, 0, HEAD_SIZE);
}

fp_bytes fp_reader_get(fp_reader *reader, int64_t position, size_t size, size_t ahead) {
    if (position < 0 || position >= reader->source->size)
        return (fp_bytes){0};
    size_t left = (size_t)(reader->source->size - position);
    size = FP_MIN(size, left);
    int64_t end = position + (int64_t)size;
    if (end <= (int64_t)reader->head.count)
        return fp_bytes_after(fp_reader_head(reader), (size_t)position);

    fp_byte_array *recent = &reader->recent;
    if (position < reader->recent_start || end > reader->recent_start + (int64_t)recent->count) {
        reader->recent_start = position;
        fill(reader, recent, position, FP_MIN(size + ahead, left));
    }
    return fp_bytes_after((fp_bytes){recent->at, recent->count},
                          (size_t)(position - reader->recent_start));
}

void fp_reader_free(fp_reader *reader) {
    free(reader->head.at);
    free(reader->recent.at);
}
