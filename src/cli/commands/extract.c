/* The `extract` command: writes each record's frames as files, and the record again with their
 * names.
 *
 * Files that an earlier run has written are kept, so only the missing ones are decoded. That also
 * lets records share a decode. If the next records of the same video need the same GOPs as the
 * current one, their files are written now, and are found there when those records come up. */
#include <stdlib.h>
#include <unistd.h>

#include "cli/launch.h"
#include "cli/pictures/files.h"
#include "cli/pictures/shapes.h"
#include "dataset/match.h"
#include "job/os/process.h"
#include "job/pool/task.h"
#include "lib/util/clock.h"
#include "lib/util/limits.h"
#include "lib/video/count/count.h"
#include "lib/video/shape.h"
#include "table/boxes.h"
#include "table/parser.h"
#include "table/record.h"
#include "text/files.h"

enum {
    MOST_SHARING_RECORDS = 128, /* each may hold two descriptors */
    /* Past this many frames in a decode, another worker helps more than a shared GOP. */
    ENOUGH_FRAMES = 512,
};

/* The state of the task. */
typedef struct {
    const char *folder;
    int root; /* the open folder, or -1 */
    fp_video video;
    fp_match match;
    bool crops_bars;
    fp_rect box; /* the current record's, with --crop-bars */

    /* The current record, then the later ones that share its decode. */
    fp_picture_files records[MOST_SHARING_RECORDS];
    fp_ints indices[MOST_SHARING_RECORDS];
    fp_picture_pass pass;
    fp_parser later_parser;    /* for the later records' rows */
    uint64_t unshared_version; /* the version of a video for which sharing did not work */

    fp_record record;
    fp_buffer paths;
} extraction;

/* Takes the next of the pass's records into it, with the frames that it misses. */
static void add_record(fp_picture_pass *pass) {
    const fp_ints *added = &pass->records[pass->record_count++].missing.frames;
    fp_ints *frames = &pass->frames;
    for (size_t i = 0; i < added->count; i++)
        fp_ints_add(frames, added->at[i]);
    fp_ints_sort_distinct(frames);
}

/* Leaves only the current record in the pass. */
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

/* A pass that has enough frames still takes a record if half of its frames are in the pass. */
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
        return false; /* all sheets of a pass are in memory at once */
    return frames->count < ENOUGH_FRAMES || new_frames * 2 <= indices->count;
}

/* Whether a record of the pass has the same file names. */
static bool repeats_record(const fp_picture_pass *pass, const fp_picture_files *files) {
    fp_text stem = fp_buffer_text(&files->names.stem);
    for (size_t i = 0; i < pass->record_count; i++)
        if (fp_text_equal(stem, fp_buffer_text(&pass->records[i].names.stem)))
            return true;
    return false;
}

static bool has_same_box(const extraction *e, const fp_row *row) {
    fp_rect box;
    fp_error ignored;
    return !e->crops_bars || (fp_box_of_row(row, &box, &ignored) && fp_same_rect(box, e->box));
}

/* Prepares a later item as the pass's next record, and returns whether it should join. Errors are
 * ignored here: the item meets them again when it is the current one. */
static bool can_join(extraction *e, const fp_item *item) {
    const fp_picture_pass *pass = &e->pass;
    const fp_row *row = &e->later_parser.row;
    const fp_picture_files *first = e->records;
    fp_picture_files *files = &e->records[pass->record_count];
    fp_ints *indices = &e->indices[pass->record_count];
    fp_error ignored;
    if (!fp_parse_item(&e->later_parser, item, &ignored))
        return false;
    if (!fp_match_read_indices(&e->match, row, indices, &ignored))
        return false;
    if (!shares_gop(pass, indices) || !has_room_for(pass, indices) || !has_same_box(e, row))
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
    if (!fp_match_video(&e->match, row, indices, pass->video->source, &ignored))
        return false;
    return e->match.count == pass->count;
}

static void add_later_records(extraction *e, const fp_work *work) {
    fp_followers followers = work->followers;
    fp_item item;
    e->later_parser.layout = work->reader->parser.layout;
    while (e->pass.record_count < MOST_SHARING_RECORDS && fp_followers_next(&followers, &item))
        if (can_join(e, &item))
            add_record(&e->pass);
}

static bool has_all_files(fp_picture_files *files) {
    fp_error ignored;
    return fp_find_missing_pictures(files, &ignored) && !files->missing.places.count;
}

/* Gives up sharing for this video if the pass fails. It also does where the file system keeps no
 * stamps, since the later records would not recognise their files. */
static bool write_shared(extraction *e, fp_error *error) {
    fp_picture_pass *pass = &e->pass;
    bool ok = fp_write_missing_pictures(pass, error);
    if (!ok || !has_all_files(&pass->records[1]))
        e->unshared_version = pass->video->version;
    for (size_t i = 1; i < pass->record_count; i++)
        fp_buffer_free(&pass->records[i].sheet.memory);
    return ok;
}

/* A later record may be why a shared decode fails, so the current one is then tried alone. */
static bool decode_and_write(extraction *e, const fp_work *work, fp_error *error) {
    fp_picture_pass *pass = &e->pass;
    pass->count = e->match.count;
    start_pass(pass);
    if (e->video.version && e->video.version != e->unshared_version)
        add_later_records(e, work);
    if (pass->record_count > 1 && write_shared(e, error))
        return true;
    start_pass(pass);
    return fp_write_missing_pictures(pass, error);
}

