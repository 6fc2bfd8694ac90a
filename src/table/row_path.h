/* Which path a row stands for. */
#ifndef FP_TABLE_ROW_PATH_H
#define FP_TABLE_ROW_PATH_H

#include "table/format.h"

/* Spaces and quotes around a typed path are dropped, unless a file really has them. */
fp_text fp_tidy_path(const fp_inputs *inputs, fp_text path);

/* For a row with columns: gives it the path of its path column, or of the template. */
bool fp_find_path(fp_parser *parser, fp_error *error);

bool fp_check_path(const fp_inputs *inputs, fp_row *row, fp_error *error);

/* An fp_template_lookup over the cells of an fp_parser's row. */
bool fp_parser_lookup(void *parser, fp_text name, fp_text *value, fp_error *error);

/* Gives the row its `address`, and leaves in its path only what may be written. */
void fp_hide_secrets_of_path(fp_parser *parser);

#endif
