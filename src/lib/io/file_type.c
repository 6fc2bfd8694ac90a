#include "lib/io/file_type.h"

#define COMPRESSED(kind)                                                                         \
    "a compressed (" kind ") file is not read: decompress it first, or pipe a list through its " \
    "decompressor; a plain .tar is read in place"

enum { TELLING_BYTES = 512 };

static bool has_control_characters(fp_text head) {
    for (size_t i = 0; i < FP_MIN(head.size, TELLING_BYTES); i++)
        if ((uint8_t)head.data[i] < ' ' && !fp_is_space(head.data[i]))
            return true;
    return false;
}

bool fp_is_binary(fp_text head) {
    bool is_utf16 = fp_text_starts(head, "\xff\xfe") || fp_text_starts(head, "\xfe\xff");
    return !is_utf16 && has_control_characters(head);
}

const char *fp_advice_for_file_type(fp_text head) {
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
    bool binary = has_control_characters(head);
    for (size_t i = 0; binary && i < FP_COUNT(kinds); i++)
        if (fp_text_starts(head, kinds[i].magic))
            return kinds[i].advice;
    return NULL;
}
