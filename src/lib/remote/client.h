/* The inside of an fp_remote, and the clients that it lends to one thread at a time. */
#ifndef FP_REMOTE_CLIENT_H
#define FP_REMOTE_CLIENT_H

#include <stdatomic.h>
#include <sys/types.h>

#include "lib/remote/aws/settings.h"
#include "lib/remote/cache.h"
#include "lib/remote/connections.h"
#include "lib/remote/hub.h"
#include "lib/remote/url.h"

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

#endif
