#include "table/parquet/video_column.h"

#include "lib/parquet/leaf.h"
#include "lib/parquet/page.h"
#include "lib/video/video.h"
#include "table/columns.h"

/* If several columns could hold the videos, this many rows and files of each are examined. */
enum { ROWS_TO_SEARCH = 1000, FILES_TO_TRY = 4 };

static bool is_text(const fp_node *node) {
    return node && node->is_leaf && node->meaning == FP_AS_TEXT && !node->repetition;
}

static void take_column(fp_video_column *column, const fp_parquet *file, const fp_node *node) {
    const fp_node *path = fp_node_child(node, fp_text_of("path"));
    *column = (fp_video_column){.node = node,
                                .bytes = {.file = file, .leaf = fp_node_file_bytes(node)},
                                .path = {.file = file, .leaf = is_text(path) ? path : NULL}};
}

static bool fail_in_column(fp_video_column *column, fp_leaf_reader *reader, int64_t row,
                           fp_error *error) {
    column->lost_until = fp_leaf_skip_damage(reader, row, false);
    return fp_fail_in(error, "column '%.*s'", FP_SHOW(column->node->name));
}

bool fp_find_outside_video(fp_video_column *column, int64_t row, fp_text *path, fp_error *error) {
    const fp_parquet *file = column->bytes.file;
    const fp_chunk *chunk =
        fp_parquet_chunk(file, fp_parquet_group_of(file, row), column->bytes.leaf);
    *path = fp_text_of("");
    if (!column->path.leaf || chunk->has_no_nulls) {
        /* Workers read the cells. An unknown codec is caught here, so that it gives one reject and
         * not one for each row. */
        return fp_check_page_codec(chunk->codec, error) ||
               fail_in_column(column, &column->bytes, row, error);
    }
    if (!fp_leaf_seek(&column->bytes, row, error))
        return fail_in_column(column, &column->bytes, row, error);
    if (fp_leaf_has_value(&column->bytes))
        return true;

    fp_leaf_reader *reader = &column->path;
    fp_stored_value value = {0};
    fp_bytes bytes = {(const uint8_t *)"", 0};
    if (!fp_leaf_seek(reader, row, error) || !fp_leaf_take(reader, &value, error))
        return fail_in_column(column, reader, row, error);
    if (fp_leaf_has_value(reader) && !fp_stored_value_bytes(&value, reader->leaf, &bytes, error))
        return fail_in_column(column, reader, row, error);
    *path = fp_bytes_text(bytes);
    return true;
}

static bool is_video(fp_source *cell) {
    fp_video *video = fp_allocate(1, sizeof *video);
    fp_error ignored;
    fp_video_start(video, cell);
    bool counts = fp_video_count(video, FP_BY_INDEX, FP_NEEDS_COUNT, &ignored);
    fp_video_free(video);
    free(video);
    return counts;
}

static bool holds_video(const fp_parquet *file, const fp_node *node) {
    fp_video_column column;
    take_column(&column, file, node);
    fp_cell_reader cells = {.reader = {.file = file, .leaf = column.bytes.leaf}};
    bool found = false;
    int tried = 0;
    int64_t end = FP_MIN(file->rows, ROWS_TO_SEARCH);
    for (int64_t row = 0; row < end && tried < FILES_TO_TRY && !found; row++) {
        fp_text path;
        fp_source cell;
        fp_error ignored;
        if (fp_find_outside_video(&column, row, &path, &ignored) && path.size) {
            found = fp_has_extension(path, NULL);
            tried++;
        } else if (fp_cell_open(&cells, row, &cell, &ignored)) {
            found = is_video(&cell);
            tried++;
        }
    }
    fp_leaf_free(&cells.reader);
    fp_video_column_free(&column);
    return found;
}

typedef struct {
    const fp_node *latest;
    size_t count;
    fp_error names; /* as a message */
} candidates;

