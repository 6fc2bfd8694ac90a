#include "lib/remote/connections.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "lib/io/file.h"
#include "lib/util/limits.h"
#include "lib/util/number.h"

enum { OK = 200, PARTIAL = 206, KEPT_OF_AN_ERROR = 16 << 10, POLL_MILLISECONDS = 50 };

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

fp_stopwatch fp_stopwatch_start(void) {
    return (fp_stopwatch){.last_look = now()};
}

double fp_stopwatch_read(fp_stopwatch *watch) {
    const double longest_step = 0.5;
    double time = now();
    watch->seconds += fmin(time - watch->last_look, longest_step);
    watch->last_look = time;
    return watch->seconds;
}

static FILE *open_temporary(void) {
    int descriptor = fp_open_temporary_file();
    if (descriptor < 0)
        return NULL;
    FILE *file = fdopen(descriptor, "w+");
    if (!file)
        close(descriptor);
    return file;
}

/* Each of these returns an errno, or 0. */

static int add_to_whole(fp_exchange *exchange, const char *data, size_t size) {
    curl_off_t announced = 0;
    curl_easy_getinfo(exchange->handle, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &announced);
    if (!exchange->takes_whole || FP_MAX(announced, exchange->size) > FP_MAX_UNRANGED_BYTES)
        return EFBIG;
    if (!exchange->whole)
        exchange->whole = open_temporary();
    return exchange->whole && fwrite(data, 1, size, exchange->whole) == size ? 0 : errno;
}

static int add_to_body(fp_exchange *exchange, const char *data, size_t size) {
    bool is_error = exchange->status != OK && exchange->status != PARTIAL;
    fp_byte_array *body = &exchange->body;
    if (body->count + size > (is_error ? KEPT_OF_AN_ERROR : exchange->most_bytes))
        return EFBIG;
    if (!FP_TRY_RESERVE(body, size))
        return ENOMEM;
    memcpy(body->at + body->count, data, size);
    body->count += size;
    return 0;
}

static bool parse_count(fp_text text, int64_t *value) {
    return fp_has_only_digits(text) && fp_parse_int(text, value);
}

bool fp_parse_content_range(fp_text text, fp_range *range, int64_t *size) {
    fp_text unit, bounds, first;
    if (!fp_text_split(&text, ' ', &unit) || !fp_text_alike(unit, fp_text_of("bytes")))
        return false;
    if (!fp_text_split(&text, '/', &bounds) || !text.data || !parse_count(text, size))
        return false;
    *range = (fp_range){0};
    if (fp_text_is(bounds, "*"))
        return true;
    if (!fp_text_split(&bounds, '-', &first) || !bounds.data)
        return false;
    if (!parse_count(first, &range->start) || !parse_count(bounds, &range->end))
        return false;
    range->end++;
    return range->start < range->end && range->end <= *size;
}

/* Some servers send a part with the status 200. Only its Content-Range tells it from the whole. */
static void read_status(fp_exchange *exchange) {
    curl_easy_getinfo(exchange->handle, CURLINFO_RESPONSE_CODE, &exchange->status);
    if (exchange->status != OK || !exchange->is_ranged)
        return;
    fp_text header = fp_text_of(fp_reply_header(exchange, "Content-Range"));
    fp_range range;
    int64_t size;
    bool is_whole =
        fp_parse_content_range(header, &range, &size) && range.end - range.start == size;
    if (header.size && !is_whole)
        exchange->status = PARTIAL;
}

static size_t take_bytes(char *data, size_t one, size_t size, void *context) {
    fp_exchange *exchange = context;
    if (!exchange->size)
        read_status(exchange);
    exchange->size += (int64_t)size;
    bool is_whole = exchange->is_ranged && exchange->status == OK;
    exchange->failure =
        is_whole ? add_to_whole(exchange, data, size) : add_to_body(exchange, data, size);
    return exchange->failure ? 0 : size;
}

static bool trust(CURL *handle, const char *ca_bundle) {
    if (*ca_bundle)
        return !curl_easy_setopt(handle, CURLOPT_CAINFO, ca_bundle);
    /* OpenSSL takes 50 ms to read the system's bundle, in every worker. From the folder with the
     * same certificates it reads only the one that it needs. */
    char *folder = NULL, *bundle = NULL;
    curl_easy_getinfo(handle, CURLINFO_CAPATH, &folder);
    curl_easy_getinfo(handle, CURLINFO_CAINFO, &bundle);
    bool is_in_folder = folder && bundle && !strncmp(bundle, folder, strlen(folder));
    return !is_in_folder || !curl_easy_setopt(handle, CURLOPT_CAINFO, NULL);
}

