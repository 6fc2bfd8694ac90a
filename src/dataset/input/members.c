#include "dataset/input/members.h"

#include "lib/io/registry.h"
#include "lib/util/path.h"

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
