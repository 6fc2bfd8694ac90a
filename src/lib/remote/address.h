/* Where a request for a URL goes, and the credentials that go with it. */
#ifndef FP_REMOTE_ADDRESS_H
#define FP_REMOTE_ADDRESS_H

#include "lib/remote/client.h"

/* Start with a zeroed one. */
typedef struct {
    char *text;
    struct curl_slist *credentials; /* headers; NULL for none */
} fp_address;

/* Both replace the address, and return false where memory has run out. An S3 URL's `query` is taken
 * to be strictly encoded and sorted. */
bool fp_address_of_url(fp_address *address, const fp_remote *remote, const fp_client *client,
                       const fp_url *url);

/* Of a redirect. Only the hub's own host gets the hub's token, and no host gets AWS's keys. */
bool fp_address_of_location(fp_address *address, const fp_remote *remote, const char *location);

/* The URL that a Location header names, for free(); NULL where it names none. */
char *fp_resolve_location(const char *from, const char *location);

/* Whether a redirect stays on HTTP or HTTPS, and keeps TLS. */
bool fp_may_redirect(const char *from, const char *to);

/* Notes where a server says that a bucket is. False where that is no news. */
bool fp_learn_region(fp_client *client, const fp_remote *remote, const char *bucket,
                     const char *region);

/* Where memory has run out, it leaves the list as it was and returns false. */
bool fp_add_header(struct curl_slist **headers, const char *line);

void fp_address_free(fp_address *address);

#endif
