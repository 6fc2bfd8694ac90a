/* The inside of an fp_remote, for this folder only. A remote keeps a pool of clients, and lends one
 * to a thread for each request. A client has the state that must not be shared: connections, AWS
 * keys that it may renew, and what it has learnt about servers. With that state, a URL is turned
 * into an address: where to connect, and which credentials to send. */
#ifndef FP_REMOTE_CLIENT_H
#define FP_REMOTE_CLIENT_H

#include <stdatomic.h>
#include <sys/types.h>

#include "lib/remote/aws/credentials.h"
#include "lib/remote/cache.h"
#include "lib/remote/http.h"
#include "lib/remote/url.h"

/* Hugging Face's Hub. */
typedef struct {
    fp_url url;
    char *header;              /* Authorization, with the user's token; NULL if there is none */
    char token_path[PATH_MAX]; /* of the saved token, if that was looked for */
} fp_hub;

typedef struct {
    char bucket[sizeof((fp_url *)0)->host];
    char region[sizeof((fp_aws_settings *)0)->region];
} fp_bucket_region;

typedef struct {
    pid_t process; /* that opened the connections */
    fp_connections connections;
    fp_aws_keys keys;
    int64_t keys_loaded;         /* when, in seconds since 1970 */
    fp_bucket_region regions[8]; /* the latest regions that servers have named for buckets */
    size_t regions_learnt;
    /* Whether the latest object was redirected, and whether its server ignored the range. The next
     * object is likely to behave the same way. */
    bool was_redirected, got_whole;
} fp_client;

/* Lies in memory that forked processes share. */
typedef struct {
    atomic_llong requests, bytes;
    atomic_bool has_read_object;
    _Atomic uint64_t failed_urls[256]; /* hashes of some URLs that failed for the whole timeout */
    _Atomic uint64_t failed_redirects[3]; /* hashes of the first URLs to fail after a redirect */
} fp_shared_state;

struct fp_remote {
    fp_url *prefixes;
    size_t prefix_count;
    double timeout_seconds;
    char *ca_bundle; /* a path, or empty for the system's certificates */

    fp_aws_settings aws;
    int64_t aws_loaded; /* when, in seconds since 1970 */
    fp_url endpoint;    /* aws.endpoint, parsed, if that is set */
    fp_hub hub;
    fp_cache *cache; /* or NULL */

    /* These use atomics instead of a lock, which another thread might hold during a fork. */
    _Atomic(fp_client *) idle[64];
    fp_shared_state *shared;

    bool serves_job;
    fp_heartbeat heartbeat;
    atomic_bool is_given_up;
    /* The first thread to set `claims_outage` writes `outage`, and then sets `has_outage`. */
    atomic_bool claims_outage, has_outage;
    fp_error outage;
};

/* Calls both heartbeats, to show that a wait is not a hang. Returns false if the wait should
 * end. */
static inline bool fp_remote_may_wait(const fp_remote *remote, fp_heartbeat heartbeat) {
    if (remote->is_given_up || remote->has_outage)
        return false;
    return fp_beat(remote->heartbeat) && fp_beat(heartbeat);
}

/* Takes an idle client, or makes one. Returns NULL if memory has run out. */
fp_client *fp_client_borrow(fp_remote *remote);
void fp_client_return(fp_remote *remote, fp_client *client);

void fp_close_idle_clients(fp_remote *remote);

/* Remembers the region that a server has named for a bucket. Returns false if the name is invalid,
 * or is the region already in use. */
bool fp_learn_region(fp_client *client, const fp_remote *remote, const char *bucket,
                     const char *region);

/* Start with a zeroed one. */
typedef struct {
    char *text;                     /* the HTTP or HTTPS URL to request */
    struct curl_slist *credentials; /* header lines; NULL for none */
} fp_address;

/* Replaces *address, and returns false if memory has run out. An S3 URL's `query` must already be
 * strictly encoded and sorted, as signing requires. */
bool fp_address_of_url(fp_address *address, const fp_remote *remote, const fp_client *client,
                       const fp_url *url);

/* The same for the target of a redirect. The Hub's token goes only to the Hub's own host, and AWS's
 * keys go to no host. */
bool fp_address_of_location(fp_address *address, const fp_remote *remote, const char *location);

void fp_address_free(fp_address *address);

#endif
