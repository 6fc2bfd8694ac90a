/* Prints what the library gives, as the command's records, for test_library.py to compare.
 *
 * usage: client [WORD=VALUE]... -- FILE...
 *
 *   from=path|memory|callbacks   log=captured   count=TIER_NUMBER   strict=yes
 *   sampler=NAME   seed=N   epoch=N   draws=N   clip=START:END   unit=microseconds
 *   pictures=I,J,...             writes them to 0.rgb, 1.rgb and so on, instead of drawing
 *   size=WxH|N   remote=PREFIX
 *
 * Any other word is a sampler's setting. It runs in the environment's locale. */
#include <errno.h>
#include <fcntl.h>
#include <framepick.h>
#include <inttypes.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST = 64 };

static const char *from = "path", *sampler, *prefix;
static fp_open_options options = {.struct_size = sizeof options};
static fp_range clips[MOST];
static fp_draw draw = {.struct_size = sizeof draw, .clips = clips};
static fp_shape shape = {.struct_size = sizeof shape};
static fp_setting settings[MOST];
static int64_t indices[MOST];
static size_t setting_count, index_count, read_alone = 1;

static void take_word(const char *name, char *value) {
    char *rest;
    int64_t number = strtoll(value, &rest, 10);
    if (!strcmp(name, "from"))
        from = value;
    else if (!strcmp(name, "remote"))
        prefix = value;
    else if (!strcmp(name, "log"))
        fp_capture_ffmpeg_log();
    else if (!strcmp(name, "count"))
        options.least_tier = (fp_tier)number;
    else if (!strcmp(name, "strict"))
        options.strict = true;
    else if (!strcmp(name, "sampler"))
        sampler = value;
    else if (!strcmp(name, "seed"))
        draw.seed = (uint32_t)number;
    else if (!strcmp(name, "epoch"))
        draw.epoch = (uint32_t)number;
    else if (!strcmp(name, "draws"))
        draw.draws = number;
    else if (!strcmp(name, "clip") && *rest == ':')
        clips[draw.clip_count++] = (fp_range){number, strtoll(rest + 1, NULL, 10)};
    else if (!strcmp(name, "unit"))
        draw.clips_in_microseconds = true;
    else if (!strcmp(name, "size") && *rest)
        shape = (fp_shape){.struct_size = sizeof shape,
                           .width = (int)number,
                           .height = (int)strtol(rest + 1, NULL, 10)};
    else if (!strcmp(name, "size"))
        shape.short_side = (int)number;
    else if (!strcmp(name, "alone"))
        read_alone = (size_t)number;
    else if (!strcmp(name, "pictures"))
        while (value)
            indices[index_count++] = strtoll(strsep(&value, ","), NULL, 10);
    else
        settings[setting_count++] = (fp_setting){name, value};
}

static void print_real(const char *before, double value) {
    char text[40];
    snprintf(text, sizeof text, "%.17g", value);
    char *comma = strchr(text, ',');
    if (comma)
        *comma = '.';
    printf("%s%s", before, text);
}

static void print_ints(const char *name, const int64_t *values, size_t count, bool is_list) {
    printf(",\"%s\":%s", name, is_list ? "[" : "");
    for (size_t i = 0; i < count; i++)
        printf("%s%" PRId64, i ? "," : "", values[i]);
    printf("%s", is_list ? "]" : "");
}

static void print_facts(const char *path, const fp_video_info *info) {
    static const char *const tiers[] = {"index", "scan", "decode"};
    printf("{\"path\":\"%s\",\"frames\":%" PRId64, path, info->frames);
    print_real(",\"fps\":", info->fps);
    print_real(",\"duration\":", info->duration);
    printf(",\"width\":%d,\"height\":%d,\"rotation\":%d,\"codec\":\"%s\",\"stream\":%d",
           info->width, info->height, info->rotation, info->codec, info->stream);
    printf(",\"counted_by\":\"%s\",\"slow_reason\":\"%s\",\"bytes\":%" PRId64 ",\"warnings\":\"",
           tiers[info->counted_by], info->slow_reason, info->bytes);
    for (unsigned bit = 1; bit <= info->warnings; bit *= 2)
        if (info->warnings & bit)
            printf("%s%s", info->warnings % bit ? "," : "", fp_warning_name(bit));
    printf("\"");
}

static void print_pick(const fp_pick_info *pick, const double *seconds) {
    printf(",\"sampler\":\"%s\"", pick->sampler);
    for (size_t i = 0; i < pick->clip_count; i++)
        printf("%s[%" PRId64 ",%" PRId64 "]%s", i ? "," : ",\"clips\":[", pick->clips[i].start,
               pick->clips[i].end, i + 1 == pick->clip_count ? "]" : "");
    if (pick->clip_number >= 0)
        print_ints("clip_number", &pick->clip_number, 1, false);
    if (draw.draws > 1)
        print_ints("draw", &pick->draw, 1, false);
    for (size_t i = 0; i < pick->field_count; i++) {
        const fp_pick_field *field = &pick->fields[i];
        print_ints(field->name, field->values, field->count, field->is_list);
    }
    print_ints("indices", pick->indices, pick->count, true);
    for (size_t i = 0; i < pick->count; i++)
        print_real(i ? "," : ",\"timestamps\":[", seconds[pick->indices[i]]);
    printf("]}\n");
}

