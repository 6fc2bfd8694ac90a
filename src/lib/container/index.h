/* What a container's own index says of its one video stream, read without libav. */
#ifndef FP_CONTAINER_INDEX_H
#define FP_CONTAINER_INDEX_H

#include <errno.h>

#include "lib/codec/codec.h"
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

#endif
