/* The column names that mean something to framepick, in any letter case. */
#ifndef FP_TABLE_COLUMNS_H
#define FP_TABLE_COLUMNS_H

#include "lib/util/error.h"
#include "lib/util/text.h"
#include "table/inputs.h"
#include "table/row.h"
#include "text/buffer.h"

#define FP_PATH_COLUMNS "path, video, video_path, file, filename, filepath"

/* Hugging Face's: a path from the table's own folder, which counts where there is none of those. */
#define FP_FILE_NAME "file_name"

#define FP_NO_PATH_COLUMN \
    FP_PATH_COLUMNS " or " FP_FILE_NAME ": give --path-column or --path-template"

/* Whether it is one of FP_PATH_COLUMNS. */
bool fp_is_path_column(fp_text name);

typedef struct {
    fp_text text;
    fp_field_id field;
    bool reserved;
} fp_name;

typedef struct {
    fp_name slots[256];
} fp_names;

/* Fills a zeroed table with every name but the samplers' fields and the optional ones. Those
 * of the scores are known, but not reserved. */
void fp_names_start(fp_names *names);

/* Reserves one of those. The name must outlive the table. */
void fp_names_reserve(fp_names *names, fp_text name, fp_field_id field);

/* Sets the cell's `field` and `reserved` from its name. */
void fp_names_classify(const fp_names *names, fp_cell *cell);

/* Which of a row's columns are framepick's business, and what the others are called in a record. */

/* Fills row->by_field, which must be zeroed, from classified cells. The path and clips get the
 * column that the options choose. Fails where a column that matters is missing or has a rival. */
bool fp_columns_assign(const fp_inputs *inputs, fp_row *row, fp_error *error);

/* Whether framepick wrote the row. */
static inline bool fp_row_is_ours(const fp_row *row) {
    return row->by_field[FP_COUNTED_BY] || row->by_field[FP_SAMPLER] || row->by_field[FP_INDICES];
}

/* The cell with a name: as written if there is one, else in any letter case. */
fp_cell *fp_columns_find(const fp_cells *cells, fp_text name);

/* Gives each reserved name that is passed through enough input_ prefixes to be unique. */
void fp_columns_prefix(fp_cells *cells);

/* Adds "; the columns are: ..." to the message, and returns false. */
bool fp_columns_list(const fp_cells *cells, fp_error *error);

/* Paths built from a row: {label}/{id}_{start:06d}.mp4. {{ and }} are the braces themselves. */

/* Gives the value of a name, valid until the next call. */
typedef bool fp_template_lookup(void *context, fp_text name, fp_text *value, fp_error *error);

/* Appends the result. A fault in the template itself is FP_FATAL. */
bool fp_template_expand(const char *template, fp_template_lookup *lookup, void *context,
                        fp_buffer *out, fp_error *error);

bool fp_template_check(const char *template, fp_error *error);

/* Whether a table's header can give its rows their paths. `names` are each ended by a NUL. */

bool fp_names_give_paths(const fp_inputs *inputs, fp_text names, fp_error *error);

/* The same, with the names in the message. */
bool fp_check_path_columns(const fp_inputs *inputs, fp_text names, fp_error *error);

#endif
