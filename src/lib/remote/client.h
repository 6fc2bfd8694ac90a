/* The inside of an fp_remote, and the clients that it lends to one thread at a time. */
#ifndef FP_REMOTE_CLIENT_H
#define FP_REMOTE_CLIENT_H

#include <stdatomic.h>
#include <sys/types.h>

#include "lib/remote/aws/credentials.h"
#include "lib/remote/cache.h"
#include "lib/remote/http.h"
#include "lib/remote/url.h"

/* Start with a zeroed one. */
typedef struct {
    fp_url url;
    char *header;              /* with the token, for free(); NULL where there is none */
    char token_path[PATH_MAX]; /* of the saved token, where that was read */
} fp_hub;

typedef struct {
    char bucket[sizeof((fp_url *)0)->host];
    char region[sizeof((fp_aws_settings *)0)->region];
} fp_bucket_region;

typedef struct {
    pid_t process; /* whose connections these are */
    fp_connections connections;
    fp_aws_keys keys;
    int64_t keys_loaded;         /* in seconds since 1970 */
    fp_bucket_region regions[8]; /* the latest that servers have named */
    size_t regions_learnt;
    bool was_redirected, got_whole; /* its latest object: the next is likely to be the same */
} fp_client;

typedef struct {
    atomic_llong requests, bytes;
    atomic_bool has_read_object;
    _Atomic uint64_t failed_urls[256];    /* hashes of some that failed for the whole timeout */
    _Atomic uint64_t failed_redirects[3]; /* the first URLs to fail behind a redirect, as hashes */
} fp_shared_traffic;

struct fp_remote {
    fp_url *places;
    size_t place_count;
    double patience_seconds;
    char *ca_bundle;

    fp_aws_settings aws;
    int64_t aws_loaded;
    fp_url endpoint; /* where `aws` has one */
    fp_hub hub;
    fp_cache *cache; /* or NULL */

    /* No lock guards these, so none can be held at a fork. */
    _Atomic(fp_client *) idle[64];
    fp_shared_traffic *traffic; /* in memory that forked processes share */

    bool serves_job;
    fp_heartbeat heartbeat;
    atomic_bool is_given_up, claims_outage, has_outage;
    fp_error outage;
};

/* Shows that a wait is no hang, and says whether it should go on. */
static inline bool fp_remote_may_wait(const fp_remote *remote, fp_heartbeat heartbeat) {
    if (remote->is_given_up || remote->has_outage)
        return false;
    return fp_beat(remote->heartbeat) && fp_beat(heartbeat);
}

/* NULL where memory has run out. */
fp_client *fp_client_borrow(fp_remote *remote);
void fp_client_return(fp_remote *remote, fp_client *client);

void fp_close_idle_clients(fp_remote *remote);

/* Where a request for a URL goes, and the credentials that go with it. */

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
