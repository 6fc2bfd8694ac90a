/* libcurl: one or two GETs at a time, over connections that are kept. It follows no redirect and
 * tries nothing twice. */
#ifndef FP_REMOTE_CONNECTIONS_H
#define FP_REMOTE_CONNECTIONS_H

#include <curl/curl.h>
#include <stdio.h>

#include "framepick.h"
#include "lib/util/heartbeat.h"
#include "lib/util/memory.h"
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

#endif
