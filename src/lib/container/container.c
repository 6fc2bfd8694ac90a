#include "lib/container/container.h"

#include "registered.h"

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
