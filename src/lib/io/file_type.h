/* Recognises files that are not videos by `head`, their first bytes. */
#ifndef FP_IO_FILE_TYPE_H
#define FP_IO_FILE_TYPE_H

#include "lib/util/text.h"

#define FP_PARQUET_MAGIC "PAR1"
#define FP_ENCRYPTED_PARQUET_MAGIC "PARE"
enum { FP_PARQUET_MAGIC_SIZE = 4 };

/* True unless the bytes look like text: UTF-8, a legacy encoding, or UTF-16 with a BOM. */
bool fp_is_binary(fp_text head);

bool fp_starts_as_parquet(fp_text head);

/* Whether it is the small text file that Git LFS leaves in place of a file not yet downloaded. */
bool fp_is_lfs_pointer(fp_text head);

/* FFmpeg's name for the codec of a still image; NULL if the file is not an image. */
const char *fp_still_codec(fp_text head);

/* For a Parquet file, a ZIP, a spreadsheet or a compressed file: a message that says what the file
 * is and what to do with it. NULL for anything else. */
const char *fp_advice_for_file_type(fp_text head);

#endif
