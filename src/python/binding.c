#include "python/binding.h"

#include <setjmp.h>
#include <stdlib.h>

#include "lib/remote/url.h"
#include "lib/util/number.h"
#include "python/interpreter.h"
#include "table/boxes.h"

struct fp_py_cursor {
    fp_cursor cursor;
    fp_survey survey;
};

static const fp_heartbeat heartbeat = {.call = fp_python_heartbeat};

/* Calls that need no table -------------------------------------------------------------------- */

void fp_py_hide_secrets(char *url) {
    url[fp_remove_secrets_of_url(url, strlen(url))] = '\0';
}

bool fp_py_read_views(fp_video *video, const fp_view *views, size_t count, fp_error *error) {
    return fp_read_views(video, views, count, error);
}

bool fp_py_find_frames(fp_video *video, const double *seconds, size_t count, double tolerance,
                       int64_t *indices, fp_error *error) {
    const double *times;
    size_t frames;
    if (!fp_video_get_times(video, &times, &frames, error))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!fp_find_nearest_time(times, frames, seconds[i], tolerance, &indices[i], error))
            return false;
    return true;
}

bool fp_py_find_aspects(fp_video *video, double *pixel_aspect, double *aspect, fp_error *error) {
    const fp_handle *handle = fp_handle_of(video, error);
    if (!handle)
        return false;
    bool ok = fp_find_pixel_aspect(video, handle->count, pixel_aspect, error);
    if (ok)
        *aspect = fp_shown_aspect(&handle->count->info, *pixel_aspect);
    return fp_end_call(ok, error);
}

bool fp_py_find_audio(fp_video *video, bool *has_audio, fp_error *error) {
    return fp_handle_of(video, error) && fp_end_call(fp_find_audio(video, has_audio, error), error);
}

bool fp_py_check_random_crop(const fp_random_crop *crop, fp_error *error) {
    return fp_check_random_crop(crop, error);
}

bool fp_py_check_framing(const fp_framing *framing, fp_error *error) {
    return fp_check_framing(framing, error);
}

bool fp_py_size_of_bucket(double area, double aspect, const fp_size *stride, fp_size *size,
                          fp_error *error) {
    return fp_size_of_bucket(area, aspect, *stride, size, error);
}

int64_t fp_py_deal_batches(const fp_batching *batching, fp_item_shape *shapes, size_t count,
                           int64_t *order, fp_batch_span *batches) {
    return fp_deal_batches(batching, shapes, count, order, batches);
}

/* The guard around dataset/ ------------------------------------------------------------------- */

/* The arguments of one call from Python. Each step takes those that it needs. */
typedef struct {
    fp_dataset *table;
    const fp_dataset_request *request;

    fp_py_cursor *owner;
    size_t row;
    int64_t number, count;
    int64_t *counts;
    bool *rejected;
    const size_t *rows; /* it has `count` rows */
    fp_replacement *search;
    fp_handle *video;
    const char *key;
} arguments;

typedef bool step(const arguments *call, fp_error *error);

/* The buffers of text/ return no errors, and call a handler when memory runs out. Ours jumps back
 * to the start of this thread's current call, which then fails. */
static _Thread_local jmp_buf *memory_escape;

static void escape(void) {
    longjmp(*memory_escape, 1);
}

__attribute__((constructor)) static void handle_lack_of_memory(void) {
    fp_set_memory_handler(escape);
}

static void clear_survey(fp_py_cursor *owner) {
    fp_survey_free(&owner->survey);
    owner->survey = (fp_survey){.cursor = &owner->cursor};
}

static void restart_cursor(fp_py_cursor *owner) {
    fp_cursor *cursor = &owner->cursor;
    size_t open_videos = cursor->sampling.videos.limit;
    fp_cursor_free(cursor);
    fp_cursor_start(cursor, cursor->dataset, open_videos, heartbeat);
    clear_survey(owner);
}

/* The jump may leave the cursor's row half made, so the cursor is reset, which also frees its
 * memory. What only the abandoned functions' variables held is leaked: some memory and, while a
 * dataset is being loaded, the descriptor of its list. */
