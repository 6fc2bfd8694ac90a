/* Files that people hand over by mistake, known by their first bytes. */
#ifndef FP_IO_FILE_TYPE_H
#define FP_IO_FILE_TYPE_H

#include "lib/util/text.h"

/* Whether the first bytes are no text, in UTF-8, a legacy encoding, or UTF-16 with a BOM. */
bool fp_is_binary(fp_text head);

/* What the file is and what to do instead, or NULL. */
const char *fp_advice_for_file_type(fp_text head);

#endif
