#include "lib/io/opener.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/util/hash.h"
#include "lib/util/path.h"

/* About 25 MiB, so that a shuffled list still reads each tar's headers only once. */
enum { MOST_CACHED_MEMBERS = 500000, MEMBERS_FOR_OVERHEAD = 64 };

struct fp_cached_tar {
    fp_cached_tar *next;
    char *path;
    fp_tar tar;
    bool whole;
    fp_error fault; /* unless it is whole */
};

static uint64_t version_from(const int64_t *facts, size_t count) {
    return XXH3_64bits(facts, count * sizeof *facts) | 1;
}

/* Without the device's number, which differs between the machines that mount it. The time of the
 * last change of status shows a file that was overwritten with its old size and time. */
static uint64_t version_of(const struct stat *status) {
    const int64_t facts[] = {(int64_t)status->st_ino, status->st_size,
                             status->st_mtim.tv_sec,  status->st_mtim.tv_nsec,
                             status->st_ctim.tv_sec,  status->st_ctim.tv_nsec};
    return version_from(facts, FP_COUNT(facts));
}

bool fp_open_regular(const char *path, fp_source *file, fp_error *error) {
    struct stat status;
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    int failure = descriptor < 0 || fstat(descriptor, &status) ? errno : 0;
    if (descriptor >= 0 && !failure && S_ISREG(status.st_mode)) {
        *file = (fp_source){.descriptor = descriptor,
                            .identity = {status.st_dev, status.st_ino},
                            .size = status.st_size,
                            .version = version_of(&status)};
        return true;
    }
    if (descriptor >= 0)
        close(descriptor);
    if (failure || descriptor < 0)
        fp_error_set(error, fp_cause_of_errno(failure), "%s", strerror(failure));
    else
        fp_error_set(error, FP_NOT_VIDEO, "%s, not a file",
                     S_ISDIR(status.st_mode)    ? "a folder"
                     : S_ISFIFO(status.st_mode) ? "a FIFO"
                                                : "a device");
    errno = failure;
    return false;
}

static void close_file(fp_opener *opener) {
    if (opener->is_open)
        close(opener->whole.descriptor);
    opener->is_open = false;
}

static bool open_file(fp_opener *opener, fp_text path, fp_error *error) {
    close_file(opener);
    fp_buffer_set(&opener->path, path);
    return opener->is_open =
               fp_open_regular(fp_buffer_string(&opener->path), &opener->whole, error);
}

static void free_cached(fp_cached_tar *cached) {
    for (fp_cached_tar *next; cached; cached = next) {
        next = cached->next;
        fp_tar_free(&cached->tar);
        free(cached->path);
        free(cached);
    }
}

/* The headers of the open file, which go to the front of the cache. */
static const fp_cached_tar *headers_of(fp_opener *opener) {
    fp_cached_tar **link = &opener->cache;
    while (*link && strcmp((*link)->path, opener->path.data) != 0)
        link = &(*link)->next;
    fp_cached_tar *cached = *link;
    bool was_cached = cached;
    if (was_cached) {
        *link = cached->next;
    } else {
        cached = fp_allocate(1, sizeof *cached);
        cached->path = fp_duplicate(fp_buffer_text(&opener->path));
    }
    cached->next = opener->cache;
    opener->cache = cached;
    if (was_cached && (cached->whole || cached->fault.cause != FP_UNREADABLE))
        return cached;

    fp_source file = opener->whole;
    fp_tar_free(&cached->tar);
    cached->whole = fp_tar_read(&cached->tar, &file, NULL, &cached->fault);
    fp_cached_tar *last = cached;
    for (size_t members = 0;
         last->next && (members += last->tar.count + MEMBERS_FOR_OVERHEAD) < MOST_CACHED_MEMBERS;)
        last = last->next;
    free_cached(last->next);
    last->next = NULL;
    return cached;
}

static bool open_member(fp_opener *opener, fp_text name, const fp_item *item, fp_source *file,
                        fp_error *error) {
    fp_member member = {.offset = item->member_offset, .size = item->member_size};
    if (!member.offset) {
        const fp_cached_tar *cached = headers_of(opener);
        const fp_member *found = fp_tar_find(&cached->tar, name);
        if (!found && !cached->whole)
            return fp_fail(error, cached->fault.cause, "%s", cached->fault.message);
        if (!found)
            return fp_fail(error, FP_NOT_FOUND, "the tar has no such member");
        member = *found;
    }
    const int64_t facts[] = {(int64_t)opener->whole.version, member.offset};
    *file = (fp_source){.descriptor = opener->whole.descriptor,
                        .offset = member.offset,
                        .size = member.size,
                        .version = version_from(facts, FP_COUNT(facts))};
    return member.size >= 0 ||
           fp_fail(error, FP_UNSUPPORTED,
                   "a sparse member, or a link to no member, cannot be read in place");
}

/* The end of the next part of the path whose name ends in .tar or goes on from there (.tar.gz). */
static const char *next_tar_end(const char *from) {
    const char *found = strcasestr(from, ".tar");
    return found ? strchr(found, '/') : NULL;
}

bool fp_opener_open(fp_opener *opener, fp_text path, const fp_item *item, fp_source *file,
                    fp_error *error) {
    const char *resolved = fp_path_resolve(opener->root, path, &opener->resolved);
    size_t held = opener->path.size;
    if (opener->is_open && !strncmp(resolved, opener->path.data, held) && resolved[held] == '/' &&
        fp_has_extension(fp_buffer_text(&opener->path), "tar"))
        return open_member(opener, fp_text_of(resolved + held + 1), item, file, error);
    if (open_file(opener, fp_buffer_text(&opener->resolved), error)) {
        *file = opener->whole;
        return !fp_has_extension(path, "tar") || fp_fail(error, FP_NOT_VIDEO,
                                                         "a row cannot stand for a whole tar: name "
                                                         "its members, as in shard.tar/member.mp4");
    }
    if (errno == ENOENT && fp_path_is_url(path))
        return fp_fail(error, FP_UNSUPPORTED, FP_URL_ADVICE);
    fp_error ignored;
    for (const char *end = errno == ENOTDIR ? next_tar_end(resolved) : NULL; end;
         end = next_tar_end(end))
        if (open_file(opener, fp_text_between(resolved, end), &ignored))
            return open_member(opener, fp_text_of(end + 1), item, file, error);
    return false;
}

void fp_opener_free(fp_opener *opener) {
    close_file(opener);
    free_cached(opener->cache);
    fp_buffer_free(&opener->path);
    fp_buffer_free(&opener->resolved);
}
