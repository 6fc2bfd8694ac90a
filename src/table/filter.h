/* The conditions of --where. One that a row or record does not meet is FP_FILTERED. */
#ifndef FP_TABLE_FILTER_H
#define FP_TABLE_FILTER_H

#include "lib/util/error.h"
#include "lib/util/limits.h"
#include "table/columns.h"
#include "table/record.h"

typedef struct {
    const char *text; /* as it was given; the next two lie in it */
    fp_text name, value;
    bool takes_less, takes_equal, takes_greater;
    bool is_number, is_null; /* the value, unless it was in quotes */
    double number;
    fp_field_id field; /* FP_NO_FIELD for a column of the row */
    fp_field_id score; /* of FP_CLIP_SCORES, if it has such a name; else FP_NO_FIELD */
} fp_comparison;

/* A zeroed one lets everything through. */
typedef struct {
    fp_comparison at[FP_MAX_CONDITIONS];
    size_t count;
} fp_filter;

/* An fp_option's `parse`: adds FIELD OP VALUE, which must outlive the filter. */
bool fp_filter_add(void *filter, const char *text, fp_error *error);

/* Before the filter is used: tells framepick's own fields from the rows' columns. */
void fp_filter_classify(fp_filter *filter, const fp_names *names);

/* The conditions on the row's path and columns. Those on its scores must hold for some clip. */
bool fp_filter_row(const fp_filter *filter, const fp_row *row, fp_buffer *scratch, fp_error *error);

/* For a row that failed: makes it FP_FILTERED, if a column that it has shows that it is unwanted.
 */
void fp_filter_excuse(const fp_filter *filter, const fp_row *row, fp_buffer *scratch,
                      fp_error *error);

/* The conditions on the scores that are known, for one of their clips. */
bool fp_filter_clip(const fp_filter *filter, const fp_scores *scores, size_t clip,
                    fp_buffer *scratch, fp_error *error);

/* For an input whose last clip has just been filtered, as all others were. Always false. */
bool fp_fail_on_last_clip(const fp_scores *scores, fp_error *error);

/* The conditions on some of framepick's fields. */
bool fp_filter_record(const fp_filter *filter, fp_field_set fields, const fp_row *row,
                      const fp_record *record, fp_buffer *scratch, fp_error *error);

#endif
