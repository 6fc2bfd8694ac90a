/* Opens the input as a video through framepick.h, and reads its pictures. A hash of the input
 * chooses the count, the shape and the indices, so the input alone repeats a failure. */
#include <framepick.h>
#include <libavutil/mem.h>
#include <string.h>

#include "fuzz.h"

/* These bound the time of one input without a clock, so that every machine runs the same inputs. */
enum {
    MAX_HEARTBEATS = 1000, /* in one call */
    MAX_FFMPEG_BLOCK_BYTES = 4 << 20,
    MAX_PICTURE_AREA = 320 * 240,
    MAX_INDICES = 5,
};

typedef struct {
    uint64_t random_state;
    int heartbeats_left;
    fp_video *video;
    fp_shape shape;
    size_t picture_bytes;
} trial;

/* FFmpeg leaks on some damaged files. Where we leak its objects, the sanitized tests show it. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void) {
    return "leak:libavutil.so\nleak:libavcodec.so\nleak:libavformat.so\n";
}

/* FNV-1a. */
static uint64_t hash_of(const uint8_t *data, size_t size) {
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ data[i]) * 0x100000001b3;
    return hash;
}

/* From 0 to end - 1, by Knuth's linear congruential generator. */
static int choose(trial *t, int64_t end) {
    t->random_state = t->random_state * 6364136223846793005 + 1442695040888963407;
    return (int)((int64_t)(t->random_state >> 33) % end);
}

static bool heartbeat(void *context) {
    trial *t = context;
    return t->heartbeats_left-- > 0;
}

/* Returns `ok`. */
static bool check_outcome(bool ok, const fp_error *error) {
    require(ok == (error->cause == FP_OK));
    require(ok == (error->message[0] == '\0'));
    require(fp_cause_name(error->cause));
    return ok;
}

static void choose_box(trial *t, fp_shape *shape) {
    const fp_video_info *info = fp_video_get_info(t->video);
    shape->box_left = choose(t, info->width);
    shape->box_top = choose(t, info->height);
    shape->box_width = 1 + choose(t, info->width - shape->box_left);
    shape->box_height = 1 + choose(t, info->height - shape->box_top);
}

static fp_shape choose_shape(trial *t) {
    enum { OWN_SIZE, EXACT_SIZE, SHORT_SIDE, MAX_PIXELS, MIN_PIXELS, COVER, KINDS };
    fp_shape shape = {.struct_size = sizeof shape};
    shape.flip = choose(t, 2);
    shape.interpolation = (fp_interpolation)choose(t, FP_BICUBIC + 1);
    shape.layout = choose(t, 2) ? FP_THWC : FP_TCHW;
    if (choose(t, 2))
        choose_box(t, &shape);
    int kind = choose(t, KINDS);
    if (kind == EXACT_SIZE) {
        shape.width = 1 + choose(t, 80);
        shape.height = 1 + choose(t, 80);
    } else if (kind == SHORT_SIDE) {
        shape.short_side = 1 + choose(t, 80);
    } else if (kind == MAX_PIXELS) {
        shape.max_pixels = 1 + choose(t, 6400);
    } else if (kind == MIN_PIXELS) {
        shape.min_pixels = 1 + choose(t, 6400);
    } else if (kind == COVER) {
        shape.cover_width = 1 + choose(t, 80);
        shape.cover_height = 1 + choose(t, 80);
        return shape;
    }
    if (choose(t, 4) == 0)
        shape.size_multiple = 1 + choose(t, 32);
    if (choose(t, 4) == 0) {
        shape.crop_width = 1 + choose(t, 32);
        shape.crop_height = 1 + choose(t, 32);
    }
    return shape;
}

/* False if the shape does not suit the video, or its pictures would be too large to be quick. */
static bool find_picture_bytes(trial *t) {
    int width, height;
    fp_error error;
    t->heartbeats_left = MAX_HEARTBEATS;
    bool ok = fp_video_get_picture_size(t->video, &t->shape, &width, &height, &error);
    if (!check_outcome(ok, &error))
        return false;
    require(width > 0 && height > 0);
    if (t->shape.cover_width)
        require(width == t->shape.cover_width && height == t->shape.cover_height);
    else if (t->shape.crop_width)
        require(width == t->shape.crop_width && height == t->shape.crop_height);
    else if (t->shape.size_multiple)
        require(width % t->shape.size_multiple == 0 && height % t->shape.size_multiple == 0);
    else if (t->shape.width)
        require(width == t->shape.width && height == t->shape.height);
    t->picture_bytes = (size_t)width * (size_t)height * 3;
    return (int64_t)width * height <= MAX_PICTURE_AREA;
}

