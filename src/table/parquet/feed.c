#include "table/parquet/feed.h"

#include <inttypes.h>
#include <limits.h>

#include "lib/io/paths.h"
#include "lib/remote/remote.h"
#include "lib/util/error.h"
#include "table/columns.h"
#include "text/numbers.h"

/* The start of a request. The path to open follows, then a NUL, and then the shown path.
 * The NUL also tells the request from an archive's path, which the same workers get. */
typedef struct {
    bool is_list;   /* the file was given as a table, and not as a PATH */
    bool describes; /* asks for the description and the columns, not for rows */
    int64_t first_row;
    uint64_t version; /* the file's version in the description, to notice a change */
} request_head;

/* The start of an item in an answer. The item's text follows. */
typedef struct {
    int64_t line;
    uint32_t size;
    uint8_t kind, cause;
    bool is_cell; /* its video lies in this file */
} item_head;

/* Makes one reject for a range of rows that cannot be read. */
static fp_item lost_rows_item(fp_buffer *memory, fp_text path, bool is_list, fp_range rows,
                              fp_error why) {
    if (rows.end - rows.start > 1)
        fp_error_prefix(&why, "rows %" PRId64 " to %" PRId64 " are lost", rows.start, rows.end - 1);
    else if (!is_list)
        fp_error_prefix(&why, "row %" PRId64, rows.start);
    if (is_list)
        return fp_problem_item(memory, (fp_text){0}, rows.start + 1, &why, (fp_text){0});
    return fp_problem_item(memory, path, 0, &why, path);
}

enum { ANSWER_BYTES = 256 << 10 };

/* Leaves out the video column, and any other column of files with a name such as `video`, which
 * would be mistaken for a second path column. */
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
    /* A remote object needs no check here: each read of it checks the version. */
    fp_path_status status = {.version = server->source.version};
    int failure =
        fp_source_is_remote(&server->source) ? 0 : fp_stat_path((fp_access){0}, path, &status);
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
        node += node->span - 1; /* a list's values are its last node */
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

