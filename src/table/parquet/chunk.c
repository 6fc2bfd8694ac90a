#include "table/parquet/chunk.h"

#include <stdlib.h>
#include <zlib.h>

#include "framepick.h"
#include "lib/parquet/spec.h"
#include "lib/util/hash.h"

static void put_varint(fp_buffer *out, uint64_t value) {
    uint8_t bytes[FP_LONGEST_VARINT];
    fp_put(out, bytes, fp_write_varint(bytes, value));
}

static void put_field_head(fp_struct_out *to, int id, int type) {
    fp_put_char(to->out, (char)((id - to->latest_id) * 16 + type));
    to->latest_id = id;
}

void fp_put_i32_field(fp_struct_out *to, int id, int64_t value) {
    put_field_head(to, id, FP_THRIFT_I32);
    put_varint(to->out, fp_to_zigzag(value));
}

void fp_put_i64_field(fp_struct_out *to, int id, int64_t value) {
    put_field_head(to, id, FP_THRIFT_I64);
    put_varint(to->out, fp_to_zigzag(value));
}

void fp_put_text_element(fp_buffer *out, fp_text text) {
    put_varint(out, text.size);
    fp_put_text(out, text);
}

void fp_put_text_field(fp_struct_out *to, int id, fp_text text) {
    put_field_head(to, id, FP_THRIFT_BINARY);
    fp_put_text_element(to->out, text);
}

void fp_put_list_head(fp_struct_out *to, int id, int element_type, size_t count) {
    put_field_head(to, id, FP_THRIFT_LIST);
    fp_put_char(to->out, (char)((int)FP_MIN(count, FP_THRIFT_LONG_LIST) * 16 + element_type));
    if (count >= FP_THRIFT_LONG_LIST)
        put_varint(to->out, count);
}

fp_struct_out fp_start_struct_field(fp_struct_out *to, int id) {
    put_field_head(to, id, FP_THRIFT_STRUCT);
    return (fp_struct_out){.out = to->out};
}

void fp_end_struct(const fp_struct_out *to) {
    fp_put_char(to->out, FP_THRIFT_STOP);
}

enum { LENGTH_SIZE = 4, GROUP = 8, MOST_DISTINCT = 1 << 16, SLOTS = 2 * MOST_DISTINCT };

/* An array of numbers that are each `width` bytes: 1 or 2. */
typedef struct {
    const void *at;
    size_t count, width;
} numbers;

static uint32_t number_at(numbers all, size_t place) {
    return all.width == 1 ? ((const uint8_t *)all.at)[place] : ((const uint16_t *)all.at)[place];
}

/* Bit-packs the numbers in groups of eight. The last group is padded with zeros. */
static void put_packed(fp_buffer *out, numbers all, int width) {
    uint32_t bits = 0;
    int filled = 0;
    for (size_t i = 0; i < all.count || i % GROUP; i++) {
        bits |= (i < all.count ? number_at(all, i) : 0) << filled;
        for (filled += width; filled >= 8; filled -= 8, bits >>= 8)
            fp_put_char(out, (char)bits);
    }
}

/* Appends all numbers as one run: run-length encoded if they are equal, else bit-packed. */
static void put_run(fp_buffer *out, numbers all, int width) {
    bool is_constant =
        !memcmp(all.at, (const char *)all.at + all.width, (all.count - 1) * all.width);
    if (is_constant) {
        put_varint(out, 2 * all.count);
        fp_put(out, &(uint32_t){htole32(number_at(all, 0))}, (size_t)(width + 7) / 8);
        return;
    }
    put_varint(out, 2 * ((all.count + GROUP - 1) / GROUP) + 1);
    put_packed(out, all, width);
}

static void put_levels(fp_buffer *out, const fp_buffer *levels, int highest) {
    size_t start = out->size;
    if (!highest)
        return;
    fp_put(out, &(uint32_t){0}, LENGTH_SIZE);
    put_run(out, (numbers){levels->data, levels->size, 1}, fp_bit_width((uint64_t)highest));
    uint32_t size = htole32((uint32_t)(out->size - start - LENGTH_SIZE));
    memcpy(out->data + start, &size, sizeof size);
}

