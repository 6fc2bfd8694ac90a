/* The keys that sign requests, checked so that they can go into headers. */
#ifndef FP_REMOTE_AWS_KEYS_H
#define FP_REMOTE_AWS_KEYS_H

#include "lib/remote/aws/value.h"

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

#endif
