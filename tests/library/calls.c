/* The library's contract, through its header alone: arguments, cancelling, threads and forks. */
#include <errno.h>
#include <framepick.h>
#include <netinet/in.h>
#include <pthread.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

static const char *const samples[] = {SAMPLE("count.mp4"),
                                      SAMPLE("portrait.mkv"),
                                      SAMPLE("web.webm"),
                                      SAMPLE("old.avi"),
                                      SAMPLE("inputs/shard.tar/000000001.mp4"),
                                      SAMPLE("inputs/lance.parquet/video_bytes/0")};

enum { SIDE = 32, PICTURE_SIZE = SIDE * SIDE * 3, PICKED = 5, THREADS = 4 };
static const fp_shape square = {.struct_size = sizeof square, .width = SIDE, .height = SIDE};
static fp_error error;

/* All that one pass through the library finds of a video. */
typedef struct {
    int64_t frames, warnings, last_keyframe, indices[PICKED];
    double last_time;
    uint8_t pictures[PICKED * PICTURE_SIZE];
} findings;

static bool examine(fp_video *video, const fp_plan *plan, findings *found, fp_error *why) {
    const double *seconds;
    const int64_t *keyframes;
    size_t frames, keyframe_count;
    if (!fp_video_get_times(video, &seconds, &frames, why))
        return false;
    if (!fp_video_get_keyframes(video, &keyframes, &keyframe_count, why))
        return false;
    fp_draw draw = {.struct_size = sizeof draw, .video = video, .key = "a", .seed = 7};
    fp_picks *picks = fp_plan_draw(plan, &draw, why);
    if (!picks)
        return false;
    found->frames = fp_video_get_info(video)->frames;
    found->warnings = fp_video_get_info(video)->warnings;
    found->last_keyframe = keyframes[keyframe_count - 1];
    found->last_time = seconds[frames - 1];
    memcpy(found->indices, fp_picks_get(picks, 0)->indices, sizeof found->indices);
    fp_picks_free(picks);
    return fp_video_read_frames(video, found->indices, PICKED, &square, found->pictures,
                                sizeof found->pictures, why);
}

static bool agree(const findings *a, const findings *b) {
    return a->frames == b->frames && a->warnings == b->warnings && a->last_time == b->last_time &&
           a->last_keyframe == b->last_keyframe &&
           !memcmp(a->indices, b->indices, sizeof a->indices) &&
           !memcmp(a->pictures, b->pictures, sizeof a->pictures);
}

static fp_plan *plan;

static void make_plan(void) {
    plan =
        fp_plan_new("segments", (fp_setting[]){{"num_frames", "5"}, {"pick", "random"}}, 2, NULL);
    ck_assert_ptr_nonnull(plan);
}

static void free_plan(void) {
    fp_plan_free(plan);
}

static findings findings_of(const char *path) {
    findings found;
    fp_video *video = fp_video_open(path, NULL, &error);
    ck_assert_msg(video && examine(video, plan, &found, &error), "%s", error.message);
    fp_video_close(video);
    return found;
}

static void expect_failure(bool ok, fp_cause cause, const char *words) {
    ck_assert_msg(!ok && error.cause == cause && strstr(error.message, words), "%s: %s",
                  fp_cause_name(error.cause), error.message);
}

START_TEST(a_bad_open_says_why) {
    fp_open_options unsized = {0}, no_tier = {.struct_size = sizeof no_tier, .least_tier = 3};
    fp_open_options negative = {.struct_size = sizeof negative, .threads = -1};
    fp_read_callbacks empty = {.struct_size = sizeof empty};
    expect_failure(fp_video_open(NULL, NULL, &error), FP_BAD_ARGUMENT, "NULL");
    expect_failure(fp_video_open(samples[0], &unsized, &error), FP_BAD_ARGUMENT, "struct_size");
    expect_failure(fp_video_open(samples[0], &no_tier, &error), FP_BAD_ARGUMENT, "least_tier");
    expect_failure(fp_video_open(samples[0], &negative, &error), FP_BAD_ARGUMENT, "threads");
    expect_failure(fp_video_open("none.mp4", NULL, &error), FP_NOT_FOUND, "No such file");
    expect_failure(fp_video_open("file:" SAMPLE("count.mp4"), NULL, &error), FP_NOT_FOUND, "");
    expect_failure(fp_video_open(SAMPLES_FOLDER, NULL, &error), FP_NOT_VIDEO, "a folder");
    expect_failure(fp_video_open_memory(NULL, 0, NULL, &error), FP_NOT_VIDEO, "empty");
    expect_failure(fp_video_open_memory(NULL, 9, NULL, &error), FP_BAD_ARGUMENT, "NULL");
    expect_failure(fp_video_open_source(&empty, NULL, &error), FP_BAD_ARGUMENT, "read_at");
    ck_assert_ptr_null(fp_video_open("none.mp4", NULL, NULL));
}
END_TEST

