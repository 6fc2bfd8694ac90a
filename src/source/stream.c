#include "source/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/limits.h"

enum { READ_SIZE = 128 << 10, LONGEST_BOM = 4 };

static bool read_into(fp_stream *stream, fp_buffer *into) {
    while (!stream->ended) {
        if (stream->waiter.call && !stream->waiter.call(stream->waiter.context)) {
            stream->failure = EINTR;
            break;
        }
        char *room = fp_buffer_room(into, READ_SIZE);
        ssize_t got = stream->offset < 0
                          ? read(stream->descriptor, room, READ_SIZE)
                          : pread(stream->descriptor, room, READ_SIZE, stream->offset);
        if (got > 0) {
            into->size += (size_t)got;
            stream->offset += stream->offset < 0 ? 0 : got;
            return true;
        }
        if (got < 0 && errno == EAGAIN) {
            poll(&(struct pollfd){.fd = stream->descriptor, .events = POLLIN}, 1, -1);
        } else if (!got || errno != EINTR) {
            stream->failure = got ? errno : 0;
            break;
        }
    }
    stream->ended = true;
    return false;
}

/* What cannot be converted becomes a byte that is not UTF-8, so that its row is refused. */
static void convert(fp_stream *stream) {
    char *from = stream->raw.data;
    size_t left = stream->raw.size;
    while (left) {
        size_t room = left * 2 + 4;
        char *to = fp_buffer_room(&stream->bytes, room);
        bool whole = iconv(stream->converter, &from, &left, &to, &room) != (size_t)-1;
        stream->bytes.size = (size_t)(to - stream->bytes.data);
        if (whole || (errno == EINVAL && !stream->ended))
            break;
        fp_put_char(&stream->bytes, (char)0xff);
        from += FP_MIN(left, 2);
        left -= FP_MIN(left, 2);
    }
    fp_buffer_drop_front(&stream->raw, stream->raw.size - left);
}

bool fp_stream_more(fp_stream *stream) {
    if (stream->ended)
        return false;
    fp_buffer_drop_front(&stream->bytes, stream->consumed);
    stream->consumed = 0;
    if (!stream->converting)
        return read_into(stream, &stream->bytes);
    size_t before = stream->bytes.size;
    while (stream->bytes.size == before && !stream->ended) {
        read_into(stream, &stream->raw);
        convert(stream);
    }
    return stream->bytes.size > before;
}

static void read_bom(fp_stream *stream) {
    static const struct {
        fp_text bom;
        const char *encoding;
    } marks[] = {{FP_LITERAL("\xef\xbb\xbf"), NULL},
                 {FP_LITERAL("\xff\xfe\0\0"), "UTF-32LE"},
                 {FP_LITERAL("\xff\xfe"), "UTF-16LE"},
                 {FP_LITERAL("\xfe\xff"), "UTF-16BE"}};
    while ((!stream->bytes.size ||
            ((uint8_t)stream->bytes.data[0] >= 0xef && stream->bytes.size < LONGEST_BOM)) &&
           fp_stream_more(stream))
        continue;
    for (size_t i = 0; i < FP_COUNT(marks); i++) {
        fp_text start = {stream->bytes.data, FP_MIN(stream->bytes.size, marks[i].bom.size)};
        if (!fp_text_equal(start, marks[i].bom))
            continue;
        fp_buffer_drop_front(&stream->bytes, start.size);
        if (!marks[i].encoding)
            return;
        stream->converter = iconv_open("UTF-8", marks[i].encoding);
        stream->converting = (intptr_t)stream->converter != -1;
        if (!stream->converting) {
            stream->failure = errno;
            return;
        }
        fp_buffer_swap(&stream->raw, &stream->bytes);
        convert(stream);
        return;
    }
}

/* Old Macs, and Excel on them, end lines with a return alone. */
static void choose_newline(fp_stream *stream) {
    fp_text head = fp_stream_unread(stream);
    const char *first_return = memchr(head.data, '\r', head.size);
    if (!first_return || fp_text_count(fp_text_between(head.data, first_return), '\n'))
        return;
    fp_text rest = fp_text_between(first_return + 1, head.data + head.size);
    if (rest.size && fp_text_count(rest, '\n') * 2 < fp_text_count(head, '\r') &&
        rest.data[0] != '\n' && !fp_text_starts(rest, "\r\n"))
        stream->newline = '\r';
}

bool fp_stream_open(fp_stream *stream, const char *path, fp_waiter waiter) {
    *stream = (fp_stream){.offset = -1, .waiter = waiter, .line = 1, .newline = '\n'};
    do
        stream->descriptor =
            strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC) : dup(STDIN_FILENO);
    while (stream->descriptor < 0 && errno == EINTR &&
           (!waiter.call || waiter.call(waiter.context)));
    struct stat status;
    if (stream->descriptor < 0 || fstat(stream->descriptor, &status)) {
        stream->failure = errno;
        return false;
    }
    if (S_ISREG(status.st_mode))
        stream->offset = lseek(stream->descriptor, 0, SEEK_CUR);
    read_bom(stream);
    choose_newline(stream);
    return !stream->failure;
}

void fp_stream_skip(fp_stream *stream, size_t size) {
    stream->line +=
        (int64_t)fp_text_count((fp_text){fp_stream_unread(stream).data, size}, stream->newline);
    stream->consumed += size;
}

static void drop_long_line(fp_stream *stream) {
    do {
        fp_text rest = fp_stream_unread(stream), piece;
        fp_text_split(&rest, stream->newline, &piece);
        stream->in_long_line = !rest.data;
        fp_stream_skip(stream, piece.size + !stream->in_long_line);
    } while (stream->in_long_line && fp_stream_more(stream));
}

fp_line_status fp_stream_peek_line(fp_stream *stream, size_t from, fp_text *line) {
    if (stream->in_long_line)
        drop_long_line(stream);
    for (size_t searched = from;;) {
        fp_text unread = fp_stream_unread(stream);
        const char *found = memchr(unread.data + searched, stream->newline, unread.size - searched);
        searched = found ? (size_t)(found + 1 - unread.data) : unread.size;
        bool too_long = searched > FP_MAX_ROW_BYTES;
        if (found || too_long || !fp_stream_more(stream)) {
            *line = (fp_text){fp_stream_unread(stream).data + from, searched - from};
            return too_long                         ? FP_LINE_TOO_LONG
                   : line->size && !stream->failure ? FP_LINE_WHOLE
                                                    : FP_LINE_NONE;
        }
    }
}

void fp_stream_skip_line(fp_stream *stream, fp_text line) {
    stream->consumed += line.size;
    stream->in_long_line = line.data[line.size - 1] != stream->newline;
    stream->line += !stream->in_long_line;
}

void fp_stream_close(fp_stream *stream) {
    if (stream->descriptor >= 0)
        close(stream->descriptor);
    if (stream->converting)
        iconv_close(stream->converter);
    fp_buffer_free(&stream->bytes);
    fp_buffer_free(&stream->raw);
}
