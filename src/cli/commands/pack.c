/* The `pack` command: writes a small copy of each clip, and the copies' catalog. copies/copy.h has
 * the steps.
 *
 * Workers write each copy as a file, and keep one that an earlier run has written. With --as tar
 * those files lie in a hidden folder, from which the journal moves them into the tars. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/copies/catalog.h"
#include "cli/copies/pass.h"
#include "cli/launch.h"
#include "cli/pictures/shapes.h"
#include "dataset/columns.h"
#include "dataset/match.h"
#include "dataset/prepare.h"
#include "job/journal/tars.h"
#include "job/os/process.h"
#include "job/pool/task.h"
#include "lib/io/file.h"
#include "lib/util/hash.h"
#include "lib/video/pictures.h"
#include "text/files.h"
#include "text/numbers.h"

#define KINDS "mp4|tar"
enum { AS_MP4, AS_TAR };

/* The state of the task. */
typedef struct {
    const fp_arguments *arguments;
    const char *folder; /* that the workers write to */
    fp_encoding encoding;
    uint64_t encoder_hash; /* of the encoder's name and FFmpeg's version */

    fp_video video, written;
    fp_match match;
    fp_copy_catalog catalog;
    fp_copy_source source;
    fp_buffer text;
} packing;

/* Hashes what a copy shows. The source's size and rate tell apart the videos that have one path
 * under different roots. Unlike the stamp, all of this is the same on every machine. */
static uint64_t hash_copy(packing *p, const fp_copy *copy, const fp_shape *shape, fp_text path) {
    fp_buffer *text = &p->text;
    text->size = 0;
    fp_put_shape(text, shape);
    fp_put_format(text, "%d %d %d %" PRId64 ":%" PRId64 " ", (int)copy->geometry.scaling,
                  p->encoding.quality, p->encoding.gop, copy->range.start, copy->range.end);
    fp_put_format(text, "%" PRId64 " %a ", p->video.source->size, p->source.count->info.fps);
    if (copy->indices)
        fp_put_ints(text, copy->indices->at, copy->indices->count);
    return XXH3_64bits_withSeed(path.data, path.size, XXH3_64bits(text->data, text->size));
}

/* Equal rows share their files. But a file that goes into a tar is removed, so each row needs its
 * own. */
static void name_copy(packing *p, fp_copy *copy, const fp_shape *shape, const fp_work *work) {
    fp_text path = work->reader->parser.row.path;
    uint64_t hash = hash_copy(p, copy, shape, path);
    fp_buffer *name = &p->text;
    name->size = 0;
    if (p->arguments->picture_kind == AS_TAR)
        fp_put_format(name, "%" PRId64 ".%zu", work->number, copy->clip);
    else
        fp_put_mirror_path(name, path);
    fp_put_format(name, ".%" PRId64 "-%" PRId64 ".%012" PRIx64 ".mp4", copy->range.start,
                  copy->range.end, hash >> 16);
    copy->name = fp_duplicate(fp_buffer_text(name));
}

/* Counts the copy's file, and leaves its path in `text`. NULL unless it has all of its frames. */
static const fp_count *count_copy(packing *p, const fp_copy *copy, fp_error *error) {
    p->text.size = 0;
    fp_put_path_in(&p->text, p->folder, copy->name);
    fp_source file;
    if (!fp_file_open(&file, fp_buffer_string(&p->text), error))
        return NULL;
    fp_video_start(&p->written, &file);
    const fp_count *count = fp_video_count(&p->written, FP_BY_INDEX, FP_NEEDS_COUNT, error);
    fp_source_close(&file);
    if (!count || count->info.frames == fp_copy_length(copy))
        return count;
    fp_error_set(error, FP_MISMATCH, "it has %" PRId64 " frames, and not %" PRId64,
                 count->info.frames, fp_copy_length(copy));
    return NULL;
}

static bool is_from_earlier_run(packing *p, const fp_copy *copy) {
    fp_error damage;
    if (!p->video.version || !fp_folder_has(p->source.root, copy->name, p->source.stamp))
        return false;
    return count_copy(p, copy, &damage);
}

static bool prepare_copy(packing *p, fp_copy *copy, const fp_work *work, fp_error *error) {
    const fp_video_info *info = &p->source.count->info;
    fp_shape shape = p->arguments->shape;
    if (!fp_check_recorded_box(copy->box, (fp_size){info->width, info->height}, error))
        return false;
    fp_shape_set_box(&shape, copy->box);
    if (!fp_find_copy_geometry(&shape, info, p->video.pixel_aspect, &copy->geometry, error))
        return false;
    name_copy(p, copy, &shape, work);
    copy->is_written = is_from_earlier_run(p, copy);
    return true;
}

