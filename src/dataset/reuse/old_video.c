#include "dataset/reuse/old_video.h"

#include <math.h>
#include <stdlib.h>

/* Numbers take a byte for every seven bits. The eighth says that more follow. */
enum { BITS_A_BYTE = 7, MORE_FOLLOWS = 1 << BITS_A_BYTE };

static void put_number(fp_buffer *out, int64_t number) {
    uint64_t bits = (uint64_t)number;
    for (; bits >= MORE_FOLLOWS; bits >>= BITS_A_BYTE)
        fp_put_char(out, (char)(bits | MORE_FOLLOWS));
    fp_put_char(out, (char)bits);
}

static int64_t take_number(const char **at) {
    uint64_t bits = 0;
    for (int shift = 0;; shift += BITS_A_BYTE) {
        uint8_t byte = (uint8_t)(*at)[0];
        (*at)++;
        bits |= (uint64_t)(byte % MORE_FOLLOWS) << shift;
        if (byte < MORE_FOLLOWS)
            return (int64_t)bits;
    }
}

static void put_millionths(fp_buffer *out, double value) {
    put_number(out, llrint(value * 1e6));
}

static double take_millionths(const char **at) {
    return (double)take_number(at) / 1e6;
}

static void put_string(fp_buffer *out, const char *string) {
    fp_put(out, string, strlen(string) + 1);
}

static const char *take_string(const char **at) {
    const char *string = *at;
    *at += strlen(string) + 1;
    return string;
}

static void put_info(fp_buffer *out, const fp_video_info *info) {
    fp_put(out, &info->fps, sizeof info->fps);
    put_number(out, info->frames);
    put_number(out, info->width);
    put_number(out, info->height);
    put_number(out, info->rotation);
    put_number(out, info->stream);
    put_number(out, info->counted_by);
    put_number(out, info->warnings);
    put_number(out, info->bytes);
    put_string(out, info->codec);
    put_string(out, info->slow_reason);
}

static void take_info(const char **at, fp_video_info *info) {
    memcpy(&info->fps, *at, sizeof info->fps);
    *at += sizeof info->fps;
    info->frames = take_number(at);
    info->width = (int)take_number(at);
    info->height = (int)take_number(at);
    info->rotation = (int)take_number(at);
    info->stream = (int)take_number(at);
    info->counted_by = (fp_tier)take_number(at);
    info->warnings = (unsigned)take_number(at);
    info->bytes = take_number(at);
    info->codec = take_string(at);
    info->slow_reason = take_string(at);
    info->duration = (double)info->frames / info->fps;
}

static void put_clips(fp_buffer *out, const fp_ranges *clips) {
    put_number(out, (int64_t)clips->count);
    for (size_t i = 0; i < clips->count; i++) {
        put_number(out, clips->at[i].start);
        put_number(out, clips->at[i].end);
    }
}

static void take_clips(const char **at, fp_ranges *clips) {
    clips->count = 0;
    for (int64_t left = take_number(at); left; left--) {
        fp_range *clip = FP_APPEND(clips);
        clip->start = take_number(at);
        clip->end = take_number(at);
    }
}

static void put_scores(fp_buffer *out, const fp_scores *scores) {
    put_number(out, scores->known ? (int64_t)scores->count : 0);
    if (!scores->known)
        return;
    for (fp_score score = 0; score < FP_SCORE_COUNT; score++)
        for (size_t i = 0; i < scores->count; i++)
            put_millionths(out, scores->of[score].at[i]);
    for (size_t i = 0; i < FP_BOX_NUMBERS; i++)
        put_number(out, scores->content_box[i]);
}

static void take_scores(const char **at, fp_scores *scores) {
    scores->count = (size_t)take_number(at);
    scores->known = scores->count ? FP_SCORED_FIELDS : 0;
    if (!scores->known)
        return;
    for (fp_reals *list = scores->of; list < scores->of + FP_SCORE_COUNT; list++)
        for (list->count = 0; list->count < scores->count;)
            *(double *)FP_APPEND(list) = take_millionths(at);
    for (size_t i = 0; i < FP_BOX_NUMBERS; i++)
        scores->content_box[i] = take_number(at);
}

void fp_old_video_pack(const fp_old_video *video, fp_buffer *out) {
    out->size = 0;
    put_string(out, video->version.text);
    put_info(out, &video->info);
    put_millionths(out, video->start_time);
    put_number(out, video->optional);
    put_number(out, video->prefixed);
    put_number(out, video->has_clips);
    put_clips(out, &video->clips);
    put_scores(out, &video->scores);
}

void fp_old_video_unpack(fp_old_video *video, fp_text packed) {
    const char *at = packed.data;
    const char *version = take_string(&at);
    memcpy(video->version.text, version, strlen(version) + 1);
    take_info(&at, &video->info);
    video->start_time = take_millionths(&at);
    video->optional = (fp_field_set)take_number(&at);
    video->prefixed = (fp_field_set)take_number(&at);
    video->has_clips = take_number(&at);
    take_clips(&at, &video->clips);
    take_scores(&at, &video->scores);
}

void fp_old_video_free(fp_old_video *video) {
    free(video->clips.at);
    fp_scores_free(&video->scores);
}