/* It stays this process's, and nothing listens there. */
static int reserve_port(void) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int holder = socket(AF_INET, SOCK_STREAM, 0);
    ck_assert(holder >= 0 && !bind(holder, (void *)&address, size));
    ck_assert(!getsockname(holder, (void *)&address, &size));
    return ntohs(address.sin_port);
}

START_TEST(a_url_needs_a_remote_that_holds_it) {
    char inside[64], outside[64];
    int port = reserve_port();
    snprintf(inside, sizeof inside, "http://127.0.0.1:%d/clips/", port);
    snprintf(outside, sizeof outside, "http://127.0.0.1:%d/a.mp4", port);
    const char *prefix = inside;
    fp_remote_options places = {.struct_size = sizeof places, .prefix_count = 1};
    expect_failure(fp_remote_new(&places, &error), FP_BAD_ARGUMENT, "NULL");
    places.prefixes = &samples[0];
    expect_failure(fp_remote_new(&places, &error), FP_BAD_ARGUMENT, "s3://");
    places.prefixes = &prefix;
    fp_remote *remote = fp_remote_new(&places, &error);
    ck_assert_msg(remote, "%s", error.message);
    fp_open_options options = {.struct_size = sizeof options, .remote = remote};
    expect_failure(fp_video_open(outside, &options, &error), FP_UNSUPPORTED, "--remote");

    /* A caller that was built without the member has other bytes in its place. */
    options.struct_size = offsetof(fp_open_options, remote);
    memset((char *)&options + options.struct_size, 0xff, sizeof options - options.struct_size);
    expect_failure(fp_video_open(outside, &options, &error), FP_UNSUPPORTED, "--remote");
    fp_remote_free(remote);
}
END_TEST

START_TEST(a_bad_read_says_why_and_the_next_one_clears_the_error) {
    uint8_t rgb[PICTURE_SIZE];
    const int64_t indices[] = {0, 99, 100, -1};
    fp_shape both = square, huge = {.struct_size = sizeof huge, .short_side = 99999};
    both.short_side = SIDE;
    fp_video *video = fp_video_open(samples[0], NULL, &error);
    expect_failure(fp_video_read_frames(video, indices + 2, 1, &square, rgb, sizeof rgb, &error),
                   FP_BAD_INDEX, "100 frames");
    expect_failure(fp_video_read_frames(video, indices + 3, 1, &square, rgb, sizeof rgb, &error),
                   FP_BAD_INDEX, "index -1");
    expect_failure(fp_video_read_frames(video, indices, 2, &square, rgb, sizeof rgb, &error),
                   FP_BAD_ARGUMENT, "do not fit");
    expect_failure(fp_video_read_frames(video, indices, 1, &both, rgb, sizeof rgb, &error),
                   FP_BAD_ARGUMENT, "short_side");
    expect_failure(fp_video_read_frames(video, indices, 1, &huge, rgb, sizeof rgb, &error),
                   FP_BAD_ARGUMENT, "limit");
    expect_failure(fp_video_read_frames(NULL, indices, 1, &square, rgb, sizeof rgb, &error),
                   FP_BAD_ARGUMENT, "NULL");
    ck_assert(fp_video_read_frames(video, indices + 1, 1, &square, rgb, sizeof rgb, &error));
    ck_assert(error.cause == FP_OK && !error.message[0]);
    fp_video_close(video);
}
END_TEST

