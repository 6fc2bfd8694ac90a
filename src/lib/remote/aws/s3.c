/* S3's XML replies, read through Expat: a page of a listing, and an error. */
#include "lib/remote/aws/s3.h"

#include <expat.h>
#include <limits.h>
#include <stdlib.h>

#include "lib/remote/aws/profile.h"
#include "lib/util/bytes.h"
#include "lib/util/error.h"
#include "lib/util/limits.h"
#include "lib/util/number.h"

/* Called at the end of each element. The path is like /Error/Code, without namespaces, and the text
 * is whatever follows the element's last child. Returns false to stop reading. */
typedef bool element_visitor(void *context, fp_text path, fp_text text, fp_error *error);

typedef struct {
    XML_Parser parser;
    element_visitor *visit;
    void *context;
    fp_byte_array path, text;
    int depth;
    bool has_failed; /* Expat may call a handler after it was stopped */
    fp_error *error;
} xml_reader;

static void stop(xml_reader *r) {
    r->has_failed = true;
    XML_StopParser(r->parser, XML_FALSE);
}

static void refuse(xml_reader *r, const char *message) {
    fp_error_set(r->error, FP_UNREADABLE, "%s", message);
    stop(r);
}

static void append(xml_reader *r, fp_byte_array *array, fp_text text) {
    if (r->has_failed)
        return;
    if (!FP_TRY_RESERVE(array, text.size)) {
        refuse(r, FP_OUT_OF_MEMORY);
        return;
    }
    memcpy(array->at + array->count, text.data, text.size);
    array->count += text.size;
}

static fp_text text_of(const fp_byte_array *array) {
    return (fp_text){array->at ? (const char *)array->at : "", array->count};
}

static void on_start(void *context, const char *name, const char **attributes) {
    xml_reader *r = context;
    if (++r->depth > FP_MAX_NESTING)
        refuse(r, "its XML is nested too deeply");
    const char *colon = strrchr(name, ':');
    append(r, &r->path, fp_text_of("/"));
    append(r, &r->path, fp_text_of(colon ? colon + 1 : name));
    r->text.count = 0;
}

static void on_text(void *context, const char *text, int size) {
    xml_reader *r = context;
    append(r, &r->text, (fp_text){text, (size_t)size});
}

static void on_end(void *context, const char *name) {
    xml_reader *r = context;
    if (r->has_failed)
        return;
    fp_text path = text_of(&r->path);
    if (!r->visit(r->context, path, text_of(&r->text), r->error))
        stop(r);
    const char *slash = memrchr(path.data, '/', path.size);
    r->path.count = (size_t)(slash - path.data);
    r->text.count = 0;
    r->depth--;
}

static void on_doctype(void *context, const char *name, const char *system_id,
                       const char *public_id, int has_subset) {
    refuse(context, "it has a DOCTYPE, as a web page does");
}

static bool parse(xml_reader *r, fp_bytes xml) {
    XML_SetUserData(r->parser, r);
    XML_SetElementHandler(r->parser, on_start, on_end);
    XML_SetCharacterDataHandler(r->parser, on_text);
    XML_SetStartDoctypeDeclHandler(r->parser, on_doctype);
    enum XML_Status status = XML_Parse(r->parser, (const char *)xml.data, (int)xml.size, XML_TRUE);
    if (r->has_failed)
        return false;
    if (status == XML_STATUS_OK)
        return true;
    enum XML_Error code = XML_GetErrorCode(r->parser);
    if (code == XML_ERROR_NO_MEMORY)
        return fp_out_of_memory(r->error);
    return fp_fail(r->error, FP_UNREADABLE, "it is not valid XML: %s", XML_ErrorString(code));
}

/* Refuses a DOCTYPE, so no entity is ever defined or fetched. */
static bool read_xml(fp_bytes xml, element_visitor *visit, void *context, fp_error *error) {
    if (xml.size > INT_MAX)
        return fp_fail(error, FP_UNREADABLE, "it is too large");
    xml_reader r = {.visit = visit, .context = context, .error = error};
    r.parser = XML_ParserCreate(NULL);
    if (!r.parser)
        return fp_out_of_memory(error);
    bool ok = parse(&r, xml);
    XML_ParserFree(r.parser);
    free(r.path.at);
    free(r.text.at);
    return ok;
}

/* Listings. */

#define ROOT "/ListBucketResult"

/* A page's first text is empty, so that an offset that was never set is valid. */
enum { EMPTY_TEXT = 0 };

static const fp_s3_entry no_entry = {.key = EMPTY_TEXT, .etag = EMPTY_TEXT, .size = -1};

typedef struct {
    fp_s3_page *page;
    fp_s3_entry entry; /* the Contents element being read */
    bool has_root, says_if_truncated, is_encoded;
} listing;

static bool add_text(fp_s3_page *page, fp_text text, size_t *offset, fp_error *error) {
    fp_byte_array *texts = &page->texts;
    if (!FP_TRY_RESERVE(texts, text.size + 1))
        return fp_out_of_memory(error);
    *offset = texts->count;
    memcpy(texts->at + texts->count, text.data, text.size);
    texts->count += text.size;
    texts->at[texts->count++] = '\0';
    return true;
}

