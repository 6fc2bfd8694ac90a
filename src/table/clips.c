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
        if (place > 2 || !fp_parse_real(piece, &part) ||
            (text.data && (part != floor(part) || signbit(part))) ||
            (place && (part < 0 || part >= 60)))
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

/* A:B splits at its middle colon, so that both ends may be timecodes. A-B is taken too. */
static bool parse_ranges(fp_text text, int unit, fp_clip_bounds *bounds, fp_error *error) {
    for (fp_text range; fp_text_split(&text, ',', &range);) {
        size_t colons = fp_text_count(range, ':'), skipped = colons / 2, at = 1;
        bool dashed = range.size > 1 && fp_is_digit(range.data[0]) &&
                      fp_text_count(range, '-') == 1 && !memmem(range.data, range.size, ":-", 2);
        while (at < range.size &&
               (dashed ? range.data[at] != '-' : range.data[at] != ':' || skipped--))
            at++;
        if (at >= range.size || (!dashed && colons % 2 == 0))
            return fp_fail(error, FP_BAD_ROW,
                           "'%.*s' is not START:END or a list of pairs such as [[0,120],[150,300]]",
                           FP_SHOW(range));
        if (!add_bound((fp_text){range.data, at}, unit, bounds, error) ||
            !add_bound(fp_text_after(range, at + 1), unit, bounds, error))
            return false;
    }
    return true;
}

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

/* After a pair's opening bracket. */
static bool read_pair(literal *l) {
    if (!read_bound(l) || !(accept(l, ",") || fail_as_pairs(l)) || !read_bound(l))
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
    literal l = {text.data, text.data + text.size, unit, bounds, error};
    bounds->count = 0;
    if (!accept(&l, "[("))
        return parse_ranges(fp_text_trim(text), unit, bounds, error);
    return read_pairs(&l) && (fp_skip_space(l.at, l.end) == l.end || fail_as_pairs(&l));
}

/* A spreadsheet may have given it a decimal comma, or a separator of thousands. */
static bool add_cell(const fp_cell *cell, fp_text text, int unit, fp_clip_bounds *bounds,
                     fp_error *error) {
    bool is_time = unit == FP_CLIPS_IN_SECONDS;
    double number;
    if (fp_is_gap(text))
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
    if (fp_is_gap(texts[0]) && fp_is_gap(texts[1]))
        return true;
    for (size_t i = 0; i < FP_COUNT(texts); i++)
        if (!add_cell(ends[i], texts[i], unit, bounds, error))
            return fp_fail_in(error, "%.*s", FP_SHOW(ends[i]->name));
    return true;
}
