/* A setting with the place that it came from, so that a message need never show its text. */
#ifndef FP_REMOTE_AWS_PROFILE_H
#define FP_REMOTE_AWS_PROFILE_H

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


/* The profile that the environment names, in AWS's two files. */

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

typedef struct {
    char path[4096];
    bool is_config; /* where a profile's section is [profile NAME] */
    fp_byte_array text;
    fp_aws_entries entries;
} fp_aws_file;

typedef struct {
    fp_text name;
    fp_aws_file credentials, config;
} fp_aws_profile;

/* Start with a zeroed one, and free it whatever the result. Values live as long as it does. A file
 * may be absent, and so may the default profile unless it was named. */
bool fp_aws_profile_load(fp_aws_profile *profile, fp_error *error);
void fp_aws_profile_free(fp_aws_profile *profile);

/* From one of the profile's files. */
fp_aws_value fp_aws_profile_value_in(const fp_aws_profile *profile, const fp_aws_file *file,
                                     const char *name);

/* From the credentials file, or else the config file. */
fp_aws_value fp_aws_profile_value(const fp_aws_profile *profile, const char *name);

/* From under `s3 =`, in the profile's services section or else in the profile. It fails where the
 * profile names a section that does not exist. */
bool fp_aws_profile_s3_value(const fp_aws_profile *profile, const char *name, fp_aws_value *value,
                             fp_error *error);

#endif
