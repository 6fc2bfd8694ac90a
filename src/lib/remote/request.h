/* A GET that is signed, redirected and tried again until it has an answer, or there can be none. */
#ifndef FP_REMOTE_REQUEST_H
#define FP_REMOTE_REQUEST_H

#include "lib/remote/client.h"

/* A negative `start` stands for the last `size` bytes. */
typedef struct {
    int64_t start, size;
} fp_byte_range;

typedef struct {
    fp_remote *remote;
    fp_heartbeat heartbeat;
    const fp_url *url;
    char **location; /* where it led last time, or NULL; for free(). It is kept up to date */

    /* None asks for a whole listing. A second goes with the first, but is tried only once. */
    fp_byte_range ranges[FP_MOST_EXCHANGES];
    size_t range_count;
    const char *etag; /* that the object must still have, or NULL */

    /* Looks at the replies, of which the first is sound as far as HTTP goes, and the second is NULL
     * unless it is too. It may take their bodies over. Returns why the first is worth another
     * try, or NULL. */
    const char *(*take)(void *context, fp_exchange *first, fp_exchange *second);
    void *context;
} fp_get;

/* Returns 0, or an errno with *error set: ESTALE where the ETag differs, and ECANCELED where a
 * heartbeat asks to stop. */
int fp_request_bytes(const fp_get *get, fp_error *error);

#endif
