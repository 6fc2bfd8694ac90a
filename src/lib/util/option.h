/* Options. Each is declared once, as an entry of a table, which gives its name, type, range,
 * default and help, and the offset of its field in a settings struct. Command-line flags, YAML
 * keys, --help and shell completion are all made from these tables. */
#ifndef FP_UTIL_OPTION_H
#define FP_UTIL_OPTION_H

#include "lib/util/error.h"
#include "lib/util/limits.h"
#include "lib/util/text.h"

/* Each comment gives the C type of the option's field. */
typedef enum {
    FP_OPTION_FLAG,     /* bool */
    FP_OPTION_INT,      /* int64_t, from min to max */
    FP_OPTION_REAL,     /* double, from min to max */
    FP_OPTION_RATIO,    /* fp_ratio, positive */
    FP_OPTION_CHOICE,   /* int: an index into the words of `argument`, such as "kn|kn+1" */
    FP_OPTION_INT_LIST, /* fp_int_list, each from min to max */
    FP_OPTION_STRING,   /* const char *, pointing at the text given */
    FP_OPTION_CUSTOM,   /* whatever `parse` fills */
} fp_option_type;

typedef struct {
    size_t count;
    int64_t at[FP_MAX_LIST_VALUES];
} fp_int_list;

/* A table ends with an entry that has no name. */
typedef struct {
    const char *name;         /* the long option; with _ for -, also the YAML key */
    const char *argument;     /* its placeholder in the help, such as "N"; NULL for a flag */
    const char *default_text; /* the default, as a user would write it */
    const char *help;
    /* Optional, for choices that come from a registry instead of `argument`. Returns the name at
     * an index, "" for an entry that cannot be chosen, or NULL past the last entry. */
    const char *(*choice)(size_t index);
    const char *(*advise)(
        fp_text text); /* optional: what to do instead of a wrong choice, or NULL */
    bool (*parse)(void *field, const char *text, fp_error *error); /* for FP_OPTION_CUSTOM */
    size_t offset; /* of the field in the settings struct */
    double min, max;
    fp_option_type type;
    /* Options with different nonzero values cannot be used together, such as -n (1) and --rate (2).
     * See FP_ALTERNATIVE for several such groups in one table. */
    int alternative;
    char letter; /* the short option, or 0 */
    bool required;
    bool repeats;      /* may be given several times, and every value counts */
    bool negatable;    /* a flag that also has a --no- form */
    bool keeps_output; /* has no effect on the output, so it may change when a job resumes */
    bool common;       /* -h shows it too, and not only --help */
} fp_option;

/* Sets the option's field in `settings`. A flag takes "true" or "false". */
bool fp_option_set(const fp_option *option, void *settings, const char *text, fp_error *error);

/* True if `given` equals `name`, where _ may stand for -: num_frames matches num-frames. */
bool fp_is_called(const char *name, const char *given);

const fp_option *fp_option_find(const fp_option *table, const char *name);

enum { FP_LONGEST_ARGUMENT = 256 };

/* The option's argument as the help shows it. A registry's choices are listed in `memory`. */
const char *fp_option_argument(const fp_option *option, char memory[FP_LONGEST_ARGUMENT]);

/* Finds `text` among the option's choices. The error lists them, and suggests the nearest. */
bool fp_parse_choice(const fp_option *option, fp_text text, int *index, fp_error *error);

/* Parses comma-separated whole numbers, each from `min` to `max`. */
bool fp_parse_int_list(fp_text text, double min, double max, fp_int_list *list, fp_error *error);

#endif
