/* Container formats: where each packet of a video is, and when it is shown.
 *
 * Each format is an fp_container, which is recognised by a file's first bytes. MP4, Matroska and
 * AVI have readers of our own, which fill an fp_index much faster than libav opens a file. A
 * reader must give exactly the packets and times that FFmpeg's demuxer would. So it "declines"
 * any file with something that it does not fully understand, and libav reads that file through
 * demux.h.
 *
 * For all formats, the fp_container also has checks for damage that libav skips silently, and
 * facts about how libav's demuxer behaves. */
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
    int32_t shift; /* the composition offset: its presentation time minus `decode_time` */
    uint32_t size : 30;
    uint32_t key : 1;
    uint32_t hidden : 1; /* decoded, but an edit list keeps it from being shown */
} fp_index_entry;

/* The presentation time, without the index's `delay`. */
static inline int64_t fp_entry_time(const fp_index_entry *entry) {
    return entry->decode_time + entry->shift;
}

typedef struct {
    fp_index_entry *at;
    size_t count, capacity;
} fp_index_entries;

/* The packets of a file's one video stream, and what the container says about that stream. */
typedef struct {
    /* Set by the caller of `read_index`. fp_index_add calls it with each new entry. */
    bool (*check)(void *context, const fp_index_entry *entry);
    void *context;

    const char *codec; /* FFmpeg's name for it; static */
    int stream;        /* FFmpeg's number for the stream */
    int width, height;
    int32_t matrix[9]; /* a display matrix, in the layout of MP4 and libav; zero for none */
    bool hdr;          /* by the container's colour description */
    fp_ratio tick;     /* in seconds */
    fp_ratio rate;     /* the frame rate that FFmpeg would state, or zero */

    fp_index_entries entries; /* in decoding order; none is empty, and all lie in the file */
    size_t first, end;        /* the range of entries that FFmpeg would decode */
    int64_t delay;            /* what FFmpeg adds to each time */
    int64_t total_bytes;      /* of the entries */
    bool has_shifts;          /* the container stores composition offsets */
    bool keys_unsure;      /* it marks all entries as keyframes, or has other kinds of keyframe */
    bool hides_reordering; /* it does not tell FFmpeg how many pictures to hold back */

    const char *declined; /* why the index cannot count the video, as slow_reason; static */

    /* Set by fp_index_start_codec. It is large, so it comes last and fp_index_reset skips it. */
    fp_inspector inspector;
} fp_index;

/* Empties the index, and keeps its memory. */
void fp_index_reset(fp_index *index);

/* Records why the index cannot count the file. It returns false, for `return fp_decline(...)`. */
static inline bool fp_decline(fp_index *index, const char *reason) {
    index->declined = reason;
    return false;
}

static inline bool fp_decline_for_memory(fp_index *index, fp_source *source) {
    source->failure = ENOMEM;
    return fp_decline(index, "out of memory");
}

/* For a reader that walks through its file: adds the packet that it has reached, and calls
 * `check` while the packet's first bytes are still buffered. The codec must have been started. */
bool fp_index_add(fp_index *index, fp_source *source, int64_t offset, int64_t size, int64_t time);

/* Sets the codec and starts the inspector. `codec` is FFmpeg's name for it, and must be static. */
void fp_index_start_codec(fp_index *index, const char *codec, fp_bytes extradata);

/* How many pictures a decoder has to hold back, by the entries' times. */
int fp_index_reorder_depth(const fp_index *index);

typedef enum {
    FP_END_UNKNOWN,
    FP_END_WHOLE,   /* the file is as long as its own sizes promise */
    FP_END_CUT,     /* it is shorter than they promise */
    FP_END_DAMAGED, /* it is not cut, but its structure is broken somewhere */
} fp_ending;

/* `detect` gets at least this many bytes. */
enum { FP_SHORTEST_HEAD = 12 };

/* NAME.c defines `const fp_container fp_NAME_container`, and has a line in registry.mk. Every
 * member but `detect` is optional. */
typedef struct {
    bool (*detect)(fp_bytes head);
    /* Whether the file needs no more of its first bytes than FP_SHORT_HEAD. */
    bool (*has_short_head)(fp_bytes head);

    /* Fills an empty index, or declines the file. If memory runs out, it sets the source's
     * `failure`. */
    bool (*read_index)(fp_reader *reader, fp_index *index);
    /* For a format where libav would read a large index just to open the file: writes a small
     * file that describes the same video stream, and has no packets. False if memory has run
     * out. */
    bool (*copy_header)(fp_reader *reader, fp_byte_array *header);

    /* Checks for what libav would not report. */
    fp_ending (*check_ending)(fp_reader *reader);
    bool (*is_encrypted)(fp_reader *reader);
    /* Checks the bytes that the demuxer has just read, from `position` on. */
    bool (*is_intact)(fp_bytes head, int64_t position, fp_bytes bytes);
    /* Walks the whole file, to find the damage that the demuxer mentions only in its log. It is
     * used when the application does not capture that log. */
    fp_ending (*check_structure)(fp_reader *reader);

    /* For messages about codecs that FFmpeg does not know. The first gives the file's own name
     * for its video codec. The second names the video codec that a stream's tag stands for, or
     * gives NULL. */
    fp_text (*find_codec_name)(fp_bytes head);
    const char *(*name_video_tag)(unsigned tag);
    unsigned encrypted_tag; /* the codec tag of an encrypted video stream */

    /* How FFmpeg's demuxer behaves. */
    const char *demuxer; /* its name; without one, FFmpeg probes the file */
    /* `detect` misses some files, so any that probing gives to this demuxer are of this format. */
    bool may_escape_detect;
    bool describes_streams; /* the header gives the streams and their timing, with no analysis */
    bool reads_packets_on_open; /* so an error that it logs while opening may mean lost frames */
    bool seeks_exactly;         /* a seek to a keyframe's time arrives at that keyframe */
    bool has_edits;             /* edit lists may hide packets, which nb_frames still includes */
    bool lists_packets;         /* once it is open, its index has an entry for each packet */
    bool has_decode_times_only; /* presentation times have to be derived */
    /* As in MPEG-TS: streams may appear midway, packets have no stored size and need not be whole
     * pictures, and there is a 90 kHz clock in place of a stated rate. */
    bool is_broadcast;
} fp_container;

/* The format of a file that starts with these bytes; fp_other_container if none detects it. */
const fp_container *fp_container_of(fp_bytes head);

/* The format of a file that FFmpeg has probed. `names` are the demuxer's, separated by commas. */
const fp_container *fp_container_of_demuxer(const char *names);

/* Stands for any other format, and leaves everything to libav. */
extern const fp_container fp_other_container;

static inline fp_ending fp_container_ending(const fp_container *container, fp_reader *reader) {
    return container->check_ending ? container->check_ending(reader) : FP_END_UNKNOWN;
}

#endif
