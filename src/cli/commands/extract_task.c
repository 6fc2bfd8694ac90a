#include "cli/commands/extract_task.h"

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/util/clock.h"
#include "table/retype.h"

static void put_record(fp_extraction *e, const fp_row *row, fp_buffer *out) {
    fp_picture_names *names = &e->ahead.records->names;
    size_t count = fp_has_file_per_frame(names) ? names->indices->count : 1;
    const char *slash = e->folder[strlen(e->folder) - 1] == '/' ? "" : "/";
    e->paths.size = 0;
    for (size_t position = 0; position < count; position++)
        fp_put_format(&e->paths, "%s%s%s%c", e->folder, slash, fp_picture_name(names, position),
                      '\0');

    fp_record_clear(&e->record);
    fp_record_of_row(&e->record, row, names->indices);
    fp_record_add(&e->record, FP_FILES,
                  (fp_value){.type = FP_TYPE_TEXT_LIST, .text = fp_buffer_text(&e->paths)});
    fp_put_json_record(out, &e->record);
    fp_put_char(out, '\n');
}

static bool open_root(fp_extraction *e, fp_error *error) {
    e->root = open(e->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    e->has_root = e->root >= 0;
    return e->has_root || fp_fatal(error, "cannot write to %s: %s", e->folder, strerror(errno));
}

static bool match_and_fetch(fp_extraction *e, fp_work *work, fp_source *source, fp_error *error) {
    double start = fp_now();
    if (!fp_match_video(&e->match, &work->reader->parser.row, e->ahead.indices, source, error))
        return false;
    /* A scan would download all of an object, so its index is trusted until a packet belies it. */
    bool scans = !e->match.count->saw_every_packet && !fp_source_is_remote(source);
    e->ahead.pass.scan = scans ? fp_video_scan(&e->video, error) : e->match.count;
    if (!e->ahead.pass.scan)
        return false;
    work->count_seconds = fp_now() - start;
    return fp_extract_with_followers(&e->ahead, &e->match, work, error);
}

static bool write_missing(fp_extraction *e, fp_work *work, fp_source *source, fp_error *error) {
    const fp_row *row = &work->reader->parser.row;
    const fp_ints *indices = e->ahead.indices;
    fp_picture_files *files = e->ahead.records;
    files->root = e->root;
    files->stamp = source->version;
    fp_picture_names_start(&files->names, row, indices);
    if (!fp_find_missing_pictures(files, error))
        return false;
    if (!files->missing.places.count)
        return true;
    return match_and_fetch(e, work, source, error);
}

static bool run(void *state, fp_work *work, fp_error *error) {
    fp_extraction *e = state;
    const fp_row *row = &work->reader->parser.row;
    if (!e->has_root && !open_root(e, error))
        return false;
    if (!fp_match_read_indices(&e->match, row, e->ahead.indices, error))
        return false;
    fp_source *source = fp_open_row_video(work->reader, error);
    if (!source || !write_missing(e, work, source, error))
        return false;
    put_record(e, row, work->records);
    work->tally->records++;
    return true;
}

static bool make_folder(void *state, fp_preview *preview, fp_buffer *header, fp_error *error) {
    fp_extraction *e = state;
    for (size_t size = 1, length = strlen(e->folder); size <= length; size++) {
        if (size < length && e->folder[size] != '/')
            continue;
        fp_buffer_set(&e->paths, (fp_text){e->folder, size});
        if (mkdir(fp_buffer_string(&e->paths), 0777) && errno != EEXIST)
            return fp_fatal(error, "cannot make the folder %s: %s", e->paths.data, strerror(errno));
    }
    return true;
}

fp_task fp_extraction_task(fp_extraction *extraction) {
#ifdef M_MMAP_THRESHOLD
    /* Lets each video's decoder reuse the last one's frames, instead of faulting in fresh pages. */
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 256 << 20);
#endif
    extraction->match.for_pictures = true;
    extraction->match.takes_any_format = true;
    extraction->match.video = &extraction->video;
    extraction->ahead.records->names =
        (fp_picture_names){.kind = extraction->kind, .shape = extraction->shape};
    return (fp_task){.state = extraction,
                     .opens_videos = true,
                     .decodes = true,
                     .looks_ahead = true,
                     .begin = make_folder,
                     .run = run};
}

void fp_extraction_free(fp_extraction *e) {
    if (e->has_root)
        close(e->root);
    fp_extract_ahead_free(&e->ahead);
    fp_match_free(&e->match);
    fp_video_free(&e->video);
    fp_record_free(&e->record);
    fp_buffer_free(&e->paths);
}