typedef struct {
    fp_buffer values; /* the distinct values, in the plain encoding */
    size_t count;
    uint16_t *places; /* the dictionary index of each of the chunk's values */
} dictionary;

typedef struct {
    uint32_t start, size; /* in the chunk's values; a size of 0 marks a free slot */
    uint16_t place;
} slot;

static fp_text value_at(const fp_chunk_out *chunk, size_t offset) {
    const char *at = chunk->values.data + offset;
    if (chunk->type == FP_PHYSICAL_BYTES)
        return (fp_text){at, LENGTH_SIZE + fp_le32((const uint8_t *)at)};
    return (fp_text){at, sizeof(int64_t)};
}

/* Returns false if there are too many distinct values. */
static bool fill_dictionary(const fp_chunk_out *chunk, dictionary *found, slot *slots,
                            size_t slot_count) {
    for (size_t i = 0, offset = 0; i < chunk->value_count; i++) {
        fp_text value = value_at(chunk, offset);
        offset += value.size;
        slot *at = &slots[XXH3_64bits(value.data, value.size) % slot_count];
        while (at->size &&
               !fp_text_equal(value, (fp_text){chunk->values.data + at->start, at->size}))
            at = at + 1 < slots + slot_count ? at + 1 : slots;
        if (!at->size) {
            if (found->count == MOST_DISTINCT)
                return false;
            *at = (slot){.start = (uint32_t)(offset - value.size),
                         .size = (uint32_t)value.size,
                         .place = (uint16_t)found->count++};
            fp_put_text(&found->values, value);
        }
        found->places[i] = at->place;
    }
    return true;
}

static int width_of_places(const dictionary *found) {
    return FP_MAX(fp_bit_width(found->count - 1), 1);
}

/* Returns whether the dictionary makes the chunk smaller. */
static bool make_dictionary(const fp_chunk_out *chunk, dictionary *found) {
    if (chunk->type == FP_PHYSICAL_BOOLEAN || !chunk->value_count)
        return false;
    size_t slot_count = FP_MIN(2 * chunk->value_count, SLOTS);
    slot *slots = fp_allocate(slot_count, sizeof *slots);
    found->places = fp_allocate(chunk->value_count, sizeof *found->places);
    bool fits = fill_dictionary(chunk, found, slots, slot_count);
    free(slots);
    size_t place_bytes = chunk->value_count * (size_t)width_of_places(found) / 8;
    return fits && found->values.size + place_bytes < chunk->values.size;
}

static void put_page(fp_buffer *out, int type, size_t entries, int encoding,
                     const fp_buffer *body) {
    fp_text bytes = fp_buffer_text(body);
    fp_struct_out header = {.out = out};
    fp_put_i32_field(&header, FP_PAGE_TYPE, type);
    fp_put_i32_field(&header, FP_PAGE_SIZE, (int64_t)bytes.size);
    fp_put_i32_field(&header, FP_PAGE_STORED_SIZE, (int64_t)bytes.size);
    fp_put_i32_field(&header, FP_PAGE_CRC,
                     (int32_t)crc32_z(0, (const Bytef *)bytes.data, bytes.size));
    fp_struct_out details =
        fp_start_struct_field(&header, type == FP_DATA_PAGE ? FP_PAGE_DATA : FP_PAGE_DICTIONARY);
    fp_put_i32_field(&details, FP_V1_ENTRIES, (int64_t)entries);
    fp_put_i32_field(&details, FP_V1_ENCODING, encoding);
    if (type == FP_DATA_PAGE) {
        fp_put_i32_field(&details, FP_V1_DEFINITION_ENCODING, FP_ENCODING_RLE);
        fp_put_i32_field(&details, FP_V1_REPETITION_ENCODING, FP_ENCODING_RLE);
    }
    fp_end_struct(&details);
    fp_end_struct(&header);
    fp_put_text(out, bytes);
}

