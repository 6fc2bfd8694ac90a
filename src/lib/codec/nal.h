/* What H.264 and HEVC share: NAL units and the picture order count. */
#ifndef FP_CODEC_NAL_H
#define FP_CODEC_NAL_H

#include "lib/codec/bits.h"
#include "lib/util/bytes.h"

enum { FP_MAX_CODED_SIDE = 1 << 16 };

/* The unit is not empty. */
typedef void fp_nal_reader(fp_inspector *inspector, fp_bytes unit, fp_packet_info *info);

/* Reads each unit of a packet, but only the start of one whose first byte `is_slice`. Lengths that
 * do not fit make the packet need a decode, and markers without slices make it empty. */
void fp_nal_walk(fp_inspector *inspector, const fp_packet *packet, bool (*is_slice)(uint8_t first),
                 fp_nal_reader *read, fp_packet_info *info);

/* Reads extradata that is written with start codes, and returns whether it is. */
bool fp_nal_configure_raw(fp_inspector *inspector, fp_bytes extradata, fp_nal_reader *read);

/* Reads `count` units with 16-bit lengths, as avcC and hvcC hold them; returns what follows. */
fp_bytes fp_nal_read_array(fp_inspector *inspector, fp_bytes bytes, unsigned count,
                           fp_nal_reader *read);

/* The bits behind a unit's header. */
static inline fp_bits fp_nal_bits(fp_bytes unit, size_t header_size) {
    return (fp_bits){.rest = fp_bytes_after(unit, header_size), .escaped = true};
}

/* Reads a cropping window, if there is one, and takes it off the set's size. */
void fp_nal_read_crop(fp_sps *sps, fp_bits *bits, unsigned chroma_format, int field_scale);

/* Reads the start of a VUI, up to and with its colours. */
void fp_nal_read_colours(fp_inspector *inspector, fp_bits *bits);

/* fp_note_header, for a parameter set of any kind. */
bool fp_nal_note_set(fp_inspector *inspector, uint32_t *hash, fp_bytes unit);

/* Each keeps a parameter set, which `unit` holds. */
void fp_nal_keep_sps(fp_inspector *inspector, uint32_t id, fp_sps sps, fp_bytes unit);
void fp_nal_keep_pps(fp_inspector *inspector, uint32_t id, fp_pps pps, fp_bytes unit);

/* Notes the sequence parameter set of a picture whose `closed` is set. It needs a decode where a
 * decoder starts afresh at it, and so loses others. */
void fp_nal_activate(fp_inspector *inspector, uint8_t sps_id, fp_packet_info *info);

/* Reads an SEI unit's messages. Returns H.264's recovery_frame_cnt, or -1 where there is none. */
int fp_nal_read_sei(fp_inspector *inspector, fp_bits *bits);

/* Notes the low bits of a picture's order count, and sets its direction. An anchor is a picture
 * that later counts are relative to. It needs a decode where the counts around an open keyframe
 * leave a gap or overlap, as they do where two cuts were joined. */
void fp_picture_order_note(fp_picture_order *order, uint32_t low_bits, unsigned bit_count,
                           bool anchor, fp_packet_info *info);

#endif
