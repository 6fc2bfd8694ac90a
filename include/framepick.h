/* libframepick: exact frame counts, frame samplers, and the pictures at their indices.
 * libframepick(3) is the manual.
 *
 * A typical program opens a video with fp_video_open, which counts its frames. It makes a sampler
 * with fp_plan_new, draws frame indices with fp_plan_draw, and decodes those frames with
 * fp_video_read_frames. Where a comment names a flag, such as --strict, the member or function does
 * what that flag does in framepick(1).
 *
 * The library never prints, exits or handles signals, and holds no state outside its handles. The
 * only process that it starts is an AWS profile's credential_process. A function that fails returns
 * NULL or false, and fills the caller's fp_error.
 *
 * A struct that starts with `struct_size` is filled by the caller: zero it, set that member to the
 * struct's sizeof, and then set what you need. Later releases add members at the end. */
#ifndef FRAMEPICK_H
#define FRAMEPICK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define FP_API __attribute__((visibility("default")))

/* The version of the library that is loaded, such as "1.1.0". */
FP_API const char *fp_version(void);

/* Takes over FFmpeg's log for the whole process, and silences it. Call it before threads start. */
FP_API void fp_capture_ffmpeg_log(void);

/* Errors ------------------------------------------------------------------------------------- */

/* Why a call failed. Those from FP_TOO_SHORT on are also the causes for which the command rejects
 * an input. Later releases may add more. */
typedef enum {
    FP_OK,
    FP_BAD_ARGUMENT, /* an argument or a setting is wrong, not the video */
    FP_CANCELLED,    /* the heartbeat returned false */
    FP_TOO_SHORT,
    FP_NOT_FOUND,
    FP_UNREADABLE, /* also used when memory runs out */
    FP_NOT_VIDEO,
    FP_CORRUPT,
    FP_UNSUPPORTED,
    FP_BAD_ROW,
    FP_BAD_NAME,
    FP_BAD_CLIP,
    FP_BAD_INDEX,
    FP_MISMATCH,
    FP_TIMEOUT,
    FP_CRASHED,
    FP_FILTERED /* by --where */
} fp_cause;

/* Every function that takes an fp_error sets it, to FP_OK and "" on success. Pass NULL if you do
 * not need it. */
typedef struct {
    fp_cause cause;
    char message[1024];
} fp_error;

/* The name of a cause, such as "not_found". NULL if the value is not a cause. */
FP_API const char *fp_cause_name(fp_cause cause);

/* Object stores ------------------------------------------------------------------------------ */

typedef struct {
    size_t struct_size;
    const char *const *prefixes; /* --remote: URLs under these prefixes may be opened */
    size_t prefix_count;
    double timeout_seconds; /* for how long a failing request is retried; 0 means 60 */
} fp_remote_options;

/* The allowed prefixes, with their credentials and open connections. Threads may share one, and a
 * forked process may keep using it. */
typedef struct fp_remote fp_remote;

/* Reads the credentials, but makes no request. The options' strings need not outlive the call. */
FP_API fp_remote *fp_remote_new(const fp_remote_options *options, fp_error *error);

/* Close the videos that use it first. Does nothing for NULL. */
FP_API void fp_remote_free(fp_remote *remote);

/* Videos ------------------------------------------------------------------------------------- */

/* How frames are counted, from the cheapest method to the most thorough. */
typedef enum { FP_BY_INDEX, FP_BY_SCAN, FP_BY_DECODE } fp_tier;

/* The bits of fp_video_info's `warnings`. framepick-manifest(5) explains each. */
enum {
    FP_TRUNCATED = 1 << 0,
    FP_DECODE_ERRORS = 1 << 1,
    FP_HIDDEN_FRAMES = 1 << 2,
    FP_VARIABLE_RATE = 1 << 3,
    FP_UNRELIABLE_TIMESTAMPS = 1 << 4,
    FP_SEVERAL_STREAMS = 1 << 5,
    FP_MIRRORED = 1 << 6,
    FP_SIZE_CHANGES = 1 << 7,
    FP_HDR = 1 << 8
};

/* The name of a single warning bit, such as "truncated". NULL for any other value. */
FP_API const char *fp_warning_name(unsigned warning);

