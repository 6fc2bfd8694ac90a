#include "lib/video/decode/threads.h"

#include <pthread.h>

enum {
    LEAST_PICTURES = 4,            /* fewer do not repay starting the threads */
    MOST_DECODER_THREADS = 16,     /* libavcodec advises against more */
    MOST_STRETCH_BYTES = 256 << 20 /* past this, one thread decodes the packets as it reads them */
};

/* Planning ------------------------------------------------------------------------------------ */

/* The codecs whose decoders report damage, or else make the same of it whatever they have decoded
 * before. VP8's, for one, does neither. */
static bool has_independent_gops(const fp_count *count) {
    const char *codecs = "h264,hevc,vp9,av1,mpeg2video,mpeg4,mjpeg,prores,ffv1,flv1,theora";
    return fp_text_find_word(codecs, ',', fp_text_of(count->codec)) >= 0;
}

/* Of those, the ones whose damage still shows on libavcodec's threads. */
static bool has_frame_threads(const fp_count *count) {
    return fp_text_find_word("h264,hevc,vp9,av1", ',', fp_text_of(count->codec)) >= 0;
}

/* Before FFmpeg 6.1, H.264's threads lose the mark on a picture with concealed damage. Only the log
 * tells of it then. */
static bool threads_can_hide_damage(const fp_demux *demux) {
    return LIBAVCODEC_VERSION_INT < AV_VERSION_INT(60, 31, 0) && !demux->log_is_captured &&
           demux->stream->codecpar->codec_id == AV_CODEC_ID_H264;
}

/* Whether `frame` is stored after the later `keyframe`, as the last frames of an open GOP are. The
 * two GOPs are then one stretch. */
static bool is_stored_after(const fp_count *count, const fp_index *index, int64_t frame,
                            int64_t keyframe) {
    if (!index)
        return false;
    int64_t entry = count->key_entries.at[fp_ints_rank(&count->timeline.keyframes, keyframe)];
    return frame >= entry - (int64_t)index->first;
}

bool fp_plan_threads(fp_thread_plan *plan, const fp_index *index) {
    if (!has_independent_gops(plan->count))
        return false;
    const fp_ints *frames = plan->request->frames;
    int64_t gop = -1, next = 0, of_stretch = 0;
    for (size_t i = 0; i < frames->count; i++) {
        int64_t start = fp_count_start_of(plan->count, frames->at[i]);
        if (start != gop) {
            bool goes_on = i && is_stored_after(plan->count, index, frames->at[i - 1], start);
            plan->gops++;
            plan->stretches += !goes_on;
            of_stretch = goes_on ? of_stretch : 0;
            gop = next = start;
        }
        int64_t pictures = frames->at[i] + 1 - next;
        next += pictures;
        of_stretch += pictures;
        plan->pictures += pictures;
        plan->most_pictures = FP_MAX(plan->most_pictures, of_stretch);
    }
    bool can_be_shared = plan->stretches > 1 || has_frame_threads(plan->count);
    return can_be_shared && plan->pictures >= LEAST_PICTURES;
}

/* No worker ends before the one with the longest stretch. So where libavcodec can use the other
 * threads, there are only as many workers as that stretch goes into the whole. */
static int count_workers(const fp_thread_plan *plan, bool may_use_frame_threads) {
    int64_t balanced = (plan->pictures + plan->most_pictures / 2) / plan->most_pictures;
    return (int)FP_MIN(may_use_frame_threads ? balanced : plan->stretches, plan->threads);
}

/* Stretches ----------------------------------------------------------------------------------- */

typedef struct stretch {
    struct {
        AVPacket **at;
        size_t count, capacity;
    } packets;
    size_t bytes;
    fp_range requests; /* those that are not done yet */
    bool starts_stream;
    struct stretch *next; /* in the queue */
} stretch;

/* Also frees those that follow it in the queue. */
static void free_stretches(stretch *s) {
    while (s) {
        stretch *next = s->next;
        for (size_t i = 0; i < s->packets.count; i++)
            av_packet_free(&s->packets.at[i]);
        free(s->packets.at);
        free(s);
        s = next;
    }
}

/* Workers ------------------------------------------------------------------------------------- */

