#include "dataset/input/walk.h"

#include <errno.h>
#include <stdlib.h>

#include "dataset/input/walk_url.h"
#include "lib/io/frame_folder.h"
#include "lib/io/registry.h"
#include "lib/util/path.h"

/* The folders above the one being walked. */
typedef struct ancestor {
    const struct ancestor *parent;
    fp_identity identity;
} ancestor;

static bool give_path(fp_walk *walk, int64_t *given) {
    return fp_offer(walk, &(fp_item){.text = fp_buffer_text(&walk->path)}, given);
}

/* Returns an errno, or 0. */
static int look_up(fp_walk *walk, fp_path_status *status) {
    return fp_look_up((fp_access){0}, fp_walk_resolve(walk), status);
}

/* What a folder holds. */
typedef struct {
    const fp_inputs *inputs;
    fp_buffer entries; /* each is its fp_entry_type, its name and a NUL */
    fp_ints starts;
    bool has_frames;
} folder;

static int compare_entries(const void *a, const void *b, void *entries) {
    return strcmp((char *)entries + *(const int64_t *)a + 1,
                  (char *)entries + *(const int64_t *)b + 1);
}

static void keep_entry(void *context, const char *name, fp_entry_type type) {
    folder *found = context;
    if (found->inputs->frame_rate.num && type != FP_ENTRY_FOLDER)
        found->has_frames |= fp_is_frame_name(fp_text_of(name));
    if (name[0] == '.' ||
        (type == FP_ENTRY_FILE && !fp_is_wanted_file(found->inputs, fp_text_of(name))))
        return;
    fp_ints_add(&found->starts, (int64_t)found->entries.size);
    fp_put_char(&found->entries, (char)type);
    fp_put(&found->entries, name, strlen(name) + 1);
}

/* Returns an errno, or 0. */
static int read_folder(fp_walk *walk, folder *found) {
    const char *path = fp_walk_resolve(walk);
    int failure = fp_storage_of((fp_access){0}, path)->list(path, keep_entry, found);
    fp_ints *starts = &found->starts;
    if (starts->count)
        qsort_r(starts->at, starts->count, sizeof *starts->at, compare_entries,
                found->entries.data);
    return failure;
}

/* Without a slash at its end, so that it has one path however it was typed. */
static bool give_frames(fp_walk *walk, int64_t *given) {
    fp_text path = walk->path.size ? fp_buffer_text(&walk->path) : fp_text_of(".");
    while (path.size > 1 && path.data[path.size - 1] == '/')
        path.size--;
    return fp_offer(walk, &(fp_item){.text = path}, given);
}

static bool walk_folder(fp_walk *walk, const ancestor *above, fp_identity identity, int64_t *given);

static bool visit(fp_walk *walk, const ancestor *above, fp_entry_type type, int64_t *given) {
    if (type != FP_ENTRY_FILE) {
        fp_path_status status;
        int failure = look_up(walk, &status);
        if (!failure && status.is_folder)
            return walk_folder(walk, above, status.identity, given);
        bool is_broken_link = type != FP_ENTRY_FOLDER && (failure == ENOENT || failure == ELOOP);
        if (failure && !is_broken_link) {
            fp_error problem;
            fp_error_set(&problem, fp_cause_of_errno(failure), "%s", strerror(failure));
            return fp_offer_problem(walk, 0, &problem, given);
        }
    }
    fp_text path = fp_buffer_text(&walk->path);
    if (!fp_is_wanted_file(walk->inputs, path))
        return true;
    return fp_archive_format_of(path) ? fp_offer_archive(walk, 0, given) : give_path(walk, given);
}

static bool walk_folder(fp_walk *walk, const ancestor *above, fp_identity identity,
                        int64_t *given) {
    const ancestor here = {.parent = above, .identity = identity};
    for (; above; above = above->parent)
        if (fp_same_file(above->identity, identity))
            return true;
    walk->expanded = true;
    if (!fp_walk_may_go_on(walk))
        return false;
    folder found = {.inputs = walk->inputs};
    int failure = read_folder(walk, &found);
    size_t length = walk->path.size;
    bool ok = failure || !found.has_frames || give_frames(walk, given);
    for (size_t i = 0; ok && !failure && i < found.starts.count; i++) {
        const char *entry = found.entries.data + found.starts.at[i];
        if (length && walk->path.data[length - 1] != '/')
            fp_put_char(&walk->path, '/');
        fp_put_string(&walk->path, entry + 1);
        ok = visit(walk, &here, (fp_entry_type)*entry, given);
        walk->path.size = length;
    }
    fp_buffer_free(&found.entries);
    fp_ints_free(&found.starts);
    if (!failure)
        return ok;
    fp_error problem;
    fp_error_set(&problem, fp_cause_of_errno(failure), "the folder cannot be read: %s",
                 strerror(failure));
    return fp_offer_problem(walk, 0, &problem, given);
}

static bool give_argument(fp_walk *walk, const char *path) {
    fp_path_status status;
    int64_t given = 0;
    fp_buffer_set(&walk->path, fp_text_of(path));
    if (!fp_walk_may_go_on(walk))
        return false;
    if (fp_inputs_take_as_url(walk->inputs, fp_walk_resolve(walk)))
        return fp_walk_url(walk);
    int failure = look_up(walk, &status);
    if (!failure && status.is_folder)
        return walk_folder(walk, NULL, status.identity, &given) &&
               fp_offer_unless_empty(walk, 0, true, given);
    walk->at_missing_path =
        failure && walk->needs_existing_path && !fp_input_exists(walk->inputs, fp_text_of(path));
    if (walk->at_missing_path)
        fp_walk_note_missing(walk, path, failure);
    bool ok = fp_offer_file(walk);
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
    bool is_path = item->kind == FP_ITEM_PATH || item->kind == FP_ITEM_LINE;
    if (!is_path || !fp_archive_format_of(text) || memchr(text.data, '\0', text.size))
        return fp_offer(walk, item, &given);
    fp_buffer_set(&walk->path, text);
    return fp_offer_archive(walk, item->line, NULL);
}