/* A frame often repeats or follows the one before, since then the decoder keeps its place. */
static void choose_indices(trial *t, int64_t *indices, size_t count) {
    int64_t frames = fp_video_get_info(t->video)->frames;
    for (size_t i = 0; i < count; i++) {
        bool follows = i > 0 && choose(t, 2);
        indices[i] = follows ? (indices[i - 1] + choose(t, 3)) % frames : choose(t, frames);
    }
}

/* The caller frees the pictures. NULL if the read fails. Their memory starts with other bytes in
 * each call, so a comparison also finds a pixel that was never written. */
static uint8_t *read_pictures(trial *t, const int64_t *indices, size_t count, int heartbeats) {
    size_t size = count * t->picture_bytes;
    require(size > 0);
    uint8_t *rgb = malloc(size);
    require(rgb);
    memset(rgb, choose(t, 256), size);
    fp_error error;
    t->heartbeats_left = heartbeats;
    bool ok = fp_video_read_frames(t->video, indices, count, &t->shape, rgb, size, &error);
    if (check_outcome(ok, &error))
        return rgb;
    require(error.cause != FP_BAD_ARGUMENT && error.cause != FP_BAD_INDEX);
    require(error.cause != FP_MISMATCH);
    free(rgb);
    return NULL;
}

static bool are_equal(const trial *t, const uint8_t *a, const uint8_t *b) {
    return memcmp(a, b, t->picture_bytes) == 0;
}

/* The pixels that a decoder makes up for a damaged picture may depend on what it decoded before,
 * unless the video was counted by a decode (docs/pictures.md). A lack of warnings is not enough:
 * MJPEG's decoder, for one, does not report all the damage that it meets. */
static void read_together_and_alone(trial *t, bool is_counted_by_decode) {
    int64_t indices[MAX_INDICES];
    size_t count = 1 + (size_t)choose(t, MAX_INDICES);
    choose_indices(t, indices, count);
    uint8_t *together = read_pictures(t, indices, count, MAX_HEARTBEATS);
    for (size_t i = 0; i < count; i++) {
        bool may_cancel = choose(t, 8) == 0; /* which must leave the video usable */
        int heartbeats = may_cancel ? choose(t, 20) : MAX_HEARTBEATS;
        uint8_t *alone = read_pictures(t, &indices[i], 1, heartbeats);
        const uint8_t *picture = together ? together + i * t->picture_bytes : NULL;
        if (picture && alone && is_counted_by_decode)
            require(are_equal(t, picture, alone));
        if (picture && i > 0 && indices[i] == indices[i - 1])
            require(are_equal(t, picture, picture - t->picture_bytes));
        free(alone);
    }
    free(together);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fp_capture_ffmpeg_log();
    av_max_alloc(MAX_FFMPEG_BLOCK_BYTES);
    trial t = {.random_state = hash_of(data, size), .heartbeats_left = MAX_HEARTBEATS};
    fp_open_options options = {.struct_size = sizeof options,
                               .least_tier = (fp_tier)choose(&t, FP_BY_DECODE + 1),
                               .heartbeat = heartbeat,
                               .context = &t};
    fp_error error;
    t.video = fp_video_open_memory(data, size, &options, &error);
    if (!check_outcome(t.video, &error))
        return 0;

    const fp_video_info *info = fp_video_get_info(t.video);
    int64_t frames = info->frames;
    require(frames > 0 && info->counted_by >= options.least_tier);
    t.shape = choose_shape(&t);
    if ((int64_t)info->width * info->height <= MAX_PICTURE_AREA && find_picture_bytes(&t))
        read_together_and_alone(&t, info->counted_by == FP_BY_DECODE);
    require(fp_video_get_info(t.video)->frames == frames);
    fp_video_close(t.video);
    return 0;
}
