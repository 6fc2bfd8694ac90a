#include "lib/io/opener.h"

#include <errno.h>
#include <stdlib.h>

#include "lib/io/frame_folder.h"
#include "lib/io/paths.h"
#include "lib/io/source.h"
#include "lib/remote/object.h"
#include "lib/remote/url.h"
#include "lib/util/error.h"
#include "lib/util/hash.h"
#include "lib/util/path.h"

/* About 25 MiB. */
enum { MOST_CACHED_MEMBERS = 500000, MEMBERS_FOR_OVERHEAD = 64 };

struct fp_cached_archive {
    fp_cached_archive *next;
    fp_members members;
    bool is_whole;
    fp_error fault; /* unless it is whole */
    uint64_t key;
};

static void free_cached(fp_cached_archive *cached) {
    while (cached) {
        fp_cached_archive *next = cached->next;
        fp_members_free(&cached->members);
        free(cached);
        cached = next;
    }
}

static void trim_cache(fp_cached_archive *first) {
    fp_cached_archive *last = first;
    for (size_t members = 0; last->next; last = last->next) {
        members += last->members.count + MEMBERS_FOR_OVERHEAD;
        if (members >= MOST_CACHED_MEMBERS)
            break;
    }
    free_cached(last->next);
    last->next = NULL;
}

static uint64_t key_of_file(const fp_opener *opener) {
    return XXH3_64bits_withSeed(opener->path, strlen(opener->path), opener->file.version);
}

/* Takes the open file's entry out of the cache; NULL where it has none. */
static fp_cached_archive *take_cached(fp_opener *opener) {
    fp_cached_archive **link = &opener->cache;
    uint64_t key = key_of_file(opener);
    while (*link && (*link)->key != key)
        link = &(*link)->next;
    fp_cached_archive *cached = *link;
    if (cached)
        *link = cached->next;
    return cached;
}

/* The members of the open file, which go to the front of the cache. NULL without memory. */
static const fp_cached_archive *read_archive(fp_opener *opener, const fp_archive_format *format) {
    fp_cached_archive *cached = take_cached(opener);
    bool is_known = cached && (cached->is_whole || cached->fault.cause != FP_UNREADABLE);
    if (!cached) {
        cached = calloc(1, sizeof *cached);
        if (!cached)
            return NULL;
        cached->key = key_of_file(opener);
    }
    cached->next = opener->cache;
    opener->cache = cached;
    if (is_known)
        return cached;

    fp_members_free(&cached->members);
    opener->file.failure = 0;
    cached->is_whole = format->read_members(&opener->file, &cached->members, &cached->fault);
    trim_cache(cached);
    return cached;
}

static bool fail_as_absent(const fp_archive_format *format, fp_error *error) {
    return fp_fail(error, FP_NOT_FOUND, "the %s has no such member", format->extension);
}

/* These two give the member with `member->hash` its place. */
static bool find_in_headers(fp_opener *opener, const fp_archive_format *format, fp_member *member,
                            fp_error *error) {
    const fp_cached_archive *archive = read_archive(opener, format);
    if (!archive)
        return fp_out_of_memory(error);
    const fp_member *found = fp_members_find(&archive->members, member->hash);
    if (found && archive->fault.cause != FP_CANCELLED) {
        *member = *found;
        return true;
    }
    if (archive->is_whole)
        return fail_as_absent(format, error);
    *error = archive->fault;
    return false;
}

static bool find_member(fp_opener *opener, const fp_archive_format *format, fp_member *member,
                        fp_error *error) {
    if (!opener->directory)
        return find_in_headers(opener, format, member, error);
    uint64_t key = key_of_file(opener);
    fp_lookup lookup = fp_directory_find(opener->directory, key, member);
    if (lookup != FP_ARCHIVE_UNKNOWN)
        return lookup == FP_MEMBER_FOUND || fail_as_absent(format, error);

    bool ok = find_in_headers(opener, format, member, error);
    fp_cached_archive *latest = opener->cache;
    bool is_whole = latest && latest->key == key && latest->is_whole;
    if (is_whole && fp_directory_add(opener->directory, key, &latest->members)) {
        opener->cache = latest->next;
        latest->next = NULL;
        free_cached(latest);
    }
    return ok;
}

static bool make_state(fp_opener *opener, const fp_archive_format *format, fp_error *error) {
    if (!opener->state)
        opener->state = calloc(1, format->state_size);
    opener->free_state = format->free_state;
    return opener->state || fp_out_of_memory(error);
}

