/* URLs, their secrets, and the ranges that servers name. */
#include "fuzz.h"
#include "lib/remote/http.h"
#include "lib/remote/url.h"
#include "text/buffer.h"

static bool can_be_sent(const char *text) {
    for (; *text; text++)
        if (*text <= ' ' || *text > '~' || *text == '#')
            return false;
    return true;
}

static void read_as_url(fp_text text) {
    fp_url url, origin;
    fp_error error;
    bool has_origin = fp_url_parse_origin(&origin, text);
    if (!fp_url_parse(&url, text, &error))
        return;
    require(has_origin && fp_same_origin(&url, &origin) && fp_url_is_under(&url, &url));
    require(url.path[0] == '/' && !strstr(url.path, "/../") && can_be_sent(url.host));
    require(url.scheme == FP_S3 || (can_be_sent(url.path) && can_be_sent(url.query)));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fp_text text = {(const char *)data, size};
    read_as_url(text);

    char *copy = fp_duplicate(text);
    require(fp_remove_secrets(copy, size) <= size);
    memcpy(copy, data, size);
    require(fp_remove_secrets_of_url(copy, size) <= size);
    free(copy);

    fp_query_has_secret(text);
    fp_range range;
    int64_t whole;
    if (fp_parse_content_range(text, &range, &whole))
        require(range.start >= 0 && range.start <= range.end && range.end <= whole);
    return 0;
}
