/* Decoding one request on several threads.
 *
 * The calling thread reads the packets, as it would for its own decoder, and passes them on in
 * stretches that each start at a keyframe. So only that thread touches the source and calls the
 * heartbeat. Each worker has a decoder, and takes one stretch after another. Where there are too
 * few stretches to keep the workers busy, there are fewer of them, and their decoders get
 * libavcodec's own threads.
 *
 * The threads handle only sound video. At any sign of damage they give up, and the request is done
 * again without them, so its pictures and its error are those of one thread. None outlives the
 * request, so a process may fork between two. */
#ifndef FP_VIDEO_DECODE_THREADS_H
#define FP_VIDEO_DECODE_THREADS_H

#include "lib/video/decode/decoder.h"
#include "lib/video/decode/request.h"

/* Set the first three members, and zero the rest. */
typedef struct {
    const fp_request *request;
    const fp_count *count;
    int threads;

    /* Estimates of the work. */
    int64_t gops, stretches, pictures, most_pictures; /* the last is of one stretch */
} fp_thread_plan;

/* Fills in the estimates, and returns whether threads can help. `index` may be NULL. */
bool fp_plan_threads(fp_thread_plan *plan, const fp_index *index);

typedef struct fp_threads fp_threads;

/* `headers`, if not NULL, is the stream's first packet, which a decoder needs before any later
 * keyframe. NULL on failure. */
fp_threads *fp_threads_start(const fp_thread_plan *plan, const fp_demux *demux,
                             const AVPacket *headers);

/* These two return false once the threads have given up. The second hands over the packets that
 * were added, which give that range of the request's `frames`. It waits while enough are queued. */
bool fp_threads_add_packet(fp_threads *threads, const AVPacket *packet);
bool fp_threads_end_stretch(fp_threads *threads, fp_range requests, bool starts_stream);

/* Waits for the queued work if `is_complete`, and otherwise stops it. Then it frees the threads.
 * True if the request's `take` has had every frame. */
bool fp_threads_finish(fp_threads *threads, bool is_complete);

#endif