static bool open_bytes(fp_opener *opener, const fp_archive_format *format, fp_text name,
                       fp_member member, fp_error *error) {
    if (member.size < 0)
        return fp_fail(error, FP_UNSUPPORTED,
                       "a sparse member, or a link to no member, cannot be read in place");
    if (!format->open_member) {
        opener->member = fp_source_slice(&opener->file, member.offset, member.size);
        return true;
    }
    opener->file.failure = 0;
    return make_state(opener, format, error) &&
           format->open_member(opener->state, &opener->file, name, member, &opener->member, error);
}

/* The rows of a Parquet file have been read already, and belong to the cells of that version. */
static bool check_rows_fit_cells(const fp_opener *opener, fp_listed listed, fp_error *error) {
    fp_version_label label;
    fp_opener_label(opener, &label);
    if (!listed.label_hash || fp_label_hash(&label) == listed.label_hash)
        return true;
    return fp_fail(error, FP_MISMATCH, "the file was replaced after its rows were read");
}

static fp_source *open_member(fp_opener *opener, const fp_archive_format *format, const char *name,
                              fp_listed listed, fp_error *error) {
    if (!format->read_members && !check_rows_fit_cells(opener, listed, error))
        return NULL;
    /* The archive may have been replaced since it was listed, and no read would show it. */
    bool has_place = listed.offset && listed.version == opener->file.version;
    fp_member member = {.offset = listed.offset, .size = listed.size};
    if (!has_place)
        member = (fp_member){.hash = fp_member_hash(fp_text_of(name))};
    if (!has_place && format->read_members && !find_member(opener, format, &member, error)) {
        opener->is_unlisted = error->cause == FP_CORRUPT;
        return NULL;
    }
    return open_bytes(opener, format, fp_text_of(name), member, error) ? &opener->member : NULL;
}

static void close_file(fp_opener *opener) {
    if (opener->state)
        opener->free_state(opener->state);
    free(opener->state);
    opener->state = NULL;
    opener->is_outdated = false;
    fp_source_close(&opener->file);
}

static bool open_file(fp_opener *opener, fp_text path, int64_t likely_size, fp_error *error) {
    close_file(opener);
    *(char *)mempcpy(opener->path, path.data, path.size) = '\0';
    fp_access access = {.remote = opener->remote,
                        .heartbeat = opener->heartbeat,
                        .is_archive = fp_archive_format_of(path),
                        .likely_size = likely_size};
    return fp_open_path(access, opener->path, &opener->file, error);
}

/* An object's requests show that by themselves. */
static bool is_file_replaced(const fp_opener *opener) {
    fp_path_status status;
    if (fp_source_is_remote(&opener->file))
        return false;
    return fp_look_up((fp_access){0}, opener->path, &status) ||
           status.version != opener->file.version;
}

/* Also for a name that goes on, as in .tar.gz, so that its error says what the file is. */
static const fp_archive_format *format_in_name(fp_text name) {
    const fp_archive_format *format = NULL;
    for (size_t size = name.size; !format && size; size--)
        format = fp_archive_format_of((fp_text){name.data, size});
    return format;
}

/* The functions that open a path's file give *member the rest of the path, where that is an
 * archive. This one leaves the error as it is where no part of the path is an archive that opens.
 */
static bool open_archive_in_path(fp_opener *opener, const char *path, const char **member) {
    for (const char *end = strchr(path, '/'); end; end = strchr(end + 1, '/')) {
        fp_text archive = fp_text_between(path, end);
        fp_error ignored;
        if (format_in_name(fp_path_name(archive)) && open_file(opener, archive, 0, &ignored)) {
            *member = end + 1;
            return true;
        }
    }
    return false;
}

/* The part of `path` that follows the open file's path, where that is an archive; else NULL. */
static const char *name_in_open_archive(const fp_opener *opener, const char *path) {
    size_t size = strlen(opener->path);
    bool is_file = opener->file.storage && !fp_frame_folder_of(&opener->file);
    bool is_below = is_file && !strncmp(path, opener->path, size) && path[size] == '/';
    return is_below && fp_archive_format_of(fp_text_of(opener->path)) ? path + size + 1 : NULL;
}

static bool resolve(const fp_opener *opener, fp_text path, char *out, fp_error *error) {
    if (fp_resolved_size(opener->root, path) > sizeof opener->path)
        return fp_fail(error, FP_NOT_FOUND, "%s", strerror(ENAMETOOLONG));
    fp_resolve_path(opener->remote, opener->root, path, out);
    return true;
}

