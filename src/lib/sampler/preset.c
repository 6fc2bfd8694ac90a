#include "lib/sampler/preset.h"

/* In the order of FP_PRESET_NAMES: option names and values, in turn. */
static const char *const presets[][16] = {
    {"sampler", "fixed", "round", "floor", "grid", "numpy"},
    {"sampler", "fixed", "round", "floor", "grid", "torch"},
    {"sampler", "fixed", "rate", "2", "min-frames", "4", "max-frames", "768", "multiple-of", "2",
     "grid", "torch"},
    {"sampler", "segments", "pick", "first", "short", "skip"},
    {"sampler", "segments", "pick", "middle", "short", "repeat-last"},
    {"sampler", "segments", "pick", "center"},
};

void fp_preset_add(int preset, fp_choices *choices) {
    for (const char *const *word = presets[preset]; *word; word += 2)
        fp_choices_add(choices, word[0], fp_text_of(word[1]), "--preset", FP_FROM_PRESET);
}
