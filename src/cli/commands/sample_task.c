#include "cli/commands/sample_task.h"

#include <stdlib.h>

#include "lib/util/clock.h"
#include "lib/util/path.h"
#include "table/clips.h"
#include "table/record.h"
#include "table/scenes.h"

static void put_pick(fp_buffer *out, const fp_sample_plan *plan, const fp_drawn *drawn) {
    const fp_pick *pick = drawn->pick;
    fp_put_json_key(out, "sampler");
    fp_put_json_string(out, fp_text_of(plan->sampler->name));
    if (plan->draws > 1)
        fp_put_int_field(out, "draw", drawn->draw);
    const int64_t *value = pick->values.at;
    for (const fp_sampler_field *field = plan->sampler->fields; field && field->name; field++) {
        if (field->per_clip)
            fp_put_list_field(out, field->name, value, drawn->clip_count);
        else
            fp_put_int_field(out, field->name, *value);
        value += field->per_clip ? drawn->clip_count : 1;
    }
    fp_put_list_field(out, "indices", pick->indices.at, pick->indices.count);
    if (plan->timestamps)
        fp_put_timestamps_field(out, drawn->timeline, &pick->indices);
}

void fp_put_sample(fp_buffer *out, const fp_sample_plan *plan, const fp_row *row,
                   const fp_drawn *drawn) {
    fp_put_record_start(out, row->path, drawn->facts);
    if (drawn->clips)
        fp_put_clips_field(out, drawn->clips, drawn->clip_count);
    if (drawn->clips && plan->sampler && !plan->sampler->joins_clips)
        fp_put_int_field(out, "clip_number", drawn->clip_number);
    if (plan->sampler)
        put_pick(out, plan, drawn);
    fp_put_record_end(out, &row->cells);
}

static void write_record(fp_sampling *s, fp_work *work, const fp_drawn *drawn) {
    bool direct = !s->table.columns.count;
    s->record.size = 0;
    fp_put_sample(direct ? work->records : &s->record, s->plan, &work->parser->row, drawn);
    if (!direct)
        fp_table_put_record(&s->table, fp_buffer_text(&s->record), work->records);
    work->tally->records++;
}

/* A stream for each video and clip, so that a record depends on nothing but its own row. */
static void seed_stream(fp_sampling *s, fp_text path, const fp_drawn *drawn, fp_rng *rng) {
    fp_text key = fp_path_key(path);
    if (drawn->clips) {
        fp_buffer_set(&s->key, key);
        for (size_t i = 0; i < drawn->clip_count; i++) {
            fp_put_char(&s->key, '#');
            fp_put_int(&s->key, drawn->clips[i].start);
            fp_put_char(&s->key, ':');
            fp_put_int(&s->key, drawn->clips[i].end);
        }
        key = fp_buffer_text(&s->key);
    }
    fp_rng_seed(rng, (uint32_t)s->plan->seed, (uint32_t)s->plan->epoch, key);
}

/* The records of one input that the sampler could not give. */
typedef struct {
    int64_t tried, missed, last_clip;
    size_t output_start;
} shortfall;

/* False for any failure but too_short, which is counted and leaves its latest message. */
static bool draw_all(fp_sampling *s, fp_work *work, fp_drawn *drawn, shortfall *so_far,
                     fp_error *error) {
    const fp_sample_plan *plan = s->plan;
    const fp_sampler *sampler = plan->sampler;
    fp_range whole = {0, drawn->facts->frames};
    fp_subject subject = {drawn->clips ? drawn->clips : &whole, drawn->clip_count,
                          drawn->facts->fps, drawn->timeline, 0};
    int64_t parts = sampler->count_parts ? sampler->count_parts(plan->settings, &subject) : 1;
    fp_rng rng;
    seed_stream(s, work->parser->row.path, drawn, &rng);
    for (drawn->draw = 0; drawn->draw < plan->draws; drawn->draw++) {
        for (subject.part = 0; subject.part < parts; subject.part++, so_far->tried++) {
            s->pick.indices.count = s->pick.values.count = 0;
            if (sampler->sample(plan->settings, &subject, &rng, &s->pick, error)) {
                write_record(s, work, drawn);
                fp_heartbeat();
            } else if (error->cause == FP_TOO_SHORT) {
                so_far->missed++;
                so_far->last_clip = drawn->clip_number;
            } else {
                return false;
            }
            if (work->records->size - so_far->output_start > FP_MAX_OUTPUT_BYTES)
                return fp_fail(error, FP_UNSUPPORTED,
                               "its records would be past the limit of %d MiB for one input",
                               FP_MAX_OUTPUT_BYTES >> 20);
        }
    }
    return true;
}

