/* URLs, by their text alone: parsing them, checking whether one lies under an allowed prefix, and
 * keeping their passwords, tokens and signatures out of what framepick writes. */
#ifndef FP_REMOTE_URL_H
#define FP_REMOTE_URL_H

#include <limits.h>

#include "lib/io/paths.h"
#include "lib/util/error.h"
#include "lib/util/text.h"

enum { FP_LONGEST_URL_PART = 4 * PATH_MAX, FP_LONGEST_AUTHORITY = 512 };

typedef struct {
    fp_scheme scheme;
    char host[256]; /* in lower case; for S3, the bucket as it was written */
    int port;       /* 0 for S3 */
    /* With its leading slash, and with . and .. resolved. For S3 it is the key, byte for byte. For
     * HTTP it is percent-encoded as it will be sent. */
    char path[FP_LONGEST_URL_PART];
    char query[FP_LONGEST_URL_PART]; /* encoded as it will be sent, without the ? */
} fp_url;

/* Fails with FP_UNSUPPORTED for any URL that a server might interpret differently than we do. */
bool fp_url_parse(fp_url *url, fp_text text, fp_error *error);

/* Parses only the scheme, host and port. It accepts any path, and a user name too. */
bool fp_url_parse_origin(fp_url *url, fp_text text);

/* Writes HOST[:PORT] as in a Host header, without the scheme's default port. For S3, the bucket. */
void fp_url_write_authority(char out[FP_LONGEST_AUTHORITY], const fp_url *url);

bool fp_same_origin(const fp_url *a, const fp_url *b);

/* Never returns 0. */
uint64_t fp_url_hash(const fp_url *url);

/* Compares the origin and whole path segments: /a/b lies under /a and under itself, but /ab does
 * not lie under /a. */
bool fp_url_is_under(const fp_url *url, const fp_url *prefix);

/* Takes one byte off the front of a text that is not empty, and decodes it if it is a %XX
 * escape. */
char fp_url_take_decoded(fp_text *text);

/* Removes the user and password, and each query parameter that may be a secret, from every URL in a
 * message or in JSON, which stays valid. It works in place, and returns the new size. */
size_t fp_remove_secrets(char *text, size_t size);

/* The same for a text that is a single URL, so spaces and quotes do not end it. */
size_t fp_remove_secrets_of_url(char *url, size_t size);

/* Whether a query, without its ?, has a parameter that may be a secret. */
bool fp_query_has_secret(fp_text query);

#endif
