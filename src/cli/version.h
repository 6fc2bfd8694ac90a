/* What the program runs on. */
#ifndef FP_CLI_VERSION_H
#define FP_CLI_VERSION_H

#include "text/buffer.h"

/* Appends the versions of the FFmpeg libraries in use. */
void fp_put_ffmpeg_version(fp_buffer *out);

#endif
