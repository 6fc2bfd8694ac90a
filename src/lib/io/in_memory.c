#include "lib/io/in_memory.h"

#include <string.h>

static int64_t read_at(const fp_source *source, int64_t position, void *data, size_t size) {
    memcpy(data, (const char *)source->handle + position, size);
    return (int64_t)size;
}

static const fp_storage storage = {.read_at = read_at};

fp_source fp_source_of_memory(const void *data, size_t size) {
    return (fp_source){.storage = &storage, .handle = (void *)data, .size = (int64_t)size};
}
