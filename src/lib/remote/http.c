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
#include "lib/io/paths.h"
#include "lib/remote/aws/s3.h"
#include "lib/util/clock.h"
#include "lib/util/hash.h"
#include "lib/util/limits.h"
#include "lib/util/number.h"

enum { OK = 200, PARTIAL = 206, RANGE_NOT_SATISFIABLE = 416 };
enum { LONGEST_ERROR_BODY = 16 << 10, POLL_MILLISECONDS = 50 };

fp_stopwatch fp_stopwatch_start(void) {
    return (fp_stopwatch){.last_reading = fp_now()};
}

double fp_stopwatch_read(fp_stopwatch *stopwatch) {
    const double longest_step = 0.5;
    double time = fp_now();
    stopwatch->seconds += fmin(time - stopwatch->last_reading, longest_step);
    stopwatch->last_reading = time;
    return stopwatch->seconds;
}

/* Sending and receiving. */

bool fp_add_header(struct curl_slist **headers, const char *line) {
    struct curl_slist *longer = curl_slist_append(*headers, line);
    if (longer)
        *headers = longer;
    return longer;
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

/* These two store received bytes, and return an errno or 0. */

static int add_to_whole(fp_transfer *transfer, const char *data, size_t size) {
    curl_off_t announced = 0;
    curl_easy_getinfo(transfer->handle, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &announced);
    if (!transfer->takes_whole || FP_MAX(announced, transfer->size) > FP_MAX_UNRANGED_BYTES)
        return EFBIG;
    if (!transfer->whole)
        transfer->whole = open_temporary();
    if (!transfer->whole || fwrite(data, 1, size, transfer->whole) != size)
        return errno;
    return 0;
}

static int add_to_body(fp_transfer *transfer, const char *data, size_t size) {
    bool is_error = transfer->status != OK && transfer->status != PARTIAL;
    fp_byte_array *body = &transfer->body;
    if (body->count + size > (is_error ? LONGEST_ERROR_BODY : transfer->most_bytes))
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

/* Some servers send a partial reply with the status 200. Only its Content-Range shows that it is
 * not the whole object. */
static void read_status(fp_transfer *transfer) {
    curl_easy_getinfo(transfer->handle, CURLINFO_RESPONSE_CODE, &transfer->status);
    if (transfer->status != OK || !transfer->is_ranged)
        return;
    fp_text header = fp_text_of(fp_reply_header(transfer, "Content-Range"));
    fp_range range;
    int64_t size;
    bool is_whole =
        fp_parse_content_range(header, &range, &size) && range.end - range.start == size;
    if (header.size && !is_whole)
        transfer->status = PARTIAL;
}

static size_t receive_bytes(char *data, size_t one, size_t size, void *context) {
    fp_transfer *transfer = context;
    if (!transfer->size)
        read_status(transfer);
    transfer->size += (int64_t)size;
    bool is_whole = transfer->is_ranged && transfer->status == OK;
    transfer->failure =
        is_whole ? add_to_whole(transfer, data, size) : add_to_body(transfer, data, size);
    return transfer->failure ? 0 : size;
}

/* The file in which this machine keeps the certificates that it trusts. If it has none, that is
 * Debian's, for libcurl's error to name. */
static const char *find_system_bundle(void) {
    static const char *const bundles[] = {
        "/etc/ssl/certs/ca-certificates.crt",                /* Debian, Ubuntu, Arch */
        "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", /* Red Hat, Fedora, Amazon */
        "/etc/ssl/ca-bundle.pem",                            /* SUSE */
        "/etc/ssl/cert.pem",
    };
    for (size_t i = 0; i < FP_COUNT(bundles); i++)
        if (!access(bundles[i], R_OK))
            return bundles[i];
    return bundles[0];
}

static bool set_certificates(CURL *handle, const char *ca_bundle) {
    char *folder = NULL, *bundle = NULL;
    curl_easy_getinfo(handle, CURLINFO_CAPATH, &folder);
    curl_easy_getinfo(handle, CURLINFO_CAINFO, &bundle);
    /* The wheel's libcurl was built on another machine, and its default names no file here. */
    if (!folder && bundle && access(bundle, F_OK)) {
        const char *system_bundle = find_system_bundle();
        curl_easy_setopt(handle, CURLOPT_PROXY_CAINFO, system_bundle);
        ca_bundle = *ca_bundle ? ca_bundle : system_bundle;
    }
    if (*ca_bundle)
        return !curl_easy_setopt(handle, CURLOPT_CAINFO, ca_bundle);
    /* OpenSSL takes 50 ms to read the system's bundle, in every worker. If a folder holds the same
     * certificates, use only the folder, from which OpenSSL reads just the one that it needs. */
    bool is_in_folder = folder && bundle && !strncmp(bundle, folder, strlen(folder));
    return !is_in_folder || !curl_easy_setopt(handle, CURLOPT_CAINFO, NULL);
}

static bool open_handle(fp_transfer *transfer, const char *ca_bundle) {
    CURL *handle = transfer->handle = curl_easy_init();
    if (!handle)
        return false;
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_PATH_AS_IS, 1L);
    curl_easy_setopt(handle, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, receive_bytes);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, transfer->fault);
    if (curl_easy_setopt(handle, CURLOPT_PROTOCOLS_STR, "http,https"))
        return false;
    if (curl_easy_setopt(handle, CURLOPT_USERAGENT, "framepick/" PACKAGE_VERSION))
        return false;
    return set_certificates(handle, ca_bundle);
}

