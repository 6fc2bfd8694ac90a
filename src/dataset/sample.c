#include "dataset/sample.h"

#include <stdlib.h>

#include "dataset/reuse/old_catalog.h"
#include "dataset/reuse/probed_with.h"
#include "dataset/columns.h"
#include "lib/video/numbering.h"
#include "table/registry.h"
#include "table/scenes.h"

/* The input whose records are being written. */
typedef struct {
    fp_sampling *sampling;
    fp_work *work;
    const fp_facts *facts;
    size_t output_start;

    const fp_video_info *info; /* NULL for a catalog's row */
    const fp_old_video *old;   /* NULL unless it stands in for the video */

    /* NULL where no video is open. */
    fp_video *video;
    const fp_count *count;
    fp_analysis *analysis;

    const fp_ranges *clips;      /* that are sampled */
    const fp_kept_clips *scored; /* the same with their scores, or NULL where they have none */
} input;

static void add_samplers_own(fp_record *record, const fp_sampler *sampler, const fp_drawn *drawn) {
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
    add_samplers_own(record, sampler, drawn);
    fp_record_add(record, FP_INDICES, fp_list_value(FP_TYPE_INT_LIST, indices->at, indices->count));
    if (fp_field_is_in(fields, FP_TIMESTAMPS))
        fp_record_add(record, FP_TIMESTAMPS, timestamps_of(in, indices));
}

static void add_scores(const input *in, const fp_drawn *drawn) {
    size_t first = drawn->clips ? (size_t)(drawn->clips - in->clips->at) : 0;
    fp_record_add_scores(&in->sampling->record, &in->scored->scores, first, drawn->clip_count);
}

static double start_time_of(const input *in) {
    return in->count ? fp_timeline_seconds(&in->count->timeline, 0) : in->old->start_time;
}

