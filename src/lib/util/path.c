#include "lib/util/path.h"

fp_text fp_path_name(fp_text path) {
    const char *slash = memrchr(path.data, '/', path.size);
    return slash ? fp_text_between(slash + 1, path.data + path.size) : path;
}

fp_text fp_path_extension(fp_text path) {
    fp_text name = fp_path_name(path);
    const char *dot = memrchr(name.data, '.', name.size), *end = name.data + name.size;
    return fp_text_between(dot ? dot + 1 : end, end);
}

bool fp_path_is_url(fp_text path) {
    size_t scheme = 0;
    while (scheme < path.size &&
           (fp_is_letter(path.data[scheme]) || fp_is_digit(path.data[scheme])))
        scheme++;
    return scheme && fp_text_starts(fp_text_after(path, scheme), "://");
}

fp_text fp_without_download_query(fp_text path) {
    const fp_text query = FP_LITERAL("?download=true");
    if (path.size < query.size ||
        !fp_text_equal(fp_text_after(path, path.size - query.size), query))
        return path;
    bool is_on_web = fp_text_starts(path, "https://") || fp_text_starts(path, "http://");
    return is_on_web ? (fp_text){path.data, path.size - query.size} : path;
}
