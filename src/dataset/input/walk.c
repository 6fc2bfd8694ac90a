#include "dataset/input/walk.h"

#include <errno.h>
#include <stdlib.h>

#include "lib/io/frame_folder.h"
#include "lib/io/paths.h"
#include "lib/remote/bucket.h"
#include "lib/remote/remote.h"
#include "lib/util/text.h"

/* Many functions here take `count`, and add to it the number of items that they emit. It shows
 * whether a folder or archive that the user named had any videos. */

static fp_text current_path(const fp_walk *walk) {
    return fp_buffer_text(&walk->path);
}

/* The current path under --root. The result is valid until the next call. */
static const char *resolved_path(fp_walk *walk) {
    return fp_inputs_resolve(walk->inputs, current_path(walk), &walk->resolved);
}

static bool is_cancelled(const fp_walk *walk) {
    return walk->wait_hook.call && !walk->wait_hook.call(walk->wait_hook.context);
}

static bool is_parquet(fp_text path) {
    return fp_archive_format_of(path) == &fp_parquet_archive;
}

/* Whether a file of this name is taken from a folder. */
static bool is_wanted_file(const fp_inputs *inputs, fp_text name) {
    if (fp_has_extension(name, inputs->extensions))
        return !inputs->frame_rate.num || !fp_is_frame_name(fp_path_name(name));
    const fp_archive_format *format = inputs->extensions ? NULL : fp_archive_format_of(name);
    return format && format->is_usual;
}

/* Items */

/* Does not wait for the prefetched archives, so the caller must see to the order. */
static inline bool emit_now(fp_walk *walk, const fp_item *item, int64_t *count) {
    if (walk->inputs->remote && fp_remote_is_down(walk->inputs->remote, walk->error))
        return false;
    walk->found |= !walk->at_missing_path;
    ++*count;
    return walk->take(walk->wait_hook.context, item);
}

static inline bool emit(fp_walk *walk, const fp_item *item, int64_t *count) {
    if (walk->prefetched_count && !fp_walk_flush(walk))
        return false;
    return emit_now(walk, item, count);
}

static fp_item problem_item(fp_walk *walk, int64_t line, const fp_error *problem) {
    fp_text path = walk->path.size ? current_path(walk) : fp_text_of(".");
    return fp_problem_item(&walk->problem, path, line, problem, path);
}

/* Emits a reject for the current path, which a system call failed on. */
static bool emit_failure(fp_walk *walk, const char *prefix, int failure, int64_t *count) {
    if (!fp_walk_flush(walk))
        return false;
    fp_error problem;
    fp_error_set(&problem, fp_cause_of_errno(failure), "%s%s", prefix, strerror(failure));
    fp_item item = problem_item(walk, 0, &problem);
    return emit_now(walk, &item, count);
}

/* Emits a reject for a folder or archive that the user named, and that has no videos. It does not
 * set `found`. */
static bool emit_empty(fp_walk *walk, int64_t line, bool is_folder) {
    fp_error problem;
    if (!is_folder && is_parquet(current_path(walk)))
        fp_error_set(&problem, FP_NOT_VIDEO, "it has no rows");
    else
        fp_error_set(&problem, FP_NOT_VIDEO, "it holds no videos with %s",
                     walk->inputs->extensions ? "an extension of --ext"
                                              : "a usual extension (see --ext)");
    fp_item item = problem_item(walk, line, &problem);
    return walk->take(walk->wait_hook.context, &item);
}

/* Ends the walk of a folder that the user named. Its prefetched archives still add to *count. */
static bool finish_named_folder(fp_walk *walk, const int64_t *count) {
    if (!fp_walk_flush(walk))
        return false;
    return *count || emit_empty(walk, 0, true);
}

/* Archives. `folder_count` is the count of the folder that holds the archive, and must stay valid
 * until fp_walk_flush. It is NULL if the user named the archive. */

static bool emit_members(fp_walk *walk, int64_t line, int64_t *count) {
    if (is_cancelled(walk))
        return false;
    fp_archive_items items = {.inputs = walk->inputs,
                              .lister = walk->lister,
                              .wait_hook = walk->wait_hook,
                              .path = current_path(walk),
                              .line = line};
    fp_archive_items_open(&items, resolved_path(walk));
    const fp_error *left_out = &items.feed.description.left_out;
    if (left_out->message[0] && !walk->note.message[0])
        fp_error_set(&walk->note, FP_OK, "%.*s: %s", FP_SHOW(items.path), left_out->message);
    bool ok = true;
    for (fp_item item; ok && fp_archive_items_next(&items, &item);) {
        ok = emit_now(walk, &item, count);
        if (walk->is_preview && item.kind == FP_ITEM_ROW_AND_PATH)
            break;
    }
    return fp_archive_items_close(&items, walk->error) && ok;
}

