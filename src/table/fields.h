/* The fields that framepick writes in a record, as opposed to the user's own columns. Each is
 * declared once, here and in fields.c, for both the writers and the catalog reader. */
#ifndef FP_TABLE_FIELDS_H
#define FP_TABLE_FIELDS_H

#include "framepick.h"
#include "lib/analysis/score.h"
#include "table/value.h"

/* In the order in which they are written. The user's columns come before the optional fields. */
typedef enum {
    FP_PATH,
    FP_FRAMES,
    FP_FPS,
    FP_WIDTH,
    FP_HEIGHT,
    FP_ROTATION,
    FP_DURATION,
    FP_CODEC,
    FP_STREAM,
    FP_COUNTED_BY,
    FP_WARNINGS,
    FP_CLIPS,
    FP_CLIP_NUMBER,
    FP_SAMPLER,
    FP_DRAW,
    FP_SAMPLERS_OWN, /* a placeholder for the fields that a sampler declares, such as stride */
    FP_INDICES,
    FP_TIMESTAMPS,
    /* A field for each score of registry.mk, such as clip_motion. It has a value for each clip. */
    FP_FIRST_SCORE,
    FP_LAST_SCORE = FP_FIRST_SCORE + FP_SCORE_COUNT - 1,
    FP_CONTENT_BOX,
    FP_CLIP_BOX, /* only with --add */
    FP_FILES,
    FP_EXTRA,
    FP_SLOW_REASON,
    FP_BYTES,
    FP_START_TIME,
    FP_PIXEL_ASPECT,
    FP_ASPECT,
    FP_HAS_AUDIO,
    FP_VERSION,
    FP_PROBED_WITH, /* written along with the version; --add cannot name it */
    FP_NO_FIELD,

    /* The "facts" are the fields that describe a video, which every catalog holds. */
    FP_FIRST_FACT = FP_FRAMES,
    FP_LAST_FACT = FP_WARNINGS,
    /* The fields from this one on are written, and their names reserved, only with --add. */
    FP_FIRST_OPTIONAL = FP_SLOW_REASON,
} fp_field_id;

typedef struct {
    fp_text name;
    fp_type type;
    double least, most; /* the range that a number in a catalog must be in */
} fp_field;

extern const fp_field fp_fields[FP_NO_FIELD];

typedef uint64_t fp_field_set;
_Static_assert(FP_NO_FIELD < 64, "each field needs a bit of fp_field_set");

static inline fp_field_set fp_field_bit(fp_field_id field) {
    return UINT64_C(1) << field;
}

/* The set of the fields from `first` to `last`, inclusive. */
static inline fp_field_set fp_field_span(fp_field_id first, fp_field_id last) {
    return 2 * fp_field_bit(last) - fp_field_bit(first);
}

static inline bool fp_field_is_in(fp_field_set set, fp_field_id field) {
    return set & fp_field_bit(field);
}

#define FP_ALL_FACTS fp_field_span(FP_FIRST_FACT, FP_LAST_FACT)

/* The fields that sampling or extracting adds to a record. */
#define FP_SAMPLED_FIELDS (fp_field_span(FP_SAMPLER, FP_TIMESTAMPS) | fp_field_bit(FP_FILES))

#define FP_CLIP_SCORES fp_field_span(FP_FIRST_SCORE, FP_LAST_SCORE)

/* The fields that --scores adds. Their names are reserved only in a run that analyses videos. */
#define FP_SCORED_FIELDS (FP_CLIP_SCORES | fp_field_bit(FP_CONTENT_BOX))

static inline bool fp_field_may_be_added(fp_field_id field) {
    return field == FP_CLIP_BOX || (field >= FP_FIRST_OPTIONAL && field < FP_PROBED_WITH);
}

typedef struct {
    fp_field_set known;            /* a catalog's row may lack some facts */
    fp_value of[FP_LAST_FACT + 1]; /* valid only for the known facts */
} fp_facts;

static inline bool fp_facts_have(const fp_facts *facts, fp_field_id fact) {
    return fp_field_is_in(facts->known, fact);
}

/* The value of a fact, or of slow_reason or bytes. */
fp_value fp_value_of_video(const fp_video_info *info, fp_field_id field);

void fp_facts_of_video(const fp_video_info *info, fp_facts *facts);

#endif
