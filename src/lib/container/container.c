#include "lib/container/container.h"

#include "registered.h"

void fp_index_reset(fp_index *index) {
    fp_index_entries entries = {.at = index->entries.at, .capacity = index->entries.capacity};
    memset(index, 0, offsetof(fp_index, inspector));
    index->entries = entries;
}

bool fp_index_add(fp_index *index, fp_source *source, int64_t offset, int64_t size, int64_t time) {
    fp_index_entries *entries = &index->entries;
    if (size <= 0 || size > FP_MAX_ENTRY_SIZE)
        return fp_decline(index, "a packet that is empty or too large");
    if (time < 0 || time > FP_MAX_INDEX_TIME)
        return fp_decline(index, "a packet's time out of range");
    if (entries->count == FP_MAX_INDEX_ENTRIES)
        return fp_decline(index, "too many packets");
    if (!FP_TRY_RESERVE(entries, 1))
        return fp_decline_for_memory(index, source);
    fp_index_entry *entry = &entries->at[entries->count++];
    *entry = (fp_index_entry){
        .offset = offset, .decode_time = time, .size = (uint32_t)size & FP_MAX_ENTRY_SIZE};
    index->end = entries->count;
    return index->check(index->context, entry);
}

void fp_index_start_codec(fp_index *index, const char *codec, fp_bytes extradata) {
    index->codec = codec;
    fp_inspector_start(&index->inspector, codec, extradata);
}

int fp_index_reorder_depth(const fp_index *index) {
    fp_reorder_window window = {0};
    int most = 0;
    for (size_t i = index->first; i < index->end; i++) {
        int depth = fp_reorder_window_add(&window, fp_entry_time(&index->entries.at[i]));
        most = FP_MAX(most, depth);
    }
    return most;
}

#define DECLARE(name) extern const fp_container fp_##name##_container;
#define LIST(name) &fp_##name##_container,
FP_EACH_CONTAINER(DECLARE)
static const fp_container *const containers[] = {FP_EACH_CONTAINER(LIST)};

const fp_container fp_other_container = {0};

const fp_container *fp_container_of(fp_bytes head) {
    for (size_t i = 0; head.size >= FP_SHORTEST_HEAD && i < FP_COUNT(containers); i++)
        if (containers[i]->detect(head))
            return containers[i];
    return &fp_other_container;
}

const fp_container *fp_container_of_demuxer(const char *names) {
    for (size_t i = 0; i < FP_COUNT(containers); i++) {
        const fp_container *container = containers[i];
        if (container->may_escape_detect &&
            fp_text_find_word(names, ',', fp_text_of(container->demuxer)) >= 0)
            return container;
    }
    return &fp_other_container;
}
