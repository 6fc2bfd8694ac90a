/* The public functions for sampling: making a plan, and drawing a video's records from it. */
#include <stdlib.h>

#include "lib/api/api.h"
#include "lib/sampler/choices.h"
#include "lib/sampler/clips.h"
#include "lib/sampler/plan.h"

/* Plans. An application's settings act like the command's flags -------------------------------- */

static bool add_choice(fp_choices *choices, fp_choice choice, fp_error *error) {
    if (!FP_TRY_RESERVE(choices, 1))
        return fp_out_of_memory(error);
    choices->at[choices->count++] = choice;
    return true;
}

static bool check_settings(const fp_setting *settings, size_t count, fp_error *error) {
    if (count > FP_MAX_SETTINGS)
        return fp_bad_argument(error, "past the limit of %d settings", FP_MAX_SETTINGS);
    for (size_t i = 0; i < count; i++)
        if (!settings || !settings[i].name || !settings[i].value)
            return fp_bad_argument(error, "setting %zu lacks a name or a value", i);
    return true;
}

/* If the settings name several from_preset, the last one is used. */
static bool add_preset(fp_choices *choices, const fp_setting *settings, size_t count,
                       fp_error *error) {
    static const fp_option option = {.type = FP_OPTION_CHOICE, .choice = fp_preset_name};
    while (count && strcmp(settings[count - 1].name, "preset") != 0)
        count--;
    if (!count)
        return true;
    int index;
    if (!fp_parse_choice(&option, fp_text_of(settings[count - 1].value), &index, error))
        return fp_fail_in(error, "preset");
    for (const fp_setting *each = fp_preset_settings(index); each->name; each++) {
        fp_choice choice = {
            .name = each->name, .text = each->value, .origin = "preset", .layer = FP_FROM_PRESET};
        if (!add_choice(choices, choice, error))
            return false;
    }
    return true;
}

static bool add_setting(fp_choices *choices, const fp_sampler *sampler, fp_setting setting,
                        fp_error *error) {
    fp_choice choice = {
        .name = setting.name, .text = setting.value, .origin = setting.name, .layer = FP_FROM_FLAG};
    for (const fp_option *option = sampler->options; option && option->name; option++)
        if (fp_is_called(option->name, setting.name))
            choice.name = option->name;
    if (!fp_sampler_check_option(sampler, choice.name, setting.name, error))
        return false;
    return add_choice(choices, choice, error);
}

static bool fill_plan(fp_plan *plan, fp_choices *choices, const char *name,
                      const fp_setting *settings, size_t count, fp_error *error) {
    if (!check_settings(settings, count, error) || !add_preset(choices, settings, count, error))
        return false;
    const fp_choice *from_preset = fp_choices_find(choices, "sampler");
    if (!name)
        name = from_preset ? from_preset->text : FP_DEFAULT_SAMPLER;
    const fp_sampler *sampler = fp_sampler_find(name, error);
    if (!sampler)
        return false;
    for (size_t i = 0; i < count; i++) {
        bool is_preset = !strcmp(settings[i].name, "preset");
        if (!is_preset && !add_setting(choices, sampler, settings[i], error))
            return false;
    }
    return fp_plan_fill(plan, sampler, choices, error);
}

fp_plan *fp_plan_new(const char *sampler, const fp_setting *settings, size_t count,
                     fp_error *error) {
    fp_error spare;
    error = fp_begin_call(error, &spare);
    fp_choices choices = {0};
    fp_plan *plan = calloc(1, sizeof *plan);
    bool ok =
        plan ? fill_plan(plan, &choices, sampler, settings, count, error) : fp_out_of_memory(error);
    free(choices.at);
    if (fp_end_call(ok, error))
        return plan;
    fp_plan_free(plan);
    return NULL;
}

void fp_plan_free(fp_plan *plan) {
    if (plan)
        fp_plan_clear(plan);
    free(plan);
}

/* Picks: all of a video's records at once ------------------------------------------------------ */

struct fp_picks {
    fp_pick_info **at; /* each is one allocation, with its fields, indices and values */
    size_t count, capacity;
    size_t bytes;
    const fp_sampler *sampler;
    fp_ranges clips;
};

static size_t count_fields(const fp_sampler *sampler) {
    size_t count = 0;
    while (sampler->fields && sampler->fields[count].name)
        count++;
    return count;
}

static void describe_fields(const fp_sampler *sampler, const fp_drawn *drawn, const int64_t *values,
                            fp_pick_field *fields) {
    for (const fp_sampler_field *field = sampler->fields; field && field->name; field++) {
        size_t count = field->per_clip ? drawn->clip_count : 1;
        *fields++ = (fp_pick_field){
            .name = field->name, .values = values, .count = count, .is_list = field->per_clip};
        values += count;
    }
}

