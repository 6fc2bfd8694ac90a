/* The XML that S3 answers with: a page of ListObjectsV2, and an error. */
#ifndef FP_REMOTE_AWS_REPLIES_H
#define FP_REMOTE_AWS_REPLIES_H

#include "lib/util/bytes.h"
#include "lib/util/error.h"
#include "lib/util/memory.h"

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
