#include "table/parquet/feed.h"

static bool fetch_answer(fp_parquet_feed *feed, fp_error *error) {
    fp_text request = fp_buffer_text(&feed->request), answer;
    if (feed->waiter.call && !feed->waiter.call(feed->waiter.context))
        return fp_fail(error, FP_CANCELLED, "the reading was given up");
    if (!feed->helper.call) {
        fp_parquet_serve(&feed->own_server, feed->inputs, (fp_heartbeat){0}, request,
                         &feed->answer);
        return true;
    }
    if (!feed->helper.call(feed->helper.context, request, feed->waiter, &answer, error))
        return false;
    fp_buffer_set(&feed->answer, answer);
    return true;
}

static bool ask(fp_parquet_feed *feed, bool describes, fp_parquet_answer *answer) {
    fp_parquet_request request = {.is_list = feed->is_list,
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
    fp_put(&feed->request, &(fp_parquet_request){0}, sizeof(fp_parquet_request));
    fp_put(&feed->request, path, strlen(path) + 1);
    fp_put_text(&feed->request, shown_path);
    if (!ask(feed, true, &feed->description))
        return false;
    fp_put(&feed->columns, feed->answer.data + sizeof feed->description,
           feed->description.columns_size);
    return feed->fault.cause == FP_OK;
}

/* A row group that kills its reader costs only its own rows, though the next one's end is then not
 * known: a second crash in a row costs the rest of the file. */
static bool skip_group(fp_parquet_feed *feed, fp_item *item) {
    if (feed->fault.cause != FP_CRASHED || feed->group_end <= feed->next_row)
        return false;
    fp_text request = fp_text_after(fp_buffer_text(&feed->request), sizeof(fp_parquet_request));
    fp_text shown_path = fp_text_after(request, strlen(request.data) + 1);
    fp_range rows = {.start = feed->next_row, .end = feed->group_end};
    *item = fp_lost_rows_item(&feed->problem, shown_path, feed->is_list, rows, feed->fault);
    feed->next_row = feed->group_end;
    feed->fault.cause = FP_OK;
    return true;
}

bool fp_parquet_feed_next(fp_parquet_feed *feed, fp_item *item) {
    while (feed->offset == feed->answer.size) {
        fp_parquet_answer answer;
        if (feed->fault.cause != FP_OK || feed->next_row == feed->description.rows)
            return false;
        if (!ask(feed, false, &answer))
            return skip_group(feed, item);
    }
    fp_parquet_item head;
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
