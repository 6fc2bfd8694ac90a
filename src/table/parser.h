/* One row while it is being understood, and the memory that its text lives in. */
#ifndef FP_TABLE_PARSER_H
#define FP_TABLE_PARSER_H

#include "framepick.h"
#include "lib/sampler/clips.h"
#include "table/columns.h"
#include "table/format.h"
#include "table/layout.h"
#include "table/row.h"
#include "table/stream.h"
#include "text/buffer.h"

/* A key of the previous JSON row. Rows nearly always have the same keys in the same order, so one
 * comparison replaces scanning the key and looking up its name. */
typedef struct {
    char text[48]; /* all that stood between the previous value and this one: ,"frames": */
    uint8_t size;  /* 0 where no key is cached */
    uint8_t name_start, name_size;
    bool reserved;
    fp_field_id field;
} fp_cached_key;

/* Start with `layout` set and the rest zeroed. It keeps its memory from row to row. */
struct fp_parser {
    const fp_layout *layout;
    fp_row row;
    fp_text original; /* the row's JSON, once that has proved sound */
    fp_clip_bounds clips;
    fp_clip_bounds replaced_clips; /* the row's own, where an option names others */
    fp_buffer memory;              /* never moves during a row */
    fp_buffer built_path, public_path, scratch;
    struct {
        fp_cached_key *at; /* by position in the object */
        size_t count, capacity;
    } keys;
};

/* Rows that are JSON, whatever stands between them. */

/* Adds an object's members to the row's cells. */
bool fp_split_object(fp_parser *parser, fp_text object, fp_error *error);

/* Which path a row stands for. */

/* Spaces and quotes around a typed path are dropped, unless a file really has them. */
fp_text fp_tidy_path(const fp_inputs *inputs, fp_text path);

/* An fp_template_lookup over the cells of an fp_parser's row. */
bool fp_parser_lookup(void *parser, fp_text name, fp_text *value, fp_error *error);

/* Items into rows. */

/* Fills parser->row. After a failure it still has the path, where one was found. */
bool fp_parse_item(fp_parser *parser, const fp_item *item, fp_error *error);

void fp_parser_free(fp_parser *parser);

#endif
