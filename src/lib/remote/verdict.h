/* What a reply, or the lack of one, means. */
#ifndef FP_REMOTE_VERDICT_H
#define FP_REMOTE_VERDICT_H

#include "lib/remote/connections.h"
#include "lib/util/error.h"

typedef enum {
    FP_ANSWERED, /* with the bytes, or with the news that there are none in the range */
    FP_REDIRECTED,
    FP_FAULTY,        /* worth another try. The trouble may be the server's or this object's */
    FP_UNAVAILABLE,   /* worth another try. The trouble is the server's */
    FP_KEYS_REFUSED,  /* worth another try with fresh keys */
    FP_PROXY_REFUSED, /* no try will help, with any object behind that proxy */
    FP_UNUSABLE,      /* no try will help, with any object of that server */
    FP_DENIED,        /* no try will help, with this object */
} fp_outcome_kind;

typedef struct {
    fp_outcome_kind kind;
    int failure;                       /* the errno that stands for it */
    char reason[CURL_ERROR_SIZE + 64]; /* it holds nothing that a server chose freely */
    char region[64];                   /* where S3 says that the bucket is, or empty */
} fp_verdict;

fp_verdict fp_judge_reply(const fp_exchange *exchange, bool is_s3, bool has_credentials);

/* For the reply to a presigned URL: where its signature may be at fault, the reason says so. */
void fp_explain_refused_signature(fp_verdict *verdict, const fp_exchange *exchange);

#endif
