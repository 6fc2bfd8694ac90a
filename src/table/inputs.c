#include "table/inputs.h"

#include <errno.h>

#include "lib/io/paths.h"
#include "lib/util/text.h"

bool fp_lists_extension(const char *extensions, fp_text extension) {
    fp_text rest = fp_text_of(extensions);
    for (fp_text word; extension.size && fp_text_split(&rest, ',', &word);) {
        word = fp_text_trim(word);
        if (fp_text_alike(fp_text_after(word, fp_text_starts(word, ".")), extension))
            return true;
    }
    return false;
}

bool fp_has_extension(fp_text path, const char *extensions) {
    return fp_lists_extension(extensions ? extensions : FP_VIDEO_EXTENSIONS,
                              fp_path_extension(path));
}

bool fp_paths_may_hold_rows(const fp_inputs *inputs) {
    for (size_t i = 0; i < inputs->path_count; i++)
        if (fp_archive_format_of(fp_text_of(inputs->paths[i])) == &fp_parquet_archive)
            return true;
    return inputs->extensions &&
           fp_lists_extension(inputs->extensions, fp_text_of(fp_parquet_archive.extension));
}

const char *fp_advice_for_videos(const fp_inputs *inputs) {
    if (inputs->rows == FP_ROWS_ARE_RECORDS && !inputs->needs_clips)
        return "videos are no manifest: run 'framepick sample' on them first";
    if (inputs->rows != FP_ROWS_NAME_VIDEOS)
        return "videos are no catalog: run 'framepick probe' on them first";
    return "videos go on the command line, without --from";
}

const char *fp_list_name(const fp_inputs *inputs) {
    return strcmp(inputs->list, "-") ? inputs->list : "standard input";
}

char *fp_inputs_resolve(const fp_inputs *inputs, fp_text path, fp_buffer *out) {
    out->size = 0;
    char *start = fp_buffer_room(out, fp_resolved_size(inputs->root, path));
    out->size = (size_t)(fp_resolve_path(inputs->remote, inputs->root, path, start) - start);
    return start;
}

/* Whether the path looks like a video inside an archive. A video inside a Parquet file has no
 * extension: its name is a row number. */
static bool names_a_member(const char *path) {
    for (const char *end = strchr(path, '/'); end; end = strchr(end + 1, '/')) {
        const fp_archive_format *format = fp_archive_format_of(fp_text_between(path, end));
        if (format == &fp_parquet_archive && fp_is_digit(path[strlen(path) - 1]))
            return !strpbrk(strrchr(path, '/'), " \t,;");
        if (format && fp_has_extension(fp_text_of(path), NULL))
            return true;
    }
    return false;
}

/* Sends a request only if the text of the URL does not settle the question. */
static bool url_exists(const fp_inputs *inputs, const char *url) {
    fp_path_status status;
    if (fp_archive_in_url(fp_text_of(url)))
        return names_a_member(url);
    if (fp_has_extension(fp_text_of(url), NULL) && !strpbrk(url, " \t,;|\"%"))
        return true;
    return !fp_stat_path(fp_inputs_access(inputs), url, &status);
}

static bool file_exists(const char *path) {
    fp_path_status status;
    int failure = fp_stat_path((fp_access){0}, path, &status);
    return !failure || (failure == ENOTDIR && names_a_member(path));
}

bool fp_input_exists(const fp_inputs *inputs, fp_text path) {
    fp_buffer memory = {0};
    const char *resolved = fp_inputs_resolve(inputs, path, &memory);
    bool exists = fp_inputs_take_as_url(inputs, resolved) ? url_exists(inputs, resolved)
                                                          : file_exists(resolved);
    fp_buffer_free(&memory);
    return exists;
}
