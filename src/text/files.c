#include "text/files.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

bool fp_load_file(const char *path, size_t limit, fp_buffer *out) {
    enum { STEP = 1 << 16 };
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    ssize_t got = 0;
    out->size = 0;
    while (out->size <= limit && (got = read(descriptor, fp_buffer_room(out, STEP), STEP)) > 0)
        out->size += (size_t)got;
    int failure = got < 0 ? errno : out->size > limit ? EFBIG : 0;
    close(descriptor);
    errno = failure;
    return !failure;
}
