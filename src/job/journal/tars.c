#include "job/journal/tars.h"

#include <archive.h>
#include <archive_entry.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/io/file.h"
#include "text/files.h"
#include "text/json.h"

enum { BLOCK = 512, END_OF_TAR = 2 * BLOCK, PIECE = 1 << 20 };

/* Names ---------------------------------------------------------------------------------------- */

/* The shards of a job share the folder, so each has its number in all of its names. */
static void put_shard_prefix(fp_buffer *out, fp_shard shard) {
    if (shard.count)
        fp_put_format(out, "%05" PRId64 "-", shard.number);
}

char *fp_tars_staging_folder(const char *folder, fp_shard shard) {
    fp_buffer path = {0};
    fp_put_path_in(&path, folder, ".shard-");
    put_shard_prefix(&path, shard);
    fp_put_string(&path, "copies");
    return fp_buffer_string(&path);
}

/* It is valid until the next call. */
static const char *name_of(fp_tars *t, int64_t number, const char *suffix) {
    t->name.size = 0;
    fp_put_path_in(&t->name, t->folder, "shard-");
    put_shard_prefix(&t->name, t->shard);
    fp_put_format(&t->name, "%06" PRId64 ".tar%s", number, suffix);
    return fp_buffer_string(&t->name);
}

static bool exists(const char *path) {
    return !access(path, F_OK);
}

static void remove_staging_folder(const fp_tars *t) {
    char *path = fp_tars_staging_folder(t->folder, t->shard);
    int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *folder = descriptor < 0 ? NULL : fdopendir(descriptor);
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        unlinkat(descriptor, entry->d_name, 0);
    if (folder)
        closedir(folder);
    rmdir(path);
    free(path);
}

/* Removes the parts from `number` on. */
static void remove_parts(fp_tars *t, int64_t number) {
    while (!unlink(name_of(t, number, ".part")))
        number++;
}

/* One tar -------------------------------------------------------------------------------------- */

static bool fail_to_write(const char *path, fp_error *error) {
    return fp_fatal(error, "cannot write %s: %s", path, strerror(errno));
}

/* A tar that is there already may hold another job's copies, or this job's sources. */
static bool check_same_as_earlier(fp_tars *t, fp_text bytes, fp_error *error) {
    if (t->earlier < 0)
        return true;
    char *found = fp_allocate(bytes.size, 1);
    ssize_t size = pread(t->earlier, found, bytes.size, t->sink.bytes);
    bool is_same = size == (ssize_t)bytes.size && !memcmp(found, bytes.data, bytes.size);
    free(found);
    if (is_same)
        return true;
    return fp_fatal(error,
                    "%s is from another job, and is not written over: remove the folder's "
                    "tars, or give another -d",
                    t->sink.name);
}

static la_ssize_t write_bytes(struct archive *writer, void *context, const void *data,
                              size_t size) {
    fp_tars *t = context;
    fp_text bytes = {data, size};
    if (!t->error || !check_same_as_earlier(t, bytes, t->error))
        return -1;
    return fp_sink_write(&t->sink, bytes, t->error) ? (la_ssize_t)size : -1;
}

/* Writes nothing more. */
static void close_tar(fp_tars *t) {
    if (!t->sink.name)
        return;
    t->error = NULL;
    archive_write_free(t->writer);
    t->writer = NULL;
    if (t->earlier >= 0)
        close(t->earlier);
    fp_sink_free(&t->sink);
    t->sink = (fp_sink){.descriptor = -1};
}

