/* An AVI file's chunks, while they are read into an index. A function that returns false has
 * declined the file. */
#ifndef FP_CONTAINER_AVI_RIFF_H
#define FP_CONTAINER_AVI_RIFF_H

#include "lib/container/container.h"

enum { FP_CHUNK_HEADER = 8 };

typedef struct {
    uint32_t id;
    uint32_t list_type; /* of a LIST or RIFF chunk, whose body then starts behind it */
    int64_t body, size;
    int64_t end; /* with the padding to an even size */
} fp_chunk;

typedef struct {
    fp_reader *reader;
    fp_index *index;
    int stream_count;
    int64_t next_time; /* of the video's next chunk */
    int64_t first_time;
    int64_t first_chunk;  /* where that of any stream starts; 0 until it is met */
    fp_chunk super_index; /* the video's, of OpenDML; its size is 0 where there is none */
    fp_chunk old_index;   /* idx1 */
} fp_avi;

/* Reads the header of the chunk at `position`, whose body must end by `end`. */
bool fp_avi_chunk_at(fp_avi *avi, int64_t position, int64_t end, fp_chunk *chunk);

/* All of a chunk's body, valid until the next read; empty where that fails. */
fp_bytes fp_avi_body(fp_avi *avi, fp_chunk chunk);

/* The stream of a chunk such as 00dc, or -1. */
static inline int fp_avi_stream_of(uint32_t id) {
    uint32_t tens = (id >> 24) - '0', ones = fp_bit_field(id, 16, 8) - '0';
    return tens < 10 && ones < 10 ? (int)(tens * 10 + ones) : -1;
}

/* From the hdrl list. */
bool fp_avi_read_streams(fp_avi *avi, fp_chunk list);

/* After the walk: whether the file's own index lists just the video's packets that it met. */
bool fp_avi_check_index(fp_avi *avi);

#endif
