/* How many CPUs this process may use. */
#ifndef FP_JOB_OS_PROCESS_H
#define FP_JOB_OS_PROCESS_H

#include "text/buffer.h"

/* The lesser of its affinity and its cgroups' quotas, rounded up. */
int fp_usable_cpus(void);

/* The least quota, in CPUs, of the cgroups that the file `membership` lists and of their parents,
 * as mounted under `mount`. INT_MAX where none has one. */
int fp_cgroup_cpus(const char *membership, const char *mount);

/* Which machine this is. */

void fp_put_host_name(fp_buffer *out);

#endif
