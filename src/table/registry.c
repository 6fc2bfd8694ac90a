#include "table/registry.h"

#include "registered.h"

#define DECLARE(name) extern const fp_format fp_##name##_format;
#define LIST(name) &fp_##name##_format,
FP_EACH_FORMAT(DECLARE) /* NOLINT(readability-redundant-declaration): some are in the header */
const fp_format *const fp_formats[] = {FP_EACH_FORMAT(LIST) NULL};

const char *fp_input_format_name(size_t place) {
    if (!place)
        return "auto";
    const fp_format *format = fp_formats[place - 1];
    if (!format)
        return NULL;
    return format->next ? format->name : "";
}

const char *fp_output_format_name(size_t place) {
    const fp_format *format = fp_formats[place];
    if (!format)
        return NULL;
    return format->put_record ? format->name : "";
}

const fp_format *fp_named_format(const fp_inputs *inputs) {
    if (inputs->format)
        return fp_formats[inputs->format - 1];
    return inputs->null_separated ? &fp_plain_list_format : NULL;
}
