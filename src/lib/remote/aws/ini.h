/* The syntax of AWS's config and credentials files: Python's configparser, with one level of
 * nesting. A comment has a line of its own. */
#ifndef FP_REMOTE_AWS_INI_H
#define FP_REMOTE_AWS_INI_H

#include "lib/util/error.h"
#include "lib/util/text.h"

/* A section's header is an entry without a name. */
typedef struct {
    fp_text section; /* between its brackets */
    fp_text parent;  /* the name that it is indented under, or empty */
    fp_text name, value;
    int line;
} fp_aws_entry;

/* A zeroed one is empty, and `at` is for free(). */
typedef struct {
    fp_aws_entry *at;
    size_t count, capacity;
} fp_aws_entries;

/* The entries point into the text, whose comments become spaces. A message starts with the line. */
bool fp_aws_parse_ini(char *text, size_t size, fp_aws_entries *entries, fp_error *error);

#endif