static bool open_source(packing *p, fp_work *work, fp_error *error) {
    fp_source *bytes = fp_open_row_video(work->reader, error);
    if (!bytes ||
        !fp_match_video(&p->match, &work->reader->parser.row, &p->catalog.indices, bytes, error))
        return false;
    const fp_count *count = p->source.count = p->match.count;
    const uint64_t made_from[] = {bytes->version, (uint64_t)count->info.frames};
    p->source.stamp = XXH3_64bits_withSeed(made_from, sizeof made_from, p->encoder_hash);
    p->source.timed = fp_count_with_times(&p->video, count, error);
    double pixel_aspect;
    return p->source.timed && fp_find_pixel_aspect(&p->video, count, &pixel_aspect, error);
}

/* The copy's facts come from its file, so they are those that `verify` will find. */
static bool put_record(packing *p, const fp_copy *copy, fp_work *work, fp_error *error) {
    const fp_count *count = count_copy(p, copy, error);
    if (!count)
        return fp_fail_in(error, "its copy %s", p->text.data);
    work->tally->records++;
    return fp_put_copy_record(&p->catalog, &work->reader->parser, copy, fp_buffer_text(&p->text),
                              &count->info, work->records, error);
}

static bool put_records(packing *p, fp_work *work, fp_error *error) {
    size_t start = work->records->size;
    for (size_t i = 0; i < p->catalog.copies.count; i++) {
        fp_source_beat(p->video.source);
        if (!put_record(p, &p->catalog.copies.at[i], work, error))
            return false;
        if (work->records->size - start > FP_MAX_OUTPUT_BYTES)
            return fp_fail_on_output_size(error);
    }
    return true;
}

/* Each copy has one clip, so a list for all of the row's is never what the user wants. */
static void look_for_lists(fp_work *work) {
    fp_parser *parser = &work->reader->parser;
    const fp_cell *list = fp_find_unfollowed_list(&parser->lists, &parser->row);
    if (list)
        fp_tally_note_list(work->tally, list->name);
}

static bool pack_row(void *state, fp_work *work, fp_error *error) {
    packing *p = state;
    fp_parser *parser = &work->reader->parser;
    fp_copies *copies = &p->catalog.copies;
    if (!fp_folder_open(p->folder, &p->source.root, error))
        return false;
    if (!fp_read_source_row(&p->catalog, parser, error) || !open_source(p, work, error))
        return false;
    if (!fp_find_copies(&p->catalog, parser, p->source.timed, error))
        return false;
    for (size_t i = 0; i < copies->count; i++) {
        fp_source_beat(p->video.source);
        if (!prepare_copy(p, &copies->at[i], work, error))
            return false;
    }
    if (!copies->at->indices && p->catalog.clips.count > 1)
        look_for_lists(work);
    return fp_write_copies(&p->source, copies, error) && put_records(p, work, error);
}

static bool begin(void *state, fp_row_preview *preview, fp_buffer *header, fp_error *error) {
    const packing *p = state;
    return fp_check_filter_fields(&p->arguments->dataset.sampling, preview, error) &&
           fp_folder_make(p->arguments->folder, error);
}

static bool check_even(const fp_shape *shape, fp_error *error) {
    const int sides[] = {shape->width,       shape->height,      shape->short_side,
                         shape->crop_width,  shape->crop_height, shape->cover_width,
                         shape->cover_height};
    for (size_t i = 0; i < FP_COUNT(sides); i++)
        if (sides[i] % 2)
            return fp_fatal(error, "a copy is 4:2:0, so its sides must be even, and %d is not",
                            sides[i]);
    return true;
}

static bool check_options(fp_arguments *arguments, fp_error *error) {
    if (!fp_take_shape(arguments, error) || !check_even(&arguments->shape, error))
        return false;
    if (arguments->picture_kind != AS_TAR && fp_is_given(&arguments->dataset, "shard-size"))
        return fp_fatal(error, "--shard-size needs --as tar");
    const fp_format *format = arguments->output ? fp_format_of_output(arguments->output) : NULL;
    if (format && format != &fp_jsonl_format && !format->convert)
        return fp_fatal(error,
                        "-o %s: pack writes JSON Lines or Parquet, which probe --catalog turns "
                        "into other formats",
                        arguments->output);
    if (!*arguments->folder || !fp_is_utf8(fp_text_of(arguments->folder)))
        return fp_fatal(error, "-d needs the name of a folder, in UTF-8");
    if (!fp_take_manifest(arguments, error))
        return false;
    arguments->dataset.inputs.needs_clips = true;
    return fp_check_sampling(&arguments->dataset, error);
}

static uint64_t hash_encoder(const AVCodec *codec) {
    fp_buffer text = {0};
    fp_put_ffmpeg_version(&text);
    fp_put_string(&text, codec->name);
    uint64_t hash = XXH3_64bits(text.data, text.size);
    fp_buffer_free(&text);
    return hash;
}