START_TEST(a_caller_with_the_first_shape_struct_gets_the_same_pictures) {
    struct {
        size_t struct_size;
        int width, height, short_side;
    } first;
    memset(&first, 0xff, sizeof first); /* its padding may hold anything */
    first.struct_size = sizeof first;
    first.width = first.height = SIDE;
    first.short_side = 0;
    uint8_t wanted[PICTURE_SIZE], rgb[PICTURE_SIZE];
    const int64_t index = 42;
    fp_video *video = fp_video_open(samples[0], NULL, &error);
    ck_assert(fp_video_read_frames(video, &index, 1, &square, wanted, sizeof wanted, &error));
    ck_assert(fp_video_read_frames(video, &index, 1, (void *)&first, rgb, sizeof rgb, &error));
    ck_assert_mem_eq(rgb, wanted, sizeof rgb);
    fp_video_close(video);
}
END_TEST

START_TEST(a_caller_with_the_structs_of_release_1_1_gets_the_same_pictures) {
    fp_shape shape = square;
    fp_open_options options = {.struct_size = offsetof(fp_open_options, threads), .threads = -1};
    size_t end = offsetof(fp_shape, size_multiple) + sizeof shape.size_multiple;
    memset((char *)&shape + end, 0xff, sizeof shape - end);
    shape.struct_size = offsetof(fp_shape, min_pixels);
    uint8_t wanted[PICTURE_SIZE], rgb[PICTURE_SIZE];
    const int64_t index = 42;
    fp_video *video = fp_video_open(samples[0], &options, &error);
    ck_assert(fp_video_read_frames(video, &index, 1, &square, wanted, sizeof wanted, &error));
    ck_assert(fp_video_read_frames(video, &index, 1, &shape, rgb, sizeof rgb, &error));
    ck_assert_mem_eq(rgb, wanted, sizeof rgb);
    fp_video_close(video);
}
END_TEST

START_TEST(a_crop_is_the_centre_of_the_scaled_picture) {
    enum { WIDTH = 21, HEIGHT = 9, LEFT = 5, TOP = 11 };
    fp_shape cropped = square;
    cropped.crop_width = WIDTH;
    cropped.crop_height = HEIGHT;
    uint8_t whole[SIDE][SIDE][3], part[HEIGHT][WIDTH][3];
    const int64_t index = 7;
    fp_video *video = fp_video_open(samples[_i], NULL, &error);
    ck_assert(fp_video_read_frames(video, &index, 1, &square, **whole, sizeof whole, &error));
    ck_assert(fp_video_read_frames(video, &index, 1, &cropped, **part, sizeof part, &error));
    for (int y = 0; y < HEIGHT; y++)
        ck_assert_mem_eq(part[y], whole[TOP + y][LEFT], sizeof part[y]);
    fp_video_close(video);
}
END_TEST

static const struct {
    fp_shape shape;
    int width, height;
} fitted_sizes[] = {
    {{.width = 70, .height = 42, .size_multiple = 28}, 56, 56}, /* halves go to the even number */
    {{.max_pixels = 1, .size_multiple = 14}, 14, 14},
    {{.short_side = 30, .size_multiple = 16, .crop_width = 32, .crop_height = 31}, 32, 31},
    {{.min_pixels = 100352, .size_multiple = 28}, 448, 252},
    {{.cover_width = 9, .cover_height = 999}, 9, 999},
    {{.box_left = 1, .box_top = 3, .box_width = 191, .box_height = 7}, 191, 7},
};

START_TEST(a_shape_comes_to_its_size) {
    fp_shape shape = fitted_sizes[_i].shape;
    shape.struct_size = sizeof shape;
    int width, height;
    fp_video *video = fp_video_open(samples[0], NULL, &error);
    ck_assert(fp_video_get_picture_size(video, &shape, &width, &height, &error));
    ck_assert(width == fitted_sizes[_i].width && height == fitted_sizes[_i].height);
    fp_video_close(video);
}
END_TEST

