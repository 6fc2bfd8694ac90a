#include "table/lines.h"

#include "lib/util/limits.h"

bool fp_look_ahead(fp_stream *stream, size_t *from, fp_text *line) {
    for (fp_line_status status;
         *from <= FP_MAX_ROW_BYTES &&
         (status = fp_stream_peek_line(stream, *from, line)) != FP_LINE_NONE;) {
        *from += line->size;
        if ((*line = fp_text_trim(*line)).size || status == FP_LINE_TOO_LONG)
            return true;
    }
    return false;
}

void fp_first_marks(fp_stream *stream, char marks[2]) {
    marks[0] = marks[1] = '\0';
    for (size_t at = 0, found = 0; found < 2 && at < FP_MAX_ROW_BYTES; at++) {
        if (at == fp_stream_unread(stream).size && !fp_stream_more(stream))
            return;
        char c = fp_stream_unread(stream).data[at];
        if (!fp_is_space(c))
            marks[found++] = c;
    }
}

bool fp_next_line(fp_list *list, fp_item_kind kind, fp_item *item) {
    fp_stream *stream = &list->stream;
    bool exact = list->inputs->null_separated;
    fp_text line;
    for (fp_line_status status; (status = fp_stream_peek_line(stream, 0, &line)) != FP_LINE_NONE;) {
        int64_t number = stream->line;
        fp_stream_skip_line(stream, line);
        line.size -= line.data[line.size - 1] == stream->newline;
        while (!exact && line.size && line.data[line.size - 1] == '\r')
            line.size--;
        if (!exact && fp_text_starts(line, "\xef\xbb\xbf")) /* where files were joined */
            line = fp_text_after(line, 3);
        if (status == FP_LINE_TOO_LONG) {
            fp_error problem = {FP_BAD_ROW, "the line is past the limit of 32 MiB"};
            *item = fp_problem_item(&list->problem, (fp_text){0}, number, &problem, line);
            return true;
        }
        if (exact ? line.size : fp_text_trim(line).size) {
            *item = (fp_item){.text = line, .line = number, .kind = kind};
            return true;
        }
    }
    return false;
}
