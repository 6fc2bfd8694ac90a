#include "dataset/reuse/reuse.h"

#include <stdio.h>

#include "dataset/probed_with.h"
#include "lib/util/hash.h"
#include "lib/util/text.h"
#include "table/list.h"
#include "table/parser.h"

/* The key has the catalog's number, so that each catalog can keep a row for the same video. */
static fp_text make_key(fp_reuse *reuse, size_t catalog, fp_text path, fp_text settings) {
    uint64_t hash = XXH3_64bits_withSeed(settings.data, settings.size, catalog);
    fp_buffer_set(&reuse->key, fp_path_key(path));
    fp_put(&reuse->key, &hash, sizeof hash);
    return fp_buffer_text(&reuse->key);
}

fp_inputs fp_catalog_inputs(const char *name, const fp_inputs *run) {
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
    inputs.sidecars.count = inputs.per_clip.count = 0;
    inputs.clip_unit = FP_CLIPS_IN_FRAMES;
    inputs.clips = (fp_clip_bounds){0};
    return inputs;
}

/* The loading of one catalog. */
typedef struct {
    fp_reuse *reuse;
    size_t number;
    fp_catalog_summary *summary;
    fp_buffer run_settings;

    fp_inputs inputs;
    fp_layout layout;
    fp_list list;
    fp_parser parser;
    fp_stored_row stored;
} loader;

static void start_layout(loader *l) {
    l->layout.inputs = &l->inputs;
    l->parser.layout = &l->layout;
    fp_names_start(&l->layout.names);
    for (fp_field_id field = FP_FIRST_OPTIONAL; field < FP_NO_FIELD; field++)
        fp_names_reserve(&l->layout.names, fp_fields[field].name, field);
}

/* Returns true: a bad row is no failure, since its video can be read instead. */
static bool skip_bad_row(fp_catalog_summary *summary, const fp_item *item, const fp_error *fault) {
    if (!summary->bad_rows) {
        summary->first_bad_line = item->line;
        summary->first_fault = *fault;
    }
    summary->bad_rows++;
    return true;
}

static void count_other_row(const loader *l, fp_text its_settings) {
    fp_catalog_summary *summary = l->summary;
    if (!summary->other_rows) {
        snprintf(summary->run_settings, sizeof summary->run_settings, "%.*s",
                 FP_SHOW(fp_buffer_text(&l->run_settings)));
        snprintf(summary->other_settings, sizeof summary->other_settings, "%.*s",
                 FP_SHOW(its_settings));
    }
    summary->other_rows++;
}

static bool load_row(loader *l, const fp_item *item, fp_error *error) {
    const fp_row *row = &l->parser.row;
    fp_error fault;
    if (!fp_parse_item(&l->parser, item, &fault))
        return skip_bad_row(l->summary, item, &fault);
    if (row->by_field[FP_SAMPLER] || row->by_field[FP_INDICES])
        return fp_fatal(error, "%s is a manifest, not a catalog: make one with probe --add version",
                        l->summary->name);
    if (!fp_row_has_version(&l->parser))
        return true;
    if (!fp_stored_row_read(&l->stored, &l->parser, &fault))
        return skip_bad_row(l->summary, item, &fault);
    fp_text its_settings = fp_probed_with_run_settings(l->stored.settings);
    if (!fp_text_equal(its_settings, fp_buffer_text(&l->run_settings))) {
        count_other_row(l, its_settings);
        return true;
    }

    fp_reuse *reuse = l->reuse;
    l->summary->usable_rows++;
    fp_text key = make_key(reuse, l->number, row->path, l->stored.settings);
    fp_stored_video_pack(&l->stored.video, &reuse->entry);
    return fp_file_map_put(&reuse->videos, key, fp_buffer_text(&reuse->entry), error);
}

static bool load_rows(loader *l, const fp_row_preview *run, fp_error *error) {
    if (!fp_list_open(&l->list, &l->inputs, run->wait_hook, run->lister.worker, error))
        return false;
    if (!fp_layout_take(&l->layout, &l->list, error))
        return false;
    for (fp_item item; fp_list_next(&l->list, &item);)
        if (!load_row(l, &item, error))
            return false;
    if (!fp_list_finish(&l->list, error))
        return false;
    l->summary->is_binary = l->summary->bad_rows && l->list.format->is_binary;
    return fp_file_map_flush(&l->reuse->videos, error);
}

bool fp_reuse_load(fp_reuse *reuse, const fp_sample_settings *settings, size_t number,
                   const fp_row_preview *run, fp_catalog_summary *summary, fp_error *error) {
    if (!fp_file_map_open(&reuse->videos, error))
        return fp_fail_in(error, "--reuse");
    const fp_inputs *run_inputs = run->layout->inputs;
    loader l = {.reuse = reuse,
                .number = number,
                .summary = summary,
                .inputs = fp_catalog_inputs(settings->reuse.at[number], run_inputs)};
    *summary = (fp_catalog_summary){.name = fp_list_name(&l.inputs)};
    start_layout(&l);
    fp_probed_with_start(&l.run_settings, settings, run_inputs, &(fp_clip_bounds){0});

    bool ok = load_rows(&l, run, error);
    fp_list_close(&l.list);
    fp_layout_free(&l.layout);
    fp_parser_free(&l.parser);
    fp_stored_row_free(&l.stored);
    fp_buffer_free(&l.run_settings);
    return ok || fp_fail_in(error, "--reuse");
}

/* The search for one input. */
typedef struct {
    fp_reuse *reuse;
    const fp_sample_settings *settings;
    fp_row_reader *reader;
    uint64_t version_hash; /* of the video as it is now; 0 while that is not known */
} search;

