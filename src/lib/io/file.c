#include "lib/io/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/util/array.h"
#include "lib/util/error.h"
#include "lib/util/text.h"

static int64_t read_at(const fp_source *source, int64_t position, void *data, size_t size) {
    ssize_t got = pread(source->descriptor, data, size, position);
    return got < 0 ? -errno : got;
}

static void close_file(fp_source *source) {
    close(source->descriptor);
}

/* The device number is left out, because it differs between the machines that mount a file system.
 * The ctime is included to reveal a file that was overwritten and given its old size and mtime. */
static uint64_t version_of(const struct stat *status) {
    const int64_t numbers[] = {(int64_t)status->st_ino, status->st_size,
                               status->st_mtim.tv_sec,  status->st_mtim.tv_nsec,
                               status->st_ctim.tv_sec,  status->st_ctim.tv_nsec};
    return fp_version_from(numbers, FP_COUNT(numbers));
}

static const char *kind_of(const struct stat *status) {
    if (S_ISDIR(status->st_mode))
        return "a folder";
    return S_ISFIFO(status->st_mode) ? "a FIFO" : "a device";
}

static bool fail_with_errno(fp_source *source, fp_error *error) {
    source->failure = errno;
    return fp_fail(error, fp_cause_of_errno(source->failure), "%s", strerror(source->failure));
}

static bool read_status(fp_source *source, fp_error *error) {
    struct stat status;
    if (fstat(source->descriptor, &status))
        return fail_with_errno(source, error);
    if (!S_ISREG(status.st_mode))
        return fp_fail(error, FP_NOT_VIDEO, "%s, not a file", kind_of(&status));
    source->size = status.st_size;
    source->modified = status.st_mtim;
    source->identity = (fp_identity){.device = status.st_dev, .inode = status.st_ino};
    source->version = version_of(&status);
    return true;
}

bool fp_file_open(fp_source *source, const char *path, fp_error *error) {
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (descriptor < 0) {
        *source = (fp_source){0};
        return fail_with_errno(source, error);
    }
    *source = fp_source_of_descriptor(descriptor, 0);
    if (read_status(source, error))
        return true;
    fp_source_close(source);
    return false;
}

static void label_file(const fp_source *source, fp_version_label *label) {
    snprintf(label->text, sizeof label->text, "%" PRId64 "@%lld.%09ld", source->size,
             (long long)source->modified.tv_sec, source->modified.tv_nsec);
}

static bool open_file(fp_access access, const char *path, fp_source *source, fp_error *error) {
    bool ok = fp_file_open(source, path, error);
    source->heartbeat = access.heartbeat;
    return ok;
}

static bool claims_any_path(fp_access access, const char *path) {
    return true;
}

static int look_up(fp_access access, const char *path, fp_path_status *found) {
    struct stat status;
    if (stat(path, &status))
        return errno;
    found->is_folder = S_ISDIR(status.st_mode);
    found->identity = (fp_identity){.device = status.st_dev, .inode = status.st_ino};
    found->size = status.st_size;
    found->version = version_of(&status);
    return 0;
}

static fp_entry_type type_of(const struct dirent *entry) {
    if (entry->d_type == DT_LNK || entry->d_type == DT_UNKNOWN)
        return FP_ENTRY_LINK_OR_UNKNOWN;
    return entry->d_type == DT_DIR ? FP_ENTRY_FOLDER : FP_ENTRY_FILE;
}

static int list(const char *path, fp_entry_visitor *visit, void *context) {
    DIR *folder = opendir(path);
    if (!folder)
        return errno;
    errno = 0;
    for (const struct dirent *entry; (entry = readdir(folder)); errno = 0)
        visit(context, entry->d_name, type_of(entry));
    int failure = errno;
    closedir(folder);
    return failure;
}

const fp_storage fp_file_storage = {
    .read_at = read_at,
    .close = close_file,
    .label = label_file,
    .claims = claims_any_path,
    .open = open_file,
    .look_up = look_up,
    .list = list,
};

fp_source fp_source_of_descriptor(int descriptor, int64_t size) {
    return (fp_source){.storage = &fp_file_storage, .descriptor = descriptor, .size = size};
}

const char *fp_temporary_folder(void) {
    const char *folder = fp_getenv("TMPDIR");
    return folder ? folder : P_tmpdir;
}

int fp_open_temporary_file(void) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/framepick-XXXXXX", fp_temporary_folder());
    int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor >= 0)
        unlink(path);
    return descriptor;
}

fp_identity fp_identity_of(const char *path, int descriptor) {
    struct stat status;
    int failed = path ? stat(path, &status) : fstat(descriptor, &status);
    if (failed || !S_ISREG(status.st_mode))
        return (fp_identity){0};
    return (fp_identity){.device = status.st_dev, .inode = status.st_ino};
}
