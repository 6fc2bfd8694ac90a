/* A setting with the place that it came from, so that a message need never show its text. */
#ifndef FP_REMOTE_AWS_VALUE_H
#define FP_REMOTE_AWS_VALUE_H

#include "lib/util/error.h"
#include "lib/util/text.h"

typedef struct {
    const char *name;
    fp_text text;     /* empty where it is not set */
    const char *file; /* or NULL */
    int line;
} fp_aws_value;

fp_aws_value fp_aws_variable(const char *name);

/* The first, if it is set. */
static inline fp_aws_value fp_aws_either(fp_aws_value first, fp_aws_value second) {
    return first.text.size ? first : second;
}

/* Puts the value's file, line and name before the error's message, and returns false. */
bool fp_aws_blame(fp_aws_value value, fp_error *error);

/* The same, with a new message. */
#define fp_aws_refuse(value, error, ...) \
    (fp_error_set(error, FP_UNREADABLE, __VA_ARGS__), fp_aws_blame(value, error), false)

/* Copies it with a NUL, unless it is too long or holds a control character. */
bool fp_aws_copy(char *out, size_t capacity, fp_aws_value value, fp_error *error);

bool fp_aws_has_controls(fp_text text);

/* Whether it holds only letters, digits and those marks. */
bool fp_aws_is_word(fp_text text, const char *marks);

#endif