static const struct {
    fp_shape shape;
    fp_cause cause;
    const char *words;
} bad_shapes[] = {
    {{.crop_width = 8}, FP_BAD_ARGUMENT, "both crop_width and crop_height"},
    {{.size_multiple = -1}, FP_BAD_ARGUMENT, "negative"},
    {{.size_multiple = 99999}, FP_BAD_ARGUMENT, "limit"},
    {{.short_side = 8, .max_pixels = 64}, FP_BAD_ARGUMENT, "not both"},
    {{.short_side = 8, .crop_width = 9, .crop_height = 9}, FP_BAD_ARGUMENT, "short side of 8"},
    {{.crop_width = 9000, .crop_height = 8}, FP_UNSUPPORTED, "a crop of 9000x8"},
    {{.short_side = 8, .crop_width = 99, .crop_height = 8}, FP_UNSUPPORTED, "a crop of 99x8"},
    {{.cover_height = 8}, FP_BAD_ARGUMENT, "both cover_width and cover_height"},
    {{.box_left = 8}, FP_BAD_ARGUMENT, "both box_width and box_height"},
    {{.box_top = -1, .box_width = 8, .box_height = 8}, FP_BAD_ARGUMENT, "starts outside"},
    {{.box_left = 185, .box_width = 8, .box_height = 8}, FP_BAD_ARGUMENT, "reaches outside"},
    {{.interpolation = 3}, FP_BAD_ARGUMENT, "fp_interpolation"},
    {{.layout = 3}, FP_BAD_ARGUMENT, "fp_array_layout"},
};

START_TEST(a_bad_shape_says_why) {
    fp_shape shape = bad_shapes[_i].shape;
    shape.struct_size = sizeof shape;
    int width, height;
    fp_video *video = fp_video_open(samples[0], NULL, &error);
    expect_failure(fp_video_get_picture_size(video, &shape, &width, &height, &error),
                   bad_shapes[_i].cause, bad_shapes[_i].words);
    fp_video_close(video);
}
END_TEST

static const struct {
    const char *sampler;
    fp_setting setting;
    const char *words;
} bad_plans[] = {
    {"adaptve", {"lengths", "5"}, "did you mean adaptive?"},
    {"adaptive", {"strides", "2"}, "lengths LIST is required"},
    {"all", {"num-frames", "3"}, "does not take num-frames"},
    {NULL, {"num-frames", "0"}, "from 1"},
    {NULL, {"preset", "lava"}, "did you mean llava?"},
    {NULL, {"rate", NULL}, "lacks a name or a value"},
    {"advanced-adaptive", {"strategy", "1:0:5"}, "all zero"},
};

START_TEST(a_bad_plan_says_why) {
    fp_plan *bad = fp_plan_new(bad_plans[_i].sampler, &bad_plans[_i].setting, 1, &error);
    expect_failure(bad, FP_BAD_ARGUMENT, bad_plans[_i].words);
}
END_TEST

START_TEST(a_draw_keeps_the_records_that_are_long_enough) {
    fp_plan *runs = fp_plan_new("adaptive", &(fp_setting){"lengths", "10"}, 1, &error);
    fp_plan *keys = fp_plan_new("keyframes", NULL, 0, &error);
    const fp_range clips[] = {{0, 5}, {20, 30}, {200, 300}};
    fp_draw draw = {.struct_size = sizeof draw, .frames = 100, .key = "a", .clips = clips};
    expect_failure(fp_plan_draw(keys, &draw, &error), FP_BAD_ARGUMENT, "a video");
    draw.clip_count = 1;
    expect_failure(fp_plan_draw(runs, &draw, &error), FP_TOO_SHORT, "needs 10");
    draw.clip_count = 3;
    expect_failure(fp_plan_draw(runs, &draw, &error), FP_BAD_CLIP, "past the end");

    draw.clip_count = 2;
    fp_picks *picks = fp_plan_draw(runs, &draw, &error);
    fp_plan_free(runs);
    fp_plan_free(keys);
    ck_assert(error.cause == FP_TOO_SHORT && fp_picks_count(picks) == 1 && !fp_picks_get(picks, 1));
    const fp_pick_info *pick = fp_picks_get(picks, 0);
    ck_assert(pick->clip_number == 1 && pick->count == 10 && pick->indices[0] == 20);
    fp_picks_free(picks);
}
END_TEST

/* It lets so many beats or reads pass, then stops one, and then none again. */
typedef struct {
    contents file;
    int threads, beats_left, reads_left;
} obstacle;

static bool beat(void *context) {
    return ((obstacle *)context)->beats_left-- != 0;
}

