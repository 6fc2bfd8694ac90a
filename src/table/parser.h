/* Items into rows. */
#ifndef FP_TABLE_PARSER_H
#define FP_TABLE_PARSER_H

#include "table/list.h"
#include "table/names.h"

/* What the rows of a run have in common. Parsers on any thread may share it. */
typedef struct {
    const fp_inputs *inputs;
    fp_names names;
    fp_cells header; /* a table's columns, without values */
    fp_buffer header_text;
    bool labels_are_lists;
    bool has_spare_columns; /* unnamed ones at the end, which count only where a row fills them */
    bool is_ours;           /* a table that framepick wrote, and so guarded */
    bool has_samplers;      /* a manifest's table */
    bool expands_extra;     /* a table of framepick's own, whose last column holds further fields */
} fp_layout;

/* For a layout whose `inputs` and `names` are set: takes the list's columns, and checks them. */
bool fp_layout_take(fp_layout *layout, const fp_list *list, fp_error *error);
void fp_layout_free(fp_layout *layout);

/* Start with `layout` set and the rest zeroed. It keeps its memory from row to row. */
typedef struct {
    const fp_layout *layout;
    fp_row row;
    fp_text original; /* the row's JSON, once that has proved sound */
    fp_clip_bounds clips;
    fp_buffer memory; /* never moves during a row */
    fp_buffer built_path, scratch;
} fp_parser;

/* Fills parser->row. After a failure it still has the path, where one was found. */
bool fp_parse_item(fp_parser *parser, const fp_item *item, fp_error *error);

/* Appends the row just parsed as one JSON value, for a reject. */
void fp_put_original_row(fp_parser *parser, const fp_item *item, fp_buffer *out);

/* An fp_template_lookup over the cells of an fp_parser's row. */
bool fp_parser_lookup(void *parser, fp_text name, fp_text *value, fp_error *error);

void fp_parser_free(fp_parser *parser);

#endif
