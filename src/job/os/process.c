#include "job/os/process.h"

#include <limits.h>
#include <malloc.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "lib/io/file.h"
#include "lib/util/number.h"
#include "lib/util/text.h"
#include "text/buffer.h"

/* The word at `index` in a file, as a number. Returns 0 if the word is "max" or missing. */
static int64_t read_number(const char *folder, const char *name, int index) {
    char path[PATH_MAX + 32];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    fp_buffer contents = {0};
    fp_text word = {"", 0};
    fp_text rest =
        fp_load_file(path, PATH_MAX, &contents) ? fp_text_trim(fp_buffer_text(&contents)) : word;
    while (index-- >= 0)
        fp_text_split(&rest, ' ', &word);
    int64_t value;
    bool ok = fp_parse_int(word, &value);
    fp_buffer_free(&contents);
    return ok ? value : 0;
}

/* `unified` means version 2 of cgroups, whose cpu.max holds both the quota and the period. */
static int64_t quota_of(const char *folder, bool unified) {
    int64_t quota = read_number(folder, unified ? "cpu.max" : "cpu.cfs_quota_us", 0);
    int64_t period =
        quota > 0 ? read_number(folder, unified ? "cpu.max" : "cpu.cfs_period_us", unified) : 0;
    return period > 0 ? (quota + period - 1) / period : INT_MAX;
}

int fp_cgroup_cpus(const char *membership, const char *mount) {
    fp_buffer contents = {0}, folder = {0};
    int64_t least = INT_MAX;
    fp_text lines =
        fp_load_file(membership, 1 << 16, &contents) ? fp_buffer_text(&contents) : (fp_text){0};
    for (fp_text path, id, controllers; fp_text_split(&lines, '\n', &path);) {
        if (!fp_text_split(&path, ':', &id) || !fp_text_split(&path, ':', &controllers) ||
            !path.data)
            continue;
        bool unified = !controllers.size;
        fp_buffer_set(&folder, controllers);
        if (!unified && fp_text_find_word(fp_buffer_string(&folder), ',', fp_text_of("cpu")) < 0)
            continue;
        /* Tries the path and each of its parents, down to the mount itself. In a container, the
         * path is the host's, while the container's own group is at the top of the mount. */
        for (size_t size = path.size + 1; size--;) {
            if (size && size < path.size && path.data[size] != '/')
                continue;
            folder.size = 0;
            fp_put_format(&folder, "%s%s%.*s", mount, unified ? "" : "/cpu", (int)size, path.data);
            int64_t quota = quota_of(folder.data, unified);
            least = FP_MIN(least, quota);
        }
    }
    fp_buffer_free(&contents);
    fp_buffer_free(&folder);
    return (int)least;
}

int fp_usable_cpus(void) {
    cpu_set_t set;
    long allowed =
        sched_getaffinity(0, sizeof set, &set) ? sysconf(_SC_NPROCESSORS_ONLN) : CPU_COUNT(&set);
    int quota = fp_cgroup_cpus("/proc/self/cgroup", "/sys/fs/cgroup");
    return (int)FP_MAX(1, FP_MIN(allowed, quota));
}

void fp_put_host_name(fp_buffer *out) {
    char name[256] = "";
    gethostname(name, sizeof name - 1);
    fp_put_string(out, name);
}

/* If a sandbox refuses this, only the signal's name is missing from the message about a crash. */
void fp_adopt_orphans(void) {
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

bool fp_die_with_parent(void) {
    return !prctl(PR_SET_PDEATHSIG, SIGKILL);
}

/* On Linux each thread has its own niceness, and the "process" 0 is the calling thread. */
void fp_set_thread_niceness(int niceness) {
    setpriority(PRIO_PROCESS, 0, niceness);
}

void fp_copy_thread_niceness(pid_t pid) {
    setpriority(PRIO_PROCESS, (id_t)pid, getpriority(PRIO_PROCESS, 0));
}

void fp_keep_freed_memory(void) {
#ifdef M_MMAP_THRESHOLD
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 256 << 20);
#endif
}
