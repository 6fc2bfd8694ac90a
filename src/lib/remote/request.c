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
/* Hugging Face counts requests over five minutes, and says how long to wait, rounded up. */
static const double longest_asked_pause_seconds = 305;

typedef struct {
    const fp_get *get;
    fp_remote *remote;
    uint64_t url_hash;
    fp_client *client;
    fp_address address;
    fp_verdict verdict;
    fp_stopwatch patience;
    double silence_seconds;
    int failures, renewals, redirects;
    bool has_old_location; /* which an earlier request found, and which may have expired */
    bool server_is_up;     /* it has answered something else since this began to fail */
} request;

static bool may_go_on(void *context) {
    request *r = context;
    fp_stopwatch_read(&r->patience);
    return fp_remote_may_wait(r->remote, r->get->heartbeat);
}

static fp_heartbeat heartbeat_of(request *r) {
    return (fp_heartbeat){.call = may_go_on, .context = r};
}

/* The functions that end a request return its errno. Those that may not return GO_ON. */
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
    fp_error_set(error, FP_CANCELLED, "the call was cancelled");
    return ECANCELED;
}

static bool is_on_hub(const request *r) {
    return fp_same_origin(r->get->url, &r->remote->hub.url);
}

static int end_with_object(const request *r, fp_error *error) {
    int failure = r->verdict.failure;
    bool is_unsupported = failure == EFBIG || failure == ENOTSUP;
    fp_cause cause = is_unsupported         ? FP_UNSUPPORTED
                     : failure == ETIMEDOUT ? FP_TIMEOUT
                                            : fp_cause_of_errno(failure);
    fp_error_set(error, cause, "%s", r->verdict.reason);
    if (failure == EACCES && is_on_hub(r) && !r->remote->hub.header)
        fp_error_append(error, ", and no token was found: run hf auth login, or set HF_TOKEN");
    else if (r->verdict.kind != FP_DENIED && *r->get->location)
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
                 r->verdict.reason);
    if (remote->serves_job && !atomic_exchange(&remote->claims_outage, true)) {
        remote->outage = *error;
        remote->has_outage = true;
    }
    return EIO;
}

/* A credential_process that fails for a moment is no reason to stop while the keys are good. */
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
    snprintf(r->verdict.reason, sizeof r->verdict.reason, "%.*s", (int)sizeof r->verdict.reason - 1,
             error->message);
    return end_with_outage(r, "needs fresh keys", error);
}

/* Five minutes ahead, or halfway for keys that last less than ten. */
static bool keys_are_due(const fp_client *client) {
    enum { MARGIN_SECONDS = 300 };
    int64_t expires = client->keys.expires, now = time(NULL);
    int64_t margin = FP_MIN((expires - client->keys_loaded) / 2, MARGIN_SECONDS);
    return expires && now >= expires - margin && now > client->keys_loaded;
}

static bool prepare(request *r, size_t number) {
    const fp_get *get = r->get;
    fp_exchange *exchange = &r->client->connections.exchanges[number];
    fp_byte_range range = get->ranges[number];
    curl_slist_free_all(exchange->headers);
    exchange->headers = NULL;
    exchange->is_ranged = get->range_count;
    exchange->takes_whole = !number;
    exchange->most_bytes = get->range_count ? (size_t)range.size : LARGEST_LISTING;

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
        if (lines[i] && !fp_add_header(&exchange->headers, lines[i]))
            return false;
    for (const struct curl_slist *line = r->address.credentials; line; line = line->next)
        if (!fp_add_header(&exchange->headers, line->data))
            return false;
    return true;
}

/* Judges the first of the exchanges. */
static int exchange_once(request *r, size_t count, fp_error *error) {
    fp_connections *connections = &r->client->connections;
    for (size_t i = 0; i < count; i++)
        if (!prepare(r, i))
            return end_without_memory(error);
    bool has_ended = fp_connections_run(connections, count, r->address.text, r->silence_seconds,
                                        heartbeat_of(r));
    r->remote->traffic->requests += (long long)count;
    for (size_t i = 0; i < count; i++)
        r->remote->traffic->bytes += connections->exchanges[i].size;
    bool is_s3 = r->get->url->scheme == FP_S3 && !*r->get->location;
    r->verdict = fp_judge_reply(connections->exchanges, is_s3, r->address.credentials);
    if (r->get->url->scheme != FP_S3 && fp_query_has_secret(fp_text_of(r->get->url->query)))
        fp_explain_refused_signature(&r->verdict, connections->exchanges);
    return has_ended ? GO_ON : end_as_stopped(r, error);
}

/* A second range would be wasted on a redirect, or on a server that sends the whole. */
static size_t count_worth_sending(const request *r) {
    bool expects_redirect = r->client->was_redirected && !*r->get->location;
    return expects_redirect || r->client->got_whole ? 1 : FP_MAX(r->get->range_count, 1);
}