typedef struct {
    size_t struct_size;
    fp_tier least_tier; /* --count */
    bool strict;        /* --strict */
    /* Optional. Called after each read and each decoded packet, on the thread that called the
     * library. If it returns false, that call fails with FP_CANCELLED. The video stays usable. */
    bool (*heartbeat)(void *context);
    void *context;     /* passed to the heartbeat */
    fp_remote *remote; /* needed to open URLs; may be NULL */
    /* How many threads may decode in fp_video_read_frames; 0 means 1. They end with each call,
     * and call no callback. Their number changes no picture and no error. */
    int threads;
} fp_open_options;

typedef struct {
    size_t struct_size;
    int64_t size; /* of the video, in bytes */
    /* Returns the number of bytes read, which may be less than `size`, or a negated errno. */
    int64_t (*read_at)(void *context, int64_t position, void *data, size_t size);
    void *context;
} fp_read_callbacks;

/* An open video. Only one thread at a time may use it. */
typedef struct fp_video fp_video;

/* Each opens a video and counts its frames. `options` may be NULL. A path may name a video inside
 * another file, as in shard.tar/clip.mp4, videos.zip/clip.mp4 or train.parquet/video/0. `data` and
 * each `context` must stay valid until the video is closed. */
FP_API fp_video *fp_video_open(const char *path, const fp_open_options *options, fp_error *error);
FP_API fp_video *fp_video_open_memory(const void *data, size_t size, const fp_open_options *options,
                                      fp_error *error);
FP_API fp_video *fp_video_open_source(const fp_read_callbacks *callbacks,
                                      const fp_open_options *options, fp_error *error);

/* Also frees everything that the video's functions have returned. Does nothing for NULL. */
FP_API void fp_video_close(fp_video *video);

/* The fields of the video's record. Later releases add members at the end. */
typedef struct {
    int64_t frames;
    double fps, duration; /* the duration is in seconds */
    int width, height;    /* as shown, after the rotation */
    int rotation;         /* clockwise, in degrees */
    int stream;
    const char *codec;
    fp_tier counted_by;
    unsigned warnings;
    int64_t bytes;
    const char *slow_reason; /* why the index could not count it, or "" if it did */
} fp_video_info;

/* The result does not change while the video is open. */
FP_API const fp_video_info *fp_video_get_info(const fp_video *video);

/* Each frame's time in seconds, as --timestamps gives it. The video owns the array. */
FP_API bool fp_video_get_times(fp_video *video, const double **seconds, size_t *count,
                               fp_error *error);

/* The keyframes' indices, in increasing order. The video owns the array. */
FP_API bool fp_video_get_keyframes(fp_video *video, const int64_t **indices, size_t *count,
                                   fp_error *error);

/* The default is FP_BILINEAR for a shape with a box or a cover, and FP_BICUBIC for any other. */
typedef enum { FP_DEFAULT_INTERPOLATION, FP_BILINEAR, FP_BICUBIC } fp_interpolation;

/* The order of an array's axes: T is time, H height, W width, and C red, green and blue. */
typedef enum { FP_THWC, FP_TCHW, FP_CTHW } fp_array_layout;

/* What is made of each upright picture: a box is cut, scaled, cropped and flipped, in that order. A
 * NULL shape keeps the whole picture at its own size. A member that is 0 is not used. */
typedef struct {
    size_t struct_size;
    int width, height;           /* scale to exactly this size */
    int short_side;              /* or: to this many pixels on the short side, with square pixels */
    int crop_width, crop_height; /* keep the centre, after scaling and rotating */
    int64_t max_pixels;          /* instead of a size: scale down to at most this area */
    int size_multiple;           /* scale so that each side is a multiple of this */
    int64_t min_pixels;          /* instead of a size: scale up to at least this area */
    /* Instead of all the above: scale, with square pixels, until the picture covers this size, and
     * keep the centre. */
    int cover_width, cover_height;
    int box_left, box_top, box_width, box_height; /* read only this part of the picture */
    bool flip;                                    /* swap left and right */
    fp_interpolation interpolation;
    fp_array_layout layout;
} fp_shape;

/* The size of the pictures that fp_video_read_frames gives for a shape. */
FP_API bool fp_video_get_picture_size(fp_video *video, const fp_shape *shape, int *width,
                                      int *height, fp_error *error);

/* Fills `rgb` with a picture for each index. Its `size` must be at least count * height * width * 3
 * bytes. The indices may be in any order, and may repeat. */
FP_API bool fp_video_read_frames(fp_video *video, const int64_t *indices, size_t count,
                                 const fp_shape *shape, uint8_t *rgb, size_t size, fp_error *error);

/* Samplers ----------------------------------------------------------------------------------- */

