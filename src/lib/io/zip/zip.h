/* ZIP archives, as PKWARE's APPNOTE.TXT describes them. */
#ifndef FP_IO_ZIP_ZIP_H
#define FP_IO_ZIP_ZIP_H

#include "lib/io/archive.h"
#include "lib/util/bytes.h"

#define FP_ZIP_LOCAL_MAGIC "PK\3\4"

/* The header before each member, which its name and its extra fields follow. */
enum {
    FP_ZIP_LOCAL_FLAGS = 6,
    FP_ZIP_LOCAL_METHOD = 8,
    FP_ZIP_LOCAL_CRC = 14,
    FP_ZIP_LOCAL_STORED_SIZE = 18,
    FP_ZIP_LOCAL_PLAIN_SIZE = 22,
    FP_ZIP_LOCAL_NAME_SIZE = 26,
    FP_ZIP_LOCAL_EXTRA_SIZE = 28,
    FP_ZIP_LOCAL_SIZE = 30,
};

enum { FP_ZIP_IS_ENCRYPTED = 1 << 0, FP_ZIP_SIZES_FOLLOW = 1 << 3, FP_ZIP_NAME_IS_UTF8 = 1 << 11 };

/* An fp_archive_format's read_members. A member's offset is the end of its header's fixed part,
 * and its size the one that it has once inflated. */
bool fp_zip_read_members(fp_source *file, fp_members *members, fp_error *error);

#endif
