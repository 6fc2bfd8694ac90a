/* Option values from the places that can give them, and which of them win. */
#ifndef FP_SAMPLER_CHOICES_H
#define FP_SAMPLER_CHOICES_H

#include "framepick.h"
#include "lib/util/option.h"

/* A table may offer several sets of ways, and a way excludes only the others of its own set. A
 * plain number is a way of set 0. */
enum { FP_WAYS_IN_A_SET = 16 };
#define FP_WAY(set, way) ((set)*FP_WAYS_IN_A_SET + (way))

/* A later one overrides an earlier one. */
typedef enum { FP_FROM_CONFIG, FP_FROM_PRESET, FP_FROM_FLAG } fp_layer;

typedef struct {
    const char *name; /* an option's own string */
    const char *text;
    const char *origin; /* for messages: "--jobs", or "a.yaml: line 3: temporal" */
    fp_layer layer;
} fp_choice;

/* Whoever fills it owns the strings. */
typedef struct {
    fp_choice *at;
    size_t count, capacity;
} fp_choices;

/* The last choice for an option, or NULL. */
const fp_choice *fp_choices_find(const fp_choices *choices, const char *name);

/* Whether the choice is one of those that an option of the table takes. */
bool fp_choice_wins(const fp_choices *choices, const fp_option *table, const fp_option *option,
                    const fp_choice *choice);

/* Sets each option of a table to its winning choice or default. Strings point into `choices`. */
bool fp_choices_apply(const fp_choices *choices, const fp_option *table, void *settings,
                      fp_error *error);

/* Other tools' sampling rules, as a sampler and its options. */

/* The name of the preset at a place, or NULL past the last: an fp_option's `choice`. */
const char *fp_preset_name(size_t place);

enum { FP_MOST_PRESET_SETTINGS = 8 };

/* Its options, "sampler" included. They end with one that has no name. */
const fp_setting *fp_preset_settings(int place);

#endif
