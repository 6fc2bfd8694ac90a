#include "dataset/input/walk.h"

#include <errno.h>
#include <stdlib.h>

#include "dataset/input/archives.h"
#include "lib/io/frame_folder.h"
#include "lib/io/registry.h"
#include "lib/remote/bucket.h"
#include "lib/remote/remote.h"
#include "lib/util/text.h"

bool fp_is_wanted_file(const fp_inputs *inputs, fp_text name) {
    if (fp_has_extension(name, inputs->extensions))
        return !inputs->frame_rate.num || !fp_is_frame_name(fp_path_name(name));
    const fp_archive_format *format = inputs->extensions ? NULL : fp_archive_format_of(name);
    return format && format->is_usual;
}

void fp_walk_note_missing(fp_walk *walk, const char *path, int failure) {
    if (!walk->missing.message[0])
        fp_error_set(&walk->missing, FP_FATAL, "%s: %s", path,
                     fp_path_is_url(fp_text_of(path)) ? FP_URL_ADVICE : strerror(failure));
}

static bool give_now(fp_walk *walk, const fp_item *item, int64_t *given) {
    if (fp_remote_is_down(walk->inputs->remote, walk->error))
        return false;
    walk->found |= !walk->at_missing_path;
    ++*given;
    return walk->take(walk->waiter.context, item);
}

static fp_item problem_item(fp_walk *walk, int64_t line, const fp_error *problem) {
    fp_text path = walk->path.size ? fp_buffer_text(&walk->path) : fp_text_of(".");
    return fp_problem_item(&walk->problem, path, line, problem, path);
}

static bool give_members(fp_walk *walk, int64_t line, int64_t *given) {
    fp_archive_items items = {.inputs = walk->inputs,
                              .lister = walk->lister,
                              .waiter = walk->waiter,
                              .path = fp_buffer_text(&walk->path),
                              .line = line};
    if (!fp_walk_may_go_on(walk))
        return false;
    fp_archive_items_open(&items, fp_walk_resolve(walk));
    const fp_error *left_out = &items.feed.description.left_out;
    if (left_out->message[0] && !walk->note.message[0])
        fp_error_set(&walk->note, FP_OK, "%.*s: %s", FP_SHOW(items.path), left_out->message);
    bool ok = true;
    for (fp_item item; ok && fp_archive_items_next(&items, &item);) {
        ok = give_now(walk, &item, given);
        if (walk->is_preview && item.kind == FP_ITEM_ROW_AND_PATH)
            break;
    }
    return fp_archive_items_close(&items, walk->error) && ok;
}

static bool give_unless_empty(fp_walk *walk, int64_t line, bool is_folder, int64_t given) {
    fp_error problem;
    if (given)
        return true;
    if (fp_archive_format_of(fp_buffer_text(&walk->path)) == &fp_parquet_archive && !is_folder)
        fp_error_set(&problem, FP_NOT_VIDEO, "it has no rows");
    else
        fp_error_set(&problem, FP_NOT_VIDEO, "it holds no videos with %s",
                     walk->inputs->extensions ? "an extension of --ext"
                                              : "a usual extension (see --ext)");
    fp_item item = problem_item(walk, line, &problem);
    return walk->take(walk->waiter.context, &item);
}

static bool give_archive(fp_walk *walk, int64_t line, int64_t *in_folder) {
    int64_t given = 0;
    walk->in_archive = walk->takes_archive;
    bool ok = give_members(walk, line, in_folder ? in_folder : &given);
    ok = ok && (in_folder || give_unless_empty(walk, line, false, given));
    walk->in_archive = false;
    return ok;
}

static bool give_first_waiting(fp_walk *walk) {
    fp_waiting_archive *archive = &walk->waiting[walk->first_waiting];
    bool was_at_missing_path = walk->at_missing_path;
    walk->first_waiting = (walk->first_waiting + 1) % FP_LISTED_AHEAD;
    walk->waiting_count--;
    walk->at_missing_path = false;
    fp_buffer_swap(&walk->path, &archive->path);
    bool ok = give_archive(walk, archive->line, archive->in_folder);
    fp_buffer_swap(&walk->path, &archive->path);
    walk->at_missing_path = was_at_missing_path;
    return ok;
}

bool fp_offer_waiting(fp_walk *walk) {
    while (walk->waiting_count)
        if (!give_first_waiting(walk))
            return false;
    return true;
}

/* Each of a tar's headers says where the next one is, so one tar costs a round trip for each video.
 * Only several at a time can hide that. */
static bool list_ahead(fp_walk *walk, int64_t line, int64_t *in_folder) {
    if (walk->waiting_count == FP_LISTED_AHEAD && !give_first_waiting(walk))
        return false;
    size_t place = (walk->first_waiting + walk->waiting_count++) % FP_LISTED_AHEAD;
    fp_waiting_archive *archive = &walk->waiting[place];
    fp_buffer_set(&archive->path, fp_buffer_text(&walk->path));
    archive->line = line;
    archive->in_folder = in_folder;
    walk->lister.start(walk->lister.context, fp_walk_resolve(walk));
    return true;
}