static int64_t read_at(void *context, int64_t position, void *data, size_t size) {
    obstacle *o = context;
    if (o->reads_left-- == 0)
        return -EIO;
    size = size < 4096 ? size : 4096;
    memcpy(data, o->file.data + position, size);
    return (int64_t)size;
}

/* Returns whether the obstacle was met. */
static bool examine_past(obstacle o, const findings *wanted) {
    fp_cause cause = o.beats_left >= 0 ? FP_CANCELLED : FP_UNREADABLE;
    fp_open_options options = {
        .struct_size = sizeof options, .heartbeat = beat, .context = &o, .threads = o.threads};
    fp_read_callbacks callbacks = {.struct_size = sizeof callbacks,
                                   .size = (int64_t)o.file.size,
                                   .read_at = read_at,
                                   .context = &o};
    findings found;
    fp_video *video = fp_video_open_source(&callbacks, &options, &error);
    bool ok = video && examine(video, plan, &found, &error);
    bool was_met = o.beats_left < 0 && o.reads_left < 0;
    ck_assert_int_eq(error.cause, was_met ? cause : FP_OK);
    if (video && !ok)
        ok = examine(video, plan, &found, &error);
    ck_assert(!video || (ok && agree(&found, wanted)));
    fp_video_close(video);
    return was_met;
}

START_TEST(a_cancel_or_failed_read_at_any_point_costs_only_that_call) {
    fp_capture_ffmpeg_log();
    findings wanted = findings_of(samples[_i / 2]);
    contents file = load(samples[_i / 2]);
    int threads = _i % 2 ? THREADS : 1, beats = 0, reads = 0;
    while (examine_past((obstacle){file, threads, .beats_left = beats, .reads_left = -1}, &wanted))
        beats++;
    while (examine_past((obstacle){file, threads, .beats_left = -1, .reads_left = reads}, &wanted))
        reads++;
    ck_assert(beats > (threads > 1 ? 1 : 10) && reads > 3);
    free(file.data);
}
END_TEST

static bool count_beat(void *beats) {
    ++*(int64_t *)beats;
    return true;
}

/* Each decoded packet is a beat. */
static int64_t beats_to_read_all(const char *path, fp_tier tier, bool one_by_one, uint8_t **rgb) {
    int64_t beats = 0;
    fp_open_options options = {.struct_size = sizeof options,
                               .least_tier = tier,
                               .heartbeat = count_beat,
                               .context = &beats};
    fp_video *video = fp_video_open(path, &options, &error);
    size_t frames = (size_t)fp_video_get_info(video)->frames, step = one_by_one ? 1 : frames;
    int64_t *indices = calloc(frames, sizeof *indices);
    for (size_t i = 0; i < frames; i++)
        indices[i] = (int64_t)i;
    *rgb = calloc(frames, PICTURE_SIZE);
    beats = 0;
    for (size_t i = 0; i < frames; i += step)
        ck_assert(fp_video_read_frames(video, indices + i, step, &square, *rgb + i * PICTURE_SIZE,
                                       step * PICTURE_SIZE, &error));
    free(indices);
    fp_video_close(video);
    return beats;
}

START_TEST(a_bad_analysis_says_why) {
    fp_analysis_options unsized = {.scores = true}, idle = {.struct_size = sizeof idle};
    fp_analysis_options good = {.struct_size = sizeof good, .detect_scenes = true};
    fp_analysis_options keen = good, negative = good, late = good;
    keen.sensitivity = 11;
    negative.has_min_scene = true;
    negative.min_scene_seconds = -1;
    late.clips = &(fp_range){100, 101};
    late.clip_count = 1;
    fp_video *video = fp_video_open(samples[0], NULL, &error);
    expect_failure(fp_video_analyse(NULL, &good, &error), FP_BAD_ARGUMENT, "NULL");
    expect_failure(fp_video_analyse(video, NULL, &error), FP_BAD_ARGUMENT, "NULL");
    expect_failure(fp_video_analyse(video, &unsized, &error), FP_BAD_ARGUMENT, "struct_size");
    expect_failure(fp_video_analyse(video, &idle, &error), FP_BAD_ARGUMENT, "neither");
    expect_failure(fp_video_analyse(video, &keen, &error), FP_BAD_ARGUMENT, "0.1 to 10");
    expect_failure(fp_video_analyse(video, &negative, &error), FP_BAD_ARGUMENT, "shortest");
    expect_failure(fp_video_analyse(video, &late, &error), FP_BAD_CLIP, "past the end");
    const fp_analysis_info *info = fp_video_analyse(video, &good, &error);
    ck_assert(info && error.cause == FP_OK && !info->motion && !info->score_count);
    ck_assert(info->clips[0].start == 0 && info->clips[info->clip_count - 1].end == 100);
    fp_video_close(video);
}
END_TEST

