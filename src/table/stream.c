#include "table/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/io/file.h"
#include "lib/io/paths.h"
#include "lib/util/limits.h"
#include "text/running_hash.h"

enum { READ_SIZE = 128 << 10, LONGEST_BOM = 4 };

static bool still_holds_what_was_read(const fp_stream *stream) {
    char block[1 << 16];
    fp_source file = fp_source_of_descriptor(stream->descriptor, stream->offset);
    XXH3_state_t *hash = fp_hash_start();
    int64_t at = stream->original.start;
    for (size_t got; (got = fp_source_read(&file, at, block, sizeof block)); at += (int64_t)got)
        XXH3_64bits_update(hash, block, got);
    bool same = XXH3_64bits_digest(hash) == XXH3_64bits_digest(stream->original.hash);
    XXH3_freeState(hash);
    return same;
}

/* Called after each read of a file. A file that was only appended to, or only touched, does not
 * count as rewritten. */
static bool was_rewritten(fp_stream *stream, fp_text read) {
    struct stat status;
    if (fstat(stream->descriptor, &status))
        return false;
    if (status.st_size < stream->original.size)
        return true;
    stream->original.size = status.st_size;
    XXH3_64bits_update(stream->original.hash, read.data, read.size);
    bool was_touched = status.st_mtim.tv_sec != stream->original.modified.tv_sec ||
                       status.st_mtim.tv_nsec != stream->original.modified.tv_nsec;
    return !read.size && was_touched && !still_holds_what_was_read(stream);
}

const char *fp_stream_failure(const fp_stream *stream) {
    if (stream->object_fault)
        return stream->object_fault->message;
    return stream->failure == FP_STREAM_CHANGED ? "it was cut short or changed while it was read"
                                                : strerror(stream->failure);
}

static void keep_object_fault(fp_stream *stream, const fp_error *fault) {
    stream->failure = stream->object.failure;
    stream->object_fault = fp_allocate(1, sizeof *fault);
    *stream->object_fault = *fault;
}

static bool read_object(fp_stream *stream, fp_buffer *into) {
    size_t got =
        fp_source_read(&stream->object, stream->offset, fp_buffer_room(into, READ_SIZE), READ_SIZE);
    if (stream->object.failure) {
        fp_error fault;
        fp_fail_to_read(&stream->object, &fault);
        keep_object_fault(stream, &fault);
        got = 0;
    }
    into->size += got;
    stream->offset += (int64_t)got;
    stream->ended = !got;
    return got;
}

