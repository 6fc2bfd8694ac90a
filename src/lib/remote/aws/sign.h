/* AWS's Signature Version 4, for a GET from S3. */
#ifndef FP_REMOTE_AWS_SIGN_H
#define FP_REMOTE_AWS_SIGN_H

#include "lib/remote/aws/settings.h"
#include "lib/util/text.h"

/* Each text is exactly as it is sent. */
typedef struct {
    fp_text host;  /* the Host header, with any port */
    fp_text path;  /* strictly encoded, with its leading slash */
    fp_text query; /* strictly encoded and sorted by name, each with its =; without the ? */
    const char *region;
    int64_t time; /* in seconds since 1970 */
} fp_aws_request;

/* Whole header lines, without their ends. */
typedef struct {
    char date[48], content_hash[96], authorization[768];
    char token[sizeof((fp_aws_keys *)0)->token + 32]; /* empty without a session */
} fp_aws_headers;

/* Signs the host and those headers. False where memory has run out. */
bool fp_aws_sign(const fp_aws_keys *keys, const fp_aws_request *request, fp_aws_headers *headers);

#endif