/* A negative number never runs out. */
static bool spend_beat(void *beats_left) {
    return (*(int64_t *)beats_left)-- != 0;
}

START_TEST(an_analysis_can_be_cancelled_and_a_whole_one_serves_later_calls) {
    fp_analysis_options both = {.struct_size = sizeof both, .detect_scenes = true, .scores = true};
    fp_video *undisturbed = fp_video_open(samples[_i], NULL, &error);
    const fp_analysis_info *wanted = fp_video_analyse(undisturbed, &both, &error);
    ck_assert_ptr_nonnull(wanted);
    int64_t beats_left = -1;
    fp_open_options options = {
        .struct_size = sizeof options, .heartbeat = spend_beat, .context = &beats_left};
    contents file = load(samples[_i]);
    fp_video *video = fp_video_open_memory(file.data, file.size, &options, &error);
    beats_left = 20;
    expect_failure(fp_video_analyse(video, &both, &error), FP_CANCELLED, "");
    const fp_analysis_info *found = fp_video_analyse(video, &both, &error);
    ck_assert_ptr_nonnull(found);

    fp_analysis_options again = {.struct_size = sizeof again,
                                 .scores = true,
                                 .clips = found->clips,
                                 .clip_count = found->clip_count};
    beats_left = 20;
    found = fp_video_analyse(video, &again, &error);
    ck_assert(found && found->score_count == wanted->clip_count);
    ck_assert_mem_eq(found->motion, wanted->motion, found->score_count * sizeof *found->motion);
    fp_video_close(video);
    fp_video_close(undisturbed);
    free(file.data);
}
END_TEST

START_TEST(frames_that_are_read_one_by_one_are_decoded_once) {
    const char *path = samples[_i];
    size_t size = (size_t)findings_of(path).frames * PICTURE_SIZE;
    for (fp_tier tier = FP_BY_INDEX; tier <= FP_BY_DECODE; tier++) {
        uint8_t *wanted, *found;
        int64_t together = beats_to_read_all(path, tier, false, &wanted);
        ck_assert_int_le(beats_to_read_all(path, tier, true, &found), 2 * together);
        ck_assert(!memcmp(found, wanted, size));
        free(wanted);
        free(found);
    }
}
END_TEST

START_TEST(the_size_of_square_pixels_costs_no_decode) {
    int64_t beats = 0;
    contents file = load(SAMPLE("count.mp4"));
    fp_open_options options = {
        .struct_size = sizeof options, .heartbeat = count_beat, .context = &beats};
    fp_shape shape = {.struct_size = sizeof shape, .short_side = 54};
    fp_video *video = fp_video_open_memory(file.data, file.size, &options, &error);
    int width, height;
    beats = 0;
    ck_assert(fp_video_get_picture_size(video, &shape, &width, &height, &error));
    ck_assert(width == 96 && height == 54);
    ck_assert_int_le(beats, 1); /* the read of its header */
    fp_video_close(video);
    free(file.data);
}
END_TEST

enum { ROUNDS = 12 };

typedef struct {
    contents damaged;
    findings wanted[COUNT(samples) + 1];
} workload;

/* Returns NULL where every answer was right. The last of each round is the damaged file. */
static void *examine_all(void *context) {
    const workload *work = context;
    bool ok = true;
    for (size_t turn = 0; ok && turn < ROUNDS * COUNT(work->wanted); turn++) {
        size_t number = turn % COUNT(work->wanted);
        findings found;
        fp_open_options options = {.struct_size = sizeof options, .threads = (int)turn % THREADS};
        fp_video *video =
            number < COUNT(samples)
                ? fp_video_open(samples[number], &options, NULL)
                : fp_video_open_memory(work->damaged.data, work->damaged.size, &options, NULL);
        ok = video && examine(video, plan, &found, NULL) && agree(&found, &work->wanted[number]);
        fp_video_close(video);
    }
    return ok ? NULL : context;
}

