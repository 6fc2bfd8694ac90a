/* Where S3 is, and the keys to it, from AWS's environment variables and profiles. */
#ifndef FP_REMOTE_AWS_SETTINGS_H
#define FP_REMOTE_AWS_SETTINGS_H

#include "lib/remote/aws/keys.h"
#include "lib/util/error.h"
#include "lib/util/heartbeat.h"

/* The profile's addressing_style. */
#define FP_S3_ADDRESSING_NAMES "auto|virtual|path"
typedef enum { FP_S3_AUTO, FP_S3_VIRTUAL, FP_S3_BY_PATH } fp_s3_addressing;

typedef struct {
    fp_aws_keys keys;
    fp_s3_addressing addressing;
    char config_path[4096], credentials_path[4096]; /* of the files, which may be absent */
    char region[64];      /* us-east-1 where nothing says; only letters, digits, - and _ */
    char endpoint[1024];  /* as it was given, or empty for AWS's own */
    char ca_bundle[4096]; /* a path, or empty */
} fp_aws_settings;

/* Reads the environment and the profile's files afresh, and runs its credential_process, during
 * which the heartbeat is called. It fails with FP_UNREADABLE, or FP_CANCELLED, and no message holds
 * a secret. */
bool fp_aws_load_settings(fp_aws_settings *settings, fp_heartbeat heartbeat, fp_error *error);

#endif