bool fp_connections_open(fp_connections *connections, const char *ca_bundle) {
    enum { KEPT_CONNECTIONS = 8 }; /* two each for a few hosts, such as the Hub and its storage */
    connections->pool = curl_multi_init();
    if (!connections->pool)
        return false;
    curl_multi_setopt(connections->pool, CURLMOPT_MAXCONNECTS, (long)KEPT_CONNECTIONS);
    for (size_t i = 0; i < FP_MOST_TRANSFERS; i++)
        if (!open_handle(&connections->transfers[i], ca_bundle))
            return false;
    return true;
}

static void drop_whole(fp_transfer *transfer) {
    if (transfer->whole)
        fclose(transfer->whole);
    transfer->whole = NULL;
}

static void start_transfer(CURLM *pool, fp_transfer *transfer, const char *url) {
    drop_whole(transfer);
    transfer->status = transfer->proxy_status = transfer->size = 0;
    transfer->body.count = 0;
    transfer->failure = 0;
    transfer->fault[0] = '\0';
    curl_easy_setopt(transfer->handle, CURLOPT_HTTPHEADER, transfer->headers);
    transfer->code = curl_easy_setopt(transfer->handle, CURLOPT_URL, url);
    if (!transfer->code && curl_multi_add_handle(pool, transfer->handle))
        transfer->code = CURLE_OUT_OF_MEMORY;
    transfer->is_running = !transfer->code;
}

static void finish(CURLM *pool, fp_transfer *transfer, CURLcode code) {
    if (!transfer->is_running)
        return;
    transfer->is_running = false;
    transfer->code = code;
    read_status(transfer);
    curl_easy_getinfo(transfer->handle, CURLINFO_HTTP_CONNECTCODE, &transfer->proxy_status);
    curl_multi_remove_handle(pool, transfer->handle);
    if (transfer->whole && !transfer->failure && fflush(transfer->whole))
        transfer->failure = errno;
}

static void finish_all(fp_connections *connections, CURLcode code) {
    for (size_t i = 0; i < FP_MOST_TRANSFERS; i++)
        finish(connections->pool, &connections->transfers[i], code);
}

/* Lets libcurl send and receive. Returns whether any transfer is still running. */
static bool perform(fp_connections *connections) {
    int running = 0, waiting;
    if (curl_multi_perform(connections->pool, &running))
        finish_all(connections, CURLE_OUT_OF_MEMORY);
    for (const CURLMsg *message; (message = curl_multi_info_read(connections->pool, &waiting));) {
        fp_transfer *transfer = connections->transfers;
        while (transfer->handle != message->easy_handle)
            transfer++;
        finish(connections->pool, transfer, message->data.result);
    }
    return running;
}

