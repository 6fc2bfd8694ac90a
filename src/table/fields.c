#include "table/fields.h"

#include "lib/util/limits.h"
#include "lib/video/count/count.h"

#define ID_OF_SCORE(NAME) (FP_FIRST_SCORE + FP_SCORE_##NAME)
#define SCORE_FIELD(name_, NAME) \
    [ID_OF_SCORE(NAME)] = {.name = FP_LITERAL("clip_" #name_), .type = FP_TYPE_SCORE_LIST},

const fp_field fp_fields[FP_NO_FIELD] = {
    [FP_PATH] = {.name = FP_LITERAL("path"), .type = FP_TYPE_TEXT},
    [FP_FRAMES] = {.name = FP_LITERAL("frames"),
                   .type = FP_TYPE_INT,
                   .least = 1,
                   .most = FP_MAX_FRAMES},
    [FP_FPS] = {.name = FP_LITERAL("fps"),
                .type = FP_TYPE_REAL,
                .least = FP_MIN_FPS,
                .most = FP_MAX_FPS},
    [FP_WIDTH] = {.name = FP_LITERAL("width"), .type = FP_TYPE_INT, .most = FP_MAX_FRAMES},
    [FP_HEIGHT] = {.name = FP_LITERAL("height"), .type = FP_TYPE_INT, .most = FP_MAX_FRAMES},
    [FP_ROTATION] = {.name = FP_LITERAL("rotation"),
                     .type = FP_TYPE_INT,
                     .least = -360,
                     .most = FP_MAX_FRAMES},
    [FP_DURATION] = {.name = FP_LITERAL("duration"), .type = FP_TYPE_SECONDS, .most = 1e18},
    [FP_CODEC] = {.name = FP_LITERAL("codec"), .type = FP_TYPE_TEXT},
    [FP_STREAM] = {.name = FP_LITERAL("stream"), .type = FP_TYPE_INT, .most = FP_MAX_FRAMES},
    [FP_COUNTED_BY] = {.name = FP_LITERAL("counted_by"), .type = FP_TYPE_TEXT},
    [FP_WARNINGS] = {.name = FP_LITERAL("warnings"), .type = FP_TYPE_TEXT},
    [FP_CLIPS] = {.name = FP_LITERAL("clips"), .type = FP_TYPE_RANGE_LIST},
    [FP_CLIP_NUMBER] = {.name = FP_LITERAL("clip_number"), .type = FP_TYPE_INT},
    [FP_SAMPLER] = {.name = FP_LITERAL("sampler"), .type = FP_TYPE_TEXT},
    [FP_DRAW] = {.name = FP_LITERAL("draw"), .type = FP_TYPE_INT},
    [FP_INDICES] = {.name = FP_LITERAL("indices"), .type = FP_TYPE_INT_LIST},
    [FP_TIMESTAMPS] = {.name = FP_LITERAL("timestamps"), .type = FP_TYPE_SECONDS_LIST},
    [FP_CONTENT_BOX] = {.name = FP_LITERAL("content_box"), .type = FP_TYPE_INT_LIST},
    [FP_CLIP_BOX] = {.name = FP_LITERAL("clip_box"), .type = FP_TYPE_BOX_LIST},
    [FP_FILES] = {.name = FP_LITERAL("files"), .type = FP_TYPE_TEXT_LIST},
    [FP_EXTRA] = {.name = FP_LITERAL("extra"), .type = FP_TYPE_JSON},
    [FP_SLOW_REASON] = {.name = FP_LITERAL("slow_reason"), .type = FP_TYPE_TEXT},
    [FP_BYTES] = {.name = FP_LITERAL("bytes"), .type = FP_TYPE_INT},
    [FP_START_TIME] = {.name = FP_LITERAL("start_time"), .type = FP_TYPE_SECONDS},
    [FP_PIXEL_ASPECT] = {.name = FP_LITERAL("pixel_aspect"), .type = FP_TYPE_REAL},
    [FP_ASPECT] = {.name = FP_LITERAL("aspect"), .type = FP_TYPE_REAL},
    [FP_HAS_AUDIO] = {.name = FP_LITERAL("has_audio"), .type = FP_TYPE_BOOL},
    [FP_VERSION] = {.name = FP_LITERAL("version"), .type = FP_TYPE_TEXT},
    [FP_PROBED_WITH] = {.name = FP_LITERAL("probed_with"), .type = FP_TYPE_TEXT},
    FP_EACH_SCORE(SCORE_FIELD)};

fp_value fp_value_of_video(const fp_video_info *info, fp_field_id field) {
    switch (field) {
    case FP_FRAMES:
        return fp_int_value(info->frames);
    case FP_FPS:
        return (fp_value){.type = FP_TYPE_REAL, .real = info->fps};
    case FP_WIDTH:
        return fp_int_value(info->width);
    case FP_HEIGHT:
        return fp_int_value(info->height);
    case FP_ROTATION:
        return fp_int_value(info->rotation);
    case FP_DURATION:
        return (fp_value){.type = FP_TYPE_SECONDS, .real = info->duration};
    case FP_CODEC:
        return fp_text_value(fp_text_of(info->codec));
    case FP_STREAM:
        return fp_int_value(info->stream);
    case FP_COUNTED_BY:
        return fp_text_value(fp_text_of(fp_tier_name(info->counted_by)));
    case FP_WARNINGS:
        return (fp_value){.type = FP_TYPE_WARNINGS, .number = info->warnings};
    case FP_SLOW_REASON:
        return fp_text_value(fp_text_of(info->slow_reason));
    case FP_BYTES:
        return fp_int_value(info->bytes);
    default:
        return (fp_value){.type = FP_TYPE_NONE};
    }
}

void fp_facts_of_video(const fp_video_info *info, fp_facts *facts) {
    facts->known = FP_ALL_FACTS;
    for (fp_field_id fact = FP_FIRST_FACT; fact <= FP_LAST_FACT; fact++)
        facts->of[fact] = fp_value_of_video(info, fact);
}
