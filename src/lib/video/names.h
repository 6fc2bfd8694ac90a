/* What records call the tiers and the warnings. */
#ifndef FP_VIDEO_NAMES_H
#define FP_VIDEO_NAMES_H

#include "framepick.h"

#define FP_TIER_NAMES "index|scan|decode"

/* As counted_by has it. */
const char *fp_tier_name(fp_tier tier);

/* Writes the names of warnings, with commas between them, and returns their end. */
enum { FP_LONGEST_WARNINGS = 160 };
char *fp_write_warnings(char *at, unsigned warnings);

#endif
