/* The index tier: counts frames with our own readers of containers, without libav.
 *
 * An MP4 has a table of its packets. The table is trusted if its times look sound and a few spot
 * checks of packets agree with it. Matroska and AVI are walked instead: the headers of every
 * packet pass the same checks as in a scan. So is an MP4 whose table leaves doubt. */
#ifndef FP_VIDEO_COUNT_INDEX_H
#define FP_VIDEO_COUNT_INDEX_H

#include "lib/container/container.h"
#include "lib/io/reader.h"
#include "lib/util/array.h"
#include "lib/video/count/count.h"

/* Fills and finishes an empty count. Where it returns false, `index->declined` says why, or the
 * source has failed. `sees_every_packet` walks the packets even where a table would do. `index`
 * starts zeroed, and keeps its memory between calls. */
bool fp_count_by_index(fp_reader *reader, const fp_container *container, fp_needs needs,
                       bool sees_every_packet, fp_index *index, fp_count *count);

/* Whether any of the entries with these numbers brings a new header, or cannot be read. The
 * index must have counted the video. */
bool fp_entries_change_headers(fp_reader *reader, fp_index *index, const fp_ints *entries);

#endif
