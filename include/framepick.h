/* libframepick: exact frame counts, frame samplers, and the pictures at their indices.
 * libframepick(3) is the manual.
 *
 * The library never prints, exits or handles signals, and holds no state outside its handles. It
 * starts no process but an AWS profile's credential_process. A function that fails returns NULL or
 * false, and fills the caller's fp_error. */
#ifndef FRAMEPICK_H
#define FRAMEPICK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define FP_API __attribute__((visibility("default")))

/* Of the library that is loaded, such as "1.1.0". */
FP_API const char *fp_version(void);

/* Takes over FFmpeg's log for the whole process, and silences it. Call it before threads start. */
FP_API void fp_capture_ffmpeg_log(void);

/* Errors ------------------------------------------------------------------------------------- */

/* From FP_TOO_SHORT on, these are the causes of the command's rejects. More may be added. */
typedef enum {
    FP_OK,
    FP_BAD_ARGUMENT, /* the call or a setting is at fault, and not the video */
    FP_CANCELLED,    /* by the heartbeat */
    FP_TOO_SHORT,
    FP_NOT_FOUND,
    FP_UNREADABLE, /* also where memory ran out */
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

/* Each call that takes one sets it: to FP_OK and "" where all went well. It may be NULL. */
typedef struct {
    fp_cause cause;
    char message[1024];
} fp_error;

/* Such as "not_found"; NULL for a value that is no cause. */
FP_API const char *fp_cause_name(fp_cause cause);

/* Object stores ------------------------------------------------------------------------------ */

/* A struct that starts with `struct_size` is filled by the caller: zero it, and set that member to
 * its sizeof. Later releases add members at the end. */
typedef struct {
    size_t struct_size;
    const char *const *prefixes; /* --remote: the places whose URLs may be opened */
    size_t prefix_count;
    double timeout_seconds; /* how long a request is tried again; 0 is 60 */
} fp_remote_options;

/* Those places, with their credentials and open connections. Threads may share one, and a forked
 * process may go on with it. */
typedef struct fp_remote fp_remote;

/* It reads the credentials, and makes no request. The strings are not kept. */
FP_API fp_remote *fp_remote_new(const fp_remote_options *options, fp_error *error);

/* After its videos are closed. Also takes NULL. */
FP_API void fp_remote_free(fp_remote *remote);

/* Videos ------------------------------------------------------------------------------------- */

/* How frames are counted, from the cheapest way to the most thorough. */
typedef enum { FP_BY_INDEX, FP_BY_SCAN, FP_BY_DECODE } fp_tier;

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

/* Of one of those bits, such as "truncated"; NULL for any other value. */
FP_API const char *fp_warning_name(unsigned warning);

typedef struct {
    size_t struct_size;
    fp_tier least_tier; /* --count */
    bool strict;        /* --strict */
    /* Optional. Called after each read and each decoded packet, on the thread that called the
     * library. False ends that call with FP_CANCELLED, and the video stays usable. */
    bool (*heartbeat)(void *context);
    void *context;
    fp_remote *remote; /* without one, no path is a URL */
} fp_open_options;

typedef struct {
    size_t struct_size;
    int64_t size; /* of the video, in bytes */
    /* Returns the bytes read, which may be fewer than `size`, or a negated errno. */
    int64_t (*read_at)(void *context, int64_t position, void *data, size_t size);
    void *context;
} fp_read_callbacks;

/* It serves one thread at a time. */
typedef struct fp_video fp_video;

/* Each opens a video and counts its frames. `options` may be NULL. A path may name a member, as in
 * shard.tar/clip.mp4, videos.zip/clip.mp4 or train.parquet/video/0. The memory, and each `context`,
 * must last until the video is closed. */
FP_API fp_video *fp_video_open(const char *path, const fp_open_options *options, fp_error *error);
FP_API fp_video *fp_video_open_memory(const void *data, size_t size, const fp_open_options *options,
                                      fp_error *error);
FP_API fp_video *fp_video_open_source(const fp_read_callbacks *callbacks,
                                      const fp_open_options *options, fp_error *error);

/* Also takes NULL. It frees all that the video's functions have returned. */
FP_API void fp_video_close(fp_video *video);

/* The fields of the video's record. Later releases add members at the end. */
typedef struct {
    int64_t frames;
    double fps, duration;
    int width, height; /* as shown, after the rotation */
    int rotation;      /* clockwise, in degrees */
    int stream;
    const char *codec;
    fp_tier counted_by;
    unsigned warnings;
    int64_t bytes;
    const char *slow_reason; /* "" where the index counted it */
} fp_video_info;

/* It never changes while the video is open. */
FP_API const fp_video_info *fp_video_get_info(const fp_video *video);

/* Each frame's time, as --timestamps gives it. */
FP_API bool fp_video_get_times(fp_video *video, const double **seconds, size_t *count,
                               fp_error *error);

/* The keyframes' indices, rising. */
FP_API bool fp_video_get_keyframes(fp_video *video, const int64_t **indices, size_t *count,
                                   fp_error *error);

/* The size that pictures are scaled to. NULL, or no size at all, keeps the video's own. */
typedef struct {
    size_t struct_size;
    int width, height; /* exactly these, or else: */
    int short_side;    /* this many pixels on the short side, and square pixels */
    /* 0 leaves each of these unused. */
    int crop_width, crop_height; /* keep the centre, after scaling and rotating */
    int64_t max_pixels;          /* instead of a size: scale down to at most this area */
    int size_multiple;           /* scale so that each side is a multiple of this */
} fp_shape;

/* The size of the pictures that fp_video_read_frames gives for a shape. */
FP_API bool fp_video_get_picture_size(fp_video *video, const fp_shape *shape, int *width,
                                      int *height, fp_error *error);

/* Fills `rgb` with a picture for each index: count * height * width * 3 bytes, which `size` must
 * hold. The indices may come in any order, and repeat. */
FP_API bool fp_video_read_frames(fp_video *video, const int64_t *indices, size_t count,
                                 const fp_shape *shape, uint8_t *rgb, size_t size, fp_error *error);

/* Samplers ----------------------------------------------------------------------------------- */

/* An option of a sampler, or "preset", without its dashes: {"num-frames", "8"}. */
typedef struct {
    const char *name, *value;
} fp_setting;

/* A sampler with its settings. Threads may share one. */
typedef struct fp_plan fp_plan;

/* A NULL `sampler` is the preset's, or else "fixed". The strings are not kept. */
FP_API fp_plan *fp_plan_new(const char *sampler, const fp_setting *settings, size_t count,
                            fp_error *error);

/* Also takes NULL. */
FP_API void fp_plan_free(fp_plan *plan);

/* Half-open, counted from 0. */
typedef struct {
    int64_t start, end;
} fp_range;

typedef struct {
    size_t struct_size;
    fp_video *video; /* or NULL, with the next two as a catalog has them */
    int64_t frames;
    double fps;
    const char *key; /* the record's path, which seeds the draws with the next two */
    uint32_t seed, epoch;
    int64_t draws;         /* --draws; 0 is 1 */
    const fp_range *clips; /* --clips; none is the whole video */
    size_t clip_count;
    bool clips_in_microseconds; /* from the first frame's time; else they are in frames */
} fp_draw;

/* What the command would write as the records of one input. */
typedef struct fp_picks fp_picks;

/* Where only some of the records are too short, it returns the others and sets FP_TOO_SHORT. */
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
    const fp_range *clips; /* in frames; none where the draw named none */
    size_t clip_count;
    int64_t clip_number; /* -1 where the record has no such field */
    const fp_pick_field *fields;
    size_t field_count;
} fp_pick_info;