static candidates find_candidates(const fp_parquet *file, bool must_hold_video) {
    candidates found = {0};
    FP_EACH_CHILD (node, file->schema.at) {
        if (!fp_node_file_bytes(node) || (must_hold_video && !holds_video(file, node)))
            continue;
        fp_error_append(&found.names, "%s%.*s", found.count++ ? ", " : "", FP_SHOW(node->name));
        found.latest = node;
    }
    return found;
}

/* Whether its cells hold several files, as Hugging Face's List(Video) does. */
static bool holds_list_of_files(const fp_node *column) {
    for (const fp_node *node = column; node < column + column->span; node++)
        if (fp_node_is_binary(node) && node->repetition)
            return true;
    return false;
}

static const fp_node *find_list_of_files(const fp_parquet *file) {
    FP_EACH_CHILD (node, file->schema.at)
        if (holds_list_of_files(node))
            return node;
    return NULL;
}

static const fp_node *refuse_list(const fp_node *column, fp_error *error) {
    fp_error_set(
        error, FP_UNSUPPORTED,
        "the column '%.*s' holds a list of files in each row, which is not read: give each "
        "video a row of its own, as DuckDB's unnest does",
        FP_SHOW(column->name));
    return NULL;
}

static const fp_node *find_named(const fp_parquet *file, const char *name, fp_error *error) {
    const fp_node *exact = fp_node_child(file->schema.at, fp_text_of(name));
    if (exact && fp_node_file_bytes(exact))
        return exact;
    FP_EACH_CHILD (node, file->schema.at)
        if (fp_text_alike(node->name, fp_text_of(name)) && fp_node_file_bytes(node))
            return node;
    if (exact && holds_list_of_files(exact))
        return refuse_list(exact, error);
    candidates all = find_candidates(file, false);
    fp_error_set(error, FP_NOT_VIDEO,
                 "no binary column is called '%s' (--video-column); there are: %s", name,
                 all.count ? all.names.message : "none");
    return NULL;
}

static const fp_node *find_only(const fp_parquet *file, fp_error *error) {
    candidates all = find_candidates(file, false);
    const fp_node *list = find_list_of_files(file);
    if (all.count == 1 && !list)
        return all.latest;
    candidates videos = find_candidates(file, true);
    if (videos.count == 1)
        return videos.latest;
    if (list && !videos.count)
        return refuse_list(list, error);
    if (!all.count)
        fp_error_set(
            error, FP_NOT_VIDEO,
            "it has no binary column, so no videos; a table of their paths goes to --from");
    else
        fp_error_set(error, FP_NOT_VIDEO, "%s: choose one with --video-column: %s",
                     videos.count ? "several columns hold video"
                                  : "no binary column starts with a video",
                     videos.count ? videos.names.message : all.names.message);
    return NULL;
}

/* Whether the rows give paths, instead of holding videos. A file_name column beside a column of
 * videos only says what they were called. */
static bool rows_name_videos(const fp_parquet *file, const fp_inputs *inputs) {
    if (inputs->rows != FP_ROWS_NAME_VIDEOS || inputs->path_column || inputs->path_template)
        return true;
    if (inputs->video_column)
        return false;
    bool has_file_name = false, has_other_paths = false;
    FP_EACH_CHILD (node, file->schema.at) {
        if (is_text(node) && fp_is_path_column(node->name))
            return true;
        has_other_paths |= fp_is_path_column(node->name) && !holds_list_of_files(node);
        has_file_name |= is_text(node) && fp_text_alike(node->name, fp_text_of(FP_FILE_NAME));
    }
    if (find_list_of_files(file) && !has_file_name && !has_other_paths)
        return false;
    return !find_candidates(file, has_file_name).count;
}

bool fp_choose_video_column(fp_video_column *column, const fp_parquet *file,
                            const fp_inputs *inputs, bool is_list, fp_error *error) {
    if (is_list && rows_name_videos(file, inputs))
        return true;
    const fp_node *node = inputs->video_column ? find_named(file, inputs->video_column, error)
                                               : find_only(file, error);
    if (node)
        take_column(column, file, node);
    return node;
}

void fp_video_column_free(fp_video_column *column) {
    fp_leaf_free(&column->bytes);
    fp_leaf_free(&column->path);
    *column = (fp_video_column){0};
}
