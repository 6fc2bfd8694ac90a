/* URLs, by their text alone: what they name, and whether one lies under another. */
#ifndef FP_REMOTE_URL_H
#define FP_REMOTE_URL_H

#include <limits.h>
#include <stddef.h>

#include "lib/io/paths.h"
#include "lib/util/error.h"
#include "lib/util/text.h"

enum { FP_LONGEST_URL_PART = 4 * PATH_MAX, FP_LONGEST_AUTHORITY = 512 };

typedef struct {
    fp_scheme scheme;
    char host[256]; /* in lower case; of S3, the bucket as it was written */
    int port;       /* 0 for S3 */
    /* With its leading slash, and no . or .. in it. S3's is a key, letter for letter. HTTP's is as
     * it will be sent, and so is its query, which has no ?. */
    char path[FP_LONGEST_URL_PART], query[FP_LONGEST_URL_PART];
} fp_url;

/* It fails with FP_UNSUPPORTED for whatever a server might take otherwise than we do. */
bool fp_url_parse(fp_url *url, fp_text text, fp_error *error);

/* The scheme, host and port alone: it takes any path, and a user too. */
bool fp_url_parse_origin(fp_url *url, fp_text text);

/* As the Host header has it: without the scheme's usual port. Of S3, the bucket. */
void fp_url_write_authority(char out[FP_LONGEST_AUTHORITY], const fp_url *url);

bool fp_same_origin(const fp_url *a, const fp_url *b);

/* Never 0. */
uint64_t fp_url_hash(const fp_url *url);

/* By origin and whole segments. A URL lies under itself. */
bool fp_url_is_under(const fp_url *url, const fp_url *prefix);

/* Takes one byte, or the escape that stands for it, off a text that is not empty. */
char fp_url_take_decoded(fp_text *text);

/* Keeps the passwords, tokens and signatures of URLs out of what is written. */

/* Takes the user, and each parameter that may be a secret, out of every URL in a message or in
 * JSON, which stays valid. Returns the size that is left. */
size_t fp_remove_secrets(char *text, size_t size);

/* The same for a text that is one URL, whatever it holds. */
size_t fp_remove_secrets_of_url(char *url, size_t size);

/* Whether a URL's query, without its ?, has such a parameter. */
bool fp_query_has_secret(fp_text query);

#endif
