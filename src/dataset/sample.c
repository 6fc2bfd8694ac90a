#include "dataset/sample.h"

#include <stdlib.h>

#include "dataset/probed_with.h"
#include "table/sidecars.h"

/* The row whose records are being made. */
typedef struct {
    fp_sampling *sampling;
    fp_row_reader *reader;
    fp_facts facts;
    int64_t records; /* made so far, also those that fp_sample_one skips */

    /* The arguments of fp_sample_one. A count of 0 asks for all records. */
    int64_t wanted_number, known_count;
    bool gave_wanted;

    const fp_video_info *info;     /* NULL for a catalog's row */
    const fp_stored_video *stored; /* NULL unless --reuse has found the video */

    /* NULL where no video is open. */
    fp_video *video;
    const fp_count *count;
    fp_analysis *analysis;
    fp_scores analysed_scores; /* they point into `analysis` */

    /* Each is set only if --add names it. */
    double pixel_aspect, aspect;
    bool has_audio;

    const fp_ranges *clips;    /* the clips to sample; empty for the whole video */
    const fp_kept_clips *kept; /* the same with their scores and origins; NULL if they have none */
} input;

static void add_sampler_fields(fp_record *record, const fp_sampler *sampler,
                               const fp_drawn *drawn) {
    const int64_t *values = drawn->pick->values.at;
    for (const fp_sampler_field *field = sampler->fields; field && field->name; field++) {
        size_t count = field->per_clip ? drawn->clip_count : 1;
        fp_value value = field->per_clip ? fp_list_value(FP_TYPE_INT_LIST, values, count)
                                         : fp_int_value(*values);
        fp_record_append(record, fp_text_of(field->name), true, value);
        values += count;
    }
}

static fp_value timestamps_of(const input *in, const fp_ints *indices) {
    double *seconds =
        (double *)fp_buffer_room(&in->sampling->seconds, indices->count * sizeof *seconds);
    for (size_t i = 0; i < indices->count; i++)
        seconds[i] = fp_timeline_seconds(&in->count->timeline, indices->at[i]);
    return fp_list_value(FP_TYPE_SECONDS_LIST, seconds, indices->count);
}

static void add_drawn(const input *in, const fp_drawn *drawn) {
    const fp_sample_settings *settings = in->sampling->settings;
    const fp_sampler *sampler = settings->plan.sampler;
    fp_record *record = &in->sampling->record;
    fp_field_set fields = fp_sampled_fields(settings, drawn->clips);
    if (fp_field_is_in(fields, FP_CLIPS))
        fp_record_add(record, FP_CLIPS,
                      fp_list_value(FP_TYPE_RANGE_LIST, drawn->clips, drawn->clip_count));
    if (!drawn->pick)
        return;

    const fp_ints *indices = &drawn->pick->indices;
    if (fp_field_is_in(fields, FP_CLIP_NUMBER))
        fp_record_add(record, FP_CLIP_NUMBER, fp_int_value(drawn->clip_number));
    fp_record_add(record, FP_SAMPLER, fp_text_value(fp_text_of(sampler->name)));
    if (fp_field_is_in(fields, FP_DRAW))
        fp_record_add(record, FP_DRAW, fp_int_value(drawn->draw));
    add_sampler_fields(record, sampler, drawn);
    fp_record_add(record, FP_INDICES, fp_list_value(FP_TYPE_INT_LIST, indices->at, indices->count));
    if (fp_field_is_in(fields, FP_TIMESTAMPS))
        fp_record_add(record, FP_TIMESTAMPS, timestamps_of(in, indices));
}

/* The place of a record's first clip among those that are sampled. */
static size_t first_clip_of(const input *in, const fp_drawn *drawn) {
    return drawn->clips ? (size_t)(drawn->clips - in->clips->at) : 0;
}