/* An option of a sampler, or "preset", named without its leading dashes: {"num-frames", "8"}. */
typedef struct {
    const char *name, *value;
} fp_setting;

/* A sampler with its settings. Threads may share one. */
typedef struct fp_plan fp_plan;

/* If `sampler` is NULL, the preset's sampler is used, or "fixed" if there is no preset. The strings
 * need not outlive the call. */
FP_API fp_plan *fp_plan_new(const char *sampler, const fp_setting *settings, size_t count,
                            fp_error *error);

/* Does nothing for NULL. */
FP_API void fp_plan_free(fp_plan *plan);

/* From `start` up to, but not including, `end`. Frames are counted from 0. */
typedef struct {
    int64_t start, end;
} fp_range;

/* What to draw from. */
typedef struct {
    size_t struct_size;
    fp_video *video; /* or NULL, to draw from `frames` and `fps` alone, as from a catalog */
    int64_t frames;
    double fps;
    const char *key; /* the video's path; with `seed` and `epoch`, it seeds the draws */
    uint32_t seed, epoch;
    int64_t draws;         /* --draws; 0 means 1 */
    const fp_range *clips; /* --clips; none means the whole video */
    size_t clip_count;
    bool clips_in_microseconds; /* since the first frame; if false, they are in frames */
} fp_draw;

/* The records that the command would write for one input. */
typedef struct fp_picks fp_picks;

/* Draws all the records. If the video or a clip is too short for only some of them, it returns the
 * others and sets the error to FP_TOO_SHORT. */
FP_API fp_picks *fp_plan_draw(const fp_plan *plan, const fp_draw *draw, fp_error *error);

/* One of a sampler's own fields, such as "stride". */
typedef struct {
    const char *name;
    const int64_t *values;
    size_t count; /* 1, unless it is a list */
    bool is_list;
} fp_pick_field;

/* One record. Later releases add members at the end. */
typedef struct {
    const int64_t *indices;
    size_t count;
    const char *sampler;
    int64_t draw;
    const fp_range *clips; /* in frames; none if the draw had no clips */
    size_t clip_count;
    int64_t clip_number; /* -1 if the record has no such field */
    const fp_pick_field *fields;
    size_t field_count;
} fp_pick_info;

FP_API size_t fp_picks_count(const fp_picks *picks);

/* The record `number`, counted from 0, or NULL past the last. It is valid until the picks are
 * freed. */
FP_API const fp_pick_info *fp_picks_get(const fp_picks *picks, size_t number);

/* Does nothing for NULL. */
FP_API void fp_picks_free(fp_picks *picks);

/* Scenes and scores -------------------------------------------------------------------------- */

typedef struct {
    size_t struct_size;
    bool detect_scenes, scores; /* --detect-scenes and --scores: one of them, or both */
    /* The next four members apply only with detect_scenes. */
    bool trim_transitions;    /* --trim-transitions */
    bool has_min_scene;       /* if false, the default replaces min_scene_seconds */
    double min_scene_seconds; /* --min-scene */
    double sensitivity;       /* --scene-sensitivity; 0 means 1 */
    const fp_range *clips;    /* --clips, in frames; none means the whole video */
    size_t clip_count;
    double max_scene_seconds; /* --max-scene; 0 means no limit */
} fp_analysis_options;

/* A part of the upright picture, in pixels. */
typedef struct {
    int left, top, width, height;
} fp_rect;

/* The fields that --detect-scenes and --scores add to a catalog's record. Later releases add
 * members at the end. */
typedef struct {
    const fp_range *clips; /* the shots; without detect_scenes, the clips that were given */
    size_t clip_count;
    /* Each has score_count values: one for each clip, or one for the whole video. If no scores were
     * asked for, they are NULL and score_count is 0. */
    const double *seconds, *motion, *brightness, *sharpness;
    size_t score_count;
    /* With scores: the part of the picture that is inside its black bars, in pixels. */
    int content_left, content_top, content_width, content_height;
    const fp_rect *boxes; /* with scores: the same inside each clip's own bars, as clip_box */
} fp_analysis_info;

/* Finds scenes, scores or both, in one decode of the video. A later call decodes nothing, unless it
 * adds scenes or scores, or has another sensitivity. The result is valid until this function is
 * next called for the video. Its clips may be passed to that call. */
FP_API const fp_analysis_info *fp_video_analyse(fp_video *video, const fp_analysis_options *options,
                                                fp_error *error);

#ifdef __cplusplus
}
#endif

#endif
