/* The values that the user has chosen for options, and which of them apply.
 *
 * A value can come from a config file, a preset or a flag. These are layers: a flag overrides a
 * preset, which overrides a config file. Within a layer the last value wins, unless the option
 * `repeats`. A value also overrides its option's alternatives in lower layers: -n 8 as a flag
 * cancels a preset's rate. Two alternatives in the same layer are an error. */
#ifndef FP_SAMPLER_CHOICES_H
#define FP_SAMPLER_CHOICES_H

#include "framepick.h"
#include "lib/util/option.h"

/* For fp_option's `alternative`, in a table with several independent sets of alternatives. An
 * option excludes only those of its own set. A plain number belongs to set 0. */
enum { FP_ALTERNATIVES_IN_A_SET = 16 };
#define FP_ALTERNATIVE(set, number) ((set)*FP_ALTERNATIVES_IN_A_SET + (number))

/* From the lowest layer to the highest. */
typedef enum { FP_FROM_CONFIG, FP_FROM_PRESET, FP_FROM_FLAG } fp_layer;

typedef struct {
    const char *name;   /* the option's name, exactly as in its table */
    const char *text;   /* the value */
    const char *origin; /* for messages: "--jobs", or "a.yaml: line 3: temporal" */
    fp_layer layer;
} fp_choice;

/* It does not own the strings. */
typedef struct {
    fp_choice *at;
    size_t count, capacity;
} fp_choices;

/* The last choice for an option in the highest layer that has one, or NULL. */
const fp_choice *fp_choices_find(const fp_choices *choices, const char *name);

/* True if `choice` is for `option`, and no other choice overrides it. */
bool fp_choice_wins(const fp_choices *choices, const fp_option *table, const fp_option *option,
                    const fp_choice *choice);

/* Sets each option of a table to its winning choice or default. Strings point into `choices`. */
bool fp_choices_apply(const fp_choices *choices, const fp_option *table, void *settings,
                      fp_error *error);

/* Presets: other tools' sampling rules, each as a sampler and its options ---------------------- */

/* The name of the preset at an index, or NULL past the last. For an fp_option's `choice`. */
const char *fp_preset_name(size_t index);

/* A preset's settings, which include "sampler". They end with an entry that has no name. */
const fp_setting *fp_preset_settings(int index);

#endif
