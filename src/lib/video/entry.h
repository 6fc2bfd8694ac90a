/* An index's entry as a packet, of which only what an inspector asks for is read. */
#ifndef FP_VIDEO_ENTRY_H
#define FP_VIDEO_ENTRY_H

#include "lib/container/index.h"
#include "lib/io/reader.h"

/* It must not move once it is started. */
typedef struct {
    fp_packet packet;
    fp_reader *reader;
    int64_t offset;
    bool is_walked;
    uint8_t head[FP_PACKET_HEAD];
    uint8_t passed[FP_PACKET_HEAD]; /* a part that the reader has already left behind */
} fp_entry_packet;

/* `is_walked` says that the next entry will be looked at too. False where it cannot be read. */
bool fp_entry_packet_start(fp_entry_packet *opened, fp_reader *reader, const fp_index_entry *entry,
                           bool is_walked);

#endif
