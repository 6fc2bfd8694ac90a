#include "job/input/walk.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/io/opener.h"
#include "lib/util/path.h"

/* The folders above the one being walked. */
typedef struct ancestor {
    const struct ancestor *parent;
    dev_t device;
    ino_t inode;
} ancestor;

static bool give(fp_walk *walk, const fp_item *item, int64_t *given) {
    walk->found |= !walk->at_missing_path;
    ++*given;
    return walk->take(walk->waiter.context, item);
}

static fp_item problem_item(fp_walk *walk, int64_t line, const fp_error *problem) {
    fp_text path = walk->path.size ? fp_buffer_text(&walk->path) : fp_text_of(".");
    return fp_problem_item(&walk->problem, path, line, problem, path);
}

static bool give_problem(fp_walk *walk, int64_t line, const fp_error *problem, int64_t *given) {
    fp_item item = problem_item(walk, line, problem);
    return give(walk, &item, given);
}

static bool give_path(fp_walk *walk, int64_t *given) {
    return give(walk, &(fp_item){.text = fp_buffer_text(&walk->path)}, given);
}

static const char *resolve(fp_walk *walk) {
    return fp_path_resolve(walk->inputs->root, fp_buffer_text(&walk->path), &walk->resolved);
}

static bool may_go_on(const fp_walk *walk) {
    return !walk->waiter.call || walk->waiter.call(walk->waiter.context);
}

static bool is_wanted_member(const fp_inputs *inputs, fp_text name) {
    bool hidden = fp_text_starts(name, ".") || memmem(name.data, name.size, "/.", 2);
    bool names_only_tar = inputs->extensions && !strchr(inputs->extensions, ',') &&
                          fp_has_extension(fp_text_of(".tar"), inputs->extensions);
    return !hidden && fp_has_extension(name, names_only_tar ? NULL : inputs->extensions) &&
           !fp_has_extension(name, "tar");
}

static bool give_members(fp_walk *walk, int64_t line, int64_t *given) {
    fp_source file;
    fp_error problem;
    walk->expanded = true;
    if (!may_go_on(walk))
        return false;
    if (!fp_open_regular(resolve(walk), &file, &problem)) {
        if (fp_path_is_url(fp_buffer_text(&walk->path)))
            fp_error_set(&problem, FP_UNSUPPORTED, FP_URL_ADVICE);
        return give_problem(walk, line, &problem, given);
    }
    fp_tar tar = {0};
    fp_buffer names = {0};
    bool whole = fp_tar_read(&tar, &file, &names, &problem), ok = true;
    close(file.descriptor);
    size_t length = walk->path.size;
    fp_text rest = fp_buffer_text(&names), name;
    for (size_t i = 0; ok && i < tar.count && fp_text_split(&rest, '\0', &name); i++) {
        if (!is_wanted_member(walk->inputs, name) || fp_tar_find(&tar, name) != &tar.at[i])
            continue;
        fp_put_char(&walk->path, '/');
        fp_put_text(&walk->path, name);
        ok = give(walk,
                  &(fp_item){.text = fp_buffer_text(&walk->path),
                             .line = line,
                             .member_offset = tar.at[i].offset,
                             .member_size = tar.at[i].size},
                  given);
        walk->path.size = length;
    }
    fp_tar_free(&tar);
    fp_buffer_free(&names);
    return ok && (whole || give_problem(walk, line, &problem, given));
}

/* Each entry is its d_type, its name and a NUL. */
static int compare_entries(const void *a, const void *b, void *entries) {
    return strcmp((char *)entries + *(const int64_t *)a + 1,
                  (char *)entries + *(const int64_t *)b + 1);
}

static bool is_wanted_file(const fp_inputs *inputs, fp_text name) {
    return fp_has_extension(name, inputs->extensions) ||
           (!inputs->extensions && fp_has_extension(name, "tar"));
}

/* Returns an errno, or 0. */
static int read_entries(fp_walk *walk, fp_buffer *entries, fp_ints *starts) {
    DIR *folder = opendir(resolve(walk));
    if (!folder)
        return errno;
    errno = 0;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (entry->d_name[0] == '.' ||
            (entry->d_type == DT_REG && !is_wanted_file(walk->inputs, fp_text_of(entry->d_name))))
            continue;
        fp_ints_add(starts, (int64_t)entries->size);
        fp_put_char(entries, (char)entry->d_type);
        fp_put(entries, entry->d_name, strlen(entry->d_name) + 1);
        errno = 0;
    }
    int failure = errno;
    closedir(folder);
    if (starts->count)
        qsort_r(starts->at, starts->count, sizeof *starts->at, compare_entries, entries->data);
    return failure;
}

static bool walk_folder(fp_walk *walk, const ancestor *above, const struct stat *status,
                        int64_t *given);