FP_API size_t fp_picks_count(const fp_picks *picks);

/* NULL past the last one. It lasts until the picks are freed. */
FP_API const fp_pick_info *fp_picks_get(const fp_picks *picks, size_t number);

/* Also takes NULL. */
FP_API void fp_picks_free(fp_picks *picks);

/* Scenes and scores -------------------------------------------------------------------------- */

typedef struct {
    size_t struct_size;
    bool detect_scenes, scores; /* --detect-scenes and --scores: one of them, or both */
    /* The next four are for scenes. */
    bool trim_transitions;    /* --trim-transitions */
    bool has_min_scene;       /* without it, min_scene_seconds is the command's default */
    double min_scene_seconds; /* --min-scene */
    double sensitivity;       /* --scene-sensitivity; 0 is 1 */
    const fp_range *clips;    /* --clips, in frames; none is the whole video */
    size_t clip_count;
} fp_analysis_options;

/* The fields that those options give a catalog's record. Later releases add members at the end. */
typedef struct {
    const fp_range *clips; /* the shots; without detect_scenes, the clips that were given */
    size_t clip_count;
    /* A value for each clip, or one for the whole video. Without scores, NULL and 0. */
    const double *seconds, *motion, *brightness, *sharpness;
    size_t score_count;
    int content_left, content_top, content_width, content_height;
} fp_analysis_info;

/* Decodes the video once. A later call decodes nothing, unless it asks for more or has another
 * sensitivity. The result lasts until the next call of this function for the video, and its clips
 * may be given to that call. */
FP_API const fp_analysis_info *fp_video_analyse(fp_video *video, const fp_analysis_options *options,
                                                fp_error *error);

#ifdef __cplusplus
}
#endif

#endif