typedef struct {
    fp_threads *team;
    pthread_t thread;
    /* Stand-ins for the video's, which belong to the calling thread. They read nothing. */
    fp_source source;
    fp_demux demux;
    fp_decoder decoder;
    bool has_headers;
    fp_converter converter;
} worker;

struct fp_threads {
    fp_thread_plan plan;
    AVPacket *headers;

    /* Only the calling thread uses these. */
    fp_source *source;
    stretch *growing;
    worker *workers;
    int worker_count, started;

    pthread_mutex_t lock; /* guards all below */
    pthread_cond_t has_work, has_progress;
    stretch *first, *last;
    int queued, unfinished; /* stretches */
    bool has_stopped;
};

/* Call it with the lock held. */
static void stop(fp_threads *team) {
    team->has_stopped = true;
    pthread_cond_broadcast(&team->has_work);
}

/* A worker's heartbeat. It wakes the calling thread, which then calls the video's. */
static bool report_progress(void *context) {
    fp_threads *team = context;
    pthread_mutex_lock(&team->lock);
    bool goes_on = !team->has_stopped;
    pthread_cond_signal(&team->has_progress);
    pthread_mutex_unlock(&team->lock);
    return goes_on;
}

static bool take_if_requested(worker *w, stretch *s) {
    const fp_thread_plan *plan = &w->team->plan;
    if (s->requests.start == s->requests.end)
        return true;
    const AVFrame *decoded = w->decoder.frame;
    int64_t frame = plan->request->frames->at[s->requests.start];
    int64_t wanted = plan->count->timeline.times.at[frame];
    if (decoded->pts != wanted)
        return decoded->pts < wanted;
    s->requests.start++;
    fp_error ignored; /* one thread will meet it again */
    return plan->request->take(plan->request->context, frame, decoded, &w->converter, &ignored);
}

static bool decode_packet(worker *w, stretch *s, const AVPacket *packet) {
    fp_decoder_send(&w->decoder, packet);
    while (fp_decoder_receive(&w->decoder))
        if (fp_decoder_is_damaged(&w->decoder) || !take_if_requested(w, s))
            return false;
    return !w->decoder.errors && !w->source.failure;
}

static bool decode_stretch(worker *w, stretch *s) {
    if (w->team->headers && !w->has_headers && !s->starts_stream)
        fp_decoder_send_headers(&w->decoder, w->team->headers, false);
    w->has_headers = true;
    for (size_t i = 0; i < s->packets.count; i++)
        if (!decode_packet(w, s, s->packets.at[i]))
            return false;
    if (!decode_packet(w, s, NULL))
        return false;
    avcodec_flush_buffers(w->decoder.context);
    return s->requests.start == s->requests.end && !atomic_load(&w->decoder.has_concealed);
}

/* Waits for one. NULL once the team has stopped. */
static stretch *take_stretch(fp_threads *team) {
    pthread_mutex_lock(&team->lock);
    while (!team->first && !team->has_stopped)
        pthread_cond_wait(&team->has_work, &team->lock);
    stretch *s = team->has_stopped ? NULL : team->first;
    if (s) {
        team->first = s->next;
        team->queued--;
        s->next = NULL;
    }
    pthread_mutex_unlock(&team->lock);
    return s;
}

static void *work(void *context) {
    worker *w = context;
    fp_threads *team = w->team;
    for (stretch *s = take_stretch(team); s; s = take_stretch(team)) {
        bool ok = decode_stretch(w, s);
        free_stretches(s);
        pthread_mutex_lock(&team->lock);
        team->unfinished--;
        if (!ok)
            stop(team);
        pthread_cond_signal(&team->has_progress);
        pthread_mutex_unlock(&team->lock);
    }
    return NULL;
}

/* The calling thread -------------------------------------------------------------------------- */

static bool start_worker(fp_threads *team, AVStream *stream, int decoder_threads) {
    worker *w = &team->workers[team->started];
    w->team = team;
    w->source.heartbeat = (fp_heartbeat){.call = report_progress, .context = team};
    w->demux = (fp_demux){.source = &w->source, .stream = stream};
    fp_error ignored;
    if (!fp_decoder_open_strict(&w->decoder, &w->demux, decoder_threads, &ignored))
        return false;
    if (pthread_create(&w->thread, NULL, work, w))
        return false;
    team->started++;
    return true;
}