static bool open_tar(fp_tars *t, fp_extent written, fp_error *error) {
    fp_sink_init(&t->sink, name_of(t, t->number, ""), true);
    t->earlier = open(t->sink.name, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (!t->sink.part)
        return fp_fatal(error, "%s is in the way of a tar", t->sink.name);
    if (!fp_sink_open(&t->sink, error))
        return false;
    if (!fp_sync_folder_of(t->sink.part))
        return fail_to_write(t->sink.part, error);
    if (written.bytes && !fp_sink_verify(&t->sink, t->sink.descriptor, written, false))
        return fp_fatal(error, "cannot resume: %s is missing, cut short or changed", t->sink.part);
    if (!fp_sink_cut(&t->sink, written.bytes, error))
        return false;
    t->writer = archive_write_new();
    if (!t->writer || archive_write_set_format_pax_restricted(t->writer) != ARCHIVE_OK)
        return fp_fatal(error, FP_OUT_OF_MEMORY);
    archive_write_set_bytes_per_block(t->writer, 0); /* so that it holds no bytes back */
    if (archive_write_open(t->writer, t, NULL, write_bytes, NULL) != ARCHIVE_OK)
        return fp_fatal(error, FP_OUT_OF_MEMORY);
    return true;
}

/* Lets write_bytes report a failure. If libarchive fails by itself, it lacks memory. */
static void start_writing(fp_tars *t, fp_error *error) {
    t->error = error;
    fp_error_set(error, FP_FATAL, FP_OUT_OF_MEMORY);
}

static bool complete_tar(fp_tars *t, fp_error *error) {
    start_writing(t, error);
    if (archive_write_close(t->writer) != ARCHIVE_OK || !fp_sink_sync(&t->sink, error))
        return false;
    close_tar(t);
    t->number++;
    return true;
}

/* Members -------------------------------------------------------------------------------------- */

/* It has no owner and no time, so the same records give the same bytes. */
static bool start_member(fp_tars *t, const char *key, const char *extension, int64_t size) {
    char name[64];
    snprintf(name, sizeof name, "%s.%s", key, extension);
    struct archive_entry *entry = archive_entry_new();
    if (!entry)
        return false;
    archive_entry_set_pathname(entry, name);
    archive_entry_set_size(entry, size);
    archive_entry_set_mode(entry, AE_IFREG | 0644);
    bool ok = archive_write_header(t->writer, entry) == ARCHIVE_OK;
    archive_entry_free(entry);
    return ok;
}

static bool add_data(fp_tars *t, const void *data, size_t size) {
    return archive_write_data(t->writer, data, size) == (la_ssize_t)size;
}

static bool add_video(fp_tars *t, const char *key, fp_source *video, fp_error *error) {
    if (!start_member(t, key, "mp4", video->size))
        return false;
    char *piece = fp_buffer_room(&t->bytes, PIECE);
    for (int64_t position = 0; position < video->size;) {
        size_t size = fp_source_read(video, position, piece, PIECE);
        if (!size)
            return fp_fatal(error, "cannot read a copy in %s back", t->folder);
        if (!add_data(t, piece, size))
            return false;
        position += (int64_t)size;
    }
    return true;
}

/* `fields` is the record from just after the comma that follows its path. */
static bool add_members(fp_tars *t, const char *key, fp_source *video, fp_text fields,
                        fp_error *error) {
    start_writing(t, error);
    if (!add_video(t, key, video, error) || !start_member(t, key, "json", 1 + (int64_t)fields.size))
        return false;
    if (!add_data(t, "{", 1) || !add_data(t, fields.data, fields.size))
        return false;
    return archive_write_finish_entry(t->writer) == ARCHIVE_OK;
}

static int64_t size_in_tar(int64_t size) {
    return BLOCK + (size + BLOCK - 1) / BLOCK * BLOCK;
}

static bool make_room(fp_tars *t, int64_t bytes, fp_error *error) {
    if (!t->sink.bytes || t->sink.bytes + bytes + END_OF_TAR <= t->most_bytes)
        return true;
    return complete_tar(t, error) && open_tar(t, (fp_extent){0}, error);
}

static void put_record(fp_tars *t, const char *key, fp_text fields) {
    name_of(t, t->number, "/");
    fp_put_format(&t->name, "%s.mp4", key);
    fp_put_string(&t->records, "{\"path\":");
    fp_put_json_string(&t->records, fp_buffer_text(&t->name));
    fp_put_char(&t->records, ',');
    fp_put_text(&t->records, fields);
    fp_put_char(&t->records, '\n');
}

static bool add_copy(fp_tars *t, const char *path, const char *key, fp_text fields,
                     fp_error *error) {
    fp_source video;
    fp_error fault;
    if (!fp_file_open(&video, path, &fault))
        return fp_fatal(error, "cannot read %s: %s", path, fault.message);
    bool ok = make_room(t, size_in_tar(video.size) + size_in_tar(1 + (int64_t)fields.size), error);
    ok = ok && add_members(t, key, &video, fields, error);
    fp_source_close(&video);
    if (!ok)
        return false;
    unlink(path);
    put_record(t, key, fields);
    return true;
}

/* A record's first member is its path. */
static bool add_record(fp_tars *t, fp_text record, int64_t number, fp_error *error) {
    fp_json json = fp_json_of(record);
    fp_text name, value;
    fp_json_enter(&json, '{');
    fp_json_member(&json, &name, &value);
    fp_text fields = fp_text_between(value.data + value.size + 1, record.data + record.size);

    fp_buffer path = {0}, key = {0};
    fp_json_decode(&path, value);
    put_shard_prefix(&key, t->shard);
    fp_put_format(&key, "%09" PRId64, number);
    bool ok = add_copy(t, fp_buffer_string(&path), fp_buffer_string(&key), fields, error);
    fp_buffer_free(&path);
    fp_buffer_free(&key);
    return ok;
}

/* The series ----------------------------------------------------------------------------------- */

/* Whoever reads all tars in the folder would get another job's copies too. */
static bool check_absent(const char *tar, fp_error *error) {
    return !exists(tar) ||
           fp_fatal(error, "%s is another job's: give each job a folder of its own", tar);
}

/* The tars of a job with --shard have other names than those of a job without. */
static bool check_other_names(const fp_tars *t, fp_error *error) {
    fp_tars other = {.folder = t->folder, .shard.count = !t->shard.count};
    bool ok = check_absent(name_of(&other, 0, ""), error);
    fp_buffer_free(&other.name);
    return ok;
}

bool fp_tars_start(fp_tars *t, fp_tar_position from, fp_error *error) {
    t->number = t->first_unnamed = from.number;
    while (t->first_unnamed && exists(name_of(t, t->first_unnamed - 1, ".part")))
        t->first_unnamed--;
    for (int64_t number = 0; number < t->first_unnamed; number++)
        if (!exists(name_of(t, number, "")))
            return fp_fatal(error, "cannot resume: %s is missing", t->name.data);
    if (!check_other_names(t, error) || !open_tar(t, from.part, error))
        return false;
    remove_parts(t, t->number + 1);
    char *staging = fp_tars_staging_folder(t->folder, t->shard);
    bool ok = !mkdir(staging, 0777) || errno == EEXIST || fail_to_write(staging, error);
    free(staging);
    return ok;
}

bool fp_tars_add(fp_tars *t, fp_text *records, int64_t first_key, fp_error *error) {
    t->records.size = 0;
    fp_text rest = *records;
    for (fp_text record; rest.size && fp_text_split(&rest, '\n', &record);)
        if (!add_record(t, record, first_key++, error))
            return false;
    *records = fp_buffer_text(&t->records);
    return true;
}

fp_tar_position fp_tars_position(const fp_tars *t) {
    return (fp_tar_position){.number = t->number, .part = fp_sink_extent(&t->sink)};
}

bool fp_tars_finish(fp_tars *t, fp_error *error) {
    remove_staging_folder(t);
    if (t->sink.bytes && !complete_tar(t, error))
        return false;
    remove_parts(t, t->number);
    close_tar(t);
    return check_absent(name_of(t, t->number, ""), error);
}

bool fp_tars_publish(fp_tars *t, fp_error *error) {
    for (; fp_tars_await_names(t); t->first_unnamed++) {
        fp_sink complete;
        fp_sink_init(&complete, name_of(t, t->first_unnamed, ""), true);
        bool ok = fp_sink_publish(&complete, NULL, error);
        fp_sink_free(&complete);
        if (!ok)
            return false;
    }
    return true;
}

void fp_tars_discard(fp_tars *t) {
    if (t->sink.descriptor < 0 || !t->sink.name)
        return; /* the files may be those of another run, which has the lock */
    remove_parts(t, t->first_unnamed);
    remove_staging_folder(t);
}

void fp_tars_free(fp_tars *t) {
    close_tar(t);
    fp_buffer_free(&t->name);
    fp_buffer_free(&t->records);
    fp_buffer_free(&t->bytes);
}
