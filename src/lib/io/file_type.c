#include "lib/io/file_type.h"

#define COMPRESSED(kind)                                                                         \
    "a compressed (" kind ") file is not read: decompress it first, or pipe a list through its " \
    "decompressor; a plain .tar is read in place"

enum { CHECKED_BYTES = 512 };

static bool has_control_characters(fp_text head) {
    for (size_t i = 0; i < FP_MIN(head.size, CHECKED_BYTES); i++)
        if ((uint8_t)head.data[i] < ' ' && !fp_is_space(head.data[i]))
            return true;
    return false;
}

bool fp_is_binary(fp_text head) {
    bool is_utf16 = fp_text_starts(head, "\xff\xfe") || fp_text_starts(head, "\xfe\xff");
    return !is_utf16 && has_control_characters(head);
}

bool fp_starts_as_parquet(fp_text head) {
    return fp_text_starts(head, FP_PARQUET_MAGIC) ||
           fp_text_starts(head, FP_ENCRYPTED_PARQUET_MAGIC);
}

bool fp_is_lfs_pointer(fp_text head) {
    return fp_text_starts(head, "version https://git-lfs");
}

const char *fp_still_codec(fp_text head) {
    static const struct {
        size_t offset;
        fp_text magic;
        const char *codec;
    } kinds[] = {
        {0, FP_LITERAL("\xff\xd8\xff"), "mjpeg"},
        {0, FP_LITERAL("\x89PNG"), "png"},
        {0, FP_LITERAL("BM"), "bmp"},
        {8, FP_LITERAL("WEBPVP8"), "webp"},
        {0, FP_LITERAL("II*\0"), "tiff"},
        {0, FP_LITERAL("MM\0*"), "tiff"},
    };
    for (size_t i = 0; i < FP_COUNT(kinds); i++) {
        fp_text magic = kinds[i].magic;
        if (head.size >= kinds[i].offset + magic.size &&
            !memcmp(head.data + kinds[i].offset, magic.data, magic.size))
            return kinds[i].codec;
    }
    return NULL;
}

const char *fp_advice_for_file_type(fp_text head) {
    static const struct {
        const char *magic, *advice;
    } kinds[] = {
        {FP_PARQUET_MAGIC, "a Parquet file: give it to --from, or as a PATH that ends in .parquet"},
        {"PK\3\4",
         "a spreadsheet workbook or a ZIP: save the sheet as CSV, or give the ZIP to probe or "
         "sample as a PATH whose name ends in .zip"},
        {"\xd0\xcf\x11\xe0", "a spreadsheet workbook is not read: save the sheet as CSV"},
        {"\x1f\x8b\x08", COMPRESSED("gzip")},
        {"BZh9", COMPRESSED("bzip2")},
        {"\xfd\x37zXZ", COMPRESSED("xz")},
        {"\x28\xb5\x2f\xfd", COMPRESSED("zstd")},
    };
    /* The first path of a text list may start with one of these magics, but a text has no control
     * characters. */
    bool binary = has_control_characters(head);
    for (size_t i = 0; binary && i < FP_COUNT(kinds); i++)
        if (fp_text_starts(head, kinds[i].magic))
            return kinds[i].advice;
    return NULL;
}
