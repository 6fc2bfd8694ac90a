/* This file runs on the one thread that feeds all workers. It parses a row only if cheap tests on
 * the text leave open whether the row is a repeat. */
#include "table/repeats.h"

#include "lib/util/hash.h"
#include "table/parser.h"

static bool may_be_record(const fp_item *item) {
    static const char key[] = "\"sampler\"";
    return item->kind == FP_ITEM_CELLS ||
           memmem(item->text.data, item->text.size, key, strlen(key));
}

/* The start of a JSON row's path, as framepick and as Python's json.dumps write it, or NULL. */
static const char *find_json_path(fp_text row) {
    static const char compact[] = "{\"path\":\"", spaced[] = "{\"path\": \"";
    if (fp_text_starts(row, compact))
        return row.data + strlen(compact);
    return fp_text_starts(row, spaced) ? row.data + strlen(spaced) : NULL;
}

/* The path as it is spelled, up to any quote in it, if it is the row's first column; else empty. */
static fp_text leading_path(const fp_layout *layout, const fp_item *item) {
    fp_text text = item->text;
    if (item->kind == FP_ITEM_CELLS)
        return fp_text_of(fp_text_is(layout->header.at[0].name, "path") ? text.data : "");
    const char *start = find_json_path(text);
    const char *end = start ? memchr(start, '"', (size_t)(text.data + text.size - start)) : NULL;
    return end ? fp_text_between(start, end) : fp_text_of("");
}

static bool have_other_paths(const fp_layout *layout, const fp_item *a, const fp_item *b) {
    fp_text path_a = leading_path(layout, a), path_b = leading_path(layout, b);
    return path_a.size && path_b.size && !fp_text_equal(path_a, path_b);
}

/* Parses the item, and hashes all its cells but the sampler's. Returns 0 if it is not a record. */
static uint64_t hash_video(fp_parser *parser, const fp_item *item) {
    const fp_row *row = &parser->row;
    fp_error ignored;
    if (!fp_parse_item(parser, item, &ignored) || !row->by_field[FP_SAMPLER])
        return 0;
    uint64_t hash = 0;
    for (const fp_cell *cell = row->cells.at; cell < row->cells.at + row->cells.count; cell++) {
        if (fp_field_is_in(FP_SAMPLED_FIELDS, cell->field))
            continue;
        hash = XXH3_64bits_withSeed(cell->name.data, cell->name.size, hash);
        hash = XXH3_64bits_withSeed(cell->value.data, cell->value.size, hash);
    }
    return hash;
}

/* Compares without parsing. False means that the item is certainly no repeat. */
static bool may_repeat(const fp_layout *layout, const fp_item *first, const fp_item *item) {
    if (!first->text.size || have_other_paths(layout, first, item))
        return false;
    return may_be_record(item) && !fp_text_equal(first->text, item->text);
}

bool fp_is_repeated_record(fp_repeats *repeats, fp_parser *parser, const fp_item *item) {
    const fp_layout *layout = parser->layout;
    if (layout->inputs->rows != FP_ROWS_HOLD_FACTS)
        return false;
    if (item->kind != FP_ITEM_JSON && !(item->kind == FP_ITEM_CELLS && layout->has_samplers)) {
        repeats->first.size = 0;
        return false;
    }
    fp_item first = {.text = fp_buffer_text(&repeats->first), .kind = item->kind};
    uint64_t hash = 0;
    if (may_repeat(layout, &first, item)) {
        if (!repeats->first_hash)
            repeats->first_hash = hash_video(parser, &first);
        if (repeats->first_hash)
            hash = hash_video(parser, item);
        if (hash && hash == repeats->first_hash)
            return true;
    }
    fp_buffer_set(&repeats->first, item->text);
    repeats->first_hash = hash;
    return false;
}

void fp_repeats_free(fp_repeats *repeats) {
    fp_buffer_free(&repeats->first);
}
