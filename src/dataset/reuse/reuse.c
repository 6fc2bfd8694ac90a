#include "dataset/reuse/reuse.h"

#include "dataset/reuse/old_catalog.h"
#include "dataset/reuse/probed_with.h"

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