static bool expand_archive(fp_walk *walk, int64_t line, int64_t *folder_count) {
    int64_t count = 0;
    walk->in_selected_archive = walk->selects_archive;
    bool ok = emit_members(walk, line, folder_count ? folder_count : &count);
    if (ok && !folder_count && !count)
        ok = emit_empty(walk, line, false);
    walk->in_selected_archive = false;
    return ok;
}

static bool expand_first_prefetched(fp_walk *walk) {
    fp_prefetched_archive *archive = &walk->prefetched[walk->first_prefetched];
    bool was_at_missing_path = walk->at_missing_path;
    walk->first_prefetched = (walk->first_prefetched + 1) % FP_MAX_PREFETCHES;
    walk->prefetched_count--;
    walk->at_missing_path = false;
    fp_buffer_swap(&walk->path, &archive->path);
    bool ok = expand_archive(walk, archive->line, archive->folder_count);
    fp_buffer_swap(&walk->path, &archive->path);
    walk->at_missing_path = was_at_missing_path;
    return ok;
}

bool fp_walk_flush(fp_walk *walk) {
    while (walk->prefetched_count)
        if (!expand_first_prefetched(walk))
            return false;
    return true;
}

/* Each header of a tar says where the next one is, so listing a remote tar costs a round trip for
 * each video. Listing several at once hides that latency. */
static bool prefetch_archive(fp_walk *walk, int64_t line, int64_t *folder_count) {
    if (walk->prefetched_count == FP_MAX_PREFETCHES && !expand_first_prefetched(walk))
        return false;
    size_t slot = (walk->first_prefetched + walk->prefetched_count++) % FP_MAX_PREFETCHES;
    fp_prefetched_archive *archive = &walk->prefetched[slot];
    fp_buffer_set(&archive->path, current_path(walk));
    archive->line = line;
    archive->folder_count = folder_count;
    walk->lister.prefetch(walk->lister.worker.context, resolved_path(walk));
    return true;
}

static bool visit_archive(fp_walk *walk, int64_t line, int64_t *folder_count) {
    bool has_rows = is_parquet(current_path(walk));
    if (walk->is_preview && !has_rows)
        return true;
    walk->expanded = true;
    walk->path.size = fp_without_download_query(current_path(walk)).size;
    if (walk->selects_archive) {
        /* Even an empty archive counts as an input here. The shards that skip it cannot know that
         * it is empty, and all shards must agree. */
        walk->found |= !walk->at_missing_path;
        if (folder_count)
            ++*folder_count;
        if (!walk->selects_archive(walk->wait_hook.context, current_path(walk)))
            return true;
    }
    bool may_prefetch = walk->lister.prefetch && !has_rows && !walk->at_missing_path;
    if (may_prefetch && fp_inputs_take_as_url(walk->inputs, resolved_path(walk)))
        return prefetch_archive(walk, line, folder_count);
    if (!fp_walk_flush(walk))
        return false;
    return expand_archive(walk, line, folder_count);
}

/* Local folders */

/* The entries of one folder that may lead to videos. */
typedef struct {
    const fp_inputs *inputs;
    fp_buffer entries; /* each is an fp_entry_type in one byte, a name and a NUL */
    fp_ints starts;    /* the entries' offsets, sorted by name */
    bool has_frames;   /* with --frame-folders: it holds images, so it is a video itself */
} folder;

/* The chain of folders above the current one. A symbolic link to one of them is a loop. */
typedef struct ancestor {
    const struct ancestor *parent;
    fp_identity identity;
} ancestor;

static int compare_entries(const void *a, const void *b, void *entries) {
    return strcmp((char *)entries + *(const int64_t *)a + 1,
                  (char *)entries + *(const int64_t *)b + 1);
}

static void keep_entry(void *context, const char *name, fp_entry_type type) {
    folder *contents = context;
    if (contents->inputs->frame_rate.num && type != FP_ENTRY_FOLDER)
        contents->has_frames |= fp_is_frame_name(fp_text_of(name));
    if (name[0] == '.')
        return;
    if (type == FP_ENTRY_FILE && !is_wanted_file(contents->inputs, fp_text_of(name)))
        return;
    fp_ints_add(&contents->starts, (int64_t)contents->entries.size);
    fp_put_char(&contents->entries, (char)type);
    fp_put(&contents->entries, name, strlen(name) + 1);
}

