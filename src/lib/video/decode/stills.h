/* A folder of images as a video: each image is a frame, and a keyframe. */
#ifndef FP_VIDEO_DECODE_STILLS_H
#define FP_VIDEO_DECODE_STILLS_H

#include "lib/video/decode/decoder.h"

/* Decodes the images of a source that fp_frame_folder_open gave. Start with `source` and `purpose`
 * set, and the rest zeroed. */
typedef struct {
    fp_source *source;
    fp_purpose purpose;
    AVPacket *packet;
    /* Of the latest image: */
    AVFrame *frame;
    const char *codec;
    bool is_damaged;
} fp_still_decoder;

/* Decodes the image with this frame number into the decoder's `frame`. */
bool fp_still_decode(fp_still_decoder *decoder, int64_t frame, fp_error *error);

void fp_still_decoder_free(fp_still_decoder *decoder);

/* Fills an empty count. The index tier decodes only the first image, and the others decode all. */
bool fp_count_stills(fp_source *source, fp_tier least, fp_count *count, fp_error *error);

#endif
