#include "lib/video/fetch.h"

#include <errno.h>

#include "lib/io/frame_folder.h"
#include "lib/video/fetch_ways.h"
#include "lib/video/stills.h"

/* Whether the frames follow those of the video's last request, with no GOP to skip. */
static bool goes_on(const fp_fetching *f, const fp_video *video) {
    const fp_ints *frames = f->request->frames;
    int64_t next = video->next_frame;
    if (!f->request->may_pause || !next || frames->at[0] < next)
        return false;
    for (size_t i = 0; i < frames->count; i++) {
        if (fp_count_start_of(f->count, frames->at[i]) > next)
            return false;
        next = frames->at[i] + 1;
    }
    return true;
}

static bool is_paused(const fp_video *video) {
    return video->pictures && video->pictures->progress.count;
}

static bool can_resume(const fp_fetching *f, const fp_video *video, const fp_index *index) {
    const fp_pictures *p = video->pictures;
    if (!is_paused(video) || p->progress.count != f->count)
        return false;
    return p->progress.is_counting || p->index == index;
}

/* Only by an index can the next call go back to any keyframe. */
static void rewind_or_close(const fp_fetching *f, fp_video *video) {
    fp_pictures *p = video->pictures;
    if (p->index && f->may_seek) {
        avcodec_flush_buffers(p->decoder.context);
        p->progress = (fp_progress){0};
    } else {
        fp_pictures_close(&video->pictures);
    }
}

static bool attempt(fp_fetching *f, fp_video *video, const fp_index *index, bool thorough,
                    bool (*method)(fp_fetching *)) {
    if (!is_paused(video) && (!index || !f->may_seek))
        fp_pictures_close(&video->pictures);
    if (!video->pictures)
        video->pictures = fp_pictures_open(&video->reader, video->container, index, thorough,
                                           FP_TO_SHOW, f->error);
    f->pictures = video->pictures;
    f->taken = 0;
    f->failed = !f->pictures;
    if (f->failed)
        return false;
    f->pictures->demux.source = video->source;
    bool ok = method(f);
    if (!ok || video->source->failure)
        fp_pictures_close(&video->pictures);
    else if (f->request->may_pause && method != fp_fetch_by_skipping)
        f->pictures->progress.count = f->count;
    else
        rewind_or_close(f, video);
    return ok;
}

/* After an attempt that did not succeed: whether another way may. */
static bool is_in_doubt(const fp_fetching *f, const fp_video *video) {
    return !f->failed && !video->source->failure;
}

/* Tries each way that applies, from the cheapest to the surest. */
static bool fetch_somehow(fp_fetching *f, fp_video *video) {
    const fp_count *count = f->count;
    const fp_index *index = fp_video_index_of(video, count);
    /* A seek could jump over a header that the pictures behind it need. */
    f->may_seek = (index || video->container->seeks_exactly) && !count->headers_change;
    bool follows = goes_on(f, video);
    if (is_paused(video) && !(follows && can_resume(f, video, index)))
        rewind_or_close(f, video);
    if (is_paused(video) && video->pictures->progress.is_counting)
        return attempt(f, video, NULL, true, fp_fetch_by_counting);

    bool thorough = fp_video_needs_parsers(video, count);
    if (fp_count_may_skip(count) && follows &&
        attempt(f, video, index, thorough, fp_fetch_by_streaming))
        return true;
    if (!is_in_doubt(f, video))
        return false;
    if (fp_count_may_skip(count) && attempt(f, video, index, thorough, fp_fetch_by_skipping))
        return true;
    if (!is_in_doubt(f, video))
        return false;
    if (!count->saw_every_packet)
        return fp_fail(f->error, FP_MISMATCH, "its packets are not what its index says");
    return attempt(f, video, NULL, true, fp_fetch_by_counting);
}

bool fp_fetch(fp_video *video, const fp_count *count, const fp_request *request, fp_error *error) {
    const fp_source *source = video->source;
    if (fp_frame_folder_of(source))
        return fp_fetch_stills(video->source, count, request, error);
    fp_fetching f = {
        .request = request,
        .count = count,
        .timeline = &count->timeline,
        .converter = {.count = count, .shape = request->shape},
        .error = error,
    };
    errno = 0;
    bool ok = fetch_somehow(&f, video);
    int64_t last_frame = request->frames->at[request->frames->count - 1];
    video->next_frame = ok && request->may_pause ? last_frame + 1 : 0;
    fp_converter_free(&f.converter);
    return source->failure ? fp_fail_to_read(source, error) : ok;
}

bool fp_pixel_aspect_from_headers(fp_video *video, const fp_count *count, AVRational *pixel) {
    if (fp_frame_folder_of(video->source)) {
        *pixel = (AVRational){1, 1};
        return true;
    }
    const fp_index *index = fp_video_index_of(video, count);
    if (!index || count->headers_change)
        return false;
    fp_error ignored; /* a fetch will meet it again */
    if (!video->pictures)
        video->pictures =
            fp_pictures_open(&video->reader, video->container, index,
                             fp_video_needs_parsers(video, count), FP_TO_SHOW, &ignored);
    if (video->source->failure)
        fp_pictures_close(&video->pictures);
    if (!video->pictures)
        return false;
    /* The container's word goes before the decoder's. */
    const fp_demux *demux = &video->pictures->demux;
    *pixel = av_guess_sample_aspect_ratio(demux->format, demux->stream, NULL);
    if (demux->stream->sample_aspect_ratio.num > 0 && demux->stream->sample_aspect_ratio.den > 0)
        return true;
    return !pixel->num && fp_inspector_has_square_pixels(&index->inspector);
}
