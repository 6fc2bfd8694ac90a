/* What stands before each page of a column. */
#ifndef FP_PARQUET_PAGE_H
#define FP_PARQUET_PAGE_H

#include "lib/io/source.h"
#include "lib/util/array.h"
#include "lib/util/bytes.h"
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

/* The codecs of Parquet's pages. */

/* Fails for one that is not read, by its name. */
bool fp_check_page_codec(int codec, fp_error *error);

/* Any part of a Snappy stream, without decompressing the rest. Its writers compress each 64 KiB
 * alone. The format does not promise that, so a pass over the tags checks it as far as is needed.
 */

enum { FP_SNAPPY_KEPT_BLOCKS = 4 };

/* Start with a zeroed one. It keeps its memory from stream to stream. */
typedef struct {
    fp_source *packed;
    int64_t size;   /* once decompressed */
    fp_ints starts; /* in `packed`, of each block that was checked and of the one after */
    fp_byte_array input;
    struct {
        fp_byte_array bytes; /* none where it is free */
        size_t number;
    } kept[FP_SNAPPY_KEPT_BLOCKS];
    size_t oldest;
} fp_snappy_blocks;

/* A page's bytes as they were before compression: all in memory, or read in place. */

/* Start with a zeroed one, which must not move. It keeps its memory from page to page. */
typedef struct {
    fp_page_header header;
    fp_source *file;
    int codec;
    fp_source stored;           /* without the levels of a V2 page, as is `plain` */
    fp_source plain;            /* it can be read as far as fp_page_reach has gone */
    bool is_loaded, is_damaged; /* the second: loading it has failed, and would again */
    fp_byte_array memory;       /* all of `plain`, once it is loaded */
    fp_snappy_blocks blocks;

    int64_t first_value;  /* where the values start in `plain` */
    fp_ints value_starts; /* of those with lengths of their own, as far as they are known */
} fp_page;

static inline bool fp_fail_on_page(fp_error *error) {
    return fp_fail(error, FP_CORRUPT, "a page is damaged");
}

/* Turns to a page, and reads nothing yet. What is known of the same page is kept. */
void fp_page_start(fp_page *page, fp_source *file, const fp_page_header *header, int codec);

/* Decompresses it whole, and checks its checksum if it has one. */
bool fp_page_load(fp_page *page, fp_error *error);

/* Makes its first `end` bytes readable, and loads it only where its codec leaves no other way. */
bool fp_page_reach(fp_page *page, int64_t end, fp_error *error);

bool fp_page_read(fp_page *page, int64_t position, void *data, size_t size, fp_error *error);

/* Where a value of the plain encoding lies. A `width` of 0: each is behind its length. */
bool fp_page_find_value(fp_page *page, size_t width, int64_t number, fp_range *place,
                        fp_error *error);

void fp_page_free(fp_page *page);

#endif