static bool run_or_escape(step *run, const arguments *call, fp_error *error) {
    jmp_buf here;
    jmp_buf *const outer = memory_escape; /* Python code that we call may call the package again */
    if (!setjmp(here)) {
        memory_escape = &here;
        bool ok = run(call, error);
        memory_escape = outer;
        return ok;
    }
    memory_escape = outer;
    if (call->owner)
        restart_cursor(call->owner);
    return fp_out_of_memory(error);
}

/* Every call into dataset/ that can allocate goes through here. It runs in the C locale, since the
 * application's may write numbers with a comma. FP_FATAL, which would end a command's run, becomes
 * FP_BAD_ARGUMENT. */
static bool run_step(step *run, const arguments *call, fp_error *error) {
    locale_t locale = fp_enter_c_locale();
    bool ok = run_or_escape(run, call, error);
    fp_leave_c_locale(locale);
    if (!ok && error->cause == FP_FATAL)
        error->cause = FP_BAD_ARGUMENT;
    if (!ok)
        error->message[fp_remove_secrets(error->message, strlen(error->message))] = '\0';
    return fp_end_call(ok, error);
}

/* Tables -------------------------------------------------------------------------------------- */

static bool load_table(const arguments *call, fp_error *error) {
    return fp_dataset_load(call->table, call->request, heartbeat, error);
}

fp_dataset *fp_py_table_new(const fp_dataset_request *request, fp_error *error) {
    fp_dataset *table = calloc(1, sizeof *table);
    if (!table) {
        (void)fp_out_of_memory(error);
        return NULL;
    }
    if (run_step(load_table, &(arguments){.table = table, .request = request}, error))
        return table;
    fp_py_table_free(table);
    return NULL;
}

size_t fp_py_table_row_count(const fp_dataset *table) {
    return table->starts.count;
}

uint64_t fp_py_table_hash(const fp_dataset *table) {
    return table->hash;
}

const char *fp_py_table_note(const fp_dataset *table) {
    return table->note.message;
}

void fp_py_table_free(fp_dataset *table) {
    fp_dataset_free(table);
    free(table);
}

/* Cursors ------------------------------------------------------------------------------------- */

fp_py_cursor *fp_py_cursor_new(const fp_dataset *table, size_t open_videos, fp_error *error) {
    fp_py_cursor *owner = calloc(1, sizeof *owner);
    if (!owner) {
        (void)fp_out_of_memory(error);
        return NULL;
    }
    fp_cursor_start(&owner->cursor, table, open_videos, heartbeat);
    return owner;
}

static void start_survey(fp_py_cursor *owner, uint32_t epoch, const fp_framing *framing) {
    fp_cursor_set_epoch(&owner->cursor, epoch);
    clear_survey(owner);
    owner->survey.framing = framing;
}

static bool survey_rows(const arguments *call, fp_error *error) {
    return fp_survey_rows(&call->owner->survey, call->counts, call->rejected, error);
}

bool fp_py_survey(fp_py_cursor *owner, uint32_t epoch, const fp_framing *framing, int64_t *counts,
                  bool *rejected, fp_error *error) {
    start_survey(owner, epoch, framing);
    arguments call = {.owner = owner, .counts = counts, .rejected = rejected};
    return run_step(survey_rows, &call, error);
}

void fp_py_take_shapes(fp_py_cursor *owner, fp_item_shape *shapes) {
    if (owner->survey.shapes.count)
        memcpy(shapes, owner->survey.shapes.at, owner->survey.shapes.count * sizeof *shapes);
    clear_survey(owner);
}

static bool survey_row(const arguments *call, fp_error *error) {
    return fp_survey_row(&call->owner->survey, call->row, error);
}

bool fp_py_check_row(fp_py_cursor *owner, uint32_t epoch, size_t row, fp_error *error) {
    start_survey(owner, epoch, NULL);
    return run_step(survey_row, &(arguments){.owner = owner, .row = row}, error);
}

