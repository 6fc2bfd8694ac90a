/* A text file or pipe as UTF-8 without its BOM, read a piece at a time. */
#ifndef FP_TABLE_STREAM_H
#define FP_TABLE_STREAM_H

#include <iconv.h>
#include <time.h>

#include "lib/io/source.h"
#include "lib/util/hash.h"
#include "lib/util/text.h"
#include "text/buffer.h"

/* Called before each read that may block, and after a signal. False gives up reading. */
typedef struct {
    bool (*call)(void *context);
    void *context;
} fp_waiter;

enum { FP_STREAM_CHANGED = -1 };

typedef struct {
    int descriptor; /* -1: the text is an object's, or all in `bytes` */
    fp_source object;
    fp_error *object_fault; /* with the `failure` of one that could not be opened or read */
    int64_t offset; /* -1 for a pipe. A file is read by offset, so that it can be read twice */
    fp_waiter waiter;
    fp_buffer bytes, raw;
    size_t consumed;
    int64_t line; /* of the first unread byte */
    char newline;
    iconv_t converter;
    bool converting, ended;
    bool in_long_line;
    int failure; /* an errno, FP_STREAM_CHANGED, or 0 */
    struct {     /* of a file, to notice that it is written again while it is read */
        int64_t start, size;
        struct timespec modified;
        XXH3_state_t *hash; /* of all that was read */
    } watch;
} fp_stream;

/* "-" is standard input. False with `failure` set. Needs fp_stream_close either way. */
bool fp_stream_open(fp_stream *stream, const char *path, fp_waiter waiter);

/* The same for a URL. */
bool fp_stream_open_url(fp_stream *stream, fp_remote *remote, const char *url, fp_waiter waiter);

/* For text that is all at hand. The stream takes the buffer over. */
void fp_stream_of_bytes(fp_stream *stream, fp_buffer bytes);

/* Sets `newline`, for text that has lines. It waits for the end of the first, and for more where
 * that is a return alone, so that its answer never depends on how a pipe delivers. */
void fp_stream_choose_newline(fp_stream *stream);

/* The `failure`, in words. */
const char *fp_stream_failure(const fp_stream *stream);

static inline fp_text fp_stream_unread(const fp_stream *stream) {
    return fp_text_after(fp_buffer_text(&stream->bytes), stream->consumed);
}

/* Adds to the unread text, which may move. False at the end or on failure. */
bool fp_stream_more(fp_stream *stream);

/* Consumes text, and counts its lines. */
void fp_stream_skip(fp_stream *stream, size_t size);

typedef enum { FP_LINE_NONE, FP_LINE_WHOLE, FP_LINE_TOO_LONG } fp_line_status;

/* The line that starts `from` bytes into the unread text, with its newline if it has one.
 * It is too long where it ends past the limit on rows. */
fp_line_status fp_stream_peek_line(fp_stream *stream, size_t from, fp_text *line);

/* Consumes the line that fp_stream_peek_line gave from 0. The rest of one that was too long is
 * dropped as it arrives. */
void fp_stream_skip_line(fp_stream *stream, fp_text line);

void fp_stream_close(fp_stream *stream);

/* Gives the next line that is not blank, trimmed, without consuming it. Start with *from at 0. */
bool fp_look_ahead(fp_stream *stream, size_t *from, fp_text *line);

/* The first two characters that are not white space, or NULs. A whole array may be one line. */
void fp_first_marks(fp_stream *stream, char marks[2]);

#endif
