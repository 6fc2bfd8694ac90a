/* Small reads at any offset, served from as few system calls as possible: on a network mount each
 * one is a round trip. */
#ifndef FP_IO_READER_H
#define FP_IO_READER_H

#include "lib/io/source.h"
#include "lib/util/bytes.h"

/* Start with a zeroed one. It keeps its memory from source to source. */
typedef struct {
    fp_source *source;
    fp_byte_array head, recent;
    int64_t recent_start;
} fp_reader;

/* Reads the source's first bytes, which then stay at hand. */
void fp_reader_start(fp_reader *reader, fp_source *source);

static inline fp_bytes fp_reader_head(const fp_reader *reader) {
    return (fp_bytes){reader->head.at, reader->head.count};
}

/* The bytes from `position` on: at least `size`, unless the source ends or fails first. Where it
 * has to read, it takes `ahead` more. They are valid until the next call. */
fp_bytes fp_reader_get(fp_reader *reader, int64_t position, size_t size, size_t ahead);

void fp_reader_free(fp_reader *reader);

#endif
