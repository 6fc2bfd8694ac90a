#include "table/parquet/server.h"

#include <limits.h>

#include "lib/io/registry.h"
#include "lib/remote/remote.h"
#include "table/names.h"
#include "text/print.h"

enum { ANSWER_BYTES = 256 << 10 };

/* A struct of bytes that is called video would pass for a second path column. */
static bool is_skipped(const fp_node *column, const void *context) {
    const fp_video_column *videos = context;
    return column == videos->node ||
           (fp_node_file_bytes(column) && fp_is_path_column(column->name));
}

static void close_file(fp_parquet_server *server) {
    fp_parquet_rows_close(&server->rows);
    fp_video_column_free(&server->videos);
    fp_parquet_close(&server->file);
    fp_source_close(&server->source);
    server->path.size = 0;
}

static bool open_file(fp_parquet_server *server, const fp_inputs *inputs, fp_heartbeat heartbeat,
                      const char *path, fp_error *error) {
    close_file(server);
    fp_access access = {.remote = inputs->remote, .heartbeat = heartbeat, .is_archive = true};
    if (!fp_open_path(access, path, &server->source, error))
        return false;
    if (!fp_parquet_open(&server->file, &server->source, error))
        return false;
    if (!fp_choose_video_column(&server->videos, &server->file, inputs, server->is_list, error))
        return false;
    fp_parquet_rows_open(&server->rows, &server->file, is_skipped, &server->videos);
    fp_put_string(&server->path, path);
    return true;
}

static bool check_version(const fp_parquet_server *server, const char *path, uint64_t version,
                          fp_error *error) {
    /* Each read of an object checks for itself. */
    fp_path_status status = {.version = server->source.version};
    int failure =
        fp_source_is_remote(&server->source) ? 0 : fp_look_up((fp_access){0}, path, &status);
    if (failure)
        return fp_fail(error, FP_UNREADABLE, "%s", strerror(failure));
    return (status.version == version && server->source.version == version) ||
           fp_fail(error, FP_UNREADABLE, "it was changed while it was read");
}

static void name_binary_columns(const fp_parquet_server *server, fp_error *left_out) {
    FP_EACH_CHILD (column, server->file.schema.at) {
        const fp_node *node = column;
        while (node < column + column->span && !fp_node_is_binary(node))
            node++;
        if (node == column + column->span || column == server->videos.node)
            continue;
        fp_error_append(left_out, "%s%.*s",
                        left_out->message[0] ? ", " : "binary data is left out of the records: ",
                        FP_SHOW(column->name));
    }
}

static uint64_t find_float32_columns(const fp_parquet_rows *rows) {
    uint64_t columns = 0;
    for (size_t i = 0; i < rows->columns.count; i++) {
        const fp_node *node = fp_parquet_rows_column(rows, i);
        if (node->is_leaf && (node->type == FP_PHYSICAL_FLOAT || node->meaning == FP_AS_FLOAT16))
            columns |= fp_column_bit(i);
    }
    return columns;
}

static void describe(const fp_parquet_server *server, fp_parquet_answer *answer, fp_buffer *out) {
    fp_version_label label;
    server->source.storage->label(&server->source, &label);
    answer->label_hash = fp_label_hash(&label);
    answer->version = server->source.version;
    answer->float32_columns = find_float32_columns(&server->rows);
    answer->rows = server->file.rows;
    answer->stands_for_videos = server->videos.node;
    name_binary_columns(server, &answer->left_out);
    if (answer->stands_for_videos)
        return;
    answer->column_count = server->rows.columns.count;
    for (size_t i = 0; i < answer->column_count; i++) {
        fp_put_text(out, fp_parquet_rows_column(&server->rows, i)->name);
        fp_put_char(out, '\0');
    }
    answer->columns_size = out->size - sizeof *answer;
}

/* These give *lost_until after a failure. */

static bool put_video_row(fp_parquet_server *server, fp_text shown_path, int64_t row,
                          fp_buffer *out, bool *is_cell, int64_t *lost_until, fp_error *error) {
    fp_text outside;
    if (!fp_find_outside_video(&server->videos, row, &outside, error)) {
        *lost_until = server->videos.lost_until;
        return false;
    }
    if (!fp_put_row_object(&server->rows, row, out, error)) {
        *lost_until = server->rows.lost_until;
        return false;
    }
    fp_put_char(out, '\0');
    *is_cell = !outside.size;
    if (outside.size) {
        fp_put(out, outside.data, FP_MIN(outside.size, PATH_MAX));
        return true;
    }
    fp_put_text(out, shown_path);
    fp_put_char(out, '/');
    fp_put_text(out, server->videos.node->name);
    fp_put_char(out, '/');
    fp_put_int(out, row);
    return true;
}

