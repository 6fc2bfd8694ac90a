#include "lib/remote/request.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <time.h>

#include "lib/remote/client.h"
#include "lib/remote/http.h"
#include "lib/remote/remote.h"
#include "lib/util/limits.h"

enum { LEAST_TRIES = 3, MOST_RENEWALS = 2, MOST_REDIRECTS = 10, LARGEST_LISTING = 32 << 20 };
static const double first_pause_seconds = 0.05, longest_pause_seconds = 5;
/* Hugging Face counts requests over five minutes, and rounds up the wait that it asks for. */
static const double longest_asked_pause_seconds = 305;

typedef struct {
    const fp_get *get;
    fp_remote *remote;
    uint64_t url_hash;
    fp_client *client;
    fp_address address;
    fp_outcome outcome;
    fp_stopwatch waited;    /* since the first failure */
    double silence_seconds; /* after which an attempt times out */
    int failures, renewals, redirects;
    bool location_may_be_stale; /* an earlier request found the redirect, which may have expired */
    bool server_is_up;          /* it has answered another request since this one began to fail */
} request;

static bool may_go_on(void *context) {
    request *r = context;
    fp_stopwatch_read(&r->waited);
    return fp_remote_may_wait(r->remote, r->get->heartbeat);
}

static fp_heartbeat heartbeat_of(request *r) {
    return (fp_heartbeat){.call = may_go_on, .context = r};
}

/* Each step of a request returns GO_ON, or else the request's result: 0 or an errno. */
enum { GO_ON = -1 };

static int end_without_memory(fp_error *error) {
    fp_error_set(error, FP_UNREADABLE, FP_OUT_OF_MEMORY);
    return ENOMEM;
}

static int end_as_stopped(const request *r, fp_error *error) {
    if (r->remote->has_outage) {
        *error = r->remote->outage;
        return EIO;
    }
    (void)fp_fail_on_cancel(error);
    return ECANCELED;
}

static bool is_on_hub(const request *r) {
    return fp_same_origin(r->get->url, &r->remote->hub.url);
}

static int end_with_object_error(const request *r, fp_error *error) {
    int failure = r->outcome.failure;
    fp_cause cause = fp_cause_of_errno(failure);
    if (failure == EFBIG || failure == ENOTSUP)
        cause = FP_UNSUPPORTED;
    else if (failure == ETIMEDOUT)
        cause = FP_TIMEOUT;
    fp_error_set(error, cause, "%s", r->outcome.reason);
    if (failure == EACCES && is_on_hub(r) && !r->remote->hub.header)
        fp_error_append(error, ", and no token was found: run hf auth login, or set HF_TOKEN");
    else if (r->outcome.kind != FP_DENIED && *r->get->location)
        fp_error_prefix(error, "after a redirect");
    return failure;
}

static int end_with_outage(const request *r, const char *trouble, fp_error *error) {
    const fp_url *url = r->get->url;
    fp_remote *remote = r->remote;
    char name[FP_LONGEST_AUTHORITY];
    fp_url_write_authority(name, url);
    fp_error_set(error, FP_UNREADABLE, "%s %s %s: %s",
                 url->scheme == FP_S3 ? "the bucket" : "the server", name, trouble,
                 r->outcome.reason);
    if (remote->serves_job && !atomic_exchange(&remote->claims_outage, true)) {
        remote->outage = *error;
        remote->has_outage = true;
    }
    return EIO;
}

/* If the credential_process fails while the old keys are still valid, the request goes on with
 * those. */
static int renew_keys(request *r, bool are_refused, fp_error *error) {
    fp_client *client = r->client;
    fp_aws_settings fresh;
    client->keys_loaded = time(NULL);
    if (fp_aws_load_settings(&fresh, heartbeat_of(r), error)) {
        client->keys = fresh.keys;
        return GO_ON;
    }
    if (error->cause == FP_CANCELLED)
        return end_as_stopped(r, error);
    if (!are_refused && client->keys.expires > time(NULL))
        return GO_ON;
    snprintf(r->outcome.reason, sizeof r->outcome.reason, "%.*s", (int)sizeof r->outcome.reason - 1,
             error->message);
    return end_with_outage(r, "needs fresh keys", error);
}

/* Keys are renewed five minutes before they expire, or halfway if they last less than ten
 * minutes. */
static bool keys_need_renewal(const fp_client *client) {
    enum { MARGIN_SECONDS = 300 };
    int64_t expires = client->keys.expires, now = time(NULL);
    int64_t margin = FP_MIN((expires - client->keys_loaded) / 2, MARGIN_SECONDS);
    return expires && now >= expires - margin && now > client->keys_loaded;
}

