/* AWS's Signature Version 4, for a GET from S3. */
#ifndef FP_REMOTE_AWS_S3_H
#define FP_REMOTE_AWS_S3_H

#include "lib/remote/aws/credentials.h"
#include "lib/util/array.h"
#include "lib/util/bytes.h"
#include "lib/util/error.h"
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

/* The XML that S3 answers with: a page of ListObjectsV2, and an error. */

/* Its texts are offsets into the page's `texts`, where each ends with a NUL. */
typedef struct {
    size_t key;  /* decoded, where the page says that it is encoded */
    size_t etag; /* as it is written there, with its quotes; may be empty */
    int64_t size;
} fp_s3_entry;

/* Start with a zeroed one. It keeps its memory from page to page. */
typedef struct {
    fp_s3_entry *at;
    size_t count, capacity;
    fp_byte_array texts;
    bool is_truncated;
    size_t next_token; /* where it is truncated, not empty */
} fp_s3_page;

static inline const char *fp_s3_page_text(const fp_s3_page *page, size_t offset) {
    return (const char *)page->texts.at + offset;
}

/* Replaces the page's contents. A key with a NUL in it is left out. It fails with FP_UNREADABLE for
 * anything but a whole listing. */
bool fp_s3_read_page(fp_s3_page *page, fp_bytes xml, fp_error *error);

void fp_s3_page_free(fp_s3_page *page);

/* Each is empty where the reply does not say, and holds only letters, digits, . - and _. */
typedef struct {
    char code[64]; /* such as NoSuchKey */
    char region[64];
} fp_s3_fault;

/* Takes any bytes, a cut reply too. The message is not kept: it may repeat a key or a signature. */
fp_s3_fault fp_s3_read_fault(fp_bytes xml);

#endif
