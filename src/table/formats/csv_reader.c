/* Three layers: splitting a line into cells, telling plain TSV from quoted TSV, and reading
 * rows. */
#include "table/formats/csv.h"

#include <inttypes.h>
#include <stdlib.h>

#include "lib/util/limits.h"
#include "table/inputs.h"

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

/* The three read_* functions append a cell's text, and return where the cell ends. */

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

/* Starts inside the quotes, and clears `in_quotes` if they close. */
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

typedef struct {
    fp_text text;   /* all its lines if `is_quoted`, else its first line */
    bool is_quoted; /* it is valid as a quoted row */
    size_t columns;
    char newline;
} tsv_row;

typedef enum {
    READ_PLAIN,
    READ_QUOTED,
    READ_QUOTED_IN_DOUBT, /* but plain TSV would keep a cell's quotes */
    READ_NEITHER,         /* the two styles would give different rows */
} tsv_reading;

/* Whether the line has one cell for each column as plain TSV. Extra empty cells are allowed. */
static bool is_plain_row(fp_text line, size_t columns) {
    size_t cells = 0;
    for (fp_text cell; fp_text_split(&line, '\t', &cell); cells++)
        if (cells >= columns && fp_text_trim(cell).size)
            return false;
    return cells >= columns;
}

static bool line_names_a_video(fp_text line) {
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

/* Also true for "" as an empty cell, which only a writer of quoted TSV would produce. */
static bool has_doubled_quote(fp_text text) {
    return memmem(text.data, text.size, "\"\"", 2);
}

static tsv_reading adopt_style(fp_tsv *tsv, fp_tsv_style style) {
    tsv->style = style;
    return style == FP_TSV_PLAIN ? READ_PLAIN : READ_QUOTED;
}

/* For a quote that opens in the line `first` and closes in the lines `rest`. That is one cell of
 * several lines, unless each line is a plain row by itself. */
static tsv_reading choose_for_lines(fp_tsv *tsv, const tsv_row *row, fp_text first, fp_text rest) {
    bool starts_as_row = is_plain_row(first, row->columns);
    size_t lines = 0, rows = 0, videos = 0, video_rows = 0;
    for (fp_text line; fp_text_split(&rest, row->newline, &line);) {
        bool is_row = is_plain_row(line, row->columns), is_video = line_names_a_video(line);
        lines += fp_text_trim(line).size > 0;
        rows += is_row;
        videos += is_video;
        video_rows += is_row && is_video;
    }
    /* Each row names one video, unless the table has only ids. */
    bool may_be_rows = line_names_a_video(first) ? video_rows : starts_as_row && rows && !videos;
    if (!may_be_rows || has_doubled_quote(row->text))
        return adopt_style(tsv, FP_TSV_QUOTED);
    bool is_clear = tsv->style ? tsv->style == FP_TSV_PLAIN : video_rows == lines;
    return starts_as_row && is_clear ? adopt_style(tsv, FP_TSV_PLAIN) : READ_NEITHER;
}

/* Decides how to read a row whose first line has a quote, and updates what is known of the
 * style. */
static tsv_reading choose_tsv_reading(fp_tsv *tsv, const tsv_row *row) {
    if (tsv->is_certain)
        return adopt_style(tsv, tsv->style);
    fp_text rest = row->text, first = rest;
    fp_text_split(&rest, row->newline, &first);
    if (rest.size)
        return choose_for_lines(tsv, row, first, rest);
    if (!is_plain_row(first, row->columns))
        return row->is_quoted ? adopt_style(tsv, FP_TSV_QUOTED) : READ_QUOTED;
    if (!row->is_quoted) /* in a quoted table, this row is broken */
        return adopt_style(tsv, tsv->style == FP_TSV_QUOTED ? FP_TSV_QUOTED : FP_TSV_PLAIN);
    if (!has_opening_quote(first)) {
        /* Both styles read this row alike, but a writer of quoted TSV would have quoted the cell.
         */
        tsv->style = tsv->style ? tsv->style : FP_TSV_PLAIN;
        return READ_QUOTED;
    }
    if (has_doubled_quote(first))
        return adopt_style(tsv, FP_TSV_QUOTED);
    return tsv->style ? adopt_style(tsv, tsv->style) : READ_QUOTED_IN_DOUBT;
}

enum { MOST_TITLE_LINES = 30 };

static void start_row(fp_csv *csv) {
    csv->row.text.size = csv->row.count = 0;
    csv->splitter.in_quotes = false;
}

/* Splits the row that starts `from` bytes into the unread text, and sets *size to its length.
 * Returns a message if the row is invalid, else NULL. */
static const char *read_row(fp_csv *csv, fp_stream *stream, size_t from, size_t most_cells,
                            size_t *size) {
    static const char unclosed[] = "a quote is not closed, or text follows a closing quote";
    start_row(csv);
    for (*size = 0;;) {
        fp_text line;
        fp_line_status status = fp_stream_peek_line(stream, from + *size, &line);
        if (status == FP_LINE_TOO_LONG)
            return *size ? "a quote is not closed within the limit of 32 MiB a row"
                         : "the row is past the limit of 32 MiB";
        if (status == FP_LINE_NONE)
            return csv->splitter.in_quotes ? unclosed : NULL;
        if (memchr(line.data, '\0', line.size))
            return "the row holds a NUL byte";
        fp_split_status split = fp_csv_split(&csv->splitter, line, &csv->row);
        bool has_too_many_cells =
            split == FP_SPLIT_NEEDS_MORE && *size && csv->row.count > most_cells;
        if (split == FP_SPLIT_BAD_QUOTE || has_too_many_cells)
            return unclosed;
        *size += line.size;
        if (split == FP_SPLIT_STRAY_RETURN)
            return "a return that is not quoted breaks the row";
        if (split == FP_SPLIT_WHOLE)
            return NULL;
    }
}

static size_t count_filled(const fp_csv_row *row) {
    size_t filled = 0;
    fp_text rest = fp_buffer_text(&row->text);
    for (fp_text cell; fp_take_cell(&rest, &cell);)
        filled += fp_text_trim(cell).size > 0;
    return filled;
}

static void copy_trimmed(fp_csv_row *to, const fp_csv_row *from) {
    fp_text rest = fp_buffer_text(&from->text);
    to->text.size = 0;
    to->count = from->count;
    for (fp_text cell; fp_take_cell(&rest, &cell);) {
        fp_put_text(&to->text, fp_text_trim(cell));
        fp_put_char(&to->text, '\0');
    }
}

static bool names_a_video(const fp_csv_row *row) {
    fp_text rest = fp_buffer_text(&row->text);
    for (fp_text cell; fp_take_cell(&rest, &cell);)
        if (fp_has_extension(cell, NULL))
            return true;
    return false;
}

typedef struct {
    size_t end, names;
    char delimiter;
    bool passes, padded, quoted;
} header_candidate;

/* Tries the line at `from` as a header with each delimiter, and updates *best. Returns true if the
 * line names a video, and so is already data. */
static bool try_line(fp_csv *csv, fp_stream *stream, size_t from, fp_header_test *test,
                     const void *context, header_candidate *best) {
    fp_csv_row names = {0};
    bool data = false;
    for (const char *delimiter = ",;\t|"; *delimiter; delimiter++) {
        size_t size;
        csv->splitter = (fp_csv_splitter){.delimiter = *delimiter, .is_padded = true};
        if (read_row(csv, stream, from, FP_MAX_COLUMNS, &size))
            continue;
        copy_trimmed(&names, &csv->row);
        bool padded =
            memmem(fp_stream_unread(stream).data + from, size, (char[]){*delimiter, ' '}, 2);
        header_candidate found = {.end = from + size,
                                  .names = count_filled(&names),
                                  .delimiter = *delimiter,
                                  .passes = test(context, &names),
                                  .padded = padded,
                                  .quoted = fp_stream_unread(stream).data[from] == '"'};
        data |= names_a_video(&names);
        if (found.passes > best->passes ||
            (found.passes == best->passes && found.names > best->names)) {
            *best = found;
            copy_trimmed(&csv->header, &names);
        }
    }
    fp_buffer_free(&names.text);
    return data;
}

static bool has_column(const fp_csv *csv, const char *name) {
    return fp_csv_column(&csv->header, fp_text_of(name)) >= 0;
}

bool fp_csv_find_header(fp_csv *csv, fp_stream *stream, fp_header_test *test, const void *context) {
    header_candidate best = {0};
    size_t from = 0;
    fp_text line;
    /* A line with one name may be a title, so the search continues below it. */
    for (int tried = 0; tried < MOST_TITLE_LINES && !(best.passes && best.names > 1) &&
                        fp_stream_peek_line(stream, from, &line) == FP_LINE_WHOLE;
         from += line.size) {
        if (!fp_text_trim(line).size)
            continue;
        tried++;
        if (try_line(csv, stream, from, test, context, &best))
            break;
    }
    if (best.passes) {
        /* Spaces around a cell are kept, unless the header has a space after a delimiter. */
        csv->splitter = (fp_csv_splitter){.delimiter = best.delimiter, .is_padded = best.padded};
        fp_stream_skip(stream, best.end);
        bool has_our_fields = has_column(csv, "counted_by") || has_column(csv, "sampler");
        if (!csv->tsv.is_certain && (best.quoted || has_our_fields))
            csv->tsv = (fp_tsv){.style = FP_TSV_QUOTED, .is_certain = best.quoted};
    }
    return best.passes;
}

/* Drops empty cells beyond the header's. */
static void trim_row(fp_csv_row *row, size_t columns) {
    while (row->count > columns && row->text.data[row->text.size - 2] == '\0') {
        row->count--;
        row->text.size--;
    }
}

/* True for a row of only delimiters, and for a repeat of the header where files were joined. */
static bool can_be_skipped(const fp_csv *csv) {
    fp_text text = fp_buffer_text(&csv->row.text);
    if (text.size && !fp_is_space(text.data[0]) && text.data[0])
        return fp_text_equal(fp_text_after(text, fp_text_starts(text, "\xef\xbb\xbf") ? 3 : 0),
                             fp_buffer_text(&csv->header.text));
    return !count_filled(&csv->row);
}

static void split_plainly(fp_csv *csv, fp_text line) {
    start_row(csv);
    while (line.size && (line.data[line.size - 1] == '\n' || line.data[line.size - 1] == '\r'))
        line.size--;
    for (fp_text cell; fp_text_split(&line, '\t', &cell);) {
        fp_put_text(&csv->row.text, csv->splitter.is_padded ? fp_text_trim(cell) : cell);
        fp_csv_end_cell(&csv->row);
    }
}

/* Unnamed columns at the end of the header need no cells. */
static size_t count_needed_cells(const fp_csv *csv) {
    fp_csv_row named = csv->header;
    trim_row(&named, 1);
    return named.count;
}

#define TSV_REMEDY "give --from-format plain-tsv or quoted-tsv"

/* Like read_row, for a row of TSV with a quote in its first line, which has `first_size` bytes. */
static const char *read_tsv_row(fp_csv *csv, fp_stream *stream, size_t first_size, size_t *size) {
    tsv_row row = {.columns = count_needed_cells(csv), .newline = stream->newline};
    const char *fault = NULL;
    if (!csv->tsv.is_certain || csv->tsv.style == FP_TSV_QUOTED) {
        fault = read_row(csv, stream, 0, csv->header.count, size);
        trim_row(&csv->row, row.columns);
        row.is_quoted =
            !fault && csv->row.count >= row.columns && csv->row.count <= csv->header.count;
    }
    fp_text first = {fp_stream_unread(stream).data, first_size};
    row.text = row.is_quoted ? (fp_text){first.data, *size} : first;
    tsv_reading reading = choose_tsv_reading(&csv->tsv, &row);
    if (reading == READ_NEITHER)
        return "a quote may be text, or may open a cell that takes in the next rows: " TSV_REMEDY;
    if (reading == READ_QUOTED_IN_DOUBT && !csv->style_warning.message[0])
        fp_error_set(&csv->style_warning, FP_BAD_ROW,
                     "line %" PRId64 ": the quotes around a cell were dropped, though in plain TSV "
                     "they would be text: " TSV_REMEDY,
                     stream->line);
    if (reading != READ_PLAIN && fault && !csv->tsv.is_certain)
        return "a quote is not closed, or text follows a closing quote; if quotes are text here, "
               "give --from-format plain-tsv";
    if (reading != READ_PLAIN)
        return fault;
    split_plainly(csv, first);
    *size = first.size;
    return NULL;
}

static const char *read_next_row(fp_csv *csv, fp_stream *stream, fp_text first, size_t *size) {
    bool may_be_plain = csv->splitter.delimiter == '\t' && memchr(first.data, '"', first.size) &&
                        first.size <= FP_MAX_ROW_BYTES && !memchr(first.data, '\0', first.size);
    return may_be_plain ? read_tsv_row(csv, stream, first.size, size)
                        : read_row(csv, stream, 0, csv->header.count, size);
}

static void pad_row(fp_csv *csv) {
    size_t needed = count_needed_cells(csv);
    while (csv->row.count >= needed && csv->row.count < csv->header.count)
        fp_csv_end_cell(&csv->row);
}

fp_csv_status fp_csv_next(fp_csv *csv, fp_stream *stream, int64_t *line, fp_error *problem) {
    size_t columns = csv->header.count, size = 0;
    for (fp_text first; fp_stream_peek_line(stream, 0, &first) != FP_LINE_NONE;) {
        *line = stream->line;
        if (first.size <= 2 && !fp_text_trim(first).size) {
            fp_stream_skip_line(stream, first);
            continue;
        }
        const char *fault = read_next_row(csv, stream, first, &size);
        if (stream->failure)
            break;
        if (!fault && can_be_skipped(csv)) {
            fp_stream_skip(stream, size);
            continue;
        }
        trim_row(&csv->row, columns);
        if (csv->row.count < columns)
            pad_row(csv);
        if (!fault && csv->row.count == columns) {
            fp_stream_skip(stream, size);
            return FP_CSV_ROW;
        }
        if (fault)
            fp_error_set(problem, FP_BAD_ROW, "%s", fault);
        else
            fp_error_set(problem, FP_BAD_ROW, "the row has %zu cell%s, and the header %zu",
                         csv->row.count, csv->row.count == 1 ? "" : "s", columns);

        fp_stream_peek_line(stream, 0, &first);
        fp_buffer_set(&csv->row.text, fp_text_trim(first));
        fp_stream_skip_line(stream, first);
        return FP_CSV_BAD_ROW;
    }
    return FP_CSV_END;
}

int fp_csv_column(const fp_csv_row *names, fp_text name) {
    fp_text rest = fp_buffer_text(&names->text), cell;
    for (int place = 0; fp_take_cell(&rest, &cell); place++)
        if (fp_text_alike(cell, name))
            return place;
    return -1;
}

void fp_csv_free(fp_csv *csv) {
    fp_buffer_free(&csv->header.text);
    fp_buffer_free(&csv->row.text);
}
