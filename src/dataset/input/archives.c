#include "dataset/input/archives.h"

#include "lib/io/archive.h"
#include "lib/io/paths.h"
#include "lib/remote/remote.h"
#include "lib/util/text.h"

/* An archive's listing is an fp_error, an fp_listing_hint, and then for each member an fp_member,
 * its name and a NUL. If the error is not FP_OK, the members are those before the damage. */

/* Of several members with one name, only the last is listed. */
static void put_members(const fp_members *members, fp_buffer *listing) {
    const char *name = (const char *)members->names.at;
    for (size_t i = 0; i < members->count; i++, name += strlen(name) + 1) {
        const fp_member *member = &members->at[i];
        if (member->is_alias || fp_members_find(members, member->hash) != member)
            continue;
        fp_put(listing, member, sizeof *member);
        fp_put(listing, name, strlen(name) + 1);
    }
}

static void list_archive(const char *path, fp_access access, fp_buffer *listing) {
    fp_error fault = {0};
    fp_members members = {.keeps_names = true};
    fp_source archive;
    fp_listing_hint listed = {0};
    access.is_archive = true;
    if (fp_open_path(access, path, &archive, &fault)) {
        fp_version_label label;
        archive.storage->label(&archive, &label);
        listed.label_hash = fp_label_hash(&label);
        listed.version = archive.version;
        if (fp_archive_format_of(fp_text_of(path))->read_members(&archive, &members, &fault))
            fault.cause = FP_OK;
        fp_source_close(&archive);
    }
    fp_remote_is_down(access.remote, &fault);
    listing->size = 0;
    fp_put(listing, &fault, sizeof fault);
    fp_put(listing, &listed, sizeof listed);
    put_members(&members, listing);
    fp_members_free(&members);
}

void fp_answer_request(fp_parquet_server *parquet, const fp_inputs *inputs, fp_heartbeat heartbeat,
                       fp_buffer *request, fp_buffer *answer) {
    const char *path = fp_buffer_string(request);
    if (strlen(path) == request->size)
        list_archive(path, (fp_access){.remote = inputs->remote, .heartbeat = heartbeat}, answer);
    else
        fp_parquet_serve(parquet, inputs, heartbeat, fp_buffer_text(request), answer);
}

/* Moves the first bytes of a listing to `out`. */
static void take_bytes(fp_text *listing, void *out, size_t size) {
    memcpy(out, listing->data, size);
    *listing = fp_text_after(*listing, size);
}

static void request_listing(fp_archive_items *items, const char *path) {
    fp_request_worker worker = items->lister.worker;
    if (!worker.call) {
        list_archive(path, fp_inputs_access(items->inputs), &items->local_answer);
        items->listing = fp_buffer_text(&items->local_answer);
    } else if (!worker.call(worker.context, fp_text_of(path), items->wait_hook, &items->listing,
                            &items->fault)) {
        return;
    }
    take_bytes(&items->listing, &items->fault, sizeof items->fault);
    take_bytes(&items->listing, &items->archive, sizeof items->archive);
}

void fp_archive_items_open(fp_archive_items *items, const char *resolved_path) {
    items->is_parquet = fp_archive_format_of(items->path) == &fp_parquet_archive;
    if (!items->is_parquet) {
        request_listing(items, resolved_path);
        return;
    }
    items->feed = (fp_parquet_feed){
        .inputs = items->inputs, .worker = items->lister.worker, .wait_hook = items->wait_hook};
    fp_parquet_feed_open(&items->feed, resolved_path, items->path);
}

/* NULL stands for the usual extensions, which also apply if --ext names only archives. */
static const char *member_extensions(const fp_inputs *inputs) {
    const char *given = inputs->extensions;
    size_t archives = 0;
    for (const fp_archive_format *const *format = fp_archive_formats; given && *format; format++)
        archives += fp_lists_extension(given, fp_text_of((*format)->extension));
    return given && archives > fp_text_count(fp_text_of(given), ',') ? NULL : given;
}

static bool is_wanted_member(fp_text name, const char *extensions) {
    bool hidden = fp_text_starts(name, ".") || memmem(name.data, name.size, "/.", 2);
    return !hidden && fp_has_extension(name, extensions) && !fp_archive_format_of(name);
}

static bool next_member(fp_archive_items *items, fp_item *item) {
    const char *extensions = member_extensions(items->inputs);
    while (items->listing.size) {
        fp_member member;
        take_bytes(&items->listing, &member, sizeof member);
        fp_text name = fp_text_of(items->listing.data);
        items->listing = fp_text_after(items->listing, name.size + 1);
        if (!is_wanted_member(name, extensions))
            continue;
        fp_buffer_set(&items->text, items->path);
        fp_put_char(&items->text, '/');
        fp_put_text(&items->text, name);
        *item = (fp_item){
            .text = fp_buffer_text(&items->text), .line = items->line, .listed = items->archive};
        item->listed.offset = member.offset;
        item->listed.size = member.size;
        return true;
    }
    return false;
}

static bool next_row(fp_archive_items *items, fp_item *item) {
    if (fp_parquet_feed_next(&items->feed, item))
        return true;
    items->fault = items->feed.fault;
    return false;
}

static bool ends_run(const fp_error *fault) {
    return fault->cause == FP_FATAL || fault->cause == FP_CANCELLED;
}

bool fp_archive_items_next(fp_archive_items *items, fp_item *item) {
    if (items->has_ended)
        return false;
    if (items->is_parquet ? next_row(items, item) : next_member(items, item))
        return true;
    items->has_ended = true;
    if (items->fault.cause == FP_OK || ends_run(&items->fault))
        return false;
    if (items->fault.cause == FP_NOT_FOUND && !items->inputs->remote && fp_path_is_url(items->path))
        fp_error_set(&items->fault, FP_UNSUPPORTED, FP_URL_ADVICE);
    *item = fp_problem_item(&items->text, items->path, items->line, &items->fault, items->path);
    return true;
}

bool fp_archive_items_close(fp_archive_items *items, fp_error *error) {
    fp_parquet_feed_close(&items->feed);
    fp_buffer_free(&items->text);
    fp_buffer_free(&items->local_answer);
    if (items->fault.cause == FP_FATAL)
        *error = items->fault;
    return !ends_run(&items->fault);
}
