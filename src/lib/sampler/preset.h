/* Other tools' sampling rules, as a sampler and its options. */
#ifndef FP_SAMPLER_PRESET_H
#define FP_SAMPLER_PRESET_H

#include "lib/sampler/choices.h"

#define FP_PRESET_NAMES "llava|pytorchvideo|qwen-vl|hf|videochat|tsn"

/* Adds the choices of the preset at that place among the names, "sampler" included. */
void fp_preset_add(int preset, fp_choices *choices);

#endif
