/* The boxes of ISO/IEC 14496-12, from untrusted bytes. */
#ifndef FP_CONTAINER_MP4_BOX_H
#define FP_CONTAINER_MP4_BOX_H

#include "lib/io/reader.h"

typedef struct {
    uint32_t type;
    fp_bytes body;
} fp_box;

/* Returns the header's length, or 0 where there is no sound one. A box of size 0 takes the rest. */
static inline size_t fp_box_header(fp_bytes bytes, uint64_t rest, uint64_t *size) {
    enum { TAKES_THE_REST = 0, HAS_WIDE_SIZE = 1 };
    if (bytes.size < 8)
        return 0;
    *size = fp_be32(bytes.data);
    if (*size >= 8)
        return 8;
    if (*size == TAKES_THE_REST) {
        *size = rest;
        return rest >= 8 ? 8 : 0;
    }
    if (*size != HAS_WIDE_SIZE || bytes.size < 16)
        return 0;
    *size = fp_be64(bytes.data + 8);
    return *size >= 16 ? 16 : 0;
}

/* Takes the next box off *rest. False at the end, where fewer than 8 bytes are left, and at a
 * size that does not fit. */
static inline bool fp_box_next(fp_bytes *rest, fp_box *box) {
    uint64_t size;
    fp_bytes bytes = *rest;
    size_t header = fp_box_header(bytes, bytes.size, &size);
    if (!header || size > bytes.size)
        return false;
    *box = (fp_box){.type = fp_be32(bytes.data + 4),
                    .body = {bytes.data + header, (size_t)size - header}};
    *rest = (fp_bytes){bytes.data + size, bytes.size - (size_t)size};
    return true;
}

/* The body of the first box of a type; its data is NULL where there is none. */
fp_bytes fp_box_find(fp_bytes boxes, const char type[4]);

/* The entries of a table box: its count stands at `count_at`, and the entries follow. */
typedef struct {
    const uint8_t *at;
    size_t count;
} fp_entries;

bool fp_box_table(fp_bytes body, size_t count_at, size_t entry_size, fp_entries *table);

/* A box at the top of the file. Start with a zeroed one. */
typedef struct {
    uint32_t type;
    int64_t start, body, end;
    bool past_moov;
    bool cut; /* the walk ended at media or an index that runs past the end of the file */
} fp_top_box;

bool fp_top_box_next(fp_reader *reader, fp_top_box *box);

#endif
