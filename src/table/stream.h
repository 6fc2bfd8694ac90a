/* Reads a text file, pipe or URL a piece at a time, as UTF-8 without a byte order mark. UTF-16 and
 * UTF-32 are converted.
 *
 * Callers peek at the unread text for as long as they like, and then skip what they have used. That
 * is how a list's format is detected without reading a pipe twice. */
#ifndef FP_TABLE_STREAM_H
#define FP_TABLE_STREAM_H

#include <iconv.h>
#include <time.h>

#include "lib/io/source.h"
#include "lib/util/hash.h"
#include "lib/util/text.h"
#include "text/buffer.h"

/* Called before each read that may block, and after a signal. Returning false cancels the read. */
typedef struct {
    bool (*call)(void *context);
    void *context;
} fp_wait_hook;

enum { FP_STREAM_CHANGED = -1 };

typedef struct {
    int descriptor; /* -1 for a URL, and for text that is all in `bytes` */
    fp_source object;
    fp_error *object_fault; /* the error, if `object` could not be opened or read */
    int64_t offset; /* of the next read, so that two streams can share a file; -1 for a pipe */
    fp_wait_hook wait_hook;
    fp_buffer bytes; /* as UTF-8 */
    fp_buffer raw;   /* read, but not yet converted */
    size_t consumed; /* the unread text starts at this offset in `bytes` */
    int64_t line;    /* the line number of the first unread byte */
    char newline;
    iconv_t converter;
    bool converting, ended;
    bool in_long_line;
    int failure; /* an errno, FP_STREAM_CHANGED, or 0 */
    struct {     /* to notice that a file is rewritten while it is read */
        int64_t start, size;
        struct timespec modified;
        XXH3_state_t *hash; /* of all that was read */
    } original;
} fp_stream;

/* "-" is standard input. On failure it sets `failure`. Call fp_stream_close in either case. */
bool fp_stream_open(fp_stream *stream, const char *path, fp_wait_hook wait_hook);

/* Like fp_stream_open, for a URL. */
bool fp_stream_open_url(fp_stream *stream, fp_remote *remote, const char *url,
                        fp_wait_hook wait_hook);

/* Opens a stream over text in memory. The stream takes ownership of the buffer. */
void fp_stream_of_bytes(fp_stream *stream, fp_buffer bytes);

/* Decides whether lines end with \n or with \r alone, and sets `newline`. It waits for the end of
 * the first line, and for more text if that is a lone \r, so that the answer never depends on the
 * timing of a pipe. */
void fp_stream_choose_newline(fp_stream *stream);

/* The message for `failure`. */
const char *fp_stream_failure(const fp_stream *stream);

static inline fp_text fp_stream_unread(const fp_stream *stream) {
    return fp_text_after(fp_buffer_text(&stream->bytes), stream->consumed);
}

/* Reads more text. The unread text may move. Returns false at the end or on failure. */
bool fp_stream_more(fp_stream *stream);

/* Consumes text, and counts its lines. */
void fp_stream_skip(fp_stream *stream, size_t size);

typedef enum { FP_LINE_NONE, FP_LINE_WHOLE, FP_LINE_TOO_LONG } fp_line_status;

/* Gives the line that starts `from` bytes into the unread text, with its newline if it has one. The
 * line is too long if it ends more than FP_MAX_ROW_BYTES into the unread text. */
fp_line_status fp_stream_peek_line(fp_stream *stream, size_t from, fp_text *line);

/* Consumes the line that fp_stream_peek_line gave for offset 0. If it was too long, its rest is
 * dropped as it arrives. */
void fp_stream_skip_line(fp_stream *stream, fp_text line);

void fp_stream_close(fp_stream *stream);

/* Gives the next line that is not blank, trimmed, without consuming it. Start with *from at 0; each
 * call moves it past the line. */
bool fp_stream_peek_nonblank(fp_stream *stream, size_t *from, fp_text *line);

/* Gives the first two characters that are not white space, or NULs. It does not wait for a whole
 * line, since a large JSON array may be one line. */
void fp_stream_peek_start(fp_stream *stream, char marks[2]);

#endif
