#include "dataset/input/walk_url.h"

#include <stdlib.h>

#include "lib/io/registry.h"
#include "lib/remote/bucket.h"
#include "lib/remote/remote.h"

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
