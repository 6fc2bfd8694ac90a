/* A page's bytes as they were before compression: all in memory, or read in place. */
#ifndef FP_PARQUET_PAGE_H
#define FP_PARQUET_PAGE_H

#include "lib/parquet/page_header.h"
#include "lib/parquet/snappy_blocks.h"
#include "lib/util/bytes.h"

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
