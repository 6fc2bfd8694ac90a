/* What `sample` and `probe` are asked for, and which fields their records then have. */
#ifndef FP_DATASET_SETTINGS_H
#define FP_DATASET_SETTINGS_H

#include "lib/analysis/analysis.h"
#include "lib/sampler/plan.h"
#include "table/fields.h"
#include "table/inputs.h"

/* The optional fields, each once, in the order in which --add names them. */
typedef struct {
    fp_field_id at[FP_NO_FIELD - FP_FIRST_OPTIONAL];
    size_t count;
    fp_field_set set;
} fp_added_fields;

static inline void fp_add_field(fp_added_fields *added, fp_field_id field) {
    if (!fp_field_is_in(added->set, field))
        added->at[added->count++] = field;
    added->set |= fp_field_bit(field);
}

typedef struct {
    fp_plan plan; /* it has no sampler for probe */
    int64_t seed, epoch, draws;
    int least_tier; /* an fp_tier */
    bool strict, timestamps;
    const char *fields; /* with commas, or NULL */
    fp_added_fields added;
    fp_analysis_settings analysis;
    fp_strings reuse; /* the old catalogs */
} fp_sample_settings;

static inline bool fp_analyses_videos(const fp_sample_settings *settings) {
    return settings->analysis.detects_scenes || settings->analysis.gives_scores;
}

/* Those between a record's facts and its scores. */
static inline fp_field_set fp_sampled_fields(const fp_sample_settings *settings, bool has_clips) {
    const fp_sampler *sampler = settings->plan.sampler;
    fp_field_set fields = has_clips ? fp_field_bit(FP_CLIPS) : 0;
    if (!sampler)
        return fields;
    fields |= fp_field_bit(FP_SAMPLER) | fp_field_bit(FP_SAMPLERS_OWN) | fp_field_bit(FP_INDICES);
    if (has_clips && !sampler->joins_clips)
        fields |= fp_field_bit(FP_CLIP_NUMBER);
    if (settings->draws > 1)
        fields |= fp_field_bit(FP_DRAW);
    if (settings->timestamps)
        fields |= fp_field_bit(FP_TIMESTAMPS);
    return fields;
}

#endif
