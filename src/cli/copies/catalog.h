/* The tables around `pack`: which copies a row asks for, and the record of each. */
#ifndef FP_CLI_COPIES_CATALOG_H
#define FP_CLI_COPIES_CATALOG_H

#include "cli/copies/copy.h"
#include "lib/video/count/count.h"
#include "table/parser.h"

/* Set `crops_bars`, and zero the rest. It keeps its memory from row to row. */
typedef struct {
    bool crops_bars;

    fp_ints indices; /* the row's; empty if it has none */
    fp_copies copies;
    fp_ranges clips;
    fp_ints origins;
    fp_record record;
} fp_copy_catalog;

/* Reads the parser's row, and applies --where as far as that needs no video. */
bool fp_read_source_row(fp_copy_catalog *catalog, fp_parser *parser, fp_error *error);

/* Then fills `copies` with those that meet --where, without their geometries and names. `source`
 * is the video's count, with reliable times. */
bool fp_find_copies(fp_copy_catalog *catalog, fp_parser *parser, const fp_count *source,
                    fp_error *error);

/* Appends a copy's record as a line of JSON. `facts` are those of its file, which is at `path`. */
bool fp_put_copy_record(fp_copy_catalog *catalog, fp_parser *parser, const fp_copy *copy,
                        fp_text path, const fp_video_info *facts, fp_buffer *out, fp_error *error);

void fp_copy_catalog_free(fp_copy_catalog *catalog);

#endif
