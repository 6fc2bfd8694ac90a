/* The profile that the environment names, in AWS's two files. */
#ifndef FP_REMOTE_AWS_PROFILE_H
#define FP_REMOTE_AWS_PROFILE_H

#include "lib/remote/aws/ini.h"
#include "lib/remote/aws/value.h"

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
