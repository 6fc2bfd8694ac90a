#include "table/sidecars.h"

#include <errno.h>
#include <inttypes.h>

#include "lib/io/paths.h"
#include "lib/util/limits.h"
#include "lib/util/text.h"
#include "table/columns.h"
#include "table/formats/csv.h"
#include "table/parser.h"
#include "text/json.h"

/* A folder of frames has no extension, whatever dots its name holds. */
static fp_text stem_of(const fp_inputs *inputs, fp_text path) {
    while (path.size > 1 && path.data[path.size - 1] == '/')
        path.size--;
    fp_text extension = fp_path_extension(path);
    bool is_folder = inputs->frame_rate.num && !fp_has_extension(path, NULL) &&
                     !fp_has_extension(path, inputs->extensions);
    if (extension.size && !is_folder)
        path.size -= extension.size + 1;
    return path;
}

/* WebDataset's key ends at the name's first dot, as in 0001.left.mp4. */
static fp_text key_of(fp_text stem) {
    fp_text name = fp_path_name(stem);
    const char *dot = memchr(name.data, '.', name.size);
    return dot ? fp_text_between(stem.data, dot) : stem;
}

static fp_source *open_named(fp_sidecars *sidecars, fp_text stem, fp_text extension,
                             bool in_capitals, fp_error *error) {
    fp_buffer_set(&sidecars->path, stem);
    fp_put_char(&sidecars->path, '.');
    for (size_t i = 0; i < extension.size; i++) {
        char letter = extension.data[i];
        fp_put_char(&sidecars->path, (char)(in_capitals ? fp_upper_case(letter) : letter));
    }
    fp_source *source = fp_opener_open(&sidecars->opener, fp_buffer_text(&sidecars->path),
                                       (fp_listing_hint){0}, error);
    if (sidecars->opener.member_is_past_damage)
        error->cause = FP_NOT_FOUND; /* the archive's damage is a reject of its own */
    return source;
}

/* Tries the extension as given, then in capitals, and in a tar also with WebDataset's key. Returns
 * NULL with FP_NOT_FOUND if there is no sidecar. */
static fp_source *open_sidecar(fp_sidecars *sidecars, fp_text stem, fp_text extension,
                               fp_error *error) {
    fp_source *source = open_named(sidecars, stem, extension, false, error);
    if (!source && error->cause == FP_NOT_FOUND)
        source = open_named(sidecars, stem, extension, true, error);
    if (source || error->cause != FP_NOT_FOUND)
        return source;
    const fp_archive_format *archive = fp_archive_format_of(fp_text_of(sidecars->opener.path));
    bool is_in_shard = archive && !strcmp(archive->extension, "tar");
    return is_in_shard ? open_named(sidecars, key_of(stem), extension, false, error) : NULL;
}

/* Appends a text file as a JSON string, with \n for line ends and without trailing white space. */
static bool put_lines(fp_buffer *out, fp_text text, fp_error *error) {
    if (!fp_is_utf8(text))
        return fp_fail(error, FP_BAD_ROW, "it is not UTF-8: save the file as UTF-8");
    fp_buffer lines = {0};
    for (size_t i = 0; i < text.size; i++) {
        bool is_return = text.data[i] == '\r';
        if (!is_return || !fp_text_starts(fp_text_after(text, i), "\r\n"))
            fp_put_char(&lines, (char)(is_return ? '\n' : text.data[i]));
    }
    while (lines.size && fp_is_space(lines.data[lines.size - 1]))
        lines.size--;
    fp_put_json_string(out, fp_buffer_text(&lines));
    fp_buffer_free(&lines);
    return true;
}

static bool put_contents(fp_buffer *out, fp_source *source, bool is_json, fp_error *error) {
    if (source->size > FP_MAX_ROW_BYTES)
        return fp_fail(error, FP_BAD_ROW, "it is past the limit of 32 MiB");
    if (!fp_source_matches_crc(source))
        return fp_fail(error, FP_CORRUPT, "its bytes in the ZIP are damaged");
    fp_buffer bytes = {0};
    size_t size = (size_t)source->size;
    bytes.size = fp_source_read(source, 0, fp_buffer_room(&bytes, size), size);
    fp_stream stream;
    fp_stream_of_bytes(&stream, bytes);
    fp_text text = fp_stream_unread(&stream);
    bool ok;
    if (source->failure)
        ok = fp_fail_to_read(source, error);
    else if (is_json)
        ok = fp_put_json_text(out, text, error);
    else
        ok = put_lines(out, text, error);
    fp_stream_close(&stream);
    return ok;
}

