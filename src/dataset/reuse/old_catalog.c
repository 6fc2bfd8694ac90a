#include "dataset/reuse/old_catalog.h"

#include <inttypes.h>

#include "dataset/reuse/old_row.h"
#include "dataset/reuse/probed_with.h"
#include "lib/util/path.h"
#include "table/list.h"
#include "table/parse.h"

typedef struct {
    fp_file_map *map;
    size_t place; /* among the catalogs */
    fp_inputs inputs;
    fp_layout layout;
    fp_list list;
    fp_parser parser;
    fp_old_row row;
    fp_buffer key, packed;

    fp_buffer run_words, other_words; /* the second are the first row's that differ */
    int64_t kept_rows, other_rows, bad_rows, first_bad_line;
    fp_error first_fault;
} loading;

void fp_set_old_catalog_key(fp_buffer *key, size_t catalog, fp_text path, fp_text settings) {
    uint64_t hash = XXH3_64bits_withSeed(settings.data, settings.size, catalog);
    fp_buffer_set(key, fp_path_key(path));
    fp_put(key, &hash, sizeof hash);
}

/* It keeps where the run may read, and nothing of how the run's own rows are laid out. */
fp_inputs fp_old_catalog_inputs(const char *name, const fp_inputs *run) {
    fp_inputs inputs = *run;
    inputs.list = name;
    inputs.rows = FP_ROWS_HOLD_FACTS;
    inputs.path_count = 0;
    inputs.format = 0;
    inputs.null_separated = false;
    inputs.raw_names = true;
    inputs.root = inputs.extensions = NULL;
    inputs.path_column = inputs.path_template = inputs.video_column = NULL;
    inputs.clips_column = inputs.start_column = inputs.end_column = inputs.scenes = NULL;
    inputs.sidecars.count = 0;
    inputs.clip_unit = FP_CLIPS_IN_FRAMES;
    inputs.clips = (fp_clip_bounds){0};
    return inputs;
}

static void start_layout(loading *l) {
    l->layout.inputs = &l->inputs;
    l->parser.layout = &l->layout;
    fp_names_start(&l->layout.names);
    for (fp_field_id field = FP_FIRST_OPTIONAL; field < FP_NO_FIELD; field++)
        fp_names_reserve(&l->layout.names, fp_fields[field].name, field);
}

/* Always true: the video is read instead. */
static bool pass_over(loading *l, const fp_item *item, const fp_error *fault) {
    if (!l->bad_rows) {
        l->first_bad_line = item->line;
        l->first_fault = *fault;
    }
    l->bad_rows++;
    return true;
}

static bool has_run_settings(loading *l) {
    fp_text words = fp_words_of_run(l->row.settings);
    if (fp_text_equal(words, fp_buffer_text(&l->run_words)))
        return true;
    if (!l->other_rows)
        fp_buffer_set(&l->other_words, words);
    l->other_rows++;
    return false;
}

static bool load_item(loading *l, const fp_item *item, fp_error *error) {
    const fp_row *row = &l->parser.row;
    fp_error fault;
    if (!fp_parse_item(&l->parser, item, &fault))
        return pass_over(l, item, &fault);
    if (row->by_field[FP_SAMPLER] || row->by_field[FP_INDICES])
        return fp_fatal(error, "%s is a manifest, not a catalog: make one with probe --add version",
                        fp_list_name(&l->inputs));
    if (!fp_old_row_version(&l->parser).size)
        return true;
    if (!fp_old_row_read(&l->row, &l->parser, &fault))
        return pass_over(l, item, &fault);
    if (!has_run_settings(l))
        return true;

    l->kept_rows++;
    fp_set_old_catalog_key(&l->key, l->place, row->path, l->row.settings);
    fp_old_video_pack(&l->row.video, &l->packed);
    return fp_file_map_put(l->map, fp_buffer_text(&l->key), fp_buffer_text(&l->packed), error);
}

static bool load_rows(loading *l, fp_error *error) {
    if (!fp_layout_take(&l->layout, &l->list, error))
        return false;
    for (fp_item item; fp_list_next(&l->list, &item);)
        if (!load_item(l, &item, error))
            return false;
    return fp_list_finish(&l->list, error);
}

static void tell_of_unused_rows(const loading *l, fp_buffer *notes) {
    const char *name = fp_list_name(&l->inputs);
    if (l->bad_rows)
        fp_put_format(notes,
                      "--reuse: %s: %" PRId64 " %s passed over; the first, at %s %" PRId64 ": %s%c",
                      name, l->bad_rows, l->bad_rows == 1 ? "row is" : "rows are",
                      l->list.format->is_binary ? "row" : "line", l->first_bad_line,
                      l->first_fault.message, '\0');
    if (l->kept_rows)
        return;
    if (l->other_rows)
        fp_put_format(notes,
                      "--reuse: %s: no row has this run's settings, '%.*s', so none is reused; the "
                      "first has '%.*s'%c",
                      name, FP_SHOW(fp_buffer_text(&l->run_words)),
                      FP_SHOW(fp_buffer_text(&l->other_words)), '\0');
    else if (!l->bad_rows)
        fp_put_format(notes,
                      "--reuse: %s: no row has a version, so none is reused; this run adds them%c",
                      name, '\0');
}

static bool load_catalog(fp_file_map *map, const fp_sample_settings *settings, size_t place,
                         const fp_preview *run, fp_buffer *notes, fp_error *error) {
    const char *name = settings->reuse.at[place];
    loading l = {
        .map = map, .place = place, .inputs = fp_old_catalog_inputs(name, run->layout->inputs)};
    start_layout(&l);
    fp_set_probe_settings(&l.run_words, settings, run->layout->inputs, &l.inputs.clips);
    bool ok = fp_list_open(&l.list, &l.inputs, run->waiter, run->lister.parquet, error) &&
              load_rows(&l, error);
    if (ok)
        tell_of_unused_rows(&l, notes);
    fp_list_close(&l.list);
    fp_layout_free(&l.layout);
    fp_parser_free(&l.parser);
    fp_old_row_free(&l.row);
    fp_buffer_free(&l.run_words);
    fp_buffer_free(&l.other_words);
    fp_buffer_free(&l.key);
    fp_buffer_free(&l.packed);
    return ok;
}

bool fp_old_catalog_load(fp_file_map *map, const fp_sample_settings *settings,
                         const fp_preview *run, fp_buffer *notes, fp_error *error) {
    bool ok = fp_file_map_open(map, error);
    for (size_t place = 0; ok && place < settings->reuse.count; place++)
        ok = load_catalog(map, settings, place, run, notes, error);
    return (ok && fp_file_map_flush(map, error)) || fp_fail_in(error, "--reuse");
}
