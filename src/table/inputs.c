#include "table/inputs.h"

#include <errno.h>
#include <sys/stat.h>

#include "lib/util/path.h"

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

bool fp_has_extension(fp_text path, const char *extensions) {
    fp_text extension = fp_path_extension(path),
            rest = fp_text_of(extensions ? extensions : FP_VIDEO_EXTENSIONS);
    for (fp_text word; extension.size && fp_text_split(&rest, ',', &word);) {
        word = fp_text_trim(word);
        if (fp_text_alike(fp_text_after(word, fp_text_starts(word, ".")), extension))
            return true;
    }
    return false;
}

const char *fp_advice_for_videos(const fp_inputs *inputs) {
    if (inputs->rows == FP_ROWS_ARE_RECORDS)
        return "videos are no manifest: run 'framepick sample' on them first";
    if (inputs->rows == FP_ROWS_HOLD_FACTS)
        return "videos are no catalog: run 'framepick probe' on them first";
    return "videos go on the command line, without --from";
}

bool fp_input_exists(const fp_inputs *inputs, fp_text path) {
    fp_buffer resolved = {0};
    struct stat status;
    bool exists =
        !stat(fp_path_resolve(inputs->root, path, &resolved), &status) ||
        (errno == ENOTDIR && strcasestr(resolved.data, ".tar/") && fp_has_extension(path, NULL));
    fp_buffer_free(&resolved);
    return exists;
}
