/* The places whose URLs a user has allowed, and all that is kept between requests to them. Threads
 * may share one, and a forked process may go on with it. */
#ifndef FP_REMOTE_REMOTE_H
#define FP_REMOTE_REMOTE_H

#include "lib/remote/url.h"
#include "lib/util/error.h"

enum { FP_USUAL_PATIENCE_SECONDS = 60 };

/* Reads credentials only for the kinds of place that it is given. A request is tried for
 * `patience_seconds`. It fails with FP_BAD_ARGUMENT for a prefix that is none. */
fp_remote *fp_remote_create(const char *const *prefixes, size_t count, double patience_seconds,
                            fp_error *error);

/* Also takes NULL. */
void fp_remote_destroy(fp_remote *remote);

/* For a job, in each of its processes: every wait calls this heartbeat too, and the first outage is
 * kept, so that later requests fail at once. */
void fp_remote_serve_job(fp_remote *remote, fp_heartbeat heartbeat);

/* Whether this process of a job has found a server down, or its keys refused; *error then says so,
 * as FP_FATAL. Whatever has failed since is no input's fault. It takes NULL. */
bool fp_remote_is_down(const fp_remote *remote, fp_error *error);

/* Ends the waits of this process's other threads, and all later ones. */
void fp_remote_give_up(fp_remote *remote);

/* Whether a URL lies in one of the places. */
bool fp_remote_holds(const fp_remote *remote, const fp_url *url);

/* Parses one, and fails with FP_UNSUPPORTED unless it does. */
bool fp_remote_allows(const fp_remote *remote, const char *text, fp_url *url, fp_error *error);

/* The descriptor that a forked process must keep open, or -1. It takes NULL. */
int fp_remote_descriptor(const fp_remote *remote);

/* The paths of the local files that it reads, such as AWS's config; then NULL. Some may be empty.
 */
const char *fp_remote_file(const fp_remote *remote, size_t place);

typedef struct {
    int64_t requests, bytes; /* the bytes of the replies' bodies */
} fp_traffic;

/* Of all processes. */
fp_traffic fp_remote_traffic(const fp_remote *remote);

#endif
