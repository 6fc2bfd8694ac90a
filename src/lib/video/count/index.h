/* The few reads of packets that show whether an index tells the truth, whatever its container. */
#ifndef FP_VIDEO_COUNT_INDEX_H
#define FP_VIDEO_COUNT_INDEX_H

#include "lib/container/container.h"
#include "lib/io/reader.h"
#include "lib/util/array.h"
#include "lib/video/count/count.h"

/* After those checks: whether any of these entries brings a new header, or cannot be read. */
bool fp_entries_change_headers(fp_reader *reader, fp_index *index, const fp_ints *entries);

/* The index tier: counts frames with our own readers, from a table or from the packets' headers. */

/* Fills and settles an empty count. Otherwise `index` says why not, or the source has failed.
 * Unless it `sees_every_packet`, it trusts a table where a few reads agree with it.
 * `index` starts zeroed, and keeps its memory between calls. */
bool fp_count_by_index(fp_reader *reader, const fp_container *container, fp_needs needs,
                       bool sees_every_packet, fp_index *index, fp_count *count);

#endif