/* Returns an errno, or 0. */
static int read_folder(fp_walk *walk, folder *contents) {
    const char *path = resolved_path(walk);
    int failure = fp_storage_of((fp_access){0}, path)->list(path, keep_entry, contents);
    fp_ints *starts = &contents->starts;
    if (starts->count)
        qsort_r(starts->at, starts->count, sizeof *starts->at, compare_entries,
                contents->entries.data);
    return failure;
}

/* Slashes at the end are dropped, so that the video has one path however it was typed. */
static bool emit_frame_folder(fp_walk *walk, int64_t *count) {
    fp_text path = walk->path.size ? current_path(walk) : fp_text_of(".");
    while (path.size > 1 && path.data[path.size - 1] == '/')
        path.size--;
    return emit(walk, &(fp_item){.text = path}, count);
}

static bool visit_folder(fp_walk *walk, const ancestor *above, fp_identity identity,
                         int64_t *count);

static bool visit_entry(fp_walk *walk, const ancestor *above, fp_entry_type type, int64_t *count) {
    if (type != FP_ENTRY_FILE) {
        fp_path_status status;
        int failure = fp_stat_path((fp_access){0}, resolved_path(walk), &status);
        if (!failure && status.is_folder)
            return visit_folder(walk, above, status.identity, count);
        bool is_broken_link = type != FP_ENTRY_FOLDER && (failure == ENOENT || failure == ELOOP);
        if (failure && !is_broken_link)
            return emit_failure(walk, "", failure, count);
    }
    if (!is_wanted_file(walk->inputs, current_path(walk)))
        return true;
    if (fp_archive_format_of(current_path(walk)))
        return visit_archive(walk, 0, count);
    return emit(walk, &(fp_item){.text = current_path(walk)}, count);
}

static bool visit_entries(fp_walk *walk, const ancestor *here, const folder *contents,
                          int64_t *count) {
    size_t folder_size = walk->path.size;
    bool ok = !contents->has_frames || emit_frame_folder(walk, count);
    for (size_t i = 0; ok && i < contents->starts.count; i++) {
        const char *entry = contents->entries.data + contents->starts.at[i];
        if (folder_size && walk->path.data[folder_size - 1] != '/')
            fp_put_char(&walk->path, '/');
        fp_put_string(&walk->path, entry + 1);
        ok = visit_entry(walk, here, (fp_entry_type)*entry, count);
        walk->path.size = folder_size;
    }
    return ok;
}

static bool visit_folder(fp_walk *walk, const ancestor *above, fp_identity identity,
                         int64_t *count) {
    const ancestor here = {.parent = above, .identity = identity};
    for (; above; above = above->parent)
        if (fp_same_file(above->identity, identity))
            return true;
    walk->expanded = true;
    if (is_cancelled(walk))
        return false;
    folder contents = {.inputs = walk->inputs};
    int failure = read_folder(walk, &contents);
    bool ok = failure ? emit_failure(walk, "the folder cannot be read: ", failure, count)
                      : visit_entries(walk, &here, &contents, count);
    fp_buffer_free(&contents.entries);
    fp_ints_free(&contents.starts);
    return ok;
}

/* S3 prefixes, which are walked like folders */

typedef struct {
    fp_walk *walk;
    size_t prefix_size; /* the length of the walk's path at the prefix itself */
    int64_t count;
    bool was_stopped;
} prefix_walk;

static bool visit_object(void *context, const fp_listed_object *object) {
    prefix_walk *prefix = context;
    fp_walk *walk = prefix->walk;
    fp_text name = fp_text_of(object->name);
    bool is_hidden = name.data[0] == '.' || strstr(name.data, "/.");
    if (is_hidden || !is_wanted_file(walk->inputs, name))
        return true;
    if (prefix->prefix_size && walk->path.data[prefix->prefix_size - 1] != '/')
        fp_put_char(&walk->path, '/');
    else if (!prefix->prefix_size && (name.data[0] == '/' || fp_path_is_url(name)))
        fp_put_string(&walk->path, "./"); /* so that the path stays under --root */
    fp_put_text(&walk->path, name);
    fp_item item = {.text = current_path(walk),
                    .listed = {.size = object->size, .label_hash = object->label_hash}};
    bool ok = fp_archive_format_of(name) ? visit_archive(walk, 0, &prefix->count)
                                         : emit(walk, &item, &prefix->count);
    walk->path.size = prefix->prefix_size;
    prefix->was_stopped = !ok;
    return ok;
}

