/* Small reads at any offset, served from as few system calls as possible: on a network mount each
 * one is a round trip. */
#ifndef FP_IO_READER_H
#define FP_IO_READER_H

#include "lib/io/source.h"
#include "lib/util/bytes.h"

/* Start with a zeroed one. It keeps its memory from source to source. */
typedef struct {
    fp_source *source;
    fp_byte_array head, memory;
    fp_bytes recent; /* in `memory` */
    int64_t recent_start;
    size_t reads;
    int64_t read_nanoseconds[2]; /* of the last two reads that were timed */
    int64_t walk_position, walk_steps;
} fp_reader;

/* Reads the source's first bytes, which then stay at hand. */
void fp_reader_start(fp_reader *reader, fp_source *source);

static inline fp_bytes fp_reader_head(const fp_reader *reader) {
    return (fp_bytes){reader->head.at, reader->head.count};
}

/* The bytes from `position` on: at least `size`, unless the source ends or fails first. Where it
 * has to read, it takes `ahead` more. They are valid until the next call. */
fp_bytes fp_reader_get(fp_reader *reader, int64_t position, size_t size, size_t ahead);

/* The same, for a pass over the file that looks at the start of each packet. It reads through
 * where the packets are small or the storage is slow, and otherwise skips. Only the number of
 * reads depends on the clock. */
fp_bytes fp_reader_walk(fp_reader *reader, int64_t position, size_t size);

/* Whether a read costs more than copying some hundred kilobytes does. */
bool fp_reader_is_slow(const fp_reader *reader);

/* As fp_source_read, but it may give fewer bytes: those at hand. */
size_t fp_reader_copy(fp_reader *reader, int64_t position, void *data, size_t size);

void fp_reader_free(fp_reader *reader);

#endif
