/* A typed value in a record. It does not own its text or its list. */
#ifndef FP_TABLE_VALUE_H
#define FP_TABLE_VALUE_H

#include "text/buffer.h"

typedef enum {
    FP_TYPE_NONE, /* no value */
    FP_TYPE_INT,
    FP_TYPE_BOOL, /* in `number` */
    FP_TYPE_REAL,
    FP_TYPE_SECONDS, /* a real, written to six decimals */
    FP_TYPE_TEXT,
    FP_TYPE_WARNINGS, /* a set of warning bits, in `number` */
    FP_TYPE_INT_LIST,
    FP_TYPE_RANGE_LIST,
    FP_TYPE_BOX_LIST,
    FP_TYPE_SECONDS_LIST,
    FP_TYPE_SCORE_LIST, /* reals, each written as fp_score_value says */
    FP_TYPE_TEXT_LIST,  /* strings in `text`, each ended by a NUL */
    FP_TYPE_JSON,       /* validated JSON, which is copied as it was spelled */
    FP_TYPE_LOOSE_JSON, /* the same, but it may hold white space, NaN or Infinity */
} fp_type;

typedef struct {
    fp_type type;
    union {
        int64_t number;
        double real;
        fp_text text;
        struct {
            const void *at; /* int64_t, fp_range, fp_rect or double */
            size_t count;
        } list;
    };
} fp_value;

static inline fp_value fp_int_value(int64_t number) {
    return (fp_value){.type = FP_TYPE_INT, .number = number};
}

static inline fp_value fp_text_value(fp_text text) {
    return (fp_value){.type = FP_TYPE_TEXT, .text = text};
}

static inline fp_value fp_list_value(fp_type type, const void *at, size_t count) {
    return (fp_value){.type = type, .list = {.at = at, .count = count}};
}

/* The value to write for a score. A score that is within rounding error of six decimals is written
 * with six, since another tool's parser may have changed its last bit. A user's own score that
 * really has more decimals keeps them. */
fp_value fp_score_value(double score);

/* Appends the value as JSON, without white space. */
void fp_put_json_value(fp_buffer *out, const fp_value *value);

/* Returns the value as a table's cell shows it: text without quotes, nothing for null, and anything
 * else as JSON, in which case *is_json is set. It empties `memory`, and the result may point into
 * it. */
fp_text fp_value_text(const fp_value *value, fp_buffer *memory, bool *is_json);

#endif
