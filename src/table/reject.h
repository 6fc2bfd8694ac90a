/* Describing a reject, which is an input that gave no record, for scripts and for people. */
#ifndef FP_TABLE_REJECT_H
#define FP_TABLE_REJECT_H

#include "table/layout.h"

/* Appends a line of a rejects file. `item` must be the one that the parser parsed last. */
void fp_put_reject(fp_buffer *out, fp_parser *parser, const fp_item *item, const fp_error *why);

/* Appends a description for people: "LIST: line N: PATH: CAUSE: MESSAGE". */
void fp_put_reject_line(fp_buffer *out, const fp_layout *layout, int64_t line, fp_text path,
                        const fp_error *why);

/* Appends the same description after "framepick: ", and a newline. */
void fp_put_reject_note(fp_buffer *out, const fp_layout *layout, int64_t line, fp_text path,
                        const fp_error *why);

#endif
