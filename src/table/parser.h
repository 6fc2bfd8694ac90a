/* Parsing an item into a row. A parser holds one row at a time, and the memory for its text. */
#ifndef FP_TABLE_PARSER_H
#define FP_TABLE_PARSER_H

#include "framepick.h"
#include "lib/sampler/clips.h"
#include "table/columns.h"
#include "table/format.h"
#include "table/layout.h"
#include "table/per_clip.h"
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

/* Set `layout`, and zero the rest. A parser keeps its memory from row to row. */
struct fp_parser {
    const fp_layout *layout;
    fp_row row;
    fp_text original; /* the row's JSON text, once it has been validated */
    fp_clip_bounds clips;
    fp_clip_bounds replaced_clips; /* the row's own clips, if an option overrides them */
    fp_clip_lists lists;           /* empty until the row's user reads them */
    fp_filtering filtering;        /* what --where has done to the row */
    fp_buffer memory; /* decoded text; reserved in advance, so it never moves during a row */
    fp_buffer built_path, public_path, scratch;
    struct {
        fp_cached_key *at; /* by position in the object */
        size_t count, capacity;
    } keys;
};

/* Fills parser->row. After a failure, the row still has its path if one was found. */
bool fp_parse_item(fp_parser *parser, const fp_item *item, fp_error *error);

/* For formats: adds the members of a JSON object to the row's cells. */
bool fp_split_object(fp_parser *parser, fp_text object, fp_error *error);

/* For formats: removes the spaces and quotes around a typed path, unless a file has that name. */
fp_text fp_tidy_path(const fp_inputs *inputs, fp_text path);

/* An fp_template_lookup that finds names among the cells of the parser's row. */
bool fp_parser_lookup(void *parser, fp_text name, fp_text *value, fp_error *error);

void fp_parser_free(fp_parser *parser);

#endif
