#include "table/clips.h"

#include <inttypes.h>
#include <math.h>

#include "lib/util/limits.h"
#include "lib/util/text.h"
#include "table/inputs.h"
#include "table/row.h"

/* [[H:]M:]S */
static bool parse_seconds(fp_text text, double *seconds) {
    double part;
    *seconds = 0;
    fp_text piece;
    for (int place = 0; fp_text_split(&text, ':', &piece); place++) {
        if (place > 2 || !fp_parse_real(piece, &part))
            return false;
        bool is_last = !text.data;
        if (!is_last && (part != floor(part) || signbit(part)))
            return false;
        if (place && (part < 0 || part >= 60))
            return false;
        *seconds = *seconds * 60 + part;
    }
    return fabs(*seconds) < 1e12;
}

static bool add_bound(fp_text text, int unit, fp_clip_bounds *bounds, fp_error *error) {
    if (bounds->count == 2 * (size_t)FP_MAX_CLIPS)
        return fp_fail(error, FP_BAD_CLIP, "past the limit of %d clips", FP_MAX_CLIPS);
    text = fp_text_trim(text);
    fp_clip_bound *bound = FP_APPEND(bounds);
    bound->is_time = unit == FP_CLIPS_IN_SECONDS || memchr(text.data, ':', text.size);
    if (!bound->is_time && fp_parse_int(text, &bound->value))
        return true;
    double seconds;
    if (!parse_seconds(text, &seconds))
        return fp_fail(error, FP_BAD_ROW, "'%.*s' is not a frame number, a time or a timecode",
                       FP_SHOW(text));
    bound->value = llrint(seconds * 1e6);
    return bound->is_time ||
           fp_fail(error, FP_BAD_ROW,
                   "'%.*s' is not a whole frame number: give --clip-unit seconds for times",
                   FP_SHOW(text));
}

/* Returns the offset of the separator in A:B or A-B, or the size if there is none. A:B is
 * split at its middle colon, so that both ends may be timecodes. */
static size_t find_range_separator(fp_text range) {
    bool has_dash = range.size > 1 && fp_is_digit(range.data[0]) &&
                    fp_text_count(range, '-') == 1 && !memmem(range.data, range.size, ":-", 2);
    size_t colons = fp_text_count(range, ':');
    if (!has_dash && colons % 2 == 0)
        return range.size;
    char separator = has_dash ? '-' : ':';
    size_t to_skip = has_dash ? 0 : colons / 2;
    for (size_t at = 1; at < range.size; at++) {
        if (range.data[at] != separator)
            continue;
        if (!to_skip)
            return at;
        to_skip--;
    }
    return range.size;
}

static bool parse_ranges(fp_text text, int unit, fp_clip_bounds *bounds, fp_error *error) {
    for (fp_text range; fp_text_split(&text, ',', &range);) {
        size_t at = find_range_separator(range);
        if (at >= range.size)
            return fp_fail(error, FP_BAD_ROW,
                           "'%.*s' is not START:END or a list of pairs such as [[0,120],[150,300]]",
                           FP_SHOW(range));
        if (!add_bound((fp_text){range.data, at}, unit, bounds, error) ||
            !add_bound(fp_text_after(range, at + 1), unit, bounds, error))
            return false;
    }
    return true;
}

/* A list such as [[0, 120], (150, "0:10")], while it is parsed. */
typedef struct {
    const char *at, *end;
    int unit;
    fp_clip_bounds *bounds;
    fp_error *error;
} literal;

static char peek(literal *l) {
    l->at = fp_skip_space(l->at, l->end);
    return (char)(l->at < l->end ? *l->at : 0);
}

static bool accept(literal *l, const char *any_of) {
    char c = peek(l);
    bool found = c && strchr(any_of, c);
    l->at += found;
    return found;
}

static bool fail_as_pairs(const literal *l) {
    if (l->at == l->end)
        return fp_fail(l->error, FP_BAD_ROW, "the list of [start, end] pairs ends too early");
    return fp_fail(l->error, FP_BAD_ROW, "not a list of [start, end] pairs, at '%.*s'",
                   (int)FP_MIN(l->end - l->at, 24), l->at);
}

static bool read_bound(literal *l) {
    char quote = peek(l);
    bool quoted = accept(l, "'\"");
    const char *start = l->at;
    while (l->at < l->end && (quoted ? *l->at != quote : !strchr(",[]()", *l->at)))
        l->at++;
    if (l->at == l->end || l->at == start)
        return fail_as_pairs(l);
    fp_text text = fp_text_between(start, l->at);
    l->at += quoted;
    return add_bound(text, l->unit, l->bounds, l->error);
}

/* Reads a pair, from just after its opening bracket. */
static bool read_pair(literal *l) {
    if (!read_bound(l))
        return false;
    if (!accept(l, ","))
        return fail_as_pairs(l);
    if (!read_bound(l))
        return false;
    accept(l, ",");
    return accept(l, "])") || fail_as_pairs(l);
}

static bool read_pairs(literal *l) {
    if (!peek(l) || !strchr("[(])", peek(l)))
        return read_pair(l);
    while (accept(l, "[(")) {
        if (!read_pair(l))
            return false;
        if (!accept(l, ","))
            break;
    }
    return accept(l, "])") || fail_as_pairs(l);
}

bool fp_clips_parse(fp_text text, int unit, fp_clip_bounds *bounds, fp_error *error) {
    literal l = {.at = text.data,
                 .end = text.data + text.size,
                 .unit = unit,
                 .bounds = bounds,
                 .error = error};
    bounds->count = 0;
    if (!accept(&l, "[("))
        return parse_ranges(fp_text_trim(text), unit, bounds, error);
    if (!read_pairs(&l))
        return false;
    return fp_skip_space(l.at, l.end) == l.end || fail_as_pairs(&l);
}

/* Adds one end of a clip. A spreadsheet may have written it with a decimal comma, or with a
 * thousands separator. */
static bool add_cell(const fp_cell *cell, fp_text text, int unit, fp_clip_bounds *bounds,
                     fp_error *error) {
    bool is_time = unit == FP_CLIPS_IN_SECONDS;
    double number;
    if (fp_is_missing_value(text))
        return fp_fail(error, FP_BAD_ROW, "it is empty, and the clip's other end is not");
    if (fp_cell_number(cell, !is_time, &number) && fabs(number) < 1e12) {
        *(fp_clip_bound *)FP_APPEND(bounds) =
            (fp_clip_bound){.value = llrint(is_time ? number * 1e6 : number), .is_time = is_time};
        return true;
    }
    if (!is_time && fp_may_group_thousands(fp_text_trim(text)))
        return fp_fail(error, FP_BAD_ROW,
                       "'%.*s' may have a thousands separator: write plain digits", FP_SHOW(text));
    return add_bound(text, unit, bounds, error);
}

bool fp_clip_of_cells(const fp_cell *const ends[2], int unit, fp_buffer *memory,
                      fp_clip_bounds *bounds, fp_error *error) {
    const fp_text texts[] = {fp_cell_text(ends[0], memory), fp_cell_text(ends[1], memory)};
    bounds->count = 0;
    if (fp_is_missing_value(texts[0]) && fp_is_missing_value(texts[1]))
        return true;
    for (size_t i = 0; i < FP_COUNT(texts); i++)
        if (!add_cell(ends[i], texts[i], unit, bounds, error))
            return fp_fail_in(error, "%.*s", FP_SHOW(ends[i]->name));
    return true;
}