static bool visit(fp_walk *walk, const ancestor *above, int type, int64_t *given) {
    struct stat status;
    if (type == DT_DIR || type == DT_LNK || type == DT_UNKNOWN) {
        if (!stat(resolve(walk), &status)) {
            if (S_ISDIR(status.st_mode))
                return walk_folder(walk, above, &status, given);
        } else if (type == DT_DIR || (errno != ENOENT && errno != ELOOP)) {
            fp_error problem;
            fp_error_set(&problem, fp_cause_of_errno(errno), "%s", strerror(errno));
            return give_problem(walk, 0, &problem, given);
        }
    }
    fp_text path = fp_buffer_text(&walk->path);
    if (!is_wanted_file(walk->inputs, path))
        return true;
    return fp_has_extension(path, "tar") ? give_members(walk, 0, given) : give_path(walk, given);
}

static bool walk_folder(fp_walk *walk, const ancestor *above, const struct stat *status,
                        int64_t *given) {
    const ancestor here = {above, status->st_dev, status->st_ino};
    for (; above; above = above->parent)
        if (above->device == here.device && above->inode == here.inode)
            return true;
    walk->expanded = true;
    if (!may_go_on(walk))
        return false;
    fp_buffer entries = {0};
    fp_ints starts = {0};
    int failure = read_entries(walk, &entries, &starts);
    size_t length = walk->path.size;
    bool ok = true;
    for (size_t i = 0; ok && !failure && i < starts.count; i++) {
        if (length && walk->path.data[length - 1] != '/')
            fp_put_char(&walk->path, '/');
        fp_put_string(&walk->path, entries.data + starts.at[i] + 1);
        ok = visit(walk, &here, entries.data[starts.at[i]], given);
        walk->path.size = length;
    }
    fp_buffer_free(&entries);
    fp_ints_free(&starts);
    if (!failure)
        return ok;
    fp_error problem;
    fp_error_set(&problem, fp_cause_of_errno(failure), "the folder cannot be read: %s",
                 strerror(failure));
    return give_problem(walk, 0, &problem, given);
}

/* A folder or tar that was named is expected to hold something. */
static bool give_unless_empty(fp_walk *walk, int64_t line, int64_t given) {
    fp_error problem;
    if (given)
        return true;
    fp_error_set(&problem, FP_NOT_VIDEO, "it holds no videos with %s",
                 walk->inputs->extensions ? "an extension of --ext"
                                          : "a usual extension (see --ext)");
    fp_item item = problem_item(walk, line, &problem);
    return walk->take(walk->waiter.context, &item);
}

static bool give_file(fp_walk *walk) {
    int64_t given = 0;
    if (!fp_has_extension(fp_buffer_text(&walk->path), "tar"))
        return give_path(walk, &given);
    return give_members(walk, 0, &given) && give_unless_empty(walk, 0, given);
}

static void note_missing(fp_walk *walk, const char *path, int failure) {
    if (!walk->missing.message[0])
        fp_error_set(&walk->missing, FP_FATAL, "%s: %s", path,
                     fp_path_is_url(fp_text_of(path)) ? FP_URL_ADVICE : strerror(failure));
}

static bool give_argument(fp_walk *walk, const char *path) {
    struct stat status;
    int64_t given = 0;
    fp_buffer_set(&walk->path, fp_text_of(path));
    if (!may_go_on(walk))
        return false;
    int failure = stat(resolve(walk), &status) ? errno : 0;
    if (!failure && S_ISDIR(status.st_mode))
        return walk_folder(walk, NULL, &status, &given) && give_unless_empty(walk, 0, given);
    walk->at_missing_path =
        failure && walk->needs_existing_path && !fp_input_exists(walk->inputs, fp_text_of(path));
    if (walk->at_missing_path)
        note_missing(walk, path, failure);
    bool ok = give_file(walk);
    walk->at_missing_path = false;
    return ok;
}

bool fp_walk_give_paths(fp_walk *walk) {
    const fp_inputs *inputs = walk->inputs;
    if (!inputs->path_count && !inputs->list)
        return give_argument(walk, ""); /* the root itself */
    for (size_t i = 0; i < inputs->path_count; i++)
        if (!give_argument(walk, inputs->paths[i]))
            return false;
    return true;
}

bool fp_walk_give(fp_walk *walk, const fp_item *item) {
    int64_t given = 0;
    fp_text text = item->text;
    bool names_tar = item->kind <= FP_ITEM_LINE && text.size > 4 &&
                     fp_text_alike(fp_text_after(text, text.size - 4), fp_text_of(".tar")) &&
                     !memchr(text.data, '\0', text.size);
    if (!names_tar)
        return give(walk, item, &given);
    fp_buffer_set(&walk->path, text);
    return give_members(walk, item->line, &given) && give_unless_empty(walk, item->line, given);
}

void fp_walk_free(fp_walk *walk) {
    fp_buffer_free(&walk->path);
    fp_buffer_free(&walk->resolved);
    fp_buffer_free(&walk->problem);
}
