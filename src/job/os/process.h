/* What a job asks of Linux about its machine and its processes. */
#ifndef FP_JOB_OS_PROCESS_H
#define FP_JOB_OS_PROCESS_H

#include <sys/types.h>

#include "text/buffer.h"

/* How many CPUs this process may use: its affinity or its cgroups' quota, whichever is less. */
int fp_usable_cpus(void);

/* The smallest quota of a process's cgroups and their parents, rounded up to whole CPUs, or INT_MAX
 * if none has one. Outside tests, the arguments are /proc/self/cgroup and /sys/fs/cgroup. */
int fp_cgroup_cpus(const char *membership, const char *mount);

void fp_put_host_name(fp_buffer *out);

/* From now on, a descendant whose parent exits becomes a child of this process. */
void fp_adopt_orphans(void);

/* Has this process killed when its current parent ends. Returns false if the kernel refuses. */
bool fp_die_with_parent(void);

/* Lowers the priority of the calling thread alone. */
void fp_set_thread_niceness(int niceness);

/* Gives a process the priority of the calling thread. */
void fp_copy_thread_niceness(pid_t pid);

/* Lets each video's decoder reuse the memory of the last one's frames, instead of faulting in fresh
 * pages. */
void fp_keep_freed_memory(void);

#endif
