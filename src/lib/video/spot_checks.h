/* The few reads of packets that show whether an index tells the truth, whatever its container. */
#ifndef FP_VIDEO_SPOT_CHECKS_H
#define FP_VIDEO_SPOT_CHECKS_H

#include "lib/container/index.h"
#include "lib/io/reader.h"
#include "lib/util/ints.h"

/* Declines unless each entry seems to give one frame, of the container's size. `needs_keyframes`
 * also makes sure of every entry that is marked as one. */
bool fp_spot_check_packets(fp_reader *reader, fp_index *index, bool needs_keyframes);

/* After those checks: whether any of these entries brings a new header, or cannot be read. */
bool fp_entries_change_headers(fp_reader *reader, fp_index *index, const fp_ints *entries);

#endif
