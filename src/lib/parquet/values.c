#include "lib/parquet/values.h"

#include "lib/parquet/spec.h"

/* Integers: the RLE/bit-packing hybrid, and deltas. */

enum { GROUP = 8, WIDEST = 64, LARGEST_BLOCK = 1 << 20 };

/* Takes the bytes of `count` bit-packed numbers off *rest. A writer may leave out the padding at
 * the end, so this returns how many numbers are really there. */
static uint64_t take_packed(fp_bytes *rest, uint64_t count, int width, fp_bytes *packed) {
    uint64_t size = FP_MIN(count * (uint64_t)width / 8, rest->size);
    *packed = *rest;
    *rest = fp_bytes_after(*rest, size);
    return width ? size * 8 / (uint64_t)width : count;
}

bool fp_rle_start_run(fp_rle *runs) {
    while (!runs->left) {
        uint64_t head;
        if (!fp_take_varint(&runs->rest, &head) || head > UINT32_MAX)
            return false;
        runs->is_packed = head % 2;
        runs->bit = 0;
        if (runs->is_packed) {
            runs->left = take_packed(&runs->rest, head / 2 * GROUP, runs->width, &runs->packed);
            continue;
        }
        size_t size = (size_t)(runs->width + 7) / 8;
        if (size > runs->rest.size)
            return false;
        runs->repeated = (uint32_t)fp_bits_at(runs->rest, 0, (int)size * 8);
        runs->rest = fp_bytes_after(runs->rest, size);
        runs->left = head / 2;
    }
    return true;
}

/* The functions for deltas return false if the bytes are damaged, or no number is left. */
static bool start_deltas(fp_deltas *deltas, fp_bytes bytes) {
    uint64_t block_size, miniblocks, count, first;
    *deltas = (fp_deltas){0};
    if (!bytes.size)
        return true; /* a page of nulls may have no header */
    if (!fp_take_varint(&bytes, &block_size) || !fp_take_varint(&bytes, &miniblocks))
        return false;
    if (!fp_take_varint(&bytes, &count) || !fp_take_varint(&bytes, &first))
        return false;
    if (!miniblocks || miniblocks > block_size || block_size > LARGEST_BLOCK ||
        block_size % (miniblocks * GROUP))
        return false;
    *deltas = (fp_deltas){.rest = bytes,
                          .miniblocks = miniblocks,
                          .miniblock_size = block_size / miniblocks,
                          .left = count,
                          .latest = (uint64_t)fp_from_zigzag(first)};
    return true;
}

static bool start_block(fp_deltas *deltas) {
    uint64_t min_delta;
    if (!fp_take_varint(&deltas->rest, &min_delta) || deltas->miniblocks > deltas->rest.size)
        return false;
    deltas->min_delta = (uint64_t)fp_from_zigzag(min_delta);
    deltas->widths = (fp_bytes){deltas->rest.data, deltas->miniblocks};
    deltas->rest = fp_bytes_after(deltas->rest, deltas->miniblocks);
    return true;
}

static bool start_miniblock(fp_deltas *deltas) {
    if (!deltas->widths.size && !start_block(deltas))
        return false;
    deltas->width = deltas->widths.data[0];
    deltas->widths = fp_bytes_after(deltas->widths, 1);
    deltas->bit = 0;
    if (deltas->width > WIDEST)
        return false;
    deltas->left_in_miniblock =
        take_packed(&deltas->rest, deltas->miniblock_size, deltas->width, &deltas->packed);
    return deltas->left_in_miniblock >= FP_MIN(deltas->miniblock_size, deltas->left);
}

static uint64_t take_delta(fp_deltas *deltas) {
    int low_width = FP_MIN(deltas->width, 32), high_width = deltas->width - low_width;
    uint64_t delta = fp_bits_at(deltas->packed, deltas->bit, low_width);
    if (high_width)
        delta |= fp_bits_at(deltas->packed, deltas->bit + 32, high_width) << 32;
    deltas->bit += (uint64_t)deltas->width;
    deltas->left_in_miniblock--;
    return deltas->min_delta + delta;
}

static bool next_delta_value(fp_deltas *deltas, uint64_t *number) {
    if (!deltas->left)
        return false;
    if (deltas->has_begun) {
        if (!deltas->left_in_miniblock && !start_miniblock(deltas))
            return false;
        deltas->latest += take_delta(deltas);
    }
    deltas->has_begun = true;
    deltas->left--;
    *number = deltas->latest;
    return true;
}

/* For a decoder that has just been started: finds the bytes that follow its numbers. */
static bool find_end_of_deltas(fp_deltas deltas, fp_bytes *after) {
    deltas.left -= deltas.left > 0; /* the first number is in the header */
    while (deltas.left) {
        if (!start_miniblock(&deltas))
            return false;
        deltas.left -= FP_MIN(deltas.left, deltas.miniblock_size);
    }
    *after = deltas.rest;
    return true;
}

/* A page's values. */

