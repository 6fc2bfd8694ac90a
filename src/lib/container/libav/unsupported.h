/* Videos that may well be sound, but that this FFmpeg cannot decode. Each failure names why. */
#ifndef FP_CONTAINER_LIBAV_UNSUPPORTED_H
#define FP_CONTAINER_LIBAV_UNSUPPORTED_H

#include "lib/container/libav/demux.h"
#include "lib/util/text.h"

#define FP_ENCRYPTED "it is encrypted"

/* Fails for a codec, by FFmpeg's name for it, that has no decoder. */
bool fp_check_codec(const char *name, fp_error *error);

/* Fails where the demuxer's stream is encrypted or has no decoder. */
bool fp_check_stream(const fp_demux *demux, fp_error *error);

bool fp_is_animated_webp(fp_text head);

#endif