static bool set_headers(request *r, size_t number) {
    const fp_get *get = r->get;
    fp_transfer *transfer = &r->client->connections.transfers[number];
    fp_byte_range range = get->ranges[number];
    curl_slist_free_all(transfer->headers);
    transfer->headers = NULL;
    transfer->is_ranged = get->range_count;
    transfer->takes_whole = !number;
    transfer->most_bytes = get->range_count ? (size_t)range.size : LARGEST_LISTING;

    char span[64], condition[sizeof "If-Match: " + FP_MAX_ETAG_BYTES];
    if (range.start < 0)
        snprintf(span, sizeof span, "Range: bytes=-%" PRId64, range.size);
    else
        snprintf(span, sizeof span, "Range: bytes=%" PRId64 "-%" PRId64, range.start,
                 range.start + range.size - 1);
    snprintf(condition, sizeof condition, "If-Match: %s", get->etag ? get->etag : "");
    const char *const lines[] = {"Accept-Encoding: identity", get->range_count ? span : NULL,
                                 get->etag ? condition : NULL};
    for (size_t i = 0; i < FP_COUNT(lines); i++)
        if (lines[i] && !fp_add_header(&transfer->headers, lines[i]))
            return false;
    for (const struct curl_slist *line = r->address.credentials; line; line = line->next)
        if (!fp_add_header(&transfer->headers, line->data))
            return false;
    return true;
}

/* Makes one attempt with `count` transfers, and sets the outcome from the first. */
static int transfer_once(request *r, size_t count, fp_error *error) {
    fp_connections *connections = &r->client->connections;
    for (size_t i = 0; i < count; i++)
        if (!set_headers(r, i))
            return end_without_memory(error);
    bool has_ended = fp_connections_run(connections, count, r->address.text, r->silence_seconds,
                                        heartbeat_of(r));
    r->remote->shared->requests += (long long)count;
    for (size_t i = 0; i < count; i++)
        r->remote->shared->bytes += connections->transfers[i].size;
    bool is_s3 = r->get->url->scheme == FP_S3 && !*r->get->location;
    r->outcome = fp_classify_reply(connections->transfers, is_s3, r->address.credentials);
    if (r->get->url->scheme != FP_S3 && fp_query_has_secret(fp_text_of(r->get->url->query)))
        fp_explain_refused_signature(&r->outcome, connections->transfers);
    return has_ended ? GO_ON : end_as_stopped(r, error);
}

/* A second range would be wasted on a redirect, or on a server that ignores ranges. */
static size_t count_worth_sending(const request *r) {
    bool expects_redirect = r->client->was_redirected && !*r->get->location;
    return expects_redirect || r->client->got_whole ? 1 : FP_MAX(r->get->range_count, 1);
}

/* Failed URLs are remembered because many rows may name members of one archive, and only the first
 * of them should wait for the timeout. */
static _Atomic uint64_t *failed_url_slot(const request *r) {
    fp_shared_state *shared = r->remote->shared;
    return &shared->failed_urls[r->url_hash / 2 % FP_COUNT(shared->failed_urls)];
}

static int deliver(request *r, size_t count) {
    fp_transfer *first = r->client->connections.transfers, *second = first + 1;
    bool has_second = count > 1 && second->status == 206 &&
                      fp_classify_reply(second, false, false).kind == FP_ANSWERED;
    r->client->was_redirected = *r->get->location;
    r->client->got_whole = first->whole;
    const char *fault = r->get->take(r->get->context, first, has_second ? second : NULL);
    if (fault) {
        r->outcome = (fp_outcome){.kind = FP_FAILED_ONCE, .failure = EIO};
        snprintf(r->outcome.reason, sizeof r->outcome.reason, "%s", fault);
        return GO_ON;
    }
    if (r->get->range_count)
        r->remote->shared->has_read_object = true;
    if (*failed_url_slot(r) == r->url_hash)
        *failed_url_slot(r) = 0;
    return 0;
}

static void set_location(request *r, char *location) {
    free(*r->get->location);
    *r->get->location = location;
    r->location_may_be_stale = false;
}

/* The target of the latest reply's redirect, which the caller frees; NULL if it has none. */
static char *find_redirect(const request *r) {
    const char *header = fp_reply_header(r->client->connections.transfers, "Location");
    return *header ? fp_resolve_location(r->address.text, header) : NULL;
}