enum { WIDEST_INDEX = 32 };

bool fp_fail_on_encoding(int encoding, fp_error *error) {
    if (encoding == FP_ENCODING_BIT_PACKED || encoding == FP_ENCODING_ALP)
        return fp_fail(error, FP_UNSUPPORTED, "it has the encoding %s, which is not read",
                       encoding == FP_ENCODING_ALP ? "ALP" : "BIT_PACKED");
    return fp_fail(error, FP_UNSUPPORTED,
                   "it has an encoding that is unknown for its type, number %d", encoding);
}

static bool encoding_fits_type(int encoding, const fp_node *leaf) {
    bool is_boolean = leaf->type == FP_PHYSICAL_BOOLEAN;
    switch (encoding) {
    case FP_ENCODING_PLAIN_DICTIONARY:
    case FP_ENCODING_RLE_DICTIONARY:
        return !is_boolean;
    case FP_ENCODING_RLE:
        return is_boolean;
    case FP_ENCODING_DELTA:
        return leaf->type == FP_PHYSICAL_INT32 || leaf->type == FP_PHYSICAL_INT64;
    case FP_ENCODING_DELTA_LENGTH:
    case FP_ENCODING_DELTA_BYTES:
        return leaf->type >= FP_PHYSICAL_BYTES;
    case FP_ENCODING_STREAM_SPLIT:
        return leaf->width && !is_boolean;
    default:
        return encoding == FP_ENCODING_PLAIN;
    }
}

/* Starts a decoder for the lengths at the front of *rest, and moves *rest past them. */
static bool take_lengths(fp_deltas *lengths, fp_bytes *rest) {
    return start_deltas(lengths, *rest) && find_end_of_deltas(*lengths, rest);
}

static bool start_decoding(fp_values *values, fp_page *dictionary) {
    fp_bytes rest = values->rest;
    switch (values->page->header.encoding) {
    case FP_ENCODING_PLAIN_DICTIONARY:
    case FP_ENCODING_RLE_DICTIONARY:
        values->dictionary = dictionary;
        values->runs =
            (fp_rle){.rest = fp_bytes_after(rest, 1), .width = rest.size ? rest.data[0] : 0};
        return values->runs.width <= WIDEST_INDEX;
    case FP_ENCODING_RLE:
        values->runs = (fp_rle){.rest = fp_bytes_after(rest, FP_PARQUET_LENGTH_SIZE), .width = 1};
        return true;
    case FP_ENCODING_DELTA:
        return start_deltas(&values->deltas, rest);
    case FP_ENCODING_DELTA_BYTES:
        return take_lengths(&values->prefix_lengths, &values->rest) &&
               take_lengths(&values->deltas, &values->rest);
    case FP_ENCODING_DELTA_LENGTH:
        return take_lengths(&values->deltas, &values->rest);
    default:
        return true;
    }
}

static bool are_found_on_demand(const fp_values *values) {
    return values->page->header.encoding == FP_ENCODING_PLAIN &&
           values->leaf->type != FP_PHYSICAL_BOOLEAN;
}

/* Reads only the lengths at the start of a page, and leaves the values in place. No length takes
 * more than ten bytes, apart from the padding of the last miniblock. */
static bool read_lengths_alone(fp_values *values, fp_error *error) {
    enum { MOST_PADDING = 64 << 10, LONGEST_LENGTH = 10 };
    fp_page *page = values->page;
    int64_t left = page->plain.size - page->first_value;
    int64_t size = FP_MIN(left, MOST_PADDING + LONGEST_LENGTH * page->header.entries);
    if (!fp_page_make_readable(page, page->first_value + size, error))
        return false;
    if (!FP_TRY_RESERVE(&values->built, (size_t)size))
        return fp_out_of_memory(error);
    if (!fp_page_read(page, page->first_value, values->built.at, (size_t)size, error))
        return false;
    fp_bytes rest = {values->built.at, (size_t)size};
    if (!take_lengths(&values->deltas, &rest) || (!rest.size && size < left))
        return fp_fail_on_page(error);
    values->next_start = page->first_value + size - (int64_t)rest.size;
    return true;
}

bool fp_values_start(fp_values *values, const fp_node *leaf, fp_page *page, fp_page *dictionary,
                     fp_error *error) {
    *values = (fp_values){.leaf = leaf, .page = page, .built = values->built};
    values->built.count = 0;
    if (!encoding_fits_type(page->header.encoding, leaf))
        return fp_fail_on_encoding(page->header.encoding, error);
    if (are_found_on_demand(values))
        return true;
    if (page->header.encoding == FP_ENCODING_DELTA_LENGTH && fp_node_is_binary(leaf))
        return read_lengths_alone(values, error);
    if (!fp_page_load(page, error))
        return false;
    values->rest =
        fp_bytes_after((fp_bytes){page->memory.at, page->memory.count}, (size_t)page->first_value);
    size_t room = FP_MAX(FP_MIN(leaf->width, values->rest.size), sizeof(uint64_t));
    if (!FP_TRY_RESERVE(&values->built, room))
        return fp_out_of_memory(error);
    return start_decoding(values, dictionary) || fp_fail_on_page(error);
}

