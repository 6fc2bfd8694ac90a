/* The parts of a path, by its text alone. */
#ifndef FP_UTIL_PATH_H
#define FP_UTIL_PATH_H

#include "lib/util/text.h"

/* After the last slash. */
fp_text fp_path_name(fp_text path);

/* After the name's last dot; empty where it has none. */
fp_text fp_path_extension(fp_text path);

/* Without a leading "./": what seeds a video's draws and picks its shard. */
static inline fp_text fp_path_key(fp_text path) {
    return fp_text_starts(path, "./") ? fp_text_after(path, 2) : path;
}

bool fp_path_is_url(fp_text path);

/* A web URL without the ?download=true that ends Hugging Face's links, and changes no byte of the
 * file. Any other path as it is. */
fp_text fp_without_download_query(fp_text path);

#define FP_URL_ADVICE \
    "a URL is not opened unless it lies under a PREFIX that is given with --remote"

#endif
