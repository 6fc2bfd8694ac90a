/* libcurl: one or two GETs at a time, over connections that are kept. It follows no redirect and
 * tries nothing twice. */
#ifndef FP_REMOTE_HTTP_H
#define FP_REMOTE_HTTP_H

#include <curl/curl.h>
#include <stdio.h>

#include "framepick.h"
#include "lib/io/source.h"
#include "lib/util/array.h"
#include "lib/util/error.h"
#include "lib/util/limits.h"
#include "lib/util/text.h"

enum { FP_MOST_EXCHANGES = 2 };

typedef struct {
    /* What is asked. */
    struct curl_slist *headers;
    bool is_ranged;
    bool takes_whole;  /* where the server ignores the range: into `whole`. Else it hangs up */
    size_t most_bytes; /* of `body` */

    /* What came. */
    CURLcode code;
    long status;       /* 206 for any part */
    long proxy_status; /* of a proxy's reply to CONNECT, or 0 */
    fp_byte_array body;
    FILE *whole;
    int64_t size; /* of either */
    int failure;  /* an errno of our own, such as EFBIG; or 0 */
    char fault[CURL_ERROR_SIZE];

    CURL *handle;
    bool is_running;
} fp_exchange;

/* Start with a zeroed one, which must not move. */
typedef struct {
    CURLM *pool;
    fp_exchange exchanges[FP_MOST_EXCHANGES];
} fp_connections;

/* `ca_bundle` is a path, or empty for the system's. False where memory has run out. Needs
 * fp_connections_close either way. */
bool fp_connections_open(fp_connections *connections, const char *ca_bundle);

/* Time that has been spent on waiting. It is counted in short steps, so that a suspended job does
 * not wake up to find its server gone. */
typedef struct {
    double seconds, last_look;
} fp_stopwatch;

fp_stopwatch fp_stopwatch_start(void);
double fp_stopwatch_read(fp_stopwatch *watch);

/* Sends the first `count` exchanges to a URL, and waits for them. One that brings nothing for
 * `silence_seconds` ends with CURLE_OPERATION_TIMEDOUT. False where the heartbeat asks to stop. */
bool fp_connections_run(fp_connections *connections, size_t count, const char *url,
                        double silence_seconds, fp_heartbeat heartbeat);

/* A header of the reply, or "". It lasts until the exchange's next use. */
const char *fp_reply_header(const fp_exchange *exchange, const char *name);

/* "bytes FIRST-LAST/SIZE", with a * for the range where there is none: *range is then empty. */
bool fp_parse_content_range(fp_text text, fp_range *range, int64_t *size);

void fp_connections_close(fp_connections *connections);

/* What the reply to a range says of the whole object, and which of its bytes it holds. */

typedef struct {
    int64_t size;
    fp_version_label label;
    char etag[FP_MAX_ETAG_BYTES]; /* for If-Match; empty unless it is a strong one */
} fp_object_facts;

/* Gives the facts, and where the body starts. False where the headers do not fit the body. */
bool fp_read_reply(const fp_exchange *reply, fp_object_facts *facts, int64_t *start);

/* The same for a listing's ETag as for a header's. */
void fp_label_of_etag(fp_version_label *label, fp_text etag);

/* How long the reply asks for the next request to wait: by Retry-After or, after a 429, by a
 * RateLimit header such as Hugging Face's, `"resolvers";r=0;t=120`. 0 where it does not say. */
double fp_asked_pause_seconds(const fp_exchange *reply);

/* What a reply, or the lack of one, means. */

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
