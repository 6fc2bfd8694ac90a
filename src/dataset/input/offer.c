#include "dataset/input/offer.h"

#include "dataset/input/members.h"
#include "lib/io/frame_folder.h"
#include "lib/io/registry.h"
#include "lib/remote/remote.h"
#include "lib/util/path.h"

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