static bool add_entry(listing *l, fp_error *error) {
    fp_s3_page *page = l->page;
    if (!*fp_s3_page_text(page, l->entry.key) || l->entry.size < 0)
        return fp_fail(error, FP_UNREADABLE, "an object lacks its Key or its Size");
    if (!FP_TRY_RESERVE(page, 1))
        return fp_out_of_memory(error);
    page->at[page->count++] = l->entry;
    l->entry = no_entry;
    return true;
}

static bool take_truncation(listing *l, fp_text text, fp_error *error) {
    int index = fp_text_find_word("false|true", '|', fp_text_trim(text));
    if (index < 0)
        return fp_fail(error, FP_UNREADABLE, "IsTruncated is neither true nor false");
    l->page->is_truncated = index;
    l->says_if_truncated = true;
    return true;
}

static bool visit_listing(void *context, fp_text path, fp_text text, fp_error *error) {
    listing *l = context;
    if (fp_text_is(path, ROOT "/Contents/Key"))
        return add_text(l->page, text, &l->entry.key, error);
    /* An ETag may be sent back in a header, so it must hold no control character. */
    if (fp_text_is(path, ROOT "/Contents/ETag") && !fp_has_control_characters(text))
        return add_text(l->page, text, &l->entry.etag, error);
    if (fp_text_is(path, ROOT "/Contents/Size")) {
        if (!fp_parse_int(fp_text_trim(text), &l->entry.size) || l->entry.size < 0)
            return fp_fail(error, FP_UNREADABLE, "an object's Size is not a number of bytes");
        return true;
    }
    if (fp_text_is(path, ROOT "/Contents"))
        return add_entry(l, error);
    if (fp_text_is(path, ROOT "/IsTruncated"))
        return take_truncation(l, text, error);
    if (fp_text_is(path, ROOT "/NextContinuationToken"))
        return add_text(l->page, text, &l->page->next_token, error);
    if (fp_text_is(path, ROOT "/EncodingType"))
        l->is_encoded = fp_text_is(fp_text_trim(text), "url");
    if (fp_text_is(path, ROOT))
        l->has_root = true;
    return true;
}

/* Decodes in place, and returns false if the key holds a NUL. A % that starts no escape stays as it
 * is, as in botocore. */
static bool decode_key(char *key) {
    char *out = key;
    for (const char *at = key; *at; at++) {
        char c = *at;
        if (c == '+') {
            c = ' ';
        } else if (c == '%' && fp_hex_value(at[1]) >= 0 && fp_hex_value(at[2]) >= 0) {
            c = (char)(fp_hex_value(at[1]) * 16 + fp_hex_value(at[2]));
            at += 2;
        }
        if (!c)
            return false;
        *out++ = c;
    }
    *out = '\0';
    return true;
}

static void decode_keys(fp_s3_page *page) {
    size_t kept = 0;
    for (size_t i = 0; i < page->count; i++)
        if (decode_key((char *)page->texts.at + page->at[i].key))
            page->at[kept++] = page->at[i];
    page->count = kept;
}

static bool read_listing(fp_s3_page *page, fp_bytes xml, fp_error *error) {
    listing l = {.page = page, .entry = no_entry};
    if (!add_text(page, fp_text_of(""), &page->next_token, error))
        return false;
    if (!read_xml(xml, visit_listing, &l, error))
        return false;
    if (!l.has_root)
        return fp_fail(error, FP_UNREADABLE, "it is not a ListBucketResult");
    bool has_token = *fp_s3_page_text(page, page->next_token);
    if (!l.says_if_truncated)
        page->is_truncated = has_token;
    if (page->is_truncated && !has_token)
        return fp_fail(error, FP_UNREADABLE, "it is truncated, but has no NextContinuationToken");
    /* This comes last, because EncodingType may follow the keys. */
    if (l.is_encoded)
        decode_keys(page);
    return true;
}

bool fp_s3_read_page(fp_s3_page *page, fp_bytes xml, fp_error *error) {
    page->count = 0;
    page->texts.count = 0;
    if (read_listing(page, xml, error))
        return true;
    page->count = 0;
    page->is_truncated = false;
    return fp_fail_in(error, "the server's listing");
}

void fp_s3_page_free(fp_s3_page *page) {
    free(page->at);
    free(page->texts.at);
    *page = (fp_s3_page){0};
}

/* Errors. */

static void keep_word(char *out, size_t capacity, fp_text text) {
    text = fp_text_trim(text);
    if (text.size >= capacity || !fp_aws_is_word(text, ".-_"))
        return;
    memcpy(out, text.data, text.size);
    out[text.size] = '\0';
}

static bool visit_error(void *context, fp_text path, fp_text text, fp_error *error) {
    fp_s3_error *fault = context;
    if (fp_text_is(path, "/Error/Code"))
        keep_word(fault->code, sizeof fault->code, text);
    if (fp_text_is(path, "/Error/Region"))
        keep_word(fault->region, sizeof fault->region, text);
    return true;
}

fp_s3_error fp_s3_read_error(fp_bytes xml) {
    fp_s3_error fault = {0};
    fp_error ignored;
    read_xml(xml, visit_error, &fault, &ignored);
    return fault;
}
