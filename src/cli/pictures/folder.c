#include "cli/pictures/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "lib/util/clock.h"
#include "text/buffer.h"
#include "text/files.h"

enum { LONGEST_LAST_PART = 160 };

bool fp_folder_make(const char *path, fp_error *error) {
    fp_buffer parent = {0};
    bool ok = true;
    for (size_t size = 1, length = strlen(path); ok && size <= length; size++) {
        if (size < length && path[size] != '/')
            continue;
        fp_buffer_set(&parent, (fp_text){path, size});
        if (mkdir(fp_buffer_string(&parent), 0777) && errno != EEXIST)
            ok = fp_fatal(error, "cannot make the folder %s: %s", parent.data, strerror(errno));
    }
    fp_buffer_free(&parent);
    return ok;
}

bool fp_folder_open(const char *path, int *root, fp_error *error) {
    if (*root < 0)
        *root = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return *root >= 0 || fp_fatal(error, "cannot write to %s: %s", path, strerror(errno));
}

static void put_without_controls(fp_buffer *out, fp_text text) {
    for (const char *at = text.data, *end = at + text.size; at < end;) {
        size_t length = fp_control_length(at, end);
        fp_put_char(out, (char)(length ? '_' : *at));
        at += FP_MAX(length, 1);
    }
}

void fp_put_mirror_path(fp_buffer *out, fp_text path) {
    size_t start = out->size;
    for (fp_text part; fp_text_split(&path, '/', &part);) {
        if (!part.size || fp_text_is(part, "."))
            continue;
        size_t size = FP_MIN(part.size, path.data ? NAME_MAX : LONGEST_LAST_PART);
        while (size > 1 && size < part.size && fp_continues_character(part.data[size]))
            size--;
        if (out->size > start)
            fp_put_char(out, '/');
        put_without_controls(out, (fp_text){fp_text_is(part, "..") ? "__" : part.data, size});
    }
}

/* A stamp is kept in two ways, since either can be lost. One is an extended attribute, which NFS 3
 * lacks and a copy drops. The other is the fraction of a second in the file's modification time,
 * which some file systems round away. That is a multiple of 100 ns, which is SMB's unit. */
static const char stamp_attribute[] = "user.framepick.source";
enum { STAMP_DIGITS = 16 };

static long nanoseconds_of(uint64_t stamp) {
    return (long)(1 + stamp % 9999999) * 100;
}

static void spell_stamp(uint64_t stamp, char text[STAMP_DIGITS + 1]) {
    snprintf(text, STAMP_DIGITS + 1, "%016" PRIx64, stamp);
}

/* Failures are ignored. A file that keeps no stamp is only written again by the next run. */
static void put_stamp(int descriptor, uint64_t stamp) {
    char text[STAMP_DIGITS + 1];
    spell_stamp(stamp, text);
    fsetxattr(descriptor, stamp_attribute, text, STAMP_DIGITS, 0);
    /* In the second before this one, so that the time is never in the future. */
    struct timespec modified = {.tv_sec = (time_t)fp_wall_clock() - 1,
                                .tv_nsec = nanoseconds_of(stamp)};
    futimens(descriptor, (const struct timespec[]){{.tv_nsec = UTIME_OMIT}, modified});
}

static bool has_stamp_attribute(int root, const char *name, uint64_t stamp) {
    char wanted[STAMP_DIGITS + 1], found[STAMP_DIGITS];
    int descriptor = openat(root, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    ssize_t size = fgetxattr(descriptor, stamp_attribute, found, sizeof found);
    close(descriptor);
    spell_stamp(stamp, wanted);
    return size == STAMP_DIGITS && !memcmp(found, wanted, STAMP_DIGITS);
}

bool fp_folder_has(int root, const char *name, uint64_t stamp) {
    struct stat status;
    if (fstatat(root, name, &status, AT_SYMLINK_NOFOLLOW) || !S_ISREG(status.st_mode) ||
        !status.st_size)
        return false;
    return status.st_mtim.tv_nsec == nanoseconds_of(stamp) ||
           has_stamp_attribute(root, name, stamp);
}

/* An unusable name rejects one record. Anything else, such as a full disk, ends the run. */
static bool fail(const fp_pending_file *file, fp_error *error) {
    bool name_at_fault = errno == ENOTDIR || errno == ELOOP || errno == EISDIR ||
                         errno == ENAMETOOLONG || errno == EILSEQ || errno == EINVAL;
    const char *reason = errno == ENOTDIR || errno == ELOOP
                             ? "a file or a symbolic link is in the way"
                             : strerror(errno);
    return fp_fail(error, name_at_fault ? FP_BAD_NAME : FP_FATAL, "cannot write %s: %s", file->name,
                   reason);
}

/* Makes a subfolder if need be, and moves `file->folder` down into it. */
static bool enter(fp_pending_file *file, fp_text part) {
    char name[NAME_MAX + 1];
    snprintf(name, sizeof name, "%.*s", (int)part.size, part.data);
    if (mkdirat(file->folder, name, 0777) && errno != EEXIST)
        return false;
    int below = openat(file->folder, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (below < 0)
        return false;
    close(file->folder);
    file->folder = below;
    return true;
}

bool fp_pending_file_open(fp_pending_file *file, int root, const char *name, fp_error *error) {
    *file = (fp_pending_file){.folder = dup(root), .descriptor = -1, .name = name};
    fp_text rest = fp_text_of(name), part = rest;
    while (fp_text_split(&rest, '/', &part) && rest.data)
        if (!enter(file, part))
            return fail(file, error);
    file->last_part = part.data;
    snprintf(file->temporary, sizeof file->temporary, ".%d-%.0f.part", (int)getpid(),
             fp_wall_clock() * 1e6);
    /* A file without a name leaves nothing behind when its writer is killed. */
    if (!access("/proc/self/fd", X_OK))
        file->descriptor = openat(file->folder, ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    if (file->descriptor < 0) {
        file->descriptor =
            openat(file->folder, file->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        file->is_named = file->descriptor >= 0;
    }
    if (file->descriptor < 0)
        return fail(file, error);
    return true;
}

bool fp_pending_file_write(fp_pending_file *file, int64_t offset, const void *data, size_t size,
                           fp_error *error) {
    if (lseek(file->descriptor, offset, SEEK_SET) < 0)
        return fail(file, error);
    if (!fp_write_all(file->descriptor, data, size))
        return fail(file, error);
    return true;
}

bool fp_pending_file_publish(fp_pending_file *file, uint64_t stamp, fp_error *error) {
    put_stamp(file->descriptor, stamp);
    if (fdatasync(file->descriptor) && errno != EINVAL)
        return fail(file, error);
    if (!file->is_named) {
        char link[32];
        snprintf(link, sizeof link, "/proc/self/fd/%d", file->descriptor);
        if (!linkat(AT_FDCWD, link, file->folder, file->last_part, AT_SYMLINK_FOLLOW))
            return true;
        /* A link cannot replace an existing file, and a rename can. */
        if (errno != EEXIST ||
            linkat(AT_FDCWD, link, file->folder, file->temporary, AT_SYMLINK_FOLLOW))
            return fail(file, error);
    }
    file->is_named = renameat(file->folder, file->temporary, file->folder, file->last_part) != 0;
    if (file->is_named)
        return fail(file, error);
    return true;
}

void fp_pending_file_close(fp_pending_file *file) {
    if (file->is_named)
        unlinkat(file->folder, file->temporary, 0);
    if (file->descriptor >= 0)
        close(file->descriptor);
    if (file->folder >= 0)
        close(file->folder);
}