static bool check_not_archive(fp_text path, fp_error *error) {
    const fp_archive_format *format = fp_archive_format_of(path);
    if (!format)
        return true;
    return fp_fail(error, FP_NOT_VIDEO,
                   "a row cannot stand for a whole %s: name its members, as in %s",
                   format->extension, format->example);
}

static bool open_local(fp_opener *opener, fp_text path, const char *resolved, const char **member,
                       fp_error *error) {
    if (open_file(opener, fp_text_of(resolved), 0, error))
        return check_not_archive(path, error);
    fp_path_status status;
    bool may_be_frames = opener->frame_rate.num && !opener->file.failure;
    if (may_be_frames && !fp_look_up((fp_access){0}, resolved, &status) && status.is_folder)
        return fp_frame_folder_reopen(&opener->folders, &opener->file, resolved, status.version,
                                      opener->frame_rate, error);
    if (opener->file.failure == ENOTDIR)
        return open_archive_in_path(opener, resolved, member);
    if (opener->file.failure == ENOENT && fp_path_is_url(path))
        fp_error_set(error, FP_UNSUPPORTED, FP_URL_ADVICE);
    return false;
}

/* A member's path is the archive's with more behind it, which leaves no place for a query. */
static bool check_no_archive_query(fp_text url, fp_error *error) {
    fp_text query = url, path;
    fp_text_split(&query, '?', &path);
    bool has_query = query.data && fp_scheme_of(url) != FP_S3;
    if (!has_query || fp_archive_in_url(url) || !fp_archive_format_of(path))
        return true;
    return fp_fail(error, FP_UNSUPPORTED,
                   "an archive's URL cannot have a query, other than ?download=true");
}

/* What is named like an archive and is not there may be a folder. Neighbouring rows of one video
 * share its requests. */
static bool open_url(fp_opener *opener, fp_text url, int64_t likely_size, const char **member,
                     fp_error *error) {
    if (opener->file.storage && !opener->file.failure && fp_text_is(url, opener->path))
        return check_not_archive(url, error);
    if (!fp_archive_format_of(url) && !check_no_archive_query(url, error))
        return false;
    fp_text archive = {url.data, fp_archive_in_url(url)};
    if (archive.size && open_file(opener, archive, 0, error)) {
        *member = url.data + archive.size + 1;
        return true;
    }
    int failure = opener->file.failure;
    if (archive.size && failure != ENOENT && failure != EACCES && failure != EPERM)
        return false;
    return open_file(opener, url, likely_size, error) && check_not_archive(url, error);
}

/* *member then lies in `resolved`, which has the size of the opener's path. */
static bool open_holder(fp_opener *opener, fp_text path, int64_t likely_size, char *resolved,
                        const char **member, fp_error *error) {
    opener->is_unlisted = false;
    if (!resolve(opener, path, resolved, error))
        return false;
    if (fp_opener_met_change(opener))
        close_file(opener);
    *member = name_in_open_archive(opener, resolved);
    if (*member && !is_file_replaced(opener))
        return true;
    *member = NULL;
    if (fp_is_remote_path(opener->remote, fp_text_of(resolved)))
        return open_url(opener, fp_text_of(resolved), likely_size, member, error);
    return open_local(opener, path, resolved, member, error);
}

fp_source *fp_opener_open(fp_opener *opener, fp_text path, fp_listed listed, fp_error *error) {
    char resolved[sizeof opener->path];
    const char *member;
    if (!open_holder(opener, path, listed.offset ? 0 : listed.size, resolved, &member, error))
        return NULL;
    if (!member)
        return &opener->file;
    const fp_archive_format *format = format_in_name(fp_path_name(fp_text_of(opener->path)));
    return open_member(opener, format, member, listed, error);
}

bool fp_opener_met_change(const fp_opener *opener) {
    return opener->is_outdated || fp_object_has_changed(&opener->file);
}

void fp_opener_label(const fp_opener *opener, fp_version_label *label) {
    opener->file.storage->label(&opener->file, label);
}

bool fp_opener_find_label(fp_opener *opener, fp_text path, fp_version_label *label,
                          fp_error *error) {
    char resolved[sizeof opener->path];
    const char *member;
    if (!open_holder(opener, path, 1, resolved, &member, error))
        return false;
    fp_opener_label(opener, label);
    return true;
}

void fp_opener_free(fp_opener *opener) {
    close_file(opener);
    free_cached(opener->cache);
    fp_folder_cache_free(opener->folders);
}