/* A catalog keeps its lists even where one clip is left, so that the column has one type. */
static bool add_columns(const input *in, const fp_drawn *drawn, fp_error *error) {
    fp_parser *parser = &in->reader->parser;
    fp_entry_choice choice = {
        .origins = in->kept ? in->kept->origins.at + first_clip_of(in, drawn) : NULL,
        .count = drawn->clip_count,
        .is_single = drawn->pick && (!drawn->clips || drawn->clip_number >= 0)};
    return fp_record_add_entries(&in->sampling->record, &parser->row.cells, &parser->lists, choice,
                                 error);
}

static double start_time_of(const input *in) {
    return in->count ? fp_timeline_seconds(&in->count->timeline, 0) : in->stored->start_time;
}

static fp_value optional_value(const input *in, fp_field_id field) {
    switch (field) {
    case FP_START_TIME:
        return (fp_value){.type = FP_TYPE_SECONDS, .real = start_time_of(in)};
    case FP_PIXEL_ASPECT:
        return (fp_value){.type = FP_TYPE_REAL, .real = in->pixel_aspect};
    case FP_ASPECT:
        return (fp_value){.type = FP_TYPE_REAL, .real = in->aspect};
    case FP_HAS_AUDIO:
        return (fp_value){.type = FP_TYPE_BOOL, .number = in->has_audio};
    case FP_VERSION:
        return fp_text_value(fp_text_of(in->sampling->version.text));
    case FP_PROBED_WITH:
        return fp_text_value(fp_buffer_text(&in->sampling->probed_with));
    default:
        return fp_value_of_video(in->info, field);
    }
}

static void add_optional_fields(const input *in) {
    const fp_added_fields *added = &in->sampling->settings->added;
    for (size_t i = 0; in->info && i < added->count; i++)
        fp_record_add(&in->sampling->record, added->at[i], optional_value(in, added->at[i]));
}

/* The fields that can differ between the records of one row. */
static fp_field_set fields_of_each_record(void) {
    return fp_field_span(FP_CLIPS, FP_EXTRA);
}

/* Applies --where to the video's facts. This comes before the clips and the draws, so that an
 * unwanted video is neither analysed nor rejected as too short. */
static bool filter_video(const input *in, fp_error *error) {
    fp_parser *parser = &in->reader->parser;
    fp_record *record = &in->sampling->record;
    if (!parser->layout->filter.count)
        return true;
    fp_record_clear(record);
    fp_record_add_facts(record, parser->row.path, &in->facts);
    add_optional_fields(in);
    fp_field_set fields = ~(fields_of_each_record() | fp_field_bit(FP_PATH));
    return fp_filter_record(&parser->filtering, fields, record, error);
}

static bool is_wanted(const input *in) {
    return !in->known_count || in->records == in->wanted_number;
}

/* Makes one record, and gives it to the caller unless --where drops it. */
static bool give_record(void *context, const fp_drawn *drawn, fp_error *error) {
    input *in = context;
    fp_sampling *s = in->sampling;
    fp_parser *parser = &in->reader->parser;
    fp_filtering *filtering = &parser->filtering;
    if (!fp_beat(in->reader->opener.heartbeat))
        return fp_fail_on_cancel(error);
    fp_record_clear(&s->record);
    fp_record_add_facts(&s->record, parser->row.path, &in->facts);
    add_drawn(in, drawn);
    if (in->kept)
        fp_record_add_scores(&s->record, &in->kept->scores, first_clip_of(in, drawn),
                             drawn->clip_count);
    /* The conditions on all other fields have been applied to the row, the video or the clip. */
    fp_field_set unchecked = fields_of_each_record() & ~FP_CLIP_SCORES;
    if (!fp_filter_record(filtering, unchecked, &s->record, &s->dropped)) {
        if (s->dropped.cause != FP_FILTERED)
            return fp_fatal(error, "%s", s->dropped.message);
        filtering->drops[filtering->unmet].records++;
        return true;
    }

    bool is_given = is_wanted(in);
    in->records++;
    if (!is_given)
        return true;
    in->gave_wanted = true;
    if (!add_columns(in, drawn, error))
        return false;
    add_optional_fields(in);
    return s->take(s->context, &s->record, error);
}

