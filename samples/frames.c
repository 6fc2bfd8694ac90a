/* Picks eight frames of a video, prints their times, and writes them as one PPM picture, one below
 * the other.
 *
 *     cc frames.c $(pkg-config --cflags --libs framepick) -o frames
 *     ./frames count.mp4 strip.ppm
 */
#include <framepick.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { FRAMES = 8 };
static fp_error error;

static void check(bool ok, const char *subject) {
    if (ok)
        return;
    if (error.cause)
        fprintf(stderr, "%s: %s: %s\n", subject, fp_cause_name(error.cause), error.message);
    else
        perror(subject);
    exit(1);
}

static void write_strip(fp_video *video, const fp_pick_info *pick, const char *name) {
    fp_shape shape = {.struct_size = sizeof shape, .short_side = 108};
    int width, height;
    check(fp_video_get_picture_size(video, &shape, &width, &height, &error), name);
    size_t size = FRAMES * (size_t)height * (size_t)width * 3;
    uint8_t *rgb = malloc(size);
    check(rgb, name);
    check(fp_video_read_frames(video, pick->indices, FRAMES, &shape, rgb, size, &error), name);

    FILE *file = fopen(name, "wb");
    check(file, name);
    fprintf(file, "P6\n%d %d\n255\n", width, FRAMES * height);
    check(fwrite(rgb, 1, size, file) == size, name);
    check(!fclose(file), name);
    free(rgb);
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fprintf(stderr, "usage: frames VIDEO STRIP.ppm\n");
        return 2;
    }
    const char *path = argv[1];
    fp_capture_ffmpeg_log();
    fp_plan *plan = fp_plan_new("fixed", &(fp_setting){"num-frames", "8"}, 1, &error);
    check(plan, "fixed");
    fp_video *video = fp_video_open(path, NULL, &error);
    check(video, path);

    fp_draw draw = {.struct_size = sizeof draw, .video = video, .key = path};
    fp_picks *picks = fp_plan_draw(plan, &draw, &error);
    check(picks, path);
    const fp_pick_info *pick = fp_picks_get(picks, 0);

    const double *seconds;
    size_t frames;
    check(fp_video_get_times(video, &seconds, &frames, &error), path);
    for (size_t i = 0; i < FRAMES; i++)
        printf("frame %" PRId64 " of %zu at %.3f s\n", pick->indices[i], frames,
               seconds[pick->indices[i]]);
    write_strip(video, pick, argv[2]);

    fp_picks_free(picks);
    fp_video_close(video);
    fp_plan_free(plan);
    return 0;
}
