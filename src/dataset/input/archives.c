#include "dataset/input/archives.h"

#include "lib/io/registry.h"
#include "lib/remote/remote.h"
#include "lib/util/text.h"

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

void fp_list_archive(const char *path, fp_access access, fp_buffer *listing) {
    fp_error fault = {0};
    fp_members members = {.keeps_names = true};
    fp_source archive;
    fp_listed listed = {0};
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

void fp_listing_take_head(fp_text *listing, fp_error *fault, fp_listed *archive) {
    memcpy(fault, listing->data, sizeof *fault);
    memcpy(archive, listing->data + sizeof *fault, sizeof *archive);
    *listing = fp_text_after(*listing, sizeof *fault + sizeof *archive);
}

bool fp_listing_take_member(fp_text *listing, fp_text *name, fp_member *member) {
    if (!listing->size)
        return false;
    memcpy(member, listing->data, sizeof *member);
    *name = fp_text_of(listing->data + sizeof *member);
    *listing = fp_text_after(*listing, sizeof *member + name->size + 1);
    return true;
}

/* An --ext that names only archives leaves their members the usual extensions. */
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

static bool list_members(fp_archive_items *items, const char *path) {
    const fp_lister *lister = &items->lister;
    if (lister->call)
        return lister->call(lister->context, path, items->waiter, &items->listing, &items->fault);
    fp_list_archive(path, (fp_access){.remote = items->inputs->remote}, &items->own_listing);
    items->listing = fp_buffer_text(&items->own_listing);
    return true;
}

void fp_archive_items_open(fp_archive_items *items, const char *resolved_path) {
    items->is_parquet = fp_archive_format_of(items->path) == &fp_parquet_archive;
    if (items->is_parquet) {
        items->feed = (fp_parquet_feed){
            .inputs = items->inputs, .helper = items->lister.parquet, .waiter = items->waiter};
        fp_parquet_feed_open(&items->feed, resolved_path, items->path);
    } else if (list_members(items, resolved_path)) {
        fp_listing_take_head(&items->listing, &items->fault, &items->archive);
    }
}

static bool next_member(fp_archive_items *items, fp_item *item) {
    const char *extensions = member_extensions(items->inputs);
    fp_text name;
    for (fp_member member; fp_listing_take_member(&items->listing, &name, &member);) {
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
    fp_buffer_free(&items->own_listing);
    if (items->fault.cause == FP_FATAL)
        *error = items->fault;
    return !ends_run(&items->fault);
}
