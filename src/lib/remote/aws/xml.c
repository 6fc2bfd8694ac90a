#include "lib/remote/aws/xml.h"

#include <expat.h>
#include <limits.h>
#include <stdlib.h>

#include "lib/util/limits.h"

typedef struct {
    XML_Parser parser;
    fp_xml_visit *visit;
    void *context;
    fp_byte_array path, text;
    int depth;
    bool has_failed; /* Expat may call a handler after it was stopped */
    fp_error *error;
} reader;

static void stop(reader *r) {
    r->has_failed = true;
    XML_StopParser(r->parser, XML_FALSE);
}

static void refuse(reader *r, const char *message) {
    fp_error_set(r->error, FP_UNREADABLE, "%s", message);
    stop(r);
}

static void append(reader *r, fp_byte_array *array, fp_text text) {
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
    reader *r = context;
    if (++r->depth > FP_MAX_NESTING)
        refuse(r, "its XML is nested too deeply");
    const char *colon = strrchr(name, ':');
    append(r, &r->path, fp_text_of("/"));
    append(r, &r->path, fp_text_of(colon ? colon + 1 : name));
    r->text.count = 0;
}

static void on_text(void *context, const char *text, int size) {
    reader *r = context;
    append(r, &r->text, (fp_text){text, (size_t)size});
}

static void on_end(void *context, const char *name) {
    reader *r = context;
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

static bool parse(reader *r, fp_bytes xml) {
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

bool fp_xml_read(fp_bytes xml, fp_xml_visit *visit, void *context, fp_error *error) {
    if (xml.size > INT_MAX)
        return fp_fail(error, FP_UNREADABLE, "it is too large");
    reader r = {.visit = visit, .context = context, .error = error};
    r.parser = XML_ParserCreate(NULL);
    if (!r.parser)
        return fp_out_of_memory(error);
    bool ok = parse(&r, xml);
    XML_ParserFree(r.parser);
    free(r.path.at);
    free(r.text.at);
    return ok;
}
