#include "job/journal/sink.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/io/file.h"
#include "lib/io/file_type.h"
#include "lib/parquet/metadata.h"
#include "lib/parquet/spec.h"
#include "lib/util/limits.h"
#include "table/inputs.h"
#include "table/parquet/rows.h"
#include "text/buffer.h"
#include "text/files.h"
#include "text/json.h"
#include "text/running_hash.h"

char *fp_name_beside(const char *path, const char *suffix) {
    struct stat status;
    char *target = !lstat(path, &status) && S_ISLNK(status.st_mode) ? realpath(path, NULL) : NULL;
    fp_buffer name = {0};
    fp_put_format(&name, "%s%s", target ? target : path, suffix);
    free(target);
    return name.data;
}

/* Such a path may lead to a regular file, but the shell has opened it, so it must not be replaced.
 */
static bool is_open_descriptor(const char *path) {
    fp_text text = fp_text_of(path);
    return fp_text_starts(text, "/dev/std") || fp_text_starts(text, "/dev/fd/") ||
           fp_text_starts(text, "/proc/self/fd/");
}

static bool is_special_file(const char *path) {
    struct stat status;
    return !stat(path, &status) && !S_ISREG(status.st_mode);
}

void fp_sink_init(fp_sink *sink, const char *path, bool staged) {
    *sink = (fp_sink){.descriptor = -1};
    if (!path || !strcmp(path, "-"))
        return;
    if (!staged || is_open_descriptor(path) || is_special_file(path)) {
        sink->name = fp_duplicate(fp_text_of(path));
        return;
    }
    sink->name = fp_name_beside(path, "");
    sink->part = fp_name_beside(path, ".part");
    sink->hash = fp_hash_start();
}

void fp_sink_init_converted(fp_sink *sink, const fp_sink *lines) {
    *sink = (fp_sink){.name = fp_duplicate(fp_text_of(lines->name)),
                      .part = fp_name_beside(lines->name, FP_CONVERTED_PART_SUFFIX),
                      .descriptor = -1,
                      .hash = fp_hash_start()};
}

static bool fail(const fp_sink *sink, fp_error *error) {
    return fp_fatal(error, "cannot write %s: %s", sink->name ? sink->name : "standard output",
                    strerror(errno));
}

static bool may_retry(const fp_sink *sink) {
    return errno == EINTR &&
           (!sink->wait_hook.call || sink->wait_hook.call(sink->wait_hook.context));
}

/* It takes a POSIX lock, because NFS passes those on to the server and workers do not inherit them.
 */
static bool lock_file(fp_sink *sink, const char *path, fp_error *error) {
    sink->is_locked = !fcntl(sink->descriptor, F_SETLK, &(struct flock){.l_type = F_WRLCK});
    bool held = !sink->is_locked && (errno == EACCES || errno == EAGAIN);
    /* The other run may have renamed the part between our open and our lock. */
    if (!held && fp_same_file(fp_identity_of(NULL, sink->descriptor), fp_identity_of(path, -1)))
        return true;
    close(sink->descriptor);
    sink->descriptor = -1;
    return fp_fatal(error, "another run is writing %s: %s is locked", sink->name, path);
}

static int open_descriptor(const fp_sink *sink) {
    if (sink->part)
        return open(sink->part, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (!sink->name || !strcmp(sink->name, "/dev/stdout"))
        return dup(STDOUT_FILENO);
    if (!strcmp(sink->name, "/dev/stderr"))
        return dup(STDERR_FILENO);
    int append = is_open_descriptor(sink->name) ? O_APPEND : 0;
    return open(sink->name, O_WRONLY | O_CREAT | O_CLOEXEC | append, 0666);
}

bool fp_sink_open(fp_sink *sink, fp_error *error) {
    do
        sink->descriptor = open_descriptor(sink);
    while (sink->descriptor < 0 && may_retry(sink));
    if (sink->descriptor < 0)
        return fail(sink, error);
    if (sink->part)
        return lock_file(sink, sink->part, error);
    if (!sink->name || is_open_descriptor(sink->name) ||
        !fp_identity_of(NULL, sink->descriptor).inode)
        return true;
    if (!lock_file(sink, sink->name, error))
        return false;
    return !ftruncate(sink->descriptor, 0) || fail(sink, error);
}

bool fp_part_may_be_locked(const char *path) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return true;
    struct flock lock = {.l_type = F_WRLCK};
    bool locked = fcntl(descriptor, F_GETLK, &lock) || lock.l_type != F_UNLCK;
    close(descriptor);
    return locked;
}

