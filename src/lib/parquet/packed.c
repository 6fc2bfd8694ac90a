#include "lib/parquet/packed.h"

#include "lib/parquet/varint.h"

enum { GROUP = 8, WIDEST = 64, LARGEST_BLOCK = 1 << 20 };

/* Takes the bytes of `count` numbers off `rest`. A writer may leave out the padding of the last
 * ones, so this returns how many are there. */
static uint64_t take_packed(fp_bytes *rest, uint64_t count, int width, fp_bytes *packed) {
    uint64_t size = FP_MIN(count * (uint64_t)width / 8, rest->size);
    *packed = *rest;
    *rest = fp_bytes_after(*rest, size);
    return width ? size * 8 / (uint64_t)width : count;
}

bool fp_runs_start_next(fp_runs *runs) {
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

bool fp_deltas_start(fp_deltas *deltas, fp_bytes bytes) {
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
    uint64_t least_step;
    if (!fp_take_varint(&deltas->rest, &least_step) || deltas->miniblocks > deltas->rest.size)
        return false;
    deltas->least_step = (uint64_t)fp_from_zigzag(least_step);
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

static uint64_t take_step(fp_deltas *deltas) {
    int low_width = FP_MIN(deltas->width, 32), high_width = deltas->width - low_width;
    uint64_t step = fp_bits_at(deltas->packed, deltas->bit, low_width);
    if (high_width)
        step |= fp_bits_at(deltas->packed, deltas->bit + 32, high_width) << 32;
    deltas->bit += (uint64_t)deltas->width;
    deltas->left_in_miniblock--;
    return deltas->least_step + step;
}

bool fp_deltas_next(fp_deltas *deltas, uint64_t *number) {
    if (!deltas->left)
        return false;
    if (deltas->has_begun) {
        if (!deltas->left_in_miniblock && !start_miniblock(deltas))
            return false;
        deltas->latest += take_step(deltas);
    }
    deltas->has_begun = true;
    deltas->left--;
    *number = deltas->latest;
    return true;
}

bool fp_deltas_find_end(fp_deltas deltas, fp_bytes *after) {
    deltas.left -= deltas.left > 0; /* the first is in the header */
    while (deltas.left) {
        if (!start_miniblock(&deltas))
            return false;
        deltas.left -= FP_MIN(deltas.left, deltas.miniblock_size);
    }
    *after = deltas.rest;
    return true;
}