static bool read_into(fp_stream *stream, fp_buffer *into) {
    while (!stream->ended) {
        if (stream->wait_hook.call && !stream->wait_hook.call(stream->wait_hook.context)) {
            stream->failure = EINTR;
            break;
        }
        if (stream->object.storage)
            return read_object(stream, into);
        char *room = fp_buffer_room(into, READ_SIZE);
        ssize_t got = stream->offset < 0
                          ? read(stream->descriptor, room, READ_SIZE)
                          : pread(stream->descriptor, room, READ_SIZE, stream->offset);
        if (got >= 0 && stream->offset >= 0 &&
            was_rewritten(stream, (fp_text){room, (size_t)got})) {
            stream->failure = FP_STREAM_CHANGED;
            break;
        }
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

/* Text that cannot be converted becomes a byte that is not UTF-8, so that its row is rejected. */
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

/* Whether the bytes so far could be the start of a byte order mark that is not complete yet. */
static bool needs_more_for_bom(const fp_stream *stream) {
    const fp_buffer *bytes = &stream->bytes;
    return !bytes->size || ((uint8_t)bytes->data[0] >= 0xef && bytes->size < LONGEST_BOM);
}

static void read_bom(fp_stream *stream) {
    static const struct {
        fp_text bom;
        const char *encoding;
    } marks[] = {{FP_LITERAL("\xef\xbb\xbf"), NULL},
                 {FP_LITERAL("\xff\xfe\0\0"), "UTF-32LE"},
                 {FP_LITERAL("\xff\xfe"), "UTF-16LE"},
                 {FP_LITERAL("\xfe\xff"), "UTF-16BE"}};
    while (needs_more_for_bom(stream) && fp_stream_more(stream))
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

/* The first `size` bytes of the text, or all of a shorter one. */
static fp_text wait_for_head(fp_stream *stream, size_t size) {
    while (fp_stream_unread(stream).size < size && fp_stream_more(stream))
        continue;
    fp_text unread = fp_stream_unread(stream);
    return (fp_text){unread.data, FP_MIN(unread.size, size)};
}

/* The byte at an offset in the unread text, or -1 past its end. */
static int wait_for_byte(fp_stream *stream, size_t at) {
    fp_text head = wait_for_head(stream, at + 1);
    return at < head.size ? (uint8_t)head.data[at] : -1;
}

static bool first_line_ends_with_return(fp_stream *stream) {
    for (size_t at = 0; at < READ_SIZE; at++) {
        int byte = wait_for_byte(stream, at);
        if (byte < 0 || byte == '\n')
            return false;
        if (byte != '\r')
            continue;
        byte = wait_for_byte(stream, at + 1);
        if (byte == '\r') /* CRLF that was converted twice */
            byte = wait_for_byte(stream, at + 2);
        return byte != '\n';
    }
    return false;
}

/* Old Macs, and Excel on them, end lines with a return alone. A cell may still hold line feeds. */
void fp_stream_choose_newline(fp_stream *stream) {
    if (!first_line_ends_with_return(stream))
        return;
    fp_text head = wait_for_head(stream, READ_SIZE);
    if (fp_text_count(head, '\n') * 2 < fp_text_count(head, '\r'))
        stream->newline = '\r';
}

bool fp_stream_open(fp_stream *stream, const char *path, fp_wait_hook wait_hook) {
    *stream = (fp_stream){.offset = -1, .wait_hook = wait_hook, .line = 1, .newline = '\n'};
    do
        stream->descriptor =
            strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC) : dup(STDIN_FILENO);
    while (stream->descriptor < 0 && errno == EINTR &&
           (!wait_hook.call || wait_hook.call(wait_hook.context)));
    struct stat status;
    if (stream->descriptor < 0 || fstat(stream->descriptor, &status)) {
        stream->failure = errno;
        return false;
    }
    if (S_ISREG(status.st_mode)) {
        stream->original.start = stream->offset = lseek(stream->descriptor, 0, SEEK_CUR);
        stream->original.size = status.st_size;
        stream->original.modified = status.st_mtim;
        stream->original.hash = fp_hash_start();
    }
    read_bom(stream);
    return !stream->failure;
}

bool fp_stream_open_url(fp_stream *stream, fp_remote *remote, const char *url,
                        fp_wait_hook wait_hook) {
    *stream = (fp_stream){.descriptor = -1, .wait_hook = wait_hook, .line = 1, .newline = '\n'};
    fp_error fault;
    if (fp_open_path((fp_access){.remote = remote}, url, &stream->object, &fault))
        read_bom(stream);
    else
        keep_object_fault(stream, &fault);
    return !stream->failure;
}

void fp_stream_of_bytes(fp_stream *stream, fp_buffer bytes) {
    *stream = (fp_stream){
        .descriptor = -1, .offset = -1, .bytes = bytes, .line = 1, .newline = '\n', .ended = true};
    read_bom(stream);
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
            if (too_long)
                return FP_LINE_TOO_LONG;
            return line->size && !stream->failure ? FP_LINE_WHOLE : FP_LINE_NONE;
        }
    }
}

void fp_stream_skip_line(fp_stream *stream, fp_text line) {
    stream->consumed += line.size;
    stream->in_long_line = line.data[line.size - 1] != stream->newline;
    stream->line += !stream->in_long_line;
}

bool fp_stream_peek_nonblank(fp_stream *stream, size_t *from, fp_text *line) {
    while (*from <= FP_MAX_ROW_BYTES) {
        fp_line_status status = fp_stream_peek_line(stream, *from, line);
        if (status == FP_LINE_NONE)
            return false;
        *from += line->size;
        *line = fp_text_trim(*line);
        if (line->size || status == FP_LINE_TOO_LONG)
            return true;
    }
    return false;
}

void fp_stream_peek_start(fp_stream *stream, char marks[2]) {
    marks[0] = marks[1] = '\0';
    for (size_t at = 0, found = 0; found < 2 && at < FP_MAX_ROW_BYTES; at++) {
        if (at == fp_stream_unread(stream).size && !fp_stream_more(stream))
            return;
        char c = fp_stream_unread(stream).data[at];
        if (!fp_is_space(c))
            marks[found++] = c;
    }
}

void fp_stream_close(fp_stream *stream) {
    if (stream->descriptor >= 0)
        close(stream->descriptor);
    if (stream->converting)
        iconv_close(stream->converter);
    fp_source_close(&stream->object);
    free(stream->object_fault);
    XXH3_freeState(stream->original.hash);
    fp_buffer_free(&stream->bytes);
    fp_buffer_free(&stream->raw);
}
