/* What a container's own index says of its one video stream, read without libav. */
#ifndef FP_CONTAINER_CONTAINER_H
#define FP_CONTAINER_CONTAINER_H

#include <errno.h>

#include "lib/codec/codec.h"
#include "lib/io/reader.h"
#include "lib/io/source.h"
#include "lib/util/number.h"

/* Bounds that keep memory in proportion and every sum of times inside 64 bits. */
enum {
    FP_MAX_INDEX_ENTRIES = 1 << 24,
    FP_MAX_ENTRY_SIZE = (1 << 30) - 1,
    FP_MAX_ENTRY_SHIFT = 1 << 28
};
#define FP_MAX_INDEX_TIME (INT64_C(1) << 56)

/* One packet. Times are in the index's ticks. */
typedef struct {
    int64_t offset, decode_time;
    int32_t shift; /* from its decoding to its presentation */
    uint32_t size : 30;
    uint32_t key : 1;
    uint32_t hidden : 1; /* decoded, but outside the part that is shown */
} fp_index_entry;

static inline int64_t fp_entry_time(const fp_index_entry *entry) {
    return entry->decode_time + entry->shift;
}

typedef struct {
    fp_index_entry *at;
    size_t count, capacity;
} fp_index_entries;

typedef struct fp_index fp_index;

struct fp_index {
    /* Given to a reader whose container has no table of its packets, for fp_index_add. */
    bool (*check)(void *context, const fp_index_entry *entry);
    void *context;

    const char *codec;      /* FFmpeg's name for it; static */
    fp_inspector inspector; /* started with the container's extradata */
    int stream;             /* the number that FFmpeg gives it */
    int width, height;
    int32_t matrix[9]; /* a display matrix, as MP4 and libav have it; zero for none */
    bool hdr;          /* by the container's colour description */
    fp_ratio tick;     /* in seconds */
    fp_ratio rate;     /* the one that FFmpeg would state, or zero */

    fp_index_entries entries; /* in decoding order; none is empty, and all lie in the file */
    size_t first, end;        /* the entries that FFmpeg would decode */
    int64_t delay;            /* what FFmpeg adds to each time */
    int64_t total_bytes;      /* of the entries */
    bool has_shifts;          /* the container stores presentation times of their own */
    bool keys_unsure;         /* it marks every entry as a keyframe, or more than `key` shows */
    bool hides_reordering;    /* FFmpeg does not learn from it how many pictures to hold back */

    const char *declined; /* why the index cannot count the video, as slow_reason; static */
};

/* For `return fp_decline(...)`. */
static inline bool fp_decline(fp_index *index, const char *reason) {
    index->declined = reason;
    return false;
}

static inline bool fp_decline_for_memory(fp_index *index, fp_source *source) {
    source->failure = ENOMEM;
    return fp_decline(index, "out of memory");
}

/* For a reader that walks its file: adds the packet that it is at, and has it checked while its
 * first bytes are at hand. The inspector must have been started. */
bool fp_index_add(fp_index *index, fp_source *source, int64_t offset, int64_t size, int64_t time);

/* Sets the codec, by FFmpeg's name for it, which must be static. */
void fp_index_start_codec(fp_index *index, const char *codec, fp_bytes extradata);

/* How many pictures a decoder has to hold back, by the entries' times. */
int fp_index_reorder_depth(const fp_index *index);

/* The container seam: what framepick knows of a format beyond what libav tells it. */

typedef enum {
    FP_END_UNKNOWN,
    FP_END_WHOLE,   /* the file is as long as its own sizes promise */
    FP_END_CUT,     /* it is shorter */
    FP_END_DAMAGED, /* it is not cut, but its structure breaks on the way */
} fp_ending;

/* `detect` gets at least this many bytes. */
enum { FP_SHORTEST_HEAD = 12 };

/* NAME.c defines `const fp_container fp_NAME_container`, and has a line in registry.mk. All but
 * `detect` is optional. */
typedef struct {
    bool (*detect)(fp_bytes head);

    /* Fills an empty index, or declines anything that it does not fully understand. libav then
     * takes the file. Where memory runs out, it sets the source's `failure`. */
    bool (*read_index)(fp_reader *reader, fp_index *index);
    /* With `read_index`, where opening the file would make libav read a large index too: a small
     * file with the same video stream, and no packets. False where memory has run out. */
    bool (*copy_header)(fp_reader *reader, fp_byte_array *header);

    /* What libav passes over without a word. */
    fp_ending (*check_ending)(fp_reader *reader);
    bool (*is_encrypted)(fp_reader *reader);
    /* Of bytes that the demuxer has just read, from `position` on. */
    bool (*is_intact)(fp_bytes head, int64_t position, fp_bytes bytes);
    /* Walks the whole file, to find what the demuxer mentions only in its log. It is used where
     * that is not captured. */
    fp_ending (*check_structure)(fp_reader *reader);

    /* For messages about codecs that FFmpeg does not know: the name that the file gives its video's
     * codec, and the video codec that a stream's tag stands for, or NULL. */
    fp_text (*find_codec_name)(fp_bytes head);
    const char *(*name_video_tag)(unsigned tag);
    unsigned encrypted_tag; /* of a stream whose video is encrypted */

    /* How FFmpeg's demuxer behaves. */
    const char *demuxer;        /* its name; without one, FFmpeg probes */
    bool may_escape_detect;     /* so any file that probing gives this demuxer counts as one */
    bool describes_streams;     /* its header gives them and their timing, without analysis */
    bool reads_packets_on_open; /* else what it complains of then costs no frame */
    bool seeks_exactly;         /* to a keyframe's time */
    bool has_edits;             /* which hide packets; a stream's nb_frames counts them all */
    bool lists_packets;         /* its index, once it is open, has an entry for each one */
    bool has_decode_times_only; /* so presentation times have to be derived */
    /* A broadcast's: streams may appear on the way, packets have no stored size and need not be
     * whole pictures, and there is a 90 kHz clock in place of a stated rate. */
    bool is_broadcast;
} fp_container;

/* Of a file that starts with these bytes; fp_other_container where none detects it. */
const fp_container *fp_container_of(fp_bytes head);

/* The same, of a file that FFmpeg has probed, by the demuxer's names with commas between them. */
const fp_container *fp_container_of_demuxer(const char *names);

/* It leaves everything to libav. */
extern const fp_container fp_other_container;

static inline fp_ending fp_container_ending(const fp_container *container, fp_reader *reader) {
    return container->check_ending ? container->check_ending(reader) : FP_END_UNKNOWN;
}

#endif
