#include "table/parquet/parts.h"

#include <stdlib.h>

#include "lib/io/paths.h"
#include "lib/remote/bucket.h"
#include "lib/remote/url.h"
#include "lib/util/text.h"
#include "table/row.h"
#include "text/json.h"

enum { MOST_DEPTH = 32 };

typedef struct {
    fp_parts *parts;
    bool has_videos, has_delta_log;
} search;

/* Spark gives such names to its own files, for example _SUCCESS and _temporary/. */
static bool is_hidden(fp_text name) {
    for (fp_text piece; fp_text_split(&name, '/', &piece);)
        if (fp_text_starts(piece, ".") ||
            (fp_text_starts(piece, "_") && !fp_text_count(piece, '=')))
            return true;
    return false;
}

/* Returns whether the search goes on. */
static bool take_file(search *s, fp_text name) {
    s->has_delta_log |= fp_text_starts(name, "_delta_log");
    if (is_hidden(name))
        return true;
    s->has_videos |= fp_has_extension(name, NULL);
    if (fp_archive_format_of(name) == &fp_parquet_archive)
        *(char **)FP_APPEND(&s->parts->names) = fp_duplicate(name);
    return !s->has_videos;
}

static bool take_object(void *context, const fp_listed_object *object) {
    return take_file(context, fp_text_of(object->name));
}

static void keep_entry(void *entries, const char *name, fp_entry_type type) {
    fp_put_char(entries, (char)('0' + type));
    fp_put(entries, name, strlen(name) + 1);
}

static bool is_folder(const char *path) {
    fp_path_status status;
    return !fp_stat_path((fp_access){0}, path, &status) && status.is_folder;
}

/* `path` is the folder to search. Its first `top_size` bytes are the table's folder. */
static bool search_folder(search *s, fp_buffer *path, size_t top_size, int depth, fp_error *error) {
    fp_buffer entries = {0};
    const char *folder = fp_buffer_string(path);
    if (depth > MOST_DEPTH)
        return fp_fatal(error, "its folders are past the limit of %d levels", MOST_DEPTH);
    int failure = fp_storage_of((fp_access){0}, folder)->list(folder, keep_entry, &entries);
    bool ok = !failure || fp_fatal(error, "%s cannot be read: %s", folder, strerror(failure));

    size_t size = path->size;
    for (size_t at = 0; ok && !s->has_videos && at < entries.size;
         at += strlen(entries.data + at) + 1) {
        bool is_file = entries.data[at] - '0' == FP_ENTRY_FILE;
        fp_put_string(path, entries.data + at + 1);
        fp_text name = fp_text_after(fp_buffer_text(path), top_size);
        if (is_file || is_hidden(name) || !is_folder(fp_buffer_string(path))) {
            take_file(s, fp_text_after(fp_buffer_text(path), top_size));
        } else {
            fp_put_char(path, '/');
            ok = search_folder(s, path, top_size, depth + 1, error);
        }
        path->size = size;
    }
    fp_buffer_free(&entries);
    return ok;
}

/* A name with another format's extension is not a prefix. Credentials that can read an object may
 * lack the right to list, so unless the URL ends with a slash, a failure to list only means that it
 * is not a prefix. */
static bool search_bucket(search *s, const fp_inputs *inputs, const char *url,
                          fp_wait_hook wait_hook, fp_error *error) {
    fp_access access = {.remote = inputs->remote, .heartbeat = {wait_hook.call, wait_hook.context}};
    bool ends_with_slash = url[strlen(url) - 1] == '/', is_prefix = false;
    bool may_be_prefix = !fp_path_extension(fp_text_of(url)).size ||
                         fp_archive_format_of(fp_text_of(url)) == &fp_parquet_archive;
    if (!ends_with_slash && may_be_prefix)
        fp_bucket_has_folder(access, url, &is_prefix, error);
    if (!ends_with_slash && !is_prefix)
        return true;
    return fp_walk_bucket(access, url, take_object, s, error) || s->has_videos;
}

static int compare_names(const void *a, const void *b) {
    return fp_compare_in_walk(*(char *const *)a, *(char *const *)b);
}

