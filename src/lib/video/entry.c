#include "lib/video/entry.h"

static fp_bytes read_part(void *context, size_t offset, size_t size) {
    fp_entry_packet *opened = context;
    int64_t position = opened->offset + (int64_t)offset;
    /* VP9 is read from a packet's end back. Turning the reader would lose what it holds ahead. */
    bool turns_back = opened->is_walked && offset && position < opened->reader->recent_start;
    if (turns_back && size <= sizeof opened->passed) {
        size_t got = fp_source_read(opened->reader->source, position, opened->passed, size);
        return (fp_bytes){opened->passed, got};
    }
    fp_bytes bytes = opened->is_walked ? fp_reader_walk(opened->reader, position, size)
                                       : fp_reader_get(opened->reader, position, size, 0);
    bytes.size = FP_MIN(bytes.size, size);
    return bytes;
}

bool fp_entry_packet_start(fp_entry_packet *opened, fp_reader *reader, const fp_index_entry *entry,
                           bool is_walked) {
    size_t size = FP_MIN((size_t)entry->size, sizeof opened->head);
    opened->reader = reader;
    opened->offset = entry->offset;
    opened->is_walked = is_walked;
    fp_bytes head = read_part(opened, 0, size);
    if (head.size < size)
        return false;
    /* The next read may take the reader's copy away. A constant size needs no call. */
    if (size == sizeof opened->head)
        memcpy(opened->head, head.data, sizeof opened->head);
    else
        memcpy(opened->head, head.data, size);
    opened->packet = (fp_packet){.bytes = {opened->head, size},
                                 .full_size = entry->size,
                                 .marked_key = entry->key,
                                 .read = read_part,
                                 .context = opened};
    return true;
}
