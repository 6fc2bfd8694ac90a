#include "lib/remote/remote.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

#include "lib/io/file.h"
#include "lib/remote/aws/profile.h"
#include "lib/remote/client.h"
#include "lib/util/limits.h"
#include "lib/util/text.h"

enum { LONGEST_TOKEN = 8192 };

/* Finds the file of Hugging Face's token as huggingface_hub does. The path stays empty if there is
 * no home folder. */
static void find_token_path(char path[PATH_MAX]) {
    static const char *const candidates[][2] = {
        {"HF_TOKEN_PATH", ""},
        {"HF_HOME", "/token"},
        {"XDG_CACHE_HOME", "/huggingface/token"},
        {"HOME", "/.cache/huggingface/token"},
    };
    for (size_t i = 0; i < FP_COUNT(candidates) && !path[0]; i++) {
        const char *start = fp_getenv(candidates[i][0]), *home = fp_getenv("HOME");
        if (start && home && fp_text_starts(fp_text_of(start), "~/"))
            snprintf(path, PATH_MAX, "%s%s%s", home, start + 1, candidates[i][1]);
        else if (start)
            snprintf(path, PATH_MAX, "%s%s", start, candidates[i][1]);
    }
}

static bool take_token(fp_hub *hub, fp_text token, const char *origin, fp_error *error) {
    token = fp_text_trim(token);
    if (!token.size)
        return true;
    if (fp_has_control_characters(token))
        return fp_bad_argument(error, "%s holds a control character", origin);
    if (asprintf(&hub->header, "Authorization: Bearer %.*s", (int)token.size, token.data) >= 0)
        return true;
    hub->header = NULL;
    return fp_out_of_memory(error);
}

/* If the file cannot be opened, there is simply no token: public files need none. */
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

/* Takes the token for Hugging Face's Hub from HF_TOKEN. Failing that, it takes the one that `hf
 * auth login` saved, but only if one of the prefixes is on the Hub. */
static bool load_hub(fp_hub *hub, const fp_url *prefixes, size_t prefix_count, fp_error *error) {
    const char *endpoint = fp_getenv("HF_ENDPOINT"), *token = fp_getenv("HF_TOKEN");
    fp_text address = fp_text_of(endpoint ? endpoint : "https://huggingface.co");
    bool is_valid = fp_url_parse(&hub->url, address, error) && hub->url.scheme != FP_S3;
    if (token && (!is_valid || hub->url.query[0]))
        return fp_bad_argument(error, "HF_ENDPOINT is not a URL such as https://HOST[:PORT]");
    if (token)
        return take_token(hub, fp_text_of(token), "HF_TOKEN", error);
    for (size_t i = 0; is_valid && i < prefix_count; i++)
        if (fp_same_origin(&prefixes[i], &hub->url))
            return take_saved_token(hub, error);
    return true;
}

static bool parse_prefix(fp_url *url, const char *text, fp_error *error) {
    if (!fp_url_parse(url, fp_text_of(text), error))
        error->cause = FP_BAD_ARGUMENT;
    else if (url->query[0])
        fp_error_set(error, FP_BAD_ARGUMENT,
                     "a prefix has no query: name the whole URL as an input");
    else
        return true;
    return fp_fail_in(error, "%s", text);
}

static bool load_aws(fp_remote *remote, fp_error *error) {
    remote->aws_loaded = time(NULL);
    if (!fp_aws_load_settings(&remote->aws, (fp_heartbeat){0}, error))
        return false;
    const char *endpoint = remote->aws.endpoint;
    fp_url *url = &remote->endpoint;
    if (!*endpoint)
        return true;
    if (fp_url_parse(url, fp_text_of(endpoint), error) && url->scheme != FP_S3 && !url->query[0])
        return true;
    return fp_bad_argument(
        error, "the S3 endpoint (AWS_ENDPOINT_URL) is not a URL such as https://HOST[:PORT]");
}

static bool choose_certificates(fp_remote *remote, fp_error *error) {
    static const char *const names[] = {"AWS_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE",
                                        "SSL_CERT_FILE"};
    const char *bundle = remote->aws.ca_bundle;
    for (size_t i = 0; !*bundle && i < FP_COUNT(names); i++)
        bundle = fp_getenv(names[i]) ? fp_getenv(names[i]) : "";
    remote->ca_bundle = strdup(bundle);
    return remote->ca_bundle || fp_out_of_memory(error);
}