bool fp_offer_archive(fp_walk *walk, int64_t line, int64_t *in_folder) {
    bool is_parquet = fp_archive_format_of(fp_buffer_text(&walk->path)) == &fp_parquet_archive;
    if (walk->is_preview && !is_parquet)
        return true;
    walk->expanded = true;
    walk->path.size = fp_without_download_query(fp_buffer_text(&walk->path)).size;
    if (walk->takes_archive) {
        /* Whatever it holds, since the shards that do not read it must come to the same. */
        walk->found |= !walk->at_missing_path;
        if (in_folder)
            ++*in_folder;
        if (!walk->takes_archive(walk->waiter.context, fp_buffer_text(&walk->path)))
            return true;
    }
    bool may_wait = walk->lister.start && !is_parquet && !walk->at_missing_path;
    if (may_wait && fp_inputs_take_as_url(walk->inputs, fp_walk_resolve(walk)))
        return list_ahead(walk, line, in_folder);
    return fp_offer_waiting(walk) && give_archive(walk, line, in_folder);
}

bool fp_offer(fp_walk *walk, const fp_item *item, int64_t *given) {
    return (!walk->waiting_count || fp_offer_waiting(walk)) && give_now(walk, item, given);
}

bool fp_offer_problem(fp_walk *walk, int64_t line, const fp_error *problem, int64_t *given) {
    if (!fp_offer_waiting(walk))
        return false;
    fp_item item = problem_item(walk, line, problem);
    return give_now(walk, &item, given);
}

bool fp_offer_file(fp_walk *walk) {
    int64_t given = 0;
    if (fp_archive_format_of(fp_buffer_text(&walk->path)))
        return fp_offer_archive(walk, 0, NULL);
    return fp_offer(walk, &(fp_item){.text = fp_buffer_text(&walk->path)}, &given);
}

bool fp_offer_unless_empty(fp_walk *walk, int64_t line, bool is_folder, int64_t given) {
    return fp_offer_waiting(walk) && give_unless_empty(walk, line, is_folder, given);
}

void fp_walk_free(fp_walk *walk) {
    fp_buffer_free(&walk->path);
    fp_buffer_free(&walk->resolved);
    fp_buffer_free(&walk->problem);
    for (size_t i = 0; i < FP_LISTED_AHEAD; i++)
        fp_buffer_free(&walk->waiting[i].path);
}

typedef struct {
    fp_walk *walk;
    size_t folder_size; /* of the walk's path */
    int64_t given;
    bool was_stopped;
} bucket;

static bool visit_object(void *context, const fp_listed_object *object) {
    bucket *b = context;
    fp_walk *walk = b->walk;
    fp_text name = fp_text_of(object->name);
    bool is_hidden = name.data[0] == '.' || strstr(name.data, "/.");
    if (is_hidden || !fp_is_wanted_file(walk->inputs, name))
        return true;
    if (b->folder_size && walk->path.data[b->folder_size - 1] != '/')
        fp_put_char(&walk->path, '/');
    else if (!b->folder_size && (name.data[0] == '/' || fp_path_is_url(name)))
        fp_put_string(&walk->path, "./"); /* so that it stays under the root */
    fp_put_text(&walk->path, name);
    fp_item item = {.text = fp_buffer_text(&walk->path),
                    .listed = {.size = object->size, .label_hash = object->label_hash}};
    bool ok = fp_archive_format_of(name) ? fp_offer_archive(walk, 0, &b->given)
                                         : fp_offer(walk, &item, &b->given);
    walk->path.size = b->folder_size;
    b->was_stopped = !ok;
    return ok;
}

/* A listing that fails ends the run: it would leave out any number of videos. */
static bool walk_bucket(fp_walk *walk) {
    fp_access access = {.remote = walk->inputs->remote,
                        .heartbeat = {walk->waiter.call, walk->waiter.context}};
    bucket b = {.walk = walk, .folder_size = walk->path.size};
    char *url = fp_duplicate(fp_text_of(fp_walk_resolve(walk)));
    fp_error fault;
    walk->expanded = true;
    bool ok = fp_walk_bucket(access, url, visit_object, &b, &fault);
    if (!ok && !b.was_stopped)
        fp_error_set(walk->error, FP_FATAL, "%s cannot be listed: %s", url, fault.message);
    free(url);
    return ok && fp_offer_waiting(walk) && fp_offer_unless_empty(walk, 0, true, b.given);
}

/* By its name where that tells, since each request here holds up all inputs behind it. */
static bool is_remote_folder(fp_walk *walk, const char *url) {
    fp_text text = fp_text_of(url);
    const fp_archive_format *format = fp_archive_format_of(text);
    if (text.data[text.size - 1] == '/')
        return true;
    bool is_named_as_file =
        format ? format != &fp_parquet_archive : fp_is_wanted_file(walk->inputs, text);
    bool is_bucket = fp_text_count(text, '/') == 2;
    if (fp_scheme_of(text) != FP_S3 ||
        (!is_bucket && (is_named_as_file || fp_archive_in_url(text))))
        return false;
    bool found;
    fp_error ignored;
    return is_bucket ||
           (!fp_bucket_has_folder(fp_inputs_access(walk->inputs), url, &found, &ignored) && found);
}

bool fp_walk_url(fp_walk *walk) {
    fp_url url;
    fp_error refusal;
    const char *resolved = fp_walk_resolve(walk);
    bool is_allowed = fp_remote_allows(walk->inputs->remote, resolved, &url, &refusal);
    if (is_allowed && !url.query[0] && is_remote_folder(walk, resolved))
        return walk_bucket(walk);
    walk->at_missing_path = !is_allowed && walk->needs_existing_path;
    if (walk->at_missing_path)
        fp_walk_note_missing(walk, resolved, 0);
    bool ok = fp_offer_file(walk);
    walk->at_missing_path = false;
    return ok;
}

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
