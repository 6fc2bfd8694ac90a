#include "cli/copies/pass.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/io/file.h"
#include "lib/util/limits.h"
#include "lib/video/pictures.h"
#include "text/files.h"

/* A copy that is being written. */
typedef struct {
    fp_copy *copy; /* NULL if it is free */
    fp_converter converter;
    AVFrame *first; /* picture, whose colour tags hold for all */
    fp_copy_times times;
    fp_pending_file file;
    fp_encoder encoder;
} writer;

typedef struct {
    const fp_copy_source *source;
    struct {
        fp_copy **at;
        size_t count;
    } copies;       /* of the current decode, by their first frames */
    fp_ints frames; /* all that they need */
    size_t started; /* how many of them have had a writer */
    int64_t latest; /* the frame that the decode gave last, or -1 */
    int spool;      /* holds the pictures of a copy whose frames are out of order */
    writer writers[FP_MAX_OPEN_COPIES];
} pass;

/* One copy ------------------------------------------------------------------------------------- */

static bool open_writer(const pass *p, writer *w, fp_copy *copy, fp_error *error) {
    w->copy = copy;
    fp_find_copy_times(&w->times, copy, p->source->timed);
    w->encoder =
        (fp_encoder){.encoding = p->source->encoding, .times = &w->times, .file = &w->file};
    return fp_pending_file_open(&w->file, p->source->root, copy->name, error);
}

static void close_writer(writer *w) {
    if (!w->copy)
        return;
    fp_encoder_free(&w->encoder);
    fp_pending_file_close(&w->file);
    av_frame_free(&w->first);
    w->copy = NULL;
}

static fp_size size_of(const fp_copy *copy) {
    return (fp_size){.width = copy->geometry.kept.width, .height = copy->geometry.kept.height};
}

/* Returns a new picture, or NULL. An encoder may still hold the one before. */
static AVFrame *make_picture(writer *w, const AVFrame *decoded, fp_error *error) {
    AVFrame *picture = fp_new_yuv_picture(size_of(w->copy), w->first ? w->first : decoded);
    bool ok = picture || fp_out_of_memory(error);
    ok = ok && fp_convert_to_yuv(&w->converter, decoded, &w->copy->geometry, picture, error);
    if (ok && !w->first) {
        w->first = av_frame_clone(picture);
        ok = w->first || fp_out_of_memory(error);
    }
    if (!ok)
        av_frame_free(&picture);
    return picture;
}

/* Publishes the file after its last picture. */
static bool add_picture(const pass *p, writer *w, AVFrame *picture, fp_error *error) {
    fp_source_beat(p->source->video->source);
    if (!fp_encoder_add(&w->encoder, picture, error))
        return false;
    if (w->encoder.pictures < fp_copy_length(w->copy))
        return true;
    if (!fp_encoder_finish(&w->encoder, error))
        return false;
    if (!fp_pending_file_publish(&w->file, p->source->stamp, error))
        return false;
    w->copy->is_written = true;
    close_writer(w);
    return true;
}

static bool fetch(pass *p, fp_frame_callback *take, fp_error *error) {
    const fp_copy_source *source = p->source;
    const fp_count *scan = fp_scan_if_local(source->video, source->count, error);
    if (!scan)
        return false;
    /* With `may_pause`, the next row's clip of the same video goes on with the same decoder. */
    fp_request request = {.frames = &p->frames,
                          .scans_first = scan->saw_every_packet,
                          .may_pause = true,
                          .take = take,
                          .context = p};
    return fp_read_pictures(source->video, source->count, &request, error);
}

/* Copies whose frames are in order ------------------------------------------------------------- */

static bool needs_frame(const writer *w, int64_t frame) {
    return w->copy && fp_copy_frame(w->copy, w->encoder.pictures) == frame;
}

static bool give_frame(const pass *p, writer *w, int64_t frame, const AVFrame *decoded,
                       fp_error *error) {
    AVFrame *picture = make_picture(w, decoded, error);
    bool ok = picture;
    while (ok && needs_frame(w, frame))
        ok = add_picture(p, w, picture, error);
    av_frame_free(&picture);
    return ok;
}

/* A fetch that gives up on one strategy starts again, and its earlier pictures may be wrong. */
static void start_over(pass *p) {
    for (size_t i = 0; i < FP_COUNT(p->writers); i++)
        close_writer(&p->writers[i]);
    p->started = 0;
}

static bool start_copies(pass *p, int64_t frame, fp_error *error) {
    for (writer *w = p->writers; p->started < p->copies.count; p->started++) {
        fp_copy *copy = p->copies.at[p->started];
        if (copy->range.start != frame)
            break;
        while (w->copy)
            w++;
        if (!open_writer(p, w, copy, error))
            return false;
    }
    return true;
}

static bool take_frame(void *context, int64_t frame, const AVFrame *decoded, fp_converter *unused,
                       fp_error *error) {
    pass *p = context;
    if (frame <= p->latest)
        start_over(p);
    p->latest = frame;
    if (!start_copies(p, frame, error))
        return false;
    for (writer *w = p->writers; w < p->writers + FP_COUNT(p->writers); w++)
        if (needs_frame(w, frame) && !give_frame(p, w, frame, decoded, error))
            return false;
    return true;
}

/* How many copies of this size may be open at once. */
static size_t most_open_like(const fp_copy *copy) {
    fp_size size = size_of(copy);
    size_t fitting = (size_t)(FP_MAX_OPEN_AREA / ((int64_t)size.width * size.height));
    return FP_MIN(FP_MAX(fitting, 2), FP_MAX_OPEN_COPIES);
}