/* Appends a sidecar's contents as JSON, and a NUL. */
static bool put_sidecar(fp_sidecars *sidecars, const fp_layout *layout, fp_text stem,
                        fp_text extension, fp_error *error) {
    fp_source *source = open_sidecar(sidecars, stem, extension, error);
    fp_identity file = sidecars->opener.file.identity;
    if (source && !fp_check_not_output(layout, file, fp_buffer_text(&sidecars->path), error))
        return false;
    fp_text last_extension = fp_path_extension(fp_buffer_text(&sidecars->path));
    bool is_json = fp_text_alike(last_extension, fp_text_of("json"));
    if (!source && error->cause == FP_NOT_FOUND)
        fp_put_string(&sidecars->values, "null");
    else if (!source || !put_contents(&sidecars->values, source, is_json, error))
        return fp_fail_in(error, "sidecar %s", fp_buffer_string(&sidecars->path));
    fp_put_char(&sidecars->values, '\0');
    return true;
}

/* Growing the array may move the cells, so this also updates row->by_field. */
static void make_room_for_cells(fp_row *row, size_t more) {
    ptrdiff_t places[FP_NO_FIELD];
    fp_cells *cells = &row->cells;
    for (fp_field_id field = FP_PATH; field < FP_NO_FIELD; field++)
        places[field] = row->by_field[field] ? row->by_field[field] - cells->at : -1;
    cells->at = fp_reserve(cells->at, &cells->capacity, cells->count + more, sizeof *cells->at);
    for (fp_field_id field = FP_PATH; field < FP_NO_FIELD; field++)
        row->by_field[field] = places[field] < 0 ? NULL : &cells->at[places[field]];
}

/* A column of the same name comes from an earlier run with the same sidecars. The sidecar replaces
 * it, unless the sidecar is missing. */
static void add_cell(fp_parser *parser, fp_text name, fp_text value) {
    fp_cells *cells = &parser->row.cells;
    fp_cell *cell = fp_columns_find(cells, name);
    if (cell && !cell->used && fp_text_equal(cell->name, name) && fp_text_is(value, "null"))
        return;
    if (!cell || cell->used || !fp_text_equal(cell->name, name))
        cell = &cells->at[cells->count++];
    *cell = (fp_cell){.name = name, .value = value, .is_json = true};
    fp_names_classify(&parser->layout->names, cell);
}

bool fp_sidecars_attach(fp_sidecars *sidecars, const fp_opener *like, fp_parser *parser,
                        fp_error *error) {
    const fp_inputs *inputs = parser->layout->inputs;
    const fp_extensions *extensions = &inputs->sidecars;
    fp_row *row = &parser->row;
    sidecars->opener.root = like->root;
    sidecars->opener.remote = like->remote;
    sidecars->opener.heartbeat = like->heartbeat;
    sidecars->opener.shared_members = like->shared_members;
    sidecars->values.size = 0;
    for (size_t i = 0; i < extensions->count; i++)
        if (!put_sidecar(sidecars, parser->layout, stem_of(inputs, row->path), extensions->at[i],
                         error))
            return false;

    make_room_for_cells(row, extensions->count);
    fp_text rest = fp_buffer_text(&sidecars->values), value;
    for (size_t i = 0; i < extensions->count && fp_text_split(&rest, '\0', &value); i++)
        add_cell(parser, extensions->at[i], value);
    fp_columns_prefix(&row->cells);
    return true;
}

bool fp_sidecars_check_version(fp_sidecars *sidecars, fp_opener *of_video, fp_error *error) {
    fp_opener *own = &sidecars->opener;
    bool is_same_file = own->file.storage && !strcmp(own->path, of_video->path);
    if (!is_same_file || own->file.version == of_video->file.version)
        return true;
    own->is_outdated = of_video->is_outdated = true;
    return fp_fail(error, FP_UNREADABLE, "it was changed while it was read");
}

void fp_sidecars_free(fp_sidecars *sidecars) {
    fp_opener_free(&sidecars->opener);
    fp_buffer_free(&sidecars->path);
    fp_buffer_free(&sidecars->values);
}

static bool is_scene_header(const void *context, const fp_csv_row *names) {
    return fp_csv_column(names, fp_text_of("Start Frame")) >= 0 &&
           fp_csv_column(names, fp_text_of("End Frame")) >= 0;
}

static bool read_frame(const fp_csv *csv, const char *column, fp_clip_bounds *bounds,
                       fp_error *error) {
    fp_text rest = fp_buffer_text(&csv->row.text), cell = {"", 0};
    for (int place = fp_csv_column(&csv->header, fp_text_of(column)); place >= 0; place--)
        fp_take_cell(&rest, &cell);
    cell = fp_text_trim(cell);
    if (cell.size > 2 && !memcmp(cell.data + cell.size - 2, ",0", 2))
        cell.size -= 2;
    bool grouped = cell.size > 4 && cell.data[cell.size - 4] == '.';
    fp_clip_bound *bound = FP_APPEND(bounds);
    return (!grouped && fp_parse_int(cell, &bound->value)) ||
           fp_fail(error, FP_BAD_ROW, "%s is '%.*s', not a frame number in plain digits", column,
                   FP_SHOW(cell));
}

