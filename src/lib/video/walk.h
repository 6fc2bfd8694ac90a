/* Counts an index's entries by each one's headers, under the same checks as a scan with libav. */
#ifndef FP_VIDEO_WALK_H
#define FP_VIDEO_WALK_H

#include "lib/container/container.h"
#include "lib/video/count.h"
#include "lib/video/packet_checks.h"

/* Start with the first group set and the rest zeroed. Where a function returns false, the index
 * says why. */
typedef struct {
    fp_reader *reader;
    const fp_container *container;
    fp_index *index;
    fp_count *count; /* empty */

    fp_packet_checks checks;
} fp_packet_walk;

/* Takes the next entry. It is an fp_index's `check`. */
bool fp_packet_walk_take(void *walk, const fp_index_entry *entry);

/* After the last one: gives the count its ordered times, and what the packets said. */
bool fp_packet_walk_finish(fp_packet_walk *walk, fp_needs needs);

#endif