/* `ends` has the end of each writer's latest copy. False if none is free in time. */
static bool book_writer(int64_t ends[FP_MAX_OPEN_COPIES], const fp_copy *copy) {
    for (size_t i = 0; i < most_open_like(copy); i++) {
        if (ends[i] > copy->range.start)
            continue;
        ends[i] = copy->range.end;
        return true;
    }
    return false;
}

static void add_frames(fp_ints *frames, const fp_copy *copy) {
    for (int64_t number = 0; number < fp_copy_length(copy); number++) {
        int64_t frame = fp_copy_frame(copy, number);
        if (!frames->count || frame > frames->at[frames->count - 1])
            fp_ints_add(frames, frame);
    }
}

/* Chooses the copies of the next decode from those that are `sorted` by their first frames. */
static void plan_decode(pass *p, fp_copy *const *sorted, size_t count) {
    int64_t ends[FP_MAX_OPEN_COPIES] = {0};
    p->copies.count = p->frames.count = p->started = 0;
    p->latest = -1;
    for (size_t i = 0; i < count; i++) {
        if (sorted[i]->is_written || !book_writer(ends, sorted[i]))
            continue;
        p->copies.at[p->copies.count++] = sorted[i];
        add_frames(&p->frames, sorted[i]);
    }
}

static int compare_starts(const void *left, const void *right) {
    const fp_copy *a = *(fp_copy *const *)left, *b = *(fp_copy *const *)right;
    return (a->range.start > b->range.start) - (a->range.start < b->range.start);
}

static bool write_in_order(pass *p, fp_copies *copies, fp_error *error) {
    fp_copy **sorted = fp_allocate(copies->count, sizeof(fp_copy *));
    for (size_t i = 0; i < copies->count; i++)
        sorted[i] = &copies->at[i];
    qsort(sorted, copies->count, sizeof(fp_copy *), compare_starts);
    p->copies.at = fp_allocate(copies->count, sizeof(fp_copy *));
    bool ok = true;
    do {
        plan_decode(p, sorted, copies->count);
        if (p->copies.count)
            ok = fetch(p, take_frame, error);
    } while (ok && p->copies.count);
    free(sorted);
    return ok;
}

/* A record whose frames are out of order: its pictures wait in a temporary file ---------------- */

static size_t bytes_of(const AVFrame *picture) {
    return (size_t)picture->width * (size_t)picture->height * 3 / 2;
}

static bool seek_spool(const pass *p, int64_t frame, const AVFrame *picture) {
    size_t place = fp_ints_rank(&p->frames, frame);
    return lseek(p->spool, (off_t)(place * bytes_of(picture)), SEEK_SET) >= 0;
}

static bool fail_on_spool(fp_error *error) {
    return fp_fatal(error, "cannot keep pictures in %s: %s", fp_temporary_folder(),
                    strerror(errno));
}

static bool spool_frame(void *context, int64_t frame, const AVFrame *decoded, fp_converter *unused,
                        fp_error *error) {
    pass *p = context;
    AVFrame *picture = make_picture(p->writers, decoded, error);
    if (!picture)
        return false;
    bool ok = seek_spool(p, frame, picture) &&
              fp_write_all(p->spool, picture->data[0], bytes_of(picture));
    if (!ok)
        fail_on_spool(error);
    av_frame_free(&picture);
    return ok;
}

static bool add_spooled_picture(const pass *p, writer *w, fp_error *error) {
    AVFrame *picture = fp_new_yuv_picture(size_of(w->copy), w->first);
    if (!picture)
        return fp_out_of_memory(error);
    bool is_read = seek_spool(p, fp_copy_frame(w->copy, w->encoder.pictures), picture) &&
                   fp_read_all(p->spool, picture->data[0], bytes_of(picture));
    bool ok = is_read ? add_picture(p, w, picture, error) : fail_on_spool(error);
    av_frame_free(&picture);
    return ok;
}

static bool write_out_of_order(pass *p, fp_copy *copy, fp_error *error) {
    for (size_t i = 0; i < copy->indices->count; i++)
        fp_ints_add(&p->frames, copy->indices->at[i]);
    fp_ints_sort_distinct(&p->frames);
    p->spool = fp_open_temporary_file();
    if (p->spool < 0)
        return fail_on_spool(error);
    bool ok = open_writer(p, p->writers, copy, error) && fetch(p, spool_frame, error);
    while (ok && p->writers->copy)
        ok = add_spooled_picture(p, p->writers, error);
    close(p->spool);
    return ok;
}

bool fp_write_copies(const fp_copy_source *source, fp_copies *copies, fp_error *error) {
    pass *p = fp_allocate(1, sizeof *p);
    p->source = source;
    /* A row with indices has only one copy. */
    bool is_out_of_order = !copies->at->is_written && fp_copy_least_step(copies->at) < 0;
    bool ok = is_out_of_order ? write_out_of_order(p, copies->at, error)
                              : write_in_order(p, copies, error);
    for (writer *w = p->writers; w < p->writers + FP_COUNT(p->writers); w++) {
        close_writer(w);
        fp_converter_free(&w->converter);
        fp_ints_free(&w->times.starts);
    }
    free(p->copies.at);
    fp_ints_free(&p->frames);
    free(p);
    return ok;
}
