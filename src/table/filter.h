/* The conditions of --where.
 *
 * Each condition is tested as early as possible: those on columns before the video is opened, those
 * on scores for each clip, and the rest on records. A test that is not met fails with
 * FP_FILTERED. */
#ifndef FP_TABLE_FILTER_H
#define FP_TABLE_FILTER_H

#include "lib/util/error.h"
#include "lib/util/limits.h"
#include "table/columns.h"
#include "table/record.h"

typedef struct {
    const char *text; /* the whole condition; `name` and `value` point into it */
    fp_text name, value;
    bool takes_less, takes_equal, takes_greater;
    bool is_number, is_null; /* what `value` is; both false if it was in quotes */
    double number;
    fp_field_id field; /* FP_NO_FIELD for a column of the row */
    fp_field_id score; /* the score that `name` stands for, or FP_NO_FIELD */
} fp_comparison;

/* A zeroed filter lets everything through. */
typedef struct {
    fp_comparison at[FP_MAX_CONDITIONS];
    size_t count;
} fp_filter;

/* Adds a condition, FIELD OP VALUE. The text must outlive the filter. The signature is that of an
 * fp_option's `parse`. */
bool fp_filter_add(void *filter, const char *text, fp_error *error);

/* Decides which conditions are on framepick's fields and which on columns. Call it before any
 * test. */
void fp_filter_classify(fp_filter *filter, const fp_names *names);

/* Tests the conditions on the row's path and columns. Those on its scores must hold for at least
 * one clip. */
bool fp_filter_row(const fp_filter *filter, const fp_row *row, fp_buffer *scratch, fp_error *error);

/* For a row that has failed: changes the error to FP_FILTERED if the columns that were read show
 * that the row is unwanted anyway. */
void fp_filter_failed_row(const fp_filter *filter, const fp_row *row, fp_buffer *scratch,
                          fp_error *error);

/* Tests one clip against the conditions on the scores that are known. */
bool fp_filter_clip(const fp_filter *filter, const fp_scores *scores, size_t clip,
                    fp_buffer *scratch, fp_error *error);

/* Completes the message for an input all of whose clips were filtered. Returns false. */
bool fp_fail_on_last_clip(const fp_scores *scores, fp_error *error);

/* Tests a record against the conditions on the given fields. */
bool fp_filter_record(const fp_filter *filter, fp_field_set fields, const fp_row *row,
                      const fp_record *record, fp_buffer *scratch, fp_error *error);

#endif
