/* The column names that mean something to framepick, in any letter case. */
#ifndef FP_TABLE_NAMES_H
#define FP_TABLE_NAMES_H

#include "lib/util/text.h"
#include "table/row.h"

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

#endif
