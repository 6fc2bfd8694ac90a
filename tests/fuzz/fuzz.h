#ifndef FP_TESTS_FUZZ_H
#define FP_TESTS_FUZZ_H

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/io/file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void require(bool condition) {
    if (!condition)
        abort();
}

/* The bytes as a file, valid until the next call. */
static inline fp_source file_of(const uint8_t *data, size_t size) {
    static int descriptor = -1;
    if (descriptor < 0)
        descriptor = memfd_create("input", 0);
    require(!ftruncate(descriptor, 0) && pwrite(descriptor, data, size, 0) == (ssize_t)size);
    return (fp_source){.descriptor = descriptor, .size = (int64_t)size};
}

#endif
