/* A buffer in front of a source. It serves small reads at any offset with as few system calls as
 * possible, because on a network mount each one is a round trip. It times its reads, and reads
 * further ahead on slow storage. The clock affects only the number of reads, never the bytes that
 * they give. */
#ifndef FP_IO_READER_H
#define FP_IO_READER_H

#include "lib/io/source.h"
#include "lib/util/bytes.h"

enum { FP_SHORT_HEAD = 4 << 10 };

/* Start with a zeroed reader. It keeps its memory from one source to the next. */
typedef struct {
    fp_source *source;
    fp_byte_array head; /* the source's first bytes */
    fp_byte_array memory;
    fp_bytes recent;      /* the bytes of the latest read, which lie in `memory` */
    int64_t recent_start; /* their position in the source */
    size_t reads;
    bool wants_short_head;  /* set by the caller: fp_reader_start reads only FP_SHORT_HEAD bytes */
    double read_seconds[2]; /* the durations of the last two reads that were timed */
    int64_t scan_position, scan_steps; /* how far fp_reader_scan has come, and in how many steps */
} fp_reader;

/* Switches to a source and reads its first bytes, which stay in memory. */
void fp_reader_start(fp_reader *reader, fp_source *source);

static inline fp_bytes fp_reader_head(const fp_reader *reader) {
    return (fp_bytes){reader->head.at, reader->head.count};
}

/* Returns the bytes from `position` on: at least `size` of them, unless the source ends or fails
 * first. If it has to read, it reads `ahead` bytes more. The bytes are valid until the next
 * call. */
fp_bytes fp_reader_get(fp_reader *reader, int64_t position, size_t size, size_t ahead);

/* Like fp_reader_get, for a pass over the file that needs only the start of each packet. It reads
 * everything if the packets are small or the storage is slow, and otherwise skips between them. */
fp_bytes fp_reader_scan(fp_reader *reader, int64_t position, size_t size);

/* Like fp_source_read, but if some of the bytes are already in memory, it returns only those. */
size_t fp_reader_copy(fp_reader *reader, int64_t position, void *data, size_t size);

/* Whether one read costs more than copying a few hundred kilobytes. */
bool fp_reader_is_slow(const fp_reader *reader);

void fp_reader_free(fp_reader *reader);

#endif
