/* Single attempts at an HTTP GET through libcurl, and what their replies mean. One or two transfers
 * run at a time, over connections that stay open. Nothing here follows a redirect or retries:
 * request.h does. */
#ifndef FP_REMOTE_HTTP_H
#define FP_REMOTE_HTTP_H

#include <curl/curl.h>
#include <stdio.h>

#include "lib/io/source.h"
#include "lib/util/error.h"
#include "lib/util/limits.h"
#include "lib/util/text.h"

/* Measures time spent waiting. Each reading adds at most half a second, so that a job which was
 * suspended does not wake up to find that its server has timed out. */
typedef struct {
    double seconds, last_reading;
} fp_stopwatch;

fp_stopwatch fp_stopwatch_start(void);
double fp_stopwatch_read(fp_stopwatch *stopwatch);

/* One request and its reply. */
typedef struct {
    /* The caller sets these. */
    struct curl_slist *headers;
    bool is_ranged;
    /* If the server ignores the range, accept the whole object into `whole`, rather than hang
     * up. */
    bool takes_whole;
    size_t most_bytes; /* to accept into `body` */

    /* The reply. */
    CURLcode code;
    long status;       /* 206 for any partial reply, even if the server said 200 */
    long proxy_status; /* of a proxy's reply to CONNECT, or 0 */
    fp_byte_array body;
    FILE *whole;                 /* a temporary file, or NULL */
    int64_t size;                /* the bytes received into `body` or `whole` */
    int failure;                 /* an errno from storing them, such as EFBIG; or 0 */
    char fault[CURL_ERROR_SIZE]; /* libcurl's detailed message */

    CURL *handle;
    bool is_running;
} fp_transfer;

/* Appends a header line. If memory has run out, it returns false and leaves the list as it was. */
bool fp_add_header(struct curl_slist **headers, const char *line);

enum { FP_MOST_TRANSFERS = 2 };

/* Start with a zeroed one, which must not move. */
typedef struct {
    CURLM *pool;
    fp_transfer transfers[FP_MOST_TRANSFERS];
} fp_connections;

/* `ca_bundle` is a path, or empty for the system's certificates. Returns false if memory has run
 * out. Call fp_connections_close either way. */
bool fp_connections_open(fp_connections *connections, const char *ca_bundle);

/* Sends the first `count` transfers to a URL, and waits for them. If no byte arrives for
 * `silence_seconds`, they end with CURLE_OPERATION_TIMEDOUT. Returns false if the heartbeat asks to
 * stop. */
bool fp_connections_run(fp_connections *connections, size_t count, const char *url,
                        double silence_seconds, fp_heartbeat heartbeat);

void fp_connections_close(fp_connections *connections);

/* A header of the reply, or "" if it has none. It is valid until the transfer is used again. */
const char *fp_reply_header(const fp_transfer *transfer, const char *name);

/* Parses "bytes FIRST-LAST/SIZE". If the range is given as an asterisk, *range is empty. */
bool fp_parse_content_range(fp_text text, fp_range *range, int64_t *size);

/* What a reply says about the whole object. */
typedef struct {
    int64_t size;
    fp_version_label label;
    char etag[FP_MAX_ETAG_BYTES]; /* for If-Match; empty unless it is a strong ETag */
} fp_object_info;

/* Fills *info, and sets *start to the body's position in the object. Returns false if the headers
 * do not agree with the body. */
bool fp_read_reply(const fp_transfer *reply, fp_object_info *info, int64_t *start);

/* Gives the same label for an ETag from a bucket's listing as for one from a header. */
void fp_label_of_etag(fp_version_label *label, fp_text etag);

/* How long the server asks us to wait before the next request; 0 if it does not say. It comes from
 * Retry-After or, after a 429, from a RateLimit header such as Hugging Face's
 * `"resolvers";r=0;t=120`. */
double fp_retry_after_seconds(const fp_transfer *reply);

/* Resolves a Location header against the URL that was requested. The caller frees the result, which
 * is NULL if the header is not a valid URL. */
char *fp_resolve_location(const char *from, const char *location);

/* A redirect must stay on HTTP or HTTPS, and must not go from HTTPS to HTTP. */
bool fp_may_redirect(const char *from, const char *to);

typedef enum {
    FP_ANSWERED, /* with the bytes, or with 416: the object has none in that range */
    FP_REDIRECTED,
    FP_FAILED_ONCE,   /* retry: the fault may be the server's or this object's */
    FP_UNAVAILABLE,   /* retry: the fault is the server's */
    FP_KEYS_REFUSED,  /* retry with fresh credentials */
    FP_PROXY_REFUSED, /* no retry will help, for any object behind that proxy */
    FP_UNUSABLE,      /* no retry will help, for any object on that server */
    FP_DENIED,        /* no retry will help, for this object */
} fp_outcome_kind;

/* What a reply, or the lack of one, means. */
typedef struct {
    fp_outcome_kind kind;
    int failure;                       /* the errno that stands for it */
    char reason[CURL_ERROR_SIZE + 64]; /* for messages; it never holds free text from the server */
    char region[64];                   /* the bucket's region, if S3 names one; else empty */
} fp_outcome;

fp_outcome fp_classify_reply(const fp_transfer *transfer, bool is_s3, bool has_credentials);

/* For the reply to a presigned URL: rewrites the reason if the signature may be at fault. */
void fp_explain_refused_signature(fp_outcome *outcome, const fp_transfer *transfer);

#endif