static bool put_row(fp_parquet_server *server, fp_text shown_path, int64_t row, fp_buffer *out,
                    int64_t *lost_until, fp_error *error) {
    fp_parquet_item item = {.line = server->is_list ? row + 1 : 0,
                            .kind = server->videos.node ? FP_ITEM_ROW_AND_PATH : FP_ITEM_CELLS};
    size_t start = out->size;
    fp_put(out, &item, sizeof item);
    bool ok;
    if (server->videos.node) {
        ok = put_video_row(server, shown_path, row, out, &item.is_cell, lost_until, error);
    } else {
        ok = fp_put_row_values(&server->rows, row, out, error);
        *lost_until = server->rows.lost_until;
    }
    item.size = (uint32_t)(out->size - start - sizeof item);
    memcpy(out->data + start, &item, sizeof item);
    if (!ok)
        out->size = start;
    return ok;
}

/* The latest rows that were lost, and where their item is. */
typedef struct {
    fp_range rows;
    size_t item_start;
    fp_error why;
} loss;

/* Neighbouring pages or row groups with one fault, such as their codec, share an item. */
static void put_loss(fp_parquet_server *server, fp_text shown_path, loss *latest, fp_range rows,
                     const fp_error *why, fp_buffer *out) {
    bool goes_on = why->cause != FP_BAD_ROW && latest->rows.end == rows.start &&
                   !strcmp(latest->why.message, why->message);
    if (goes_on) {
        rows.start = latest->rows.start;
        out->size = latest->item_start;
    }
    *latest = (loss){.rows = rows, .item_start = out->size, .why = *why};
    fp_item problem = fp_lost_rows_item(&server->problem, shown_path, server->is_list, rows, *why);
    fp_parquet_item item = {.line = problem.line,
                            .size = (uint32_t)problem.text.size,
                            .kind = FP_ITEM_PROBLEM,
                            .cause = (uint8_t)why->cause};
    fp_put(out, &item, sizeof item);
    fp_put_text(out, problem.text);
}

static void put_rows(fp_parquet_server *server, fp_text shown_path, fp_parquet_answer *answer,
                     fp_buffer *out) {
    loss latest = {0};
    fp_error why;
    while (answer->next_row < server->file.rows && out->size < ANSWER_BYTES) {
        fp_range lost = {.start = answer->next_row};
        if (put_row(server, shown_path, answer->next_row, out, &lost.end, &why)) {
            answer->next_row++;
        } else if (why.cause == FP_UNREADABLE) {
            answer->fault = why;
            return;
        } else {
            put_loss(server, shown_path, &latest, lost, &why, out);
            answer->next_row = lost.end;
        }
    }
}

void fp_parquet_serve(fp_parquet_server *server, const fp_inputs *inputs, fp_heartbeat heartbeat,
                      fp_text text, fp_buffer *out) {
    fp_parquet_request request;
    memcpy(&request, text.data, sizeof request);
    const char *path = text.data + sizeof request;
    fp_text shown_path = fp_text_after(text, sizeof request + strlen(path) + 1);
    fp_parquet_answer answer = {.next_row = request.first_row};
    out->size = 0;
    fp_put(out, &answer, sizeof answer);

    bool is_open = !request.describes && server->is_list == request.is_list &&
                   fp_text_is(fp_buffer_text(&server->path), path);
    server->is_list = request.is_list;
    fp_error error;
    bool ok = is_open || open_file(server, inputs, heartbeat, path, &error);
    ok = ok && (request.describes || check_version(server, path, request.version, &error));
    if (!ok)
        answer.fault = error;
    else if (request.describes)
        describe(server, &answer, out);
    else
        put_rows(server, shown_path, &answer, out);
    if (ok && answer.next_row < server->file.rows)
        answer.group_end = fp_parquet_group_of(&server->file, answer.next_row)->end_row;
    /* Rows that seemed lost may only have been out of reach. */
    if (fp_remote_is_down(inputs->remote, &answer.fault))
        out->size = sizeof answer + answer.columns_size;
    memcpy(out->data, &answer, sizeof answer);
}

void fp_parquet_server_free(fp_parquet_server *server) {
    close_file(server);
    fp_buffer_free(&server->path);
    fp_buffer_free(&server->problem);
}
