#include "table/list.h"

#include <errno.h>

#include "lib/io/registry.h"
#include "lib/util/path.h"
#include "table/detect.h"
#include "table/registry.h"

bool fp_list_finish(const fp_list *list, fp_error *error) {
    int failure = list->stream.failure;
    if (list->fault && list->fault->cause != FP_OK)
        return fp_fatal(error, "%s: %s", fp_list_name(list->inputs), list->fault->message);
    if (!failure)
        return true;
    bool url = failure == ENOENT && !list->inputs->remote &&
               fp_path_is_url(fp_text_of(list->inputs->list));
    fp_error_set(error, FP_FATAL, "%s: %s", fp_list_name(list->inputs),
                 url ? FP_URL_ADVICE : fp_stream_failure(&list->stream));
    if (failure == EISDIR)
        fp_error_append(error, "; %s", fp_advice_for_videos(list->inputs));
    return false;
}

static bool is_called_parquet(const fp_inputs *inputs) {
    const char *name = inputs->list;
    fp_access access = {.remote = inputs->remote, .is_archive = true};
    fp_path_status status;
    return fp_archive_format_of(fp_text_of(name)) == &fp_parquet_archive &&
           !fp_look_up(access, name, &status) && !status.is_folder && status.size;
}

/* Leaves even the first bytes to the helper. Returns whether that settles it: else it may be text.
 */
static bool try_as_parquet(fp_list *list, bool *ok, fp_error *error) {
    list->format = &fp_parquet_format;
    *ok = list->format->start(list, error);
    return *ok || list->fault->cause != FP_NOT_VIDEO;
}

static bool open_stream(fp_list *list, fp_waiter waiter) {
    const fp_inputs *inputs = list->inputs;
    if (fp_inputs_take_as_url(inputs, inputs->list))
        return fp_stream_open_url(&list->stream, inputs->remote, inputs->list, waiter);
    return fp_stream_open(&list->stream, inputs->list, waiter);
}

bool fp_list_open(fp_list *list, const fp_inputs *inputs, fp_waiter waiter,
                  fp_parquet_helper helper, fp_error *error) {
    const fp_list unopened = {
        .inputs = inputs, .stream = {.descriptor = -1, .waiter = waiter}, .helper = helper};
    const fp_format *named = fp_named_format(inputs);
    bool ok;
    *list = unopened;
    bool allows_parquet = !named || named == &fp_parquet_format;
    bool may_be_parquet = allows_parquet && is_called_parquet(inputs);
    if (allows_parquet && !may_be_parquet &&
        !fp_find_parts(&list->parts, inputs, inputs->list, waiter, error)) {
        error->cause = FP_FATAL;
        return fp_fail_in(error, "%s", inputs->list);
    }
    if (list->parts.names.count) {
        try_as_parquet(list, &ok, error);
    } else if (!may_be_parquet || !try_as_parquet(list, &ok, error)) {
        fp_list_close(list);
        *list = unopened;
        ok = open_stream(list, waiter) && fp_detect_format(list, error);
    }
    if (!fp_list_finish(list, error))
        return false;
    return ok || fp_fail_in(error, "%s", fp_list_name(inputs));
}

void fp_list_close(fp_list *list) {
    fp_stream_close(&list->stream);
    if (list->state)
        list->format->close(list->state);
    fp_parts_free(&list->parts);
    fp_buffer_free(&list->problem);
}
