#include "table/item.h"

/* Enough to recognise a row that could not be read. */
enum { MOST_ROW_BYTES_KEPT = 4096 };

fp_item fp_problem_item(fp_buffer *memory, fp_text path, int64_t line, const fp_error *problem,
                        fp_text row) {
    fp_buffer_set(memory, path);
    fp_put_char(memory, '\0');
    fp_put(memory, problem->message, strlen(problem->message) + 1);
    fp_put(memory, row.data, FP_MIN(row.size, MOST_ROW_BYTES_KEPT));
    return (fp_item){.text = fp_buffer_text(memory),
                     .line = line,
                     .kind = FP_ITEM_PROBLEM,
                     .cause = problem->cause};
}
