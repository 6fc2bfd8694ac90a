#include "lib/remote/verdict.h"

#include <errno.h>

#include "lib/remote/aws/replies.h"
#include "lib/util/limits.h"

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