static int follow_redirect(request *r, fp_error *error) {
    char *location = find_redirect(r);
    const char *fault = NULL;
    if (!location)
        fault = "a redirect names no place";
    else if (!fp_may_redirect(r->address.text, location))
        fault = "a redirect would drop TLS, or leave HTTP";
    else if (++r->redirects > MOST_REDIRECTS)
        fault = "it is redirected too many times";
    if (fault) {
        free(location);
        fp_error_set(error, FP_UNREADABLE, "%s", fault);
        return EIO;
    }
    set_location(r, location);
    return GO_ON;
}

static int pause_for(request *r, double seconds, fp_error *error) {
    const double longest_sleep = 0.05;
    fp_stopwatch paused = fp_stopwatch_start();
    for (double left; (left = seconds - fp_stopwatch_read(&paused)) > 0;) {
        if (!may_go_on(r))
            return end_as_stopped(r, error);
        nanosleep(&(struct timespec){.tv_nsec = (long)(fmin(left, longest_sleep) * 1e9)}, NULL);
    }
    return GO_ON;
}

/* Exponential backoff. The clock's last digits are the jitter, which keeps workers that failed
 * together from retrying together. */
static double backoff_seconds(const request *r) {
    double jitter = 0.5 + fmod(r->waited.last_reading * 1e5, 1) / 2;
    double left = r->remote->timeout_seconds - r->waited.seconds;
    double seconds =
        fmin(ldexp(first_pause_seconds, FP_MIN(r->failures - 1, 16)), longest_pause_seconds);
    return fmin(seconds * jitter, fmax(left, first_pause_seconds));
}

/* Makes one attempt at the address, and a second if that is redirected. */
static int transfer_with_redirect(request *r, fp_error *error) {
    int ended = transfer_once(r, 1, error);
    if (ended != GO_ON || r->outcome.kind != FP_REDIRECTED)
        return ended;
    char *location = find_redirect(r);
    if (location && fp_may_redirect(r->address.text, location)) {
        bool has_address = fp_address_of_location(&r->address, r->remote, location);
        ended = has_address ? transfer_once(r, 1, error) : end_without_memory(error);
    }
    free(location);
    return ended;
}

/* Requests the name .framepick in the object's folder, and sets `server_is_up` if the server gives
 * any proper answer, even a refusal. The request is made only if that name lies under an allowed
 * prefix. */
static int test_server(request *r, fp_error *error) {
    fp_url neighbour = *r->get->url;
    char *name = strrchr(neighbour.path, '/') + 1;
    snprintf(name, (size_t)(neighbour.path + sizeof neighbour.path - name), ".framepick");
    neighbour.query[0] = '\0';
    if (!fp_remote_covers(r->remote, &neighbour)) {
        r->server_is_up = *r->get->location; /* a redirect was an answer */
        return GO_ON;
    }
    if (!fp_address_of_url(&r->address, r->remote, r->client, &neighbour))
        return end_without_memory(error);
    fp_outcome outcome = r->outcome;
    int ended = transfer_with_redirect(r, error);
    fp_outcome_kind kind = r->outcome.kind;
    r->server_is_up = kind == FP_DENIED || kind == FP_ANSWERED || kind == FP_REDIRECTED;
    r->outcome = outcome;
    return ended;
}

static void record_failed_redirect(const request *r) {
    fp_shared_state *shared = r->remote->shared;
    uint64_t hash = r->url_hash;
    for (size_t i = 0; i < FP_COUNT(shared->failed_redirects); i++) {
        uint64_t found = 0;
        if (atomic_compare_exchange_strong(&shared->failed_redirects[i], &found, hash) ||
            found == hash)
            return;
    }
}

/* The Hub may be up while the servers that hold its files are down. That looks like a dead link,
 * unless several objects fail after a redirect and none has been read. If one has been read, the
 * job itself reads it again before it rejects another. */
static bool do_all_redirects_fail(const request *r) {
    const fp_shared_state *shared = r->remote->shared;
    size_t last = FP_COUNT(shared->failed_redirects) - 1;
    return *r->get->location && shared->failed_redirects[last] && !shared->has_read_object;
}

/* Decides who is at fault once the retries are used up. It is the object only if the server proves
 * to be up, and the object's original URL then fails once more. Otherwise it is an outage, which
 * `trouble` describes. */
static int blame_object_or_server(request *r, const char *trouble, fp_error *error) {
    if (do_all_redirects_fail(r))
        return end_with_outage(r, "redirects to a host that fails", error);
    if (r->server_is_up && r->remote->serves_job)
        *failed_url_slot(r) = r->url_hash;
    if (r->server_is_up)
        return end_with_object_error(r, error);
    bool is_listing = !r->get->range_count;
    int ended = is_listing ? GO_ON : test_server(r, error);
    if (ended != GO_ON)
        return ended;
    if (!r->server_is_up)
        return end_with_outage(r, trouble, error);
    set_location(r, NULL);
    r->redirects = 0;
    return GO_ON;
}