/* Old releases of PySceneDetect counted from 0, so a scene started at the number at which the
 * previous one ended. The first scene's start proves little, since a list need not start at the
 * first frame. */
static bool counts_from_zero(const fp_clip_bounds *bounds) {
    for (size_t i = 2; i < bounds->count; i += 2) {
        int64_t gap = bounds->at[i].value - bounds->at[i - 1].value;
        if (gap == 0 || gap == 1)
            return !gap;
    }
    return bounds->count && !bounds->at[0].value;
}

static bool read_scenes(fp_csv *csv, fp_stream *stream, fp_clip_bounds *bounds, fp_error *error) {
    fp_stream_choose_newline(stream);
    if (!fp_csv_find_header(csv, stream, is_scene_header, NULL))
        return fp_fail(error, FP_BAD_ROW,
                       "not a scene list: no header has Start Frame and End Frame");
    int64_t line;
    for (fp_csv_status status; (status = fp_csv_next(csv, stream, &line, error)) != FP_CSV_END;) {
        if (bounds->count == 2 * (size_t)FP_MAX_CLIPS)
            return fp_fail(error, FP_BAD_CLIP, "past the limit of %d clips", FP_MAX_CLIPS);
        if (status == FP_CSV_BAD_ROW || !read_frame(csv, "Start Frame", bounds, error) ||
            !read_frame(csv, "End Frame", bounds, error))
            return fp_fail_in(error, "line %" PRId64, line);
    }
    for (size_t i = counts_from_zero(bounds) ? bounds->count : 0; i < bounds->count; i += 2)
        bounds->at[i].value--;
    return true;
}

bool fp_scenes_read(fp_stream *stream, fp_clip_bounds *bounds, fp_error *error) {
    fp_csv csv = {0};
    bounds->count = 0;
    bool ok = !stream->failure && read_scenes(&csv, stream, bounds, error);
    fp_csv_free(&csv);
    if (!stream->failure)
        return ok;
    const fp_error *fault = stream->object_fault;
    fp_cause cause = fault ? fault->cause : fp_cause_of_errno(stream->failure);
    return fp_fail(error, cause, "%s", fp_stream_failure(stream));
}

static bool look_up_scene_name(void *parser, fp_text name, fp_text *value, fp_error *error) {
    fp_text path = ((fp_parser *)parser)->row.path, file = fp_path_name(path),
            extension = fp_path_extension(path);
    const fp_text values[] = {
        path,
        file.size < path.size ? (fp_text){path.data, path.size - file.size - 1} : fp_text_of("."),
        file,
        {file.data, file.size - extension.size - (extension.size > 0)},
    };
    int place = fp_text_find_word("path|dir|name|stem", '|', name);
    if (place < 0)
        return fp_parser_lookup(parser, name, value, error);
    *value = values[place];
    return true;
}

static void open_stream(fp_stream *stream, const fp_inputs *inputs, const char *path) {
    if (fp_inputs_take_as_url(inputs, path))
        fp_stream_open_url(stream, inputs->remote, path, (fp_wait_hook){0});
    else
        fp_stream_open(stream, path, (fp_wait_hook){0});
}

/* Looks for the file under --root, and then in the current folder. "-" is not standard input. */
static bool read_scene_file(fp_parser *parser, fp_buffer *name, fp_error *error) {
    const fp_inputs *inputs = parser->layout->inputs;
    const fp_inputs here = {.root = ".", .remote = inputs->remote};
    fp_buffer resolved = {0};
    fp_path_status status;
    fp_inputs_resolve(inputs, fp_buffer_text(name), &resolved);
    if (!inputs->root || fp_stat_path(fp_inputs_access(inputs), resolved.data, &status))
        fp_inputs_resolve(&here, fp_buffer_text(name), &resolved);
    bool is_local = !fp_stat_path((fp_access){0}, resolved.data, &status);
    fp_identity file = is_local ? status.identity : (fp_identity){0};
    fp_stream stream;
    open_stream(&stream, inputs, resolved.data);
    bool ok = fp_check_not_output(parser->layout, file, fp_buffer_text(name), error) &&
              fp_scenes_read(&stream, &parser->clips, error);
    if (!stream.object_fault && stream.failure == ENOENT && fp_path_is_url(fp_buffer_text(name)))
        fp_error_set(error, FP_UNSUPPORTED, FP_URL_ADVICE);
    fp_stream_close(&stream);
    fp_buffer_free(&resolved);
    parser->row.clips = &parser->clips;
    return ok || fp_fail_in(error, "scene list %s", fp_buffer_string(name));
}

bool fp_scenes_attach(fp_parser *parser, fp_error *error) {
    fp_buffer name = {0};
    bool ok = fp_template_expand(parser->layout->inputs->scenes, look_up_scene_name, parser, &name,
                                 error);
    if (ok)
        ok = read_scene_file(parser, &name, error);
    else
        fp_error_prefix(error, "--scenes");
    fp_buffer_free(&name);
    return ok;
}
