#include "dataset/reuse/reuse.h"

#include <inttypes.h>

#include "dataset/probed_with.h"
#include "dataset/reuse/stored_video.h"
#include "lib/util/path.h"
#include "table/list.h"
#include "table/parse.h"

typedef struct {
    fp_reuse *reuse;
    const fp_sample_settings *settings;
    fp_row_reader *reader;
    uint64_t label_hash; /* of the video as it is now; 0 where that is not known */
    bool has_row;        /* some catalog has its path, with the same settings */
} search;

/* Where the row has a column with a field's name, the old one's may be that column too, unless it
 * was set apart by a prefix. */
static bool has_added_fields(const search *s) {
    const fp_old_video *video = &s->reuse->video;
    for (fp_field_id field = FP_FIRST_OPTIONAL; field < FP_VERSION; field++) {
        bool is_shared = s->reader->parser.row.by_field[field];
        fp_field_set known = is_shared ? video->prefixed : video->optional;
        if (fp_field_is_in(s->settings->added.set & ~known, field))
            return false;
    }
    return true;
}

static bool has_all_that_is_needed(const search *s) {
    bool needs_clips = fp_video_decides_clips(s->settings, s->reader->parser.row.clips);
    return needs_clips == s->reuse->video.has_clips && has_added_fields(s);
}

static bool find_label(search *s, fp_error *error) {
    fp_row_reader *reader = s->reader;
    fp_version_label label;
    reader->opener.frame_rate = reader->parser.layout->inputs->frame_rate;
    if (!fp_opener_find_label(&reader->opener, reader->parser.row.address, &label, error))
        return error->cause != FP_FATAL;
    reader->reached_video = true; /* so that a mount which is lost later is noticed */
    s->label_hash = fp_label_hash(&label);
    return true;
}

static bool try_catalog(search *s, size_t catalog, fp_error *error) {
    fp_reuse *reuse = s->reuse;
    fp_text packed;
    fp_set_old_catalog_key(&reuse->key, catalog, s->reader->parser.row.path,
                           fp_buffer_text(&reuse->words));
    if (!fp_file_map_get(&reuse->catalog, fp_buffer_text(&reuse->key), &reuse->entry, &packed,
                         error))
        return false;
    if (!packed.data)
        return true;
    s->has_row = true;
    fp_old_video_unpack(&reuse->video, packed);
    if (!has_all_that_is_needed(s))
        return true;
    if (!s->label_hash && !find_label(s, error))
        return false;
    reuse->is_found = s->label_hash == fp_label_hash(&reuse->video.version);
    return true;
}

static bool try_words(search *s, fp_error *error) {
    for (size_t left = s->settings->reuse.count; left && !s->reuse->is_found; left--)
        if (!try_catalog(s, left - 1, error))
            return false;
    return true;
}

bool fp_reuse_search(fp_reuse *reuse, const fp_sample_settings *settings, fp_row_reader *reader,
                     fp_error *error) {
    const fp_layout *layout = reader->parser.layout;
    search s = {.reuse = reuse,
                .settings = settings,
                .reader = reader,
                .label_hash = reader->item->listed.label_hash};
    reuse->is_found = reuse->lacks_clips = false;
    fp_set_probe_settings(&reuse->words, settings, layout->inputs, reader->parser.row.clips);
    if (!try_words(&s, error))
        return false;

    /* A sampler's clip_number counts the dropped clips too, and no catalog says where they were. */
    bool may_lack_clips =
        settings->analysis.gives_scores && layout->filter.count && !settings->plan.sampler;
    if (!reuse->is_found && may_lack_clips) {
        reuse->lacks_clips = true;
        fp_put_clip_conditions(&reuse->words, &layout->filter);
        if (!try_words(&s, error))
            return false;
    }
    reuse->is_matched = s.has_row;
    reuse->is_unmatched = !s.has_row && reuse->catalog.used_slots;
    return true;
}

void fp_reuse_free(fp_reuse *reuse) {
    fp_file_map_free(&reuse->catalog);
    fp_old_video_free(&reuse->video);
    fp_buffer_free(&reuse->words);
    fp_buffer_free(&reuse->key);
    fp_buffer_free(&reuse->entry);
}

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
