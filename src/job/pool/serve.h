/* A worker's own end of its socket. */
#ifndef FP_JOB_POOL_SERVE_H
#define FP_JOB_POOL_SERVE_H

#include "job/pool/protocol.h"
#include "job/pool/runner.h"

/* Runs batches until the socket closes. */
_Noreturn void fp_serve_batches(int socket, fp_vitals *vitals, fp_runner *runner);

#endif
