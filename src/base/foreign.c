#include "base/foreign.h"

#include "base/text.h"

#define COMPRESSED(kind)                                                                         \
    "a compressed (" kind ") file is not read: decompress it first, or pipe a list through its " \
    "decompressor; a plain .tar is read in place"

const char *fp_foreign_advice(fp_text head) {
    static const struct {
        const char *magic, *advice;
    } kinds[] = {
        {"PAR1", "Parquet is not read: convert it with duckdb -c \"COPY (FROM 'in.parquet') TO "
                 "'out.jsonl' (FORMAT json)\""},
        {"PK\3\4", "a spreadsheet workbook or zip archive is not read: save the sheet as CSV, or "
                   "unpack the archive"},
        {"\xd0\xcf\x11\xe0", "a spreadsheet workbook is not read: save the sheet as CSV"},
        {"\x1f\x8b\x08", COMPRESSED("gzip")},
        {"BZh9", COMPRESSED("bzip2")},
        {"\xfd\x37zXZ", COMPRESSED("xz")},
        {"\x28\xb5\x2f\xfd", COMPRESSED("zstd")},
    };
    /* A list's first name may start like one of these, but no control character follows. */
    bool binary = head.size <= 4;
    for (size_t i = 0; i < FP_MIN(head.size, 256); i++)
        binary |= (uint8_t)head.data[i] < 0x20 && !fp_is_space(head.data[i]);
    for (size_t i = 0; binary && i < FP_COUNT(kinds); i++)
        if (fp_text_starts(head, kinds[i].magic))
            return kinds[i].advice;
    return NULL;
}
