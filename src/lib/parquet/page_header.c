#include "lib/parquet/page_header.h"

#include <stdlib.h>

#include "lib/parquet/spec.h"
#include "lib/parquet/thrift.h"
#include "lib/util/limits.h"

/* A header has no stated size, and its statistics may hold whole values. */
enum { FIRST_READ = 512, GROWTH = 8 };

static void take_details(fp_page_header *header, const fp_thrift_numbers *details) {
    if (header->type != FP_DATA_PAGE_V2) {
        header->entries = details->of[FP_V1_ENTRIES];
        header->encoding = (int)details->of[FP_V1_ENCODING];
        header->definition_encoding = (int)details->of[FP_V1_DEFINITION_ENCODING];
        header->repetition_encoding = (int)details->of[FP_V1_REPETITION_ENCODING];
        return;
    }
    header->entries = details->of[FP_V2_ENTRIES];
    header->encoding = (int)details->of[FP_V2_ENCODING];
    header->definition_bytes = details->of[FP_V2_DEFINITION_BYTES];
    header->repetition_bytes = details->of[FP_V2_REPETITION_BYTES];
    if (details->has[FP_V2_IS_COMPRESSED])
        header->is_compressed = details->of[FP_V2_IS_COMPRESSED];
}

static bool is_size(int64_t number) {
    return number >= 0 && number <= INT32_MAX;
}

/* `end` is where the bytes of `thrift` end in the file. */
static bool parse(fp_thrift *thrift, int64_t end, fp_page_header *header) {
    fp_thrift_numbers numbers = {0}, details = {0};
    for (fp_thrift_field field = {0}; fp_thrift_next(thrift, &field);) {
        if (field.id == FP_PAGE_DATA || field.id == FP_PAGE_DICTIONARY ||
            field.id == FP_PAGE_DATA_V2)
            details = fp_thrift_read_numbers(thrift, field.type);
        else
            fp_thrift_keep(thrift, field, &numbers);
    }
    int64_t stored_size = numbers.of[FP_PAGE_STORED_SIZE];
    if (thrift->has_failed || !numbers.has[FP_PAGE_STORED_SIZE] || !is_size(stored_size))
        return false;
    int64_t start = end - (int64_t)thrift->rest.size;
    *header = (fp_page_header){.type = (int)numbers.of[FP_PAGE_TYPE],
                               .start = start,
                               .end = start + stored_size,
                               .size = numbers.of[FP_PAGE_SIZE],
                               .has_crc = numbers.has[FP_PAGE_CRC],
                               .is_compressed = true,
                               .crc = (uint32_t)numbers.of[FP_PAGE_CRC]};
    take_details(header, &details);
    if (!is_size(header->size) || !is_size(header->entries))
        return false;
    if (!is_size(header->definition_bytes) || !is_size(header->repetition_bytes))
        return false;
    return header->definition_bytes + header->repetition_bytes <= FP_MIN(header->size, stored_size);
}

static bool read_into(fp_byte_array *memory, fp_source *file, int64_t position,
                      fp_page_header *header, fp_error *error) {
    for (size_t size = FIRST_READ; size <= FP_MAX_PAGE_HEADER_BYTES; size *= GROWTH) {
        if (!FP_TRY_RESERVE(memory, size))
            return fp_out_of_memory(error);
        size_t got = fp_source_read(file, position, memory->at, size);
        if (file->failure)
            return fp_fail_to_read(file, error);
        fp_thrift thrift = {.rest = {memory->at, got}};
        if (parse(&thrift, position + (int64_t)got, header) && header->end <= file->size)
            return true;
        if (!thrift.ran_out || got < size)
            break;
    }
    return fp_fail(error, FP_CORRUPT, "a page's header is damaged");
}

bool fp_page_header_read(fp_source *file, int64_t position, fp_page_header *header,
                         fp_error *error) {
    fp_byte_array memory = {0};
    file->failure = 0;
    bool ok = read_into(&memory, file, position, header, error);
    free(memory.at);
    return ok;
}
