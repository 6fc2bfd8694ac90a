/* Reads AWS's settings from environment variables and from the profile in ~/.aws/credentials and
 * ~/.aws/config, as botocore does. Each value remembers where it came from, so that a message can
 * point to it without showing its text, which may be a secret. */
#ifndef FP_REMOTE_AWS_PROFILE_H
#define FP_REMOTE_AWS_PROFILE_H

#include "lib/util/error.h"
#include "lib/util/text.h"

typedef struct {
    const char *name;
    fp_text text;     /* empty if it is not set */
    const char *file; /* NULL if it does not come from a file */
    int line;
} fp_aws_value;

/* The value of an environment variable. */
fp_aws_value fp_aws_variable(const char *name);

/* The first value if it is set, and else the second. */
static inline fp_aws_value fp_aws_either(fp_aws_value first, fp_aws_value second) {
    return first.text.size ? first : second;
}

/* Puts the value's file, line and name before the error's message, and returns false. */
bool fp_aws_fail_at(fp_aws_value value, fp_error *error);

/* The same, with a new message. */
#define fp_aws_refuse(value, error, ...) \
    (fp_error_set(error, FP_UNREADABLE, __VA_ARGS__), fp_aws_fail_at(value, error), false)

/* Copies the value as a string. Fails if it is too long or holds a control character. */
bool fp_aws_copy(char *out, size_t capacity, fp_aws_value value, fp_error *error);

bool fp_has_control_characters(fp_text text);

/* Whether the text holds only letters, digits and the characters of `marks`. */
bool fp_aws_is_word(fp_text text, const char *marks);

/* One NAME = VALUE of a file. A section's header is an entry without a name. */
typedef struct {
    fp_text section; /* the text between its brackets */
    fp_text parent;  /* the name that the entry is indented under, or empty */
    fp_text name, value;
    int line;
} fp_aws_entry;

typedef struct {
    fp_aws_entry *at;
    size_t count, capacity;
} fp_aws_entries;

typedef struct {
    char path[4096];
    bool is_config; /* in the config file, a profile's section is [profile NAME] and not [NAME] */
    fp_byte_array text;
    fp_aws_entries entries; /* they point into `text` */
} fp_aws_file;

typedef struct {
    fp_text name;
    fp_aws_file credentials, config;
} fp_aws_profile;

/* Loads the profile that AWS_PROFILE names, or else the default one. Either file may be absent, and
 * so may the default profile unless it was named. Start with a zeroed profile, and free it even
 * after a failure. Its values are valid until then. */
bool fp_aws_profile_load(fp_aws_profile *profile, fp_error *error);
void fp_aws_profile_free(fp_aws_profile *profile);

/* Looks a setting up in one of the profile's two files. */
fp_aws_value fp_aws_profile_value_in(const fp_aws_profile *profile, const fp_aws_file *file,
                                     const char *name);

/* Looks a setting up in the credentials file, and then in the config file. */
fp_aws_value fp_aws_profile_value(const fp_aws_profile *profile, const char *name);

/* Looks up a setting nested under `s3 =`: in the profile's [services NAME] section, and then in the
 * profile itself. Fails if the profile names a services section that does not exist. */
bool fp_aws_profile_s3_value(const fp_aws_profile *profile, const char *name, fp_aws_value *value,
                             fp_error *error);

#endif