/* The steps that return text add its NUL themselves, where running out of memory is caught. */
static bool make_record(const arguments *call, fp_error *error) {
    fp_cursor *cursor = &call->owner->cursor;
    bool ok = fp_cursor_make_record(cursor, call->row, call->number, call->count, error);
    fp_buffer_string(&cursor->json);
    return ok;
}

const char *fp_py_record(fp_py_cursor *owner, uint32_t epoch, size_t row, int64_t number,
                         int64_t count, fp_error *error) {
    fp_cursor_set_epoch(&owner->cursor, epoch);
    arguments call = {.owner = owner, .row = row, .number = number, .count = count};
    return run_step(make_record, &call, error) ? owner->cursor.json.data : NULL;
}

size_t fp_py_latest_row(const fp_py_cursor *owner) {
    return owner->cursor.row;
}

static bool find_replacement(const arguments *call, fp_error *error) {
    fp_cursor *cursor = &call->owner->cursor;
    if (!fp_find_replacement(&call->owner->survey, call->search, error))
        return false;
    fp_buffer_set(&cursor->json, fp_cursor_path_of(cursor, (size_t)call->search->failed_row));
    fp_buffer_string(&cursor->json);
    return true;
}

const char *fp_py_find_replacement(fp_py_cursor *owner, uint32_t epoch, const fp_framing *framing,
                                   fp_replacement *search, fp_error *error) {
    start_survey(owner, epoch, framing);
    arguments call = {.owner = owner, .search = search};
    return run_step(find_replacement, &call, error) ? owner->cursor.json.data : NULL;
}

static bool open_video(const arguments *call, fp_error *error) {
    return fp_cursor_open_rows(&call->owner->cursor, call->rows, (size_t)call->count, error);
}

fp_video *fp_py_open_video(fp_py_cursor *owner, const size_t *rows, size_t count, fp_error *error) {
    arguments call = {.owner = owner, .rows = rows, .count = (int64_t)count};
    return run_step(open_video, &call, error) ? &owner->cursor.opened->video : NULL;
}

bool fp_py_frame_clip(fp_py_cursor *owner, const fp_framing *framing, fp_py_clip *clip,
                      fp_error *error) {
    const fp_cursor *cursor = &owner->cursor;
    fp_item_facts item = {
        .seed = (uint32_t)cursor->settings.seed,
        .epoch = clip->epoch,
        .clip_hash = fp_hash_clip(cursor->parsed->path, clip->indices, clip->count, clip->draw)};
    fp_size size;
    if (framing->crops_bars &&
        !fp_choose_box(fp_text_of(clip->clip_box), fp_text_of(clip->content_box), clip->clip_count,
                       &item.box, error))
        return false;
    if (!fp_describe_video(framing, cursor->opened, &item, error))
        return false;
    if (!fp_frame_item(framing, &item, &clip->shape, &size, error))
        return false;
    clip->has_other_size = clip->size.width && memcmp(&size, &clip->size, sizeof size) != 0;
    if (clip->has_other_size)
        fp_cover_instead(&clip->shape, clip->size);
    return true;
}

void fp_py_close_video(fp_py_cursor *owner) {
    fp_open_videos_trim(&owner->cursor.sampling.videos);
}

static bool sample_video(const arguments *call, fp_error *error) {
    fp_cursor *cursor = &call->owner->cursor;
    bool ok = fp_cursor_sample_video(cursor, call->video, fp_text_of(call->key), error);
    fp_buffer_string(&cursor->json);
    return ok;
}

const char *fp_py_sample(fp_py_cursor *owner, uint32_t epoch, fp_video *video, const char *key,
                         fp_error *error) {
    fp_cursor_set_epoch(&owner->cursor, epoch);
    arguments call = {.owner = owner, .video = fp_handle_of(video, error), .key = key};
    run_step(sample_video, &call, error);
    return fp_buffer_text(&owner->cursor.json).data;
}

void fp_py_cursor_free(fp_py_cursor *owner) {
    fp_survey_free(&owner->survey);
    fp_cursor_free(&owner->cursor);
    free(owner);
}
