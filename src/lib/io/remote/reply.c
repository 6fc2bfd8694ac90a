#include "lib/io/remote/reply.h"

#include <inttypes.h>

#include "lib/util/hash.h"
#include "lib/util/number.h"

static bool parse_count(fp_text text, int64_t *value) {
    for (size_t i = 0; i < text.size; i++)
        if (!fp_is_digit(text.data[i]))
            return false;
    return fp_parse_int(text, value);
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