static bool set_up(fp_remote *remote, const char *const *prefixes, fp_error *error) {
    bool has_s3 = false, has_http = false;
    remote->prefixes = calloc(remote->prefix_count, sizeof *remote->prefixes);
    void *shared = mmap(NULL, sizeof *remote->shared, PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    remote->shared = shared == MAP_FAILED ? NULL : shared;
    if (!remote->prefixes || !remote->shared || curl_global_init(CURL_GLOBAL_DEFAULT))
        return fp_out_of_memory(error);
    for (size_t i = 0; i < remote->prefix_count; i++) {
        if (!parse_prefix(&remote->prefixes[i], prefixes[i], error))
            return false;
        has_s3 |= remote->prefixes[i].scheme == FP_S3;
        has_http |= remote->prefixes[i].scheme != FP_S3;
    }
    if (has_s3 && !load_aws(remote, error))
        return false;
    if (has_http && !load_hub(&remote->hub, remote->prefixes, remote->prefix_count, error))
        return false;
    remote->cache = fp_cache_create();
    return choose_certificates(remote, error);
}

fp_remote *fp_remote_create(const char *const *prefixes, size_t count, double timeout_seconds,
                            fp_error *error) {
    if (!count || count > FP_MAX_PLACES) {
        fp_error_set(error, FP_BAD_ARGUMENT, "there must be from 1 to %d prefixes", FP_MAX_PLACES);
        return NULL;
    }
    fp_remote *remote = calloc(1, sizeof *remote);
    if (!remote) {
        fp_error_set(error, FP_UNREADABLE, FP_OUT_OF_MEMORY);
        return NULL;
    }
    remote->prefix_count = count;
    remote->timeout_seconds = timeout_seconds;
    if (set_up(remote, prefixes, error))
        return remote;
    fp_remote_destroy(remote);
    return NULL;
}

void fp_remote_destroy(fp_remote *remote) {
    if (!remote)
        return;
    fp_close_idle_clients(remote);
    if (remote->shared)
        munmap(remote->shared, sizeof *remote->shared);
    free(remote->prefixes);
    free(remote->ca_bundle);
    free(remote->hub.header);
    fp_cache_destroy(remote->cache);
    free(remote);
}

void fp_remote_serve_job(fp_remote *remote, fp_heartbeat heartbeat) {
    remote->serves_job = true;
    remote->heartbeat = heartbeat;
}

bool fp_remote_is_down(const fp_remote *remote, fp_error *error) {
    if (!remote || !remote->has_outage)
        return false;
    fp_error_set(error, FP_FATAL, "%s", remote->outage.message);
    return true;
}

void fp_remote_give_up(fp_remote *remote) {
    remote->is_given_up = true;
}

bool fp_remote_covers(const fp_remote *remote, const fp_url *url) {
    for (size_t i = 0; i < remote->prefix_count; i++)
        if (fp_url_is_under(url, &remote->prefixes[i]))
            return true;
    return false;
}

bool fp_remote_allows(const fp_remote *remote, const char *text, fp_url *url, fp_error *error) {
    if (!fp_url_parse(url, fp_text_of(text), error)) {
        fp_error_append(error, ", even with --remote");
        return false;
    }
    return fp_remote_covers(remote, url) || fp_fail(error, FP_UNSUPPORTED, FP_URL_ADVICE);
}

int fp_remote_descriptor(const fp_remote *remote) {
    return fp_cache_descriptor(remote ? remote->cache : NULL);
}

const char *fp_remote_file(const fp_remote *remote, size_t index) {
    const char *const paths[] = {remote->aws.config_path, remote->aws.credentials_path,
                                 remote->ca_bundle, remote->hub.token_path};
    return index < FP_COUNT(paths) ? paths[index] : NULL;
}

fp_traffic fp_remote_traffic(const fp_remote *remote) {
    return (fp_traffic){.requests = remote->shared->requests, .bytes = remote->shared->bytes};
}
