/* The conditions of --where.
 *
 * Each condition is tested as early as possible: those on columns before the video is opened, those
 * on scores and --per-clip columns for each clip, and the rest on records. A test that is not met
 * fails with FP_FILTERED. */
#ifndef FP_TABLE_FILTER_H
#define FP_TABLE_FILTER_H

#include "lib/util/error.h"
#include "lib/util/limits.h"
#include "table/columns.h"
#include "table/per_clip.h"
#include "table/record.h"

typedef struct {
    const char *text; /* the whole condition; `name` and `value` point into it */
    fp_text name, value;
    bool takes_less, takes_equal, takes_greater;
    bool searches;           /* ~ and !~, which are = and != for any part of the text */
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

/* A column's name may hold a ~, as in a~b>1. Makes the condition that has `name` before its next
 * operator, or returns false if the text has no other. */
bool fp_read_tilde_as_name(const fp_comparison *comparison, fp_comparison *other);

/* Decides which conditions are on framepick's fields and which on columns. Call it before any
 * test. */
void fp_filter_classify(fp_filter *filter, const fp_names *names);

/* What one condition has dropped. A row counts for the condition that drops the last of it. */
typedef struct {
    int64_t rows, clips, records;
    /* Rows that warnings!=NAME has kept although they have that warning, beside another. */
    int64_t misleading_rows;
} fp_drops;

/* The tests of one row. Start with a zeroed one. */
typedef struct {
    const fp_filter *filter;
    const fp_row *row;
    const fp_clip_lists *lists;

    const fp_clip_list *list_of[FP_MAX_CONDITIONS]; /* that each condition tests, or NULL */
    size_t unmet;                                   /* the condition that has failed last */
    fp_drops drops[FP_MAX_CONDITIONS];
    fp_buffer scratch;
} fp_filtering;

/* Call it for each row, before any test. */
void fp_filtering_start(fp_filtering *filtering, const fp_filter *filter, const fp_row *row,
                        const fp_clip_lists *lists);

/* Tests the conditions on the row's path and columns. Those on its scores and its --per-clip
 * columns must hold for at least one clip. */
bool fp_filter_row(fp_filtering *filtering, fp_error *error);

/* For a row that has failed: changes the error to FP_FILTERED if the columns that were read show
 * that the row is unwanted anyway. */
void fp_filter_failed_row(fp_filtering *filtering, fp_error *error);

/* Tests a clip against the conditions on the scores that are known and on the --per-clip columns.
 * It is `clip` among those of `scores`, and lies in the row's clip `origin`. */
bool fp_filter_clip(fp_filtering *filtering, const fp_scores *scores, size_t clip, size_t origin,
                    fp_error *error);

/* Completes the message for an input all of whose clips were filtered. Returns false. */
bool fp_fail_on_last_clip(size_t clip_count, fp_error *error);

/* Tests a record against the conditions on the given fields. */
bool fp_filter_record(fp_filtering *filtering, fp_field_set fields, const fp_record *record,
                      fp_error *error);

/* Adds what each condition has dropped of the row to `sums`. */
void fp_filtering_add_up(const fp_filtering *filtering, bool row_is_filtered, fp_drops *sums);

static inline void fp_drops_add(fp_drops *sum, const fp_drops *part) {
    sum->rows += part->rows;
    sum->clips += part->clips;
    sum->records += part->records;
    sum->misleading_rows += part->misleading_rows;
}

#endif