static bool start_workers(fp_threads *team, const fp_demux *demux) {
    const fp_thread_plan *plan = &team->plan;
    bool may_use_frame_threads = has_frame_threads(plan->count) && !threads_can_hide_damage(demux);
    int count = count_workers(plan, may_use_frame_threads);
    team->workers = calloc((size_t)count, sizeof *team->workers);
    if (!team->workers)
        return false;
    team->worker_count = count;
    for (int i = 0; i < count; i++) {
        int share = may_use_frame_threads ? (plan->threads + i) / count : 1;
        if (!start_worker(team, demux->stream, FP_MIN(share, MOST_DECODER_THREADS)))
            return false;
    }
    return true;
}

fp_threads *fp_threads_start(const fp_thread_plan *plan, const fp_demux *demux,
                             const AVPacket *headers) {
    fp_threads *team = calloc(1, sizeof *team);
    if (!team)
        return NULL;
    *team = (fp_threads){.plan = *plan,
                         .headers = headers ? av_packet_clone(headers) : NULL,
                         .source = demux->source,
                         .lock = PTHREAD_MUTEX_INITIALIZER,
                         .has_work = PTHREAD_COND_INITIALIZER,
                         .has_progress = PTHREAD_COND_INITIALIZER};
    bool lacks_headers = headers && !team->headers;
    if (!lacks_headers && start_workers(team, demux))
        return team;
    fp_threads_finish(team, false);
    return NULL;
}

bool fp_threads_add_packet(fp_threads *team, const AVPacket *packet) {
    if (!team->growing)
        team->growing = calloc(1, sizeof *team->growing);
    stretch *s = team->growing;
    if (!s || !FP_TRY_RESERVE(&s->packets, 1)) /* NOLINT(bugprone-sizeof-expression) */
        return false;
    AVPacket *copy = s->packets.at[s->packets.count++] = av_packet_clone(packet);
    s->bytes += (size_t)packet->size;
    return copy && s->bytes <= MOST_STRETCH_BYTES;
}

/* Waits until *number is at most `most`, with a heartbeat whenever a worker has made progress.
 * Call it with the lock held. False if the team has stopped. */
static bool wait_for(fp_threads *team, const int *number, int most) {
    while (*number > most && !team->has_stopped) {
        pthread_cond_wait(&team->has_progress, &team->lock);
        pthread_mutex_unlock(&team->lock);
        fp_source_beat(team->source);
        pthread_mutex_lock(&team->lock);
        if (team->source->failure)
            stop(team);
    }
    return !team->has_stopped;
}

bool fp_threads_end_stretch(fp_threads *team, fp_range requests, bool starts_stream) {
    stretch *s = team->growing;
    if (!s)
        return false;
    team->growing = NULL;
    s->requests = requests;
    s->starts_stream = starts_stream;

    pthread_mutex_lock(&team->lock);
    if (team->first)
        team->last->next = s;
    else
        team->first = s;
    team->last = s;
    team->queued++;
    team->unfinished++;
    pthread_cond_signal(&team->has_work);
    bool ok = wait_for(team, &team->queued, team->worker_count);
    pthread_mutex_unlock(&team->lock);
    return ok;
}

bool fp_threads_finish(fp_threads *team, bool is_complete) {
    pthread_mutex_lock(&team->lock);
    bool ok = is_complete && wait_for(team, &team->unfinished, 0);
    stop(team);
    pthread_mutex_unlock(&team->lock);

    for (int i = 0; i < team->started; i++)
        pthread_join(team->workers[i].thread, NULL);
    for (int i = 0; i < team->worker_count; i++) {
        fp_decoder_close(&team->workers[i].decoder);
        fp_converter_free(&team->workers[i].converter);
    }
    free(team->workers);
    free_stretches(team->first);
    free_stretches(team->growing);
    av_packet_free(&team->headers);
    pthread_cond_destroy(&team->has_progress);
    pthread_cond_destroy(&team->has_work);
    pthread_mutex_destroy(&team->lock);
    free(team);
    return ok;
}