/* `found` is NULL for plain values. */
static void put_data_page(const fp_chunk_out *chunk, const dictionary *found, fp_buffer *out) {
    fp_buffer body = {0};
    put_levels(&body, &chunk->repetitions, chunk->repetition);
    put_levels(&body, &chunk->definitions, chunk->definition);
    if (found) {
        fp_put_char(&body, (char)width_of_places(found));
        put_run(&body, (numbers){found->places, chunk->value_count, sizeof *found->places},
                width_of_places(found));
    } else if (chunk->type == FP_PHYSICAL_BOOLEAN) {
        put_packed(&body, (numbers){chunk->values.data, chunk->value_count, 1}, 1);
    } else {
        fp_put_text(&body, fp_buffer_text(&chunk->values));
    }
    put_page(out, FP_DATA_PAGE, chunk->definitions.size,
             found ? FP_ENCODING_RLE_DICTIONARY : FP_ENCODING_PLAIN, &body);
    fp_buffer_free(&body);
}

static void describe(const fp_chunk_out *chunk, fp_range place, int64_t data_start,
                     fp_buffer *out) {
    static const int encodings[] = {FP_ENCODING_PLAIN, FP_ENCODING_RLE, FP_ENCODING_RLE_DICTIONARY};
    bool has_dictionary = data_start > place.start;
    size_t encoding_count = FP_COUNT(encodings) - !has_dictionary;
    fp_struct_out column = {.out = out};
    fp_put_i64_field(&column, FP_COLUMN_OFFSET, 0);
    fp_struct_out details = fp_start_struct_field(&column, FP_COLUMN_CHUNK);
    fp_put_i32_field(&details, FP_CHUNK_TYPE, chunk->type);
    fp_put_list_head(&details, FP_CHUNK_ENCODINGS, FP_THRIFT_I32, encoding_count);
    for (size_t i = 0; i < encoding_count; i++)
        put_varint(out, fp_to_zigzag(encodings[i]));
    fp_put_list_head(&details, FP_CHUNK_PATH, FP_THRIFT_BINARY, chunk->path_length);
    fp_put_text(out, fp_buffer_text(&chunk->path));
    fp_put_i32_field(&details, FP_CHUNK_CODEC, FP_UNCOMPRESSED);
    fp_put_i64_field(&details, FP_CHUNK_ENTRIES, (int64_t)chunk->definitions.size);
    fp_put_i64_field(&details, FP_CHUNK_SIZE, place.end - place.start);
    fp_put_i64_field(&details, FP_CHUNK_STORED_SIZE, place.end - place.start);
    fp_put_i64_field(&details, FP_CHUNK_DATA_OFFSET, data_start);
    if (has_dictionary)
        fp_put_i64_field(&details, FP_CHUNK_DICTIONARY_OFFSET, place.start);
    fp_end_struct(&details);
    fp_end_struct(&column);
}

void fp_put_chunk(fp_chunk_out *chunk, int64_t offset, fp_buffer *pages, fp_buffer *description) {
    int64_t base = offset - (int64_t)pages->size;
    dictionary found = {0};
    bool has_dictionary = make_dictionary(chunk, &found);
    if (has_dictionary)
        put_page(pages, FP_DICTIONARY_PAGE, found.count, FP_ENCODING_PLAIN, &found.values);
    int64_t data_start = base + (int64_t)pages->size;
    put_data_page(chunk, has_dictionary ? &found : NULL, pages);
    fp_range place = {.start = offset, .end = base + (int64_t)pages->size};
    describe(chunk, place, data_start, description);

    fp_buffer_free(&found.values);
    free(found.places);
    chunk->repetitions.size = chunk->definitions.size = chunk->values.size = 0;
    chunk->value_count = 0;
}

void fp_chunk_out_free(fp_chunk_out *chunk) {
    fp_buffer_free(&chunk->path);
    fp_buffer_free(&chunk->repetitions);
    fp_buffer_free(&chunk->definitions);
    fp_buffer_free(&chunk->values);
}