bool fp_connections_run(fp_connections *connections, size_t count, const char *url,
                        double silence_seconds, fp_heartbeat heartbeat) {
    for (size_t i = 0; i < count; i++)
        start_transfer(connections->pool, &connections->transfers[i], url);
    fp_stopwatch silence = fp_stopwatch_start();
    for (int64_t received = 0; perform(connections);) {
        int64_t size = 0;
        for (size_t i = 0; i < count; i++)
            size += connections->transfers[i].size;
        if (size > received)
            silence = fp_stopwatch_start();
        received = size;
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

const char *fp_reply_header(const fp_transfer *transfer, const char *name) {
    struct curl_header *header;
    if (curl_easy_header(transfer->handle, name, 0, CURLH_HEADER, -1, &header))
        return "";
    return header->value;
}

void fp_connections_close(fp_connections *connections) {
    for (size_t i = 0; i < FP_MOST_TRANSFERS; i++) {
        fp_transfer *transfer = &connections->transfers[i];
        curl_easy_cleanup(transfer->handle);
        curl_slist_free_all(transfer->headers);
        drop_whole(transfer);
        free(transfer->body.at);
    }
    curl_multi_cleanup(connections->pool);
}

/* Reading a reply's headers. */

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

/* Without an ETag, the label is the object's size and time, as it is for a file. */
static void read_version(const fp_transfer *reply, fp_object_info *info) {
    fp_text etag = fp_text_of(fp_reply_header(reply, "ETag"));
    bool is_strong =
        fp_text_starts(etag, "\"") && etag.size < sizeof info->etag && is_printable_ascii(etag);
    snprintf(info->etag, sizeof info->etag, "%s", is_strong ? etag.data : "");
    fp_label_of_etag(&info->label, etag);
    time_t modified = etag.size ? -1 : curl_getdate(fp_reply_header(reply, "Last-Modified"), NULL);
    if (modified >= 0)
        snprintf(info->label.text, sizeof info->label.text, "%" PRId64 "@%lld", info->size,
                 (long long)modified);
}

bool fp_read_reply(const fp_transfer *reply, fp_object_info *info, int64_t *start) {
    fp_text content_range = fp_text_of(fp_reply_header(reply, "Content-Range"));
    fp_range range = {0};
    bool has_range = false;
    info->size = 0;
    if (reply->status == OK)
        info->size = reply->size;
    else
        has_range = fp_parse_content_range(content_range, &range, &info->size);
    /* For an empty object, S3 answers 416 without giving the size. */
    if (reply->status == RANGE_NOT_SATISFIABLE && !has_range)
        info->size = 0;
    *start = range.start;
    read_version(reply, info);
    if (reply->status != PARTIAL)
        return true;
    return has_range && reply->size && range.end - range.start == reply->size;
}

/* Reads one quota of a RateLimit header: `r` is the number of requests left, and `t` the seconds
 * until the quota is renewed. */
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

double fp_retry_after_seconds(const fp_transfer *reply) {
    enum { TOO_MANY_REQUESTS = 429 };
    curl_off_t seconds = 0;
    curl_easy_getinfo(reply->handle, CURLINFO_RETRY_AFTER, &seconds);
    fp_text quotas = fp_text_of(fp_reply_header(reply, "RateLimit"));
    for (fp_text quota; reply->status == TOO_MANY_REQUESTS && fp_text_split(&quotas, ',', &quota);)
        seconds = FP_MAX(seconds, seconds_until_quota(quota));
    return (double)FP_MAX(seconds, 0);
}

/* Servers send spaces and non-ASCII letters unencoded, but libcurl accepts only encoded URLs. */
char *fp_resolve_location(const char *from, const char *location) {
    char *encoded = malloc(3 * strlen(location) + 1), *resolved = NULL;
    CURLU *url = curl_url();
    bool ok = encoded && url && !curl_url_set(url, CURLUPART_URL, from, 0);
    if (ok) {
        *fp_url_encode(encoded, fp_text_of(location), "%!$&'()*+,;=:@/?#[]|") = '\0';
        ok = !curl_url_set(url, CURLUPART_URL, encoded, CURLU_NON_SUPPORT_SCHEME);
    }
    ok = ok && !curl_url_get(url, CURLUPART_URL, &resolved, 0);
    char *copy = ok ? strdup(resolved) : NULL;
    curl_free(resolved);
    curl_url_cleanup(url);
    free(encoded);
    return copy;
}

bool fp_may_redirect(const char *from, const char *to) {
    fp_scheme next = fp_scheme_of(fp_text_of(to));
    return next == FP_HTTPS || (next == FP_HTTP && fp_scheme_of(fp_text_of(from)) == FP_HTTP);
}

/* Classifying a reply. */

static fp_outcome outcome_of(fp_outcome_kind kind, int failure, const char *reason) {
    fp_outcome outcome = {.kind = kind, .failure = failure};
    snprintf(outcome.reason, sizeof outcome.reason, "%s", reason);
    return outcome;
}

/* libcurl's detailed message may hold an elapsed time, which would make rejects differ between
 * runs. So it is used only for failures of the whole server. */
static fp_outcome classify_transport_error(const fp_transfer *transfer) {
    const char *general = curl_easy_strerror(transfer->code);
    const char *detailed = transfer->fault[0] ? transfer->fault : general;
    switch (transfer->code) {
    case CURLE_OUT_OF_MEMORY:
        return outcome_of(FP_DENIED, ENOMEM, FP_OUT_OF_MEMORY);
    case CURLE_URL_MALFORMAT:
        return outcome_of(FP_DENIED, EINVAL, general);
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
    case CURLE_UNSUPPORTED_PROTOCOL:
        return outcome_of(FP_UNUSABLE, EIO, detailed);
    case CURLE_COULDNT_RESOLVE_PROXY:
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_CONNECT:
    case CURLE_SSL_CONNECT_ERROR:
        return outcome_of(FP_UNAVAILABLE, EIO, detailed);
    case CURLE_OPERATION_TIMEDOUT:
        return outcome_of(FP_FAILED_ONCE, ETIMEDOUT, "the server does not answer");
    default:
        return outcome_of(FP_FAILED_ONCE, EIO, general);
    }
}

static fp_outcome classify_success(const fp_transfer *transfer) {
    fp_outcome outcome = {.kind = FP_DENIED, .failure = transfer->failure};
    const char *encoding = fp_reply_header(transfer, "Content-Encoding");
    if (transfer->failure == EFBIG && transfer->status == OK && transfer->is_ranged)
        snprintf(outcome.reason, sizeof outcome.reason,
                 "the server gives no ranges, and the whole is past the limit of %d MiB",
                 FP_MAX_UNRANGED_BYTES >> 20);
    else if (transfer->failure == EFBIG)
        return outcome_of(FP_FAILED_ONCE, EIO, "the server sends more than it is asked for");
    else if (transfer->failure == ENOMEM)
        return outcome_of(FP_DENIED, ENOMEM, FP_OUT_OF_MEMORY);
    else if (transfer->failure)
        snprintf(outcome.reason, sizeof outcome.reason,
                 "the server gives no ranges, and the whole cannot be kept under TMPDIR: %s",
                 strerror(transfer->failure));
    else if (transfer->code)
        return classify_transport_error(transfer);
    else if (fp_text_find_word("gzip|br|zstd|deflate", '|', fp_text_of(encoding)) >= 0)
        return outcome_of(FP_DENIED, ENOTSUP,
                          "the server sends it compressed, though it is asked not to");
    else
        outcome.kind = FP_ANSWERED;
    return outcome;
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
    case RANGE_NOT_SATISFIABLE:
        return FP_ANSWERED;
    case 429:
    case 503:
        return FP_UNAVAILABLE;
    default:
        return status == 408 || (status >= 500 && status != 501) ? FP_FAILED_ONCE : FP_DENIED;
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

static void apply_s3_error(fp_outcome *outcome, const fp_transfer *transfer, bool has_credentials) {
    static const char credential_errors[] =
        "InvalidAccessKeyId SignatureDoesNotMatch ExpiredToken InvalidToken "
        "InvalidTokenId TokenRefreshRequired InvalidSecurity "
        "RequestTimeTooSkewed AuthorizationHeaderMalformed";
    fp_s3_error fault = fp_s3_read_error((fp_bytes){transfer->body.at, transfer->body.count});
    const char *region = fp_reply_header(transfer, "x-amz-bucket-region");
    if (transfer->status == 301 || transfer->status == 307 || transfer->status == 400)
        snprintf(outcome->region, sizeof outcome->region, "%s", *region ? region : fault.region);
    if (is_among(fault.code, credential_errors))
        outcome->kind = FP_KEYS_REFUSED;
    if (is_among(fault.code, "NoSuchBucket AllAccessDisabled AccountProblem"))
        outcome->kind = FP_UNUSABLE;
    if (is_among(fault.code, "RequestTimeout"))
        outcome->kind = FP_FAILED_ONCE;
    const char *advice = "";
    if (outcome->kind == FP_DENIED && outcome->failure == EACCES)
        advice = has_credentials ? ", which a missing key gives too without the right to list"
                                 : ", and no AWS keys were found";
    if (fault.code[0])
        snprintf(outcome->reason, sizeof outcome->reason, "HTTP %ld (%s)%s", transfer->status,
                 fault.code, advice);
}

/* A status of 500 or more means that the proxy cannot reach the server. */
static fp_outcome classify_proxy_error(long status) {
    fp_outcome outcome = {.kind = status < 500 ? FP_PROXY_REFUSED : FP_UNAVAILABLE, .failure = EIO};
    snprintf(outcome.reason, sizeof outcome.reason, "the proxy answers HTTP %ld%s", status,
             status == 407 ? ": give it a user and password in https_proxy or http_proxy" : "");
    return outcome;
}

/* S3, Google and Azure each word it differently, but all of them use this stem. */
static bool mentions_expiry(const fp_transfer *transfer) {
    const fp_byte_array *body = &transfer->body;
    if (!body->count)
        return false;
    return memmem(body->at, body->count, "expir", 5) || memmem(body->at, body->count, "Expir", 5);
}

void fp_explain_refused_signature(fp_outcome *outcome, const fp_transfer *transfer) {
    long status = transfer->status;
    bool is_expired = mentions_expiry(transfer);
    if (status == 403 || (is_expired && (status == 400 || status == 401 || status == 410)))
        snprintf(outcome->reason, sizeof outcome->reason,
                 "HTTP %ld: the URL's signature %s expired: sign it again", status,
                 is_expired ? "has" : "is refused, and may have");
}

fp_outcome fp_classify_reply(const fp_transfer *transfer, bool is_s3, bool has_credentials) {
    long status = transfer->status;
    if (transfer->proxy_status >= 300 || status == 407)
        return classify_proxy_error(status == 407 ? status : transfer->proxy_status);
    if (status < 200)
        return classify_transport_error(transfer);
    if (status == OK || status == PARTIAL)
        return classify_success(transfer);
    /* The body of an S3 error is needed, so a broken transfer counts as a failure, unless we cut it
     * off ourselves for being too long. */
    if (transfer->code && !transfer->failure && is_s3)
        return classify_transport_error(transfer);
    fp_outcome outcome = {.kind = kind_of_status(status, has_credentials),
                          .failure = failure_of_status(status)};
    snprintf(outcome.reason, sizeof outcome.reason, "HTTP %ld", status);
    if (is_s3)
        apply_s3_error(&outcome, transfer, has_credentials);
    return outcome;
}
