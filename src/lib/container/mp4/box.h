/* The boxes of ISO/IEC 14496-12, from untrusted bytes. */
#ifndef FP_CONTAINER_MP4_BOX_H
#define FP_CONTAINER_MP4_BOX_H

#include "lib/io/reader.h"

typedef struct {
    uint32_t type;
    fp_bytes body;
} fp_box;

/* Takes the next box off *rest. False at the end, where fewer than 8 bytes are left, and at a
 * size that does not fit. */
bool fp_box_next(fp_bytes *rest, fp_box *box);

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
