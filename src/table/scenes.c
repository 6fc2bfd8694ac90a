#include "table/scenes.h"

#include <errno.h>
#include <inttypes.h>

#include "lib/io/registry.h"
#include "lib/util/limits.h"
#include "lib/util/path.h"
#include "table/csv/reader.h"
#include "table/row_path.h"
#include "table/template.h"

static bool is_header(const void *context, const fp_csv_row *names) {
    return fp_csv_column(names, fp_text_of("Start Frame")) >= 0 &&
           fp_csv_column(names, fp_text_of("End Frame")) >= 0;
}

static bool read_frame(const fp_csv *csv, const char *column, fp_clip_bounds *bounds,
                       fp_error *error) {
    fp_text rest = fp_buffer_text(&csv->row.text), cell = {"", 0};
    for (int place = fp_csv_column(&csv->header, fp_text_of(column)); place >= 0; place--)
        fp_csv_cell(&rest, &cell);
    cell = fp_text_trim(cell);
    if (cell.size > 2 && !memcmp(cell.data + cell.size - 2, ",0", 2))
        cell.size -= 2;
    bool grouped = cell.size > 4 && cell.data[cell.size - 4] == '.';
    fp_clip_bound *bound = FP_APPEND(bounds);
    return (!grouped && fp_parse_int(cell, &bound->value)) ||
           fp_fail(error, FP_BAD_ROW, "%s is '%.*s', not a frame number in plain digits", column,
                   FP_SHOW(cell));
}

/* Old releases counted from 0, so that a scene started on the frame number that the last one ended
 * on. The first start cannot tell: it need not be 1. */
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
    if (!fp_csv_find_header(csv, stream, is_header, NULL))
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

static bool look_up(void *parser, fp_text name, fp_text *value, fp_error *error) {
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
        fp_stream_open_url(stream, inputs->remote, path, (fp_waiter){0});
    else
        fp_stream_open(stream, path, (fp_waiter){0});
}

/* Under --root, and failing that as it is, though never as standard input. */
static bool read_named(fp_parser *parser, fp_buffer *name, fp_error *error) {
    const fp_inputs *inputs = parser->layout->inputs;
    const fp_inputs here = {.root = ".", .remote = inputs->remote};
    fp_buffer resolved = {0};
    fp_path_status status;
    fp_inputs_resolve(inputs, fp_buffer_text(name), &resolved);
    if (!inputs->root || fp_look_up(fp_inputs_access(inputs), resolved.data, &status))
        fp_inputs_resolve(&here, fp_buffer_text(name), &resolved);
    bool is_local = !fp_look_up((fp_access){0}, resolved.data, &status);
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
    bool ok = fp_template_expand(parser->layout->inputs->scenes, look_up, parser, &name, error);
    if (ok)
        ok = read_named(parser, &name, error);
    else
        fp_error_prefix(error, "--scenes");
    fp_buffer_free(&name);
    return ok;
}