/* After a failure, the next two functions set *lost_until to the first row that may be readable. */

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
    item_head item = {.line = server->is_list ? row + 1 : 0,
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

/* The last range of unreadable rows, and the offset of its item in the answer. */
typedef struct {
    fp_range rows;
    size_t item_start;
    fp_error why;
} loss;

/* Adds an item for unreadable rows. Neighbouring pages or row groups with the same error, such as
 * an unknown codec, share one item. */
static void put_loss(fp_parquet_server *server, fp_text shown_path, loss *latest, fp_range rows,
                     const fp_error *why, fp_buffer *out) {
    bool goes_on = why->cause != FP_BAD_ROW && latest->rows.end == rows.start &&
                   !strcmp(latest->why.message, why->message);
    if (goes_on) {
        rows.start = latest->rows.start;
        out->size = latest->item_start;
    }
    *latest = (loss){.rows = rows, .item_start = out->size, .why = *why};
    fp_item problem = lost_rows_item(&server->problem, shown_path, server->is_list, rows, *why);
    item_head item = {.line = problem.line,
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
    request_head request;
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
    if (ok && !request.describes)
        ok = check_version(server, path, request.version, &error);
    if (!ok)
        answer.fault = error;
    else if (request.describes)
        describe(server, &answer, out);
    else
        put_rows(server, shown_path, &answer, out);
    if (ok && answer.next_row < server->file.rows)
        answer.group_end = fp_parquet_group_of(&server->file, answer.next_row)->end_row;
    /* If the server is down, rows that seemed damaged may only have been unreachable: drop them. */
    if (fp_remote_is_down(inputs->remote, &answer.fault))
        out->size = sizeof answer + answer.columns_size;
    memcpy(out->data, &answer, sizeof answer);
}

void fp_parquet_server_free(fp_parquet_server *server) {
    close_file(server);
    fp_buffer_free(&server->path);
    fp_buffer_free(&server->problem);
}

static bool fetch_answer(fp_parquet_feed *feed, fp_error *error) {
    fp_text request = fp_buffer_text(&feed->request), answer;
    if (feed->wait_hook.call && !feed->wait_hook.call(feed->wait_hook.context))
        return fp_fail(error, FP_CANCELLED, "the reading was given up");
    if (!feed->worker.call) {
        fp_parquet_serve(&feed->own_server, feed->inputs, (fp_heartbeat){0}, request,
                         &feed->answer);
        return true;
    }
    if (!feed->worker.call(feed->worker.context, request, feed->wait_hook, &answer, error))
        return false;
    fp_buffer_set(&feed->answer, answer);
    return true;
}

static bool send_request(fp_parquet_feed *feed, bool describes, fp_parquet_answer *answer) {
    request_head request = {.is_list = feed->is_list,
                            .describes = describes,
                            .first_row = feed->next_row,
                            .version = feed->description.version};
    memcpy(feed->request.data, &request, sizeof request);
    feed->answer.size = feed->offset = 0;
    if (!fetch_answer(feed, &feed->fault))
        return false;
    memcpy(answer, feed->answer.data, sizeof *answer);
    feed->fault = answer->fault;
    feed->next_row = answer->next_row;
    feed->group_end = answer->group_end;
    feed->offset = sizeof *answer + answer->columns_size;
    return true;
}

bool fp_parquet_feed_open(fp_parquet_feed *feed, const char *path, fp_text shown_path) {
    fp_put(&feed->request, &(request_head){0}, sizeof(request_head));
    fp_put(&feed->request, path, strlen(path) + 1);
    fp_put_text(&feed->request, shown_path);
    if (!send_request(feed, true, &feed->description))
        return false;
    fp_put(&feed->columns, feed->answer.data + sizeof feed->description,
           feed->description.columns_size);
    return feed->fault.cause == FP_OK;
}

/* If a row group crashes the worker, only its own rows are rejected. The end of the next group is
 * then unknown, so a second crash straight after it loses the rest of the file. */
static bool skip_group(fp_parquet_feed *feed, fp_item *item) {
    if (feed->fault.cause != FP_CRASHED || feed->group_end <= feed->next_row)
        return false;
    fp_text request = fp_text_after(fp_buffer_text(&feed->request), sizeof(request_head));
    fp_text shown_path = fp_text_after(request, strlen(request.data) + 1);
    fp_range rows = {.start = feed->next_row, .end = feed->group_end};
    *item = lost_rows_item(&feed->problem, shown_path, feed->is_list, rows, feed->fault);
    feed->next_row = feed->group_end;
    feed->fault.cause = FP_OK;
    return true;
}

bool fp_parquet_feed_next(fp_parquet_feed *feed, fp_item *item) {
    while (feed->offset == feed->answer.size) {
        fp_parquet_answer answer;
        if (feed->fault.cause != FP_OK || feed->next_row == feed->description.rows)
            return false;
        if (!send_request(feed, false, &answer))
            return skip_group(feed, item);
    }
    item_head head;
    memcpy(&head, feed->answer.data + feed->offset, sizeof head);
    *item = (fp_item){.text = {feed->answer.data + feed->offset + sizeof head, head.size},
                      .line = head.line,
                      .listed.label_hash = head.is_cell ? feed->description.label_hash : 0,
                      .float32_columns = feed->description.float32_columns,
                      .kind = (fp_item_kind)head.kind,
                      .cause = (fp_cause)head.cause};
    feed->offset += sizeof head + head.size;
    return true;
}

void fp_parquet_feed_close(fp_parquet_feed *feed) {
    fp_buffer_free(&feed->columns);
    fp_buffer_free(&feed->request);
    fp_buffer_free(&feed->answer);
    fp_buffer_free(&feed->problem);
    fp_parquet_server_free(&feed->own_server);
}