static const fp_timeline *timeline_of(const input *in) {
    return in->count ? &in->count->timeline : NULL;
}

/* A row's clips, before --where. */
typedef struct {
    const fp_ranges *ranges; /* empty for the whole video */
    const fp_scores *scores; /* none of them may be known */
    const int64_t *origins;  /* as in fp_kept_clips; NULL if they are the row's own */
    bool depend_on_video;
} found_clips;

static bool analyse(input *in, found_clips *found, fp_error *error) {
    fp_sampling *s = in->sampling;
    const fp_analysis_settings *settings = &s->settings->analysis;
    if (!fp_analyse(in->analysis, in->video, in->count, settings, found->ranges, error))
        return false;
    in->analysed_scores = (fp_scores){0};
    if (settings->gives_scores)
        in->analysed_scores =
            fp_scores_of_analysis(in->analysis, fp_adds_field(s->settings, FP_CLIP_BOX));
    *found = (found_clips){.ranges = &in->analysis->clips,
                           .scores = &in->analysed_scores,
                           .origins = in->analysis->origins.at,
                           .depend_on_video = true};
    return true;
}

/* The clips come from --reuse, or else are the row's own, split into shots if that is asked for. */
static bool find_clips(input *in, found_clips *found, fp_error *error) {
    fp_sampling *s = in->sampling;
    const fp_stored_video *stored = in->stored;
    const fp_parser *parser = &in->reader->parser;
    const fp_row *row = &parser->row;
    if (stored && stored->has_clips) {
        *found = (found_clips){.ranges = &stored->clips,
                               .scores = stored->scores.known ? &stored->scores : &row->scores,
                               .origins = parser->lists.count ? s->reuse.origins.at : NULL,
                               .depend_on_video = true};
        return true;
    }

    int64_t frames = in->facts.of[FP_FRAMES].number;
    if (!fp_clips_resolve(row->clips, frames, timeline_of(in), &s->given_clips, error))
        return false;
    *found = (found_clips){.ranges = &s->given_clips,
                           .scores = &row->scores,
                           .depend_on_video = fp_clips_need_times(row->clips)};
    return !in->analysis || !fp_analyses_videos(s->settings) || analyse(in, found, error);
}

static void keep_clip(fp_kept_clips *kept, const found_clips *found, size_t place, size_t origin) {
    fp_scores_copy_clip(&kept->scores, found->scores, place);
    fp_ints_add(&kept->origins, (int64_t)origin);
    if (!found->ranges->count)
        return;
    *(fp_range *)FP_APPEND(&kept->ranges) = found->ranges->at[place];
    fp_ints_add(&kept->places, (int64_t)place);
}

/* Sets `in->clips` to those whose scores and entries meet --where. If none does, it fails with
 * FP_FILTERED. */
static bool keep_clips(input *in, const found_clips *found, fp_error *error) {
    fp_parser *parser = &in->reader->parser;
    in->clips = found->ranges;
    if (!found->scores->known && !parser->lists.count)
        return true;

    fp_kept_clips *kept = &in->sampling->kept;
    size_t count = FP_MAX(found->ranges->count, 1);
    kept->ranges.count = kept->places.count = kept->origins.count = 0;
    fp_scores_start_copy(&kept->scores, found->scores);
    for (size_t place = 0; place < count; place++) {
        size_t origin =
            found->origins && found->ranges->count ? (size_t)found->origins[place] : place;
        if (fp_filter_clip(&parser->filtering, found->scores, place, origin, error))
            keep_clip(kept, found, place, origin);
        else if (error->cause != FP_FILTERED)
            return false;
    }
    if (!kept->origins.count)
        return fp_fail_on_last_clip(count, error);
    in->clips = &kept->ranges;
    in->kept = kept;
    return true;
}

static bool writes_probed_with(const fp_sampling *s) {
    return fp_adds_field(s->settings, FP_PROBED_WITH);
}

/* Appends where= and check=. Scores that the row came with are not checked, as they are not
 * reused. */
