#include "lib/io/source.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <zlib.h>

#include "lib/util/array.h"
#include "lib/util/error.h"
#include "lib/util/hash.h"

static void beat(fp_source *source) {
    if (!source->failure && !fp_beat(source->heartbeat))
        source->failure = ECANCELED;
}

/* This and the next two functions leave errno as it was, because libav reports a failed allocation
 * only through errno. */
void fp_source_beat(fp_source *source) {
    int before = errno;
    beat(source);
    errno = before;
}

size_t fp_source_read(fp_source *source, int64_t position, void *data, size_t size) {
    if (position < 0 || position >= source->size)
        return 0;
    size = FP_MIN(size, (size_t)(source->size - position));
    int before = errno;
    size_t done = 0;
    while (done < size && !source->failure) {
        int64_t got = source->storage->read_at(source, position + (int64_t)done,
                                               (char *)data + done, size - done);
        if (!got)
            break;
        if (got > 0)
            done += (size_t)got;
        else if (got != -EINTR)
            source->failure = (int)-got;
    }
    beat(source);
    errno = before;
    return done;
}

void fp_source_prefetch_ends(fp_source *source) {
    if (!source->storage->prefetch_ends || source->failure)
        return;
    int before = errno;
    source->failure = source->storage->prefetch_ends(source, 0, source->size);
    errno = before;
}

bool fp_source_matches_crc(fp_source *source) {
    if (!source->has_crc)
        return true;
    uint8_t bytes[64 << 10];
    uLong crc = 0;
    size_t got = 1;
    for (int64_t position = 0; got; position += (int64_t)got) {
        got = fp_source_read(source, position, bytes, sizeof bytes);
        crc = crc32_z(crc, bytes, got);
    }
    return source->failure || crc == source->crc;
}

bool fp_fail_to_read(const fp_source *source, fp_error *error) {
    if (source->failure == ENOMEM)
        return fp_out_of_memory(error);
    if (source->failure == ECANCELED && source->heartbeat.call)
        return fp_fail_on_cancel(error);
    if (source->remote_fault && source->remote_fault->cause != FP_OK)
        return fp_fail(error, FP_UNREADABLE, "%s", source->remote_fault->message);
    return fp_fail(error, FP_UNREADABLE, "%s", strerror(source->failure));
}

uint64_t fp_version_from(const int64_t *numbers, size_t count) {
    return XXH3_64bits(numbers, count * sizeof *numbers) | 1;
}

uint64_t fp_label_hash(const fp_version_label *label) {
    return XXH3_64bits(label->text, strlen(label->text)) | 1;
}

void fp_source_close(fp_source *source) {
    if (source->storage && source->storage->close)
        source->storage->close(source);
    source->storage = NULL;
}

static int64_t read_memory(const fp_source *source, int64_t position, void *data, size_t size) {
    memcpy(data, (const char *)source->handle + position, size);
    return (int64_t)size;
}

static const fp_storage memory_storage = {.read_at = read_memory};

fp_source fp_source_of_memory(const void *data, size_t size) {
    return (fp_source){.storage = &memory_storage, .handle = (void *)data, .size = (int64_t)size};
}

/* An impossible count or an early end is a failed read. Otherwise the bytes read so far would be
 * taken for a truncated video. */
static int64_t read_by_callback(const fp_source *source, int64_t position, void *data,
                                size_t size) {
    const fp_read_callbacks *callbacks = source->handle;
    int64_t got = callbacks->read_at(callbacks->context, position, data, size);
    return !got || got > (int64_t)size || got < -INT_MAX ? -EIO : got;
}

static const fp_storage callback_storage = {.read_at = read_by_callback};

fp_source fp_source_of_callbacks(fp_read_callbacks *callbacks) {
    return (fp_source){.storage = &callback_storage, .handle = callbacks, .size = callbacks->size};
}

/* Calls the storage directly, so that a failed read sets the slice's `failure` and leaves the whole
 * source usable. */
static int64_t read_slice(const fp_source *slice, int64_t position, void *data, size_t size) {
    const fp_source *whole = slice->handle;
    position += slice->offset;
    if (position >= whole->size)
        return 0;
    return whole->storage->read_at(whole, position, data,
                                   FP_MIN(size, (size_t)(whole->size - position)));
}

static int prefetch_slice_ends(const fp_source *slice, int64_t start, int64_t size) {
    const fp_source *whole = slice->handle;
    if (!whole->storage->prefetch_ends)
        return 0;
    return whole->storage->prefetch_ends(whole, slice->offset + start, size);
}

static const fp_storage slice_storage = {.read_at = read_slice,
                                         .prefetch_ends = prefetch_slice_ends};

fp_source fp_source_slice(fp_source *whole, int64_t offset, int64_t size) {
    const int64_t numbers[] = {(int64_t)whole->version, offset};
    return (fp_source){.storage = &slice_storage,
                       .size = size,
                       .version = whole->version ? fp_version_from(numbers, FP_COUNT(numbers)) : 0,
                       .identity = whole->identity,
                       .heartbeat = whole->heartbeat,
                       .remote_fault = whole->remote_fault,
                       .handle = whole,
                       .offset = offset};
}