/* Whether the stored video has every field of --add. Suppose that the input has a column "bytes" of
 * its own. The catalog's "bytes" may then be that column too, and is known to be the field only if
 * the catalog also has "input_bytes". */
static bool has_added_fields(const search *s) {
    const fp_stored_video *video = &s->reuse->video;
    for (fp_field_id field = FP_FIRST_OPTIONAL; field < FP_VERSION; field++) {
        bool input_has_name = s->reader->parser.row.by_field[field];
        fp_field_set known = input_has_name ? video->prefixed : video->optional;
        if (fp_field_is_in(s->settings->added.set & ~known, field))
            return false;
    }
    return true;
}

/* Whether the given clips are frames, in order, and do not overlap. */
static bool are_apart(const fp_clip_bounds *given) {
    for (size_t i = 1; i < given->count; i++)
        if (given->at[i].value < given->at[i - 1].value)
            return false;
    return !fp_clips_need_times(given);
}

/* Finds the given clip that each stored one came from, for --per-clip. A catalog does not say, so
 * where clips were split or dropped, that is known only if the given ones are apart. */
static bool trace_clips(const search *s) {
    fp_reuse *reuse = s->reuse;
    const fp_ranges *stored = &reuse->video.clips;
    const fp_clip_bounds *given = s->reader->parser.row.clips;
    bool has_changed = fp_analysis_splits(&s->settings->analysis) || reuse->lacks_clips;
    size_t last = FP_MAX(given->count / 2, 1) - 1, origin = 0;
    if (has_changed && last && !are_apart(given))
        return false;
    reuse->origins.count = 0;
    for (size_t i = 0; i < stored->count; i++) {
        while (has_changed && origin < last &&
               stored->at[i].start >= given->at[2 * origin + 1].value)
            origin++;
        fp_ints_add(&reuse->origins, (int64_t)(has_changed ? origin : FP_MIN(i, last)));
    }
    return true;
}

static bool has_needed_fields(const search *s) {
    const fp_parser *parser = &s->reader->parser;
    bool needs_clips = fp_video_decides_clips(s->settings, parser->row.clips);
    if (needs_clips != s->reuse->video.has_clips || !has_added_fields(s))
        return false;
    return !parser->lists.count || trace_clips(s);
}

/* Asks the storage for the video's version, without reading the video. */
static bool find_current_version(search *s, fp_error *error) {
    fp_row_reader *reader = s->reader;
    fp_version_label label;
    reader->opener.frame_rate = reader->parser.layout->inputs->frame_rate;
    if (!fp_opener_find_label(&reader->opener, reader->parser.row.address, &label, error))
        return error->cause != FP_FATAL;
    reader->reached_video = true; /* so that a mount which is lost later is noticed */
    s->version_hash = fp_label_hash(&label);
    return true;
}

static bool search_catalog(search *s, size_t number, fp_error *error) {
    fp_reuse *reuse = s->reuse;
    fp_text path = s->reader->parser.row.path, packed;
    fp_text key = make_key(reuse, number, path, fp_buffer_text(&reuse->settings));
    if (!fp_file_map_get(&reuse->videos, key, &reuse->entry, &packed, error))
        return false;
    if (!packed.data)
        return true;

    reuse->result = FP_REUSE_STALE;
    fp_stored_video_unpack(&reuse->video, packed);
    if (!has_needed_fields(s))
        return true;
    if (!s->version_hash && !find_current_version(s, error))
        return false;
    if (s->version_hash == fp_label_hash(&reuse->video.version))
        reuse->result = FP_REUSE_FOUND;
    return true;
}

static bool search_catalogs(search *s, fp_error *error) {
    for (size_t left = s->settings->reuse.count; left && s->reuse->result != FP_REUSE_FOUND; left--)
        if (!search_catalog(s, left - 1, error))
            return false;
    return true;
}

/* The entries of such a column may have changed since the catalog was made. */
static bool tests_per_clip_column(const fp_filtering *filtering) {
    for (size_t i = 0; i < filtering->filter->count; i++)
        if (filtering->list_of[i])
            return true;
    return false;
}

bool fp_reuse_search(fp_reuse *reuse, const fp_sample_settings *settings, fp_row_reader *reader,
                     fp_error *error) {
    const fp_layout *layout = reader->parser.layout;
    search s = {.reuse = reuse,
                .settings = settings,
                .reader = reader,
                .version_hash = reader->item->listed.label_hash};
    reuse->result = reuse->videos.used_slots ? FP_REUSE_NO_ROW : FP_REUSE_NOT_TRIED;
    reuse->lacks_clips = false;
    fp_probed_with_start(&reuse->settings, settings, layout->inputs, reader->parser.row.clips);
    if (!search_catalogs(&s, error))
        return false;

    /* A row that has lost clips to the same --where is as good, but only for probe. A sampler's
     * clip_number counts the dropped clips too, and no catalog says where they were. */
    bool may_lack_clips =
        settings->analysis.gives_scores && layout->filter.count && !settings->plan.sampler;
    const fp_filtering *filtering = &reader->parser.filtering;
    if (reuse->result == FP_REUSE_FOUND || !may_lack_clips || tests_per_clip_column(filtering))
        return true;
    reuse->lacks_clips = true;
    fp_probed_with_add_where(&reuse->settings, filtering);
    return search_catalogs(&s, error);
}

void fp_reuse_free(fp_reuse *reuse) {
    fp_file_map_free(&reuse->videos);
    fp_stored_video_free(&reuse->video);
    fp_ints_free(&reuse->origins);
    fp_buffer_free(&reuse->settings);
    fp_buffer_free(&reuse->key);
    fp_buffer_free(&reuse->entry);
}