static fp_value optional_value(const input *in, fp_field_id field) {
    switch (field) {
    case FP_START_TIME:
        return (fp_value){.type = FP_TYPE_SECONDS, .real = start_time_of(in)};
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

static fp_field_set fields_of_each_record(void) {
    return fp_field_span(FP_CLIPS, FP_EXTRA);
}

/* Comes first, so that an unwanted video is neither decoded nor called too short. */
static bool filter_video(const input *in, fp_error *error) {
    fp_parser *parser = in->work->parser;
    fp_record *record = &in->sampling->record;
    if (!parser->layout->filter.count)
        return true;
    fp_record_clear(record);
    fp_record_add_facts(record, parser->row.path, in->facts);
    add_optional_fields(in);
    fp_field_set fields = ~(fields_of_each_record() | fp_field_bit(FP_PATH));
    return fp_filter_record(&parser->layout->filter, fields, &parser->row, record, &parser->scratch,
                            error);
}

/* Only a later Parquet file that a list names can bring a column that the preview did not see. */
static bool check_placed(const fp_sampling *s, fp_error *error) {
    fp_text name = s->writer.unplaced;
    if (!name.data || s->settings->fields || !s->writer.format->put_header)
        return true;
    return fp_fail(error, FP_BAD_ROW,
                   "the header has no column '%.*s': give --fields, or write JSON Lines or Parquet",
                   FP_SHOW(name));
}

static bool write_record(void *context, const fp_drawn *drawn, fp_error *error) {
    const input *in = context;
    fp_sampling *s = in->sampling;
    fp_parser *parser = in->work->parser;
    const fp_filter *filter = &parser->layout->filter;
    fp_record_clear(&s->record);
    fp_record_add_facts(&s->record, parser->row.path, in->facts);
    add_drawn(in, drawn);
    if (in->scored)
        add_scores(in, drawn);
    fp_field_set unjudged = fields_of_each_record() & ~FP_CLIP_SCORES;
    if (filter->count && !fp_filter_record(filter, unjudged, &parser->row, &s->record,
                                           &parser->scratch, &s->dropped)) {
        fp_work_beat(in->work);
        return s->dropped.cause == FP_FILTERED || fp_fatal(error, "%s", s->dropped.message);
    }
    fp_record_add_cells(&s->record, &parser->row.cells);
    add_optional_fields(in);

    fp_writer_put(&s->writer, &s->record, in->work->records);
    if (!check_placed(s, error))
        return false;
    in->work->tally->records++;
    fp_work_beat(in->work);
    if (in->work->records->size - in->output_start > FP_MAX_OUTPUT_BYTES)
        return fp_fail_on_output_size(error);
    return true;
}

static const fp_timeline *timeline_of(const input *in) {
    return in->count ? &in->count->timeline : NULL;
}

static bool keep_clips(input *in, const fp_scores *scores, fp_error *error) {
    fp_parser *parser = in->work->parser;
    fp_kept_clips *kept = &in->sampling->kept;
    if (!fp_keep_clips(kept, in->clips, scores, &parser->layout->filter, &parser->scratch, error))
        return false;
    in->clips = &kept->ranges;
    in->scored = kept;
    return true;
}

static bool writes_probed_with(const fp_sampling *s) {
    return fp_field_is_in(s->settings->added.set, FP_PROBED_WITH);
}

/* Comes before a row's own scores drop any clips. Those scores are no setting, so a record that
 * lacks such clips must fail its check. */
static void end_probed_with(const input *in, bool lacks_clips) {
    fp_sampling *s = in->sampling;
    if (!writes_probed_with(s))
        return;
    if (lacks_clips)
        fp_put_clip_conditions(&s->probed_with, &in->work->parser->layout->filter);
    fp_put_clip_check(&s->probed_with, in->clips, in->scored ? &in->scored->scores : NULL);
}

/* For clips that the video decided. `scores` is NULL where it gave none. */
static bool take_found_clips(input *in, const fp_ranges *clips, const fp_scores *scores,
                             fp_error *error) {
    bool lacks_clips = in->old && in->sampling->reuse.lacks_clips;
    in->clips = clips;
    if (scores && !keep_clips(in, scores, error))
        return false;
    lacks_clips |= scores && in->sampling->kept.scores.count < scores->count;
    end_probed_with(in, lacks_clips);
    return true;
}

static bool analyse(input *in, fp_error *error) {
    const fp_analysis_settings *settings = &in->sampling->settings->analysis;
    if (!fp_analyse(in->analysis, in->video, in->count, settings, in->clips, error))
        return false;
    fp_scores scores = fp_scores_of_analysis(in->analysis);
    return take_found_clips(in, &in->analysis->clips, settings->gives_scores ? &scores : NULL,
                            error);
}

static bool find_clips(input *in, fp_error *error) {
    fp_sampling *s = in->sampling;
    const fp_old_video *old = in->old;
    if (old && old->has_clips)
        return take_found_clips(in, &old->clips, old->scores.known ? &old->scores : NULL, error);

    const fp_row *row = &in->work->parser->row;
    int64_t frames = in->facts->of[FP_FRAMES].number;
    if (!fp_clips_resolve(row->clips, frames, timeline_of(in), &s->given_clips, error))
        return false;
    in->clips = &s->given_clips;
    if (in->analysis && fp_analyses_videos(s->settings))
        return analyse(in, error);
    return !fp_clips_need_times(row->clips) || take_found_clips(in, in->clips, NULL, error);
}

static bool apply_rows_scores(input *in, fp_error *error) {
    const fp_scores *scores = &in->work->parser->row.scores;
    return !scores->known || keep_clips(in, scores, error);
}

static bool draw_records(input *in, fp_error *error) {
    fp_sampling *s = in->sampling;
    const fp_sample_settings *settings = s->settings;
    const fp_row *row = &in->work->parser->row;
    fp_draw_request request = {
        .plan = &settings->plan,
        .path = row->path,
        .seed = (uint32_t)settings->seed,
        .epoch = (uint32_t)settings->epoch,
        .draws = settings->draws,
        .frames = in->facts->of[FP_FRAMES].number,
        .fps = fp_facts_have(in->facts, FP_FPS) ? in->facts->of[FP_FPS].real : 0,
        .timeline = timeline_of(in),
        .clips = in->clips,
        .clip_places = in->scored ? in->scored->places.at : NULL,
        .first_clip_number = row->first_clip_number,
        .take = write_record,
        .context = in,
    };
    if (settings->plan.sampler)
        return fp_drawer_run(&s->drawer, &request, error);
    fp_drawn whole = {.clips = in->clips->count ? in->clips->at : NULL,
                      .clip_count = FP_MAX(in->clips->count, 1)};
    return write_record(in, &whole, error);
}

/* An input all of whose records are dropped is filtered. */
static bool write_records(input *in, fp_error *error) {
    fp_sampling *s = in->sampling;
    fp_error *dropped = &s->dropped;
    dropped->cause = FP_OK;
    if (writes_probed_with(s))
        fp_set_probe_settings(&s->probed_with, s->settings, s->inputs, in->work->parser->row.clips);
    if (!filter_video(in, error) || !find_clips(in, error))
        return false;
    if (!apply_rows_scores(in, error) || !draw_records(in, error))
        return false;
    if (dropped->cause == FP_OK || in->work->records->size > in->output_start)
        return true;
    *error = *dropped;
    return false;
}

/* All that can be done without the video. */
static bool complete_row(fp_sampling *s, fp_work *work, fp_error *error) {
    fp_parser *parser = work->parser;
    const fp_filter *filter = &parser->layout->filter;
    if (s->inputs->sidecars.count &&
        !fp_sidecars_attach(&s->sidecars, work->opener, parser, error)) {
        /* So that the input is tried again, as it is where its video was replaced. */
        work->opener->is_outdated |= fp_opener_met_change(&s->sidecars.opener);
        return false;
    }
    return !filter->count || fp_filter_row(filter, &parser->row, &parser->scratch, error);
}

static fp_needs needs_of(const fp_sample_settings *settings, const fp_row *row) {
    if (settings->plan.needs)
        return settings->plan.needs;
    bool writes_times = settings->timestamps || fp_field_is_in(settings->added.set, FP_START_TIME);
    return writes_times || fp_clips_need_times(row->clips) ? FP_NEEDS_TIMES : FP_NEEDS_COUNT;
}

bool fp_sample_video(fp_sampling *s, fp_work *work, fp_video *video, const fp_count *numbering,
                     fp_analysis *analysis, fp_error *error) {
    const fp_sample_settings *settings = s->settings;
    if (s->inputs->scenes && !fp_scenes_attach(work->parser, error))
        return false;
    fp_tier least = fp_least_tier((fp_tier)settings->least_tier, settings->strict);
    fp_needs needs = needs_of(settings, &work->parser->row);
    const fp_count *count = numbering ? fp_recount(video, numbering, least, needs, error)
                                      : fp_video_count(video, least, needs, error);
    if (!count)
        return false;
    if (settings->strict && !fp_check_undamaged(count, error))
        return false;
    fp_facts facts;
    fp_facts_of_video(&count->info, &facts);
    input in = {.sampling = s,
                .work = work,
                .facts = &facts,
                .output_start = work->records->size,
                .info = &count->info,
                .video = video,
                .count = count,
                .analysis = analysis};
    return write_records(&in, error);
}

/* A scene list that cannot be read is left to the usual way, where a bad video is told first. */
static bool search_old_catalog(fp_sampling *s, fp_work *work, fp_error *error) {
    s->reuse.is_found = false;
    if (s->inputs->scenes && !fp_scenes_attach(work->parser, error))
        return error->cause != FP_FATAL;
    return fp_reuse_search(&s->reuse, s->settings, work, error);
}

static bool sample_old_video(fp_sampling *s, fp_work *work, fp_error *error) {
    const fp_old_video *old = &s->reuse.video;
    fp_facts facts;
    fp_facts_of_video(&old->info, &facts);
    s->version = old->version;
    work->tally->reused++;
    input in = {.sampling = s,
                .work = work,
                .facts = &facts,
                .output_start = work->records->size,
                .info = &old->info,
                .old = old};
    return write_records(&in, error);
}

static bool run_on_video(void *state, fp_work *work, fp_error *error) {
    fp_sampling *s = state;
    if (!complete_row(s, work, error))
        return false;
    if (s->settings->reuse.count && !search_old_catalog(s, work, error))
        return false;
    if (s->reuse.is_found)
        return sample_old_video(s, work, error);

    fp_source *source = fp_work_open(work, error);
    if (!source || !fp_sidecars_check_version(&s->sidecars, work->opener, error))
        return false;
    if (fp_field_is_in(s->settings->added.set, FP_VERSION))
        fp_opener_label(work->opener, &s->version);
    fp_video_start(&s->video, source);
    return fp_sample_video(s, work, &s->video, NULL, &s->analysis, error);
}

static bool run_on_row(void *state, fp_work *work, fp_error *error) {
    fp_sampling *s = state;
    const fp_facts *facts = &work->parser->row.facts;
    if (!complete_row(s, work, error))
        return false;
    if (!fp_facts_have(facts, FP_FRAMES))
        return fp_fail(error, FP_BAD_ROW,
                       "the row has no frames: make a catalog with probe, or use --from");
    if (s->inputs->scenes && !fp_scenes_attach(work->parser, error))
        return false;
    input in = {.sampling = s, .work = work, .facts = facts, .output_start = work->records->size};
    return write_records(&in, error);
}

static bool begin(void *state, fp_preview *preview, fp_buffer *header, fp_error *error) {
    fp_sampling *s = state;
    if (!fp_check_filter_fields(s->settings, preview, error))
        return false;
    if (!fp_choose_columns(s->settings, preview, &s->writer, error))
        return false;
    if (s->writer.format->put_header)
        s->writer.format->put_header(&s->writer, header);
    if (s->writer.format->convert && !s->settings->fields)
        fp_column_list_free(&s->writer.columns);
    return !s->settings->reuse.count ||
           fp_old_catalog_load(&s->reuse.catalog, s->settings, preview, error);
}

fp_sampling fp_sampling_to_json(const fp_sample_settings *settings, const fp_inputs *inputs) {
    return (fp_sampling){.settings = settings, .inputs = inputs, .writer.format = &fp_jsonl_format};
}

fp_task fp_sampling_task(fp_sampling *sampling) {
    bool opens_videos = sampling->inputs->rows != FP_ROWS_HOLD_FACTS;
    bool decodes =
        fp_analyses_videos(sampling->settings) || sampling->settings->least_tier == FP_BY_DECODE;
    return (fp_task){.state = sampling,
                     .opens_videos = opens_videos,
                     .decodes = decodes,
                     .descriptor = &sampling->reuse.catalog.descriptor,
                     .begin = begin,
                     .run = opens_videos ? run_on_video : run_on_row};
}

void fp_sampling_free(fp_sampling *s) {
    fp_writer_free(&s->writer);
    fp_sidecars_free(&s->sidecars);
    fp_reuse_free(&s->reuse);
    fp_buffer_free(&s->probed_with);
    fp_video_free(&s->video);
    fp_analysis_free(&s->analysis);
    free(s->given_clips.at);
    fp_kept_clips_free(&s->kept);
    fp_drawer_free(&s->drawer);
    fp_record_free(&s->record);
    fp_buffer_free(&s->seconds);
}