static void free_packing(packing *p) {
    if (p->source.root >= 0)
        close(p->source.root);
    fp_video_free(&p->video);
    fp_video_free(&p->written);
    fp_match_free(&p->match);
    fp_copy_catalog_free(&p->catalog);
    fp_buffer_free(&p->text);
}

static int run(fp_arguments *arguments, fp_error *error) {
    const fp_dataset_options *dataset = &arguments->dataset;
    packing p = {
        .arguments = arguments,
        .encoding = {.quality = (int)arguments->quality, .gop = (int)arguments->gop},
        .match = {.least_tier = dataset->sampling.least_tier,
                  .strict = dataset->sampling.strict,
                  .for_pictures = true,
                  .video = &p.video},
        .catalog.crops_bars = arguments->crops_bars,
        .source = {.video = &p.video, .encoding = &p.encoding, .root = -1},
    };
    if (!check_options(arguments, error) || !fp_choose_encoder(&p.encoding, error))
        return FP_EXIT_TROUBLE;
    p.encoder_hash = hash_encoder(p.encoding.codec);
    arguments->writes_tars = arguments->picture_kind == AS_TAR;
    char *staging = fp_tars_staging_folder(arguments->folder, dataset->shard);
    p.folder = arguments->writes_tars ? staging : arguments->folder;
    fp_keep_freed_memory();

    fp_task task = {
        .state = &p, .opens_videos = true, .decodes = true, .begin = begin, .run = pack_row};
    fp_buffer settings = {0};
    fp_put_format(&settings, ",\"encoder\":\"%s\"", p.encoding.codec->name);
    int status = fp_launch(arguments, &task, fp_buffer_text(&settings), error);
    fp_buffer_free(&settings);
    free_packing(&p);
    free(staging);
    return status;
}

/* A number, which may be followed by a unit such as M, MB or MiB. */
static bool parse_bytes(void *field, const char *string, fp_error *error) {
    static const char prefixes[] = "kmgt";
    const double most = 1e15;
    fp_text number = {string, strspn(string, "0123456789.e")};
    fp_text unit = fp_text_trim(fp_text_of(string + number.size));
    const char *prefix = unit.size ? strchr(prefixes, fp_lower_case(unit.data[0])) : NULL;
    int kind = fp_text_find_word("|b|ib", '|', fp_text_after(unit, prefix != NULL));
    double bytes = 0;
    if (kind >= 0 && fp_parse_real(number, &bytes) && prefix)
        bytes *= pow(kind == 2 ? 1024 : 1000, (double)(prefix - prefixes + 1));
    if (!(bytes >= 1 && bytes <= most))
        return fp_fatal(error, "'%s' is not a number of bytes, such as 500000000 or 500MB", string);
    *(int64_t *)field = (int64_t)bytes;
    return true;
}

static const fp_option options[] = {
    {.name = "as",
     .argument = KINDS,
     .type = FP_OPTION_CHOICE,
     FP_AT(picture_kind),
     .default_text = "mp4",
     .common = true,
     .help = "a file for each copy, or WebDataset shards"},
    {.name = "shard-size",
     .argument = "BYTES",
     .type = FP_OPTION_CUSTOM,
     FP_AT(shard_bytes),
     .parse = parse_bytes,
     .default_text = "1GB",
     .help = "with --as tar: the size of each tar"},
    {.name = "quality",
     .argument = "N",
     .type = FP_OPTION_INT,
     FP_AT(quality),
     .min = 1, /* x264 takes 0 for lossless, in a profile that few decoders have */
     .max = 51,
     .default_text = "23",
     .common = true,
     .help = "x264's CRF, or else a quantiser: lower is better and larger"},
    {.name = "gop",
     .argument = "N",
     .type = FP_OPTION_INT,
     FP_AT(gop),
     .min = 1,
     .max = FP_MAX_FRAMES,
     .default_text = "25",
     .common = true,
     .help = "frames from one keyframe to the next; 1 is fastest to read"},
    {0},
};

const fp_command fp_pack_command = {
    .name = "pack",
    .operands = "-d DIR [OPTION]... CATALOG",
    .summary = "Write small, frame-exact copies of clips that load fast",
    .examples = "  framepick pack -d packed --size 256 catalog.jsonl -o packed.jsonl\n"
                "  framepick pack -d shards --as tar --cover 832x480 shots.jsonl -o packed.jsonl\n",
    .groups = (const fp_option_group[]){{"Copies", fp_folder_options},
                                        {NULL, options},
                                        {NULL, fp_shape_options},
                                        {"Clips", fp_clip_options},
                                        {NULL, fp_where_options},
                                        FP_MANIFEST_GROUPS,
                                        FP_RUN_GROUPS,
                                        {0}},
    .run = run,
};
