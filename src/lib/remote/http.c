#include "lib/remote/http.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "lib/io/file.h"
#include "lib/remote/aws/s3.h"
#include "lib/util/hash.h"
#include "lib/util/limits.h"
#include "lib/util/number.h"

enum { OK = 200, PARTIAL = 206, KEPT_OF_AN_ERROR = 16 << 10, POLL_MILLISECONDS = 50 };

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

fp_stopwatch fp_stopwatch_start(void) {
    return (fp_stopwatch){.last_look = now()};
}

double fp_stopwatch_read(fp_stopwatch *watch) {
    const double longest_step = 0.5;
    double time = now();
    watch->seconds += fmin(time - watch->last_look, longest_step);
    watch->last_look = time;
    return watch->seconds;
}

static FILE *open_temporary(void) {
    int descriptor = fp_open_temporary_file();
    if (descriptor < 0)
        return NULL;
    FILE *file = fdopen(descriptor, "w+");
    if (!file)
        close(descriptor);
    return file;
}

/* Each of these returns an errno, or 0. */

static int add_to_whole(fp_exchange *exchange, const char *data, size_t size) {
    curl_off_t announced = 0;
    curl_easy_getinfo(exchange->handle, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &announced);
    if (!exchange->takes_whole || FP_MAX(announced, exchange->size) > FP_MAX_UNRANGED_BYTES)
        return EFBIG;
    if (!exchange->whole)
        exchange->whole = open_temporary();
    return exchange->whole && fwrite(data, 1, size, exchange->whole) == size ? 0 : errno;
}

static int add_to_body(fp_exchange *exchange, const char *data, size_t size) {
    bool is_error = exchange->status != OK && exchange->status != PARTIAL;
    fp_byte_array *body = &exchange->body;
    if (body->count + size > (is_error ? KEPT_OF_AN_ERROR : exchange->most_bytes))
        return EFBIG;
    if (!FP_TRY_RESERVE(body, size))
        return ENOMEM;
    memcpy(body->at + body->count, data, size);
    body->count += size;
    return 0;
}

static bool parse_count(fp_text text, int64_t *value) {
    return fp_has_only_digits(text) && fp_parse_int(text, value);
}

bool fp_parse_content_range(fp_text text, fp_range *range, int64_t *size) {
    fp_text unit, bounds, first;
    if (!fp_text_split(&text, ' ', &unit) || !fp_text_alike(unit, fp_text_of("bytes")))
        return false;
    if (!fp_text_split(&text, '/', &bounds) || !text.data || !parse_count(text, size))
        return false;
    *range = (fp_range){0};
    if (fp_text_is(bounds, "*"))
        return true;
    if (!fp_text_split(&bounds, '-', &first) || !bounds.data)
        return false;
    if (!parse_count(first, &range->start) || !parse_count(bounds, &range->end))
        return false;
    range->end++;
    return range->start < range->end && range->end <= *size;
}

/* Some servers send a part with the status 200. Only its Content-Range tells it from the whole. */
static void read_status(fp_exchange *exchange) {
    curl_easy_getinfo(exchange->handle, CURLINFO_RESPONSE_CODE, &exchange->status);
    if (exchange->status != OK || !exchange->is_ranged)
        return;
    fp_text header = fp_text_of(fp_reply_header(exchange, "Content-Range"));
    fp_range range;
    int64_t size;
    bool is_whole =
        fp_parse_content_range(header, &range, &size) && range.end - range.start == size;
    if (header.size && !is_whole)
        exchange->status = PARTIAL;
}

static size_t take_bytes(char *data, size_t one, size_t size, void *context) {
    fp_exchange *exchange = context;
    if (!exchange->size)
        read_status(exchange);
    exchange->size += (int64_t)size;
    bool is_whole = exchange->is_ranged && exchange->status == OK;
    exchange->failure =
        is_whole ? add_to_whole(exchange, data, size) : add_to_body(exchange, data, size);
    return exchange->failure ? 0 : size;
}