/* A listing that fails ends the run, since it could leave out any number of videos. */
static bool visit_prefix(fp_walk *walk) {
    fp_access access = {
        .remote = walk->inputs->remote,
        .heartbeat = {.call = walk->wait_hook.call, .context = walk->wait_hook.context}};
    prefix_walk prefix = {.walk = walk, .prefix_size = walk->path.size};
    char *url = fp_duplicate(fp_text_of(resolved_path(walk)));
    fp_error fault;
    walk->expanded = true;
    bool ok = fp_walk_bucket(access, url, visit_object, &prefix, &fault);
    if (!ok && !prefix.was_stopped)
        fp_error_set(walk->error, FP_FATAL, "%s cannot be listed: %s", url, fault.message);
    free(url);
    return ok && finish_named_folder(walk, &prefix.count);
}

/* Decides by the name if it can, since a request here would hold up all later inputs. */
static bool is_prefix(const fp_inputs *inputs, const char *url) {
    fp_text text = fp_text_of(url);
    if (text.data[text.size - 1] == '/')
        return true;
    if (fp_scheme_of(text) != FP_S3)
        return false;
    bool is_bucket = fp_text_count(text, '/') == 2;
    if (is_bucket)
        return true;
    /* Spark calls a folder of Parquet files NAME.parquet, so that extension decides nothing. */
    bool is_named_as_file =
        fp_archive_format_of(text) ? !is_parquet(text) : is_wanted_file(inputs, text);
    if (is_named_as_file || fp_archive_in_url(text))
        return false;
    bool found;
    fp_error ignored;
    int failure = fp_bucket_has_folder(fp_inputs_access(inputs), url, &found, &ignored);
    return !failure && found;
}

/* The command line and the list */

/* Call it before visit_named_file, for an argument that does not exist. */
static void mark_missing(fp_walk *walk, const char *path, int failure) {
    walk->at_missing_path = true;
    if (!walk->missing.message[0])
        fp_error_set(&walk->missing, FP_FATAL, "%s: %s", path,
                     fp_path_is_url(fp_text_of(path)) ? FP_URL_ADVICE : strerror(failure));
}

static bool visit_named_file(fp_walk *walk) {
    int64_t count = 0;
    bool ok = fp_archive_format_of(current_path(walk))
                  ? visit_archive(walk, 0, NULL)
                  : emit(walk, &(fp_item){.text = current_path(walk)}, &count);
    walk->at_missing_path = false;
    return ok;
}

static bool visit_url(fp_walk *walk, const char *resolved) {
    fp_url url;
    fp_error refusal;
    bool is_allowed = fp_remote_allows(walk->inputs->remote, resolved, &url, &refusal);
    if (is_allowed && !url.query[0] && is_prefix(walk->inputs, resolved))
        return visit_prefix(walk);
    if (!is_allowed && walk->needs_existing_path)
        mark_missing(walk, resolved, 0);
    return visit_named_file(walk);
}

static bool visit_argument(fp_walk *walk, const char *path) {
    fp_buffer_set(&walk->path, fp_text_of(path));
    if (is_cancelled(walk))
        return false;
    const char *resolved = resolved_path(walk);
    if (fp_inputs_take_as_url(walk->inputs, resolved))
        return visit_url(walk, resolved);
    fp_path_status status;
    int failure = fp_stat_path((fp_access){0}, resolved, &status);
    if (!failure && status.is_folder) {
        int64_t count = 0;
        if (!visit_folder(walk, NULL, status.identity, &count))
            return false;
        return finish_named_folder(walk, &count);
    }
    if (failure && walk->needs_existing_path && !fp_input_exists(walk->inputs, fp_text_of(path)))
        mark_missing(walk, path, failure);
    return visit_named_file(walk);
}

bool fp_walk_paths(fp_walk *walk) {
    const fp_inputs *inputs = walk->inputs;
    if (!inputs->path_count && !inputs->list)
        return visit_argument(walk, "");
    for (size_t i = 0; i < inputs->path_count; i++)
        if (!visit_argument(walk, inputs->paths[i]))
            return false;
    return true;
}

bool fp_walk_list_item(fp_walk *walk, const fp_item *item) {
    fp_text text = item->text;
    bool is_path = item->kind == FP_ITEM_PATH || item->kind == FP_ITEM_LINE;
    if (is_path && fp_archive_format_of(text) && !memchr(text.data, '\0', text.size)) {
        fp_buffer_set(&walk->path, text);
        return visit_archive(walk, item->line, NULL);
    }
    int64_t count = 0;
    return emit(walk, item, &count);
}

void fp_walk_free(fp_walk *walk) {
    fp_buffer_free(&walk->path);
    fp_buffer_free(&walk->resolved);
    fp_buffer_free(&walk->problem);
    for (size_t i = 0; i < FP_MAX_PREFETCHES; i++)
        fp_buffer_free(&walk->prefetched[i].path);
}
