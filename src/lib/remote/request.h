/* A GET that is signed, redirected and retried until it succeeds or cannot succeed. When it gives
 * up, it finds out whether the object or the whole server is at fault. */
#ifndef FP_REMOTE_REQUEST_H
#define FP_REMOTE_REQUEST_H

#include "lib/remote/client.h"

/* A negative `start` means the last `size` bytes. */
typedef struct {
    int64_t start, size;
} fp_byte_range;

typedef struct {
    fp_remote *remote;
    fp_heartbeat heartbeat;
    const fp_url *url;
    /* *location is where the URL was last redirected to, or NULL. The request starts there and
     * updates it, and the caller frees it. */
    char **location;

    /* A listing has no range. A second range is sent alongside the first, but is never retried. */
    fp_byte_range ranges[FP_MOST_TRANSFERS];
    size_t range_count;
    const char *etag; /* that the object must still have, or NULL */

    /* Receives the replies, and may take over their bodies. `first` has succeeded as far as HTTP
     * goes, and `second` is NULL unless it has too. Returns NULL to accept the first reply, or else
     * the reason to retry. */
    const char *(*take)(void *context, fp_transfer *first, fp_transfer *second);
    void *context;
} fp_get;

/* Returns 0, or an errno with *error set: ESTALE if the ETag differs, and ECANCELED if a heartbeat
 * asks to stop. */
int fp_request_bytes(const fp_get *get, fp_error *error);

#endif