static int wait_to_retry(request *r, fp_error *error) {
    double timeout = r->remote->timeout_seconds;
    if (*failed_url_slot(r) == r->url_hash)
        return end_with_object_error(r, error);
    if (!r->failures++)
        r->waited.seconds = r->outcome.failure == ETIMEDOUT ? r->silence_seconds : 0;
    if (r->failures >= LEAST_TRIES && r->waited.seconds >= timeout)
        return blame_object_or_server(r, "is down or overloaded for longer than the timeout",
                                      error);
    if (r->outcome.failure == ETIMEDOUT)
        r->silence_seconds = fmin(2 * r->silence_seconds, timeout);
    double asked = fp_retry_after_seconds(r->client->connections.transfers);
    if (asked > fmax(timeout, longest_asked_pause_seconds))
        return blame_object_or_server(r, "asks for a pause that is longer than the timeout", error);
    return pause_for(r, asked + backoff_seconds(r), error);
}

static int retry_with_fresh_keys(request *r, fp_error *error) {
    if (is_on_hub(r))
        return blame_object_or_server(
            r, "refuses the credentials (HF_TOKEN, or else the token of hf auth login)", error);
    if (r->get->url->scheme != FP_S3 || r->renewals++ == MOST_RENEWALS)
        return end_with_outage(r, "refuses the credentials", error);
    int ended = pause_for(r, (r->renewals - 1) * fmin(1, r->remote->timeout_seconds), error);
    return ended == GO_ON ? renew_keys(r, true, error) : ended;
}

static int act_on_outcome(request *r, fp_error *error) {
    const fp_url *url = r->get->url;
    if (r->redirects < MOST_REDIRECTS &&
        fp_learn_region(r->client, r->remote, url->host, r->outcome.region)) {
        r->redirects++;
        return GO_ON;
    }
    if (r->outcome.kind == FP_DENIED && r->location_may_be_stale && r->outcome.failure != ESTALE) {
        set_location(r, NULL);
        return GO_ON;
    }
    bool has_answered = r->outcome.kind == FP_REDIRECTED || r->outcome.kind == FP_DENIED;
    if (*r->get->location && !has_answered)
        record_failed_redirect(r);
    switch (r->outcome.kind) {
    case FP_REDIRECTED:
        return follow_redirect(r, error);
    case FP_KEYS_REFUSED:
        return retry_with_fresh_keys(r, error);
    case FP_PROXY_REFUSED:
        return end_with_outage(r, "cannot be reached", error);
    case FP_UNUSABLE:
        if (*r->get->location)
            return blame_object_or_server(r, "cannot be used", error);
        return end_with_outage(r, "cannot be used", error);
    case FP_DENIED:
        return end_with_object_error(r, error);
    default:
        r->location_may_be_stale = *r->get->location; /* it may expire during the wait */
        r->redirects = 0;
        return wait_to_retry(r, error);
    }
}

static int try_once(request *r, fp_error *error) {
    const fp_get *get = r->get;
    if (!may_go_on(r))
        return end_as_stopped(r, error);
    int ended = GO_ON;
    if (get->url->scheme == FP_S3 && keys_need_renewal(r->client))
        ended = renew_keys(r, false, error);
    if (ended != GO_ON)
        return ended;
    bool has_address = *get->location
                           ? fp_address_of_location(&r->address, r->remote, *get->location)
                           : fp_address_of_url(&r->address, r->remote, r->client, get->url);
    if (!has_address)
        return end_without_memory(error);
    size_t count = count_worth_sending(r);
    ended = transfer_once(r, count, error);
    if (ended == GO_ON && r->outcome.kind == FP_ANSWERED)
        ended = deliver(r, count);
    return ended == GO_ON ? act_on_outcome(r, error) : ended;
}

int fp_request_bytes(const fp_get *get, fp_error *error) {
    request r = {.get = get,
                 .remote = get->remote,
                 .url_hash = fp_url_hash(get->url),
                 .client = fp_client_borrow(get->remote),
                 .waited = fp_stopwatch_start(),
                 .silence_seconds = get->remote->timeout_seconds / 4,
                 .location_may_be_stale = *get->location};
    if (!r.client)
        return end_without_memory(error);
    int ended = GO_ON;
    while (ended == GO_ON)
        ended = try_once(&r, error);
    fp_address_free(&r.address);
    fp_client_return(r.remote, r.client);
    return ended;
}