static void end_probed_with(const input *in, const found_clips *found) {
    fp_sampling *s = in->sampling;
    if (!writes_probed_with(s) || !found->depend_on_video)
        return;
    if (in->clips->count < found->ranges->count || (in->stored && s->reuse.lacks_clips))
        fp_probed_with_add_where(&s->probed_with, &in->reader->parser.filtering);
    bool has_scores = s->settings->analysis.gives_scores;
    fp_probed_with_add_check(&s->probed_with, in->clips, has_scores ? &in->kept->scores : NULL);
}

/* Where the run has dropped or split the row's clips, looks for a list that has not followed. */
static void look_for_lists(const input *in, const found_clips *found) {
    fp_sampling *s = in->sampling;
    fp_parser *parser = &in->reader->parser;
    size_t given = parser->row.clips->count / 2;
    bool has_changed = in->clips->count != given || found->ranges->count != given;
    if (!s->looks_for_lists || s->unfollowed_list.size || !given || !has_changed)
        return;
    const fp_cell *cell = fp_find_unfollowed_list(&parser->lists, &parser->row);
    if (cell)
        fp_buffer_set(&s->unfollowed_list, cell->name);
}

static bool choose_clips(input *in, fp_error *error) {
    found_clips found;
    if (!find_clips(in, &found, error) || !keep_clips(in, &found, error))
        return false;
    end_probed_with(in, &found);
    look_for_lists(in, &found);
    return true;
}

/* The shortcut of fp_sample_one, for a row where no draw is too short or dropped by --where. Record
 * N is then draw N, so the other draws need not be made. */
static bool draw_wanted_record(input *in, const fp_draw_request *request, fp_error *error) {
    in->records = in->wanted_number;
    bool ok = fp_draw_one(&in->sampling->drawer, request, in->wanted_number, error);
    in->records = in->known_count;
    return ok;
}

static bool draw_records(input *in, fp_error *error) {
    fp_sampling *s = in->sampling;
    const fp_sample_settings *settings = s->settings;
    const fp_row *row = &in->reader->parser.row;
    fp_draw_request request = {
        .plan = &settings->plan,
        .path = row->path,
        .seed = (uint32_t)settings->seed,
        .epoch = (uint32_t)settings->epoch,
        .draws = settings->draws,
        .frames = in->facts.of[FP_FRAMES].number,
        .fps = fp_facts_have(&in->facts, FP_FPS) ? in->facts.of[FP_FPS].real : 0,
        .timeline = timeline_of(in),
        .clips = in->clips,
        .clip_places = in->kept ? in->kept->places.at : NULL,
        .first_clip_number = row->first_clip_number,
        .take = give_record,
        .context = in,
    };
    if (!settings->plan.sampler) {
        fp_drawn whole = {.clips = in->clips->count ? in->clips->at : NULL,
                          .clip_count = FP_MAX(in->clips->count, 1)};
        return give_record(in, &whole, error);
    }
    if (in->known_count && in->known_count == fp_count_draws(&request))
        return draw_wanted_record(in, &request, error);
    return fp_draw_all(&s->drawer, &request, error);
}

/* All steps after the video's facts are known. If --where drops every record, it fails with
 * FP_FILTERED. */
static bool give_records(input *in, fp_error *error) {
    fp_sampling *s = in->sampling;
    fp_error *dropped = &s->dropped;
    dropped->cause = FP_OK;
    if (writes_probed_with(s))
        fp_probed_with_start(&s->probed_with, s->settings, in->reader->parser.layout->inputs,
                             in->reader->parser.row.clips);
    if (!filter_video(in, error) || !choose_clips(in, error))
        return false;
    if (!draw_records(in, error))
        return false;
    if (dropped->cause == FP_OK || in->records)
        return true;
    *error = *dropped;
    return false;
}

