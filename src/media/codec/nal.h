/* What H.264 and HEVC share: NAL units and the picture order count. */
#ifndef FP_MEDIA_CODEC_NAL_H
#define FP_MEDIA_CODEC_NAL_H

#include "media/codec/bits.h"

enum { FP_MAX_CODED_SIDE = 1 << 16 };

/* The unit is not empty. */
typedef void fp_nal_reader(fp_inspector *inspector, fp_bytes unit, fp_picture *picture);

/* Reads each unit of a packet. Lengths that do not fit make the picture odd. */
void fp_nal_walk(fp_inspector *inspector, const fp_packet *packet, fp_nal_reader *read,
                 fp_picture *picture);

/* Reads extradata that is written with start codes, and returns whether it is. */
bool fp_nal_configure_raw(fp_inspector *inspector, fp_bytes extradata, fp_nal_reader *read);

/* Reads `count` units with 16-bit lengths, as avcC and hvcC hold them; returns what follows. */
fp_bytes fp_nal_read_array(fp_inspector *inspector, fp_bytes bytes, unsigned count,
                           fp_nal_reader *read);

/* Reads a cropping window, if there is one, and notes the size that is left. */
void fp_nal_read_size(fp_inspector *inspector, fp_bits *bits, int width, int height,
                      unsigned chroma_format, int field_scale);

/* Notes the low bits of a picture's order count, and sets its direction. An anchor is a picture
 * that later counts are relative to. The picture is odd where the counts around an open keyframe
 * leave a gap or overlap, as they do where two cuts were joined. */
void fp_order_note(fp_order *order, uint32_t low_bits, unsigned bit_count, bool anchor,
                   fp_picture *picture);

#endif
