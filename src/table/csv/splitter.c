#include "table/csv/splitter.h"

static bool is_line_end(char c) {
    return c == '\n' || c == '\r';
}

static const char *skip_padding(const fp_csv_splitter *splitter, const char *at, const char *end) {
    while (splitter->is_padded && at < end && *at == ' ')
        at++;
    return at;
}

static const char *skip_blank(const fp_csv_splitter *splitter, const char *at, const char *end) {
    at = skip_padding(splitter, at, end);
    while (at < end && is_line_end(*at))
        at = skip_padding(splitter, at + 1, end);
    return at;
}

/* Each appends a cell's text, and returns where the cell ends. */

static const char *read_plain(const fp_csv_splitter *splitter, const char *at, const char *end,
                              fp_buffer *out) {
    const char *start = at;
    while (at < end && *at != splitter->delimiter && !is_line_end(*at))
        at++;
    fp_text text = fp_text_between(start, at);
    while (splitter->is_padded && text.size && text.data[text.size - 1] == ' ')
        text.size--;
    fp_put_text(out, text);
    return at;
}

/* From inside the quotes. It clears `in_quotes` where they close. */
static const char *read_quoted(fp_csv_splitter *splitter, const char *at, const char *end,
                               fp_buffer *out) {
    for (const char *quote; (quote = memchr(at, '"', (size_t)(end - at)));) {
        fp_put_text(out, fp_text_between(at, quote));
        at = quote + 1;
        if (at == end || *at != '"') {
            splitter->in_quotes = false;
            return skip_padding(splitter, at, end);
        }
        fp_put_char(out, *at++); /* a doubled quote */
    }
    fp_put_text(out, fp_text_between(at, end));
    return end;
}

static const char *read_cell(fp_csv_splitter *splitter, const char *at, const char *end,
                             fp_buffer *out) {
    if (splitter->in_quotes)
        return read_quoted(splitter, at, end, out);
    at = skip_padding(splitter, at, end);
    if (at == end || *at != '"')
        return read_plain(splitter, at, end, out);
    splitter->in_quotes = true;
    return read_quoted(splitter, at + 1, end, out);
}

/* A shortcut for the usual line, which has no quotes and no line end but its last. */
static bool split_unquoted_line(char delimiter, fp_text line, fp_csv_row *row) {
    while (is_line_end(line.data[line.size - 1]))
        line.size--;
    if (memchr(line.data, '"', line.size) || memchr(line.data, '\r', line.size) ||
        memchr(line.data, '\n', line.size))
        return false;
    char *at = fp_buffer_room(&row->text, line.size), *end = fp_write_text(at, line);
    row->text.size += line.size;
    for (; (at = memchr(at, delimiter, (size_t)(end - at))); row->count++)
        *at++ = '\0';
    fp_csv_end_cell(row);
    return true;
}

fp_split_status fp_csv_split(fp_csv_splitter *splitter, fp_text line, fp_csv_row *row) {
    const char *at = line.data, *end = at + line.size;
    if (!splitter->in_quotes)
        at = skip_blank(splitter, at, end);
    if (at == end)
        return FP_SPLIT_NEEDS_MORE;
    bool is_plain = !splitter->in_quotes && !splitter->is_padded;
    if (is_plain && split_unquoted_line(splitter->delimiter, fp_text_between(at, end), row))
        return FP_SPLIT_WHOLE;
    for (;; at++) {
        at = read_cell(splitter, at, end, &row->text);
        if (splitter->in_quotes)
            return FP_SPLIT_NEEDS_MORE;
        fp_csv_end_cell(row);
        if (at == end || *at != splitter->delimiter)
            break;
    }
    if (at < end && !is_line_end(*at))
        return FP_SPLIT_BAD_QUOTE;
    return skip_blank(splitter, at, end) == end ? FP_SPLIT_WHOLE : FP_SPLIT_STRAY_RETURN;
}
