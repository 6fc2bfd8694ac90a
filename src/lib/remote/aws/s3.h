/* What S3 adds to HTTP: signed requests (sigv4.c), and listings and errors in XML (s3.c). */
#ifndef FP_REMOTE_AWS_S3_H
#define FP_REMOTE_AWS_S3_H

#include "lib/remote/aws/credentials.h"
#include "lib/util/bytes.h"
#include "lib/util/error.h"

/* A GET to be signed. Each text is exactly as it will be sent. */
typedef struct {
    fp_text host;  /* the Host header, with any port */
    fp_text path;  /* strictly encoded, with its leading slash */
    fp_text query; /* strictly encoded and sorted by name, each name with its =; without the ? */
    const char *region;
    int64_t time; /* in seconds since 1970 */
} fp_aws_request;

/* Whole header lines, without line ends. */
typedef struct {
    char date[48], content_hash[96], authorization[768];
    char token[sizeof((fp_aws_keys *)0)->token + 32]; /* empty without a session token */
} fp_aws_headers;

/* Makes the headers of AWS's Signature Version 4, which covers them and the host. Returns false if
 * memory has run out. */
bool fp_aws_sign(const fp_aws_keys *keys, const fp_aws_request *request, fp_aws_headers *headers);

/* One object of a listing. Its strings are offsets for fp_s3_page_text. */
typedef struct {
    size_t key;  /* decoded, if the page says that it is URL-encoded */
    size_t etag; /* as the page has it, with its quotes; may be empty */
    int64_t size;
} fp_s3_entry;

/* One reply to ListObjectsV2. Start with a zeroed page. It keeps its memory from reply to reply. */
typedef struct {
    fp_s3_entry *at;
    size_t count, capacity;
    fp_byte_array texts;
    bool is_truncated; /* more pages follow */
    size_t next_token; /* an offset for fp_s3_page_text; not empty if the page is truncated */
} fp_s3_page;

static inline const char *fp_s3_page_text(const fp_s3_page *page, size_t offset) {
    return (const char *)page->texts.at + offset;
}

/* Replaces the page's contents. A key that holds a NUL is left out. Fails with FP_UNREADABLE for
 * anything but a complete listing. */
bool fp_s3_read_page(fp_s3_page *page, fp_bytes xml, fp_error *error);

void fp_s3_page_free(fp_s3_page *page);

/* Each string is empty if the reply lacks it, and holds only letters, digits, . - and _. */
typedef struct {
    char code[64]; /* such as NoSuchKey */
    char region[64];
} fp_s3_error;

/* Accepts any bytes, even a truncated reply. The error's message is not kept, because it may repeat
 * a key or a signature. */
fp_s3_error fp_s3_read_error(fp_bytes xml);

#endif
