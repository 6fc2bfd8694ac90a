/* Column names: which of them mean something to framepick, what the others are called in the
 * output, and how paths are built from columns. Names match in any letter case. */
#ifndef FP_TABLE_COLUMNS_H
#define FP_TABLE_COLUMNS_H

#include "lib/util/error.h"
#include "lib/util/text.h"
#include "table/inputs.h"
#include "table/row.h"
#include "text/buffer.h"

#define FP_PATH_COLUMNS "path, video, video_path, file, filename, filepath"

/* Hugging Face's path column, which is relative to the table's folder. It is used only if the table
 * has none of FP_PATH_COLUMNS. */
#define FP_FILE_NAME "file_name"

#define FP_NO_PATH_COLUMN \
    FP_PATH_COLUMNS " or " FP_FILE_NAME ": give --path-column or --path-template"

/* Whether the name is one of FP_PATH_COLUMNS. */
bool fp_is_path_column(fp_text name);

typedef struct {
    fp_text text;
    fp_field_id field;
    bool reserved;
} fp_name;

/* A hash table of the names that framepick knows. */
typedef struct {
    fp_name slots[256];
} fp_names;

/* Fills a zeroed table with all names except the samplers' fields and the optional fields. The
 * names of the scores are known, but not reserved. */
void fp_names_start(fp_names *names);

/* Adds and reserves the name of a sampler's field, an optional field or a score. Call it before any
 * row is parsed. The name must outlive the table. */
void fp_names_reserve(fp_names *names, fp_text name, fp_field_id field);

/* Sets the cell's `field` and `reserved` from its name. */
void fp_names_classify(const fp_names *names, fp_cell *cell);

/* Fills row->by_field, which must be zeroed, from cells that have been classified. The options
 * choose the columns for the path and the clips. Fails if a column that the options name is
 * missing, or if two columns mean the same and the run needs that field. */
bool fp_columns_assign(const fp_inputs *inputs, fp_row *row, fp_error *error);

/* Whether framepick wrote the row. */
static inline bool fp_row_is_ours(const fp_row *row) {
    return row->by_field[FP_COUNTED_BY] || row->by_field[FP_SAMPLER] || row->by_field[FP_INDICES];
}

/* Finds a cell by its name, or returns NULL. An exact match wins over one in another letter
 * case. */
fp_cell *fp_columns_find(const fp_cells *cells, fp_text name);

/* Gives each cell with a reserved name that is copied to the output enough input_ prefixes to make
 * its name unique. */
void fp_columns_prefix(fp_cells *cells);

/* Adds "; the columns are: ..." to the message, and returns false. */
bool fp_columns_list(const fp_cells *cells, fp_error *error);

/* Templates build a path from a row: {label}/{id}_{start:06d}.mp4. {{ and }} are literal braces. */

/* Looks up a name in a template. The value must stay valid until the next call. */
typedef bool fp_template_lookup(void *context, fp_text name, fp_text *value, fp_error *error);

/* Appends the expanded template. A mistake in the template itself is FP_FATAL. */
bool fp_template_expand(const char *template, fp_template_lookup *lookup, void *context,
                        fp_buffer *out, fp_error *error);

/* Checks the syntax of a template. */
bool fp_template_check(const char *template, fp_error *error);

/* Whether a header has the columns that the paths come from. Each name is ended by a NUL. */
bool fp_names_give_paths(const fp_inputs *inputs, fp_text names, fp_error *error);

/* Like fp_names_give_paths, but the error is FP_FATAL and lists the columns. */
bool fp_check_path_columns(const fp_inputs *inputs, fp_text names, fp_error *error);

#endif
