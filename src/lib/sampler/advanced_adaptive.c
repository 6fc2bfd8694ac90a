/* Draws a stride and then a length, each by weight from those that fit the clip. */
#include "lib/sampler/helpers.h"

typedef struct {
    int64_t stride;
    fp_int_list lengths;                /* in increasing order */
    double weights[FP_MAX_LIST_VALUES]; /* of the lengths; they add up to 1 */
} strategy;

typedef struct {
    size_t count;
    strategy at[FP_MAX_STRATEGIES]; /* sorted by stride */
    double weights[FP_MAX_STRATEGIES];
} strategy_list;

typedef struct {
    strategy_list strategies;
    fp_placement placement;
} settings;

static bool parse_weight(fp_text text, double *weight, fp_error *error) {
    if (fp_parse_real(fp_text_trim(text), weight) && *weight >= 0 && *weight <= 1e100)
        return true;
    return fp_bad_argument(error, "'%.*s' is not a probability of 0 or more", FP_SHOW(text));
}

static bool normalize(double *weights, size_t count, fp_error *error) {
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += weights[i];
    if (total <= 0)
        return fp_bad_argument(error, "the probabilities are all zero");
    for (size_t i = 0; i < count; i++)
        weights[i] /= total;
    return true;
}

/* Sorts the lengths, each with its weight. */
static void sort_lengths(strategy *s) {
    for (size_t i = 1; i < s->lengths.count; i++) {
        int64_t length = s->lengths.at[i];
        double weight = s->weights[i];
        size_t index = i;
        for (; index && s->lengths.at[index - 1] > length; index--) {
            s->lengths.at[index] = s->lengths.at[index - 1];
            s->weights[index] = s->weights[index - 1];
        }
        s->lengths.at[index] = length;
        s->weights[index] = weight;
    }
}

static bool parse_length_weights(strategy *s, fp_text text, fp_error *error) {
    size_t count = s->lengths.count;
    bool harmonic = fp_text_is(text, "harmonic");
    bool named = harmonic || fp_text_is(text, "uniform");
    if (!named && fp_text_count(text, ',') + 1 != count)
        return fp_bad_argument(
            error, "'%.*s' is not uniform, harmonic or a probability for each of the %zu lengths",
            FP_SHOW(text), count);
    fp_text piece;
    for (size_t i = 0; !named && fp_text_split(&text, ',', &piece); i++)
        if (!parse_weight(piece, &s->weights[i], error))
            return false;
    sort_lengths(s);
    for (size_t i = 0; named && i < count; i++)
        s->weights[i] = 1.0 / (double)(harmonic ? count - i : count);
    return normalize(s->weights, count, error);
}

static bool add_strategy(void *field, const char *string, fp_error *error) {
    strategy_list *list = field;
    fp_text rest = fp_text_of(string), stride, weight_text, lengths;
    strategy added = {0};
    double weight;
    if (!fp_text_split(&rest, ':', &stride) || !fp_text_split(&rest, ':', &weight_text) ||
        !fp_text_split(&rest, ':', &lengths))
        return fp_bad_argument(error, "'%s' is not STRIDE:PROB:LENGTHS[:uniform|harmonic|PROBS]",
                               string);
    if (!fp_parse_int(stride, &added.stride) || added.stride < 1 || added.stride > FP_MAX_FRAMES)
        return fp_bad_argument(error, "'%.*s' is not a stride from 1 to %d", FP_SHOW(stride),
                               FP_MAX_FRAMES);
    if (!parse_weight(weight_text, &weight, error))
        return false;
    if (!fp_parse_int_list(lengths, 1, FP_MAX_INDICES, &added.lengths, error))
        return false;
    if (!parse_length_weights(&added, rest.data ? rest : fp_text_of("uniform"), error))
        return false;
    if (list->count == FP_MAX_STRATEGIES)
        return fp_bad_argument(error, "past the limit of %d strategies", FP_MAX_STRATEGIES);

    size_t index = list->count++;
    for (; index && list->at[index - 1].stride >= added.stride; index--) {
        if (list->at[index - 1].stride == added.stride)
            return fp_bad_argument(error, "two strategies have stride %" PRId64, added.stride);
        list->at[index] = list->at[index - 1];
        list->weights[index] = list->weights[index - 1];
    }
    list->at[index] = added;
    list->weights[index] = weight;
    return true;
}

static const fp_option options[] = {
    {.name = "strategy",
     .argument = "STRIDE:PROB:LENGTHS[:uniform|harmonic|PROBS]",
     .type = FP_OPTION_CUSTOM,
     .offset = offsetof(settings, strategies),
     .parse = add_strategy,
     .required = true,
     .repeats = true,
     .help = "a stride, its probability, its lengths and theirs; once for each stride"},
    FP_PLACEMENT_OPTIONS(settings, FP_PLACES_INSIDE),
    {0},
};

static bool prepare(void *given, fp_error *error) {
    strategy_list *list = &((settings *)given)->strategies;
    return normalize(list->weights, list->count, error) || fp_fail_in(error, "--strategy");
}

/* Draws among the choices that need at most `frames`. The weight of those that need more goes to
 * the last one that fits. False if none fits. */
static bool draw_fitting(const int64_t *needs, const double *weights, size_t count, int64_t frames,
                         fp_rng *rng, size_t *drawn) {
    size_t indices[FP_MAX_LIST_VALUES], fitting = 0;
    double kept[FP_MAX_LIST_VALUES], spare = 0;
    for (size_t i = 0; i < count; i++) {
        if (needs[i] > frames) {
            spare += weights[i];
        } else {
            indices[fitting] = i;
            kept[fitting++] = weights[i];
        }
    }
    if (!fitting)
        return false;
    kept[fitting - 1] += spare;
    *drawn = indices[fp_rng_weighted(rng, kept, fitting)];
    return true;
}

static bool sample(const void *given, const fp_subject *subject, fp_rng *rng, fp_pick *pick,
                   fp_error *error) {
    const settings *s = given;
    const strategy_list *list = &s->strategies;
    fp_range clip = *subject->clips;
    int64_t frames = fp_range_length(clip), least_needed = INT64_MAX;
    int64_t needs[FP_MAX_STRATEGIES] = {0};
    for (size_t i = 0; i < list->count; i++) {
        needs[i] = list->at[i].stride * list->at[i].lengths.at[0];
        least_needed = FP_MIN(least_needed, needs[i]);
    }
    size_t drawn;
    if (!draw_fitting(needs, list->weights, list->count, frames, rng, &drawn))
        return fp_too_short(error, frames, least_needed);
    const strategy *chosen = &list->at[drawn];
    draw_fitting(chosen->lengths.at, chosen->weights, chosen->lengths.count,
                 frames / chosen->stride, rng, &drawn);
    return fp_place_run(&s->placement, clip, clip.start, chosen->lengths.at[drawn], chosen->stride,
                        rng, pick, error);
}

const fp_sampler fp_advanced_adaptive_sampler = {
    .name = "advanced-adaptive",
    .alias = "adaptive-advanced",
    .summary = "a stride and a length, each drawn by weight",
    .options = options,
    .settings_size = sizeof(settings),
    .fields = fp_placement_fields,
    .prepare = prepare,
    .sample = sample,
};
