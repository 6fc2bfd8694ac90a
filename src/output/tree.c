#include "output/tree.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"

enum { LONGEST_LAST_PART = 160 };

void fp_put_mirror_path(fp_buffer *out, fp_text path) {
    size_t start = out->size;
    for (fp_text part; fp_text_split(&path, '/', &part);) {
        if (!part.size || fp_text_is(part, "."))
            continue;
        size_t size = FP_MIN(part.size, path.data ? NAME_MAX : LONGEST_LAST_PART);
        while (size > 1 && size < part.size && (part.data[size] & 0xc0) == 0x80)
            size--;
        if (out->size > start)
            fp_put_char(out, '/');
        fp_put(out, fp_text_is(part, "..") ? "__" : part.data, size);
    }
}

bool fp_tree_has(int root, const char *name) {
    struct stat status;
    return !fstatat(root, name, &status, AT_SYMLINK_NOFOLLOW) && S_ISREG(status.st_mode) &&
           status.st_size;
}

/* A name that cannot be used costs one record. Anything else, such as a full disk, would cost all.
 */
static bool fail(const fp_draft *draft, fp_error *error) {
    bool name_at_fault = errno == ENOTDIR || errno == ELOOP || errno == EISDIR ||
                         errno == ENAMETOOLONG || errno == EILSEQ || errno == EINVAL;
    const char *reason = errno == ENOTDIR || errno == ELOOP
                             ? "a file or a symbolic link is in the way"
                             : strerror(errno);
    return fp_fail(error, name_at_fault ? FP_BAD_NAME : FP_FATAL, "cannot write %s: %s",
                   draft->name, reason);
}

static bool enter(fp_draft *draft, fp_text part) {
    char name[NAME_MAX + 1];
    snprintf(name, sizeof name, "%.*s", (int)part.size, part.data);
    if (mkdirat(draft->folder, name, 0777) && errno != EEXIST)
        return false;
    int below = openat(draft->folder, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (below < 0)
        return false;
    close(draft->folder);
    draft->folder = below;
    return true;
}

bool fp_draft_open(fp_draft *draft, int root, const char *name, fp_error *error) {
    *draft = (fp_draft){.folder = dup(root), .descriptor = -1, .name = name};
    fp_text rest = fp_text_of(name), part = rest;
    while (fp_text_split(&rest, '/', &part) && rest.data)
        if (!enter(draft, part))
            return fail(draft, error);
    draft->last_part = part.data;
    snprintf(draft->temporary, sizeof draft->temporary, ".%d-%.0f.part", (int)getpid(),
             fp_wall_clock() * 1e6);
    /* A file without a name leaves nothing behind when its writer is killed. */
    if (!access("/proc/self/fd", X_OK))
        draft->descriptor = openat(draft->folder, ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    if (draft->descriptor < 0) {
        draft->descriptor =
            openat(draft->folder, draft->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        draft->is_named = draft->descriptor >= 0;
    }
    return draft->descriptor >= 0 || fail(draft, error);
}

bool fp_draft_write(fp_draft *draft, int64_t offset, const void *data, size_t size,
                    fp_error *error) {
    fp_pulse();
    return (lseek(draft->descriptor, offset, SEEK_SET) >= 0 &&
            fp_write_all(draft->descriptor, data, size)) ||
           fail(draft, error);
}

bool fp_draft_publish(fp_draft *draft, fp_error *error) {
    if (fdatasync(draft->descriptor) && errno != EINVAL)
        return fail(draft, error);
    if (!draft->is_named) {
        char link[32];
        snprintf(link, sizeof link, "/proc/self/fd/%d", draft->descriptor);
        if (!linkat(AT_FDCWD, link, draft->folder, draft->last_part, AT_SYMLINK_FOLLOW))
            return true;
        if (errno != EEXIST ||
            linkat(AT_FDCWD, link, draft->folder, draft->temporary, AT_SYMLINK_FOLLOW))
            return fail(draft, error);
    }
    draft->is_named =
        renameat(draft->folder, draft->temporary, draft->folder, draft->last_part) != 0;
    return !draft->is_named || fail(draft, error);
}

void fp_draft_close(fp_draft *draft) {
    if (draft->is_named)
        unlinkat(draft->folder, draft->temporary, 0);
    if (draft->descriptor >= 0)
        close(draft->descriptor);
    if (draft->folder >= 0)
        close(draft->folder);
}
