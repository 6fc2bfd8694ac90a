/* Pictures as PNG and JPEG files. */
#ifndef FP_CLI_PICTURES_ENCODE_H
#define FP_CLI_PICTURES_ENCODE_H

#include "lib/util/error.h"
#include "lib/video/image.h"
#include "text/buffer.h"

/* Replaces the contents of `out`. */
bool fp_encode_image(const fp_image *image, bool jpeg, fp_buffer *out, fp_error *error);

#endif