/* Zeros over some blocks of a Matroska file, which its demuxer mentions only in the log. */
static void prepare(workload *work) {
    for (size_t i = 0; i < COUNT(samples); i++)
        work->wanted[i] = findings_of(samples[i]);
    work->damaged = load(SAMPLE("portrait.mkv"));
    memset(work->damaged.data + work->damaged.size / 2, 0, 1000);
    findings *found = &work->wanted[COUNT(samples)];
    fp_video *video = fp_video_open_memory(work->damaged.data, work->damaged.size, NULL, &error);
    ck_assert(video && examine(video, plan, found, &error));
    ck_assert(found->warnings & FP_DECODE_ERRORS && found->frames < 72);
    fp_video_close(video);
}

START_TEST(threads_share_a_plan_and_keep_their_damage_apart) {
    static workload work;
    pthread_t threads[THREADS];
    bool captures_log = _i;
    if (captures_log)
        fp_capture_ffmpeg_log();
    else
        ck_assert(
            freopen("/dev/null", "w", stderr)); /* FFmpeg's own log; a sanitizer has log_path */
    prepare(&work);
    for (size_t i = 0; i < THREADS; i++)
        ck_assert(!pthread_create(&threads[i], NULL, examine_all, &work));
    for (size_t i = 0; i < THREADS; i++) {
        void *failed;
        ck_assert(!pthread_join(threads[i], &failed) && !failed);
    }
    free(work.damaged.data);
}
END_TEST

START_TEST(an_open_video_serves_both_sides_of_a_fork) {
    findings wanted, found;
    fp_open_options options = {.struct_size = sizeof options, .threads = _i % 2 ? THREADS : 1};
    fp_video *video = fp_video_open(samples[_i / 2], &options, &error);
    ck_assert(video && examine(video, plan, &wanted, &error));
    pid_t child = fork();
    bool ok = true;
    for (int round = 0; round < 10; round++)
        ok &= examine(video, plan, &found, NULL) && agree(&found, &wanted);
    fp_video_close(video);
    if (!child)
        _exit(!ok);
    int status;
    ck_assert(ok && waitpid(child, &status, 0) == child && status == 0);
}
END_TEST

int main(void) {
    TCase *tests = tcase_create("library");
    tcase_add_checked_fixture(tests, make_plan, free_plan);
    tcase_add_test(tests, a_bad_open_says_why);
    tcase_add_test(tests, a_url_needs_a_remote_that_holds_it);
    tcase_add_test(tests, a_bad_read_says_why_and_the_next_one_clears_the_error);
    tcase_add_test(tests, a_caller_with_the_first_shape_struct_gets_the_same_pictures);
    tcase_add_test(tests, a_caller_with_the_structs_of_release_1_1_gets_the_same_pictures);
    tcase_add_loop_test(tests, a_crop_is_the_centre_of_the_scaled_picture, 0, 2);
    tcase_add_loop_test(tests, a_shape_comes_to_its_size, 0, COUNT(fitted_sizes));
    tcase_add_loop_test(tests, a_bad_shape_says_why, 0, COUNT(bad_shapes));
    tcase_add_loop_test(tests, a_bad_plan_says_why, 0, COUNT(bad_plans));
    tcase_add_test(tests, a_draw_keeps_the_records_that_are_long_enough);
    tcase_add_loop_test(tests, a_cancel_or_failed_read_at_any_point_costs_only_that_call, 0, 8);
    tcase_add_loop_test(tests, frames_that_are_read_one_by_one_are_decoded_once, 0, 4);
    tcase_add_test(tests, a_bad_analysis_says_why);
    tcase_add_loop_test(tests, an_analysis_can_be_cancelled_and_a_whole_one_serves_later_calls, 0,
                        4);
    tcase_add_test(tests, the_size_of_square_pixels_costs_no_decode);
    tcase_add_loop_test(tests, threads_share_a_plan_and_keep_their_damage_apart, 0, 2);
    tcase_add_loop_test(tests, an_open_video_serves_both_sides_of_a_fork, 0, 2 * COUNT(samples));
    return run_cases((TCase *[]){tests, NULL});
}