static bool trust(CURL *handle, const char *ca_bundle) {
    if (*ca_bundle)
        return !curl_easy_setopt(handle, CURLOPT_CAINFO, ca_bundle);
    /* OpenSSL takes 50 ms to read the system's bundle, in every worker. From the folder with the
     * same certificates it reads only the one that it needs. */
    char *folder = NULL, *bundle = NULL;
    curl_easy_getinfo(handle, CURLINFO_CAPATH, &folder);
    curl_easy_getinfo(handle, CURLINFO_CAINFO, &bundle);
    bool is_in_folder = folder && bundle && !strncmp(bundle, folder, strlen(folder));
    return !is_in_folder || !curl_easy_setopt(handle, CURLOPT_CAINFO, NULL);
}

static bool open_handle(fp_exchange *exchange, const char *ca_bundle) {
    CURL *handle = exchange->handle = curl_easy_init();
    if (!handle)
        return false;
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_PATH_AS_IS, 1L);
    curl_easy_setopt(handle, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, take_bytes);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, exchange);
    curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, exchange->fault);
    if (curl_easy_setopt(handle, CURLOPT_PROTOCOLS_STR, "http,https"))
        return false;
    if (curl_easy_setopt(handle, CURLOPT_USERAGENT, "framepick/" PACKAGE_VERSION))
        return false;
    return trust(handle, ca_bundle);
}

bool fp_connections_open(fp_connections *connections, const char *ca_bundle) {
    enum { KEPT_CONNECTIONS = 8 }; /* two each to a few hosts, such as a hub and its storage */
    connections->pool = curl_multi_init();
    if (!connections->pool)
        return false;
    curl_multi_setopt(connections->pool, CURLMOPT_MAXCONNECTS, (long)KEPT_CONNECTIONS);
    for (size_t i = 0; i < FP_MOST_EXCHANGES; i++)
        if (!open_handle(&connections->exchanges[i], ca_bundle))
            return false;
    return true;
}

static void drop_whole(fp_exchange *exchange) {
    if (exchange->whole)
        fclose(exchange->whole);
    exchange->whole = NULL;
}

static void start(CURLM *pool, fp_exchange *exchange, const char *url) {
    drop_whole(exchange);
    exchange->status = exchange->proxy_status = exchange->size = 0;
    exchange->body.count = 0;
    exchange->failure = 0;
    exchange->fault[0] = '\0';
    curl_easy_setopt(exchange->handle, CURLOPT_HTTPHEADER, exchange->headers);
    exchange->code = curl_easy_setopt(exchange->handle, CURLOPT_URL, url);
    if (!exchange->code && curl_multi_add_handle(pool, exchange->handle))
        exchange->code = CURLE_OUT_OF_MEMORY;
    exchange->is_running = !exchange->code;
}

static void finish(CURLM *pool, fp_exchange *exchange, CURLcode code) {
    if (!exchange->is_running)
        return;
    exchange->is_running = false;
    exchange->code = code;
    read_status(exchange);
    curl_easy_getinfo(exchange->handle, CURLINFO_HTTP_CONNECTCODE, &exchange->proxy_status);
    curl_multi_remove_handle(pool, exchange->handle);
    if (exchange->whole && !exchange->failure && fflush(exchange->whole))
        exchange->failure = errno;
}

static void finish_all(fp_connections *connections, CURLcode code) {
    for (size_t i = 0; i < FP_MOST_EXCHANGES; i++)
        finish(connections->pool, &connections->exchanges[i], code);
}

/* Returns whether any is still running. */
static bool move_bytes(fp_connections *connections) {
    int running = 0, waiting;
    if (curl_multi_perform(connections->pool, &running))
        finish_all(connections, CURLE_OUT_OF_MEMORY);
    for (const CURLMsg *message; (message = curl_multi_info_read(connections->pool, &waiting));) {
        fp_exchange *exchange = connections->exchanges;
        while (exchange->handle != message->easy_handle)
            exchange++;
        finish(connections->pool, exchange, message->data.result);
    }
    return running;
}

