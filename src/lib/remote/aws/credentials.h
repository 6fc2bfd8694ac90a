/* Finds S3's endpoint and region and the keys that sign requests, in the same places and order as
 * AWS's own tools: the environment, the credentials file, a credential_process, and the config
 * file. */
#ifndef FP_REMOTE_AWS_CREDENTIALS_H
#define FP_REMOTE_AWS_CREDENTIALS_H

#include "lib/util/error.h"
#include "lib/util/text.h"

/* The id and token have been checked to be safe in a header. */
typedef struct {
    char id[256]; /* empty for anonymous access */
    char secret[256];
    char token[16384]; /* of a session, or empty */
    int64_t expires;   /* in seconds since 1970; 0 for never */
} fp_aws_keys;

/* The profile's addressing_style: BUCKET.HOST is virtual, and HOST/BUCKET is by path. */
typedef enum { FP_S3_AUTO, FP_S3_VIRTUAL, FP_S3_BY_PATH } fp_s3_addressing;

typedef struct {
    fp_aws_keys keys;
    fp_s3_addressing addressing;
    char config_path[4096], credentials_path[4096]; /* the files need not exist */
    char region[64];      /* us-east-1 by default; only letters, digits, - and _ */
    char endpoint[1024];  /* as it was given, or empty for AWS itself */
    char ca_bundle[4096]; /* a path, or empty */
} fp_aws_settings;

/* Reads the environment and the profile's files afresh. If it runs a credential_process, it calls
 * the heartbeat while it waits. It fails with FP_UNREADABLE or FP_CANCELLED, and no message holds a
 * secret. */
bool fp_aws_load_settings(fp_aws_settings *settings, fp_heartbeat heartbeat, fp_error *error);

/* The rest are steps of fp_aws_load_settings, which the tests and the fuzzer also call. */

/* Splits a command line as Python's shlex.split does: quotes and backslashes count, and nothing is
 * expanded. Returns at least one word and then NULL, in one block that the caller frees; or NULL on
 * failure. */
char **fp_aws_split_command(fp_text line, fp_error *error);

typedef struct {
    char *const *words; /* ending with NULL; the first is looked up in PATH */
    int timeout_seconds;
    size_t max_output_bytes;
    fp_heartbeat heartbeat;
} fp_aws_process;

/* Runs a program and appends its standard output to `output`. Its standard input and error are
 * /dev/null. It is killed if it exceeds a limit or the heartbeat asks to stop. No message holds any
 * of its arguments or output. */
bool fp_aws_run(const fp_aws_process *process, fp_byte_array *output, fp_error *error);

/* Parses the JSON that a credential_process prints. */
bool fp_aws_parse_keys(fp_aws_keys *keys, fp_text json, fp_error *error);

/* Parses an ISO 8601 time, such as 2030-01-31T12:00:00.5+01:00, into whole seconds since 1970. A
 * time without a zone is in UTC. */
bool fp_aws_parse_expiry(fp_text text, int64_t *seconds);

#endif
