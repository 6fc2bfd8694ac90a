#include "cli/commands/extract_ahead.h"

#include "lib/util/limits.h"
#include "lib/video/count.h"
#include "table/parse.h"

/* Past this many frames, another worker can do more good than a shared GOP saves. */
enum { ENOUGH_FRAMES = 512 };

static void add_record(fp_picture_pass *pass) {
    const fp_ints *added = &pass->records[pass->record_count++].missing.frames;
    fp_ints *frames = &pass->frames;
    for (size_t i = 0; i < added->count; i++)
        fp_ints_add(frames, added->at[i]);
    fp_ints_sort(frames);
    size_t kept = 1;
    for (size_t i = 1; i < frames->count; i++)
        if (frames->at[i] != frames->at[kept - 1])
            frames->at[kept++] = frames->at[i];
    frames->count = kept;
}

static void start_pass(fp_picture_pass *pass) {
    pass->record_count = pass->frames.count = 0;
    add_record(pass);
}

static bool shares_gop(const fp_picture_pass *pass, const fp_ints *indices) {
    const fp_ints *frames = &pass->frames;
    for (size_t i = 0; i < indices->count; i++) {
        int64_t start = fp_count_start_of(pass->scan, FP_MIN(indices->at[i], FP_MAX_FRAMES));
        size_t place = fp_ints_rank(frames, start);
        if (place < frames->count && fp_count_start_of(pass->scan, frames->at[place]) == start)
            return true;
    }
    return false;
}

static bool has_room_for(const fp_picture_pass *pass, const fp_ints *indices) {
    const fp_ints *frames = &pass->frames;
    size_t new_frames = 0, on_sheets = indices->count;
    for (size_t i = 0; i < indices->count; i++) {
        size_t place = fp_ints_rank(frames, indices->at[i]);
        new_frames += place == frames->count || frames->at[place] != indices->at[i];
    }
    for (size_t i = 0; i < pass->record_count; i++)
        on_sheets += pass->records[i].names.indices->count;
    if (pass->records->names.kind == FP_AS_SHEET && on_sheets > FP_MAX_SHEET_FRAMES)
        return false; /* they are all in memory at once */
    return frames->count < ENOUGH_FRAMES || new_frames * 2 <= indices->count;
}

static bool repeats_record(const fp_picture_pass *pass, const fp_picture_files *files) {
    fp_text stem = fp_buffer_text(&files->names.stem);
    for (size_t i = 0; i < pass->record_count; i++)
        if (fp_text_equal(stem, fp_buffer_text(&pass->records[i].names.stem)))
            return true;
    return false;
}

/* Fills the place behind the pass's records. A row with a fault meets it again at its turn. */
static bool can_join(fp_extract_ahead *ahead, fp_match *match, const fp_item *item) {
    const fp_picture_pass *pass = &ahead->pass;
    const fp_row *row = &ahead->parser.row;
    const fp_picture_files *first = ahead->records;
    fp_picture_files *files = &ahead->records[pass->record_count];
    fp_ints *indices = &ahead->indices[pass->record_count];
    fp_error ignored;
    if (!fp_parse_item(&ahead->parser, item, &ignored))
        return false;
    if (!fp_match_read_indices(match, row, indices, &ignored))
        return false;
    if (!shares_gop(pass, indices) || !has_room_for(pass, indices))
        return false;

    files->names.kind = first->names.kind;
    files->names.shape = first->names.shape;
    files->root = first->root;
    files->stamp = first->stamp;
    fp_picture_names_start(&files->names, row, indices);
    if (repeats_record(pass, files))
        return false;
    if (!fp_find_missing_pictures(files, &ignored) || !files->missing.places.count)
        return false;
    return fp_match_video(match, row, indices, pass->video->source, &ignored) &&
           match->count == pass->count;
}

static void add_followers(fp_extract_ahead *ahead, fp_match *match, const fp_work *work) {
    fp_picture_pass *pass = &ahead->pass;
    fp_followers followers = work->followers;
    fp_item item;
    ahead->parser.layout = work->reader->parser.layout;
    while (pass->record_count < FP_MOST_SHARING_RECORDS && fp_followers_next(&followers, &item))
        if (can_join(ahead, match, &item))
            add_record(pass);
}

/* Where a file system keeps no stamp, the later records would not know their files. */
static bool are_files_found(fp_picture_files *files) {
    fp_error ignored;
    return fp_find_missing_pictures(files, &ignored) && !files->missing.places.count;
}

static bool write_shared(fp_extract_ahead *ahead, fp_error *error) {
    fp_picture_pass *pass = &ahead->pass;
    bool ok = fp_write_missing_pictures(pass, error);
    if (!ok || !are_files_found(&pass->records[1]))
        ahead->unshared_version = pass->video->version;
    for (size_t i = 1; i < pass->record_count; i++)
        fp_buffer_free(&pass->records[i].sheet.memory);
    return ok;
}

bool fp_extract_with_followers(fp_extract_ahead *ahead, fp_match *match, const fp_work *work,
                               fp_error *error) {
    fp_picture_pass *pass = &ahead->pass;
    pass->records = ahead->records;
    pass->video = match->video;
    pass->count = match->count;
    start_pass(pass);
    if (pass->video->version && pass->video->version != ahead->unshared_version)
        add_followers(ahead, match, work);
    if (pass->record_count > 1 && write_shared(ahead, error))
        return true;
    start_pass(pass);
    return fp_write_missing_pictures(pass, error);
}

void fp_extract_ahead_free(fp_extract_ahead *ahead) {
    for (size_t i = 0; i < FP_MOST_SHARING_RECORDS; i++) {
        fp_picture_files_free(&ahead->records[i]);
        fp_ints_free(&ahead->indices[i]);
    }
    fp_ints_free(&ahead->pass.frames);
    fp_buffer_free(&ahead->pass.encoded);
    fp_parser_free(&ahead->parser);
}
