#include "job/group.h"

#include "lib/util/hash.h"
#include "table/parse.h"

/* So that the rows of one long video still spread over the workers. */
enum { MOST_ROWS = 256, MOST_BYTES = 1 << 20 };

static fp_text path_of(fp_parser *parser, const fp_item *item) {
    fp_error ignored;
    if (item->kind == FP_ITEM_PATH || item->kind == FP_ITEM_LINE)
        return item->text;
    if (item->kind == FP_ITEM_ROW_AND_PATH)
        return fp_text_after(item->text, strlen(item->text.data) + 1);
    fp_parse_item(parser, item, &ignored);
    return parser->row.path;
}

bool fp_group_takes(fp_group *group, fp_parser *parser, const fp_item *item) {
    fp_text path = path_of(parser, item);
    uint64_t hash = XXH3_64bits(path.data, path.size);
    bool joins = hash == group->path_hash && group->rows < MOST_ROWS && group->bytes < MOST_BYTES;
    if (!joins)
        *group = (fp_group){.path_hash = hash};
    group->rows++;
    group->bytes += item->text.size;
    return joins;
}
