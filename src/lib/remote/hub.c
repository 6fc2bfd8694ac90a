#include "lib/remote/hub.h"

#include <stdio.h>
#include <stdlib.h>

#include "lib/io/file.h"
#include "lib/remote/aws/value.h"

enum { LONGEST_TOKEN = 8192 };

/* As huggingface_hub finds it. It stays empty where there is no home. */
static void find_token_path(char path[PATH_MAX]) {
    static const char *const places[][2] = {
        {"HF_TOKEN_PATH", ""},
        {"HF_HOME", "/token"},
        {"XDG_CACHE_HOME", "/huggingface/token"},
        {"HOME", "/.cache/huggingface/token"},
    };
    for (size_t i = 0; i < FP_COUNT(places) && !path[0]; i++) {
        const char *start = fp_getenv(places[i][0]), *home = fp_getenv("HOME");
        if (start && home && fp_text_starts(fp_text_of(start), "~/"))
            snprintf(path, PATH_MAX, "%s%s%s", home, start + 1, places[i][1]);
        else if (start)
            snprintf(path, PATH_MAX, "%s%s", start, places[i][1]);
    }
}

static bool take_token(fp_hub *hub, fp_text token, const char *origin, fp_error *error) {
    token = fp_text_trim(token);
    if (!token.size)
        return true;
    if (fp_aws_has_controls(token))
        return fp_bad_argument(error, "%s holds a control character", origin);
    if (asprintf(&hub->header, "Authorization: Bearer %.*s", (int)token.size, token.data) >= 0)
        return true;
    hub->header = NULL;
    return fp_out_of_memory(error);
}

/* A file that cannot be opened is no token: public files need none. */
static bool take_saved_token(fp_hub *hub, fp_error *error) {
    const char *disabled = fp_getenv("HF_HUB_DISABLE_IMPLICIT_TOKEN");
    if (disabled && fp_text_find_word("1|on|yes|true", '|', fp_text_of(disabled)) >= 0)
        return true;
    fp_source file;
    fp_error ignored;
    find_token_path(hub->token_path);
    if (!fp_file_open(&file, hub->token_path, &ignored))
        return true;
    char bytes[LONGEST_TOKEN];
    fp_text token = {bytes, fp_source_read(&file, 0, bytes, sizeof bytes)};
    fp_source_close(&file);
    return take_token(hub, token, hub->token_path, error);
}

bool fp_hub_load(fp_hub *hub, const fp_url *places, size_t place_count, fp_error *error) {
    const char *endpoint = fp_getenv("HF_ENDPOINT"), *token = fp_getenv("HF_TOKEN");
    fp_text address = fp_text_of(endpoint ? endpoint : "https://huggingface.co");
    bool is_valid = fp_url_parse(&hub->url, address, error) && hub->url.scheme != FP_S3;
    if (token && (!is_valid || hub->url.query[0]))
        return fp_bad_argument(error, "HF_ENDPOINT is not a URL such as https://HOST[:PORT]");
    if (token)
        return take_token(hub, fp_text_of(token), "HF_TOKEN", error);
    for (size_t i = 0; is_valid && i < place_count; i++)
        if (fp_same_origin(&places[i], &hub->url))
            return take_saved_token(hub, error);
    return true;
}