bool fp_connections_run(fp_connections *connections, size_t count, const char *url,
                        double silence_seconds, fp_heartbeat heartbeat) {
    for (size_t i = 0; i < count; i++)
        start(connections->pool, &connections->exchanges[i], url);
    fp_stopwatch silence = fp_stopwatch_start();
    for (int64_t heard = 0; move_bytes(connections);) {
        int64_t size = 0;
        for (size_t i = 0; i < count; i++)
            size += connections->exchanges[i].size;
        if (size > heard)
            silence = fp_stopwatch_start();
        heard = size;
        if (fp_stopwatch_read(&silence) > silence_seconds)
            break;
        if (!fp_beat(heartbeat)) {
            finish_all(connections, CURLE_ABORTED_BY_CALLBACK);
            return false;
        }
        curl_multi_poll(connections->pool, NULL, 0, POLL_MILLISECONDS, NULL);
    }
    finish_all(connections, CURLE_OPERATION_TIMEDOUT);
    return true;
}

const char *fp_reply_header(const fp_exchange *exchange, const char *name) {
    struct curl_header *header;
    return curl_easy_header(exchange->handle, name, 0, CURLH_HEADER, -1, &header) ? ""
                                                                                  : header->value;
}

void fp_connections_close(fp_connections *connections) {
    for (size_t i = 0; i < FP_MOST_EXCHANGES; i++) {
        fp_exchange *exchange = &connections->exchanges[i];
        curl_easy_cleanup(exchange->handle);
        curl_slist_free_all(exchange->headers);
        drop_whole(exchange);
        free(exchange->body.at);
    }
    curl_multi_cleanup(connections->pool);
}

static bool is_printable_ascii(fp_text text) {
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] < ' ' || text.data[i] > '~')
            return false;
    return true;
}

static void put_label(fp_version_label *label, fp_text text) {
    if (text.size < sizeof label->text && is_printable_ascii(text))
        snprintf(label->text, sizeof label->text, "%.*s", (int)text.size, text.data);
    else
        snprintf(label->text, sizeof label->text, "#%016" PRIx64,
                 XXH3_64bits(text.data, text.size));
}

void fp_label_of_etag(fp_version_label *label, fp_text etag) {
    if (fp_text_starts(etag, "W/"))
        etag = fp_text_after(etag, 2);
    if (etag.size >= 2 && etag.data[0] == '"' && etag.data[etag.size - 1] == '"')
        etag = (fp_text){etag.data + 1, etag.size - 2};
    put_label(label, etag);
}

/* Without an ETag, an object has its size and time, as a file does. */
static void read_version(const fp_exchange *reply, fp_object_facts *facts) {
    fp_text etag = fp_text_of(fp_reply_header(reply, "ETag"));
    bool is_strong =
        fp_text_starts(etag, "\"") && etag.size < sizeof facts->etag && is_printable_ascii(etag);
    snprintf(facts->etag, sizeof facts->etag, "%s", is_strong ? etag.data : "");
    fp_label_of_etag(&facts->label, etag);
    time_t modified = etag.size ? -1 : curl_getdate(fp_reply_header(reply, "Last-Modified"), NULL);
    if (modified >= 0)
        snprintf(facts->label.text, sizeof facts->label.text, "%" PRId64 "@%lld", facts->size,
                 (long long)modified);
}

bool fp_read_reply(const fp_exchange *reply, fp_object_facts *facts, int64_t *start) {
    fp_range range = {0};
    facts->size = reply->status == 200 ? reply->size : 0;
    bool has_range = reply->status != 200 &&
                     fp_parse_content_range(fp_text_of(fp_reply_header(reply, "Content-Range")),
                                            &range, &facts->size);
    /* S3 says no more of an empty object than that no range fits it. */
    if (reply->status == 416 && !has_range)
        facts->size = 0;
    *start = range.start;
    read_version(reply, facts);
    return reply->status != 206 ||
           (has_range && reply->size && range.end - range.start == reply->size);
}

/* Of one quota in a RateLimit header: `r` is what remains of it, and `t` the time until it is new.
 */
static int64_t seconds_until_quota(fp_text quota) {
    int64_t remaining = 0, seconds = 0;
    for (fp_text parameter; fp_text_split(&quota, ';', &parameter);) {
        parameter = fp_text_trim(parameter);
        if (fp_text_starts(parameter, "r="))
            fp_parse_int(fp_text_after(parameter, 2), &remaining);
        else if (fp_text_starts(parameter, "t="))
            fp_parse_int(fp_text_after(parameter, 2), &seconds);
    }
    return remaining > 0 ? 0 : seconds;
}

