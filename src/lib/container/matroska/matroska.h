/* What the files of the Matroska reader share. A file is a tree of EBML elements (RFC 8794),
 * each with an ID, a size and a body. Its segment holds the headers, which tracks.c reads, and
 * then clusters of blocks, which blocks.c walks. All bytes are untrusted. */
#ifndef FP_CONTAINER_MATROSKA_MATROSKA_H
#define FP_CONTAINER_MATROSKA_MATROSKA_H

#include "lib/container/container.h"

enum { FP_LONGEST_ELEMENT_HEADER = 12, FP_UNKNOWN_SIZE = -1 };

/* The IDs of elements that may stand anywhere. */
enum { FP_EBML_VOID = 0xec, FP_EBML_CRC = 0xbf };

/* An element in a file. */
typedef struct {
    uint32_t id;
    int64_t body, size; /* the size may be FP_UNKNOWN_SIZE, as in a live stream */
} fp_element;

/* Parses an element's header from the bytes at `position` in a file. Returns FP_END_WHOLE if it
 * is sound. */
fp_ending fp_element_read(fp_bytes bytes, int64_t position, fp_element *element);

/* Takes a variable-length integer off the front of *rest. */
bool fp_ebml_take_number(fp_bytes *rest, uint64_t *number);

/* An element in memory. */
typedef struct {
    uint32_t id;
    fp_bytes body;
} fp_child;

/* Takes the next element off *rest. False at the end, and also, with bytes left in *rest, if the
 * element does not fit. */
bool fp_child_next(fp_bytes *rest, fp_child *child);

/* The value of an unsigned integer element; UINT64_MAX if the body is too long. */
uint64_t fp_ebml_unsigned(fp_bytes body);

enum { FP_CLUSTER = 0x1f43b675, FP_BLOCK_GROUP = 0xa0, FP_MOST_TRACKS = 64 };

/* A segment, while it is read into an index. A function that takes one and returns false has
 * declined the file. */
typedef struct {
    fp_reader *reader;
    fp_index *index;
    int64_t end;
    uint64_t tick_nanoseconds; /* 0 until the Info element is read */
    uint64_t frame_nanoseconds;
    uint64_t video_track;
    uint64_t tracks[FP_MOST_TRACKS]; /* the numbers of all tracks */
    size_t track_count;
} fp_segment;

/* These take the bodies of the Info and Tracks elements. */
bool fp_matroska_read_info(fp_segment *segment, fp_bytes info);
bool fp_matroska_read_tracks(fp_segment *segment, fp_bytes tracks);

/* Adds the cluster's video packets, and sets *end to where it ends. */
bool fp_matroska_read_cluster(fp_segment *segment, fp_element cluster, int64_t *end);

/* Reads the header of the element at `position`, which must end by `end`. Only a cluster's size may
 * be unknown. */
static inline bool fp_matroska_element_at(fp_segment *segment, int64_t position, int64_t end,
                                          fp_element *element) {
    fp_bytes bytes = fp_reader_scan(segment->reader, position, FP_LONGEST_ELEMENT_HEADER);
    if (fp_element_read(bytes, position, element) != FP_END_WHOLE)
        return fp_decline(segment->index, "a broken element");
    bool fits = element->size == FP_UNKNOWN_SIZE ? element->id == FP_CLUSTER && element->body <= end
                                                 : element->size <= end - element->body;
    return fits || fp_decline(segment->index, "an element that does not fit its place");
}

#endif
