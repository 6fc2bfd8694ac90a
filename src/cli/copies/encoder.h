/* Writes pictures as an MP4 of H.264 that is cheap to decode from anywhere. The same pictures,
 * times and FFmpeg give the same bytes on any CPU. */
#ifndef FP_CLI_COPIES_ENCODER_H
#define FP_CLI_COPIES_ENCODER_H

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>

#include "cli/copies/times.h"
#include "cli/pictures/folder.h"

typedef struct {
    const AVCodec *codec;
    int quality, gop;
} fp_encoding;

/* Sets `codec` to libx264, or else to libopenh264. Fails if FFmpeg has neither. */
bool fp_choose_encoder(fp_encoding *encoding, fp_error *error);

/* Set the first three members, and zero the rest. It must not move. */
typedef struct {
    const fp_encoding *encoding;
    const fp_copy_times *times;
    fp_pending_file *file;

    AVCodecContext *codec; /* NULL until the first picture */
    AVFormatContext *format;
    AVPacket *packet;
    int64_t pictures, packets; /* so far */
    int64_t position;          /* in the file */
    fp_error write_error;      /* its cause is FP_OK unless a write has failed */
} fp_encoder;

/* Takes the next picture, from fp_new_yuv_picture. All have the first one's size and colours. */
bool fp_encoder_add(fp_encoder *encoder, AVFrame *picture, fp_error *error);

/* Call it after the last picture. The file is then complete, but not published. */
bool fp_encoder_finish(fp_encoder *encoder, fp_error *error);

/* Leaves it zeroed. */
void fp_encoder_free(fp_encoder *encoder);

#endif