double fp_asked_pause_seconds(const fp_exchange *reply) {
    enum { TOO_MANY_REQUESTS = 429 };
    curl_off_t seconds = 0;
    curl_easy_getinfo(reply->handle, CURLINFO_RETRY_AFTER, &seconds);
    fp_text quotas = fp_text_of(fp_reply_header(reply, "RateLimit"));
    for (fp_text quota; reply->status == TOO_MANY_REQUESTS && fp_text_split(&quotas, ',', &quota);)
        seconds = FP_MAX(seconds, seconds_until_quota(quota));
    return (double)FP_MAX(seconds, 0);
}

static fp_verdict verdict_of(fp_outcome_kind kind, int failure, const char *reason) {
    fp_verdict verdict = {.kind = kind, .failure = failure};
    snprintf(verdict.reason, sizeof verdict.reason, "%s", reason);
    return verdict;
}

/* libcurl's own words for a failure may hold a time, so they are kept out of rejects. */
static fp_verdict judge_transport(const fp_exchange *exchange) {
    const char *general = curl_easy_strerror(exchange->code);
    const char *detailed = exchange->fault[0] ? exchange->fault : general;
    switch (exchange->code) {
    case CURLE_OUT_OF_MEMORY:
        return verdict_of(FP_DENIED, ENOMEM, FP_OUT_OF_MEMORY);
    case CURLE_URL_MALFORMAT:
        return verdict_of(FP_DENIED, EINVAL, general);
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
    case CURLE_UNSUPPORTED_PROTOCOL:
        return verdict_of(FP_UNUSABLE, EIO, detailed);
    case CURLE_COULDNT_RESOLVE_PROXY:
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_CONNECT:
    case CURLE_SSL_CONNECT_ERROR:
        return verdict_of(FP_UNAVAILABLE, EIO, detailed);
    case CURLE_OPERATION_TIMEDOUT:
        return verdict_of(FP_FAULTY, ETIMEDOUT, "the server does not answer");
    default:
        return verdict_of(FP_FAULTY, EIO, general);
    }
}

static fp_verdict judge_success(const fp_exchange *exchange) {
    fp_verdict verdict = {.kind = FP_DENIED, .failure = exchange->failure};
    const char *encoding = fp_reply_header(exchange, "Content-Encoding");
    if (exchange->failure == EFBIG && exchange->status == 200 && exchange->is_ranged)
        snprintf(verdict.reason, sizeof verdict.reason,
                 "the server gives no ranges, and the whole is past the limit of %d MiB",
                 FP_MAX_UNRANGED_BYTES >> 20);
    else if (exchange->failure == EFBIG)
        return verdict_of(FP_FAULTY, EIO, "the server sends more than it is asked for");
    else if (exchange->failure == ENOMEM)
        return verdict_of(FP_DENIED, ENOMEM, FP_OUT_OF_MEMORY);
    else if (exchange->failure)
        snprintf(verdict.reason, sizeof verdict.reason,
                 "the server gives no ranges, and the whole cannot be kept under TMPDIR: %s",
                 strerror(exchange->failure));
    else if (exchange->code)
        return judge_transport(exchange);
    else if (fp_text_find_word("gzip|br|zstd|deflate", '|', fp_text_of(encoding)) >= 0)
        return verdict_of(FP_DENIED, ENOTSUP,
                          "the server sends it compressed, though it is asked not to");
    else
        verdict.kind = FP_ANSWERED;
    return verdict;
}

static fp_outcome_kind kind_of_status(long status, bool has_credentials) {
    switch (status) {
    case 301:
    case 302:
    case 303:
    case 307:
    case 308:
        return FP_REDIRECTED;
    case 401:
        return has_credentials ? FP_KEYS_REFUSED : FP_DENIED;
    case 416:
        return FP_ANSWERED;
    case 429:
    case 503:
        return FP_UNAVAILABLE;
    default:
        return status == 408 || (status >= 500 && status != 501) ? FP_FAULTY : FP_DENIED;
    }
}

