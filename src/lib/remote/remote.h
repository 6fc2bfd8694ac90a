/* Reading from S3 and from web servers. An fp_remote holds the URL prefixes that the user has
 * allowed with --remote, their credentials, and all that is kept between requests. Threads may
 * share one, and a forked process may go on using it.
 *
 * From the top down: object.c makes a URL into an fp_source, and bucket.h lists an S3 prefix like a
 * folder. Both call request.h, which signs, redirects and retries a GET. A request borrows a client
 * (client.h), whose connections (http.h) make single attempts. aws/ has what is special to S3, and
 * cache.h shares the bytes of archives between processes.
 *
 * A failure is either one object's fault, and rejects that input, or an outage: the server is down
 * or refuses the credentials. An outage ends a job, because every later input would fail too. */
#ifndef FP_REMOTE_REMOTE_H
#define FP_REMOTE_REMOTE_H

#include "lib/remote/url.h"
#include "lib/util/error.h"

enum { FP_DEFAULT_REMOTE_TIMEOUT_SECONDS = 60 };

/* Reads credentials only for the kinds of prefix that it is given. A failing request is retried for
 * `timeout_seconds`. Returns NULL on failure, with FP_BAD_ARGUMENT for an invalid prefix. */
fp_remote *fp_remote_create(const char *const *prefixes, size_t count, double timeout_seconds,
                            fp_error *error);

/* Accepts NULL. */
void fp_remote_destroy(fp_remote *remote);

/* Call this in each process of a job. From then on every wait also calls this heartbeat, and the
 * first outage is remembered, so that later requests fail at once. */
void fp_remote_serve_job(fp_remote *remote, fp_heartbeat heartbeat);

/* Whether this process of a job has met an outage, which *error then describes as FP_FATAL. No
 * failure since then is an input's fault. Accepts NULL. */
bool fp_remote_is_down(const fp_remote *remote, fp_error *error);

/* Cancels the waits of this process's other threads, and all later waits. */
void fp_remote_give_up(fp_remote *remote);

/* Whether the URL lies under one of the allowed prefixes. */
bool fp_remote_covers(const fp_remote *remote, const fp_url *url);

/* Parses `text` into *url, and fails with FP_UNSUPPORTED unless it lies under an allowed prefix. */
bool fp_remote_allows(const fp_remote *remote, const char *text, fp_url *url, fp_error *error);

/* The descriptor that a forked process must keep open, or -1. Accepts NULL. */
int fp_remote_descriptor(const fp_remote *remote);

/* The paths of the local files that the remote reads, such as AWS's config, by index from 0. A path
 * may be empty. Returns NULL after the last. */
const char *fp_remote_file(const fp_remote *remote, size_t index);

typedef struct {
    int64_t requests;
    int64_t bytes; /* in the replies' bodies */
} fp_traffic;

/* The total over all processes. */
fp_traffic fp_remote_traffic(const fp_remote *remote);

#endif
