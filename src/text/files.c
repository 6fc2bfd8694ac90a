#include "text/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

fp_identity fp_identity_of(const char *path, int descriptor) {
    struct stat status;
    if ((path ? stat(path, &status) : fstat(descriptor, &status)) || !S_ISREG(status.st_mode))
        return (fp_identity){0};
    return (fp_identity){status.st_dev, status.st_ino};
}

bool fp_write_all(int descriptor, const void *data, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t put = write(descriptor, (const char *)data + done, size - done);
        if (put >= 0)
            done += (size_t)put;
        else if (errno != EINTR)
            return false;
    }
    return true;
}

bool fp_read_all(int descriptor, void *data, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t got = read(descriptor, (char *)data + done, size - done);
        if (!got)
            errno = EIO;
        if (got > 0)
            done += (size_t)got;
        else if (errno != EINTR)
            return false;
    }
    return true;
}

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

bool fp_sync_folder_of(const char *path) {
    char folder[PATH_MAX] = ".";
    const char *slash = strrchr(path, '/');
    if (slash)
        snprintf(folder, sizeof folder, "%.*s/", (int)(slash - path), path);
    int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0)
        return errno == EACCES; /* a folder may be writable but not readable */
    int failure = fsync(descriptor) && errno != EINVAL && errno != ENOTSUP ? errno : 0;
    close(descriptor);
    errno = failure;
    return !failure;
}
