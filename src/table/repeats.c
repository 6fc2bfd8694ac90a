#include "table/repeats.h"

#include "lib/util/hash.h"
#include "table/parse.h"

/* This runs on the one thread that feeds all workers, so it parses only what it has to. */
static bool may_be_record(const fp_layout *layout, const fp_item *item) {
    static const char key[] = "\"sampler\"";
    if (item->kind == FP_ITEM_JSON)
        return memmem(item->text.data, item->text.size, key, strlen(key));
    return item->kind == FP_ITEM_CELLS && layout->has_samplers;
}

/* The text up to the end of the path, or a quote in it, where the path comes first; else empty. */
static fp_text leading_path(const fp_layout *layout, const fp_item *item) {
    static const char opening[] = "{\"path\":\"";
    fp_text text = item->text;
    const char *end = NULL;
    if (item->kind == FP_ITEM_CELLS && fp_text_is(layout->header.at[0].name, "path"))
        end = memchr(text.data, '\0', text.size);
    else if (item->kind == FP_ITEM_JSON && fp_text_starts(text, opening))
        end = memchr(text.data + strlen(opening), '"', text.size - strlen(opening));
    return fp_text_between(text.data, end ? end : text.data);
}

static bool have_other_paths(const fp_layout *layout, const fp_item *a, const fp_item *b) {
    fp_text path_a = leading_path(layout, a), path_b = leading_path(layout, b);
    return path_a.size && path_b.size && !fp_text_equal(path_a, path_b);
}

/* Of all but the sampler's fields; 0 for a row that is no record. */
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

static bool follows_first(fp_repeats *repeats, fp_parser *parser, const fp_item *item) {
    fp_item first = {.text = fp_buffer_text(&repeats->first), .kind = item->kind};
    if (!first.text.size || have_other_paths(parser->layout, &first, item))
        return false;
    if (!may_be_record(parser->layout, item) || fp_text_equal(first.text, item->text))
        return false;
    if (!repeats->first_hash)
        repeats->first_hash = hash_video(parser, &first);
    return repeats->first_hash && repeats->first_hash == hash_video(parser, item);
}

bool fp_repeats_video(fp_repeats *repeats, fp_parser *parser, const fp_item *item) {
    if (parser->layout->inputs->rows != FP_ROWS_HOLD_FACTS)
        return false;
    if (item->kind != FP_ITEM_JSON && item->kind != FP_ITEM_CELLS) {
        repeats->first.size = 0;
        return false;
    }
    if (follows_first(repeats, parser, item))
        return true;
    fp_buffer_set(&repeats->first, item->text);
    repeats->first_hash = 0;
    return false;
}

void fp_repeats_free(fp_repeats *repeats) {
    fp_buffer_free(&repeats->first);
}
