/* Pictures as PNG and JPEG files. */
#ifndef FP_MEDIA_ENCODE_H
#define FP_MEDIA_ENCODE_H

#include "base/buffer.h"
#include "base/error.h"
#include "base/image.h"

/* Replaces the contents of `out`. */
bool fp_encode_image(const fp_image *image, bool jpeg, fp_buffer *out, fp_error *error);

#endif