static bool keep(void *context, const fp_drawn *drawn, fp_error *error) {
    fp_picks *picks = context;
    const fp_pick *pick = drawn->pick;
    size_t field_count = count_fields(picks->sampler);
    size_t size = sizeof(fp_pick_info) + field_count * sizeof(fp_pick_field) +
                  (pick->indices.count + pick->values.count) * sizeof(int64_t);
    picks->bytes += size;
    if (picks->bytes > FP_MAX_OUTPUT_BYTES)
        return fp_fail_on_output_size(error);
    /* NOLINTNEXTLINE(bugprone-sizeof-expression): the elements are pointers */
    fp_pick_info *info = FP_TRY_RESERVE(picks, 1) ? malloc(size) : NULL;
    if (!info)
        return fp_out_of_memory(error);
    picks->at[picks->count++] = info;

    fp_pick_field *fields = (fp_pick_field *)(info + 1);
    int64_t *indices = (int64_t *)(fields + field_count);
    int64_t *values = mempcpy(indices, pick->indices.at, pick->indices.count * sizeof *indices);
    if (pick->values.count)
        memcpy(values, pick->values.at, pick->values.count * sizeof *values);
    describe_fields(picks->sampler, drawn, values, fields);
    *info = (fp_pick_info){
        .indices = indices,
        .count = pick->indices.count,
        .sampler = picks->sampler->name,
        .draw = drawn->draw,
        .clips = drawn->clips,
        .clip_count = drawn->clips ? drawn->clip_count : 0,
        .clip_number = drawn->clip_number,
        .fields = fields,
        .field_count = field_count,
    };
    return true;
}

static bool check_draw(const fp_plan *plan, const fp_draw *draw, fp_error *error) {
    if (!plan || !draw)
        return fp_bad_argument(error, "the plan or the draw is NULL");
    if (!fp_check_struct_size(draw->struct_size, sizeof *draw, "fp_draw", error))
        return false;
    if (!draw->key)
        return fp_bad_argument(error, "the draw has no key");
    if (draw->draws < 0 || draw->draws > FP_MAX_DRAWS)
        return fp_bad_argument(error, "draws is not from 1 to the limit of %d", FP_MAX_DRAWS);
    return fp_check_given_clips(draw->clips, draw->clip_count, error);
}

static bool take_numbers(const fp_draw *draw, fp_draw_request *request, fp_error *error) {
    const fp_sampler *sampler = request->plan->sampler;
    if (request->plan->needs)
        return fp_bad_argument(error, "the %s sampler needs each frame's real time, and so a video",
                               sampler->name);
    if (draw->frames < 1 || draw->frames > FP_MAX_FRAMES)
        return fp_bad_argument(error, "without a video, frames must be from 1 to the limit of %d",
                               FP_MAX_FRAMES);
    if (draw->fps != 0 && !(draw->fps >= FP_MIN_FPS && draw->fps <= FP_MAX_FPS))
        return fp_bad_argument(error, "fps is neither 0 nor from %g to %g", FP_MIN_FPS, FP_MAX_FPS);
    request->frames = draw->frames;
    request->fps = draw->fps;
    return true;
}

static bool take_video(const fp_draw *draw, fp_draw_request *request, fp_error *error) {
    fp_handle *handle = fp_handle_of(draw->video, error);
    fp_needs needs = fp_plan_needs(request->plan, draw->clip_count && draw->clips_in_microseconds);
    const fp_count *count = fp_handle_count(handle, FP_BY_INDEX, needs, error);
    if (!count)
        return false;
    request->frames = count->info.frames;
    request->fps = count->info.fps;
    request->timeline = &count->timeline;
    return true;
}

static bool fill_picks(fp_picks *picks, const fp_plan *plan, const fp_draw *draw, fp_error *error) {
    fp_draw_request request = {.plan = plan,
                               .path = fp_text_of(draw->key),
                               .seed = draw->seed,
                               .epoch = draw->epoch,
                               .draws = FP_MAX(draw->draws, 1),
                               .clips = &picks->clips,
                               .take = keep,
                               .context = picks};
    picks->sampler = plan->sampler;
    bool ok = draw->video ? take_video(draw, &request, error) : take_numbers(draw, &request, error);
    if (!ok)
        return false;
    if (!fp_ranges_resolve(draw->clips, draw->clip_count, draw->clips_in_microseconds,
                           request.frames, request.timeline, &picks->clips, error))
        return false;
    fp_drawer drawer = {0};
    ok = fp_draw_all(&drawer, &request, error);
    fp_drawer_free(&drawer);
    return ok;
}

fp_picks *fp_plan_draw(const fp_plan *plan, const fp_draw *draw, fp_error *error) {
    fp_error spare;
    error = fp_begin_call(error, &spare);
    if (!check_draw(plan, draw, error))
        return NULL;
    fp_picks *picks = calloc(1, sizeof *picks);
    bool ok = picks ? fill_picks(picks, plan, draw, error) : fp_out_of_memory(error);
    if (fp_end_call(ok, error) || (error->cause == FP_TOO_SHORT && fp_picks_count(picks)))
        return picks;
    fp_picks_free(picks);
    return NULL;
}

size_t fp_picks_count(const fp_picks *picks) {
    return picks ? picks->count : 0;
}

const fp_pick_info *fp_picks_get(const fp_picks *picks, size_t number) {
    return number < fp_picks_count(picks) ? picks->at[number] : NULL;
}

void fp_picks_free(fp_picks *picks) {
    if (!picks)
        return;
    for (size_t i = 0; i < picks->count; i++)
        free(picks->at[i]);
    free(picks->at);
    free(picks->clips.at);
    free(picks);
}
