/* The mark that keeps a spreadsheet from running a cell as a formula. */
#ifndef FP_TABLE_GUARD_H
#define FP_TABLE_GUARD_H

#include "lib/util/text.h"

/* What to write before a cell's text: often nothing. Text that looks guarded gets one more guard,
 * so that taking one off always gives the text back. */
const char *fp_guard_for(fp_text text, bool is_path);

/* A quick test that rules out nearly every cell. */
static inline bool fp_may_be_guarded(fp_text text) {
    return text.size && (text.data[0] == '\'' || text.data[0] == '.');
}

fp_text fp_without_guard(fp_text text, bool is_path);

#endif