static bool count_video(extraction *e, fp_work *work, fp_source *source, fp_error *error) {
    double start = fp_now();
    if (!fp_match_video(&e->match, &work->reader->parser.row, e->indices, source, error))
        return false;
    const fp_video_info *info = &e->match.count->info;
    if (!fp_check_recorded_box(e->box, (fp_size){.width = info->width, .height = info->height},
                               error))
        return false;
    e->pass.scan = fp_scan_if_local(&e->video, e->match.count, error);
    if (!e->pass.scan)
        return false;
    work->count_seconds = fp_now() - start;
    return true;
}

static bool write_missing(extraction *e, fp_work *work, fp_source *source, fp_error *error) {
    fp_picture_files *files = e->records;
    files->root = e->root;
    files->stamp = source->version;
    fp_picture_names_start(&files->names, &work->reader->parser.row, e->indices);
    if (!fp_find_missing_pictures(files, error))
        return false;
    if (!files->missing.places.count)
        return true;
    if (!count_video(e, work, source, error))
        return false;
    return decode_and_write(e, work, error);
}

static void put_record(extraction *e, const fp_row *row, fp_buffer *out) {
    fp_picture_names *names = &e->records->names;
    size_t count = fp_has_file_per_frame(names) ? names->indices->count : 1;
    e->paths.size = 0;
    for (size_t position = 0; position < count; position++) {
        fp_put_path_in(&e->paths, e->folder, fp_picture_name(names, position));
        fp_put_char(&e->paths, '\0');
    }

    fp_record_clear(&e->record);
    fp_record_of_row(&e->record, row, names->indices);
    fp_record_add(&e->record, FP_FILES,
                  (fp_value){.type = FP_TYPE_TEXT_LIST, .text = fp_buffer_text(&e->paths)});
    fp_put_json_record(out, &e->record);
    fp_put_char(out, '\n');
}

static bool extract_row(void *state, fp_work *work, fp_error *error) {
    extraction *e = state;
    const fp_row *row = &work->reader->parser.row;
    if (!fp_folder_open(e->folder, &e->root, error))
        return false;
    if (!fp_match_read_indices(&e->match, row, e->indices, error))
        return false;
    if (e->crops_bars && !fp_box_of_row(row, &e->box, error))
        return false;
    fp_shape_set_box(&e->records->names.shape, e->box);
    fp_source *source = fp_open_row_video(work->reader, error);
    if (!source || !write_missing(e, work, source, error))
        return false;
    put_record(e, row, work->records);
    work->tally->records++;
    return true;
}

static bool make_folder(void *state, fp_row_preview *preview, fp_buffer *header, fp_error *error) {
    const extraction *e = state;
    return fp_folder_make(e->folder, error);
}

static void free_extraction(extraction *e) {
    if (e->root >= 0)
        close(e->root);
    for (size_t i = 0; i < MOST_SHARING_RECORDS; i++) {
        fp_picture_files_free(&e->records[i]);
        fp_ints_free(&e->indices[i]);
    }
    fp_ints_free(&e->pass.frames);
    free(e->pass.pixels.at);
    fp_buffer_free(&e->pass.encoded);
    fp_parser_free(&e->later_parser);
    fp_match_free(&e->match);
    fp_video_free(&e->video);
    fp_record_free(&e->record);
    fp_buffer_free(&e->paths);
}

static int run(fp_arguments *arguments, fp_error *error) {
    if (!fp_take_shape(arguments, error) || !fp_take_manifest(arguments, error))
        return FP_EXIT_TROUBLE;
    fp_keep_freed_memory();
    extraction e = {
        .folder = arguments->folder,
        .root = -1,
        .crops_bars = arguments->crops_bars,
        .match = {.least_tier = arguments->dataset.sampling.least_tier,
                  .strict = arguments->dataset.sampling.strict,
                  .for_pictures = true,
                  .takes_any_format = true,
                  .video = &e.video},
        .pass = {.records = e.records, .video = &e.video},
    };
    e.records->names.kind = (fp_picture_kind)arguments->picture_kind;
    e.records->names.shape = arguments->shape;
    fp_task task = {.state = &e,
                    .opens_videos = true,
                    .decodes = true,
                    .looks_ahead = true,
                    .begin = make_folder,
                    .run = extract_row};
    int status = fp_launch(arguments, &task, (fp_text){0}, error);
    free_extraction(&e);
    return status;
}

static const char *advise_on_kind(fp_text kind) {
    return fp_text_find_word("mp4|tar", '|', kind) < 0
               ? NULL
               : "to write clips as videos, use 'framepick pack'";
}

static const fp_option options[] = {
    {.name = "as",
     .argument = FP_PICTURE_KINDS,
     .advise = advise_on_kind,
     .type = FP_OPTION_CHOICE,
     FP_AT(picture_kind),
     .default_text = "png",
     .common = true,
     .help = "an image for each frame, or one NumPy array or contact sheet for each record"},
    {0},
};

const fp_command fp_extract_command = {
    .name = "extract",
    .operands = "-d DIR [OPTION]... MANIFEST",
    .summary = "Write the sampled frames as images, arrays or contact sheets",
    .examples = "  framepick extract -d frames manifest.jsonl\n"
                "  framepick extract -d arrays --as npy --size 224x224 manifest.jsonl\n"
                "  framepick sample -n 8 a.mp4 | framepick extract -d sheets --as sheet -\n",
    .groups = (const fp_option_group[]){{"Pictures", fp_folder_options},
                                        {NULL, options},
                                        {NULL, fp_shape_options},
                                        FP_MANIFEST_GROUPS,
                                        FP_RUN_GROUPS,
                                        {0}},
    .run = run,
};
