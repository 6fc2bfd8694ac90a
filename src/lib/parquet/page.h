/* A page's header, and its bytes after decompression.
 *
 * A page can be loaded into memory whole. But one page may hold many videos, of which only a few
 * kilobytes are needed. So an uncompressed or Snappy page can also be read in place. */
#ifndef FP_PARQUET_PAGE_H
#define FP_PARQUET_PAGE_H

#include "lib/io/source.h"
#include "lib/util/array.h"
#include "lib/util/bytes.h"
#include "lib/util/error.h"

/* The size of the length that precedes a plain byte array, and a V1 page's levels. */
enum { FP_PARQUET_LENGTH_SIZE = 4 };

typedef struct {
    int type;
    int64_t start, end; /* the position in the file of the page's body, which follows the header */
    int64_t size;       /* of the body, once decompressed */
    int64_t entries;
    int encoding;
    bool has_crc, is_compressed;
    uint32_t crc;

    /* In a V1 page, the levels are compressed with the values, each kind after its size. */
    int repetition_encoding, definition_encoding;
    /* In a V2 page, the levels come first and are never compressed. */
    int64_t repetition_bytes, definition_bytes;
} fp_page_header;

/* Also checks that the page lies within the file. */
bool fp_page_header_read(fp_source *file, int64_t position, fp_page_header *header,
                         fp_error *error);

/* Fails with FP_UNSUPPORTED for a codec that framepick cannot decompress. */
bool fp_check_page_codec(int codec, fp_error *error);

enum { FP_SNAPPY_KEPT_BLOCKS = 4 };

/* Private to page.c: the state for reading a Snappy page in place. */
typedef struct {
    fp_source *packed;
    int64_t size;   /* once decompressed */
    fp_ints starts; /* the position in `packed` of each block checked so far, and of the next */
    fp_byte_array input;
    struct {
        fp_byte_array bytes; /* decompressed; empty if the slot is free */
        size_t number;
    } kept[FP_SNAPPY_KEPT_BLOCKS];
    size_t oldest;
} fp_snappy_blocks;

/* Start with a zeroed one, which must not move. It keeps its memory from page to page. */
typedef struct {
    fp_page_header header;
    fp_source *file;
    int codec;
    fp_source stored; /* the body as it is in the file, without a V2 page's levels */
    fp_source plain;  /* `stored`, decompressed; call fp_page_make_readable before reading it */
    bool is_loaded;
    bool is_damaged;      /* loading has failed, and would fail again */
    fp_byte_array memory; /* all of `plain`, once it is loaded */
    fp_snappy_blocks blocks;

    int64_t first_value;  /* where the values start in `plain` */
    fp_ints value_starts; /* the positions of the plain byte arrays found so far */
} fp_page;

static inline bool fp_fail_on_page(fp_error *error) {
    return fp_fail(error, FP_CORRUPT, "a page is damaged");
}

/* Switches to a page without reading it. If it is the current page, what was read is kept. The
 * codec must have passed fp_check_page_codec. */
void fp_page_start(fp_page *page, fp_source *file, const fp_page_header *header, int codec);

/* Decompresses the whole page into `memory`, and verifies its checksum if it has one. */
bool fp_page_load(fp_page *page, fp_error *error);

/* Makes the first `end` bytes of `plain` readable. It loads the page only if the codec leaves no
 * other way. */
bool fp_page_make_readable(fp_page *page, int64_t end, fp_error *error);

/* Reads exactly `size` bytes of `plain`. */
bool fp_page_read(fp_page *page, int64_t position, void *data, size_t size, fp_error *error);

/* Finds the value with index `number` in a page of the plain encoding, and makes it readable. A
 * `width` of 0 means that each value is preceded by its length. */
bool fp_page_find_value(fp_page *page, size_t width, int64_t number, fp_range *range,
                        fp_error *error);

void fp_page_free(fp_page *page);

#endif
