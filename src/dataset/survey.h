/* Finds out which items a dataset's rows give at the cursor's epoch, and their shapes, without
 * reading pictures. That numbers the items, lets them be batched, and finds a replacement for one
 * that fails. */
#ifndef FP_DATASET_SURVEY_H
#define FP_DATASET_SURVEY_H

#include "dataset/batches.h"
#include "dataset/cursor.h"
#include "dataset/framing.h"

/* Set the first two members, and zero the rest. */
typedef struct {
    fp_cursor *cursor;
    const fp_framing *framing; /* NULL if the shapes are not wanted */

    struct {
        fp_item_shape *at;
        size_t count, capacity;
    } shapes;            /* of all items so far, if they are wanted */
    fp_ints clip_hashes; /* of the current row's items, for their random crops */
    fp_rects boxes;      /* the same, with `crops_bars`; zeros for an item that has none */
    fp_buffer box_texts[2];
    int64_t row_items, row_bytes;
} fp_survey;

/* Counts the row's items in `row_items`, and adds their shapes. If the row is rejected it fails,
 * but may still have items: those that are long enough, or a manifest's bad record. */
bool fp_survey_row(fp_survey *survey, size_t row, fp_error *error);

/* Sets each row's number of items, and whether the sampler rejected it. */
bool fp_survey_rows(fp_survey *survey, int64_t *counts, bool *rejected, fp_error *error);

/* A search for an item that can stand in for one that has failed. It goes through the rows in an
 * order that depends only on the seed, the epoch and the failed item. */
typedef struct {
    /* The failed item. A shape of zeros is looked up. Zero the other members at first. */
    int64_t failed_row, failed_number;
    fp_item_shape shape;
    int64_t steps, failures;
    /* The latest result: item `number` of a row that has `count`. A count of 0 means none. */
    int64_t row, number, count;
} fp_replacement;

/* Finds the next candidate. Items of other videos with the same shape come first. Then come any
 * with as many frames, which the caller must read at the wanted size. There is none after
 * FP_MAX_FAILURES_IN_A_ROW. */
bool fp_find_replacement(fp_survey *survey, fp_replacement *search, fp_error *error);

void fp_survey_free(fp_survey *survey);

#endif
