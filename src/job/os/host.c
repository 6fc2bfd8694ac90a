#include "job/os/host.h"

#include <unistd.h>

void fp_put_host_name(fp_buffer *out) {
    char name[256] = "";
    gethostname(name, sizeof name - 1);
    fp_put_string(out, name);
}
