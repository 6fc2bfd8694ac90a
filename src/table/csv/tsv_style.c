#include "table/csv/tsv_style.h"

#include "table/inputs.h"

/* Empty cells at the end do not count against it. */
static bool is_plain_row(fp_text line, size_t columns) {
    size_t cells = 0;
    for (fp_text cell; fp_text_split(&line, '\t', &cell); cells++)
        if (cells >= columns && fp_text_trim(cell).size)
            return false;
    return cells >= columns;
}

static bool names_a_video(fp_text line) {
    for (fp_text cell; fp_text_split(&line, '\t', &cell);) {
        cell = fp_text_trim(cell);
        cell.size -= cell.size && cell.data[cell.size - 1] == '"';
        if (fp_has_extension(cell, NULL))
            return true;
    }
    return false;
}

static bool has_opening_quote(fp_text line) {
    return fp_text_starts(line, "\"") || memmem(line.data, line.size, "\t\"", 2);
}

/* Also true of an empty cell in quotes, which only a writer that quotes would leave. */
static bool has_doubled_quote(fp_text text) {
    return memmem(text.data, text.size, "\"\"", 2);
}

static fp_tsv_reading settle(fp_tsv *tsv, fp_tsv_style style) {
    tsv->style = style;
    return style == FP_TSV_PLAIN ? FP_READ_PLAIN : FP_READ_QUOTED;
}

/* A quoted cell starts in `first` and ends in `rest`, unless their lines are rows by themselves. */
static fp_tsv_reading choose_for_lines(fp_tsv *tsv, const fp_tsv_row *row, fp_text first,
                                       fp_text rest) {
    bool starts_as_row = is_plain_row(first, row->columns);
    size_t lines = 0, rows = 0, videos = 0, video_rows = 0;
    for (fp_text line; fp_text_split(&rest, row->newline, &line);) {
        bool is_row = is_plain_row(line, row->columns), is_video = names_a_video(line);
        lines += fp_text_trim(line).size > 0;
        rows += is_row;
        videos += is_video;
        video_rows += is_row && is_video;
    }
    /* Each row names one video, unless the table has only ids. */
    bool may_be_rows = names_a_video(first) ? video_rows : starts_as_row && rows && !videos;
    if (!may_be_rows || has_doubled_quote(row->text))
        return settle(tsv, FP_TSV_QUOTED);
    bool is_clear = tsv->style ? tsv->style == FP_TSV_PLAIN : video_rows == lines;
    return starts_as_row && is_clear ? settle(tsv, FP_TSV_PLAIN) : FP_READ_NEITHER;
}

fp_tsv_reading fp_tsv_choose(fp_tsv *tsv, const fp_tsv_row *row) {
    if (tsv->is_certain)
        return settle(tsv, tsv->style);
    fp_text rest = row->text, first = rest;
    fp_text_split(&rest, row->newline, &first);
    if (rest.size)
        return choose_for_lines(tsv, row, first, rest);
    if (!is_plain_row(first, row->columns))
        return row->is_quoted ? settle(tsv, FP_TSV_QUOTED) : FP_READ_QUOTED;
    if (!row->is_quoted) /* among quoted rows, it is a broken one */
        return settle(tsv, tsv->style == FP_TSV_QUOTED ? FP_TSV_QUOTED : FP_TSV_PLAIN);
    if (!has_opening_quote(first)) { /* both readings are the same, but it would have been quoted */
        tsv->style = tsv->style ? tsv->style : FP_TSV_PLAIN;
        return FP_READ_QUOTED;
    }
    if (has_doubled_quote(first))
        return settle(tsv, FP_TSV_QUOTED);
    return tsv->style ? settle(tsv, tsv->style) : FP_READ_QUOTED_IN_DOUBT;
}