static bool open_handle(fp_exchange *exchange, const char *ca_bundle) {
    CURL *handle = exchange->handle = curl_easy_init();
    if (!handle)
        return false;
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_PATH_AS_IS, 1L);
    curl_easy_setopt(handle, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, take_bytes);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, exchange);
    curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, exchange->fault);
    if (curl_easy_setopt(handle, CURLOPT_PROTOCOLS_STR, "http,https"))
        return false;
    if (curl_easy_setopt(handle, CURLOPT_USERAGENT, "framepick/" PACKAGE_VERSION))
        return false;
    return trust(handle, ca_bundle);
}

bool fp_connections_open(fp_connections *connections, const char *ca_bundle) {
    enum { KEPT_CONNECTIONS = 8 }; /* two each to a few hosts, such as a hub and its storage */
    connections->pool = curl_multi_init();
    if (!connections->pool)
        return false;
    curl_multi_setopt(connections->pool, CURLMOPT_MAXCONNECTS, (long)KEPT_CONNECTIONS);
    for (size_t i = 0; i < FP_MOST_EXCHANGES; i++)
        if (!open_handle(&connections->exchanges[i], ca_bundle))
            return false;
    return true;
}

static void drop_whole(fp_exchange *exchange) {
    if (exchange->whole)
        fclose(exchange->whole);
    exchange->whole = NULL;
}

static void start(CURLM *pool, fp_exchange *exchange, const char *url) {
    drop_whole(exchange);
    exchange->status = exchange->proxy_status = exchange->size = 0;
    exchange->body.count = 0;
    exchange->failure = 0;
    exchange->fault[0] = '\0';
    curl_easy_setopt(exchange->handle, CURLOPT_HTTPHEADER, exchange->headers);
    exchange->code = curl_easy_setopt(exchange->handle, CURLOPT_URL, url);
    if (!exchange->code && curl_multi_add_handle(pool, exchange->handle))
        exchange->code = CURLE_OUT_OF_MEMORY;
    exchange->is_running = !exchange->code;
}

static void finish(CURLM *pool, fp_exchange *exchange, CURLcode code) {
    if (!exchange->is_running)
        return;
    exchange->is_running = false;
    exchange->code = code;
    read_status(exchange);
    curl_easy_getinfo(exchange->handle, CURLINFO_HTTP_CONNECTCODE, &exchange->proxy_status);
    curl_multi_remove_handle(pool, exchange->handle);
    if (exchange->whole && !exchange->failure && fflush(exchange->whole))
        exchange->failure = errno;
}

static void finish_all(fp_connections *connections, CURLcode code) {
    for (size_t i = 0; i < FP_MOST_EXCHANGES; i++)
        finish(connections->pool, &connections->exchanges[i], code);
}

/* Returns whether any is still running. */
static bool move_bytes(fp_connections *connections) {
    int running = 0, waiting;
    if (curl_multi_perform(connections->pool, &running))
        finish_all(connections, CURLE_OUT_OF_MEMORY);
    for (const CURLMsg *message; (message = curl_multi_info_read(connections->pool, &waiting));) {
        fp_exchange *exchange = connections->exchanges;
        while (exchange->handle != message->easy_handle)
            exchange++;
        finish(connections->pool, exchange, message->data.result);
    }
    return running;
}

bool fp_connections_run(fp_connections *connections, size_t count, const char *url,
                        double silence_seconds, fp_heartbeat heartbeat) {
    for (size_t i = 0; i < count; i++)
        start(connections->pool, &connections->exchanges[i], url);
    fp_stopwatch silence = fp_stopwatch_start();
    for (int64_t heard = 0; move_bytes(connections);) {
        int64_t size = 0;
        for (size_t i = 0; i < count; i++)
            size += connections->exchanges[i].size;
        if (size > heard)
            silence = fp_stopwatch_start();
        heard = size;
        if (fp_stopwatch_read(&silence) > silence_seconds)
            break;
        if (!fp_beat(heartbeat)) {
            finish_all(connections, CURLE_ABORTED_BY_CALLBACK);
            return false;
        }
        curl_multi_poll(connections->pool, NULL, 0, POLL_MILLISECONDS, NULL);
    }
    finish_all(connections, CURLE_OPERATION_TIMEDOUT);
    return true;
}

const char *fp_reply_header(const fp_exchange *exchange, const char *name) {
    struct curl_header *header;
    return curl_easy_header(exchange->handle, name, 0, CURLH_HEADER, -1, &header) ? ""
                                                                                  : header->value;
}

void fp_connections_close(fp_connections *connections) {
    for (size_t i = 0; i < FP_MOST_EXCHANGES; i++) {
        fp_exchange *exchange = &connections->exchanges[i];
        curl_easy_cleanup(exchange->handle);
        curl_slist_free_all(exchange->headers);
        drop_whole(exchange);
        free(exchange->body.at);
    }
    curl_multi_cleanup(connections->pool);
}
