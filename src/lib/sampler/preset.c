#include "lib/sampler/preset.h"

#include "lib/util/array.h"

static const struct {
    const char *name;
    fp_setting settings[FP_MOST_PRESET_SETTINGS];
} presets[] = {
    {"llava", {{"sampler", "fixed"}, {"round", "floor"}, {"grid", "numpy"}}},
    {"pytorchvideo", {{"sampler", "fixed"}, {"round", "floor"}, {"grid", "torch"}}},
    {"qwen-vl",
     {{"sampler", "fixed"},
      {"rate", "2"},
      {"min-frames", "4"},
      {"max-frames", "768"},
      {"multiple-of", "2"},
      {"grid", "torch"}}},
    {"hf", {{"sampler", "segments"}, {"pick", "first"}, {"short", "skip"}}},
    {"videochat", {{"sampler", "segments"}, {"pick", "middle"}, {"short", "repeat-last"}}},
    {"tsn", {{"sampler", "segments"}, {"pick", "center"}}},
};

const char *fp_preset_name(size_t place) {
    return place < FP_COUNT(presets) ? presets[place].name : NULL;
}

const fp_setting *fp_preset_settings(int place) {
    return presets[place].settings;
}
