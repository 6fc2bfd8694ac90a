/* ASF and WMV. Objects are known by the first halves of their GUIDs. */
#include "lib/container/container.h"

static bool detect(fp_bytes head) {
    return fp_text_starts(fp_bytes_text(head), "\x30\x26\xb2\x75\x8e\x66\xcf\x11");
}

/* Looks for the Content Encryption Object, or its extended form. */
static bool is_encrypted(fp_reader *reader) {
    static const char *const objects[] = {"\xfb\xb3\x11\x22\x23\xbd\xd2\x11",
                                          "\x14\xe6\x8a\x29\x22\x26\x17\x4c"};
    fp_bytes head = fp_reader_head(reader);
    for (size_t i = 0; i < FP_COUNT(objects); i++)
        if (memmem(head.data, head.size, objects[i], strlen(objects[i])))
            return true;
    return false;
}

const fp_container fp_asf_container = {.detect = detect, .is_encrypted = is_encrypted};
