/* What passes between a worker and its caller: a header and a batch's items one way, and a summary
 * and the results' parts the other. */
#ifndef FP_JOB_POOL_PROTOCOL_H
#define FP_JOB_POOL_PROTOCOL_H

#include <sys/uio.h>

#include "job/pool/batch.h"

typedef struct {
    fp_batch_kind kind;
    size_t size, count;
} fp_batch_header;

/* Memory that both processes share. Each has a cache line to itself, since it is written often. */
typedef struct {
    _Alignas(64) atomic_int item; /* of the batch; -1 while it is at none */
    atomic_uint beats;
    atomic_int pid; /* or a negated errno, where it could not be forked */
} fp_vitals;

/* Takes the bytes that have been moved off the pieces. Returns whether nothing is left. */
static inline bool fp_advance(struct iovec *pieces, size_t count, size_t moved) {
    size_t left = 0;
    for (size_t i = 0; i < count; i++) {
        size_t taken = FP_MIN(moved, pieces[i].iov_len);
        if (taken)
            pieces[i] =
                (struct iovec){(char *)pieces[i].iov_base + taken, pieces[i].iov_len - taken};
        moved -= taken;
        left += pieces[i].iov_len;
    }
    return !left;
}

#endif
