/* What H.264 and HEVC share: NAL units and the picture order count. */
#ifndef FP_CODEC_NAL_H
#define FP_CODEC_NAL_H

#include "lib/codec/bits.h"
#include "lib/util/bytes.h"

enum { FP_MAX_CODED_SIDE = 1 << 16 };

/* Parses one NAL unit, which is not empty. */
typedef void fp_nal_reader(fp_inspector *inspector, fp_bytes unit, fp_packet_info *info);

/* Calls `read` for each unit of a packet. Of a unit whose first byte `is_slice`, only the start
 * is read. If the lengths do not fit, the packet needs a decode. With markers and no slices, it
 * is `empty`. */
void fp_nal_walk(fp_inspector *inspector, const fp_packet *packet, bool (*is_slice)(uint8_t first),
                 fp_nal_reader *read, fp_packet_info *info);

/* If the extradata has start codes (Annex B), reads it and returns true. */
bool fp_nal_configure_raw(fp_inspector *inspector, fp_bytes extradata, fp_nal_reader *read);

/* Reads `count` units with 16-bit lengths, as avcC and hvcC hold them; returns what follows. */
fp_bytes fp_nal_read_array(fp_inspector *inspector, fp_bytes bytes, unsigned count,
                           fp_nal_reader *read);

/* The bits after a unit's header. */
static inline fp_bits fp_nal_bits(fp_bytes unit, size_t header_size) {
    return (fp_bits){.rest = fp_bytes_after(unit, header_size), .escaped = true};
}

/* Reads the cropping window, if there is one, and subtracts it from the size in *sps. */
void fp_nal_read_crop(fp_sps *sps, fp_bits *bits, unsigned chroma_format, int field_scale);

/* Reads the video usability information (VUI), up to and including its colour description. */
void fp_nal_read_colours(fp_inspector *inspector, fp_bits *bits);

/* fp_note_header, for a parameter set of any kind. */
bool fp_nal_note_set(fp_inspector *inspector, uint32_t *hash, fp_bytes unit);

/* These store a parsed parameter set under its ID. `unit` holds its bytes. */
void fp_nal_keep_sps(fp_inspector *inspector, uint32_t id, fp_sps sps, fp_bytes unit);
void fp_nal_keep_pps(fp_inspector *inspector, uint32_t id, fp_pps pps, fp_bytes unit);

/* Makes a sequence parameter set the active one, for a picture whose `info->closed` is already
 * known. The picture needs a decode if a decoder would restart at it, and so lose other
 * pictures. */
void fp_nal_activate(fp_inspector *inspector, uint8_t sps_id, fp_packet_info *info);

/* Reads an SEI unit's messages. Returns H.264's recovery_frame_cnt, or -1 where there is none. */
int fp_nal_read_sei(fp_inspector *inspector, fp_bits *bits);

/* Notes the low bits of a picture's order count, and sets its `direction`. An anchor is a
 * picture that later counts are relative to. The picture needs a decode if the counts around an
 * open keyframe leave a gap or overlap, as they do where two cuts were joined. */
void fp_picture_order_note(fp_picture_order *order, uint32_t low_bits, unsigned bit_count,
                           bool anchor, fp_packet_info *info);

#endif