static void print_records(const char *path, fp_video *video, const fp_plan *plan, fp_error *error) {
    const double *seconds;
    size_t frames;
    if (!fp_video_get_times(video, &seconds, &frames, error))
        return;
    draw.key = path;
    draw.video = video;
    fp_picks *picks = fp_plan_draw(plan, &draw, error);
    for (size_t i = 0; i < fp_picks_count(picks); i++) {
        print_facts(path, fp_video_get_info(video));
        print_pick(fp_picks_get(picks, i), seconds);
    }
    fp_picks_free(picks);
}

/* Each of the first ones has a call of its own, and the rest share one. */
static bool read_pictures(fp_video *video, const int64_t *wanted, uint8_t *rgb, size_t each,
                          fp_error *error) {
    for (size_t i = 0; i < read_alone; i++)
        if (!fp_video_read_frames(video, wanted + i, 1, &shape, rgb + i * each, each, error))
            return false;
    size_t rest = index_count - read_alone;
    return fp_video_read_frames(video, wanted + read_alone, rest, &shape, rgb + read_alone * each,
                                rest * each, error);
}

/* An index counts from the end where it is negative. */
static void write_pictures(const char *path, fp_video *video, int number, fp_error *error) {
    int width, height;
    int64_t frames = fp_video_get_info(video)->frames, wanted[MOST] = {0};
    size_t count = index_count;
    if (!count || !fp_video_get_picture_size(video, &shape, &width, &height, error))
        return;
    for (size_t i = 0; i < count; i++)
        wanted[i] = (indices[i] % frames + frames) % frames;
    size_t each = (size_t)width * (size_t)height * 3;
    uint8_t *rgb = malloc(each * count);
    if (read_pictures(video, wanted, rgb, each, error)) {
        char name[32];
        snprintf(name, sizeof name, "%d.rgb", number);
        FILE *file = fopen(name, "wb");
        if (!file || fwrite(rgb, each, count, file) != count || fclose(file))
            abort();
        print_facts(path, fp_video_get_info(video));
        print_ints("indices", wanted, count, true);
        printf(",\"file\":\"%s\",\"shape\":[%d,%d]}\n", name, height, width);
    }
    free(rgb);
}

static int64_t read_at(void *descriptor, int64_t position, void *data, size_t size) {
    ssize_t got = pread(*(int *)descriptor, data, size < 5000 ? size : 5000, position);
    return got < 0 ? -errno : got;
}

static void serve(const char *path, int number, const fp_plan *plan) {
    fp_error error;
    int descriptor = open(path, O_RDONLY);
    fp_read_callbacks callbacks = {.struct_size = sizeof callbacks,
                                   .size = lseek(descriptor, 0, SEEK_END),
                                   .read_at = read_at,
                                   .context = &descriptor};
    size_t size = (size_t)callbacks.size;
    void *memory = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    fp_video *video = !strcmp(from, "path") ? fp_video_open(path, &options, &error)
                      : !strcmp(from, "memory")
                          ? fp_video_open_memory(memory, size, &options, &error)
                          : fp_video_open_source(&callbacks, &options, &error);
    if (video && index_count)
        write_pictures(path, video, number, &error);
    else if (video)
        print_records(path, video, plan, &error);
    if (error.cause)
        printf("{\"path\":\"%s\",\"cause\":\"%s\",\"message\":\"%s\"}\n", path,
               fp_cause_name(error.cause), error.message);
    fp_video_close(video);
    munmap(memory, size);
    close(descriptor);
}

int main(int argc, char **argv) {
    if (!setlocale(LC_ALL, ""))
        return 3;
    int at = 1;
    for (; at < argc && at < MOST && strcmp(argv[at], "--") != 0; at++) {
        char *value = argv[at];
        const char *name = strsep(&value, "=");
        if (value)
            take_word(name, value);
    }
    fp_error error;
    fp_plan *plan = fp_plan_new(sampler, settings, setting_count, &error);
    if (!plan) {
        fprintf(stderr, "%s\n", error.message);
        return 2;
    }
    fp_remote_options places = {
        .struct_size = sizeof places, .prefixes = &prefix, .prefix_count = 1};
    if (prefix)
        options.remote = fp_remote_new(&places, &error);
    for (int number = 0; ++at < argc; number++)
        serve(argv[at], number, plan);
    fp_remote_free(options.remote);
    fp_plan_free(plan);
    return 0;
}
