/* What stands before each page of a column. */
#ifndef FP_PARQUET_PAGE_HEADER_H
#define FP_PARQUET_PAGE_HEADER_H

#include "lib/io/source.h"
#include "lib/util/error.h"

typedef struct {
    int type;
    int64_t start, end; /* in the file, of what follows the header */
    int64_t size;       /* of that, once decompressed */
    int64_t entries;
    int encoding;
    bool has_crc, is_compressed;
    uint32_t crc;

    /* A V1 page has its levels inside, behind their sizes. Those of a V2 page come first, and are
     * never compressed. */
    int repetition_encoding, definition_encoding;
    int64_t repetition_bytes, definition_bytes;
} fp_page_header;

/* The page lies within the file. */
bool fp_page_header_read(fp_source *file, int64_t position, fp_page_header *header,
                         fp_error *error);

#endif
