#include "lib/parquet/page.h"

#include <stdlib.h>
#include <zlib.h>

#include "lib/io/slice.h"
#include "lib/parquet/decompress.h"
#include "lib/parquet/spec.h"
#include "lib/util/limits.h"

enum { LENGTH_SIZE = 4 };

static int64_t read_at(const fp_source *plain, int64_t position, void *data, size_t size) {
    fp_page *page = plain->handle;
    if (page->is_loaded) {
        memcpy(data, page->memory.at + position, size);
        return (int64_t)size;
    }
    if (page->codec == FP_SNAPPY)
        return fp_snappy_read_at(&page->blocks, position, data, size);
    return page->stored.storage->read_at(&page->stored, position, data, size);
}

static const fp_storage storage = {.read_at = read_at};

void fp_page_start(fp_page *page, fp_source *file, const fp_page_header *header, int codec) {
    if (page->file == file && page->header.start == header->start)
        return;
    int64_t levels = header->repetition_bytes + header->definition_bytes;
    page->header = *header;
    page->file = file;
    page->codec = header->is_compressed ? codec : FP_UNCOMPRESSED;
    page->stored =
        fp_source_slice(file, header->start + levels, header->end - header->start - levels);
    page->plain = (fp_source){.storage = &storage,
                              .size = page->codec == FP_UNCOMPRESSED ? page->stored.size
                                                                     : header->size - levels,
                              .remote_fault = file->remote_fault,
                              .handle = page};
    page->is_loaded = page->is_damaged = false;
    page->first_value = 0;
    page->value_starts.count = 0;
    fp_snappy_start(&page->blocks, &page->stored, page->plain.size);
}

/* All that follows the header, in steps that each count as progress. */
static bool read_stored(fp_page *page, fp_byte_array *bytes, fp_error *error) {
    enum { STEP = 16 << 20 };
    const fp_page_header *header = &page->header;
    size_t size = (size_t)(header->end - header->start);
    bytes->count = 0;
    if (!FP_TRY_RESERVE(bytes, size))
        return fp_out_of_memory(error);
    page->file->failure = 0;
    for (size_t got = 1; got && bytes->count < size; bytes->count += got)
        got = fp_source_read(page->file, header->start + (int64_t)bytes->count,
                             bytes->at + bytes->count, FP_MIN(size - bytes->count, STEP));
    if (page->file->failure)
        return fp_fail_to_read(page->file, error);
    if (bytes->count < size)
        return fp_fail_on_page(error);
    if (header->has_crc && crc32(0, bytes->at, (uInt)size) != header->crc)
        return fp_fail(error, FP_CORRUPT, "a page does not match its checksum");
    return true;
}

static bool load_through(fp_page *page, fp_byte_array *input, fp_error *error) {
    size_t size = (size_t)page->plain.size, stored_size = (size_t)page->stored.size;
    if (!read_stored(page, input, error))
        return false;
    fp_bytes stored = {input->at + input->count - stored_size, stored_size};
    page->memory.count = 0;
    if (page->codec == FP_UNCOMPRESSED) {
        memmove(page->memory.at, stored.data, size);
    } else {
        if (!FP_TRY_RESERVE(&page->memory, size))
            return fp_out_of_memory(error);
        if (!fp_decompress(page->codec, stored, page->memory.at, size))
            return fp_fail_on_page(error);
    }
    page->memory.count = size;
    return true;
}

bool fp_page_load(fp_page *page, fp_error *error) {
    if (page->is_loaded)
        return true;
    if (page->is_damaged)
        return fp_fail_on_page(error);
    if (FP_MAX(page->plain.size, page->stored.size) > FP_MAX_PAGE_BYTES)
        return fp_fail(error, FP_UNSUPPORTED,
                       "a page is past the limit of %d MiB: write smaller row groups",
                       FP_MAX_PAGE_BYTES >> 20);
    fp_byte_array packed = {0};
    fp_byte_array *input = page->codec == FP_UNCOMPRESSED ? &page->memory : &packed;
    page->is_loaded = load_through(page, input, error);
    page->is_damaged = !page->is_loaded && error->cause == FP_CORRUPT;
    free(packed.at);
    return page->is_loaded;
}

bool fp_page_reach(fp_page *page, int64_t end, fp_error *error) {
    if (end > page->plain.size)
        return fp_fail_on_page(error);
    if (page->is_loaded || page->codec == FP_UNCOMPRESSED)
        return true;
    page->stored.failure = 0;
    if (page->codec == FP_SNAPPY && fp_snappy_reach(&page->blocks, end))
        return true;
    if (page->stored.failure)
        return fp_fail_to_read(&page->stored, error);
    return fp_page_load(page, error);
}

bool fp_page_read(fp_page *page, int64_t position, void *data, size_t size, fp_error *error) {
    if (!fp_page_reach(page, position + (int64_t)size, error))
        return false;
    page->plain.failure = 0;
    page->plain.heartbeat = page->file->heartbeat;
    if (fp_source_read(&page->plain, position, data, size) == size)
        return true;
    return page->plain.failure ? fp_fail_to_read(&page->plain, error) : fp_fail_on_page(error);
}

/* Adds the start of the next value, which is the end of the one before. */
static bool add_value_start(fp_page *page, fp_error *error) {
    fp_ints *starts = &page->value_starts;
    int64_t start = page->first_value;
    if (starts->count) {
        uint8_t length[LENGTH_SIZE];
        start = starts->at[starts->count - 1];
        if (page->is_loaded && start + LENGTH_SIZE <= page->plain.size)
            memcpy(length, page->memory.at + start, sizeof length);
        else if (!fp_page_read(page, start, length, sizeof length, error))
            return false;
        start += LENGTH_SIZE + (int64_t)fp_le32(length);
    }
    if (start > page->plain.size)
        return fp_fail_on_page(error);
    return fp_ints_try_add(starts, start) || fp_out_of_memory(error);
}

bool fp_page_find_value(fp_page *page, size_t width, int64_t number, fp_range *place,
                        fp_error *error) {
    const fp_ints *starts = &page->value_starts;
    if (number >= page->header.entries)
        return fp_fail_on_page(error);
    if (width) {
        int64_t start = page->first_value + number * (int64_t)width;
        *place = (fp_range){.start = start, .end = start + (int64_t)width};
    } else {
        while ((int64_t)starts->count < number + 2)
            if (!add_value_start(page, error))
                return false;
        *place =
            (fp_range){.start = starts->at[number] + LENGTH_SIZE, .end = starts->at[number + 1]};
    }
    return fp_page_reach(page, place->end, error);
}

void fp_page_free(fp_page *page) {
    free(page->memory.at);
    fp_snappy_free(&page->blocks);
    fp_ints_free(&page->value_starts);
}