static bool sample_clips(fp_sampling *s, fp_work *work, fp_drawn *drawn, fp_error *error) {
    shortfall so_far = {.output_start = work->records->size};
    bool per_clip = drawn->clips && !s->plan->sampler->joins_clips;
    for (size_t i = 0; i < (per_clip ? s->clips.count : 1); i++) {
        if (per_clip) {
            drawn->clips = &s->clips.at[i];
            drawn->clip_count = 1;
            drawn->clip_number = work->parser->row.first_clip_number + (int64_t)i;
        }
        if (!draw_all(s, work, drawn, &so_far, error))
            return false;
    }
    if (so_far.missed && per_clip)
        fp_error_prefix(error, "clip %" PRId64, so_far.last_clip);
    if (so_far.missed && so_far.tried > 1)
        fp_error_prefix(error, "%" PRId64 " of %" PRId64 " records are missing", so_far.missed,
                        so_far.tried);
    return !so_far.missed;
}

static bool probe_video(fp_sampling *s, fp_work *work, fp_source *file, fp_error *error) {
    const fp_sample_plan *plan = s->plan;
    unsigned needs = plan->sampler ? plan->sampler->needs : 0;
    if (plan->timestamps || fp_clips_need_times(work->parser->row.clips))
        needs |= FP_NEEDS_TIMES;
    fp_tier least = (fp_tier)FP_MAX(plan->least_tier, plan->strict ? FP_BY_SCAN : FP_BY_INDEX);
    return fp_probe_file(&s->probe, file, least, needs, error) &&
           (!plan->strict || fp_probe_is_whole(&s->probe, error));
}

static bool run(void *state, fp_work *work, fp_error *error) {
    fp_sampling *s = state;
    const fp_row *row = &work->parser->row;
    bool catalog = s->inputs->rows == FP_ROWS_HOLD_FACTS;
    fp_source file;
    if (catalog && !fp_facts_have(&row->facts, FP_FRAMES))
        return fp_fail(error, FP_BAD_ROW,
                       "the row has no frames: make a catalog with probe, or use --from");
    if ((!catalog && !fp_work_open(work, &file, error)) ||
        (s->inputs->scenes && !fp_scenes_attach(work->parser, error)) ||
        (!catalog && !probe_video(s, work, &file, error)))
        return false;

    fp_drawn drawn = {.facts = catalog ? &row->facts : &s->probe.facts,
                      .clip_count = 1,
                      .pick = &s->pick,
                      .timeline = catalog ? NULL : &s->probe.count.timeline};
    if (row->clips->count) {
        if (!fp_clips_resolve(row->clips, drawn.facts->frames, drawn.timeline, &s->clips, error))
            return false;
        drawn.clips = s->clips.at;
        drawn.clip_count = s->clips.count;
    }
    if (s->plan->sampler)
        return sample_clips(s, work, &drawn, error);
    write_record(s, work, &drawn);
    return true;
}

fp_task fp_sampling_task(fp_sampling *sampling) {
    return (fp_task){.state = sampling,
                     .opens_videos = sampling->inputs->rows != FP_ROWS_HOLD_FACTS,
                     .begin = fp_sampling_choose_columns,
                     .run = run};
}

void fp_sampling_free(fp_sampling *s) {
    fp_table_free(&s->table);
    fp_probe_free(&s->probe);
    free(s->clips.at);
    fp_ints_free(&s->pick.indices);
    fp_ints_free(&s->pick.values);
    fp_buffer_free(&s->key);
    fp_buffer_free(&s->record);
}
