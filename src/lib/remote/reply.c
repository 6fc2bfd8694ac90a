#include "lib/remote/reply.h"

#include <inttypes.h>

#include "lib/util/hash.h"
#include "lib/util/number.h"

static bool is_printable_ascii(fp_text text) {
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] < ' ' || text.data[i] > '~')
            return false;
    return true;
}

static void put_label(fp_version_label *label, fp_text text) {
    if (text.size < sizeof label->text && is_printable_ascii(text))
        snprintf(label->text, sizeof label->text, "%.*s", (int)text.size, text.data);
    else
        snprintf(label->text, sizeof label->text, "#%016" PRIx64,
                 XXH3_64bits(text.data, text.size));
}

void fp_label_of_etag(fp_version_label *label, fp_text etag) {
    if (fp_text_starts(etag, "W/"))
        etag = fp_text_after(etag, 2);
    if (etag.size >= 2 && etag.data[0] == '"' && etag.data[etag.size - 1] == '"')
        etag = (fp_text){etag.data + 1, etag.size - 2};
    put_label(label, etag);
}

/* Without an ETag, an object has its size and time, as a file does. */
static void read_version(const fp_exchange *reply, fp_object_facts *facts) {
    fp_text etag = fp_text_of(fp_reply_header(reply, "ETag"));
    bool is_strong =
        fp_text_starts(etag, "\"") && etag.size < sizeof facts->etag && is_printable_ascii(etag);
    snprintf(facts->etag, sizeof facts->etag, "%s", is_strong ? etag.data : "");
    fp_label_of_etag(&facts->label, etag);
    time_t modified = etag.size ? -1 : curl_getdate(fp_reply_header(reply, "Last-Modified"), NULL);
    if (modified >= 0)
        snprintf(facts->label.text, sizeof facts->label.text, "%" PRId64 "@%lld", facts->size,
                 (long long)modified);
}

bool fp_read_reply(const fp_exchange *reply, fp_object_facts *facts, int64_t *start) {
    fp_range range = {0};
    facts->size = reply->status == 200 ? reply->size : 0;
    bool has_range = reply->status != 200 &&
                     fp_parse_content_range(fp_text_of(fp_reply_header(reply, "Content-Range")),
                                            &range, &facts->size);
    /* S3 says no more of an empty object than that no range fits it. */
    if (reply->status == 416 && !has_range)
        facts->size = 0;
    *start = range.start;
    read_version(reply, facts);
    return reply->status != 206 ||
           (has_range && reply->size && range.end - range.start == reply->size);
}

/* Of one quota in a RateLimit header: `r` is what remains of it, and `t` the time until it is new.
 */
static int64_t seconds_until_quota(fp_text quota) {
    int64_t remaining = 0, seconds = 0;
    for (fp_text parameter; fp_text_split(&quota, ';', &parameter);) {
        parameter = fp_text_trim(parameter);
        if (fp_text_starts(parameter, "r="))
            fp_parse_int(fp_text_after(parameter, 2), &remaining);
        else if (fp_text_starts(parameter, "t="))
            fp_parse_int(fp_text_after(parameter, 2), &seconds);
    }
    return remaining > 0 ? 0 : seconds;
}

double fp_asked_pause_seconds(const fp_exchange *reply) {
    enum { TOO_MANY_REQUESTS = 429 };
    curl_off_t seconds = 0;
    curl_easy_getinfo(reply->handle, CURLINFO_RETRY_AFTER, &seconds);
    fp_text quotas = fp_text_of(fp_reply_header(reply, "RateLimit"));
    for (fp_text quota; reply->status == TOO_MANY_REQUESTS && fp_text_split(&quotas, ',', &quota);)
        seconds = FP_MAX(seconds, seconds_until_quota(quota));
    return (double)FP_MAX(seconds, 0);
}
