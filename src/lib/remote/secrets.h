/* Keeps the passwords, tokens and signatures of URLs out of what is written. */
#ifndef FP_REMOTE_SECRETS_H
#define FP_REMOTE_SECRETS_H

#include <stddef.h>

#include "lib/util/text.h"

/* Takes the user, and each parameter that may be a secret, out of every URL in a message or in
 * JSON, which stays valid. Returns the size that is left. */
size_t fp_remove_secrets(char *text, size_t size);

/* The same for a text that is one URL, whatever it holds. */
size_t fp_remove_secrets_of_url(char *url, size_t size);

/* Whether a URL's query, without its ?, has such a parameter. */
bool fp_query_has_secret(fp_text query);

#endif
