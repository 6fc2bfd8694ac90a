/* Small reads at any offset, served from as few system calls as possible: on a network mount each
 * one is a round trip. */
#ifndef FP_IO_READER_H
#define FP_IO_READER_H

#include "lib/codec/codec.h"
#include "lib/io/file.h"

typedef struct {
    fp_source *file;
    fp_buffer head, recent;
    int64_t recent_start;
} fp_reader;

/* Reads the file's first bytes, which then stay in `head`. */
void fp_reader_start(fp_reader *reader, fp_source *file);

/* The bytes from `position` on: at least `size`, unless the file ends first. Where it has to read,
 * it takes `ahead` more. They are valid until the next call. */
fp_bytes fp_reader_get(fp_reader *reader, int64_t position, size_t size, size_t ahead);

void fp_reader_free(fp_reader *reader);

#endif
