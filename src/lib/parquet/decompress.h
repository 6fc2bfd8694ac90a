/* The codecs of Parquet's pages. */
#ifndef FP_PARQUET_DECOMPRESS_H
#define FP_PARQUET_DECOMPRESS_H

#include "lib/util/bytes.h"
#include "lib/util/error.h"

/* Fails for one that is not read, by its name. */
bool fp_check_page_codec(int codec, fp_error *error);

/* With a codec that has passed that check, and is not FP_UNCOMPRESSED. Returns whether the bytes
 * come to exactly `size`. */
bool fp_decompress(int codec, fp_bytes packed, uint8_t *out, size_t size);

#endif
