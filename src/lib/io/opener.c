#include "lib/io/opener.h"

#include <errno.h>
#include <stdlib.h>

#include "lib/io/paths.h"
#include "lib/util/error.h"
#include "lib/util/text.h"

static void close_file(fp_opener *opener) {
    if (opener->state) {
        opener->free_state(opener->state);
        free(opener->state);
        opener->state = NULL;
    }
    opener->is_outdated = false;
    fp_source_close(&opener->file);
}

static inline bool open_file(fp_opener *opener, fp_text path, int64_t likely_size,
                             fp_error *error) {
    close_file(opener);
    *(char *)mempcpy(opener->path, path.data, path.size) = '\0';
    opener->format = fp_archive_format_of(path);
    fp_access access = {.remote = opener->remote,
                        .heartbeat = opener->heartbeat,
                        .is_archive = opener->format,
                        .likely_size = likely_size};
    return fp_open_path(access, opener->path, &opener->file, error);
}

/* A remote object needs no check here, because each of its requests checks the version. */
static bool is_local_file_replaced(const fp_opener *opener) {
    fp_path_status status;
    if (fp_source_is_remote(&opener->file))
        return false;
    return fp_stat_path((fp_access){0}, opener->path, &status) ||
           status.version != opener->file.version;
}

/* Also matches a name with a further suffix, such as .tar.gz, so that the error can say what the
 * file is. */
static const fp_archive_format *format_in_name(fp_text name) {
    const fp_archive_format *format = NULL;
    for (size_t size = name.size; !format && size; size--)
        format = fp_archive_format_of((fp_text){name.data, size});
    return format;
}

/* Opens the first part of a local path that is an archive, and sets *member to the rest. If there
 * is none, the caller's error from opening the whole path stands. */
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

/* If `path` lies inside the archive that is open, returns the member's name. Otherwise NULL. */
static const char *name_in_open_archive(const fp_opener *opener, const char *path) {
    if (!opener->format || !opener->file.storage || fp_frame_folder_of(&opener->file))
        return NULL;
    size_t size = strlen(opener->path);
    bool is_inside = !strncmp(path, opener->path, size) && path[size] == '/';
    return is_inside ? path + size + 1 : NULL;
}

/* For a path that names the open file itself. */
static bool check_not_archive(const fp_opener *opener, fp_error *error) {
    const fp_archive_format *format = opener->format;
    if (!format)
        return true;
    return fp_fail(error, FP_NOT_VIDEO,
                   "a row cannot stand for a whole %s: name its members, as in %s",
                   format->extension, format->example);
}

static bool open_local(fp_opener *opener, fp_text path, fp_text resolved, const char **member,
                       fp_error *error) {
    if (open_file(opener, resolved, 0, error))
        return check_not_archive(opener, error);
    fp_path_status status;
    bool may_be_frames = opener->frame_rate.num && !opener->file.failure;
    if (may_be_frames && !fp_stat_path((fp_access){0}, resolved.data, &status) && status.is_folder)
        return fp_frame_folder_reopen(&opener->folders, &opener->file, resolved.data,
                                      status.version, opener->frame_rate, error);
    if (opener->file.failure == ENOTDIR)
        return open_archive_in_path(opener, resolved.data, member);
    if (opener->file.failure == ENOENT && fp_path_is_url(path))
        fp_error_set(error, FP_UNSUPPORTED, FP_URL_ADVICE);
    return false;
}

/* A member's name is appended to its archive's URL, which leaves no room for a query. */
static bool check_no_archive_query(fp_text url, fp_error *error) {
    fp_text query = url, path;
    fp_text_split(&query, '?', &path);
    bool has_query = query.data && fp_scheme_of(url) != FP_S3;
    if (!has_query || fp_archive_in_url(url) || !fp_archive_format_of(path))
        return true;
    return fp_fail(error, FP_UNSUPPORTED,
                   "an archive's URL cannot have a query, other than ?download=true");
}

/* Neighbouring rows of one video reuse the open object, and so share its requests. If a segment is
 * named like an archive but cannot be found, it may be a folder, so the whole URL is tried. */
static bool open_url(fp_opener *opener, fp_text url, int64_t likely_size, const char **member,
                     fp_error *error) {
    if (opener->file.storage && !opener->file.failure && fp_text_is(url, opener->path))
        return check_not_archive(opener, error);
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
    if (!open_file(opener, url, likely_size, error))
        return false;
    return check_not_archive(opener, error);
}