static int failure_of_status(long status) {
    if (status == 404 || status == 410)
        return ENOENT;
    if (status == 401 || status == 403)
        return EACCES;
    return status == 412 ? ESTALE : EIO;
}

static bool is_among(const char *code, const char *codes) {
    return fp_text_find_word(codes, ' ', fp_text_of(code)) >= 0;
}

static void add_what_s3_says(fp_verdict *verdict, const fp_exchange *exchange,
                             bool has_credentials) {
    static const char of_keys[] =
        "InvalidAccessKeyId SignatureDoesNotMatch ExpiredToken InvalidToken "
        "InvalidTokenId TokenRefreshRequired InvalidSecurity "
        "RequestTimeTooSkewed AuthorizationHeaderMalformed";
    fp_s3_fault fault = fp_s3_read_fault((fp_bytes){exchange->body.at, exchange->body.count});
    const char *region = fp_reply_header(exchange, "x-amz-bucket-region");
    if (exchange->status == 301 || exchange->status == 307 || exchange->status == 400)
        snprintf(verdict->region, sizeof verdict->region, "%s", *region ? region : fault.region);
    if (is_among(fault.code, of_keys))
        verdict->kind = FP_KEYS_REFUSED;
    if (is_among(fault.code, "NoSuchBucket AllAccessDisabled AccountProblem"))
        verdict->kind = FP_UNUSABLE;
    if (is_among(fault.code, "RequestTimeout"))
        verdict->kind = FP_FAULTY;
    const char *advice = "";
    if (verdict->kind == FP_DENIED && verdict->failure == EACCES)
        advice = has_credentials ? ", which a missing key gives too without the right to list"
                                 : ", and no AWS keys were found";
    if (fault.code[0])
        snprintf(verdict->reason, sizeof verdict->reason, "HTTP %ld (%s)%s", exchange->status,
                 fault.code, advice);
}

/* A status from 500 on says that the proxy cannot reach the server. */
static fp_verdict judge_proxy(long status) {
    fp_verdict verdict = {.kind = status < 500 ? FP_PROXY_REFUSED : FP_UNAVAILABLE, .failure = EIO};
    snprintf(verdict.reason, sizeof verdict.reason, "the proxy answers HTTP %ld%s", status,
             status == 407 ? ": give it a user and password in https_proxy or http_proxy" : "");
    return verdict;
}

/* S3, Google and Azure each have their own words for it, and all of them have this stem. */
static bool speaks_of_expiry(const fp_exchange *exchange) {
    const fp_byte_array *body = &exchange->body;
    if (!body->count)
        return false;
    return memmem(body->at, body->count, "expir", 5) || memmem(body->at, body->count, "Expir", 5);
}

void fp_explain_refused_signature(fp_verdict *verdict, const fp_exchange *exchange) {
    long status = exchange->status;
    bool is_expired = speaks_of_expiry(exchange);
    if (status == 403 || (is_expired && (status == 400 || status == 401 || status == 410)))
        snprintf(verdict->reason, sizeof verdict->reason,
                 "HTTP %ld: the URL's signature %s expired: sign it again", status,
                 is_expired ? "has" : "is refused, and may have");
}

fp_verdict fp_judge_reply(const fp_exchange *exchange, bool is_s3, bool has_credentials) {
    long status = exchange->status;
    if (exchange->proxy_status >= 300 || status == 407)
        return judge_proxy(status == 407 ? status : exchange->proxy_status);
    if (status < 200)
        return judge_transport(exchange);
    if (status == 200 || status == 206)
        return judge_success(exchange);
    /* Of S3's errors the body matters. A long one was cut by ourselves. */
    if (exchange->code && !exchange->failure && is_s3)
        return judge_transport(exchange);
    fp_verdict verdict = {.kind = kind_of_status(status, has_credentials),
                          .failure = failure_of_status(status)};
    snprintf(verdict.reason, sizeof verdict.reason, "HTTP %ld", status);
    if (is_s3)
        add_what_s3_says(&verdict, exchange, has_credentials);
    return verdict;
}