/* Many rows may name members of one archive, and only the first of them should wait for it. */
static _Atomic uint64_t *failed_url_slot(const request *r) {
    fp_shared_traffic *traffic = r->remote->traffic;
    return &traffic->failed_urls[r->url_hash / 2 % FP_COUNT(traffic->failed_urls)];
}

static int hand_over(request *r, size_t count) {
    fp_exchange *first = r->client->connections.exchanges, *second = first + 1;
    bool has_second = count > 1 && second->status == 206 &&
                      fp_judge_reply(second, false, false).kind == FP_ANSWERED;
    r->client->was_redirected = *r->get->location;
    r->client->got_whole = first->whole;
    const char *fault = r->get->take(r->get->context, first, has_second ? second : NULL);
    if (!fault && r->get->range_count)
        r->remote->traffic->has_read_object = true;
    if (!fault && *failed_url_slot(r) == r->url_hash)
        *failed_url_slot(r) = 0;
    if (!fault)
        return 0;
    r->verdict = (fp_verdict){.kind = FP_FAULTY, .failure = EIO};
    snprintf(r->verdict.reason, sizeof r->verdict.reason, "%s", fault);
    return GO_ON;
}

static void set_location(request *r, char *location) {
    free(*r->get->location);
    *r->get->location = location;
    r->has_old_location = false;
}

/* Where the latest reply points, for free(); NULL where it names no place. */
static char *find_redirect(const request *r) {
    const char *header = fp_reply_header(r->client->connections.exchanges, "Location");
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
    fp_stopwatch watch = fp_stopwatch_start();
    for (double left; (left = seconds - fp_stopwatch_read(&watch)) > 0;) {
        if (!may_go_on(r))
            return end_as_stopped(r, error);
        nanosleep(&(struct timespec){.tv_nsec = (long)(fmin(left, longest_sleep) * 1e9)}, NULL);
    }
    return GO_ON;
}

/* The clock's last digits keep workers that failed together from coming back together. */
static double backoff_seconds(const request *r) {
    double jitter = 0.5 + fmod(r->patience.last_look * 1e5, 1) / 2;
    double left = r->remote->patience_seconds - r->patience.seconds;
    double seconds =
        fmin(ldexp(first_pause_seconds, FP_MIN(r->failures - 1, 16)), longest_pause_seconds);
    return fmin(seconds * jitter, fmax(left, first_pause_seconds));
}

/* Sends one request to the address, and one more to wherever that is redirected. */
static int exchange_with_redirect(request *r, fp_error *error) {
    int ended = exchange_once(r, 1, error);
    if (ended != GO_ON || r->verdict.kind != FP_REDIRECTED)
        return ended;
    char *location = find_redirect(r);
    if (location && fp_may_redirect(r->address.text, location)) {
        bool has_address = fp_address_of_location(&r->address, r->remote, location);
        ended = has_address ? exchange_once(r, 1, error) : end_without_memory(error);
    }
    free(location);
    return ended;
}

/* Sets `server_is_up` if the server has any sound answer, a refusal too, for a name beside the
 * object's. That name is not asked for unless it lies in an allowed place. */
static int ask_for_neighbour(request *r, fp_error *error) {
    fp_url neighbour = *r->get->url;
    char *name = strrchr(neighbour.path, '/') + 1;
    snprintf(name, (size_t)(neighbour.path + sizeof neighbour.path - name), ".framepick");
    neighbour.query[0] = '\0';
    if (!fp_remote_holds(r->remote, &neighbour)) {
        r->server_is_up = *r->get->location; /* it has answered, with a redirect */
        return GO_ON;
    }
    if (!fp_address_of_url(&r->address, r->remote, r->client, &neighbour))
        return end_without_memory(error);
    fp_verdict verdict = r->verdict;
    int ended = exchange_with_redirect(r, error);
    fp_outcome_kind kind = r->verdict.kind;
    r->server_is_up = kind == FP_DENIED || kind == FP_ANSWERED || kind == FP_REDIRECTED;
    r->verdict = verdict;
    return ended;
}

static void note_failed_redirect(const request *r) {
    fp_shared_traffic *traffic = r->remote->traffic;
    uint64_t hash = r->url_hash;
    for (size_t i = 0; i < FP_COUNT(traffic->failed_redirects); i++) {
        uint64_t found = 0;
        if (atomic_compare_exchange_strong(&traffic->failed_redirects[i], &found, hash) ||
            found == hash)
            return;
    }
}

/* A hub may answer for itself while the servers that hold its files are down. It looks like a dead
 * link, unless several objects fail in that way and none has been read. Once one has, a job reads
 * it again before it rejects another. */
static bool do_all_redirects_fail(const request *r) {
    const fp_shared_traffic *traffic = r->remote->traffic;
    size_t last = FP_COUNT(traffic->failed_redirects) - 1;
    return *r->get->location && traffic->failed_redirects[last] && !traffic->has_read_object;
}

/* For a request that has been tried enough. The object is at fault only if it fails once more, from
 * its own URL, after its server has proved to be up. Otherwise the server has the `trouble`. */