/* Adds the sidecars' columns, and applies --where to all columns. Neither needs the video. */
static bool complete_row(input *in, fp_error *error) {
    fp_sampling *s = in->sampling;
    fp_parser *parser = &in->reader->parser;
    fp_opener *opener = &in->reader->opener;
    const fp_inputs *inputs = parser->layout->inputs;
    if (inputs->sidecars.count && !fp_sidecars_attach(&s->sidecars, opener, parser, error)) {
        /* If the sidecar's archive was replaced, have the input tried again, as for a video's. */
        opener->is_outdated |= fp_opener_is_stale(&s->sidecars.opener);
        return false;
    }
    if (!fp_read_clip_lists(&parser->lists, inputs, &parser->row, error))
        return false;
    if (!inputs->scenes && !fp_check_clip_lists(&parser->lists, inputs, &parser->row, error))
        return false;
    return fp_filter_row(&parser->filtering, error);
}

/* Makes the ranges of --scenes the row's clips. */
static bool read_scene_list(input *in, fp_error *error) {
    fp_parser *parser = &in->reader->parser;
    const fp_inputs *inputs = parser->layout->inputs;
    if (!inputs->scenes)
        return true;
    return fp_scenes_attach(parser, error) &&
           fp_check_clip_lists(&parser->lists, inputs, &parser->row, error);
}

static fp_tier least_tier_of(const fp_sample_settings *settings) {
    return fp_least_tier((fp_tier)settings->least_tier, settings->strict);
}

/* What the count must hold beside the number of frames: their times, or the keyframes. */
static fp_needs needs_of(const input *in) {
    const fp_sample_settings *settings = in->sampling->settings;
    bool writes_times = settings->timestamps || fp_adds_field(settings, FP_START_TIME);
    bool has_timed_clips = fp_clips_need_times(in->reader->parser.row.clips);
    return fp_plan_needs(&settings->plan, writes_times || has_timed_clips);
}

/* Finds the fields of --add that cost more than the count. */
static bool find_added_facts(input *in, const fp_count *count, fp_error *error) {
    const fp_sample_settings *settings = in->sampling->settings;
    if (fp_adds_field(settings, FP_HAS_AUDIO) && !fp_find_audio(in->video, &in->has_audio, error))
        return false;
    if (!fp_adds_field(settings, FP_PIXEL_ASPECT) && !fp_adds_field(settings, FP_ASPECT))
        return true;
    if (!fp_find_pixel_aspect(in->video, count, &in->pixel_aspect, error))
        return false;
    in->aspect = fp_shown_aspect(&count->info, in->pixel_aspect);
    return true;
}

/* `count` is NULL where counting has failed. */
static bool sample_counted_video(input *in, const fp_count *count, fp_error *error) {
    if (!count)
        return false;
    if (in->sampling->settings->strict && !fp_check_undamaged(count, error))
        return false;
    if (!find_added_facts(in, count, error))
        return false;
    in->count = count;
    in->info = &count->info;
    fp_facts_of_video(in->info, &in->facts);
    return give_records(in, error);
}

static bool sample_video(input *in, fp_error *error) {
    fp_sampling *s = in->sampling;
    fp_opener *opener = &in->reader->opener;
    fp_source *source = fp_open_row_video(in->reader, error);
    if (!source || !fp_sidecars_check_version(&s->sidecars, opener, error))
        return false;
    if (fp_adds_field(s->settings, FP_VERSION))
        fp_opener_label(opener, &s->version);
    fp_handle *opened = fp_open_videos_start(&s->videos, source, error);
    if (!opened || !read_scene_list(in, error))
        return false;
    in->video = &opened->video;
    in->analysis = &s->analysis;
    const fp_count *count =
        fp_video_count(in->video, least_tier_of(s->settings), needs_of(in), error);
    return sample_counted_video(in, count, error);
}

/* A scene list that cannot be read is not reported here. sample_video reports it, once it has
 * opened the video, so that the reject is the same as without --reuse. */
static bool search_catalogs(input *in, fp_error *error) {
    if (!read_scene_list(in, error))
        return error->cause != FP_FATAL;
    return fp_reuse_search(&in->sampling->reuse, in->sampling->settings, in->reader, error);
}

