/* Tells a lost mount from missing videos, by reading a file that was good. */
#ifndef FP_JOB_POOL_MOUNT_CHECK_H
#define FP_JOB_POOL_MOUNT_CHECK_H

#include "job/pool/results.h"
#include "lib/io/source.h"

/* Leaves empty results fatal unless the file can still be read. */
void fp_check_mount(const char *path, fp_access access, fp_results *results);

#endif