static int blame_object_or_server(request *r, const char *trouble, fp_error *error) {
    if (do_all_redirects_fail(r))
        return end_with_outage(r, "redirects to a host that fails", error);
    if (r->server_is_up && r->remote->serves_job)
        *failed_url_slot(r) = r->url_hash;
    if (r->server_is_up)
        return end_with_object(r, error);
    bool is_listing = !r->get->range_count;
    int ended = is_listing ? GO_ON : ask_for_neighbour(r, error);
    if (ended != GO_ON)
        return ended;
    if (!r->server_is_up)
        return end_with_outage(r, trouble, error);
    set_location(r, NULL);
    r->redirects = 0;
    return GO_ON;
}

static int wait_to_retry(request *r, fp_error *error) {
    double patience = r->remote->patience_seconds;
    if (*failed_url_slot(r) == r->url_hash)
        return end_with_object(r, error);
    if (!r->failures++)
        r->patience.seconds = r->verdict.failure == ETIMEDOUT ? r->silence_seconds : 0;
    if (r->failures >= LEAST_TRIES && r->patience.seconds >= patience)
        return blame_object_or_server(r, "is down or overloaded for longer than the timeout",
                                      error);
    if (r->verdict.failure == ETIMEDOUT)
        r->silence_seconds = fmin(2 * r->silence_seconds, patience);
    double asked = fp_asked_pause_seconds(r->client->connections.exchanges);
    if (asked > fmax(patience, longest_asked_pause_seconds))
        return blame_object_or_server(r, "asks for a pause that is longer than the timeout", error);
    return pause_for(r, asked + backoff_seconds(r), error);
}

static int try_fresh_keys(request *r, fp_error *error) {
    if (is_on_hub(r))
        return blame_object_or_server(
            r, "refuses the credentials (HF_TOKEN, or else the token of hf auth login)", error);
    if (r->get->url->scheme != FP_S3 || r->renewals++ == MOST_RENEWALS)
        return end_with_outage(r, "refuses the credentials", error);
    int ended = pause_for(r, (r->renewals - 1) * fmin(1, r->remote->patience_seconds), error);
    return ended == GO_ON ? renew_keys(r, true, error) : ended;
}

static int act_on_verdict(request *r, fp_error *error) {
    const fp_url *url = r->get->url;
    if (r->redirects < MOST_REDIRECTS &&
        fp_learn_region(r->client, r->remote, url->host, r->verdict.region)) {
        r->redirects++;
        return GO_ON;
    }
    if (r->verdict.kind == FP_DENIED && r->has_old_location && r->verdict.failure != ESTALE) {
        set_location(r, NULL);
        return GO_ON;
    }
    bool has_answered = r->verdict.kind == FP_REDIRECTED || r->verdict.kind == FP_DENIED;
    if (*r->get->location && !has_answered)
        note_failed_redirect(r);
    switch (r->verdict.kind) {
    case FP_REDIRECTED:
        return follow_redirect(r, error);
    case FP_KEYS_REFUSED:
        return try_fresh_keys(r, error);
    case FP_PROXY_REFUSED:
        return end_with_outage(r, "cannot be reached", error);
    case FP_UNUSABLE:
        if (*r->get->location)
            return blame_object_or_server(r, "cannot be used", error);
        return end_with_outage(r, "cannot be used", error);
    case FP_DENIED:
        return end_with_object(r, error);
    default:
        r->has_old_location = *r->get->location; /* it may expire during the wait */
        r->redirects = 0;
        return wait_to_retry(r, error);
    }
}

static int try_once(request *r, fp_error *error) {
    const fp_get *get = r->get;
    if (!may_go_on(r))
        return end_as_stopped(r, error);
    int ended =
        get->url->scheme == FP_S3 && keys_are_due(r->client) ? renew_keys(r, false, error) : GO_ON;
    if (ended != GO_ON)
        return ended;
    bool has_address = *get->location
                           ? fp_address_of_location(&r->address, r->remote, *get->location)
                           : fp_address_of_url(&r->address, r->remote, r->client, get->url);
    if (!has_address)
        return end_without_memory(error);
    size_t count = count_worth_sending(r);
    ended = exchange_once(r, count, error);
    if (ended == GO_ON && r->verdict.kind == FP_ANSWERED)
        ended = hand_over(r, count);
    return ended == GO_ON ? act_on_verdict(r, error) : ended;
}

int fp_request_bytes(const fp_get *get, fp_error *error) {
    request r = {.get = get,
                 .remote = get->remote,
                 .url_hash = fp_url_hash(get->url),
                 .client = fp_client_borrow(get->remote),
                 .patience = fp_stopwatch_start(),
                 .silence_seconds = get->remote->patience_seconds / 4,
                 .has_old_location = *get->location};
    if (!r.client)
        return end_without_memory(error);
    int ended = GO_ON;
    while (ended == GO_ON)
        ended = try_once(&r, error);
    fp_address_free(&r.address);
    fp_client_return(r.remote, r.client);
    return ended;
}
