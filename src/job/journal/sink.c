#include "job/journal/sink.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "text/files.h"
#include "text/running_hash.h"

char *fp_name_beside(const char *path, const char *suffix) {
    struct stat status;
    char *target = !lstat(path, &status) && S_ISLNK(status.st_mode) ? realpath(path, NULL) : NULL;
    fp_buffer name = {0};
    fp_put_format(&name, "%s%s", target ? target : path, suffix);
    free(target);
    return name.data;
}

/* /dev/stdout may well lead to a regular file, but that one is open already. */
static bool is_open_descriptor(const char *path) {
    fp_text text = fp_text_of(path);
    return fp_text_starts(text, "/dev/std") || fp_text_starts(text, "/dev/fd/") ||
           fp_text_starts(text, "/proc/self/fd/");
}

void fp_sink_init(fp_sink *sink, const char *path, bool staged) {
    struct stat status;
    *sink = (fp_sink){.descriptor = -1};
    if (!path || !strcmp(path, "-"))
        return;
    if (!staged || is_open_descriptor(path) || (!stat(path, &status) && !S_ISREG(status.st_mode))) {
        sink->name = fp_duplicate(fp_text_of(path));
        return;
    }
    sink->name = fp_name_beside(path, "");
    sink->part = fp_name_beside(path, ".part");
    sink->hash = fp_hash_start();
}

void fp_sink_init_second(fp_sink *sink, const fp_sink *first) {
    *sink = (fp_sink){.name = fp_duplicate(fp_text_of(first->name)),
                      .part = fp_name_beside(first->name, FP_SECOND_PART_SUFFIX),
                      .descriptor = -1,
                      .hash = fp_hash_start()};
}

static bool fail(const fp_sink *sink, fp_error *error) {
    return fp_fatal(error, "cannot write %s: %s", sink->name ? sink->name : "standard output",
                    strerror(errno));
}

static bool may_retry(const fp_sink *sink) {
    return errno == EINTR && (!sink->waiter.call || sink->waiter.call(sink->waiter.context));
}

/* A POSIX lock: NFS passes it on to the server, and workers do not inherit it. */
static bool lock_file(fp_sink *sink, const char *path, fp_error *error) {
    sink->is_locked = !fcntl(sink->descriptor, F_SETLK, &(struct flock){.l_type = F_WRLCK});
    bool held = !sink->is_locked && (errno == EACCES || errno == EAGAIN);
    /* The other run may have renamed the part between our open and our lock. */
    if (!held && fp_same_file(fp_identity_of(NULL, sink->descriptor), fp_identity_of(path, -1)))
        return true;
    close(sink->descriptor);
    sink->descriptor = -1;
    return fp_fatal(error, "another run is writing %s: %s is locked", sink->name, path);
}

static int open_descriptor(const fp_sink *sink) {
    if (sink->part)
        return open(sink->part, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (!sink->name || !strcmp(sink->name, "/dev/stdout"))
        return dup(STDOUT_FILENO);
    if (!strcmp(sink->name, "/dev/stderr"))
        return dup(STDERR_FILENO);
    int append = is_open_descriptor(sink->name) ? O_APPEND : 0;
    return open(sink->name, O_WRONLY | O_CREAT | O_CLOEXEC | append, 0666);
}

bool fp_sink_open(fp_sink *sink, fp_error *error) {
    do
        sink->descriptor = open_descriptor(sink);
    while (sink->descriptor < 0 && may_retry(sink));
    if (sink->descriptor < 0)
        return fail(sink, error);
    if (sink->part)
        return lock_file(sink, sink->part, error);
    if (!sink->name || is_open_descriptor(sink->name) ||
        !fp_identity_of(NULL, sink->descriptor).inode)
        return true;
    if (!lock_file(sink, sink->name, error))
        return false;
    return !ftruncate(sink->descriptor, 0) || fail(sink, error);
}

bool fp_part_may_be_locked(const char *path) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return true;
    struct flock lock = {.l_type = F_WRLCK};
    bool locked = fcntl(descriptor, F_GETLK, &lock) || lock.l_type != F_UNLCK;
    close(descriptor);
    return locked;
}

bool fp_sink_verify(fp_sink *sink, int descriptor, fp_extent extent, bool whole) {
    char block[1 << 16];
    fp_source file = fp_source_of_descriptor(descriptor, extent.bytes);
    XXH3_64bits_reset(sink->hash);
    sink->bytes = 0;
    for (size_t got; (got = fp_source_read(&file, sink->bytes, block, sizeof block));) {
        XXH3_64bits_update(sink->hash, block, got);
        sink->bytes += (int64_t)got;
    }
    return descriptor >= 0 && sink->bytes == extent.bytes &&
           XXH3_64bits_digest(sink->hash) == extent.hash &&
           (!whole || lseek(descriptor, 0, SEEK_END) == extent.bytes);
}

bool fp_sink_cut(fp_sink *sink, int64_t bytes, fp_error *error) {
    if (!sink->part)
        return true;
    if (!bytes)
        XXH3_64bits_reset(sink->hash);
    sink->bytes = bytes;
    return (!ftruncate(sink->descriptor, bytes) && lseek(sink->descriptor, bytes, SEEK_SET) >= 0) ||
           fail(sink, error);
}

bool fp_sink_write(fp_sink *sink, fp_text text, fp_error *error) {
    for (size_t done = 0; done < text.size;) {
        ssize_t put = write(sink->descriptor, text.data + done, text.size - done);
        done += put > 0 ? (size_t)put : 0;
        if (put < 0 && errno == EAGAIN)
            poll(&(struct pollfd){.fd = sink->descriptor, .events = POLLOUT}, 1, -1);
        if (put >= 0 || errno == EAGAIN)
            errno = EINTR; /* a signal cuts a write to a pipe short, without an error */
        sink->broken_pipe = errno == EPIPE;
        if (done < text.size && !may_retry(sink))
            return fail(sink, error);
    }
    if (sink->hash && text.size)
        XXH3_64bits_update(sink->hash, text.data, text.size);
    sink->bytes += (int64_t)text.size;
    return true;
}

fp_extent fp_sink_extent(const fp_sink *sink) {
    return sink->hash ? (fp_extent){sink->bytes, XXH3_64bits_digest(sink->hash)} : (fp_extent){0};
}

bool fp_sink_sync(const fp_sink *sink, fp_error *error) {
    return !sink->part || sink->descriptor < 0 || !fdatasync(sink->descriptor) || errno == EINVAL ||
           fail(sink, error);
}

bool fp_sink_publish(fp_sink *sink, fp_error *error) {
    if (sink->part)
        return (!rename(sink->part, sink->name) && fp_sync_folder_of(sink->name)) ||
               fail(sink, error);
    int descriptor = sink->descriptor;
    sink->descriptor = -1;
    return !close(descriptor) || fail(sink, error);
}

/* With a second link, the file never lacks its name. Not every file system has links. */
bool fp_sink_replace(fp_sink *sink, const char *old_name, fp_error *error) {
    if (!old_name)
        return fp_sink_publish(sink, error);
    unlink(old_name);
    if (link(sink->name, old_name) && rename(sink->name, old_name))
        return fp_fatal(error, "cannot keep %s as %s: %s", sink->name, old_name, strerror(errno));
    return fp_sink_publish(sink, error);
}

void fp_sink_free(fp_sink *sink) {
    if (sink->descriptor >= 0)
        close(sink->descriptor);
    free(sink->name);
    free(sink->part);
    XXH3_freeState(sink->hash);
}
