#include "lib/util/nearest.h"

enum { LONGEST_NAME = 40, SHORTEST_START = 3 };

static bool same_letter(char a, char b) {
    return fp_text_alike((fp_text){&a, 1}, (fp_text){&b, 1});
}

/* The least insertions, deletions, replacements and swaps of neighbours that turn `a` into `b`. */
static size_t edit_distance(fp_text a, fp_text b) {
    size_t edits[LONGEST_NAME + 1][LONGEST_NAME + 1];
    for (size_t i = 0; i <= a.size; i++) {
        for (size_t j = 0; j <= b.size; j++) {
            size_t least = i + j;
            if (i && j) {
                least = edits[i - 1][j - 1] + !same_letter(a.data[i - 1], b.data[j - 1]);
                least = FP_MIN(least, edits[i - 1][j] + 1);
                least = FP_MIN(least, edits[i][j - 1] + 1);
            }
            if (i > 1 && j > 1 && a.data[i - 1] == b.data[j - 2] && a.data[i - 2] == b.data[j - 1])
                least = FP_MIN(least, edits[i - 2][j - 2] + 1);
            edits[i][j] = least;
        }
    }
    return edits[a.size][b.size];
}

void fp_nearest_offer(fp_nearest *nearest, fp_text name) {
    fp_text typed = nearest->typed;
    if (typed.size > LONGEST_NAME || name.size > LONGEST_NAME)
        return;
    size_t distance = edit_distance(typed, name);
    size_t shared = FP_MIN(typed.size, name.size);
    bool starts_alike = shared >= SHORTEST_START &&
                        fp_text_alike((fp_text){typed.data, shared}, (fp_text){name.data, shared});
    bool is_near = starts_alike || distance <= (FP_MAX(typed.size, name.size) + 1) / 3;
    if (is_near && (!nearest->name.size || distance < nearest->distance)) {
        nearest->name = name;
        nearest->distance = distance;
    }
}

void fp_nearest_suggest(const fp_nearest *nearest, const char *prefix, fp_error *error) {
    if (nearest->name.size)
        fp_error_append(error, " (did you mean %s%.*s?)", prefix, FP_SHOW(nearest->name));
}
