/* Other tools' sampling rules, as a sampler and its options. */
#ifndef FP_SAMPLER_PRESET_H
#define FP_SAMPLER_PRESET_H

#include "framepick.h"

/* The name of the preset at a place, or NULL past the last: an fp_option's `choice`. */
const char *fp_preset_name(size_t place);

enum { FP_MOST_PRESET_SETTINGS = 8 };

/* Its options, "sampler" included. They end with one that has no name. */
const fp_setting *fp_preset_settings(int place);

#endif