bool fp_sink_verify(fp_sink *sink, int descriptor, fp_extent extent, bool whole) {
    char block[1 << 16];
    fp_source file = fp_source_of_descriptor(descriptor, extent.bytes);
    XXH3_64bits_reset(sink->hash);
    sink->bytes = 0;
    for (size_t got; (got = fp_source_read(&file, sink->bytes, block, sizeof block));) {
        XXH3_64bits_update(sink->hash, block, got);
        sink->bytes += (int64_t)got;
    }
    if (descriptor < 0 || sink->bytes != extent.bytes)
        return false;
    if (XXH3_64bits_digest(sink->hash) != extent.hash)
        return false;
    return !whole || lseek(descriptor, 0, SEEK_END) == extent.bytes;
}

bool fp_sink_cut(fp_sink *sink, int64_t bytes, fp_error *error) {
    if (!sink->part)
        return true;
    if (!bytes)
        XXH3_64bits_reset(sink->hash);
    sink->bytes = bytes;
    if (ftruncate(sink->descriptor, bytes) || lseek(sink->descriptor, bytes, SEEK_SET) < 0)
        return fail(sink, error);
    return true;
}

bool fp_sink_write(fp_sink *sink, fp_text text, fp_error *error) {
    for (size_t done = 0; done < text.size;) {
        ssize_t put = write(sink->descriptor, text.data + done, text.size - done);
        done += put > 0 ? (size_t)put : 0;
        if (put < 0 && errno == EAGAIN)
            poll(&(struct pollfd){.fd = sink->descriptor, .events = POLLOUT}, 1, -1);
        if (put >= 0 || errno == EAGAIN)
            errno = EINTR; /* a signal cuts a write to a pipe short, without an error */
        sink->broken_pipe = errno == EPIPE;
        if (done < text.size && !may_retry(sink))
            return fail(sink, error);
    }
    if (sink->hash && text.size)
        XXH3_64bits_update(sink->hash, text.data, text.size);
    sink->bytes += (int64_t)text.size;
    return true;
}

fp_extent fp_sink_extent(const fp_sink *sink) {
    if (!sink->hash)
        return (fp_extent){0};
    return (fp_extent){.bytes = sink->bytes, .hash = XXH3_64bits_digest(sink->hash)};
}

bool fp_sink_sync(const fp_sink *sink, fp_error *error) {
    if (!sink->part || sink->descriptor < 0)
        return true;
    if (fdatasync(sink->descriptor) && errno != EINVAL) /* EINVAL: the file system cannot sync */
        return fail(sink, error);
    return true;
}

/* With a second link, the file has its name at every moment. Not every file system has links. */
static bool keep_backup(const char *name, const char *backup_name, fp_error *error) {
    unlink(backup_name);
    if (!link(name, backup_name) || !rename(name, backup_name))
        return true;
    return fp_fatal(error, "cannot keep %s as %s: %s", name, backup_name, strerror(errno));
}

bool fp_sink_publish(fp_sink *sink, const char *backup_name, fp_error *error) {
    if (!sink->part) {
        int descriptor = sink->descriptor;
        sink->descriptor = -1;
        return !close(descriptor) || fail(sink, error);
    }
    if (backup_name && !keep_backup(sink->name, backup_name, error))
        return false;
    if (rename(sink->part, sink->name) || !fp_sync_folder_of(sink->name))
        return fail(sink, error);
    return true;
}

void fp_sink_free(fp_sink *sink) {
    if (sink->descriptor >= 0)
        close(sink->descriptor);
    free(sink->name);
    free(sink->part);
    XXH3_freeState(sink->hash);
}

/* What an existing file holds */

static bool open_if_regular(fp_source *file, const char *path) {
    fp_error ignored;
    return fp_identity_of(path, -1).inode && fp_file_open(file, path, &ignored);
}

static bool starts_as_records(fp_text head) {
    return fp_text_starts(head, "{\"") || fp_text_starts(head, "path,") ||
           fp_text_starts(head, "path\t");
}

/* Goes by the writer's name at the end of the footer. Another program's file may hold videos. */
static bool is_our_parquet(fp_source *file) {
    enum { AFTER_NAME = 1 + 4 + FP_PARQUET_MAGIC_SIZE };
    char name[sizeof FP_PARQUET_WRITER] = {0};
    fp_source_read(file, file->size - AFTER_NAME - (int64_t)strlen(FP_PARQUET_WRITER), name,
                   strlen(FP_PARQUET_WRITER));
    return !strcmp(name, FP_PARQUET_WRITER);
}

/* FFmpeg knows hundreds of formats, so any file that is not text counts as media. */
static bool holds_media(const char *path, bool is_part) {
    static const char zeros[512];
    char bytes[sizeof zeros];
    fp_source file;
    if (!open_if_regular(&file, path))
        return false;
    fp_text head = {bytes, fp_source_read(&file, 0, bytes, sizeof bytes)};
    bool is_ours =
        fp_starts_as_parquet(head) ? is_part || is_our_parquet(&file) : starts_as_records(head);
    fp_source_close(&file);
    if (!head.size || is_ours)
        return false;
    if (fp_has_extension(fp_text_of(path), FP_VIDEO_EXTENSIONS ",tar,zip,iso"))
        return true;
    bool is_blank = !memcmp(bytes, zeros, head.size); /* a power cut can leave records so */
    return fp_text_starts(head, "YUV4MPEG2") || (fp_is_binary(head) && !is_blank);
}