static bool store_number(fp_values *values, uint64_t number, fp_bytes *bytes) {
    number = htole64(number);
    memcpy(values->built.at, &number, sizeof number);
    *bytes = (fp_bytes){values->built.at, values->leaf->width};
    return true;
}

/* BYTE_STREAM_SPLIT stores the first bytes of all values, then their second bytes, and so on. */
static bool join_streams(fp_values *values, uint64_t index, fp_bytes *bytes) {
    size_t width = values->leaf->width, count = values->rest.size / width;
    if (index >= count)
        return false;
    for (size_t i = 0; i < width; i++)
        values->built.at[i] = values->rest.data[i * count + index];
    *bytes = (fp_bytes){values->built.at, width};
    return true;
}

static bool take_by_length(fp_values *values, fp_bytes *bytes) {
    uint64_t length;
    if (!next_delta_value(&values->deltas, &length) || (uint32_t)length > values->rest.size)
        return false;
    *bytes = (fp_bytes){values->rest.data, (uint32_t)length};
    values->rest = fp_bytes_after(values->rest, bytes->size);
    return true;
}

static bool decode(fp_values *values, uint64_t index, fp_bytes *bytes) {
    uint32_t bit;
    uint64_t number;
    switch (values->page->header.encoding) {
    case FP_ENCODING_PLAIN:
        return index / 8 < values->rest.size &&
               store_number(values, fp_bits_at(values->rest, index, 1), bytes);
    case FP_ENCODING_RLE:
        return fp_rle_next(&values->runs, &bit) && store_number(values, bit, bytes);
    case FP_ENCODING_DELTA:
        return next_delta_value(&values->deltas, &number) && store_number(values, number, bytes);
    case FP_ENCODING_STREAM_SPLIT:
        return join_streams(values, index, bytes);
    case FP_ENCODING_DELTA_LENGTH:
    case FP_ENCODING_DELTA_BYTES:
        return take_by_length(values, bytes);
    default:
        return false; /* indices into a dictionary that the chunk does not have */
    }
}

/* DELTA_BYTE_ARRAY stores only a suffix. This puts the prefix shared with the previous value before
 * it. */
static bool add_shared_prefix(fp_values *values, fp_bytes *bytes, fp_error *error) {
    fp_byte_array *built = &values->built;
    uint64_t shared;
    if (!next_delta_value(&values->prefix_lengths, &shared) || (uint32_t)shared > built->count)
        return fp_fail_on_page(error);
    built->count = (uint32_t)shared;
    if (!FP_TRY_RESERVE(built, bytes->size))
        return fp_out_of_memory(error);
    if (bytes->size)
        memcpy(built->at + built->count, bytes->data, bytes->size);
    built->count += bytes->size;
    *bytes = (fp_bytes){built->at, built->count};
    return true;
}

static bool find_next_range(fp_values *values, fp_stored_value *value, fp_error *error) {
    uint64_t length;
    if (!next_delta_value(&values->deltas, &length))
        return fp_fail_on_page(error);
    *value =
        (fp_stored_value){.page = values->page, .number = -1, .range.start = values->next_start};
    values->next_start += (uint32_t)length;
    value->range.end = values->next_start;
    return value->range.end <= values->page->plain.size || fp_fail_on_page(error);
}

bool fp_values_decode(fp_values *values, fp_stored_value *value, fp_error *error) {
    if (values->next_start)
        return find_next_range(values, value, error);
    value->number = values->taken++;
    value->page = are_found_on_demand(values) ? values->page : NULL;
    if (value->page)
        return true;
    if (!decode(values, (uint64_t)value->number, &value->bytes))
        return fp_fail_on_page(error);
    bool has_prefix = values->page->header.encoding == FP_ENCODING_DELTA_BYTES;
    if (has_prefix && !add_shared_prefix(values, &value->bytes, error))
        return false;
    size_t width = values->leaf->width;
    return !width || value->bytes.size == width || fp_fail_on_page(error);
}

bool fp_stored_value_range(const fp_stored_value *value, const fp_node *leaf, fp_range *range,
                           fp_error *error) {
    if (value->number >= 0)
        return fp_page_find_value(value->page, leaf->width, value->number, range, error);
    *range = value->range;
    return fp_page_make_readable(value->page, range->end, error);
}

bool fp_stored_value_bytes(const fp_stored_value *value, const fp_node *leaf, fp_bytes *bytes,
                           fp_error *error) {
    fp_range range;
    if (!value->page) {
        *bytes = value->bytes;
        return true;
    }
    if (!fp_page_load(value->page, error))
        return false;
    if (!fp_stored_value_range(value, leaf, &range, error))
        return false;
    *bytes = (fp_bytes){value->page->memory.at + range.start, (size_t)(range.end - range.start)};
    return true;
}