/* Takes the next KEY=VALUE folder off the front of a part's name. */
static bool take_partition(fp_text *name, fp_text *key, fp_text *value) {
    while (fp_text_split(name, '/', value) && name->data) {
        fp_text_split(value, '=', key);
        if (value->data && key->size)
            return true;
    }
    return false;
}

static bool is_missing(fp_text value) {
    return fp_text_is(value, "__HIVE_DEFAULT_PARTITION__");
}

/* True only for a number that would be written back the same way, so that 007 stays text. */
static bool is_whole_number(fp_text value) {
    enum { MOST_DIGITS = 18 };
    fp_text digits = fp_text_after(value, fp_text_starts(value, "-"));
    if (!fp_has_only_digits(digits))
        return false;
    bool has_leading_zero = digits.size > 1 && digits.data[0] == '0';
    return digits.size && digits.size <= MOST_DIGITS && !has_leading_zero;
}

static void put_decoded(fp_buffer *out, fp_text text) {
    while (text.size)
        fp_put_char(out, fp_url_take_decoded(&text));
}

static bool find_keys(fp_parts *parts, fp_error *error) {
    fp_buffer keys = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < parts->names.count; i++) {
        fp_text name = fp_text_of(parts->names.at[i]), key, value;
        keys.size = 0;
        for (size_t place = 0; take_partition(&name, &key, &value); place++) {
            put_decoded(&keys, key);
            fp_put_char(&keys, '\0');
            if (!is_missing(value) && !is_whole_number(value))
                parts->text_keys |= fp_column_bit(place);
        }
        if (!i)
            fp_buffer_set(&parts->keys, fp_buffer_text(&keys));
        if (!fp_text_equal(fp_buffer_text(&keys), fp_buffer_text(&parts->keys)))
            ok = fp_fatal(error, "its parts %s and %s lie under different KEY=VALUE folders",
                          parts->names.at[0], parts->names.at[i]);
    }
    fp_buffer_free(&keys);
    return ok;
}

bool fp_find_parts(fp_parts *parts, const fp_inputs *inputs, const char *folder,
                   fp_wait_hook wait_hook, fp_error *error) {
    search s = {.parts = parts};
    bool ok = true;
    if (fp_inputs_take_as_url(inputs, folder)) {
        ok = fp_scheme_of(fp_text_of(folder)) != FP_S3 ||
             search_bucket(&s, inputs, folder, wait_hook, error);
    } else if (strcmp(folder, "-") != 0 && is_folder(folder)) {
        fp_buffer path = {0};
        fp_set_part_path(&path, fp_text_of(folder), "");
        ok = search_folder(&s, &path, path.size, 0, error);
        fp_buffer_free(&path);
    }
    if (!ok || s.has_videos || !parts->names.count) {
        fp_parts_free(parts);
        return ok;
    }
    if (s.has_delta_log)
        return fp_fatal(error, "it is a Delta table, whose files also hold deleted rows: export it "
                               "as plain Parquet");
    qsort((void *)parts->names.at, parts->names.count, sizeof *parts->names.at, compare_names);
    return find_keys(parts, error);
}

void fp_set_part_path(fp_buffer *out, fp_text folder, const char *name) {
    fp_buffer_set(out, folder);
    if (folder.data[folder.size - 1] != '/')
        fp_put_char(out, '/');
    fp_put_string(out, name);
}

void fp_put_partition_values(fp_buffer *out, const fp_parts *parts, size_t part) {
    fp_text name = fp_text_of(parts->names.at[part]), key, value;
    fp_buffer decoded = {0};
    for (size_t place = 0; take_partition(&name, &key, &value); place++) {
        decoded.size = 0;
        put_decoded(&decoded, value);
        if (is_missing(value))
            fp_put_string(out, "null");
        else if (parts->text_keys & fp_column_bit(place))
            fp_put_json_string(out, fp_buffer_text(&decoded));
        else
            fp_put_text(out, value);
        fp_put_char(out, '\0');
    }
    fp_buffer_free(&decoded);
}

void fp_parts_free(fp_parts *parts) {
    for (size_t i = 0; i < parts->names.count; i++)
        free(parts->names.at[i]);
    free((void *)parts->names.at);
    fp_buffer_free(&parts->keys);
    *parts = (fp_parts){0};
}
