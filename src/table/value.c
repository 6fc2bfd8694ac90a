#include "table/value.h"

#include <math.h>

#include "lib/video/count/count.h"
#include "text/json.h"
#include "text/numbers.h"

static void put_warnings(fp_buffer *out, unsigned warnings) {
    char *start = fp_buffer_room(out, FP_LONGEST_WARNINGS);
    out->size += (size_t)(fp_write_warnings(start, warnings) - start);
}

static void put_ranges(fp_buffer *out, const fp_range *ranges, size_t count) {
    for (size_t i = 0; i < count; i++) {
        fp_put_string(out, i ? ",[" : "[");
        fp_put_ints(out, (const int64_t[]){ranges[i].start, ranges[i].end}, 2);
        fp_put_char(out, ']');
    }
}

static void put_boxes(fp_buffer *out, const fp_rect *boxes, size_t count) {
    for (size_t i = 0; i < count; i++)
        fp_put_format(out, "%s[%d,%d,%d,%d]", i ? "," : "", boxes[i].left, boxes[i].top,
                      boxes[i].width, boxes[i].height);
}

static void put_times(fp_buffer *out, const double *seconds, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (i)
            fp_put_char(out, ',');
        fp_put_seconds(out, seconds[i]);
    }
}

fp_value fp_score_value(double score) {
    double millionths = score * 1e6;
    bool has_six_decimals = fabs(millionths - rint(millionths)) <= fabs(millionths) * 1e-14;
    return (fp_value){.type = has_six_decimals ? FP_TYPE_SECONDS : FP_TYPE_REAL, .real = score};
}

static void put_scores(fp_buffer *out, const double *scores, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (i)
            fp_put_char(out, ',');
        fp_value score = fp_score_value(scores[i]);
        fp_put_json_value(out, &score);
    }
}

static void put_texts(fp_buffer *out, fp_text texts) {
    for (fp_text text; texts.size && fp_text_split(&texts, '\0', &text);) {
        fp_put_json_string(out, text);
        if (texts.size)
            fp_put_char(out, ',');
    }
}

static void put_list(fp_buffer *out, const fp_value *value) {
    fp_put_char(out, '[');
    if (value->type == FP_TYPE_INT_LIST)
        fp_put_ints(out, value->list.at, value->list.count);
    else if (value->type == FP_TYPE_RANGE_LIST)
        put_ranges(out, value->list.at, value->list.count);
    else if (value->type == FP_TYPE_BOX_LIST)
        put_boxes(out, value->list.at, value->list.count);
    else if (value->type == FP_TYPE_SECONDS_LIST)
        put_times(out, value->list.at, value->list.count);
    else if (value->type == FP_TYPE_SCORE_LIST)
        put_scores(out, value->list.at, value->list.count);
    else
        put_texts(out, value->text);
    fp_put_char(out, ']');
}

void fp_put_json_value(fp_buffer *out, const fp_value *value) {
    switch (value->type) {
    case FP_TYPE_NONE:
        fp_put_string(out, "null");
        break;
    case FP_TYPE_INT:
        fp_put_int(out, value->number);
        break;
    case FP_TYPE_BOOL:
        fp_put_string(out, value->number ? "true" : "false");
        break;
    case FP_TYPE_REAL:
        fp_put_real(out, value->real);
        break;
    case FP_TYPE_SECONDS:
        fp_put_seconds(out, value->real);
        break;
    case FP_TYPE_TEXT:
        fp_put_json_string(out, value->text);
        break;
    case FP_TYPE_WARNINGS:
        fp_put_char(out, '"');
        put_warnings(out, (unsigned)value->number);
        fp_put_char(out, '"');
        break;
    case FP_TYPE_INT_LIST:
    case FP_TYPE_RANGE_LIST:
    case FP_TYPE_BOX_LIST:
    case FP_TYPE_SECONDS_LIST:
    case FP_TYPE_SCORE_LIST:
    case FP_TYPE_TEXT_LIST:
        put_list(out, value);
        break;
    case FP_TYPE_JSON:
        fp_put_text(out, value->text);
        break;
    case FP_TYPE_LOOSE_JSON:
        fp_put_json_compact(out, value->text);
        break;
    }
}

fp_text fp_value_text(const fp_value *value, fp_buffer *memory, bool *is_json) {
    bool is_passed = value->type == FP_TYPE_JSON || value->type == FP_TYPE_LOOSE_JSON;
    *is_json = false;
    memory->size = 0;
    if (value->type == FP_TYPE_TEXT)
        return value->text;
    if (value->type == FP_TYPE_WARNINGS) {
        put_warnings(memory, (unsigned)value->number);
    } else if (is_passed && fp_json_is_string(value->text)) {
        fp_json_decode(memory, value->text);
    } else {
        fp_put_json_value(memory, value);
        *is_json = !fp_text_is(fp_buffer_text(memory), "null");
        if (!*is_json)
            memory->size = 0;
    }
    return fp_buffer_text(memory);
}
