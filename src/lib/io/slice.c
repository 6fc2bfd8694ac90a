#include "lib/io/slice.h"

#include "lib/util/memory.h"

/* Past the whole's own `failure`, so that a failed read costs this slice alone. */
static int64_t read_at(const fp_source *slice, int64_t position, void *data, size_t size) {
    const fp_source *whole = slice->handle;
    position += slice->offset;
    if (position >= whole->size)
        return 0;
    return whole->storage->read_at(whole, position, data,
                                   FP_MIN(size, (size_t)(whole->size - position)));
}

static int expect_video(const fp_source *slice, int64_t start, int64_t size) {
    const fp_source *whole = slice->handle;
    if (!whole->storage->expect_video)
        return 0;
    return whole->storage->expect_video(whole, slice->offset + start, size);
}

static const fp_storage storage = {.read_at = read_at, .expect_video = expect_video};

fp_source fp_source_slice(fp_source *whole, int64_t offset, int64_t size) {
    const int64_t numbers[] = {(int64_t)whole->version, offset};
    return (fp_source){.storage = &storage,
                       .size = size,
                       .version = whole->version ? fp_version_from(numbers, FP_COUNT(numbers)) : 0,
                       .identity = whole->identity,
                       .heartbeat = whole->heartbeat,
                       .remote_fault = whole->remote_fault,
                       .handle = whole,
                       .offset = offset};
}
