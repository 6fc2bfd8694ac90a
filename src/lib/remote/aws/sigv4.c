/* AWS's Signature Version 4, for a GET from S3. */
#include "lib/remote/aws/s3.h"

#include <libavutil/hmac.h>
#include <libavutil/mem.h>
#include <libavutil/sha.h>
#include <stdio.h>
#include <time.h>

#define ALGORITHM "AWS4-HMAC-SHA256"
#define EMPTY_PAYLOAD_HASH "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"
#define SIGNED_HEADERS "host;x-amz-content-sha256;x-amz-date"

enum { DIGEST_BYTES = 32, HEX_BYTES = 2 * DIGEST_BYTES + 1 };

/* The strings that several steps of signing need. */
typedef struct {
    char day[sizeof "20130524"], time[sizeof "20130524T000000Z"];
    char scope[128];
    const char *signed_headers;
} signing_context;

static signing_context context_of(const fp_aws_keys *keys, const fp_aws_request *request) {
    signing_context t = {.signed_headers = SIGNED_HEADERS};
    if (keys->token[0])
        t.signed_headers = SIGNED_HEADERS ";x-amz-security-token";
    time_t seconds = (time_t)request->time;
    struct tm utc = {0};
    gmtime_r(&seconds, &utc);
    /* These conversions do not depend on the locale. */
    strftime(t.day, sizeof t.day, "%Y%m%d", &utc);
    strftime(t.time, sizeof t.time, "%Y%m%dT%H%M%SZ", &utc);
    snprintf(t.scope, sizeof t.scope, "%s/%s/s3/aws4_request", t.day, request->region);
    return t;
}

static void write_hex(char hex[HEX_BYTES], const uint8_t digest[DIGEST_BYTES]) {
    static const char digits[] = "0123456789abcdef";
    for (int i = 0; i < DIGEST_BYTES; i++) {
        *hex++ = digits[digest[i] / 16];
        *hex++ = digits[digest[i] % 16];
    }
    *hex = '\0';
}

static void hash_line(struct AVSHA *sha, const char *prefix, fp_text text) {
    av_sha_update(sha, (const uint8_t *)prefix, strlen(prefix));
    if (text.size)
        av_sha_update(sha, (const uint8_t *)text.data, text.size);
    av_sha_update(sha, (const uint8_t *)"\n", 1);
}

static bool hash_canonical_request(const fp_aws_keys *keys, const fp_aws_request *request,
                                   const signing_context *t, char hex[HEX_BYTES]) {
    struct AVSHA *sha = av_sha_alloc();
    if (!sha)
        return false;
    av_sha_init(sha, 8 * DIGEST_BYTES);
    hash_line(sha, "GET\n", request->path);
    hash_line(sha, "", request->query);
    hash_line(sha, "host:", request->host);
    hash_line(sha, "x-amz-content-sha256:", fp_text_of(EMPTY_PAYLOAD_HASH));
    hash_line(sha, "x-amz-date:", fp_text_of(t->time));
    if (keys->token[0])
        hash_line(sha, "x-amz-security-token:", fp_text_of(keys->token));
    hash_line(sha, "\n", fp_text_of(t->signed_headers));
    av_sha_update(sha, (const uint8_t *)EMPTY_PAYLOAD_HASH, strlen(EMPTY_PAYLOAD_HASH));
    uint8_t digest[DIGEST_BYTES];
    av_sha_final(sha, digest);
    av_free(sha);
    write_hex(hex, digest);
    return true;
}

/* The HMAC of each step is the key of the next, and the last is the signature. */
static bool sign_steps(const char *secret, const char *const *steps, size_t count,
                       char hex[HEX_BYTES]) {
    AVHMAC *hmac = av_hmac_alloc(AV_HMAC_SHA256);
    if (!hmac)
        return false;
    uint8_t key[sizeof "AWS4" + sizeof((fp_aws_keys *)0)->secret];
    unsigned key_size = (unsigned)snprintf((char *)key, sizeof key, "AWS4%s", secret);
    for (size_t i = 0; i < count; i++) {
        av_hmac_init(hmac, key, key_size);
        av_hmac_update(hmac, (const uint8_t *)steps[i], (unsigned)strlen(steps[i]));
        av_hmac_final(hmac, key, DIGEST_BYTES);
        key_size = DIGEST_BYTES;
    }
    av_hmac_free(hmac);
    write_hex(hex, key);
    return true;
}

bool fp_aws_sign(const fp_aws_keys *keys, const fp_aws_request *request, fp_aws_headers *headers) {
    signing_context t = context_of(keys, request);
    char hash[HEX_BYTES];
    if (!hash_canonical_request(keys, request, &t, hash))
        return false;
    char to_sign[256];
    snprintf(to_sign, sizeof to_sign, ALGORITHM "\n%s\n%s\n%s", t.time, t.scope, hash);
    const char *steps[] = {t.day, request->region, "s3", "aws4_request", to_sign};
    char signature[HEX_BYTES];
    if (!sign_steps(keys->secret, steps, FP_COUNT(steps), signature))
        return false;

    snprintf(headers->date, sizeof headers->date, "x-amz-date: %s", t.time);
    snprintf(headers->content_hash, sizeof headers->content_hash,
             "x-amz-content-sha256: " EMPTY_PAYLOAD_HASH);
    snprintf(headers->authorization, sizeof headers->authorization,
             "Authorization: " ALGORITHM " Credential=%s/%s, SignedHeaders=%s, Signature=%s",
             keys->id, t.scope, t.signed_headers, signature);
    headers->token[0] = '\0';
    if (keys->token[0])
        snprintf(headers->token, sizeof headers->token, "x-amz-security-token: %s", keys->token);
    return true;
}