static bool sample_stored_video(input *in, fp_error *error) {
    in->stored = &in->sampling->reuse.video;
    in->info = &in->stored->info;
    in->pixel_aspect = in->stored->pixel_aspect;
    in->aspect = in->stored->aspect;
    in->has_audio = in->stored->has_audio;
    in->sampling->version = in->stored->version;
    fp_facts_of_video(in->info, &in->facts);
    return give_records(in, error);
}

static bool sample_catalog_row(input *in, fp_error *error) {
    in->facts = in->reader->parser.row.facts;
    if (!fp_facts_have(&in->facts, FP_FRAMES))
        return fp_fail(error, FP_BAD_ROW,
                       "the row has no frames: make a catalog with probe, or use --from");
    return read_scene_list(in, error) && give_records(in, error);
}

static bool sample_row(input *in, fp_error *error) {
    fp_sampling *s = in->sampling;
    s->reuse.result = FP_REUSE_NOT_TRIED;
    if (!complete_row(in, error))
        return false;
    if (in->reader->parser.layout->inputs->rows == FP_ROWS_HOLD_FACTS)
        return sample_catalog_row(in, error);
    if (s->settings->reuse.count && !search_catalogs(in, error))
        return false;
    if (s->reuse.result == FP_REUSE_FOUND)
        return sample_stored_video(in, error);
    return sample_video(in, error);
}

bool fp_sample_row(fp_sampling *sampling, fp_row_reader *reader, fp_error *error) {
    input in = {.sampling = sampling, .reader = reader};
    return sample_row(&in, error);
}

bool fp_sample_one(fp_sampling *sampling, fp_row_reader *reader, int64_t number, int64_t count,
                   fp_error *error) {
    input in = {
        .sampling = sampling, .reader = reader, .wanted_number = number, .known_count = count};
    bool ok = sample_row(&in, error);
    bool records_stand = ok || error->cause == FP_TOO_SHORT;
    if (records_stand && in.gave_wanted && in.records == count)
        return true;
    if (!ok)
        return false;
    return fp_fail(error, FP_MISMATCH, "it has changed since the epoch was set");
}

/* For a table, fp_check_filter_fields refuses a condition on a score that nothing gives. An
 * application's video belongs to no table, so that is checked here. */
static bool check_score_conditions(const input *in, fp_error *error) {
    const fp_filter *filter = &in->reader->parser.layout->filter;
    for (size_t i = 0; i < filter->count; i++)
        if (filter->at[i].score != FP_NO_FIELD && !in->sampling->settings->analysis.gives_scores)
            return fp_fatal(error, "--where %s needs --scores", filter->at[i].text);
    return true;
}

bool fp_sample_handle(fp_sampling *sampling, fp_row_reader *reader, fp_handle *handle,
                      fp_error *error) {
    input in = {.sampling = sampling,
                .reader = reader,
                .video = &handle->video,
                .analysis = &handle->analysis};
    if (!check_score_conditions(&in, error))
        return false;
    if (fp_adds_field(sampling->settings, FP_VERSION)) {
        if (!handle->opener.file.storage)
            return fp_fatal(error, "--add version needs a video that was opened by its path");
        fp_opener_label(&handle->opener, &sampling->version);
    }
    if (!read_scene_list(&in, error))
        return false;
    const fp_count *count =
        fp_handle_count(handle, least_tier_of(sampling->settings), needs_of(&in), error);
    return sample_counted_video(&in, count, error);
}

void fp_sampling_free(fp_sampling *s) {
    fp_sidecars_free(&s->sidecars);
    fp_reuse_free(&s->reuse);
    fp_buffer_free(&s->probed_with);
    fp_open_videos_free(&s->videos);
    fp_analysis_free(&s->analysis);
    free(s->given_clips.at);
    free(s->kept.ranges.at);
    fp_ints_free(&s->kept.places);
    fp_ints_free(&s->kept.origins);
    fp_buffer_free(&s->unfollowed_list);
    fp_scores_free(&s->kept.scores);
    fp_drawer_free(&s->drawer);
    fp_record_free(&s->record);
    fp_buffer_free(&s->seconds);
}
