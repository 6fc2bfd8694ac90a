#include "lib/io/callback.h"

#include <errno.h>
#include <limits.h>

/* A count that cannot be right, or an early end, is a failed read: the bytes before it would pass
 * for a truncated video. */
static int64_t read_at(const fp_source *source, int64_t position, void *data, size_t size) {
    const fp_read_callbacks *callbacks = source->handle;
    int64_t got = callbacks->read_at(callbacks->context, position, data, size);
    return !got || got > (int64_t)size || got < -INT_MAX ? -EIO : got;
}

static const fp_storage storage = {.read_at = read_at};

fp_source fp_source_of_callbacks(fp_read_callbacks *callbacks) {
    return (fp_source){.storage = &storage, .handle = callbacks, .size = callbacks->size};
}
