#include "dataset/open_videos.h"

#include <stdlib.h>

static bool add_video(fp_open_videos *open) {
    if (!FP_TRY_RESERVE(&open->videos, 1)) /* NOLINT(bugprone-sizeof-expression) */
        return false;
    fp_handle *added = calloc(1, sizeof *added);
    if (added)
        open->videos.at[open->videos.count++] = added;
    return added;
}

/* The place of the video that has the source's version, or else the number of videos. */
static size_t find_video(const fp_open_videos *open, const fp_source *source) {
    size_t place = 0;
    while (place < open->videos.count &&
           !fp_video_has_version(&open->videos.at[place]->video, source))
        place++;
    return place;
}

fp_handle *fp_open_videos_start(fp_open_videos *open, fp_source *source, fp_error *error) {
    size_t place = find_video(open, source);
    if (place == FP_MAX(open->limit, 1))
        place--; /* the oldest makes room */
    if (place == open->videos.count && !add_video(open)) {
        fp_error_set(error, FP_UNREADABLE, FP_OUT_OF_MEMORY);
        return NULL;
    }
    fp_handle *found = open->videos.at[place];
    for (; place > 0; place--)
        open->videos.at[place] = open->videos.at[place - 1];
    open->videos.at[0] = found;
    fp_video_start(&found->video, source);
    return found;
}

/* A decoder's memory grows with the area of its pictures, of which it holds about ten. */
void fp_open_videos_trim(fp_open_videos *open) {
    int64_t area = 0;
    for (size_t place = 0; place < open->videos.count; place++) {
        fp_video *video = &open->videos.at[place]->video;
        area += fp_video_decoder_area(video);
        if (place >= open->limit || (place > 0 && area > FP_MAX_OPEN_AREA))
            fp_video_free_pictures(video);
    }
}

void fp_open_videos_free(fp_open_videos *open) {
    for (size_t i = 0; i < open->videos.count; i++) {
        fp_video_free(&open->videos.at[i]->video);
        free(open->videos.at[i]);
    }
    free(open->videos.at);
}