/* Opens `opener->file`: the file that the path names, or the archive that it leads into. *member is
 * set to the member's name in that case, and to NULL otherwise. The name lies in `resolved`, a
 * buffer of the size of `opener->path`. */
static inline bool open_outer_file(fp_opener *opener, fp_text path, int64_t likely_size,
                                   char *resolved, const char **member, fp_error *error) {
    opener->member_is_past_damage = false;
    if (fp_resolved_size(opener->root, path) > sizeof opener->path)
        return fp_fail(error, FP_NOT_FOUND, "%s", strerror(ENAMETOOLONG));
    fp_text full =
        fp_text_between(resolved, fp_resolve_path(opener->remote, opener->root, path, resolved));
    if (fp_opener_is_stale(opener))
        close_file(opener);
    *member = name_in_open_archive(opener, resolved);
    if (*member && !is_local_file_replaced(opener))
        return true;
    *member = NULL;
    if (fp_is_remote_path(opener->remote, full))
        return open_url(opener, full, likely_size, member, error);
    return open_local(opener, path, full, member, error);
}

/* Opens a member whose offset and size are known, or whose format needs only its name. */
static bool open_located_member(fp_opener *opener, const fp_archive_format *format, fp_text name,
                                fp_member member, fp_error *error) {
    if (member.size < 0)
        return fp_fail(error, FP_UNSUPPORTED,
                       "a sparse member, or a link to no member, cannot be read in place");
    if (!format->open_member) {
        opener->member = fp_source_slice(&opener->file, member.offset, member.size);
        return true;
    }
    if (!opener->state)
        opener->state = calloc(1, format->state_size);
    opener->free_state = format->free_state;
    opener->file.failure = 0;
    if (!opener->state)
        return fp_out_of_memory(error);
    return format->open_member(opener->state, &opener->file, name, member, &opener->member, error);
}

/* The rows of a Parquet file were read earlier, and describe only the cells of that version. */
static bool check_rows_fit_cells(const fp_opener *opener, fp_listing_hint hint, fp_error *error) {
    fp_version_label label;
    fp_opener_label(opener, &label);
    if (!hint.label_hash || fp_label_hash(&label) == hint.label_hash)
        return true;
    return fp_fail(error, FP_MISMATCH, "the file was replaced after its rows were read");
}

static bool open_member(fp_opener *opener, fp_text name, fp_listing_hint hint, fp_error *error) {
    const fp_archive_format *format = format_in_name(fp_path_name(fp_text_of(opener->path)));
    if (!format->read_members && !check_rows_fit_cells(opener, hint, error))
        return false;
    /* The archive may have been replaced since it was listed, and no read would reveal that. */
    if (hint.offset && hint.version == opener->file.version) {
        fp_member listed = {.offset = hint.offset, .size = hint.size};
        return open_located_member(opener, format, name, listed, error);
    }
    fp_member member = {.hash = fp_member_hash(name)};
    fp_archive archive = {.format = format, .path = opener->path, .source = &opener->file};
    if (format->read_members &&
        !fp_find_member(opener->shared_members, &opener->members, archive, &member, error)) {
        opener->member_is_past_damage = error->cause == FP_CORRUPT;
        return false;
    }
    return open_located_member(opener, format, name, member, error);
}

fp_source *fp_opener_open(fp_opener *opener, fp_text path, fp_listing_hint hint, fp_error *error) {
    char resolved[sizeof opener->path];
    const char *member;
    if (!open_outer_file(opener, path, hint.offset ? 0 : hint.size, resolved, &member, error))
        return NULL;
    if (!member)
        return &opener->file;
    return open_member(opener, fp_text_of(member), hint, error) ? &opener->member : NULL;
}

bool fp_opener_is_stale(const fp_opener *opener) {
    const fp_storage *storage = opener->file.storage;
    if (opener->is_outdated)
        return true;
    return storage && storage->was_replaced && storage->was_replaced(&opener->file);
}

void fp_opener_label(const fp_opener *opener, fp_version_label *label) {
    opener->file.storage->label(&opener->file, label);
}

bool fp_opener_find_label(fp_opener *opener, fp_text path, fp_version_label *label,
                          fp_error *error) {
    char resolved[sizeof opener->path];
    const char *member;
    if (!open_outer_file(opener, path, 1, resolved, &member, error))
        return false;
    fp_opener_label(opener, label);
    return true;
}

void fp_opener_free(fp_opener *opener) {
    close_file(opener);
    fp_member_cache_free(opener->members);
    fp_folder_cache_free(opener->folders);
}