bool fp_check_replaceable(const fp_sink *sink, fp_error *error) {
    const char *const names[] = {sink->name, sink->part};
    for (size_t i = 0; i < FP_COUNT(names); i++)
        if (names[i] && holds_media(names[i], names[i] == sink->part))
            return fp_fatal(error,
                            "%s is a video, an archive or other binary data, and is not written "
                            "over; it looks like both an input and an output: is the output's "
                            "name missing?",
                            names[i]);
    return true;
}

bool fp_holds_other_than_rejects(const char *path) {
    char bytes[8 * PATH_MAX];
    fp_source file;
    if (!open_if_regular(&file, path))
        return false;
    fp_text head = {bytes, fp_source_read(&file, 0, bytes, sizeof bytes)};
    fp_source_close(&file);
    const fp_text cause = FP_LITERAL(",\"cause\":");
    bool is_reject =
        fp_text_starts(head, "{\"path\":") && memmem(bytes, head.size, cause.data, cause.size);
    return head.size && !is_reject;
}

bool fp_holds_records(const char *path, int64_t header_bytes) {
    fp_source file;
    fp_parquet table = {0};
    fp_error ignored;
    if (!fp_file_open(&file, path, &ignored))
        return false;
    bool holds = file.size > header_bytes;
    if (is_our_parquet(&file) && fp_parquet_open(&table, &file, &ignored))
        holds = table.rows > 0;
    fp_parquet_close(&table);
    fp_source_close(&file);
    return holds;
}

/* Conversion */

enum { WRITE_SIZE = 256 << 10 };

bool fp_spool_open(fp_sink *spool, const fp_sink *output, fp_error *error) {
    fp_buffer name = {0};
    if (output->part)
        fp_put_format(&name, "%s.XXXXXX", output->part);
    else
        fp_put_format(&name, "%s/framepick.XXXXXX", fp_temporary_folder());
    *spool = (fp_sink){.descriptor = mkostemp(name.data, O_CLOEXEC), .name = name.data};
    if (spool->descriptor < 0)
        return fp_fatal(error, "cannot write %s: %s", spool->name, strerror(errno));
    unlink(spool->name);
    return true;
}

static bool write_to_sink(void *sink, fp_text bytes, fp_error *error) {
    return fp_sink_write(sink, bytes, error);
}

bool fp_convert_lines(const fp_format *format, const fp_sink *lines, fp_heartbeat heartbeat,
                      fp_sink *output, fp_error *error) {
    fp_source source = fp_source_of_descriptor(lines->descriptor, lines->bytes);
    source.heartbeat = heartbeat;
    return format->convert(&source, &(fp_outlet){.write = write_to_sink, .context = output}, error);
}

static bool write_rows(fp_parquet_rows *rows, bool with_names, fp_buffer *text, fp_sink *lines,
                       fp_error *error) {
    for (size_t i = 0; with_names && i < rows->columns.count; i++) {
        fp_put_char(text, i ? ',' : '[');
        fp_put_json_string(text, fp_parquet_rows_column(rows, i)->name);
    }
    fp_put_string(text, text->size ? "]\n" : "");
    for (int64_t row = 0; row < rows->file->rows; row++) {
        if (!fp_put_row_object(rows, row, text, error))
            return false;
        fp_put_char(text, '\n');
        if (text->size < WRITE_SIZE)
            continue;
        if (!fp_sink_write(lines, fp_buffer_text(text), error))
            return false;
        text->size = 0;
    }
    return fp_sink_write(lines, fp_buffer_text(text), error);
}

bool fp_write_parquet_as_lines(const char *path, bool with_names, fp_sink *lines, fp_error *error) {
    fp_source source;
    fp_parquet file = {0};
    fp_parquet_rows rows = {0};
    fp_buffer text = {0};
    bool ok = fp_file_open(&source, path, error) && fp_parquet_open(&file, &source, error);
    if (ok) {
        fp_parquet_rows_open(&rows, &file, NULL, NULL);
        rows.most_bytes = FP_MAX_OUTPUT_BYTES;
        ok = write_rows(&rows, with_names, &text, lines, error);
    }
    fp_buffer_free(&text);
    fp_parquet_rows_close(&rows);
    fp_parquet_close(&file);
    fp_source_close(&source);
    return ok || fp_fail_in(error, "%s", path);
}
