/* When keys expire, in ISO 8601. */
#ifndef FP_REMOTE_AWS_CREDENTIALS_H
#define FP_REMOTE_AWS_CREDENTIALS_H

#include "lib/remote/aws/profile.h"
#include "lib/util/array.h"
#include "lib/util/error.h"
#include "lib/util/text.h"

/* Such as 2030-01-31T12:00:00.5+01:00, into whole seconds since 1970. No zone means UTC. */
bool fp_aws_parse_expiry(fp_text text, int64_t *seconds);

/* The keys that sign requests, checked so that they can go into headers. */

typedef struct {
    char id[256]; /* empty for anonymous access */
    char secret[256];
    char token[16384]; /* of a session, or empty */
    int64_t expires;   /* in seconds since 1970; 0 for never */
} fp_aws_keys;

typedef struct {
    fp_aws_value id, secret, token, expiry;
} fp_aws_key_values;

/* Whether either half of a pair is there. */
static inline bool fp_aws_has_keys(const fp_aws_key_values *values) {
    return values->id.text.size || values->secret.text.size;
}

bool fp_aws_take_keys(fp_aws_keys *keys, const fp_aws_key_values *values, fp_error *error);

/* From the JSON that a credential_process prints. */
bool fp_aws_parse_keys(fp_aws_keys *keys, fp_text json, fp_error *error);

/* A command line into its words, as Python's shlex.split has them: quotes and backslashes count,
 * and nothing is expanded. */

/* At least one word, and then NULL, in one block for free(). Returns NULL where it fails. */
char **fp_aws_split_command(fp_text line, fp_error *error);

/* Running a program for what it prints. */

typedef struct {
    char *const *words; /* they end with NULL; the first is looked for in PATH */
    int timeout_seconds;
    size_t max_output_bytes;
    fp_heartbeat heartbeat;
} fp_aws_process;

/* Appends its standard output. It has no input, and its standard error is dropped. Past a limit, or
 * when the heartbeat says to stop, it is killed. No message holds a word or any output. */
bool fp_aws_run(const fp_aws_process *process, fp_byte_array *output, fp_error *error);

/* Where S3 is, and the keys to it, from AWS's environment variables and profiles. */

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
