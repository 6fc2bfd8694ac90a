#include "table/boxes.h"

#include "lib/util/limits.h"

/* pandas writes whole numbers as reals in a column that has gaps. */
static bool take_side(fp_json *json, int *side) {
    fp_text text;
    double value;
    if (!fp_json_element(json, &text) || !fp_parse_real(text, &value))
        return false;
    if (!(value >= 0 && value <= FP_MAX_FRAMES))
        return false;
    *side = (int)value;
    return *side == value;
}

static bool parse_box(fp_text text, fp_rect *box) {
    fp_json json = fp_json_of(text);
    int *const sides[] = {&box->left, &box->top, &box->width, &box->height};
    if (!fp_json_enter(&json, '['))
        return false;
    for (size_t i = 0; i < FP_COUNT(sides); i++)
        if (!take_side(&json, sides[i]))
            return false;
    fp_error ignored;
    bool has_ended = !fp_json_element(&json, &text) && fp_json_finish(&json, &ignored);
    return has_ended && box->width && box->height;
}

/* Calls `take` with each box of a list, or with the one box that stands in its place. */
static bool each_box(fp_text text, void (*take)(void *context, fp_rect box), void *context) {
    fp_rect box;
    if (parse_box(text, &box)) {
        take(context, box);
        return true;
    }
    fp_json json = fp_json_of(text);
    if (!fp_json_enter(&json, '['))
        return false;
    for (fp_text element; fp_json_element(&json, &element);) {
        if (!parse_box(element, &box))
            return false;
        take(context, box);
    }
    fp_error ignored;
    return fp_json_finish(&json, &ignored);
}

static void append_box(void *context, fp_rect box) {
    fp_rects *boxes = context;
    *(fp_rect *)FP_APPEND(boxes) = box;
}

bool fp_parse_boxes(fp_text text, fp_rects *boxes) {
    boxes->count = 0;
    return each_box(text, append_box, boxes);
}

typedef struct {
    fp_rect all;
    size_t count;
} box_union;

static void widen_box(void *context, fp_rect box) {
    box_union *boxes = context;
    fp_rect *all = &boxes->all;
    if (!boxes->count++)
        *all = box;
    int right = FP_MAX(all->left + all->width, box.left + box.width);
    int bottom = FP_MAX(all->top + all->height, box.top + box.height);
    all->left = FP_MIN(all->left, box.left);
    all->top = FP_MIN(all->top, box.top);
    all->width = right - all->left;
    all->height = bottom - all->top;
}

bool fp_choose_box(fp_text clip_box, fp_text content_box, size_t clip_count, fp_rect *box,
                   fp_error *error) {
    bool has_own = !fp_is_missing_value(clip_box);
    fp_text text = has_own ? clip_box : content_box;
    if (fp_is_missing_value(text))
        return fp_fail(error, FP_BAD_ROW,
                       "it has no clip_box or content_box to crop to: probe with --add clip_box");
    const char *name = fp_fields[has_own ? FP_CLIP_BOX : FP_CONTENT_BOX].name.data;
    box_union boxes = {0};
    if (!each_box(text, widen_box, &boxes) || !boxes.count)
        return fp_fail(error, FP_BAD_ROW, "%s is '%.*s', not [left, top, width, height] in pixels",
                       name, FP_SHOW(text));
    if (clip_count && boxes.count > 1 && boxes.count != clip_count)
        return fp_fail(error, FP_BAD_ROW, "%s has %zu boxes, and clips has %zu: were they edited?",
                       name, boxes.count, clip_count);
    *box = boxes.all;
    return true;
}

/* A list needs no escapes, so one inside a string is read in place. */
static fp_text text_of_cell(const fp_cell *cell) {
    if (!cell)
        return fp_text_of("");
    bool is_string = cell->is_json && fp_json_is_string(cell->value);
    return is_string ? fp_json_inside(cell->value) : cell->value;
}

bool fp_box_of_cell(const fp_cell *cell, fp_rect *box) {
    fp_error ignored;
    return fp_choose_box(text_of_cell(cell), fp_text_of(""), 0, box, &ignored);
}

bool fp_box_of_row(const fp_row *row, fp_rect *box, fp_error *error) {
    return fp_choose_box(text_of_cell(row->by_field[FP_CLIP_BOX]),
                         text_of_cell(row->by_field[FP_CONTENT_BOX]), row->clips->count / 2, box,
                         error);
}

/* A box may be one of framepick's fields, or a column that has passed through. */
static fp_text text_of_field(const fp_record *record, fp_field_id field, fp_buffer *scratch) {
    bool is_json;
    for (size_t i = 0; i < record->count; i++)
        if (fp_text_alike(record->at[i].name, fp_fields[field].name))
            return fp_value_text(&record->at[i].value, scratch, &is_json);
    return fp_text_of("");
}

bool fp_box_of_record(const fp_record *record, fp_buffer scratch[2], fp_rect *box,
                      fp_error *error) {
    return fp_choose_box(text_of_field(record, FP_CLIP_BOX, &scratch[0]),
                         text_of_field(record, FP_CONTENT_BOX, &scratch[1]), 0, box, error);
}
