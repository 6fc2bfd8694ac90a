/* The `extract` command: writes each record's frames as files, and the record again with their
 * names.
 *
 * Files that an earlier run has written are kept, so only the missing ones are decoded. That also
 * lets records share a decode. If the next records of the same video need the same GOPs as the
 * current one, their files are written now, and are found there when those records come up. */
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/launch.h"
#include "cli/pictures/files.h"
#include "dataset/match.h"
#include "job/pool/task.h"
#include "lib/util/clock.h"
#include "lib/util/limits.h"
#include "lib/video/count/count.h"
#include "lib/video/shape.h"
#include "table/boxes.h"
#include "table/parser.h"
#include "table/record.h"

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
    fp_ints_sort(frames);
    size_t kept = 1;
    for (size_t i = 1; i < frames->count; i++)
        if (frames->at[i] != frames->at[kept - 1])
            frames->at[kept++] = frames->at[i];
    frames->count = kept;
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
    /* A scan would download all of a remote video, so its index is trusted until a packet that is
     * decoded contradicts it. */
    bool scans = !e->match.count->saw_every_packet && !fp_source_is_remote(source);
    e->pass.scan = scans ? fp_video_scan(&e->video, error) : e->match.count;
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
    const char *slash = e->folder[strlen(e->folder) - 1] == '/' ? "" : "/";
    e->paths.size = 0;
    for (size_t position = 0; position < count; position++)
        fp_put_format(&e->paths, "%s%s%s%c", e->folder, slash, fp_picture_name(names, position),
                      '\0');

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
    /* Each worker opens the folder itself, since it keeps none of the supervisor's descriptors. */
    if (e->root < 0)
        e->root = open(e->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (e->root < 0)
        return fp_fatal(error, "cannot write to %s: %s", e->folder, strerror(errno));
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

/* Makes the folder and its parents, as mkdir -p does. */
static bool make_folder(void *state, fp_row_preview *preview, fp_buffer *header, fp_error *error) {
    extraction *e = state;
    for (size_t size = 1, length = strlen(e->folder); size <= length; size++) {
        if (size < length && e->folder[size] != '/')
            continue;
        fp_buffer_set(&e->paths, (fp_text){e->folder, size});
        if (mkdir(fp_buffer_string(&e->paths), 0777) && errno != EEXIST)
            return fp_fatal(error, "cannot make the folder %s: %s", e->paths.data, strerror(errno));
    }
    return true;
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

/* Lets each video's decoder reuse the memory of the last one's frames, instead of faulting in fresh
 * pages. */
static void keep_freed_memory(void) {
#ifdef M_MMAP_THRESHOLD
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 256 << 20);
#endif
}

static int run(fp_arguments *arguments, fp_error *error) {
    if (fp_is_given(&arguments->dataset, "interpolation"))
        arguments->shape.interpolation = arguments->interpolation ? FP_BICUBIC : FP_BILINEAR;
    if (!fp_check_shape(&arguments->shape, error) || !fp_take_manifest(arguments, error))
        return FP_EXIT_TROUBLE;
    keep_freed_memory();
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

static bool parse_side(fp_text text, int *side) {
    int64_t value;
    bool ok = fp_parse_int(text, &value) && value >= 1 && value <= FP_MAX_IMAGE_SIDE;
    *side = ok ? (int)value : 0;
    return ok;
}

static bool parse_size(void *field, const char *string, fp_error *error) {
    fp_shape *shape = field;
    const char *times = strpbrk(string, "xX");
    bool ok;
    if (times)
        ok = parse_side(fp_text_between(string, times), &shape->width) &&
             parse_side(fp_text_of(times + 1), &shape->height);
    else
        ok = parse_side(fp_text_of(string), &shape->short_side);
    if (!ok)
        return fp_fatal(error, "'%s' is not WxH or N, from 1 to %d", string, FP_MAX_IMAGE_SIDE);
    if (times)
        return fp_check_image_size(shape->width, shape->height, error);
    return fp_check_image_size(shape->short_side, shape->short_side, error);
}

/* N stands for N by N. */
static bool parse_sides(const char *string, int *width, int *height, fp_error *error) {
    fp_shape size = {0};
    if (!parse_size(&size, string, error))
        return false;
    *width = size.short_side ? size.short_side : size.width;
    *height = size.short_side ? size.short_side : size.height;
    return true;
}

static bool parse_crop(void *field, const char *string, fp_error *error) {
    fp_shape *shape = field;
    return parse_sides(string, &shape->crop_width, &shape->crop_height, error);
}

static bool parse_cover(void *field, const char *string, fp_error *error) {
    fp_shape *shape = field;
    return parse_sides(string, &shape->cover_width, &shape->cover_height, error);
}

static bool parse_multiple(void *field, const char *string, fp_error *error) {
    if (parse_side(fp_text_of(string), field))
        return true;
    return fp_fatal(error, "'%s' is not a whole number from 1 to %d", string, FP_MAX_IMAGE_SIDE);
}

static const fp_option options[] = {
    {.name = "dir",
     .letter = 'd',
     .argument = "DIR",
     .type = FP_OPTION_STRING,
     FP_AT(folder),
     .required = true,
     .common = true,
     .help = "the folder to write to"},
    {.name = "as",
     .argument = FP_PICTURE_KINDS,
     .type = FP_OPTION_CHOICE,
     FP_AT(picture_kind),
     .default_text = "png",
     .common = true,
     .help = "an image for each frame, or one NumPy array or contact sheet for each record"},
    {.name = "size",
     .argument = "WxH|N",
     .type = FP_OPTION_CUSTOM,
     FP_AT(shape),
     .parse = parse_size,
     .alternative = 1,
     .common = true,
     .help = "scale to W by H, or the short side to N"},
    {.name = "cover",
     .argument = "WxH|N",
     .type = FP_OPTION_CUSTOM,
     FP_AT(shape),
     .parse = parse_cover,
     .alternative = 3,
     .help = "scale until the picture covers W by H, or N by N, and keep the centre"},
    {.name = "max-pixels",
     .argument = "N",
     .type = FP_OPTION_INT,
     FP_AT(shape.max_pixels),
     .min = 1,
     .max = FP_MAX_IMAGE_AREA,
     .alternative = 2,
     .help = "scale down to at most N pixels in each picture"},
    {.name = "min-pixels",
     .argument = "N",
     .type = FP_OPTION_INT,
     FP_AT(shape.min_pixels),
     .min = 1,
     .max = FP_MAX_IMAGE_AREA,
     .alternative = 2,
     .help = "scale up to at least N pixels in each picture"},
    {.name = "size-multiple",
     .argument = "M",
     .type = FP_OPTION_CUSTOM,
     FP_AT(shape.size_multiple),
     .parse = parse_multiple,
     .help = "scale so that each side is a multiple of M"},
    {.name = "crop",
     .argument = "WxH|N",
     .type = FP_OPTION_CUSTOM,
     FP_AT(shape),
     .parse = parse_crop,
     .common = true,
     .help = "after scaling, keep the central W by H, or N by N"},
    {.name = "crop-bars",
     FP_AT(crops_bars),
     .help = "read only the record's clip_box, or else its content_box"},
    {.name = "interpolation",
     .argument = "bilinear|bicubic",
     .type = FP_OPTION_CHOICE,
     FP_AT(interpolation),
     .help = "bilinear is faster, and is the default with --cover"},
    {0},
};

const fp_command fp_extract_command = {
    .name = "extract",
    .operands = "-d DIR [OPTION]... MANIFEST",
    .summary = "Write the sampled frames as images, arrays or contact sheets",
    .examples = "  framepick extract -d frames manifest.jsonl\n"
                "  framepick extract -d arrays --as npy --size 224x224 manifest.jsonl\n"
                "  framepick sample -n 8 a.mp4 | framepick extract -d sheets --as sheet -\n",
    .groups =
        (const fp_option_group[]){{"Pictures", options}, FP_MANIFEST_GROUPS, FP_RUN_GROUPS, {0}},
    .run = run,
};
