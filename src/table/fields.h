/* The fields of framepick's own. Each is declared once, for the writers and the catalog reader. */
#ifndef FP_TABLE_FIELDS_H
#define FP_TABLE_FIELDS_H

#include "framepick.h"
#include "table/value.h"

/* In the order in which they are written. A row's other columns come before the optional ones. */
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
    FP_SAMPLERS_OWN, /* stands for each field that a sampler declares */
    FP_INDICES,
    FP_TIMESTAMPS,
    FP_CLIP_SECONDS,
    FP_CLIP_MOTION,
    FP_CLIP_BRIGHTNESS,
    FP_CLIP_SHARPNESS,
    FP_CONTENT_BOX,
    FP_FILES,
    FP_EXTRA,
    FP_SLOW_REASON,
    FP_BYTES,
    FP_START_TIME,
    FP_VERSION,
    FP_PROBED_WITH, /* it comes with a version, and --add does not name it */
    FP_NO_FIELD,

    /* The facts, which a catalog holds of a video. */
    FP_FIRST_FACT = FP_FRAMES,
    FP_LAST_FACT = FP_WARNINGS,
    /* Those with a value for each clip. */
    FP_FIRST_SCORE = FP_CLIP_SECONDS,
    FP_LAST_SCORE = FP_CLIP_SHARPNESS,
    /* From here on they are written, and their names reserved, only with --add. */
    FP_FIRST_OPTIONAL = FP_SLOW_REASON,
} fp_field_id;

typedef struct {
    fp_text name;
    fp_type type;
    double least, most; /* of a number in a catalog */
} fp_field;

extern const fp_field fp_fields[FP_NO_FIELD];

typedef uint64_t fp_field_set;
_Static_assert(FP_NO_FIELD < 64, "each field needs a bit of fp_field_set");

static inline fp_field_set fp_field_bit(fp_field_id field) {
    return UINT64_C(1) << field;
}

/* From `first` up to and with `last`. */
static inline fp_field_set fp_field_span(fp_field_id first, fp_field_id last) {
    return 2 * fp_field_bit(last) - fp_field_bit(first);
}

static inline bool fp_field_is_in(fp_field_set set, fp_field_id field) {
    return set & fp_field_bit(field);
}

#define FP_ALL_FACTS fp_field_span(FP_FIRST_FACT, FP_LAST_FACT)

/* Those that come of sampling a clip, or of extracting its frames. */
#define FP_SAMPLED_FIELDS (fp_field_span(FP_SAMPLER, FP_TIMESTAMPS) | fp_field_bit(FP_FILES))

#define FP_CLIP_SCORES fp_field_span(FP_FIRST_SCORE, FP_LAST_SCORE)

/* Those of --scores. Their names are reserved only in a run that analyses its videos. */
#define FP_SCORED_FIELDS (FP_CLIP_SCORES | fp_field_bit(FP_CONTENT_BOX))

typedef struct {
    fp_field_set known;            /* a catalog's row may lack some */
    fp_value of[FP_LAST_FACT + 1]; /* set where they are known */
} fp_facts;

static inline bool fp_facts_have(const fp_facts *facts, fp_field_id fact) {
    return fp_field_is_in(facts->known, fact);
}

/* The value of a fact, or of slow_reason or bytes. */
fp_value fp_value_of_video(const fp_video_info *info, fp_field_id field);

void fp_facts_of_video(const fp_video_info *info, fp_facts *facts);

#endif
