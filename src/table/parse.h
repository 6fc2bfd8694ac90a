/* Items into rows. */
#ifndef FP_TABLE_PARSE_H
#define FP_TABLE_PARSE_H

#include "table/parser.h"

/* Fills parser->row. After a failure it still has the path, where one was found. */
bool fp_parse_item(fp_parser *parser, const fp_item *item, fp_error *error);

void fp_parser_free(fp_parser *parser);

#endif
